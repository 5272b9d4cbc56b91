package arbiter

import (
	"maps"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/members"
)

// weigh has a demand decided on at some size. A terse arbiter first asks only the members that the binding
// names: the planner looks to no other while those keep all the replicas, unless a rule compares them.
func (a *Arbiter) weigh(r *Ruling, z size, resized bool) (*snapshot, decision.Outcome) {
	among := func(states []*members.State) (*snapshot, decision.Outcome) {
		s := a.snapshot(r, z, states)
		s.Revision, s.Demand.Resized = r.Demand.Manifest.Revision, resized
		return s, decision.Decide(s.Input)
	}
	if a.Terse && !resized && a.steady(r) {
		s, outcome := among(a.named(&r.Spec))
		if p := &outcome.Plan; p.Unplaced+p.Stranded+p.Anchored == 0 && !p.Cramped && maps.Equal(p.Shares, decision.SharesOf(&r.Spec)) {
			return s, outcome
		}
		outcome.Plan.Release()
	}
	return among(a.Fleet.States())
}

// steady reports whether only trouble in one of a binding's own members could change its shares.
func (a *Arbiter) steady(r *Ruling) bool {
	d, spec := r.Demand, &r.Spec
	returning := spec.Displaced != nil && slices.ContainsFunc(spec.Displaced.From, func(name string) bool {
		state := a.Fleet.State(name)
		return state != nil && state.Healthy
	})
	return !returning && spec.PlacementHash == d.Rules.Hash && spec.Revision == d.Manifest.Revision && spec.Rollout == nil &&
		d.Rules.PlacementStrategy != v1alpha1.Duplicate && len(d.Rules.SpreadConstraints) == 0 && !d.FollowsOnly &&
		d.Replicas > 0 && decision.SharesOf(spec).Total() == int64(d.Replicas)
}

// named returns the registered members that have a copy, or are to have it back.
func (a *Arbiter) named(spec *v1alpha1.ResourceBindingSpec) (states []*members.State) {
	var names []string
	for _, assignment := range spec.Clusters {
		names = append(names, assignment.Name)
	}
	if spec.Displaced != nil {
		names = append(names, spec.Displaced.From...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if state := a.Fleet.State(name); state != nil {
			states = append(states, state)
		}
	}
	return states
}
