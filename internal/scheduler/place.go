package scheduler

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/arbiter"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/revisions"
	"github.com/atoll-fleet/atoll/internal/source"
)

// ruling is a decision on its way to the hub.
type ruling struct {
	*arbiter.Ruling
	// changed is when the demand changed, or zero if something else has brought it up.
	changed time.Time
}

// place has a live demand ruled on.
func (s *Scheduler) place(key types.NamespacedName, demand *source.Demand, binding *v1alpha1.ResourceBinding, now time.Time) write {
	if demand.Invalid == nil {
		var pinned []string
		if binding != nil {
			pinned = revisions.Pinned(&binding.Spec)
		}
		s.Revisions.Offer(key, demand.Manifest, pinned)
		if until := s.connecting(demand); now.Before(until) {
			s.postpone(key, until)
			return nil
		}
		if commit, following := s.follow(key, demand, binding, now); following {
			return commit
		}
	}
	started := time.Now()
	r := s.arbiter.Rule(key, demand, binding, now)
	r.Plan.Release() // The ruling has put into words all that is needed of the verdicts.
	s.metrics.decisions.Observe(time.Since(started).Seconds())
	if r.Parked {
		s.queue.park(key)
	}
	if !r.Revisit.IsZero() {
		s.queue.addAt(key, r.Revisit)
	}
	return s.commit(ruling{r, s.queue.currentChange})
}

func (s *Scheduler) postpone(key types.NamespacedName, until time.Time) {
	s.queue.park(key)
	s.queue.addAt(key, until)
	s.queue.unanswered(key, s.queue.currentChange)
}

// connecting returns until when it is worth waiting for members that could take the
// demand. Otherwise the first to connect, or to find a new kind, would get all of it.
func (s *Scheduler) connecting(demand *source.Demand) (until time.Time) {
	for _, state := range s.Fleet.States() {
		var since time.Time
		if !state.Judged {
			since = state.Appeared
		} else if state.Healthy {
			since = state.Session.Seeking(demand.Target.GroupVersionKind())
		}
		if since.IsZero() {
			continue
		}
		cluster := arbiter.ClusterOf(state)
		if at := since.Add(members.ConnectGrace); at.After(until) && demand.Rules.Exclusion(&cluster, demand.Target.Within()) == placement.Eligible {
			until = at
		}
	}
	return until
}
