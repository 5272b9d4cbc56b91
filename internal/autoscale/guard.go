package autoscale

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/atoll-fleet/atoll/internal/autoscale/podstore"
)

// relistPatience is how long an informer can take to list again under a new
// leader: it backs off for up to a minute before its watch gets 410, and once more after.
const relistPatience = 2 * time.Minute

var errStaleInformer = errors.New("the manager has only just begun to show the members' pods")

// guard decides whether an autoscaler's wish to shrink a target can be believed.
type guard struct {
	targets *targets
	pods    *podstore.Store
	// unseen says why a member's pods may not be as the store has them.
	unseen func(member, namespace string) error

	mu sync.Mutex
	// trustedFrom is when the autoscaler will have let go of the last leader's pods.
	trustedFrom time.Time
}

func newGuard(targets *targets, pods *podstore.Store, unseen func(member, namespace string) error, now time.Time) *guard {
	return &guard{targets: targets, pods: pods, unseen: unseen, trustedFrom: now.Add(relistPatience)}
}

// listed notes that someone has fetched all pods, as the controller's informer does.
func (g *guard) listed(now time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if settled := now.Add(holdFor); settled.Before(g.trustedFrom) {
		g.trustedFrom = settled
	}
}

// doubt returns a reason to refuse a decrease, or nil.
func (g *guard) doubt(t target, now time.Time) error {
	if gap := g.gapIn(t, now); gap != nil {
		g.targets.hold(t, gap, now)
		return gap
	}
	if now.Before(t.heldUntil) {
		return t.gap
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if now.Before(g.trustedFrom) {
		return errStaleInformer
	}
	return nil
}

// gapIn says what cannot be seen of a target's pods now.
func (g *guard) gapIn(t target, now time.Time) error {
	for _, name := range holders(t.binding) {
		if err := g.unseen(name, t.binding.Namespace); err != nil {
			return err
		}
	}
	if _, selects := t.selector.Requirements(); !selects || !t.moving(now) {
		return nil
	}
	var ready int32
	pods, _ := g.pods.Select(t.pods())
	for _, pod := range pods {
		if pod.Ready {
			ready++
		}
	}
	if ready < t.placed() {
		return fmt.Errorf("replicas have moved between members, and %d of %d are ready", ready, t.placed())
	}
	return nil
}
