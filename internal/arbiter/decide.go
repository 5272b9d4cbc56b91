package arbiter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/render"
)

// decide fills in a ruling's spec. A revision whose replicas have outgrown the fleet
// or the quota is not let in: the previous one goes on being scaled and failed over.
func (a *Arbiter) decide(r *Ruling) {
	d, held := r.Demand, sizeIn(&r.Spec, a.books.size(r.Key))
	wanted := sizeOf(d, r.Spec.Adjustments, held)
	if len(d.Rollout.Stages) > 0 && len(r.Spec.Clusters) > 0 && (r.Spec.Rollout != nil || r.Spec.Revision != d.Manifest.Revision) {
		wanted = wanted.atLeast(held) // Until the last stage, a new replica may be of either revision.
	}
	a.reviewLimits(r, held)
	s, outcome := a.weigh(r, wanted, r.Spec.Revision != "" && wanted.outgrows(held, r.Spec.Clusters))
	wanted.record(&outcome.Spec)
	r.Plan, r.Wait, r.Note = outcome.Plan, decision.Explain(outcome.Plan, d.Rules, d.Target), decision.Unserved(outcome.Plan, d.Target)

	admitted := !outcome.Plan.Overfull
	var nomination *v1alpha1.Nomination
	switch bound := a.overdrawn(s, &outcome.Spec); {
	case d.Suspend.Scheduling:
		admitted = !s.Demand.Resized && bound == ""
		explainSuspension(r, !admitted || r.Wait != decision.Wait{} || !maps.Equal(outcome.Plan.Shares, decision.SharesOf(&r.Spec)))
		if s.Frozen = true; admitted {
			outcome = decision.Decide(s.Input)
			wanted.record(&outcome.Spec)
		}
	case bound != "":
		admitted, r.Wait = false, decision.Wait{
			Reason:  v1alpha1.ReasonQuotaExceeded,
			Message: "the new revision needs more than is left of " + bound + ", so the previous one keeps running; this ends when the quota is raised or less is used",
		}
	default:
		nomination = a.nominate(r, s, outcome.Plan)
	}

	if r.size = wanted; admitted {
		outcome.Spec.Once, outcome.Spec.FormerCompanions = d.Needs.Once, a.formerCompanions(r, &outcome.Spec)
		outcome.Spec.Companions = slices.Concat(d.Companions, outcome.Spec.FormerCompanions)
	} else {
		s, r.size = a.snapshot(r, held, a.Fleet.States()), held
		s.Revision, s.Frozen = r.Spec.Revision, d.Suspend.Scheduling
		outcome = decision.Decide(s.Input)
		held.record(&outcome.Spec)
	}
	if d.Whole() && len(d.Needs.Components) == 0 {
		// What runs nothing comes and goes with its clusters, which is no news.
		outcome.Spec.LastMove, outcome.Moved = nil, false
	}
	if outcome.Moved {
		nameRebalancing(r, &outcome.Spec)
		reschedule(r, &outcome.Spec)
	}
	r.Spec, r.Moved = outcome.Spec, r.Moved || outcome.Moved
	r.Spec.Nomination = nomination
	a.followUp(r, outcome)
	r.Parked = r.Parked || !admitted
}

// followUp says what is to bring a demand back.
func (a *Arbiter) followUp(r *Ruling, outcome decision.Outcome) {
	move := r.Spec.LastMove
	if outcome.Moved && move.Reason == v1alpha1.ReasonFailedBack {
		a.returning.enter(r.Key, r.now)
	}
	if move != nil && move.Reason == v1alpha1.ReasonPreempted && r.Wait.Reason == v1alpha1.ReasonInsufficientCapacity {
		r.Wait.Message = move.Message + "; " + r.Wait.Message
	}
	r.Parked = r.Parked || outcome.AwaitsRoom || outcome.AwaitsTurn
	if outcome.AwaitsTurn {
		r.revisitAt(r.now.Add(turnLength))
	}
	r.revisitAt(outcome.Revisit)
}

// explainSuspension makes a wait of it only if it keeps something from happening.
func explainSuspension(r *Ruling, hinders bool) {
	text := "scheduling is suspended: run `atoll resume` to go on"
	if r.Demand.HeldBy != "" {
		text = fmt.Sprintf("scheduling is held by %.200q: this ends when the annotation %s is removed", r.Demand.HeldBy, v1alpha1.HoldAnnotation)
	}
	if r.Wait, r.Note = (decision.Wait{}), text; hinders {
		r.Wait = decision.Wait{Reason: v1alpha1.ReasonSchedulingSuspended, Message: text}
	}
}

// recordFinish makes the start and end of an object that runs once durable, so that
// neither the repair of drift nor a failover runs it again.
func (a *Arbiter) recordFinish(r *Ruling) {
	if !r.Spec.Once || r.Spec.Finished != nil {
		return
	}
	r.Spec.StartedIn = nil
	for _, assignment := range r.Spec.Clusters {
		name := assignment.Name
		seen := a.Copies.Get(r.Key, name)
		ours := seen.Binding == r.Binding.UID
		if !assignment.Remove && (ours && seen.Started || slices.Contains(r.Binding.Spec.StartedIn, name)) {
			r.Spec.StartedIn = append(r.Spec.StartedIn, name)
		}
		if ours && seen.Finished {
			r.Spec.Finished = cmp.Or(r.Spec.Finished, &v1alpha1.Finish{Cluster: name, Failed: seen.State == v1alpha1.CopyFailed, Message: seen.Message, Status: seen.Status})
		}
	}
}

// formerCompanions returns those of earlier revisions, for as long as pods of
// these may still run. One that is deleted from the hub meanwhile still has its binding.
func (a *Arbiter) formerCompanions(r *Ruling, next *v1alpha1.ResourceBindingSpec) (former []v1alpha1.ObjectReference) {
	rolledOut := next.Rollout == nil && next.Revision == r.Spec.Revision && !slices.ContainsFunc(r.Spec.Clusters, func(assignment v1alpha1.Assignment) bool {
		seen := a.Copies.Get(r.Key, assignment.Name)
		return assignment.Replicas > 0 && (!seen.Describes(r.Binding) || seen.State != v1alpha1.CopyReady)
	})
	for _, old := range r.Spec.Companions {
		if !rolledOut && !slices.Contains(r.Demand.Companions, old) && a.Hub.Bindings.Get(render.BindingKey(old)) != nil {
			former = append(former, old)
		}
	}
	return former
}

// HangsOnCopies reports whether a binding's next step may hang on the state of its copies.
func HangsOnCopies(spec *v1alpha1.ResourceBindingSpec) bool {
	return spec.Rollout != nil || spec.Once || len(spec.Companions) > 0 || !podsAreTraceable(spec.Target) || spec.Nomination != nil ||
		slices.ContainsFunc(spec.Clusters, func(a v1alpha1.Assignment) bool { return a.Leaving > 0 || a.Remove })
}
