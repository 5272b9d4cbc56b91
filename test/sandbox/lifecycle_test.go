package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

// ownerEnv makes the test binary own a sandbox in the folder that it names, so
// that a test can kill the owner.
const ownerEnv = "ATOLL_TEST_OWN_SANDBOX"

func TestMain(m *testing.M) {
	ctrllog.SetLogger(logr.Discard())
	dir := os.Getenv(ownerEnv)
	if dir == "" {
		os.Exit(m.Run())
	}
	if _, err := sandbox.Up(context.Background(), sandbox.Options{Dir: dir}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin) // Until the test ends, should it fail to kill us.
}

func TestKilledOwnerLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	owner := exec.CommandContext(t.Context(), os.Args[0])
	owner.Env, owner.Stderr = append(os.Environ(), ownerEnv+"="+dir), t.Output()
	_, err := owner.StdinPipe()
	must(t, err)
	stdout, err := owner.StdoutPipe()
	must(t, err)
	must(t, owner.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)

	// The hardest case: processes that someone else started, and that are frozen.
	s, err := sandbox.Open(dir)
	must(t, err)
	must(t, s.Stop(t.Context(), sandbox.Hub))
	must(t, s.Start(t.Context(), sandbox.Hub))
	must(t, s.Freeze(t.Context(), sandbox.Hub))

	must(t, owner.Process.Kill())
	wantError(t, owner.Wait(), "killed")
	awaitNoProcess(t, dir)
	must(t, s.Wait(t.Context()))
	wantError(t, s.Start(t.Context(), sandbox.Hub), "is down")
}

func TestFolderIsReusedOnlyAfterDown(t *testing.T) {
	t.Parallel()
	opts := sandbox.Options{Dir: newDir(t), Members: sandbox.DefaultMembers(1), Bare: true, Detach: true}
	first := up(t, opts)
	k := kubectl{t, first, member}
	if got := k.run("get nodes -o jsonpath={..conditions[*].status}{..taints}"); got != "True True True" {
		t.Errorf("a bare member's nodes show %q, want three that are ready and untainted", got)
	}
	if _, err := sandbox.Up(t.Context(), opts); !errors.Is(err, sandbox.ErrRunning) {
		t.Fatalf("a second Up gave %v, want ErrRunning", err)
	}
	kubectl{t, first, sandbox.Hub}.run("create namespace old")
	must(t, first.Freeze(t.Context(), member))
	must(t, first.Down())
	awaitNoProcess(t, opts.Dir)

	second := up(t, sandbox.Options{Dir: opts.Dir})
	must(t, first.Down()) // A stale handle must not reach the new sandbox.
	wantState(t, second, sandbox.Hub, sandbox.Running)
	_, err := kubectl{t, second, sandbox.Hub}.try("get namespace old")
	wantError(t, err, "NotFound")
}

// cancelOn cancels a context when the progress report mentions a word.
type cancelOn struct {
	word   string
	cancel context.CancelFunc
}

func (c cancelOn) Write(p []byte) (int, error) {
	if strings.Contains(string(p), c.word) {
		c.cancel()
	}
	return len(p), nil
}

func TestCancelledStartLeavesNothing(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts := sandbox.Options{Dir: newDir(t), Atoll: "true", Detach: true, Progress: cancelOn{"hub is up", cancel}}
	if _, err := sandbox.Up(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Fatalf("Up gave %v, want a cancellation", err)
	}
	awaitNoProcess(t, opts.Dir)
}

func TestFailedStartSaysWhyAndLeavesNothing(t *testing.T) {
	t.Parallel()
	good, err := programs.Locate(t.Context(), "", t.Output())
	must(t, err)
	entries, err := os.ReadDir(good)
	must(t, err)
	faulty := t.TempDir()
	for _, entry := range entries {
		if entry.Name() != programs.APIServer {
			must(t, os.Symlink(filepath.Join(good, entry.Name()), filepath.Join(faulty, entry.Name())))
		}
	}
	// etcd in the API server's place stops at the first flag.
	must(t, os.Symlink(filepath.Join(good, programs.Etcd), filepath.Join(faulty, programs.APIServer)))

	opts := sandbox.Options{Dir: newDir(t), Programs: faulty, Detach: true}
	_, err = sandbox.Up(t.Context(), opts)
	wantError(t, err, "kube-apiserver of hub: the process exited")
	wantError(t, err, "kube-apiserver.log ends:")
	awaitNoProcess(t, opts.Dir)
}
