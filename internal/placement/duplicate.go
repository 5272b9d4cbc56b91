package placement

import (
	"math"
	"slices"
)

// duplicate gives the full count, or as much of it as fits, to every cluster
// that may have it, up to maxClusters and maxGroups.
func (d *draft) duplicate() {
	full := d.Replicas
	ordered := slices.Clone(d.ranked)
	slices.SortStableFunc(ordered, func(a, b *candidate) int {
		switch {
		case (a.share > 0) != (b.share > 0):
			return first(a.share > 0, b.share > 0)
		case (a.soft >= full) != (b.soft >= full):
			return first(a.soft >= full, b.soft >= full)
		case (a.built() >= full) != (b.built() >= full):
			return first(a.built() >= full, b.built() >= full)
		case (a.hard >= full) != (b.hard >= full):
			return first(a.hard >= full, b.hard >= full)
		}
		return first(a.capped, b.capped)
	})
	if d.prefer != nil {
		slices.SortStableFunc(ordered, d.prefer)
	}
	chosen := d.enlist(ordered, func(c *candidate) bool { return d.copyFor(c) > 0 })

	var newcomers int
	var covered bool
	for _, c := range chosen {
		c.share = d.copyFor(c)
		d.Unplaced += full - c.share
		if c.capped {
			d.Stranded += c.excess()
		}
		covered = covered || c.share == full && c.Health == Healthy && c.excess() == 0
		if c.held == 0 {
			newcomers++
		}
	}
	placesLeft, groups := len(chosen) < d.Rules.maxClusters, d.spreadOf(nil)
	d.Cramped = d.Stranded > 0 || slices.ContainsFunc(ordered, func(c *candidate) bool {
		return c.open() && c.hard < full && (c.enlisted || placesLeft)
	})

	copies := len(chosen)
	for _, c := range ordered {
		if c.held == 0 || c.share > 0 || full == 0 || d.FollowsOnly {
			continue
		}
		needed := groups.helps(c, math.MaxInt32) > 0
		surplus := slices.ContainsFunc(groups, func(t tally) bool { return t.opens(c) && t.used >= t.maxGroups })
		switch {
		case c.Health == Lost && c.reason == Unhealthy && !c.Unregistered:
			// No other cluster stands in for a lost one, unless a bound made it wait its turn.
			if !needed && (d.Rules.MaxClusters != nil && newcomers > 0 || surplus && covered) {
				newcomers--
				continue
			}
		case !covered || needed:
			d.Stranded += min(full, c.held)
			d.Cramped = true
			if needed {
				d.Unmet = groups.broken(math.MaxInt32, 0)
			}
		default:
			continue
		}
		c.share = min(full, c.held)
		groups.add(c, c.share)
		copies++
	}

	var lacking int64
	if copies == 0 && !d.FollowsOnly {
		lacking = 1
	}
	for i := range groups {
		lacking = max(lacking, groups[i].lack(math.MaxInt32))
	}
	if full > 0 && lacking > 0 {
		d.Unplaced += int32(lacking) * full
		d.Unmet = groups.broken(math.MaxInt32, 0)
		d.Cramped = d.Cramped || len(groups) > 0
	}
}

// copyFor returns the share that a cluster would have. A resized copy that no
// longer fits keeps its count, which makes the plan overfull.
func (d *draft) copyFor(c *candidate) int32 {
	switch {
	case c.evicting:
		return 0
	case d.Rules.AllOrNothing && c.hard < d.Replicas:
		return min(d.Replicas, c.held)
	}
	return min(d.Replicas, max(c.hard, c.held))
}
