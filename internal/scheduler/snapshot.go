package scheduler

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// snapshot gathers the fleet as it looks to one demand of some size.
func (s *Scheduler) snapshot(r *ruling, z size, now time.Time) decision.Input {
	d := r.demand
	in := decision.Input{
		Now:      now,
		Created:  d.Object.GetCreationTimestamp().Time,
		Previous: r.spec,
		Demand: placement.Demand{
			Key: r.key.String(), Namespace: d.Target.Within(), Replicas: d.Replicas, Rules: d.Rules, Follows: d.Follows, FollowsOnly: d.FollowsOnly,
		},
		MayFailBack: s.returning.open(now),
		Rollout:     d.Rollout,
		Stateful:    d.Needs.Stateful && !z.whole,
		Anchored:    d.Anchored || r.spec.Finished != nil,
		Once:        d.Needs.Once,
		Reassigned:  r.binding != nil && !ptr.Equal(r.binding.Spec.Policy, d.Policy),
	}
	registered := map[string]bool{}
	for _, state := range s.Fleet.States() {
		in.Members, registered[state.Name] = append(in.Members, s.member(r, z, state)), true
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

func (s *Scheduler) member(r *ruling, z size, state *members.State) decision.Member {
	m, pods := decision.Member{Cluster: clusterOf(state), Outages: state.Outages}, z.in(state.Name)
	m.Price = capacity.Price(pods, state.Registration.Spec.Cost)
	if !state.Healthy {
		m.Since = state.Since
		return m
	}

	var known bool
	if owner := ownerOf(r.spec.Target); z.whole {
		m.Room, known = s.Ledger.RoomForAll(state.Name, r.key, owner, pods)
	} else {
		m.Room, known = s.Ledger.Room(state.Name, r.key, owner, pods[0].Shape, r.demand.Replicas)
	}
	if !known {
		return m
	}
	own := s.untraced(r.key, r.spec.Target, state.Name)
	m.Room.Fits, m.Room.Comfortable = m.Room.Fits+own, m.Room.Comfortable+own
	m.Health, m.Since, m.LacksAPI = placement.Healthy, state.Since, !state.Session.Serves(r.spec.Target.GroupVersionKind())
	if seen := s.Copies.Get(r.key, state.Name); seen.Describes(r.binding) {
		m.State, m.Ready, m.Removed = seen.State, seen.Serving, seen.State == v1alpha1.CopyRemoved
	}
	return m
}

// clusterOf describes a member as silent, which it is until its room is known.
func clusterOf(state *members.State) placement.Cluster {
	spec := &state.Registration.Spec
	return placement.Cluster{
		Name: state.Name, Region: spec.Region, Labels: state.Labels, Taints: spec.Taints, AllowedNamespaces: spec.AllowedNamespaces,
		Health: placement.Silent,
	}
}
