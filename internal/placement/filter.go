package placement

import (
	"cmp"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Reason is the filter's verdict on a cluster.
type Reason string

// The verdicts. Under the first four a cluster may keep what it has.
const (
	Eligible            Reason = "Eligible"
	NoRoom              Reason = "NoRoom"
	Unhealthy           Reason = "Unhealthy"
	MissingAPI          Reason = "MissingAPI"
	Tainted             Reason = "Tainted"
	NotNamed            Reason = "NotNamed"
	OutsideRegions      Reason = "OutsideRegions"
	NotSelected         Reason = "NotSelected"
	NamespaceNotAllowed Reason = "NamespaceNotAllowed"
)

// Verdict says what the planner made of one cluster.
type Verdict struct {
	Cluster string
	Reason  Reason
	Room    Room
	// Evicting is set when the cluster's share ought to go elsewhere.
	Evicting bool
	// Rank is the cluster's place by score, from 0.
	Rank int
}

// candidate is a cluster while a plan is made.
type candidate struct {
	*Cluster
	reason   Reason
	evicting bool
	anchored bool // it would be evicting, but for the demand's Anchor
	familiar bool
	follows  bool // it has the full count, whatever else is decided

	held  int32 // its share in the current decision
	share int32 // its share in the plan so far
	soft  int32 // the share that leaves it its headroom
	hard  int32 // the largest share that it may have

	weight int32
	region int
	score  float64
	tie    uint64
	rank   int
}

// open reports whether the cluster may take more than it holds.
func (c *candidate) open() bool { return c.reason == Eligible || c.reason == NoRoom }

// stay takes the cluster back to its current share, and calls off its eviction
// unless it is lost.
func (c *candidate) stay() {
	switch {
	case c.follows:
	case c.Health == Lost && !c.anchored:
		c.share = 0
	default:
		c.evicting, c.share, c.hard = false, c.held, max(c.hard, c.held)
	}
}

// filter judges every cluster, and bounds the share that each may have.
func filter(fleet []Cluster, demand Demand) []*candidate {
	store := make([]candidate, len(fleet), len(fleet)+len(demand.Current))
	holders := 0
	for i := range fleet {
		store[i] = judge(&fleet[i], demand)
		if store[i].held > 0 {
			holders++
		}
	}
	if holders < len(demand.Current) {
		// A holder that is missing from the snapshot is unknown, not gone.
		for name := range demand.Current {
			if !slices.ContainsFunc(fleet, func(c Cluster) bool { return c.Name == name }) {
				store = append(store, judge(&Cluster{Name: name, Health: Silent, Unregistered: true}, demand))
			}
		}
	}
	candidates := make([]*candidate, len(store))
	for i := range store {
		candidates[i] = &store[i]
	}
	return candidates
}

func judge(cluster *Cluster, demand Demand) candidate {
	rules := demand.Rules
	c := candidate{
		Cluster: cluster,
		reason:  rules.Exclusion(cluster, demand.Namespace),
		held:    demand.Current[cluster.Name],
		weight:  rules.weights[cluster.Name],
	}
	c.familiar = c.held > 0 || slices.Contains(demand.Familiar, cluster.Name)
	if c.follows = slices.Contains(demand.Follows, cluster.Name); c.follows {
		c.reason, c.soft, c.hard, c.share = Eligible, demand.Replicas, demand.Replicas, demand.Replicas
		return c
	}
	if demand.FollowsOnly {
		c.reason = NotNamed
	}
	excluded := c.reason != Eligible
	switch {
	case excluded:
		c.evicting = true
	case rules.untolerated(cluster, v1alpha1.TaintNoExecute):
		c.reason, c.evicting = Tainted, true
	case cluster.Health != Healthy:
		c.reason, c.evicting = Unhealthy, cluster.Health == Lost
	case rules.untolerated(cluster, v1alpha1.TaintNoSchedule):
		c.reason = Tainted
	case cluster.LacksAPI:
		c.reason = MissingAPI
	case cluster.Room.Fits == 0:
		c.reason = NoRoom
	}
	if c.evicting && c.held > 0 && (demand.Anchor == Fixed || demand.Anchor == Anchored && !excluded) {
		c.evicting, c.anchored = false, true
	}
	if c.evicting {
		return c
	}

	keep := c.held
	if demand.Resized && cluster.Health == Healthy && demand.Anchor == Free {
		keep = min(keep, cluster.Room.Fits)
	}
	c.soft, c.hard = keep, keep
	if c.open() {
		c.soft, c.hard = min(cluster.Room.Comfortable, cluster.Room.Fits), max(keep, cluster.Room.Fits)
	}
	c.share = min(demand.Start[cluster.Name], c.hard)
	return c
}

func verdicts(candidates []*candidate) []Verdict {
	slices.SortFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.Name, b.Name) })
	out := make([]Verdict, len(candidates))
	for i, c := range candidates {
		out[i] = Verdict{Cluster: c.Name, Reason: c.reason, Room: c.Room, Evicting: c.evicting, Rank: c.rank}
	}
	return out
}
