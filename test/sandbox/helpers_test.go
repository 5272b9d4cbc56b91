// Package sandbox_test runs small sandboxes, and checks them from the outside.
package sandbox_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

const member = "region-a"

// newDir returns a folder whose name would trip a shell, a pattern or a list flag.
func newDir(t *testing.T) string {
	t.Helper()
	return filepath.Join(t.TempDir(), "a fleet, [it's] $here")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one that says %q", err, text)
	}
}

// up starts a sandbox, and checks at the end of the test that Down leaves nothing.
func up(t *testing.T, opts sandbox.Options) *sandbox.Sandbox {
	t.Helper()
	t.Cleanup(func() { awaitNoProcess(t, opts.Dir) })
	return rig.Up(t, opts)
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	must(t, rig.Await(250*time.Millisecond, 3*time.Minute, check))
}

// awaitNoProcess asks the system, not the sandbox's own records.
func awaitNoProcess(t *testing.T, dir string) {
	t.Helper()
	eventually(t, func() error {
		out, err := exec.CommandContext(context.WithoutCancel(t.Context()), "ps", "-A", "-ww", "-o", "args=").Output()
		must(t, err)
		for line := range strings.Lines(string(out)) {
			if strings.Contains(line, dir) {
				return fmt.Errorf("left behind: %s", line)
			}
		}
		return nil
	})
}

// A kubectl runs the sandbox's kubectl against one cluster.
type kubectl struct {
	t       *testing.T
	sandbox *sandbox.Sandbox
	cluster string
}

// try takes arguments that are separated by spaces.
func (k kubectl) try(args string) (string, error) {
	cmd := exec.CommandContext(k.t.Context(), k.sandbox.Kubectl(), strings.Fields(args)...)
	cmd.Env = append(os.Environ(),
		"KUBECONFIG="+k.sandbox.Kubeconfig(k.cluster),
		"KUBECACHEDIR="+filepath.Join(k.sandbox.Dir(), "kubectl-cache"),
	)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("kubectl %s: %w: %s", args, err, &stderr)
	}
	return string(out), nil
}

func (k kubectl) run(args string) string {
	k.t.Helper()
	out, err := k.try(args)
	must(k.t, err)
	return out
}

func (k kubectl) await(args, want string) {
	k.t.Helper()
	eventually(k.t, func() error {
		out, err := k.try(args)
		if err == nil && !strings.Contains(out, want) {
			return fmt.Errorf("kubectl %s printed %q, want %q", args, out, want)
		}
		return err
	})
}

func wantState(t *testing.T, s *sandbox.Sandbox, name string, want sandbox.State) {
	t.Helper()
	parts, err := s.Status()
	must(t, err)
	for _, part := range parts {
		if part.Name == name && part.State == want && len(part.Missing) == 0 {
			return
		}
	}
	t.Fatalf("%s is not %s: %+v", name, want, parts)
}
