package rig

import "time"

// Await calls check until it returns nil, and returns its last error once patience has run out.
// The pause begins when a check ends, so that slow checks do not keep a core busy.
//
// It takes no context, because clean-ups wait too, and a test's has ended by then.
func Await(pause, patience time.Duration, check func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(pause) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
