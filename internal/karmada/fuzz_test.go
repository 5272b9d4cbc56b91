package karmada

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/atoll-fleet/atoll/internal/manifest"
)

// FuzzConvert wants what comes out to be readable, with one document for each that is counted as converted.
func FuzzConvert(f *testing.F) {
	paths, err := filepath.Glob("testdata/*.in.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for document := range bytes.SplitSeq(file, []byte("\n---\n")) {
			f.Add(document)
		}
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		documents, err := manifest.Parse("in", bytes.NewReader(file))
		if err != nil {
			return
		}
		result, err := Convert(documents)
		if err != nil || result.Converted == 0 {
			return
		}
		if out, err := manifest.Parse("out", bytes.NewReader(result.YAML)); err != nil || len(out) != result.Converted {
			t.Errorf("%d were converted, and %d can be read: %v\n%s", result.Converted, len(out), err, result.YAML)
		}
	})
}
