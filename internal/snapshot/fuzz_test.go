package snapshot

import (
	"bytes"
	"compress/gzip"
	"testing"
)

// FuzzRead wants a file to be refused, or else to be the same once it is saved and read again.
func FuzzRead(f *testing.F) {
	const small = `{"apiVersion": "cluster.atoll.io/v1alpha1", "kind": "Snapshot", "time": "2026-01-01T00:00:00Z", "members": [{"name": "a"}],
"objects": [{"content": {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}}}], "bindings": [{"spec": {"replicas": 1}}]}`
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write([]byte(small)); err != nil || zipper.Close() != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{small, "\xef\xbb\xbf" + small, "\xff\xfe{\x00}\x00", zipped.String(), small[:90]} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		s, err := read(bytes.NewReader(file), 1<<20)
		if err != nil {
			return
		}
		var first, second bytes.Buffer
		if err := s.Write(&first); err != nil {
			return // Such as a year of five digits.
		}
		if s, err = Read(bytes.NewReader(first.Bytes())); err == nil {
			err = s.Write(&second)
		}
		if err != nil || first.String() != second.String() {
			t.Errorf("saved as %s, it became %s: %v", &first, &second, err)
		}
	})
}
