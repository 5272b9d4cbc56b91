package rig

import (
	"context"
	"time"
)

// Await calls check until it returns nil, and returns its last error once patience has run out.
// The pause begins when a check ends, so that slow checks do not keep a core busy.
//
// It takes no context, because clean-ups wait too, and a test's has ended by then.
func Await(pause, patience time.Duration, check func() error) error {
	return Insist(context.Background(), pause, patience, func(context.Context) error { return check() })
}

// Insist is Await for what can be interrupted: it also gives up when ctx ends.
func Insist(ctx context.Context, pause, patience time.Duration, try func(context.Context) error) error {
	for deadline := time.Now().Add(patience); ; {
		if err := try(ctx); err == nil || time.Now().After(deadline) || Pause(ctx, pause) != nil {
			return err
		}
	}
}

// Pause sleeps, and returns an error if ctx ends first.
func Pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
