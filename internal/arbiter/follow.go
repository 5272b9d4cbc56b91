package arbiter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/source"
)

// Follow takes the place of Rule while a hub recovers, and the members know better than it does. It records
// what they run as if that had been decided, so that later rulings start from there, and says whether the
// next one would change anything. The demand must be valid.
func (a *Arbiter) Follow(key types.NamespacedName, demand *source.Demand, binding *v1alpha1.ResourceBinding, seen map[string]*delivery.Sighting, now time.Time) *Ruling {
	r := newRuling(key, demand, binding, now)
	spec, previous := &r.Spec, r.Spec.Clusters
	spec.Priority, _ = a.Priority(demand, binding)
	spec.Revision, spec.PlacementHash, spec.Replicas = demand.Manifest.Revision, demand.Rules.Hash, demand.Replicas
	spec.Once, spec.Companions, spec.FormerCompanions = demand.Needs.Once, demand.Companions, nil
	spec.Rollout, spec.Nomination, spec.Evictions = nil, nil, nil

	followShares(r, seen)
	followRun(spec, seen)
	followAdjustments(spec, seen)
	dropLapsed(r)
	r.size = sizeOf(demand, spec.Adjustments)
	r.size.record(spec)
	a.charge(key, spec, previous, r.size)
	a.forecast(r, seen)
	return r
}

// followShares gives each member that has been heard the count that it runs. A record that says as much
// already is kept, since it also knows which replicas are leaving, and where they came from.
func followShares(r *Ruling, seen map[string]*delivery.Sighting) {
	spec := &r.Spec
	counted := func(s *delivery.Sighting) bool {
		return !s.Uncounted && (r.Demand.Whole() || spec.ReplicaOwner != v1alpha1.ReplicasByMember)
	}
	var kept []v1alpha1.Assignment
	for _, was := range spec.Clusters {
		// What has run once may be gone from its member, and must not be forgotten for that.
		ran := slices.Contains(spec.StartedIn, was.Name) || spec.Finished != nil && spec.Finished.Cluster == was.Name
		if s, heard := seen[was.Name]; !heard || s != nil || ran {
			was.Revision = ""
			kept = append(kept, was)
		}
	}
	accurate := !slices.ContainsFunc(spec.Clusters, func(was v1alpha1.Assignment) bool {
		return was.Replicas > 0 && !slices.ContainsFunc(kept, func(a v1alpha1.Assignment) bool { return a.Name == was.Name })
	})
	spec.Clusters = kept
	for name, s := range seen {
		if was, listed := spec.Assignment(name); s != nil && (!listed || was.Remove || counted(s) && was.Running() != s.Replicas) {
			accurate = false
		}
	}
	if accurate {
		return
	}

	spec.Displaced, spec.Limits = nil, nil
	spec.Clusters = slices.DeleteFunc(kept, func(was v1alpha1.Assignment) bool { return seen[was.Name] != nil })
	var uncounted []string
	for _, name := range slices.Sorted(maps.Keys(seen)) {
		if s := seen[name]; s != nil && counted(s) {
			spec.Clusters = append(spec.Clusters, v1alpha1.Assignment{Name: name, Replicas: s.Replicas})
		} else if s != nil {
			uncounted = append(uncounted, name)
		}
	}
	// A count that is not the hub's says only that the member has a share.
	for i, name := range uncounted {
		share := r.Demand.Replicas
		if r.Demand.Rules.PlacementStrategy != v1alpha1.Duplicate {
			share = max(1, (share-int32(decision.SharesOf(spec).Total()))/int32(len(uncounted)-i))
		}
		spec.Clusters = append(spec.Clusters, v1alpha1.Assignment{Name: name, Replicas: share})
	}
	slices.SortFunc(spec.Clusters, func(a, b v1alpha1.Assignment) int { return cmp.Compare(a.Name, b.Name) })
}

// followRun records the start and the end of what runs once.
func followRun(spec *v1alpha1.ResourceBindingSpec, seen map[string]*delivery.Sighting) {
	for _, a := range spec.Clusters {
		if s := seen[a.Name]; s != nil && spec.Once {
			spec.Finished = cmp.Or(spec.Finished, s.Finish)
			if !slices.Contains(spec.StartedIn, a.Name) {
				spec.StartedIn = append(slices.Clone(spec.StartedIn), a.Name)
			}
		}
	}
}

// followAdjustments takes the rebalancer's requests from the copies, or delivery would undo them by a rollout.
func followAdjustments(spec *v1alpha1.ResourceBindingSpec, seen map[string]*delivery.Sighting) {
	var all []v1alpha1.ClusterAdjustment
	for _, a := range spec.Clusters {
		adjustment := spec.AdjustmentIn(a.Name)
		if s := seen[a.Name]; s != nil {
			adjustment = s.Adjustment
		}
		if adjustment != nil {
			entry := v1alpha1.ClusterAdjustment{Cluster: a.Name, Adjustment: *adjustment}
			entry.Held = false // The plan that would end the pause may be lost. The copy then differs, and so is left for a person.
			all = append(all, entry)
		}
	}
	spec.Adjustments = all
}

// forecast says what the first real ruling would do to the copies.
func (a *Arbiter) forecast(r *Ruling, seen map[string]*delivery.Sighting) {
	s := a.snapshot(r, r.size, a.Fleet.States())
	s.Revision, s.MayFailBack, s.Frozen = r.Spec.Revision, false, r.Demand.Suspend.Scheduling
	outcome := decision.Decide(s.Input)
	defer outcome.Plan.Release()
	r.revisitAt(outcome.Revisit)

	runs, planned := decision.SharesOf(&r.Spec), outcome.Plan.Shares
	var differs bool
	for name, sighting := range seen {
		// A companion that is missing beside its user takes nothing from anyone.
		differs = differs || runs[name] != planned[name] && (sighting != nil || !slices.Contains(r.Demand.Follows, name))
	}
	switch {
	case len(r.Spec.Clusters) == 0 && s.Frozen:
		explainSuspension(r, true)
	case len(r.Spec.Clusters) == 0:
		r.Wait = decision.Wait{Reason: v1alpha1.ReasonRecovering, Message: "the hub is recovering, and no copy has been found: this ends with `atoll recover finish`"}
	case differs:
		r.Wait = decision.Wait{Reason: v1alpha1.ReasonDiffersFromMembers, Message: fmt.Sprintf("the members run [%s], and the hub would make that [%s]", runs, planned)}
	case outcome.Plan.Unplaced > 0: // They would take the next room, or preempt for it.
		r.Wait = decision.Wait{Reason: v1alpha1.ReasonDiffersFromMembers, Message: fmt.Sprintf("the members run [%s], and the hub would seek room for %d more", runs, outcome.Plan.Unplaced)}
	default:
		r.Wait = decision.Wait{Reason: v1alpha1.ReasonRecovering, Message: "the hub is recovering, and records what the members run: this ends with `atoll recover finish`"}
	}
}
