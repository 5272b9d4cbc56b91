package whatif

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// FuzzDamagedSnapshot replaces one value of a real snapshot. What is still read must get an answer or an error, and no panic.
func FuzzDamagedSnapshot(f *testing.F) {
	saved, err := os.ReadFile("../snapshot/testdata/v1alpha1.json")
	if err != nil {
		f.Fatal(err)
	}
	var starts []int
	for i := range len(saved) - 1 {
		if string(saved[i:i+2]) == `":` {
			starts = append(starts, i+2)
		}
	}
	for i, value := range []string{`null`, `-1`, `2147483647`, `""`, `"-1"`, `"9e18"`, `[]`, `[{}]`, `[null]`, `{}`, `true`} {
		f.Add(uint16(37*i), value)
	}
	f.Fuzz(func(t *testing.T, at uint16, value string) {
		start := starts[int(at)%len(starts)]
		decoder := json.NewDecoder(bytes.NewReader(saved[start:]))
		if decoder.Decode(new(json.RawMessage)) != nil {
			return // The colon was inside a string.
		}
		s, err := snapshot.Read(bytes.NewReader(slices.Concat(saved[:start], []byte(value), saved[start+int(decoder.InputOffset()):])))
		if err != nil {
			return
		}
		capacity, err := Measure(t.Context(), s) // It plays the loss of each cluster and region.
		if (capacity == nil) == (err == nil) {
			t.Errorf("got %v and %v, want one of them", capacity, err)
		}
		for _, o := range s.Objects {
			if explanation, err := Explain(t.Context(), s, o.Content.GetKind(), o.Content.GetNamespace(), o.Content.GetName()); (explanation == nil) == (err == nil) {
				t.Errorf("got %v and %v, want one of them", explanation, err)
			}
		}
	})
}
