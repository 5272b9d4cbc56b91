package process_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func awaitEnd(t *testing.T, p process.Process) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); p.Running(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the process still runs")
		}
	}
}

func sleeper(lifeline process.Lifeline) process.Command {
	return process.Command{Path: "sleep", Args: []string{"300"}, Lifeline: lifeline}
}

func TestKillEndsAPausedProcess(t *testing.T) {
	p := process.Process(filepath.Join(t.TempDir(), "sleep"))
	must(t, p.Start(sleeper("")))
	must(t, p.SetPaused(true))
	if err := p.Start(sleeper("")); err == nil {
		t.Error("a running process was started again")
	}
	must(t, p.Kill(t.Context()))
	if _, err := p.PID(); !errors.Is(err, process.ErrNotRunning) {
		t.Errorf("PID gave %v, want ErrNotRunning", err)
	}
}

func TestARecycledPIDIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	stale, bystander := process.Process(filepath.Join(dir, "stale")), process.Process(filepath.Join(dir, "bystander"))
	must(t, bystander.Start(sleeper("")))
	defer func() { must(t, bystander.Kill(t.Context())) }()
	pid, err := bystander.PID()
	must(t, err)
	must(t, os.WriteFile(string(stale)+".pid", []byte(strconv.Itoa(pid)), 0o600))

	if got, err := stale.PID(); !errors.Is(err, process.ErrNotRunning) {
		t.Errorf("a stale file gave pid %d, %v", got, err)
	}
	must(t, stale.Kill(t.Context()))
	if !bystander.Running() {
		t.Error("the process that now has the pid was killed")
	}
}

func TestALifelineEndsItsFollowers(t *testing.T) {
	dir := t.TempDir()
	lifeline := process.Lifeline(filepath.Join(dir, "lifeline"))
	letGo, err := lifeline.Hold()
	must(t, err)
	p := process.Process(filepath.Join(dir, "sleep"))
	must(t, p.Start(sleeper(lifeline)))
	if !p.Running() {
		t.Fatal("the process ended while the lifeline was held")
	}
	must(t, letGo())
	awaitEnd(t, p)

	// Nor can a process be started once the holder has gone.
	must(t, p.Start(sleeper(lifeline)))
	awaitEnd(t, p)
}

func TestArgumentsReachTheProgramUnchanged(t *testing.T) {
	const text = `two words; $HOME 'quoted' *`
	p := process.Process(filepath.Join(t.TempDir(), "echo"))
	must(t, p.Start(process.Command{Path: "echo", Args: []string{text}}))
	awaitEnd(t, p)
	log, err := os.ReadFile(p.LogFile())
	must(t, err)
	if string(log) != text+"\n" {
		t.Errorf("the log is %q, want %q", log, text)
	}
}
