package arbiter

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/source"
)

// order is what a RebalancePlan asks of a binding's copy in one member.
type order struct {
	plan, cluster string
	adjustment    v1alpha1.Adjustment
	// share is set instead if replicas are to leave.
	share *int32
}

// orders has those of the plans that are acting. A binding keeps its adjustments when they end.
type orders struct {
	mu        sync.RWMutex
	byBinding map[types.NamespacedName][]order
}

func (o *orders) of(key types.NamespacedName) []order {
	o.mu.RLock()
	defer o.mu.RUnlock()
	return o.byBinding[key]
}

// Heed takes in a change of a RebalancePlan, of which either side may be nil. It holds the
// plan's room in the ledger, and returns the bindings that need a ruling. Any goroutine may call it.
func (a *Arbiter) Heed(before, after *v1alpha1.RebalancePlan) (concerned []types.NamespacedName) {
	plan, held := cmp.Or(after, before), capacity.Claim{}
	t := &plan.Spec.Transfer
	if after != nil && len(after.Status.Held) > 0 {
		held.Seats = map[string][]v1alpha1.Seat{t.Cluster: after.Status.Held}
	}
	a.Ledger.Set(types.NamespacedName{Name: plan.Name}, held) // Every binding has a namespace.

	a.orders.mu.Lock()
	defer a.orders.mu.Unlock()
	for _, party := range t.Parties() {
		if party.Source == nil {
			continue
		}
		key := render.BindingKey(*party.Source)
		standing := slices.DeleteFunc(slices.Clone(a.orders.byBinding[key]), func(o order) bool { return o.plan == plan.Name })
		if next, given := orderFor(after, party); given {
			standing, concerned = append(standing, next), append(concerned, key)
		}
		slices.SortFunc(standing, func(a, b order) int { return a.adjustment.Time.Compare(b.adjustment.Time.Time) })
		if a.orders.byBinding[key] = standing; len(standing) == 0 {
			delete(a.orders.byBinding, key)
		}
	}
	return concerned
}

func orderFor(plan *v1alpha1.RebalancePlan, party v1alpha1.Party) (o order, given bool) {
	if plan == nil || !plan.Status.Phase.Acting() {
		return o, false
	}
	at := slices.IndexFunc(plan.Status.Orders, func(o v1alpha1.Order) bool { return o.WorkloadReference == party.WorkloadReference })
	if at < 0 {
		return o, false
	}
	o = order{plan: plan.Name, cluster: plan.Spec.Transfer.Cluster, adjustment: plan.Status.Orders[at].Adjustment}
	if party.Departure == nil {
		return o, true
	}
	o.share = new(max(0, party.Replicas-int32(len(party.Departure.Pods))))
	return o, plan.Status.Phase == v1alpha1.RebalanceShrinking && plan.Status.Step == 1
}

// takeOrders records adjustments as if the replicas had always had that size. The
// rebalancer has found the room for them, so they are no reason to place anything again.
func (a *Arbiter) takeOrders(r *Ruling) {
	// A hold lasts only as long as its order does.
	r.Spec.Adjustments = slices.Clone(r.Spec.Adjustments)
	for i := range r.Spec.Adjustments {
		r.Spec.Adjustments[i].Held = false
	}
	for _, o := range a.orders.of(r.Key) {
		at := slices.IndexFunc(r.Spec.Clusters, func(a v1alpha1.Assignment) bool { return a.Name == o.cluster })
		switch {
		case at < 0 || r.Spec.Whole:
			continue
		case o.share != nil:
			r.ordered = append(r.ordered, o)
			continue
		}
		replica := adjusted(r.Spec.ReplicaIn(r.Spec.Clusters[at]), reversed(r.Spec.AdjustmentIn(o.cluster)))
		r.Spec.Clusters = slices.Clone(r.Spec.Clusters)
		r.Spec.Clusters[at].Overridden = adjusted(replica, o.adjustment.Requests)
		r.Spec.Adjustments = slices.DeleteFunc(r.Spec.Adjustments, func(other v1alpha1.ClusterAdjustment) bool { return other.Cluster == o.cluster })
		if !o.adjustment.Void() {
			r.Spec.Adjustments = append(r.Spec.Adjustments, v1alpha1.ClusterAdjustment{Cluster: o.cluster, Adjustment: o.adjustment})
			slices.SortFunc(r.Spec.Adjustments, func(a, b v1alpha1.ClusterAdjustment) int { return cmp.Compare(a.Cluster, b.Cluster) })
		}
	}
}

