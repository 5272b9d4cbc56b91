package arbiter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/members"
)

const (
	defaultRescheduleAfter     = time.Minute
	defaultProvisioningTimeout = 10 * time.Minute
	// limitLife is how long a member stays limited once the workload runs well.
	limitLife = 10 * time.Minute
	// Recheck is how soon the pods of a copy that is not ready are looked at, and how often while they are in trouble.
	Recheck = 5 * time.Second
	// snagAfter keeps status quiet about pods that wait only for others to go.
	snagAfter = 3 * time.Second
)

// trouble is a healthy member's failure to run its share.
type trouble struct {
	reason string
	// runs is how much of the share it does run.
	runs  int32
	since time.Time
	// patience is how long that may last.
	patience time.Duration
}

// reviewLimits caps the share of each member whose trouble has lasted, which has the planner move the rest.
func (a *Arbiter) reviewLimits(r *Ruling, z size) {
	if r.Binding == nil || len(z.base) == 0 || r.Spec.Finished != nil || r.Spec.ReplicaOwner == v1alpha1.ReplicasByMember {
		r.Spec.Limits = nil
		return
	}
	rules := cmp.Or(r.Demand.Rules.Reschedule, &v1alpha1.Reschedule{})
	_, enabled := decision.Timing(&rules.Trigger, defaultRescheduleAfter)
	limits, troubles := slices.Clone(r.Spec.Limits), map[string]trouble{}
	for _, assignment := range r.Spec.Clusters {
		name := assignment.Name
		state, seen := a.Fleet.State(name), a.Copies.Get(r.Key, name)
		if assignment.Replicas == 0 || state == nil || !state.Healthy || seen.Binding != r.Binding.UID {
			continue
		}
		t, at := a.troubleIn(r, z, assignment, state, seen), limitOn(limits, name)
		if t.reason == "" {
			if at >= 0 && assignment.Replicas > limits[at].Replicas && seen.Describes(r.Binding) {
				limits = slices.Delete(limits, at, at+1) // It has caught up while there was nowhere else to go.
			}
			continue
		}
		if earlier := a.memo(r.Key).troubles[name]; t.since.IsZero() && earlier.reason == t.reason {
			t.since = earlier.since
		}
		t.since = cmp.Or(t.since, r.now)
		troubles[name] = t
		switch due := t.since.Add(t.patience); {
		case at >= 0:
			limits[at].Replicas, limits[at].Reason = t.runs, t.reason
		case r.now.Before(due):
			r.revisitAt(due)
		case !r.Demand.Suspend.Scheduling && !r.Spec.Suspended.Covers(name):
			limits = append(limits, v1alpha1.Limit{Cluster: name, Replicas: t.runs, Reason: t.reason, Time: stamp(r.now)})
		}
	}
	if r.troubles = troubles; len(troubles) > 0 || a.memos[r.Key] != nil {
		a.memo(r.Key).troubles = troubles
	}

	// While any member is in trouble, no limit ends: the replicas would go back and forth.
	r.Spec.Limits = slices.DeleteFunc(limits, func(limit v1alpha1.Limit) bool {
		end := limit.Time.Add(limitLife)
		if r.now.Before(end) {
			r.revisitAt(end)
		}
		if left, _ := r.Spec.Assignment(limit.Cluster); left.Remove {
			return false
		}
		return !enabled || len(troubles) == 0 && (!r.now.Before(end) || r.Spec.Revision != r.Demand.Manifest.Revision)
	})
}

// troubleIn looks at a copy's pods, and notes in the ruling any that cannot be scheduled.
// The trouble is zero if there is none, or none that a move may mend.
func (a *Arbiter) troubleIn(r *Ruling, z size, assignment v1alpha1.Assignment, state *members.State, seen delivery.Observation) (t trouble) {
	if seen.State == v1alpha1.CopyReady || seen.Finished {
		return t
	}
	rules := cmp.Or(r.Demand.Rules.Reschedule, &v1alpha1.Reschedule{})
	t.patience, _ = decision.Timing(&rules.Trigger, defaultRescheduleAfter)
	census := a.Ledger.Census(state.Name, OwnerOf(r.Spec.Target))
	if census.Unschedulable > 0 && r.now.Sub(census.Since) >= snagAfter {
		surging := !z.whole && census.Bound+census.Unschedulable > assignment.Running() && census.Bound > 0
		r.Snag = cmp.Or(r.Snag, snag(state.Name, surging))
	}
	if t.runs = max(census.Bound, seen.Ready); z.whole {
		t.runs = min(t.runs, 1)
	}
	// What runs once may be taken back for as long as none of its pods has run.
	unsent := seen.State == v1alpha1.CopyRefused && !seen.Started && !slices.Contains(r.Spec.StartedIn, state.Name)
	idle := seen.State == v1alpha1.CopyProgressing && seen.Status != "" && !seen.Progressed
	untouched := r.Spec.Once && t.runs == 0 && (unsent || idle) && podsAreTraceable(r.Spec.Target)

	switch short := t.runs < assignment.Replicas; {
	case (r.Demand.Anchored || r.Spec.Once) && !untouched:
	case short && census.Unschedulable > 0:
		t.reason, t.since = v1alpha1.ReasonUnschedulable, census.Since
		if ceiling := state.Registration.Spec.CapacityCeiling; ceiling != nil {
			t.patience = max(t.patience, cmp.Or(ceiling.ProvisioningTimeout, &metav1.Duration{Duration: defaultProvisioningTimeout}).Duration)
		}
	case short && (seen.Refusing || seen.State == v1alpha1.CopyRefused):
		t.reason = string(v1alpha1.CopyRefused)
	case rules.UnhealthyAfter != nil && !r.Spec.Once && seen.Ready < assignment.Replicas && a.readyElsewhere(r, assignment) &&
		(seen.State == v1alpha1.CopyProgressing || seen.State == v1alpha1.CopyFailed):
		t = trouble{reason: v1alpha1.ReasonUnhealthy, patience: rules.UnhealthyAfter.Duration}
	}
	// A copy that is merely slow needs no further look: the ledger says when one of its pods finds no node.
	if t.reason != "" || census.Unschedulable > 0 || !podsAreTraceable(r.Spec.Target) {
		r.revisitAt(r.now.Add(Recheck))
	}
	return t
}

