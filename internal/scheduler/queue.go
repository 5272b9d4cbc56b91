package scheduler

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// sweepInterval bounds how often parked demands are tried again, however many pods come and go.
const sweepInterval = 200 * time.Millisecond

// ticket is a key's place in the queue: by priority, then age, then name.
type ticket struct {
	key      types.NamespacedName
	priority int32
	created  time.Time
}

func (t ticket) compare(other ticket) int {
	return cmp.Or(
		cmp.Compare(other.priority, t.priority),
		t.created.Compare(other.created),
		cmp.Compare(t.key.Namespace, other.key.Namespace),
		cmp.Compare(t.key.Name, other.key.Name),
	)
}

// queue hands keys to one consumer in a total order. Unlike a work queue, it
// releases all the keys of one deadline or one event together, so that the most
// urgent of them is always first.
type queue struct {
	ticketOf func(types.NamespacedName) ticket
	wake     chan struct{}

	// Only the consumer touches these.
	line   []ticket // last first
	inLine sets.Set[types.NamespacedName]

	mu                  sync.Mutex
	dirty, busy, parked sets.Set[types.NamespacedName]
	timers              map[types.NamespacedName]time.Time
	nextTimer           time.Time
	sweepDue            bool
	swept               time.Time
	waiting             int // the length of line
}

func newQueue(ticketOf func(types.NamespacedName) ticket) *queue {
	keys := sets.New[types.NamespacedName]
	return &queue{
		ticketOf: ticketOf, wake: make(chan struct{}, 1),
		inLine: keys(), dirty: keys(), busy: keys(), parked: keys(), timers: map[types.NamespacedName]time.Time{},
	}
}

func (q *queue) update(change func()) {
	q.mu.Lock()
	change()
	q.mu.Unlock()
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *queue) add(keys ...types.NamespacedName) { q.update(func() { q.dirty.Insert(keys...) }) }

// addAt adds a key at a time, unless it is handed out before then.
func (q *queue) addAt(key types.NamespacedName, at time.Time) {
	q.update(func() {
		q.timers[key] = earliest(q.timers[key], at)
		q.nextTimer = earliest(q.nextTimer, at)
	})
}

// park adds a key at the next sweep, unless it is handed out before then.
func (q *queue) park(key types.NamespacedName) { q.update(func() { q.parked.Insert(key) }) }

// sweep says that what the parked keys wait for may have come about.
func (q *queue) sweep() { q.update(func() { q.sweepDue = true }) }

// backlog counts the keys that wait for their turn.
func (q *queue) backlog() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.dirty) + q.waiting
}

// done lets a key be handed out again.
func (q *queue) done(key types.NamespacedName) { q.update(func() { q.busy.Delete(key) }) }

// next waits for a key. It returns the time as of which nothing more urgent was due.
func (q *queue) next(ctx context.Context) (key types.NamespacedName, now time.Time, ok bool) {
	for ctx.Err() == nil {
		now = time.Now()
		due, alarm := q.collect(now)
		for _, key := range due {
			if !q.inLine.Has(key) {
				t := q.ticketOf(key)
				at, _ := slices.BinarySearchFunc(q.line, t, func(a, b ticket) int { return b.compare(a) })
				q.line = slices.Insert(q.line, at, t)
				q.inLine.Insert(key)
			}
		}
		if last := len(q.line) - 1; last >= 0 {
			key, q.line = q.line[last].key, q.line[:last]
			q.inLine.Delete(key)
			q.mu.Lock()
			q.waiting = len(q.line)
			q.busy.Insert(key)
			q.parked.Delete(key)
			delete(q.timers, key)
			q.mu.Unlock()
			return key, now, true
		}

		var ring <-chan time.Time
		if !alarm.IsZero() {
			ring = time.After(alarm.Sub(now))
		}
		select {
		case <-ctx.Done():
		case <-q.wake:
		case <-ring:
		}
	}
	return key, now, false
}

// collect takes the keys that are due, and returns when more will be.
func (q *queue) collect(now time.Time) (due []types.NamespacedName, alarm time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.nextTimer.IsZero() && !now.Before(q.nextTimer) {
		q.nextTimer = time.Time{}
		for key, at := range q.timers {
			if now.Before(at) {
				q.nextTimer = earliest(q.nextTimer, at)
				continue
			}
			q.dirty.Insert(key)
			delete(q.timers, key)
		}
	}
	alarm = q.nextTimer
	if at := q.swept.Add(sweepInterval); q.sweepDue && now.Before(at) {
		alarm = earliest(alarm, at)
	} else if q.sweepDue {
		maps.Copy(q.dirty, q.parked)
		clear(q.parked)
		q.sweepDue, q.swept = false, now
	}
	for key := range q.dirty {
		if !q.busy.Has(key) {
			due = append(due, key)
			q.dirty.Delete(key)
		}
	}
	return due, alarm
}

// earliest treats the zero time as never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
