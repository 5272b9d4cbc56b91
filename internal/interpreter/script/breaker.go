package script

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"sync"
	"time"
)

// Pause is how long a function that has hit a limit fails without being run.
const Pause = 30 * time.Second

// RetryAfter returns when a call that failed may succeed with nothing changed, or
// zero if it cannot. The limit may have been hit on a busy machine, or by other objects.
func RetryAfter(err error) time.Duration {
	if failure, ok := errors.AsType[*Error](err); ok && failure.Limit {
		return Pause
	}
	return 0
}

const (
	// maxStreak is how many objects in a row must hit a limit before the function is paused for all.
	maxStreak = 5
	// maxRemembered bounds the memory of a breaker.
	maxRemembered = 1024
)

// breaker keeps a runaway function from holding up the workers that call it.
// One odd object pauses the function only for itself, and only until it changes.
type breaker struct {
	mu sync.Mutex
	// objects has the last hit of each object, and streak the objects since the last call that ended by itself.
	objects map[string]hit
	streak  map[string]struct{}
	all     hit
}

type hit struct {
	err       Error
	arguments [sha256.Size]byte
	until     time.Time
}

// paused returns the error that a call is to fail with, or nil if it may run.
func (b *breaker) paused(object string, arguments []any) *Error {
	b.mu.Lock()
	all, own := b.all, b.objects[object]
	b.mu.Unlock()
	switch now := time.Now(); {
	case now.Before(own.until) && own.arguments == fingerprint(arguments):
		return &own.err
	case now.Before(all.until):
		return &all.err
	}
	return nil
}

// record notes the outcome of a call that ran.
func (b *breaker) record(object string, arguments []any, err *Error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil || !err.Limit {
		delete(b.objects, object)
		clear(b.streak)
		return
	}
	if b.objects == nil {
		b.objects, b.streak = map[string]hit{}, map[string]struct{}{}
	}
	now := time.Now()
	latest := hit{err: *err, arguments: fingerprint(arguments), until: now.Add(Pause)}
	maps.DeleteFunc(b.objects, func(_ string, h hit) bool { return !now.Before(h.until) })
	if len(b.objects) < maxRemembered {
		b.objects[object] = latest
	}
	if len(b.streak) < maxStreak {
		b.streak[object] = struct{}{}
	}
	if len(b.streak) == maxStreak {
		b.all = latest
	}
}

func fingerprint(arguments []any) [sha256.Size]byte {
	data, err := json.Marshal(arguments)
	if err != nil {
		data = []byte(err.Error())
	}
	return sha256.Sum256(data)
}