// dropLapsed forgets the adjustments of members that the workload has left, and of requests that its owner has changed.
func dropLapsed(r *Ruling) {
	var kept []v1alpha1.ClusterAdjustment
	for _, adjustment := range r.Spec.Adjustments {
		assignment, listed := r.Spec.Assignment(adjustment.Cluster)
		if listed && r.Spec.RevisionOf(assignment) == r.Demand.Manifest.Revision {
			adjustment.Requests = slices.DeleteFunc(slices.Clone(adjustment.Requests), func(entry v1alpha1.AdjustedRequest) bool {
				return r.Demand.Whole() || !capacity.Declares(r.Demand.PerReplica(adjustment.Cluster)[0].Requirements, entry.RequestReference)
			})
		}
		if listed && !adjustment.Void() {
			kept = append(kept, adjustment)
		}
	}
	r.Spec.Adjustments = kept
}

func reversed(adjustment *v1alpha1.Adjustment) []v1alpha1.AdjustedRequest {
	if adjustment == nil {
		return nil
	}
	requests := slices.Clone(adjustment.Requests)
	for i, entry := range requests {
		requests[i].Declared, requests[i].Request = entry.Request, entry.Declared
	}
	return requests
}

func adjusted(replica []v1alpha1.Component, requests []v1alpha1.AdjustedRequest) []v1alpha1.Component {
	if len(requests) == 0 || len(replica) != 1 {
		return replica
	}
	return []v1alpha1.Component{{Name: replica[0].Name, Replicas: replica[0].Replicas, Requirements: capacity.Adjust(replica[0].Requirements, requests)}}
}

// adjustedSizes returns what a replica of a demand runs in each member where that is not the usual.
func adjustedSizes(demand *source.Demand, adjustments []v1alpha1.ClusterAdjustment) map[string][]v1alpha1.Component {
	if len(adjustments) == 0 || demand.Whole() {
		return demand.Overridden
	}
	sizes := map[string][]v1alpha1.Component{}
	maps.Copy(sizes, demand.Overridden)
	for _, a := range adjustments {
		if slices.ContainsFunc(a.Requests, func(entry v1alpha1.AdjustedRequest) bool {
			return capacity.Declares(demand.PerReplica(a.Cluster)[0].Requirements, entry.RequestReference)
		}) {
			sizes[a.Cluster] = adjusted(demand.PerReplica(a.Cluster), a.Requests)
		}
	}
	return sizes
}

// orderedShare returns the share that the rebalancer leaves a member, or nil.
func orderedShare(r *Ruling, cluster string) *int32 {
	if at := slices.IndexFunc(r.ordered, func(o order) bool { return o.cluster == cluster }); at >= 0 {
		return r.ordered[at].share
	}
	return nil
}

// nameRebalancing names a move that the rebalancer has asked for.
func nameRebalancing(r *Ruling, next *v1alpha1.ResourceBindingSpec) {
	before, after := decision.SharesOf(&r.Spec), decision.SharesOf(next)
	for _, o := range r.ordered {
		if after[o.cluster] < before[o.cluster] && next.LastMove.Reason != v1alpha1.ReasonFailedOver {
			next.LastMove.Reason = v1alpha1.ReasonRebalanced
			next.LastMove.Message += ", to make room for a starved workload"
		}
	}
}

// Elsewhere returns which members would take some of a binding's replicas, if they had to leave one. It
// returns nil unless all would find a place, and nothing else would move. It charges nothing, and any goroutine may call it.
func (a *Arbiter) Elsewhere(key types.NamespacedName, cluster string, replicas int32, now time.Time) map[string]int32 {
	demand, _ := a.Catalog.Demand(key)
	binding := a.Hub.Bindings.Get(key)
	if demand == nil || demand.Invalid != nil || binding == nil {
		return nil
	}
	before := decision.SharesOf(&binding.Spec)
	r := &Ruling{Key: key, Demand: demand, Binding: binding, Spec: binding.Spec, now: now}
	r.ordered = []order{{cluster: cluster, share: new(max(0, before[cluster]-replicas))}}
	s := (&Arbiter{Inputs: a.Inputs, books: a.books}).snapshot(r, sizeIn(&r.Spec), a.Fleet.States())
	s.Revision, s.MayFailBack = r.Spec.Revision, false

	after, gains := decision.Decide(s.Input).Plan.Shares, map[string]int32{}
	for name, share := range after {
		if share > before[name] {
			gains[name] = share - before[name]
		}
	}
	if after[cluster] != before[cluster]-replicas || after.Total() != before.Total() || placement.Shares(gains).Total() != int64(replicas) {
		return nil
	}
	return gains
}
