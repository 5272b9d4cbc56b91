package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gofrs/flock"

	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

// A mark is an empty file that records a fault for later commands to see.
type mark string

const (
	stopped mark = "stopped"
	frozen  mark = "frozen"
	held    mark = "pods-held"
)

func (s *Sandbox) marked(name string, m mark) bool { return exists(s.folder.state(name, string(m))) }

func (s *Sandbox) setMark(name string, m mark, set bool) error {
	path := s.folder.state(name, string(m))
	if set {
		return os.WriteFile(path, nil, 0o600)
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Stop kills a part, or of a cluster only its API server, with no chance to clean up.
func (s *Sandbox) Stop(ctx context.Context, name string) error {
	return s.change(ctx, name, func() error {
		if err := s.front(name).Kill(ctx); err != nil {
			return err
		}
		return errors.Join(s.setMark(name, stopped, true), s.setPauseMark(name, frozen, false))
	})
}

// Start brings back whatever of name is not running, with its data and ports, and
// waits until it is ready. Starting the hub also waits for the manager, and brings
// back one that gave up in its absence, as a Deployment would.
func (s *Sandbox) Start(ctx context.Context, name string) error {
	if err := s.addAgent(ctx, name); err != nil {
		return err
	}
	err := s.change(ctx, name, func() error {
		if s.state(name) == Frozen {
			return fmt.Errorf("%s is frozen: thaw it instead", name)
		}
		if err := errors.Join(s.setMark(name, stopped, false), s.setMark(name, frozen, false)); err != nil {
			return err
		}
		if name == Manager {
			return s.startManager(ctx)
		}
		if s.isPrometheus(name) {
			return s.startPrometheus(ctx)
		}
		if s.isDashboard(name) {
			return s.startDashboard(ctx)
		}
		if member, ok := s.agentOf(name); ok {
			return s.startAgent(ctx, member)
		}
		return s.cluster(name).restart(ctx)
	})
	if err != nil || name != Hub {
		return err
	}
	return s.reviveManager(ctx)
}

// restart replaces the controllers along with the API server. Left to
// themselves, they back off for up to a minute before they notice its return.
func (c cluster) restart(ctx context.Context) error {
	if !c.process(programs.APIServer).Running() {
		for _, s := range c.controllers() {
			if err := c.process(s.program).Kill(ctx); err != nil {
				return err
			}
		}
	}
	if err := c.startAPI(ctx, nil); err != nil {
		return err
	}
	return c.startControllers(ctx)
}

func (s *Sandbox) reviveManager(ctx context.Context) error {
	if state := s.state(Manager); !s.record.HasManager || state == Stopped || state == Frozen {
		return nil
	}
	return s.Start(ctx, Manager)
}

// Freeze hangs a part without closing its connections.
func (s *Sandbox) Freeze(ctx context.Context, name string) error {
	return s.setFrozen(ctx, name, true)
}

// Thaw resumes what Freeze hung. Like Start, it brings back a manager that gave up on the hub.
func (s *Sandbox) Thaw(ctx context.Context, name string) error {
	if err := s.setFrozen(ctx, name, false); err != nil || name != Hub {
		return err
	}
	return s.reviveManager(ctx)
}

func (s *Sandbox) setFrozen(ctx context.Context, name string, set bool) error {
	return s.change(ctx, name, func() error {
		if !s.front(name).Running() {
			return fmt.Errorf("%s is not running: start it first", name)
		}
		return s.setPauseMark(name, frozen, set)
	})
}

// HoldPods pauses a member's kwok, so that new pods stay unready and deleted
// ones linger. The hold lasts through Stop, Start, Freeze and Thaw.
func (s *Sandbox) HoldPods(name string) error {
	return s.setHeld(context.Background(), name, true)
}

// ReleasePods ends a hold.
func (s *Sandbox) ReleasePods(name string) error {
	return s.setHeld(context.Background(), name, false)
}

func (s *Sandbox) setHeld(ctx context.Context, name string, set bool) error {
	return s.change(ctx, name, func() error {
		if !s.isCluster(name) || !s.cluster(name).runsPods() {
			return fmt.Errorf("%s runs no pods", name)
		}
		if err := s.setPauseMark(name, held, set); err != nil || s.state(name) != Running {
			return err
		}
		// A member that was started during the hold has no kwok yet.
		return s.cluster(name).startControllers(ctx)
	})
}

// setPauseMark changes a mark, and then pauses exactly the processes that the marks call for.
func (s *Sandbox) setPauseMark(name string, m mark, set bool) error {
	if err := s.setMark(name, m, set); err != nil {
		return err
	}
	isFrozen := s.marked(name, frozen)
	errs := []error{s.front(name).SetPaused(isFrozen)}
	if s.isCluster(name) {
		// The controllers freeze too. Awake, they would time out and be slow to reconnect.
		for _, c := range s.cluster(name).controllers() {
			isHeld := c.program == programs.Kwok && s.marked(name, held)
			errs = append(errs, s.process(name, c.program).SetPaused(isFrozen || isHeld))
		}
	}
	return errors.Join(errs...)
}

// change runs do while nothing else changes name, and Up and Down are kept out.
func (s *Sandbox) change(ctx context.Context, name string, do func() error) (err error) {
	if err := checkName(name, s.Names()); err != nil {
		return err
	}
	whole, part := s.folder.lock(), flock.New(s.folder.state(name, "change.lock"))
	defer func() { err = errors.Join(err, part.Unlock(), whole.Unlock()) }()
	if _, err := whole.TryRLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("lock %s: %w", s.folder, err)
	}
	if !s.up() {
		return fmt.Errorf("the sandbox in %s is down", s.folder)
	}
	if _, err := part.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("lock %s: %w", name, err)
	}
	return do()
}
