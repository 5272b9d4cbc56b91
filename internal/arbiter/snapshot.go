package arbiter

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/quota"
)

// snapshot is the fleet as it looks to one demand of some size.
type snapshot struct {
	decision.Input
	size size
	// barred says why the demand may not grow in a member, whatever its room.
	barred map[string]string
	bounds []quota.Bound
	// These are of the target.
	kind      schema.GroupVersionKind
	traceable bool
}

func (a *Arbiter) snapshot(r *Ruling, z size, states []*members.State) *snapshot {
	d := r.Demand
	s := &snapshot{size: z, Input: decision.Input{
		Now:      r.now,
		Created:  d.Object.GetCreationTimestamp().Time,
		Previous: r.Spec,
		Demand: placement.Demand{
			Key: r.Key.String(), Namespace: d.Target.Within(), Replicas: d.Replicas, Rules: d.Rules, Follows: d.Follows, FollowsOnly: d.FollowsOnly,
		},
		MayFailBack: a.returning.open(r.now),
		Rollout:     d.Rollout,
		Stateful:    d.Needs.Stateful && !z.whole,
		Anchored:    d.Anchored && !takenBack(r) || r.Spec.Finished != nil,
		Once:        d.Needs.Once,
		Reassigned:  r.Binding != nil && !ptr.Equal(r.Binding.Spec.Policy, d.Policy),
	}}
	if len(z.base) > 0 {
		s.barred = map[string]string{}
		a.barForNominees(r, s)
		a.barUntilRemoved(r, s, states)
		a.bound(r, s, states)
	}
	s.kind, s.traceable = r.Spec.Target.GroupVersionKind(), podsAreTraceable(r.Spec.Target)
	a.members = slices.Grow(a.members[:0], len(states)+len(r.Spec.Clusters))
	s.Members = a.members[:len(states)]
	for i, state := range states {
		a.member(&s.Members[i], r, s, state)
	}
	for _, assignment := range r.Spec.Clusters {
		if name := assignment.Name; !slices.ContainsFunc(states, func(state *members.State) bool { return state.Name == name }) {
			cluster := placement.Cluster{Name: name, Health: placement.Silent, Unregistered: true, Charge: s.charges(name, nil)}
			s.Members = append(s.Members, decision.Member{Cluster: cluster, Since: a.Fleet.Departed(name)})
		}
	}
	// Read last, so that it is no older than the states.
	s.Reconnected = a.Fleet.Reconnected()
	return s
}

func (a *Arbiter) member(m *decision.Member, r *Ruling, s *snapshot, state *members.State) {
	*m = decision.Member{Cluster: ClusterOf(state), Outages: state.Outages}
	pods := s.size.in(state.Name)
	m.Price, m.Charge = capacity.Price(pods, state.Registration.Spec.Cost), s.charges(state.Name, state.Registration.Spec.Cost)
	m.Cap = cmp.Or(orderedShare(r, state.Name), capOn(r, state.Name))
	if !state.Healthy {
		m.Since = state.Since
		return
	}

	var known bool
	if owner := OwnerOf(r.Spec.Target); s.size.whole {
		m.Room, known = a.Ledger.RoomForAll(state.Name, r.Key, owner, pods)
	} else {
		m.Room, known = a.Ledger.Room(state.Name, r.Key, owner, pods[0].Shape, r.Demand.Replicas)
	}
	if !known {
		return
	}
	if !s.traceable {
		own := a.untraced(r.Key, r.Spec.Target, state.Name)
		m.Room.Fits, m.Room.Comfortable = m.Room.Fits+own, m.Room.Comfortable+own
	}
	if cause := s.barred[state.Name]; cause != "" {
		if held, _ := r.Spec.Assignment(state.Name); held.Running() < m.Room.Fits {
			m.Room.Fits, m.Room.Comfortable, m.Room.Shortfall = held.Running(), min(held.Running(), m.Room.Comfortable), placement.Shortfall{Cause: cause}
		}
	}
	m.Health, m.Since, m.LacksAPI = placement.Healthy, state.Since, !a.Fleet.Serves(state, s.kind)
	if !slices.ContainsFunc(r.Spec.Clusters, func(held v1alpha1.Assignment) bool { return held.Name == state.Name }) {
		return // It has no copy under the previous decision.
	}
	if seen := a.Copies.Get(r.Key, state.Name); seen.Describes(r.Binding) {
		m.State, m.Ready, m.Removed = seen.State, seen.Serving, seen.State == v1alpha1.CopyRemoved
	}
}

// ClusterOf describes a member as silent, which it is until its room is known.
func ClusterOf(state *members.State) placement.Cluster {
	spec := &state.Registration.Spec
	return placement.Cluster{
		Name: state.Name, Region: spec.Region, Labels: state.Labels, Taints: spec.Taints, AllowedNamespaces: spec.AllowedNamespaces,
		Health: placement.Silent,
	}
}
