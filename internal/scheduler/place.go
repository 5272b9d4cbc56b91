package scheduler

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/source"
)

// ruling is a decision on its way to the hub.
type ruling struct {
	key     types.NamespacedName
	demand  *source.Demand
	binding *v1alpha1.ResourceBinding // nil before the first
	spec    v1alpha1.ResourceBindingSpec
	wait    decision.Wait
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
		s.Revisions.Offer(key, demand.Manifest, previous.Revision)
		if until := s.connecting(demand); now.Before(until) {
			s.queue.park(key)
			s.queue.addAt(key, until)
			return nil
		}
		r.spec.Priority = priority
		s.decide(r, now)
		r.wait = cmp.Or(r.wait, classless)
	}

	// Until the write is confirmed, either decision may be the one that stands.
	s.Ledger.Set(key, claimOf(r.spec, previous.Clusters))
	return s.commit(r)
}

// connecting returns until when it is worth waiting for members that could take the demand.
func (s *Scheduler) connecting(demand *source.Demand) (until time.Time) {
	for _, state := range s.Fleet.States() {
		if state.Judged {
			continue
		}
		cluster := clusterOf(state)
		if at := state.Appeared.Add(members.ConnectGrace); at.After(until) && demand.Rules.Exclusion(&cluster, demand.Target.Namespace) == placement.Eligible {
			until = at
		}
	}
	return until
}

// decide fills in a ruling's spec. A revision whose replicas have outgrown the
// fleet is not let in: the previous one goes on being scaled and failed over.
func (s *Scheduler) decide(r *ruling, now time.Time) {
	started := time.Now()
	shape, previous := capacity.NewShape(r.demand.Requirements), capacity.NewShape(r.spec.Requirements)
	outcome := decision.Decide(s.snapshot(r, shape, r.spec.Revision != "" && shape.Exceeds(previous), now))
	r.wait = decision.Explain(outcome.Plan, r.demand.Rules)
	if outcome.Plan.Overfull {
		outcome = decision.Decide(s.snapshot(r, previous, false, now))
		outcome.AwaitsRoom = true
	} else {
		outcome.Spec.Revision, outcome.Spec.Requirements = r.demand.Manifest.Revision, r.demand.Requirements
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

// snapshot gathers the fleet as it looks to one demand.
func (s *Scheduler) snapshot(r *ruling, shape *capacity.Shape, resized bool, now time.Time) decision.Input {
	in := decision.Input{
		Now:      now,
		Created:  r.demand.Object.GetCreationTimestamp().Time,
		Previous: r.spec,
		Demand: placement.Demand{
			Key: r.key.String(), Namespace: r.demand.Target.Namespace, Replicas: r.demand.Replicas, Rules: r.demand.Rules, Resized: resized,
		},
		MayFailBack: s.returning.open(now),
	}
	kind, registered := r.spec.Target.GroupVersionKind(), map[string]bool{}
	for _, state := range s.Fleet.States() {
		m := decision.Member{Cluster: clusterOf(state), Outages: state.Outages}
		m.Price = shape.Price(state.Registration.Spec.Cost)
		if !state.Healthy {
			m.Since = state.Since
		} else if room, known := s.Ledger.Room(state.Name, r.key, ownerOf(r.spec.Target), shape, r.demand.Replicas); known {
			m.Health, m.Since, m.Room, m.LacksAPI = placement.Healthy, state.Since, room, !state.Session.Serves(kind)
			if seen := s.Copies.Get(r.key, state.Name); seen.Describes(r.binding) {
				m.Ready, m.Removed = seen.Serving, seen.State == v1alpha1.CopyRemoved
			}
		}
		in.Members, registered[state.Name] = append(in.Members, m), true
	}
	for _, a := range r.spec.Clusters {
		if !registered[a.Name] {
			cluster := placement.Cluster{Name: a.Name, Health: placement.Silent, Unregistered: true}
			in.Members = append(in.Members, decision.Member{Cluster: cluster, Since: s.Fleet.Departed(a.Name)})
		}
	}
	// Read last, so that it is no older than the states.
	in.Reconnected = s.Fleet.Reconnected()
	return in
}

// clusterOf describes a member as silent, which it is until its room is known.
func clusterOf(state *members.State) placement.Cluster {
	spec := &state.Registration.Spec
	return placement.Cluster{
		Name: state.Name, Region: spec.Region, Labels: state.Labels, Taints: spec.Taints, AllowedNamespaces: spec.AllowedNamespaces,
		Health: placement.Silent,
	}
}

func ownerOf(target v1alpha1.ObjectReference) capacity.Owner {
	return capacity.Owner{Kind: target.Kind, Namespace: target.Namespace, Name: target.Name}
}

// claimOf returns the room that a spec takes, and at least that of some other assignments.
func claimOf(spec v1alpha1.ResourceBindingSpec, others []v1alpha1.Assignment) capacity.Claim {
	claim := capacity.Claim{Owner: ownerOf(spec.Target), Shape: capacity.NewShape(spec.Requirements), Replicas: map[string]int32{}}
	for _, assignments := range [][]v1alpha1.Assignment{spec.Clusters, others} {
		for _, a := range assignments {
			claim.Replicas[a.Name] = max(claim.Replicas[a.Name], a.Running())
		}
	}
	return claim
}
