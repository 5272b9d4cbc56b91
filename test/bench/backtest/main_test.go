package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func folder(t *testing.T, text string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "usage.csv"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestARequestIsSizedOnAWeekAndScoredOnTheRest(t *testing.T) {
	// As a spreadsheet saves it. Every fifth minute of the week is 6 and the others 1, so the mean is 2.
	var text, out strings.Builder
	text.WriteString("\ufeffts,value\r\n")
	for minute := range 7 * 24 * 60 {
		fmt.Fprintf(&text, "%d,%d\r\n", 60*minute, []int{6, 1, 1, 1, 1}[minute%5])
	}
	text.WriteString("604800,2.2\r\n604860,2.4\r\n604920,6.8\r\n604980,100\r\n")
	if err := run(&out, []string{folder(t, text.String())}, 2); err != nil {
		t.Fatal(err)
	}
	report := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{"usage.csv cpu 12 2.3 80.8% 4 3 (75.00%)", "usage.csv memory 12 6.9 42.5% 4 1 (25.00%)", "all cpu - - 80.8% 4 3"} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is not in\n%s", want, &out)
		}
	}
}

func TestABadFileIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "must be UTF-8 and begin with",
		"\xff\xfet\x00s\x00":             "must be UTF-8 and begin with",
		"ts,value\n":                     "has no samples",
		"ts,value\n0,1\n60,1\n":          "is too short: it spans 1m0s",
		"ts,value\n0,1\n0,1\n":           "line 3: ts is not after",
		"ts,value\n0,NaN\n":              `line 2: value is "NaN"`,
		"ts,value\n1628640000000,1\n":    "line 2: ts is",
		"ts,value\n0\n":                  "record on line 2: wrong number of fields",
		"ts,value\n0,0\n9,0\n604800,1\n": "has nothing to size on",
	} {
		if err := run(io.Discard, []string{folder(t, text)}, 1); err == nil || !strings.Contains(err.Error(), "usage.csv: "+want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
	if err := run(io.Discard, []string{t.TempDir()}, 1); err == nil || !strings.Contains(err.Error(), "no .csv file") {
		t.Errorf("an empty folder gives %v", err)
	}
}
