// Package placement is the planner: a pure function from a snapshot of the
// fleet and a demand to a plan. It filters, scores and distributes, and has no
// client, clock, logger or randomness.
package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Health is how far a cluster can be relied on.
type Health int

const (
	// Healthy clusters may take replicas.
	Healthy Health = iota
	// Silent clusters keep their share and get nothing new.
	Silent
	// Lost clusters have been silent so long that their share goes elsewhere.
	Lost
)

// Cluster is one member, as it looks to one demand.
type Cluster struct {
	Name              string
	Region            string
	Labels            map[string]string
	Taints            []v1alpha1.Taint
	AllowedNamespaces []string
	Health            Health
	// Unregistered is set when nothing but the name is known.
	Unregistered bool
	// LacksAPI is set when the cluster does not serve the demand's kind.
	LacksAPI bool
	// Excused is set when the share that it holds does not count against maxClusters.
	Excused bool
	// Recovering is set while it waits for failback. Until then maxSkew draws nothing back to it.
	Recovering bool
	// Price is the hourly cost of one replica, or nil when none is declared.
	Price *float64
	// Charge is what one replica here takes of each of the demand's allowances.
	Charge []int64
	// Cap, if set, is the largest share that the cluster is trusted to run. What
	// it holds beyond that ought to move.
	Cap  *int32
	Room Room
}

// ComfortablePercent is how full a cluster may be before it has no headroom.
const ComfortablePercent = 80

// Room is what a cluster can hold of one demand. The demand's own replicas
// count as room, so it is a bound on the whole share and not on its growth.
type Room struct {
	// Fits is the number of replicas that fit on the cluster's nodes. It need
	// not be counted beyond the demand's replicas.
	Fits int32
	// Comfortable is the number that leave the cluster its headroom.
	Comfortable int32
	// Growth is the number, of Fits, that need nodes which an autoscaler has yet to add.
	Growth int32
	// Utilization is the requested fraction of the scarcest resource that a replica needs.
	Utilization float64
	// Shortfall is what stops one more than Fits, when that is fewer than wanted.
	Shortfall Shortfall
}

// Shortfall is what the closest node lacks for one more replica. The zero value
// means that no node matches the replica's selector, affinity and tolerations.
type Shortfall struct {
	Resource corev1.ResourceName
	Amount   resource.Quantity
	// Cause is set when the limit is not the nodes' free room, in words with no
	// amount in them, such as "ResourceQuota team allows no more cpu".
	Cause string
}

// Shares maps clusters' names to replicas. It holds no zeros.
type Shares map[string]int32

// Total sums the shares.
func (s Shares) Total() (total int64) {
	for _, replicas := range s {
		total += int64(replicas)
	}
	return total
}

// String lists the shares by name, as in "oslo=1, paris=3".
func (s Shares) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		parts = append(parts, fmt.Sprintf("%s=%d", name, s[name]))
	}
	return strings.Join(parts, ", ")
}

// Demand is one workload to place.
type Demand struct {
	// Key identifies the workload. It breaks ties, differently for each workload.
	Key string
	// Namespace is empty for a cluster-scoped object.
	Namespace string
	Replicas  int32
	Rules     *Rules
	// Current is the present decision, and what a plan falls back on.
	Current Shares
	// Start is the division that the plan changes as little as it can: Current
	// for a stable plan, nothing for a fresh one.
	Start Shares
	// Resized is set when a replica needs more than it did, so that a cluster's
	// present share is no longer known to fit.
	Resized bool

	// Allowances bound the sums of the shares' charges. Shares that are there
	// already stay even beyond them, and move if they then take no more.
	Allowances []Allowance
	// Anchor says what may take replicas away from a cluster that holds them.
	Anchor Anchor
	// Familiar are clusters that hold no share but may hold its data. They rank as holders do.
	Familiar []string
	// Follows are clusters that get the full count whatever their state, under
	// Duplicate. With FollowsOnly no other does.
	Follows     []string
	FollowsOnly bool
}

// Allowance is how much of something a demand may take, such as what a quota leaves it.
type Allowance struct {
	// Name is for messages, such as "cpu of FleetQuota team".
	Name   string
	Amount int64
}

// Anchor is how firmly replicas are tied to their clusters.
type Anchor int

const (
	// Free replicas move for any reason.
	Free Anchor = iota
	// Anchored replicas leave only a cluster that the rules exclude.
	Anchored
	// Fixed replicas never leave.
	Fixed
)

// Plan is the planner's answer.
type Plan struct {
	Shares Shares
	// Unplaced counts replicas that have no cluster.
	Unplaced int32
	// Stranded counts replicas that ought to move, and stay for want of a destination.
	Stranded int32
	// Anchored counts replicas that ought to move, and stay because of their Anchor.
	Anchored int32
	// Cramped is set when more room could give a different plan.
	Cramped bool
	// OverQuota names the allowance that has stopped replicas for which there is room, if any.
	OverQuota string
	// Unmet names the spread constraint that has stopped replicas or that the shares break, if any.
	Unmet string
	// Withheld is set when allOrNothing has kept back replicas.
	Withheld bool
	// Respread is set when the division that it began with broke a spread constraint.
	Respread bool
	// Deferred is set when a move was skipped, since only a part of it fits and
	// that would exceed maxClusters or maxGroups.
	Deferred bool
	// Overfull is set when resized replicas were left where they do not fit, or
	// in a silent cluster, where that is not known. Such a plan must not be carried out.
	Overfull bool
	// Verdicts has one entry for each cluster, in the order of their names.
	Verdicts []Verdict
}

// Verdict returns that on one of the clusters that were planned for.
func (p *Plan) Verdict(cluster string) Verdict {
	at, _ := slices.BinarySearchFunc(p.Verdicts, cluster, func(v Verdict, name string) int { return cmp.Compare(v.Cluster, name) })
	return p.Verdicts[at]
}

// released keeps the memory of verdicts that have been read. Collecting it would cost more than making them.
var released sync.Pool

// Release gives up a plan's verdicts, for a later plan to use their memory. It is optional,
// and only for one who knows that no copy of the plan will read them again.
func (p *Plan) Release() {
	if p.Verdicts != nil {
		released.Put(new(p.Verdicts))
		p.Verdicts = nil
	}
}

// stores keeps the candidates' memory between plans. Allocating it would cost more than all the planning.
var stores = sync.Pool{New: func() any { return new([]candidate) }}

// Place divides a demand's replicas among the fleet.
func Place(fleet []Cluster, demand Demand) Plan {
	store := stores.Get().(*[]candidate)
	d := newDraft(fleet, demand, *store)
	plan := d.whole().finish()
	clear(d.store)
	*store = d.store
	stores.Put(store)
	return plan
}
