package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/revisions"
	"github.com/atoll-fleet/atoll/internal/source"
)

// ruling is a decision on its way to the hub.
type ruling struct {
	key     types.NamespacedName
	demand  *source.Demand
	binding *v1alpha1.ResourceBinding // nil before the first
	spec    v1alpha1.ResourceBindingSpec
	wait    decision.Wait
	note    string
	moved   bool
}

// place decides on a live demand, and charges the decision to the ledger.
func (s *Scheduler) place(key types.NamespacedName, demand *source.Demand, binding *v1alpha1.ResourceBinding, now time.Time) write {
	r := &ruling{key: key, demand: demand, binding: binding}
	if binding != nil {
		r.spec = binding.Spec
	}
	previous := r.spec
	r.spec.Source, r.spec.SourceUID, r.spec.Target = demand.Source, demand.Object.GetUID(), demand.Target
	r.spec.SourceGeneration = demand.Object.GetGeneration()
	r.spec.Policy, r.spec.Handling, r.spec.Released = demand.Policy, demand.Handling, false

	priority, known := s.priorityOf(demand, binding)
	var classless decision.Wait
	if !known {
		classless = decision.Wait{
			Reason:  v1alpha1.ReasonPriorityClassMissing,
			Message: fmt.Sprintf("the hub has no PriorityClass %q: create it, or name another", demand.PriorityClassName),
		}
	}
	switch {
	case demand.Invalid != nil:
		r.wait = decision.Wait{Reason: v1alpha1.ReasonInvalidSpec, Message: demand.Invalid.Error()}
	case !known && previous.Revision == "":
		r.wait, r.spec.Replicas = classless, demand.Replicas
	default:
		s.Revisions.Offer(key, demand.Manifest, revisions.Pinned(&previous))
		if until := s.connecting(demand); now.Before(until) {
			s.queue.park(key)
			s.queue.addAt(key, until)
			return nil
		}
		r.spec.Priority = priority
		s.recordFinish(r)
		s.decide(r, now)
		r.wait = cmp.Or(r.wait, classless)
	}

	// Until the write is confirmed, either decision may be the one that stands.
	s.charge(key, &r.spec, previous.Clusters)
	return s.commit(r)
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
		cluster := clusterOf(state)
		if at := since.Add(members.ConnectGrace); at.After(until) && demand.Rules.Exclusion(&cluster, demand.Target.Within()) == placement.Eligible {
			until = at
		}
	}
	return until
}

// recordFinish makes the start and end of an object that runs once durable, so that
// neither the repair of drift nor a failover runs it again.
func (s *Scheduler) recordFinish(r *ruling) {
	if !r.spec.Once || r.spec.Finished != nil {
		return
	}
	r.spec.StartedIn = nil
	for _, a := range r.spec.Clusters {
		seen := s.Copies.Get(r.key, a.Name)
		ours := seen.Binding == r.binding.UID
		if !a.Remove && (ours && seen.Started || slices.Contains(r.binding.Spec.StartedIn, a.Name)) {
			r.spec.StartedIn = append(r.spec.StartedIn, a.Name)
		}
		if ours && seen.Finished && r.spec.Finished == nil {
			r.spec.Finished = &v1alpha1.Finish{Cluster: a.Name, Failed: seen.State == v1alpha1.CopyFailed, Message: seen.Message, Status: seen.Status}
		}
	}
}

// decide fills in a ruling's spec. A revision whose replicas have outgrown the
// fleet is not let in: the previous one goes on being scaled and failed over.
func (s *Scheduler) decide(r *ruling, now time.Time) {
	started := time.Now()
	wanted, held := sizeOf(r.demand), sizeIn(&r.spec)
	in := s.snapshot(r, wanted, now)
	in.Revision, in.Demand.Resized = r.demand.Manifest.Revision, r.spec.Revision != "" && wanted.outgrows(held, r.spec.Clusters)
	outcome := decision.Decide(in)
	r.wait, r.note = decision.Explain(outcome.Plan, r.demand.Rules, r.demand.Target), decision.Unserved(outcome.Plan, r.demand.Target)
	if outcome.Plan.Overfull {
		in = s.snapshot(r, held, now)
		in.Revision = r.spec.Revision
		outcome = decision.Decide(in)
		outcome.AwaitsRoom = true
		held.record(&outcome.Spec)
	} else {
		wanted.record(&outcome.Spec)
		outcome.Spec.Once, outcome.Spec.FormerCompanions = r.demand.Needs.Once, s.formerCompanions(r, &outcome.Spec)
		outcome.Spec.Companions = slices.Concat(r.demand.Companions, outcome.Spec.FormerCompanions)
	}
	if r.demand.Whole() && len(r.demand.Needs.Components) == 0 {
		// What runs nothing comes and goes with its clusters, which is no news.
		outcome.Spec.LastMove, outcome.Moved = nil, false
	}
	r.spec, r.moved = outcome.Spec, outcome.Moved
	s.metrics.decisions.Observe(time.Since(started).Seconds())

	if r.moved && r.spec.LastMove.Reason == v1alpha1.ReasonFailedBack {
		s.returning.enter(r.key, now)
	}
	if outcome.AwaitsRoom || outcome.AwaitsTurn {
		s.queue.park(r.key)
	}
	if outcome.AwaitsTurn {
		s.queue.addAt(r.key, now.Add(turnLength))
	}
	if !outcome.Revisit.IsZero() {
		s.queue.addAt(r.key, outcome.Revisit)
	}
}

// formerCompanions returns those of earlier revisions, for as long as pods of
// these may still run. One that is deleted from the hub meanwhile still has its binding.
func (s *Scheduler) formerCompanions(r *ruling, next *v1alpha1.ResourceBindingSpec) (former []v1alpha1.ObjectReference) {
	rolledOut := next.Rollout == nil && next.Revision == r.spec.Revision && !slices.ContainsFunc(r.spec.Clusters, func(a v1alpha1.Assignment) bool {
		seen := s.Copies.Get(r.key, a.Name)
		return a.Replicas > 0 && (!seen.Describes(r.binding) || seen.State != v1alpha1.CopyReady)
	})
	for _, old := range r.spec.Companions {
		if !rolledOut && !slices.Contains(r.demand.Companions, old) && s.Hub.Bindings.Get(render.BindingKey(old)) != nil {
			former = append(former, old)
		}
	}
	return former
}

// hangsOnCopies reports whether a binding's next step may hang on the state of its copies.
func hangsOnCopies(spec *v1alpha1.ResourceBindingSpec) bool {
	return spec.Rollout != nil || spec.Once || len(spec.Companions) > 0 || !podsAreTraceable(spec.Target) ||
		slices.ContainsFunc(spec.Clusters, func(a v1alpha1.Assignment) bool { return a.Leaving > 0 || a.Remove })
}
