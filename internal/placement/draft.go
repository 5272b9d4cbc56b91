package placement

import (
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A draft is one attempt at a plan. Its methods are layers: each lets the next
// try, and tries again on a fork if that breaks the rule that it keeps. Most
// demands need no fork.
type draft struct {
	Demand
	Plan
	store     []candidate  // in the fleet's order
	ranked    []*candidate // the same, best first
	groupings []grouping

	// prefer, if set, outweighs the strategy's order.
	prefer func(a, b *candidate) int
	// thrifty is set when clusters are to fill one by one, in that order.
	thrifty bool
	// rationed is set when each replica must be paid for.
	rationed bool
	// narrow counts the groups that minGroups would lack at any count.
	narrow int
	// outsider is of a group that maxSkew compares, though holders that share a group have taken its place.
	outsider *candidate
}

// newDraft may use store, which is all zeros, for its candidates.
func newDraft(fleet []Cluster, demand Demand, store []candidate) *draft {
	d := &draft{Demand: demand}
	if !d.duplicates() {
		d.Follows = nil
	}
	d.Follows, d.Familiar = slices.Sorted(slices.Values(d.Follows)), slices.Sorted(slices.Values(d.Familiar))
	d.store = filter(fleet, &d.Demand, store)
	d.ranked = rank(d.store, &d.Demand)
	d.groupings = group(d.ranked, d.Rules)
	if bound := d.exceeded(); d.Anchor != Fixed && bound != "" {
		d.Respread = bound == BySpread
		for _, c := range d.ranked {
			if !c.follows {
				c.start, c.share = 0, 0
			}
		}
	}
	return d
}

// fork returns a copy that is back at the start, but for what change does to each candidate.
func (d *draft) fork(change func(*candidate)) *draft {
	f := *d
	f.Plan, f.store, f.ranked = Plan{Respread: d.Respread}, slices.Clone(d.store), make([]*candidate, len(d.ranked))
	for i := range f.store {
		c := &f.store[i]
		if change != nil {
			change(c)
		}
		c.attempt = attempt{share: c.start}
		f.ranked[c.rank] = c
	}
	return &f
}

func (d *draft) duplicates() bool { return d.Rules.PlacementStrategy == v1alpha1.Duplicate }

// waiting counts the replicas that are not where they ought to be.
func (d *draft) waiting() int64 { return int64(d.Unplaced) + int64(d.Stranded) }

func (d *draft) total() (replicas int64) {
	for _, c := range d.ranked {
		replicas += int64(c.share)
	}
	return replicas
}

// whole keeps allOrNothing. Replicas that ought to move are one lot, and new ones another.
func (d *draft) whole() *draft {
	partial := d.unstick()
	if !d.Rules.AllOrNothing || partial.waiting() == 0 || d.duplicates() && partial.narrow == 0 {
		return partial
	}
	var whole *draft
	if held := d.Current.Total(); !d.duplicates() && held < int64(d.Replicas) {
		moves := d.fork(nil)
		moves.Replicas = int32(held)
		if moves = moves.unstick(); moves.waiting() == 0 {
			whole, moves.Unplaced = moves, d.Replicas-int32(held)
		}
	}
	if whole == nil {
		whole = d.fork(func(c *candidate) {
			if !c.follows {
				c.limit(c.held)
				c.start = c.hard
			}
		})
		whole.distribute()
		whole.Deferred = partial.Deferred || whole.exceeded() != ""
	}
	whole.Cramped, whole.Withheld, whole.OverQuota, whole.Unmet = true, partial.total() > 0, partial.OverQuota, partial.Unmet
	for i, c := range partial.ranked {
		whole.ranked[i].bound = c.bound
	}
	return whole
}

// unstick lets holders give up their places, when it is they who keep out the
// clusters that would end a breach of a cap or of a spread constraint.
func (d *draft) unstick() *draft {
	stuck := d.afford()
	if d.Anchor != Free || !d.Rules.Bounded() {
		return stuck
	}
	unspread := stuck.Unmet != "" && (stuck.Stranded > 0 || stuck.outsider != nil || d.duplicates())
	if !unspread && (stuck.Stranded == 0 || !slices.ContainsFunc(d.ranked, func(c *candidate) bool { return c.capped })) {
		return stuck
	}
	loose := d.fork(func(c *candidate) {
		if c.capped || unspread && c.open() && !c.follows {
			c.start = 0
		}
	}).afford()
	mended := loose.Unmet == "" && !loose.Deferred && (loose.Stranded == 0 || d.duplicates())
	if !mended || loose.waiting() >= stuck.waiting() || loose.Unplaced > stuck.Unplaced {
		return stuck
	}
	loose.Respread = unspread
	return loose
}

// confine skips a move of which only a part fits, if that would exceed maxClusters or maxGroups.
func (d *draft) confine() *draft {
	moved := d.regroup()
	bound := moved.exceeded()
	if bound == "" {
		return moved
	}
	stayed := d.fork((*candidate).stay)
	stayed.distribute()
	stayed.Deferred, stayed.Cramped = true, true
	for _, c := range stayed.ranked {
		if c.bound == "" && c.share < min(c.hard, d.Replicas) {
			c.bound = bound
		}
	}
	return stayed
}

// exceeded returns the bound on clusters or groups that the shares break, if
// any. A lost cluster is not counted: nothing is known to run there.
func (d *draft) exceeded() Bound {
	if !d.Rules.Bounded() {
		return ""
	}
	holders, groups := 0, d.newSpread()
	for _, c := range d.ranked {
		if c.share > 0 && c.Health != Lost && !c.Excused && !c.follows {
			holders++
			groups.add(c, 1)
		}
	}
	switch {
	case holders > d.Rules.maxClusters:
		return ByMaxClusters
	case slices.ContainsFunc(groups, func(t tally) bool { return t.used > t.maxGroups }):
		return BySpread
	}
	return ""
}

// distribute moves the shares to the demand's count.
func (d *draft) distribute() {
	if d.duplicates() {
		d.duplicate()
	} else {
		d.divide()
	}
	if d.waiting() == 0 {
		return
	}
	for _, c := range d.ranked {
		if d.Unmet == "" && c.bound == BySpread {
			d.Unmet = c.breach
		}
	}
}

func (d *draft) finish() Plan {
	plan := d.Plan
	holders := 0
	for _, c := range d.ranked {
		holders += int(min(c.share, 1))
	}
	plan.Shares = make(Shares, holders)
	for _, c := range d.ranked {
		if c.share == 0 {
			continue
		}
		plan.Shares[c.Name] = c.share
		switch {
		case c.anchored:
			plan.Anchored += c.share
		case d.Anchor != Free:
			plan.Anchored += c.excess()
		}
		if d.Resized && (c.Health != Healthy || c.share > c.Room.Fits) {
			plan.Overfull = true
		}
	}
	plan.Verdicts = verdicts(d.store, d.Replicas)
	return plan
}
