package programs

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// The pins end in .txt because go:embed does not reach into another module.
var (
	//go:embed pins/go.mod.txt
	goMod string
	//go:embed pins/go.sum.txt
	goSum string
	//go:embed pins/metrics-server/main.go.txt
	metricsServerMain string
)

const (
	versionPackage = "k8s.io/component-base/version"
	// Without a version stamp, clients cannot parse what the servers report.
	linkerFlags = "-s -w" +
		" -X " + versionPackage + ".gitVersion=v1.37.2" +
		" -X " + versionPackage + ".gitMajor=1" +
		" -X " + versionPackage + ".gitMinor=37"

	heartbeat = 30 * time.Second
)

func (s suite) buildFlags() []string {
	return append([]string{"-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false", "-ldflags=" + linkerFlags}, s.flags...)
}

// buildEnv overrides the settings that would change what is built. None is
// empty, since Go then falls back on what `go env -w` has stored.
func buildEnv() []string {
	return []string{
		"CGO_ENABLED=0", "GO111MODULE=on", "GOFLAGS=-mod=readonly", "GOWORK=off",
		"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH,
	}
}

// A suite is programs that are built from one module, into one folder.
type suite struct {
	// title says what is built, and disk how much room that takes.
	title, disk string
	files       []moduleFile
	programs    []program
	// flags are further arguments for go build.
	flags []string
}

type moduleFile struct{ path, text string }

func kubernetes() suite {
	return suite{
		title: "Kubernetes for the sandbox", disk: "5 GiB", programs: catalog(),
		files: []moduleFile{{"go.mod", goMod}, {"go.sum", goSum}, {"metrics-server/main.go", metricsServerMain}},
	}
}

// Ensure returns the folder in the user's cache that holds every program, and
// first builds those that are not there. Concurrent calls share one build, and
// an interrupted build keeps the programs that it finished. Progress may be nil.
func Ensure(ctx context.Context, progress io.Writer) (string, error) {
	dir, err := kubernetes().ensure(ctx, progress)
	if errors.Is(err, exec.ErrNotFound) {
		err = fmt.Errorf("%w; install it, or set %s to a folder that has the programs", err, EnvDir)
	}
	return dir, err
}

func (s suite) ensure(ctx context.Context, progress io.Writer) (dir string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a folder for %s: %w", s.title, err)
	}
	if progress == nil {
		progress = io.Discard
	}
	b := builder{suite: s, dir: filepath.Join(cache, "atoll", "programs", s.cacheKey()), progress: progress}
	if len(missing(b.dir, s.programs)) == 0 {
		return b.dir, nil
	}
	if b.goTool, err = exec.LookPath("go"); err != nil {
		return "", fmt.Errorf("building %s needs Go (https://go.dev/dl): %w", s.title, err)
	}
	unlock, err := b.lock(ctx)
	if err != nil {
		return "", fmt.Errorf("lock %s: %w", b.dir, err)
	}
	defer func() { err = errors.Join(err, unlock()) }()
	return b.dir, b.buildMissing(ctx)
}

// ensureOne is ensure for a suite of one program, and returns the path of that.
func (s suite) ensureOne(ctx context.Context, progress io.Writer) (string, error) {
	dir, err := s.ensure(ctx, progress)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, s.programs[0].name), nil
}

func (s suite) cacheKey() string {
	var texts []string
	for _, f := range s.files {
		texts = append(texts, f.text)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", [][]string{texts, s.buildFlags(), buildEnv()}))
	return fmt.Sprintf("%x", sum[:8])
}

type builder struct {
	suite
	dir      string
	goTool   string
	progress io.Writer
}

func (b builder) sayf(format string, args ...any) {
	_, _ = fmt.Fprintf(b.progress, format+"\n", args...)
}

func (b builder) lock(ctx context.Context) (unlock func() error, err error) {
	if err := os.MkdirAll(b.dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(b.dir + ".lock")
	held, err := lock.TryLock()
	if err == nil && !held {
		b.sayf("Waiting for another process that is building %s", b.title)
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	return lock.Unlock, err
}

func (b builder) buildMissing(ctx context.Context) (err error) {
	todo := missing(b.dir, b.programs)
	if len(todo) == 0 {
		return nil
	}
	// The module lies beside the programs, so that each is moved into place whole.
	module := b.dir + ".build"
	defer func() { err = errors.Join(err, os.RemoveAll(module)) }()
	if err := b.writeModule(module); err != nil {
		return fmt.Errorf("write the pins: %w", err)
	}

	b.sayf("Building %s, once, into %s", b.title, b.dir)
	b.sayf("With an empty Go build cache, expect about %d min plus downloads, and %s of disk. An interrupted build resumes.",
		estimateMinutes(todo, runtime.GOMAXPROCS(0)), b.disk)
	for i, p := range todo {
		b.sayf("[%d/%d] %s", i+1, len(todo), p.name)
		if err := b.build(ctx, module, p); err != nil {
			return fmt.Errorf("build %s: %w", p.name, err)
		}
	}
	return nil
}

// estimateMinutes counts no more than six cores: long chains of imports and the
// linker leave further ones idle.
func estimateMinutes(todo []program, cores int) int {
	var cost time.Duration
	for _, p := range todo {
		cost += p.cost
	}
	return int(math.Ceil(cost.Minutes() / float64(min(cores, 6))))
}

func (s suite) writeModule(dir string) error {
	for _, f := range s.files {
		path := filepath.Join(dir, f.path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(f.text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (b builder) build(ctx context.Context, module string, p program) error {
	built := filepath.Join(module, "bin", p.name)
	args := append([]string{"build", "-o", built}, b.buildFlags()...)
	cmd := exec.CommandContext(ctx, b.goTool, append(args, p.pkg)...)
	cmd.Dir = module
	cmd.Env = append(cmd.Environ(), buildEnv()...)
	// Interrupted, unlike killed, Go removes its temporary files.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output

	if err := b.runWithHeartbeat(cmd); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return fmt.Errorf("%w\n%s", err, withoutDownloads(output.Bytes()))
	}
	return os.Rename(built, filepath.Join(b.dir, p.name))
}

func (b builder) runWithHeartbeat(cmd *exec.Cmd) error {
	done := make(chan error, 1)
	go func() { done <- cmd.Run() }()
	for elapsed := heartbeat; ; elapsed += heartbeat {
		select {
		case err := <-done:
			return err
		case <-time.After(heartbeat):
			b.sayf("      still building (%s)", elapsed)
		}
	}
}

// withoutDownloads drops the hundreds of lines that would bury Go's error.
func withoutDownloads(output []byte) []byte {
	var kept []byte
	for line := range bytes.Lines(output) {
		if !bytes.HasPrefix(line, []byte("go: downloading ")) {
			kept = append(kept, line...)
		}
	}
	return bytes.TrimSpace(kept)
}
