package delivery

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/members"
)

const (
	firstRetry, maxRetry   = 250 * time.Millisecond, time.Minute
	firstRepair, maxRepair = time.Second, 5 * time.Minute
	// truce is how long a copy must be left alone for its repairs to be forgotten.
	truce = 10 * time.Minute
)

// notes is what a lane remembers of one copy between jobs. It saves work and
// paces retries: losing it costs no write. The queue gives one job at a time a key.
type notes struct {
	binding types.UID
	session *members.Session

	// digest is of the work rendered from inputs.
	inputs inputs
	digest string
	// classes are the PriorityClasses of that work's pods.
	classes []string
	// observed is what the copy reported at observedVersion.
	observed        interpreter.Observation
	observedVersion string
	// difference is what adoption would change, as found for compared.
	difference, compared string
	// waits counts the looks at something that must come first.
	waits int
	// delivered is the digest that the member was last known to hold.
	delivered string
	// fields is a hash of what Atoll owned in the copy when it was known to be intact.
	fields uint64
	// written is the resource version that the last write returned.
	written string
	// contended is set from a write that met an unexpected object until one succeeds.
	contended bool
	// decided is when the earliest decision was stored that is still to be written, or zero.
	decided time.Time
	// blind is since when the member's cache has been of no use, or zero.
	blind time.Time

	// failure stands until retryAt.
	failure  result
	failures int
	retryAt  time.Time

	repairs  int
	repaired time.Time

	evictions evictions
}

// inputs is all that a work is rendered from.
type inputs struct {
	generation   int64
	registration *v1alpha1.ClusterRegistration
	kind         *kinds.Kind
}

func (l *lane) farewell(key types.NamespacedName) *members.Copy {
	l.notesMu.Lock()
	defer l.notesMu.Unlock()
	return l.farewells[key]
}

// noteLast keeps a copy that is being deleted, and forgets it once there is another.
func (l *lane) noteLast(c *members.Copy) {
	l.notesMu.Lock()
	defer l.notesMu.Unlock()
	if l.farewells[c.Stamp.Binding] = c; !c.Deleting {
		delete(l.farewells, c.Stamp.Binding)
	}
}

// notesOn returns the notes for a job, or drops them once its binding no longer lists the member.
func (l *lane) notesOn(j *job, listed bool) *notes {
	l.notesMu.Lock()
	defer l.notesMu.Unlock()
	decided := j.takeNews()
	if !listed {
		delete(l.notes, j.key)
		delete(l.farewells, j.key)
		return &notes{}
	}
	n := l.notes[j.key]
	if n == nil || n.binding != j.binding.UID || n.session != j.session {
		n = &notes{binding: j.binding.UID, session: j.session}
		l.notes[j.key] = n
	}
	if n.decided = cmp.Or(n.decided, decided); j.assignment.Remove || j.binding.Spec.Released || j.suspended() {
		n.decided = time.Time{} // No write is due.
	}
	now := inputs{generation: j.binding.Generation, kind: j.kind}
	if j.state != nil {
		now.registration = j.state.Registration
	}
	if n.inputs != now {
		n.inputs, n.digest, n.observedVersion, n.waits = now, "", "", 0
		n.evictions.turnOver(j.binding.Spec.Evictions)
		n.succeeded()
	}
	return n
}

func (n *notes) backOff(failure result) result {
	failure.again = doubled(firstRetry, n.failures, maxRetry)
	n.failure, n.failures, n.retryAt = failure, n.failures+1, time.Now().Add(failure.again)
	return failure
}

// backingOff returns the last failure, while it is too soon to try again.
func (n *notes) backingOff() (result, bool) {
	failure := n.failure
	failure.again = time.Until(n.retryAt)
	return failure, failure.again > 0
}

func (n *notes) succeeded() { n.failure, n.failures, n.retryAt = result{}, 0, time.Time{} }

// untilRepair lets the first repair through at once, and each further one later.
func (n *notes) untilRepair() time.Duration {
	if time.Since(n.repaired) > truce {
		n.repairs = 0
	}
	if n.repairs == 0 {
		return 0
	}
	return time.Until(n.repaired.Add(doubled(firstRepair, n.repairs-1, maxRepair)))
}

func doubled(first time.Duration, times int, limit time.Duration) time.Duration {
	return min(first<<min(times, 20), limit)
}
