package scheduler

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/arbiter"
	"github.com/atoll-fleet/atoll/internal/source"
)

// ticket is a key's place in the queue.
type ticket struct {
	arbiter.Ticket
	// routine is set for a new leader's first look at what seems to need nothing.
	routine bool
}

// compare is the arbiter's order, except that the routine come last in their priority.
func (t ticket) compare(other ticket) int {
	if t.Priority != other.Priority || t.routine == other.routine {
		return t.Compare(other.Ticket)
	}
	if t.routine {
		return 1
	}
	return -1
}

func (s *Scheduler) ticket(key types.NamespacedName) ticket {
	lost := func(a v1alpha1.Assignment) bool {
		state := s.Fleet.State(a.Name)
		return state == nil || state.Judged && !state.Healthy
	}
	demand, _ := s.Catalog.Demand(key)
	binding := s.Hub.Bindings.Get(key)
	routine := s.Verdicts.Get(key) == (Verdict{}) && demand != nil && source.Placed(demand.Object, binding) && !slices.ContainsFunc(binding.Spec.Clusters, lost)
	return ticket{s.arbiter.Ticket(key), routine}
}
