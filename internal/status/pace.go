package status

import (
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Every write costs the hub more than anything else that Atoll does, so status
// that is about to change again waits.
const (
	// unheardDelay is for a status that lacks the word of a member expected to give it.
	unheardDelay = 10 * time.Second
	// newsDelay is for a new phase that is not yet an outcome.
	newsDelay = 500 * time.Millisecond
	// Counts that rise within one phase wait longer each time.
	firstProgressDelay, maxProgressDelay = 3 * time.Second, 30 * time.Second
	// In a burst status yields to placement: an outcome or a setback briefly, and the rest for long.
	briefYield, longYield = 2 * time.Second, 5 * time.Minute
)

// urgency is how soon a changed status should be written.
type urgency int

const (
	outcome urgency = iota
	news
	progress
	unheard
)

func urgencyOf(before, after v1alpha1.ResourceBindingStatus, complete bool) urgency {
	if !complete {
		return unheard
	}
	was, is := meta.FindStatusCondition(before.Conditions, v1alpha1.ConditionReady), meta.FindStatusCondition(after.Conditions, v1alpha1.ConditionReady)
	passing := []string{v1alpha1.ReasonProgressing, v1alpha1.ReasonMoving, v1alpha1.ReasonRollingOut, v1alpha1.ReasonDeleting}
	switch samePhase := was != nil && was.Reason == is.Reason && before.ObservedGeneration == after.ObservedGeneration; {
	case slices.Contains(passing, is.Reason) && samePhase:
		return progress
	case slices.Contains(passing, is.Reason), samePhase:
		return news
	}
	return outcome
}

// patience returns for how long in all a changed status may yield to a burst.
func patience(before, after v1alpha1.ResourceBindingStatus, u urgency) time.Duration {
	ready := func(s v1alpha1.ResourceBindingStatus) bool {
		return meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionReady)
	}
	lapsed := before.ObservedGeneration == after.ObservedGeneration && ready(before) && !ready(after)
	if u == outcome || lapsed || heardReady(after) < heardReady(before) {
		return briefYield
	}
	return longYield
}

// heardReady counts the ready replicas in members that answer.
func heardReady(status v1alpha1.ResourceBindingStatus) (ready int32) {
	for _, c := range status.Clusters {
		if c.StaleSince == nil {
			ready += c.ReadyReplicas
		}
	}
	return ready
}

// pacer decides when each key's status is due.
type pacer struct {
	mu   sync.Mutex
	keys map[types.NamespacedName]pace
	// yielding are the keys that wait for a burst to end.
	yielding sets.Set[types.NamespacedName]
}

type pace struct {
	// dirty is since when the hub has been out of date, and heard since when every member's word is in.
	dirty, heard time.Time
	// steps counts the writes of progress in this phase.
	steps int
}

// delay returns how long a changed status is still to wait.
func (p *pacer) delay(key types.NamespacedName, u urgency, now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	state := p.keys[key]
	if state.dirty.IsZero() {
		state.dirty = now
	}
	if state.heard.IsZero() && u != unheard {
		state.heard = now
	}
	p.keys[key] = state

	switch u {
	case unheard:
		return state.dirty.Add(unheardDelay).Sub(now)
	case news:
		return state.heard.Add(newsDelay).Sub(now)
	case progress:
		return state.heard.Add(min(firstProgressDelay<<min(2*state.steps, 8), maxProgressDelay)).Sub(now)
	}
	return 0
}

// yield has a status that is due wait for the end of a burst, and returns for how much longer at most.
func (p *pacer) yield(key types.NamespacedName, limit time.Duration, now time.Time) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.yielding.Insert(key)
	return p.keys[key].dirty.Add(limit).Sub(now)
}

// resume returns the keys that have yielded.
func (p *pacer) resume() []types.NamespacedName {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.yielding.Clear()
	return p.yielding.UnsortedList()
}

// wrote records a write.
func (p *pacer) wrote(key types.NamespacedName, u urgency) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if u == progress {
		p.keys[key] = pace{steps: p.keys[key].steps + 1}
	} else {
		delete(p.keys, key)
	}
}

// clean records that the hub is up to date.
func (p *pacer) clean(key types.NamespacedName) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if steps := p.keys[key].steps; steps > 0 {
		p.keys[key] = pace{steps: steps}
	} else {
		delete(p.keys, key)
	}
}
