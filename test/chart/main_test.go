// Package chart_test installs the Helm chart with real Helm, into clusters of one
// sandbox. Those run no containers, so a [kubelet] runs the chart's pods as processes.
package chart_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
	"github.com/atoll-fleet/atoll/test/rig"
)

const (
	root  = "../.."
	chart = root + "/charts/atoll"

	// The manager is installed in host, which a and b then join. The operator is installed in b, which never fails.
	a    = "region-a"
	b    = "region-b"
	host = "region-c"

	// patience bounds every wait. It is generous, since no test asserts a speed.
	patience = 3 * time.Minute
)

var (
	fleet *sandbox.Sandbox
	// atoll and helm are the paths of those programs.
	atoll, helm string
)

func TestMain(m *testing.M) { rig.Main(m, "chart", 4, setUp) }

func setUp(ctx context.Context, suite *rig.Suite) (err error) {
	if helm, err = programs.EnsureHelm(ctx, os.Stderr); err != nil {
		return err
	}
	if atoll, err = rig.Build(ctx); err != nil {
		return err
	}
	fleet, err = suite.Up(ctx, sandbox.Options{Members: sandbox.DefaultMembers(3), Audit: true, NoMetrics: true})
	return err
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// same returns an error unless the two are equal.
func same[T any](what string, got, want T) error {
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("%s (-want +got):\n%s", what, diff)
	}
	return nil
}

func contains(text, part string) error {
	if !strings.Contains(text, part) {
		return fmt.Errorf("%q is missing from:\n%s", part, text)
	}
	return nil
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	must(t, rig.Await(250*time.Millisecond, patience, check))
}

// A cluster is one of the sandbox's, as its administrator sees it in one test.
type cluster struct {
	client.Client
	t          *testing.T
	name, home string
}

func connect(t *testing.T, name string) cluster {
	t.Helper()
	rig.TrackSource(t)
	scheme := runtime.NewScheme()
	config, err := fleet.RESTConfig(name)
	must(t, err, clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), v1alpha1.AddControlPlaneToScheme(scheme))
	c, err := client.New(config, client.Options{Scheme: scheme})
	must(t, err)
	return cluster{Client: c, t: t, name: name, home: t.TempDir()}
}

// try runs a program against the cluster. If that fails, the error has what it said.
func (c cluster) try(input, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(c.t.Context(), program, args...)
	cmd.Env = []string{"HOME=" + c.home, "PATH=" + c.home, "KUBECONFIG=" + fleet.Kubeconfig(c.name)}
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return string(out), err
}

func (c cluster) run(program string, args ...string) string {
	c.t.Helper()
	out, err := c.try("", program, args...)
	must(c.t, err)
	return out
}

func (c cluster) kubectl(args ...string) string {
	c.t.Helper()
	return c.run(fleet.Kubectl(), args...)
}

func (c cluster) apply(manifests string) {
	c.t.Helper()
	_, err := c.try(manifests, fleet.Kubectl(), "apply", "-f", "-")
	must(c.t, err)
}

// restrict makes a namespace in which the API server admits only pods that meet the restricted standard.
func (c cluster) restrict(namespace string) {
	c.t.Helper()
	c.apply(fmt.Sprintf(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`, namespace))
	_, err := c.try("", fleet.Kubectl(), "run", "lax", "--image=nginx", "-n", namespace, "--dry-run=server")
	must(c.t, contains(fmt.Sprint(err), `violates PodSecurity "restricted`))
}

// earlierChart returns a chart whose CRD of a kind is in a further category, which an upgrade must take away.
func earlierChart(t *testing.T, crd string) string {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range []string{"charts", "deploy", "monitoring"} {
		must(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(root, folder))))
	}
	text, err := os.ReadFile(filepath.Join(dir, crd))
	must(t, err, os.WriteFile(filepath.Join(dir, crd), bytes.Replace(text, []byte("    categories:\n"), []byte("    categories:\n    - earlier\n"), 1), 0o600))
	return filepath.Join(dir, "charts", "atoll")
}

func (c cluster) categories(crd string) []string {
	c.t.Helper()
	var found apiextensionsv1.CustomResourceDefinition
	must(c.t, c.Get(c.t.Context(), client.ObjectKey{Name: crd}, &found))
	return found.Spec.Names.Categories
}