func snag(cluster string, surging bool) decision.Wait {
	if surging {
		return decision.Wait{
			Reason:  v1alpha1.ReasonNoRoomToSurge,
			Message: cluster + " has no room for the extra pods of a rolling update; this ends when room appears there, or with maxSurge: 0 and a maxUnavailable above 0",
		}
	}
	return decision.Wait{
		Reason:  v1alpha1.ReasonUnschedulable,
		Message: cluster + " cannot schedule some of the pods, and their events there say why; this ends when it can, or when they are placed elsewhere",
	}
}

// readyElsewhere reports whether the same revision does well in another member, so that the fault is not its own.
func (a *Arbiter) readyElsewhere(r *Ruling, here v1alpha1.Assignment) bool {
	return slices.ContainsFunc(r.Spec.Clusters, func(other v1alpha1.Assignment) bool {
		state, seen := a.Fleet.State(other.Name), a.Copies.Get(r.Key, other.Name)
		return other.Replicas > 0 && other.Revision == here.Revision && state != nil && state.Healthy && seen.Binding == r.Binding.UID && seen.State == v1alpha1.CopyReady
	})
}

func limitOn(limits []v1alpha1.Limit, cluster string) int {
	return slices.IndexFunc(limits, func(limit v1alpha1.Limit) bool { return limit.Cluster == cluster })
}

// capOn returns the largest share that a member may have, or nil. A limit takes
// replicas away only on present evidence: they may have started since it was set.
func capOn(r *Ruling, cluster string) *int32 {
	at := limitOn(r.Spec.Limits, cluster)
	if at < 0 {
		return nil
	}
	if _, seen := r.troubles[cluster]; seen {
		return new(r.Spec.Limits[at].Replicas)
	}
	held, _ := r.Spec.Assignment(cluster)
	return new(max(held.Replicas, r.Spec.Limits[at].Replicas))
}

// takenBack reports whether an object that runs once is to leave a member that never ran it.
func takenBack(r *Ruling) bool {
	return r.Spec.Once && slices.ContainsFunc(r.Spec.Clusters, func(a v1alpha1.Assignment) bool {
		most := capOn(r, a.Name)
		return most != nil && *most < a.Replicas
	})
}

// reschedule names a move that a limit has caused. What runs once breaks before
// it makes, or it could run twice: it is placed again only when its copy has gone.
func reschedule(r *Ruling, next *v1alpha1.ResourceBindingSpec) {
	var causes []string
	before, after := decision.SharesOf(&r.Spec), decision.SharesOf(next)
	for i, limit := range next.Limits {
		if after[limit.Cluster] < before[limit.Cluster] && before[limit.Cluster] > limit.Replicas {
			next.Limits[i].Time = stamp(r.now)
			causes = append(causes, fmt.Sprintf("%s in %s", strings.ToLower(limit.Reason), limit.Cluster))
		}
	}
	if len(causes) == 0 || next.LastMove.Reason == v1alpha1.ReasonFailedOver {
		return
	}
	next.LastMove.Reason = v1alpha1.ReasonRescheduled
	next.LastMove.Message += ", since they were " + strings.Join(causes, " and ")
	if !takenBack(r) {
		return
	}
	next.Clusters, next.StartedIn = slices.Clone(r.Spec.Clusters), nil
	for i := range next.Clusters {
		next.Clusters[i].Replicas, next.Clusters[i].Leaving, next.Clusters[i].Remove = 0, 0, true
	}
}

func (a *Arbiter) barUntilRemoved(r *Ruling, s *snapshot, states []*members.State) {
	for _, assignment := range r.Spec.Clusters {
		if !r.Spec.Once || !assignment.Remove || limitOn(r.Spec.Limits, assignment.Name) < 0 {
			continue
		}
		if seen := a.Copies.Get(r.Key, assignment.Name); !seen.Describes(r.Binding) || seen.State != v1alpha1.CopyRemoved {
			for _, state := range states {
				s.barred[state.Name] = "the copy in " + assignment.Name + " must be gone first"
			}
		}
	}
}

// stamp returns a time as the API stores it.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t).Rfc3339Copy() }
