package placement

import (
	"slices"
	"strings"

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
	MissingLabel        Reason = "MissingLabel"
)

// Bound is what keeps replicas from a cluster that has room for them.
type Bound string

// The bounds.
const (
	ByCap         Bound = "Cap"
	ByMaxClusters Bound = "MaxClusters"
	BySpread      Bound = "SpreadConstraints"
	ByQuota       Bound = "Quota"
)

// Verdict says what the planner made of one cluster.
type Verdict struct {
	Cluster string
	Reason  Reason
	Room    Room
	// Evicting is set when the cluster's share ought to go elsewhere.
	Evicting bool
	// Bound is set when something other than room would stop more replicas.
	Bound Bound

	// Rank is the cluster's place, from 0. The fields below decide it, each what those before leave tied.
	Rank int
	// Headroom is set when a replica would leave the cluster no fuller than is comfortable.
	Headroom bool
	// RegionRank is the region's place in regionPreference, from 0, or -1 if it is not there.
	RegionRank int
	// Familiar is set when it holds replicas already, or may hold their data.
	Familiar bool
	// Score weighs utilization and price. Higher is better.
	Score float64
}

// candidate is a cluster while a plan is made.
type candidate struct {
	*Cluster
	reason   Reason
	evicting bool
	anchored bool // it would be evicting, but for the demand's Anchor
	capped   bool // what it holds beyond its cap ought to move
	familiar bool
	follows  bool // it has the full count, whatever else is decided
	headroom bool

	held  int32 // its share in the current decision
	start int32 // its share when a draft begins
	soft  int32 // the share that leaves it its headroom
	hard  int32 // the largest share that it may have

	weight int32
	region int
	class  int // orders headroom, region and familiarity together
	score  float64
	tie    uint64 // 0 unless it is needed
	rank   int

	attempt
}

// attempt is what one draft has done with a candidate.
type attempt struct {
	share    int32 // its share so far
	wish     int32 // the share that it gets back before any other grows
	owed     int32 // replicas that have lost their place here, and are paid for
	enlisted bool
	tier     int
	bound    Bound
	breach   string // the constraint, if bound is BySpread
}

// open reports whether the cluster may take more than it holds.
func (c *candidate) open() bool { return c.reason == Eligible || c.reason == NoRoom }

// built is the largest share that needs no new node.
func (c *candidate) built() int32 {
	if c.Room.Growth == 0 {
		return c.hard
	}
	return min(c.hard, c.Room.Fits-c.Room.Growth)
}

// grows reports whether one more replica would need a new node.
func (c *candidate) grows() bool { return c.Room.Growth > 0 && c.share >= c.built() }

// excess is the part of the share that is beyond the cap.
func (c *candidate) excess() int32 {
	if c.Cap == nil || c.follows {
		return 0
	}
	return max(0, c.share-*c.Cap)
}

// limit lowers the share that the cluster may have.
func (c *candidate) limit(most int32) {
	if !c.follows {
		c.start, c.soft, c.hard = min(c.start, most), min(c.soft, most), min(c.hard, most)
	}
}

// stay takes the cluster back to its current share, and calls off its eviction
// unless it is lost.
func (c *candidate) stay() {
	switch {
	case c.follows:
	case c.Health == Lost && !c.anchored:
		c.start = 0
	default:
		c.evicting, c.start, c.hard = false, c.held, max(c.hard, c.held)
	}
}

// filter judges every cluster, and bounds the share that each may have.
func filter(fleet []Cluster, demand *Demand, store []candidate) []candidate {
	store = slices.Grow(store[:0], len(fleet))[:len(fleet)]
	holders := 0
	for i := range fleet {
		if store[i].judge(&fleet[i], demand); store[i].held > 0 {
			holders++
		}
	}
	if holders == len(demand.Current) {
		return store
	}
	// A holder that is missing from the snapshot is unknown, not gone.
	for name := range demand.Current {
		if !slices.ContainsFunc(fleet, func(c Cluster) bool { return c.Name == name }) {
			store = append(store, candidate{})
			store[len(store)-1].judge(&Cluster{Name: name, Health: Silent, Unregistered: true}, demand)
		}
	}
	return store
}

func (c *candidate) judge(cluster *Cluster, demand *Demand) {
	rules := demand.Rules
	c.Cluster, c.reason = cluster, rules.Exclusion(cluster, demand.Namespace)
	c.held, c.weight = demand.Current[cluster.Name], rules.weights[cluster.Name]
	c.familiar = c.held > 0 || among(demand.Familiar, cluster.Name)
	if c.follows = among(demand.Follows, cluster.Name); c.follows {
		c.reason, c.soft, c.hard, c.start, c.share = Eligible, demand.Replicas, demand.Replicas, demand.Replicas, demand.Replicas
		return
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
		return
	}

	keep, fits := c.held, cluster.Room.Fits
	if demand.Resized && cluster.Health == Healthy && demand.Anchor == Free {
		keep = min(keep, fits)
	}
	if cluster.Cap != nil {
		trusted := max(0, *cluster.Cap)
		fits = min(fits, trusted)
		if c.capped = c.held > trusted && demand.Anchor == Free; c.capped {
			keep = min(keep, trusted)
		}
	}
	c.soft, c.hard = keep, keep
	if c.open() {
		c.soft, c.hard = min(cluster.Room.Comfortable, fits), max(keep, fits)
	}
	c.start = min(demand.Start[cluster.Name], c.hard)
	c.share = c.start
}

func among(sorted []string, name string) bool {
	if len(sorted) == 0 {
		return false
	}
	_, found := slices.BinarySearch(sorted, name)
	return found
}

func verdicts(store []candidate, replicas int32) []Verdict {
	memory, _ := released.Get().(*[]Verdict)
	if memory == nil || cap(*memory) < len(store) {
		memory = new(make([]Verdict, len(store)))
	}
	out, sorted := (*memory)[:len(store)], true
	for i := range store {
		v, c := &out[i], &store[i]
		sorted = sorted && (i == 0 || store[i-1].Name <= c.Name)
		v.Cluster, v.Reason, v.Evicting, v.Bound = c.Name, c.reason, c.evicting, c.bound
		v.Room = c.Room
		v.Rank, v.Headroom, v.RegionRank, v.Familiar, v.Score = c.rank, c.headroom, c.region, c.familiar, c.score
		if c.Cap != nil && (c.held > *c.Cap || c.bound == "" && *c.Cap < min(c.Room.Fits, replicas)) {
			v.Bound = ByCap
		}
	}
	if !sorted {
		slices.SortFunc(out, func(a, b Verdict) int { return strings.Compare(a.Cluster, b.Cluster) })
	}
	return out
}
