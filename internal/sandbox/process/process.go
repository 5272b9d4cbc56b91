// Package process runs servers that later commands can find and signal, with no
// daemon to supervise them.
//
// A process inherits a lock on its own pid file. The kernel releases the lock
// when the process ends, so a pid read from a locked file is never a recycled one.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ErrNotRunning says that the process has ended, or was never started.
var ErrNotRunning = errors.New("not running")

const pollInterval = 5 * time.Millisecond

// A shell records its pid in descriptor 3 and then becomes the program. Given a
// lifeline as descriptor 4, it first leaves a watchdog in the program's process
// group, which kills that group when the lifeline closes.
const (
	recordPID     = `echo $$ >&3; `
	leaveWatchdog = `/bin/sh -c 'read -r line; kill -s KILL 0' atoll-sandbox-watchdog <&4 3>&- 5>&- & `
	becomeProgram = `exec "$@" 4<&-`
)

// A Process is a place for one program to run: the path of its pid file and its
// log, less their extensions. Callers must not start it twice at once.
type Process string

// Command describes what to run.
type Command struct {
	Path string
	Args []string
	Dir  string
	Env  []string
	// Lifeline, if set, ends the program when its holder goes away.
	Lifeline Lifeline
	// Keep, if set, stays open for as long as the program runs, with any lock on it.
	Keep *os.File
}

// LogFile is where the program's output is appended.
func (p Process) LogFile() string { return string(p) + ".log" }

func (p Process) pidFile() string { return string(p) + ".pid" }

// Start runs the command in a session of its own, out of reach of the terminal's signals.
func (p Process) Start(c Command) error {
	if p.Running() {
		return errors.New("already running")
	}
	pidFile, err := p.lockNewPIDFile()
	if err != nil {
		return err
	}
	defer release(pidFile)
	log, err := os.OpenFile(p.LogFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer release(log)

	script := recordPID + becomeProgram
	var lifeline *os.File
	if c.Lifeline != "" {
		if lifeline, err = c.Lifeline.follow(); err != nil {
			return err
		}
		defer release(lifeline)
		script = recordPID + leaveWatchdog + becomeProgram
	}
	cmd := &exec.Cmd{
		Path:        "/bin/sh",
		Args:        append([]string{"sh", "-c", script, "sh", c.Path}, c.Args...),
		Dir:         c.Dir,
		Env:         c.Env,
		Stdout:      log,
		Stderr:      log,
		ExtraFiles:  []*os.File{pidFile, lifeline, c.Keep},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // Only reaps: the log says why a program ended.
	return nil
}

// lockNewPIDFile replaces the pid file, so that an old pid is never seen under a new lock.
func (p Process) lockNewPIDFile() (*os.File, error) {
	if err := os.Remove(p.pidFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f, err := os.OpenFile(p.pidFile(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		release(f)
		return nil, fmt.Errorf("lock %s: %w", f.Name(), err)
	}
	return f, nil
}

// PID returns the id of the running process, or ErrNotRunning.
func (p Process) PID() (int, error) {
	f, err := os.Open(p.pidFile())
	if errors.Is(err, fs.ErrNotExist) {
		return 0, ErrNotRunning
	} else if err != nil {
		return 0, err
	}
	defer release(f)

	// The file is empty for the moment that the shell takes to start.
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(pollInterval) {
		if err := syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB); err == nil {
			return 0, ErrNotRunning
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			return 0, fmt.Errorf("test the lock on %s: %w", f.Name(), err)
		}
		text, err := io.ReadAll(f)
		if err != nil {
			return 0, err
		}
		if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && pid > 1 {
			return pid, nil
		}
	}
	return 0, fmt.Errorf("%s is locked but holds no pid", f.Name())
}

// Running is true unless the process is known to have ended. A paused process is running.
func (p Process) Running() bool {
	_, err := p.PID()
	return !errors.Is(err, ErrNotRunning)
}

// SetPaused hangs the process, with its connections left open, or resumes it. It
// does nothing to a process that is not running.
func (p Process) SetPaused(paused bool) error {
	pid, err := p.PID()
	if err != nil {
		return ignoreEnded(err)
	}
	// The watchdog, which is not signalled, can still end a paused program.
	if paused {
		return ignoreEnded(syscall.Kill(pid, syscall.SIGSTOP))
	}
	return ignoreEnded(syscall.Kill(pid, syscall.SIGCONT))
}

// Kill ends the process and its children at once, paused or not, and waits
// until it is gone. It does nothing to a process that is not running.
func (p Process) Kill(ctx context.Context) error {
	pid, err := p.PID()
	if err != nil {
		return ignoreEnded(err)
	}
	if err := ignoreEnded(syscall.Kill(-pid, syscall.SIGKILL)); err != nil {
		return fmt.Errorf("kill process %d: %w", pid, err)
	}
	for p.Running() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for process %d to end: %w", pid, context.Cause(ctx))
		case <-time.After(pollInterval):
		}
	}
	return nil
}

func ignoreEnded(err error) error {
	if errors.Is(err, ErrNotRunning) || errors.Is(err, syscall.ESRCH) {
		return nil
	}
	return err
}

// release closes a file that this process has written nothing to.
func release(f *os.File) { _ = f.Close() }
