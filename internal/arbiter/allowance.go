package arbiter

import (
	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/quota"
)

// bound gives a demand what the rest of its namespace leaves of each quota.
func (a *Arbiter) bound(r *Ruling, s *snapshot, states []*members.State) {
	s.bounds = quota.Bounds(a.Hub.Quotas.In(r.Key.Namespace)...)
	for i, left := range a.books.left(r.Key, s.bounds, a.Hub.Cost) {
		b := s.bounds[i]
		s.Demand.Allowances = append(s.Demand.Allowances, placement.Allowance{Name: b.String(), Amount: left})
		for _, state := range states {
			if b.IsBudget() && state.Registration.Spec.Cost == nil {
				s.barred[state.Name] = "has no prices to count against " + b.String()
			}
		}
	}
}

func (s *snapshot) charges(cluster string, cost *v1alpha1.Cost) (charges []int64) {
	for _, b := range s.bounds {
		charges = append(charges, b.Charge(s.size.components(cluster), cost))
	}
	return charges
}

// overdrawn names an allowance that a new revision would pass, by asking for more than the last.
func (a *Arbiter) overdrawn(s *snapshot, next *v1alpha1.ResourceBindingSpec) string {
	if s.Previous.Revision == s.Revision {
		return ""
	}
	for i, b := range s.bounds {
		if b.Use(a.Hub.Cost, next) > max(s.Demand.Allowances[i].Amount, b.Use(a.Hub.Cost, &s.Previous)) {
			return b.String()
		}
	}
	return ""
}
