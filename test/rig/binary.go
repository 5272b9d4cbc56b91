package rig

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// Build brings the checkout's bin/test/atoll up to date, and returns its path. All packages share that
// file, so it is linked once for each state of the source: go build leaves a current one as it is, and
// replaces any other without disturbing those who run it. The tests that use it must call [TrackSource].
func Build(ctx context.Context) (path string, err error) {
	root, err := checkout()
	if err != nil {
		return "", err
	}
	path = filepath.Join(root, "bin", "test", "atoll")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", fmt.Errorf("lock %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	// Without the debugger's tables the link is faster, and stack traces are the same.
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", path, "./cmd/atoll")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build atoll: %w\n%s", err, out)
	}
	return path, nil
}

// Atoll is [Build] and [TrackSource], for a test that has no [Suite].
func Atoll(t *testing.T) string {
	t.Helper()
	TrackSource(t)
	path, err := Build(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// TrackSource makes a cached result of the package's tests depend on what only other programs read: the
// product's source, what ships with it, and testdata. go test notes the files that a test itself looks
// at, but not those of TestMain, so this belongs in a helper that every test goes through.
func TrackSource(t testing.TB) {
	t.Helper()
	if err := visitSource(); err != nil {
		t.Fatal(err)
	}
}

// Listing a folder is enough: go test then notes the size and time of each file in it.
var visitSource = sync.OnceValue(func() error {
	root, err := checkout()
	if err != nil {
		return err
	}
	paths := []string{"testdata"}
	for _, name := range []string{"api", "charts", "cmd", "deploy", "examples", "go.mod", "go.sum", "internal", "manifests", "monitoring"} {
		paths = append(paths, filepath.Join(root, name))
	}
	for _, path := range paths {
		err = errors.Join(err, filepath.WalkDir(path, func(_ string, _ fs.DirEntry, err error) error {
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}))
	}
	return err
})

// checkout returns the nearest folder with a go.mod, from the working folder up.
func checkout() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the working folder is not in a checkout")
}
