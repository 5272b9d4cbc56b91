package placement

import (
	"cmp"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// divide moves the shares to the demand's count, a replica at a time.
func (d *draft) divide() {
	v := division{draft: d, missing: int64(d.Replicas) - d.total()}
	if v.missing == 0 && len(d.groupings) == 0 && !d.rationed {
		return
	}
	admitted := d.lineUp()
	if v.spread = d.spreadOf(admitted); v.missing < 0 {
		if v.shrink(admitted); len(d.groupings) > 0 {
			// A cluster that has been emptied leaves its place to another group.
			for _, c := range d.ranked {
				c.attempt = attempt{share: c.share}
			}
			admitted = d.lineUp()
			v.spread = d.spreadOf(admitted)
		}
	}
	broken := d.Anchor == Free && v.spread.broken(d.Replicas, v.missing) != ""
	if broken || d.rationed {
		d.Respread = d.Respread || broken
		v.rewind(broken)
	}
	v.grow(admitted)
	d.Cramped = v.missing > 0
	v.giveBack()
	d.Unplaced = int32(v.missing)
	d.Unmet = v.spread.broken(d.Replicas, 0)
}

// lineUp returns the candidates that may have a share, in their tiers. Those of
// a tier fill side by side, and a later tier takes only what the earlier ones
// may not. The strategies that divide differ in nothing but their tiers.
func (d *draft) lineUp() []*candidate {
	roomy, constrained := func(c *candidate) bool { return c.hard > 0 }, len(d.groupings) > 0
	ordered := make([]*candidate, 0, len(d.ranked))
	for _, c := range d.ranked {
		if roomy(c) || constrained && c.open() {
			ordered = append(ordered, c)
		}
	}
	d.Rules.order(ordered)
	if d.prefer != nil {
		slices.SortStableFunc(ordered, d.prefer)
	}
	strategy := d.Rules.PlacementStrategy
	switch {
	case !constrained:
		ordered = d.admit(ordered)
	case strategy == v1alpha1.Spread:
		ordered = d.enlist(ordered, roomy) // Its first tier is to have the groups that are asked for.
	default:
		d.enlist(ordered, roomy)
		ordered = slices.DeleteFunc(ordered, func(c *candidate) bool { return !c.enlisted })
	}

	size, place := d.Rules.spread, 0
	if strategy == v1alpha1.BinPack || d.thrifty {
		size = 1
	}
	for _, c := range ordered {
		if strategy != v1alpha1.Weighted || c.weight == 0 || d.thrifty {
			c.tier = 1 + place/size
			place++
		}
	}
	return ordered
}

// order arranges ranked candidates as the strategy would choose them.
func (r *Rules) order(ranked []*candidate) {
	holds := slices.ContainsFunc(ranked, func(c *candidate) bool { return c.share > 0 })
	switch r.PlacementStrategy {
	case v1alpha1.BinPack:
		if holds {
			slices.SortStableFunc(ranked, func(a, b *candidate) int {
				return cmp.Or(first(a.headroom, b.headroom), cmp.Compare(a.region, b.region), cmp.Compare(b.share, a.share))
			})
		}
	case v1alpha1.Weighted:
		slices.SortStableFunc(ranked, func(a, b *candidate) int {
			return cmp.Or(int(b.weight-a.weight), int(b.share-a.share))
		})
	default:
		if holds {
			slices.SortStableFunc(ranked, func(a, b *candidate) int { return cmp.Compare(b.share, a.share) })
		}
		diversify(ranked, r.spread)
	}
}

// diversify fills the first n places, after the present holders, each time from
// the region that has the fewest of them. It never prefers a cluster without headroom.
func diversify(ordered []*candidate, n int) {
	taken := map[string]int{}
	for i := range min(n, len(ordered)) {
		best := i
		for j := i + 1; j < len(ordered) && ordered[i].share == 0 && taken[ordered[best].Region] > 0; j++ {
			if ordered[j].headroom == ordered[i].headroom && taken[ordered[j].Region] < taken[ordered[best].Region] {
				best = j
			}
		}
		chosen := ordered[best]
		copy(ordered[i+1:best+1], ordered[i:best])
		ordered[i] = chosen
		taken[chosen.Region]++
	}
}
