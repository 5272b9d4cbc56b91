package terminal

import "testing"

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"it's déjà vu \\ 東京": "it's déjà vu \\ 東京",
		"\x1b[2Jgone":        `\x1b[2Jgone`,
		"one\r\ntwo\t":       `one\r\ntwo\t`,
		"\u009b1m\u202e":     `\u009b1m\u202e`,
		"\x9b":               "\ufffd",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestClip(t *testing.T) {
	for _, c := range []struct {
		text   string
		height int
		want   string
	}{
		{"a\nb\nc\n", 4, "a\nb\nc\n"},
		{"a\nb\nc\nd\n", 4, "a\nb\n… 2 more lines\n"},
		{"a\nthis line takes up two rows\nc\n", 4, "a\n… 2 more lines\n"},
		{"a\nb\n", 1, "… 2 more lines\n"},
	} {
		if got := clip(c.text, 20, c.height); got != c.want {
			t.Errorf("clip(%q, 20, %d) = %q, want %q", c.text, c.height, got, c.want)
		}
	}
}
