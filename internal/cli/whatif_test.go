package cli

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// savedFleet was taken of a sandbox.
const savedFleet = "../snapshot/testdata/v1alpha1.json"

func runOffline(t *testing.T, line, stdin string) (code int, stdout, stderr string) {
	t.Helper()
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "absent"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	streams, in, out, errs := genericiooptions.NewTestIOStreams()
	in.WriteString(stdin)
	return Run(t.Context(), strings.Fields(line), streams), out.String(), errs.String()
}

func TestWhatIfNeedsOnlyASnapshot(t *testing.T) {
	const checkout = `{apiVersion: atoll.io/v1alpha1, kind: GlobalWorkload, metadata: {name: checkout},
		spec: {image: "checkout:1", replicas: 6, resources: {cpu: 3, memory: 4Gi}, priorityClassName: critical}}`
	for _, c := range []struct {
		golden, line, stdin string
		code                int
	}{
		{"explain", "explain gwl/checkout -n shop", "", exitOK},
		{"explain-policy", "explain deploy web -n shop", "", exitOK},
		{"plan", "plan -n shop -f -", strings.Replace(checkout, "6", "11", 1), exitDiffers},
		{"plan-same", "plan -n shop -f -", checkout, exitOK},
		{"simulate", "simulate --lose-region us-west", "", exitOK},
		{"capacity", "capacity", "", exitOK},
	} {
		for _, format := range []string{"text", "json"} {
			t.Run(c.golden+"."+format, func(t *testing.T) {
				code, stdout, stderr := runOffline(t, c.line+" --snapshot "+savedFleet+" -o "+format, c.stdin)
				if code != c.code || stderr != "" || format == "json" && !json.Valid([]byte(stdout)) {
					t.Fatalf("got code %d, output %q and errors %q", code, stdout, stderr)
				}
				golden := filepath.Join("testdata", c.golden+"."+format)
				if *update {
					if err := os.WriteFile(golden, []byte(stdout), 0o644); err != nil {
						t.Fatal(err)
					}
				}
				want, err := os.ReadFile(golden)
				if diff := cmp.Diff(string(want), stdout); err != nil || diff != "" {
					t.Errorf("%s differs; -update rewrites it: %v\n%s", golden, err, diff)
				}
			})
		}
	}
}

func TestWhatIfNamesMistakes(t *testing.T) {
	const offline = " --snapshot " + savedFleet
	for _, c := range []struct {
		line string
		code int
		want string
	}{
		{"explain web", exitUsage, "KIND/NAME or KIND NAME"},
		{"explain gwl/checkout" + offline, exitFailed, "GlobalWorkload default/checkout does not exist"},
		{"simulate", exitUsage, "name what is lost"},
		{"simulate --lose-region mars" + offline, exitFailed, `no region "mars": it has eu-central, us-east, us-west`},
		{"simulate --lose-cluster paris" + offline, exitFailed, `no cluster "paris"`},
		{"capacity --snapshot=", exitUsage, "needs a file"},
		{"capacity --snapshot whatif.go", exitFailed, "whatif.go: not a snapshot"},
		{"snapshot -o fleet.json", exitUsage, "name the file as an argument"},
		{"snapshot", exitFailed, "no hub is chosen"},
		{"plan -f - --snapshot -", exitUsage, "cannot both"},
		{"plan -f -", exitDiffFailed, "no hub is chosen"},
		{"plan -f absent.yaml" + offline, exitDiffFailed, "absent.yaml"},
	} {
		if code, stdout, stderr := runOffline(t, c.line, ""); code != c.code || stdout != "" || !strings.Contains(stderr, c.want) {
			t.Errorf("%s: got code %d, output %q and errors %q; want %d and %q", c.line, code, stdout, stderr, c.code, c.want)
		}
	}
}
