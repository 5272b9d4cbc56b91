package scheduler

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/internal/decision"
)

// sweepInterval is the pause between two tries of the parked demands, however many pods come and go. The rest have their turn in it.
const sweepInterval = 200 * time.Millisecond

// parking is what a parked key knew when it was last handed out.
type parking struct {
	priority int32
	// sweeps is how many had been asked for.
	sweeps uint64
}

// queue hands keys to one consumer in a total order. Unlike a work queue, it
// releases all the keys of one deadline or one event together, so that the most
// urgent of them is always first.
type queue struct {
	ticketOf func(types.NamespacedName) ticket
	wake     chan struct{}

	// Only the consumer touches these.
	line []ticket // last first
	// inLine says of each key in line whether it is routine. A ticket that says otherwise is void.
	inLine map[types.NamespacedName]bool
	// current is the key that was last handed out, and cleared the lowest for which the way has been cleared.
	current, cleared parking
	// currentChange is when the demand of the current key changed, or zero if it has not.
	currentChange time.Time

	mu          sync.Mutex
	dirty, busy sets.Set[types.NamespacedName]
	parked      map[types.NamespacedName]parking
	sweeps      uint64
	timers      map[types.NamespacedName]time.Time
	changes     map[types.NamespacedName]time.Time // the earliest that no decision answers
	nextTimer   time.Time
	sweepDue    bool
	sweeping    sets.Set[types.NamespacedName] // added by a sweep, and not handed out yet
	swept       time.Time                      // when the last sweep began, or one of those was handed out
	waiting     int                            // the size of inLine
}

func newQueue(ticketOf func(types.NamespacedName) ticket) *queue {
	keys := sets.New[types.NamespacedName]
	return &queue{
		ticketOf: ticketOf, wake: make(chan struct{}, 1),
		inLine: map[types.NamespacedName]bool{}, sweeping: keys(), dirty: keys(), busy: keys(), parked: map[types.NamespacedName]parking{}, timers: map[types.NamespacedName]time.Time{},
		changes: map[types.NamespacedName]time.Time{},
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

// addChanged adds a key whose demand has just changed.
func (q *queue) addChanged(key types.NamespacedName) {
	now := time.Now()
	q.update(func() {
		q.dirty.Insert(key)
		q.changes[key] = decision.Sooner(q.changes[key], now)
	})
}

// unanswered gives back the time of a change, if any, for the next turn of its key.
func (q *queue) unanswered(key types.NamespacedName, changed time.Time) {
	if !changed.IsZero() {
		q.update(func() { q.changes[key] = decision.Sooner(q.changes[key], changed) })
	}
}

// addAt adds a key at a time, unless it is handed out before then.
func (q *queue) addAt(key types.NamespacedName, at time.Time) {
	q.update(func() {
		q.timers[key] = decision.Sooner(q.timers[key], at)
		q.nextTimer = decision.Sooner(q.nextTimer, at)
	})
}

// park adds the key that was last handed out at the next sweep, unless it is handed out before then.
func (q *queue) park(key types.NamespacedName) { q.update(func() { q.parked[key] = q.current }) }

// unpark undoes park.
func (q *queue) unpark(key types.NamespacedName) { q.update(func() { delete(q.parked, key) }) }

// sweep says that what the parked keys wait for may have come about.
func (q *queue) sweep() { q.update(func() { q.sweepDue, q.sweeps = true, q.sweeps+1 }) }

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
	for yielded := false; ctx.Err() == nil; {
		now = time.Now()
		due, alarm := q.collect(now)
		q.lineUp(due)
		if last := len(q.line) - 1; last >= 0 {
			first := q.line[last]
			if routine, in := q.inLine[first.Key]; !in || routine != first.routine {
				q.line = q.line[:last]
				continue
			}
			if !yielded && q.wakeAbove(first.Priority) {
				yielded = true
				continue
			}
			key, q.line = first.Key, q.line[:last]
			delete(q.inLine, key)
			q.mu.Lock()
			q.waiting = len(q.inLine)
			if q.sweeping.Has(key) {
				q.sweeping.Delete(key)
				q.swept = now
			}
			q.busy.Insert(key)
			q.current, q.currentChange = parking{first.Priority, q.sweeps}, q.changes[key]
			delete(q.changes, key)
			delete(q.parked, key)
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

// lineUp merges keys into the line. It moves each ticket once, however many come, as all do when a member fails.
func (q *queue) lineUp(keys []types.NamespacedName) {
	var tickets []ticket
	for _, key := range keys {
		routine, in := q.inLine[key]
		if in && !routine {
			continue
		}
		if t := q.ticketOf(key); !in || !t.routine {
			tickets, q.inLine[key] = append(tickets, t), t.routine
		}
	}
	lastFirst := func(a, b ticket) int { return b.compare(a) }
	slices.SortFunc(tickets, lastFirst)
	unmoved := len(q.line)
	q.line = append(q.line, tickets...)
	for i, t := range slices.Backward(tickets) {
		at, _ := slices.BinarySearchFunc(q.line[:unmoved], t, lastFirst)
		copy(q.line[at+i+1:], q.line[at:unmoved])
		q.line[at+i], unmoved = t, at
	}
}

// wakeAbove does not let the pause between sweeps give room to the less urgent: it adds
// the parked keys above a priority that have not heard the latest, and reports whether there were any.
func (q *queue) wakeAbove(priority int32) (woken bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.cleared.sweeps == q.sweeps && q.cleared.priority <= priority {
		return false
	}
	q.cleared = parking{priority, q.sweeps}
	for key, p := range q.parked {
		if p.priority > priority && p.sweeps < q.sweeps {
			q.dirty.Insert(key)
			delete(q.parked, key)
			woken = true
		}
	}
	return woken
}

// collect takes the keys that are due, and returns when more will be.
func (q *queue) collect(now time.Time) (due []types.NamespacedName, alarm time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.nextTimer.IsZero() && !now.Before(q.nextTimer) {
		q.nextTimer = time.Time{}
		for key, at := range q.timers {
			if now.Before(at) {
				q.nextTimer = decision.Sooner(q.nextTimer, at)
				continue
			}
			q.dirty.Insert(key)
			delete(q.timers, key)
		}
	}
	alarm = q.nextTimer
	if at := q.swept.Add(sweepInterval); q.sweepDue && now.Before(at) {
		alarm = decision.Sooner(alarm, at)
	} else if q.sweepDue {
		for key := range q.parked {
			q.dirty.Insert(key)
			q.sweeping.Insert(key)
		}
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
