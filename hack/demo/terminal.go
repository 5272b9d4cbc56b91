package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	pollInterval = 500 * time.Millisecond
	stepTimeout  = 2 * time.Minute
	// exitTimeout is how long an interrupted command has to end by itself.
	exitTimeout = 30 * time.Second
)

// A terminal plays scenes as one shell session would.
type terminal struct {
	out io.Writer
	// dir is the value of $D.
	dir string
	// exports holds the export commands so far, which each later shell repeats.
	exports string
}

func (t *terminal) play(ctx context.Context, s scene) error {
	if _, err := fmt.Fprintf(t.out, "\n# %s\n", strings.ReplaceAll(s.narration, "\n", "\n# ")); err != nil {
		return err
	}
	for _, step := range s.steps {
		if err := t.perform(ctx, step); err != nil {
			return fmt.Errorf("`%s`: %w", step.command, err)
		}
	}
	return nil
}

func (t *terminal) perform(ctx context.Context, s step) error {
	if _, err := fmt.Fprintf(t.out, "\n$ %s\n", s.command); err != nil {
		return err
	}
	switch {
	case strings.HasPrefix(s.command, "export "):
		t.exports += s.command + "\n"
		return nil
	case s.until != nil:
		return t.repeat(ctx, s.command, s.until)
	}
	cmd := t.shell(ctx, s.command)
	cmd.Stdout, cmd.Stderr = t.out, t.out
	return cmd.Run()
}

// repeat runs a command until its output matches, and prints that output.
func (t *terminal) repeat(ctx context.Context, command string, want *regexp.Regexp) error {
	var output []byte
	started, runs := time.Now(), 0
	err := wait.PollUntilContextTimeout(ctx, pollInterval, stepTimeout, true, func(ctx context.Context) (bool, error) {
		latest, err := t.shell(ctx, command).CombinedOutput()
		if ctx.Err() == nil {
			output, runs = latest, runs+1
		}
		return err == nil && want.Match(latest), nil
	})
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return fmt.Errorf("after %s its output does not match %#q:\n%s", stepTimeout, want, output)
	case runs > 1:
		output = fmt.Appendf(nil, "# (repeated for %.1f s)\n%s", time.Since(started).Seconds(), output)
	}
	_, err = t.out.Write(output)
	return err
}

// shell returns a command that is interrupted when ctx ends, and by nothing else.
func (t *terminal) shell(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", "-c", t.exports+"exec "+command)
	cmd.Env = append(os.Environ(), "D="+t.dir, "KUBECACHEDIR="+filepath.Join(t.dir, "cache"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = exitTimeout
	return cmd
}
