package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"
)

func TestInterpretTest(t *testing.T) {
	const shipped = "../interpreter/library/cert-manager.io/v1/Certificate"
	broken := t.TempDir()
	if err := os.CopyFS(broken, os.DirFS(shipped)); err != nil {
		t.Fatal(err)
	}
	wrong := "name: wrong\noperation: InterpretHealth\nobservedObj: {apiVersion: cert-manager.io/v1, kind: Certificate}\noutput: {healthy: true}\n"
	if err := os.WriteFile(filepath.Join(broken, "testdata", "wrong-test.yaml"), []byte(wrong), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, tc := range map[string]struct {
		dir, shows, ends string
		code             int
	}{
		"all pass":  {shipped, "", " passed, 0 failed\n", exitOK},
		"one fails": {broken, "wrong-test.yaml:1: wrong\n    output.healthy differs", " passed, 1 failed\n", exitFailed},
		"no cases":  {t.TempDir(), "found no test case", "0 passed, 0 failed\n", exitFailed},
		"a file":    {filepath.Join(shipped, "customizations.yaml"), "is not a folder", "", exitFailed},
	} {
		t.Run(name, func(t *testing.T) {
			streams, _, out, errOut := genericiooptions.NewTestIOStreams()
			code := Run(t.Context(), []string{"interpret", "test", tc.dir}, streams)
			if code != tc.code || !strings.HasSuffix(out.String(), tc.ends) || !strings.Contains(out.String()+errOut.String(), tc.shows) {
				t.Errorf("exit code %d, want %d\n%s%s", code, tc.code, out, errOut)
			}
		})
	}
}
