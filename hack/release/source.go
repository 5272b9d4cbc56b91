package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
)

// A source is the clone that a release is made from.
type source struct {
	root, version string
	// time is the commit's. Every file of the release bears it.
	time time.Time
	// shipped are the files that go into the archives.
	shipped []string
}

// A version names files, an image and a chart, so it holds only what all of them may.
var plainVersion = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.-]{0,99}$`)

func readSource(ctx context.Context, root, name string) (source, error) {
	s := source{root: root, version: name}
	if _, err := version.ParseSemantic(s.chartVersion()); err != nil || !plainVersion.MatchString(name) {
		return s, fmt.Errorf("the version must be like v1.2.3, v1.2.3-rc.1 or a commit's hash, not %q", name)
	}
	committed, err := s.output(exec.CommandContext(ctx, "git", "log", "-1", "--no-show-signature", "--format=%ct"))
	if err != nil {
		return s, fmt.Errorf("a release is made from a git clone: %w", err)
	}
	seconds, err := strconv.ParseInt(strings.TrimSpace(string(committed)), 10, 64)
	if err != nil {
		return s, fmt.Errorf("read the commit's time: %w", err)
	}
	s.time = time.Unix(seconds, 0).UTC()
	// Git is asked, so that no kubeconfig that lies about is published.
	tracked, err := s.output(exec.CommandContext(ctx, "git", "ls-files", "-z", "--",
		"CONTRIBUTING.md", "LICENSE", "README.md", "deploy", "docs", "examples", "monitoring", ":!*.go"))
	s.shipped = strings.FieldsFunc(string(tracked), func(r rune) bool { return r == 0 })
	return s, err
}

// chartVersion is the version as Helm needs it. A bare hash comes before every release.
func (s source) chartVersion() string {
	if semantic, err := version.ParseSemantic(s.version); err == nil {
		return semantic.String()
	}
	return "0.0.0-dev-" + s.version
}

// compile builds a static atoll. Its flags are those of `make install` and of the
// sandbox's programs, so that all three share Go's build cache.
func (s source) compile(ctx context.Context, target platform, path string) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-o", path, "-trimpath", "-buildvcs=true", "-gcflags=all=-dwarf=false",
		"-ldflags=-s -w -X github.com/atoll-fleet/atoll/internal/version.release="+s.version, "./cmd/atoll")
	// None is empty, since Go then falls back on what `go env -w` has stored.
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=-mod=readonly", "GOWORK=off",
		"GOOS="+target.os, "GOARCH="+target.arch, "GOAMD64=v1", "GOARM64=v8.0")
	_, err := s.output(cmd)
	return err
}

// output runs a command at the root. If it fails, the error has what it said.
func (s source) output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = s.root, &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}
