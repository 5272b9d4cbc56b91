// Package decision turns the planner's shares into a binding's next spec. It
// adds what the planner does not know: time, for failover and failback, and
// readiness, so that a move makes before it breaks. It is pure: the time is an input.
package decision

import (
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// Member is a cluster, with its history and the state of this workload's copy.
type Member struct {
	// Cluster's Health is Healthy or Silent. Decide tells when it is Lost.
	placement.Cluster
	// Since is when its health last changed. It is zero until the member has been judged.
	Since time.Time
	// Outages holds the start of its latest outages.
	Outages []time.Time
	// Ready counts the replicas known to be ready under the previous decision.
	Ready int32
	// State is that of the copy under the previous decision, or empty while that is unknown.
	State v1alpha1.CopyState
	// Removed is set when a copy marked for removal is known to be gone.
	Removed bool
}

// Input is all that a decision depends on.
type Input struct {
	Now time.Time
	// Demand's Current and Start are taken from Previous.
	Demand placement.Demand
	// Created is when the workload was.
	Created  time.Time
	Previous v1alpha1.ResourceBindingSpec
	// Members includes every cluster of Previous, registered or not.
	Members []Member
	// Reconnected is when the hub last went from reaching no member to reaching one.
	Reconnected time.Time
	// MayFailBack is false while enough other workloads are on their way back.
	MayFailBack bool

	// Revision is the one to bring to every cluster, by way of Rollout.
	Revision string
	Rollout  Rollout
	// Stateful objects keep their copy when its share falls to zero, and with it their volumes.
	Stateful bool
	// Anchored objects are moved by nothing but an edit of their rules, and those that run Once not even by that.
	Anchored, Once bool
	// Frozen keeps every share as it is. A move that has begun still ends, and a revision still spreads.
	Frozen bool
	// Reassigned is set when the rules are another policy's than before, which is no edit.
	Reassigned bool
}

// Outcome is a decision.
type Outcome struct {
	// Spec is Previous with the new count, shares and history.
	Spec v1alpha1.ResourceBindingSpec
	Plan placement.Plan
	// Moved is set when Spec.LastMove is new.
	Moved bool
	// Revisit is when time alone would change the decision, or zero.
	Revisit time.Time
	// AwaitsRoom is set when more room anywhere could change the decision.
	AwaitsRoom bool
	// AwaitsTurn is set when failback is due and only MayFailBack stopped it.
	AwaitsTurn bool
}

// decider carries one decision through its steps.
type decider struct {
	Input
	Outcome
	fleet []placement.Cluster // Members, with Health as of Now

	assigned map[string]v1alpha1.Assignment
}

// fleets keeps the memory of deciders' fleets, which on a large one is much of a decision's cost.
var fleets = sync.Pool{New: func() any { return new([]placement.Cluster) }}

// Decide returns a workload's next decision.
func Decide(in Input) Outcome {
	fleet := fleets.Get().(*[]placement.Cluster)
	defer fleets.Put(fleet)
	*fleet = slices.Grow((*fleet)[:0], len(in.Members))
	d := &decider{Input: in, fleet: (*fleet)[:len(in.Members)], assigned: map[string]v1alpha1.Assignment{}}
	// What a replica needs is the dearest part to copy, and no decision changes it.
	light := in.Previous
	light.Requirements, light.Components = v1alpha1.Requirements{}, nil
	light.DeepCopyInto(&d.Spec)
	d.Spec.Requirements, d.Spec.Components = in.Previous.Requirements, in.Previous.Components
	d.Spec.Replicas = in.Demand.Replicas
	d.Demand.Current = SharesOf(&in.Previous)
	for _, a := range in.Previous.Clusters {
		d.assigned[a.Name] = a
		if a.Replicas <= 0 && (in.Stateful || in.Previous.Replicas == 0) && !a.Remove {
			d.Demand.Familiar = append(d.Demand.Familiar, a.Name)
		}
	}
	d.judgeHealth()
	d.excuse()

	replan := in.Previous.PlacementHash != in.Demand.Rules.Hash
	d.Demand.Start = d.Demand.Current
	switch {
	case in.Anchored && replan && !in.Once && !in.Reassigned:
		d.Demand.Anchor = placement.Anchored
	case in.Anchored:
		d.Demand.Anchor = placement.Fixed
	case replan:
		d.Demand.Start = nil
	}
	d.Plan = d.place(replan)
	if in.Frozen {
		return d.freeze()
	}
	if pending := d.Plan.Deferred || d.Demand.Anchor == placement.Anchored && d.Plan.Stranded > 0; !pending {
		d.Spec.PlacementHash = in.Demand.Rules.Hash
	}
	d.recordDisplacement(replan)
	returned := d.failBack()
	d.recall()
	d.AwaitsRoom = d.AwaitsRoom || d.Plan.Cramped

	d.recordMove(returned, replan)
	d.Spec.Clusters = d.assignments()
	d.stage()
	d.spareLeavers()
	return d.Outcome
}

// freeze sets the plan aside. The count that the shares answer stays on record, for when scheduling resumes.
func (d *decider) freeze() Outcome {
	d.Plan = placement.Plan{Shares: d.Demand.Current, Verdicts: d.Plan.Verdicts}
	if len(d.Previous.Clusters) > 0 {
		d.Spec.Replicas, d.Demand.Replicas = d.Previous.Replicas, d.Previous.Replicas
	}
	d.Spec.Clusters = d.assignments()
	d.stage()
	d.spareLeavers()
	return d.Outcome
}

// index returns a member's position in Members and fleet.
func (d *decider) index(name string) int {
	// They are mostly in the order of their names.
	if i := sort.Search(len(d.Members), func(i int) bool { return d.Members[i].Name >= name }); i < len(d.Members) && d.Members[i].Name == name {
		return i
	}
	return slices.IndexFunc(d.Members, func(m Member) bool { return m.Name == name })
}

// was returns a member's assignment under the previous decision.
func (d *decider) was(name string) (v1alpha1.Assignment, bool) {
	a, listed := d.assigned[name]
	return a, listed
}

// SharesOf returns the shares that a spec records.
func SharesOf(spec *v1alpha1.ResourceBindingSpec) placement.Shares {
	shares := placement.Shares{}
	for _, a := range spec.Clusters {
		if a.Replicas > 0 {
			shares[a.Name] = a.Replicas
		}
	}
	return shares
}

func (d *decider) revisitAt(t time.Time) { d.Revisit = Sooner(d.Revisit, t) }

// Sooner returns the earlier of two times to revisit a decision. Zero stands for never.
func Sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
