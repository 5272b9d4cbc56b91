package placement

import (
	"cmp"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A tier is a group of clusters that fill side by side. A later tier takes only
// what the earlier ones have no room for. The strategies that divide differ in
// nothing but their tiers.
type tier []*candidate

// distribute moves the candidates' shares to the demand's count.
func distribute(candidates []*candidate, demand Demand) Plan {
	if demand.Rules.PlacementStrategy == v1alpha1.Duplicate {
		return duplicate(candidates, demand)
	}
	missing := int64(demand.Replicas)
	usable := make([]*candidate, 0, len(candidates))
	for _, c := range candidates {
		missing -= int64(c.share)
		if c.hard > 0 {
			usable = append(usable, c)
		}
	}
	if missing == 0 {
		return Plan{}
	}
	tiers := demand.Rules.tiers(admit(demand.Rules.order(usable), demand))
	if missing < 0 {
		shrink(tiers, -missing)
		return Plan{}
	}

	for _, limit := range []func(*candidate) int32{softLimit, hardLimit} {
		for _, t := range tiers {
			missing -= t.grow(missing, limit)
		}
	}
	plan := Plan{Cramped: missing > 0}
	for _, c := range candidates {
		if kept := int32(min(missing, int64(c.held-c.share))); kept > 0 {
			c.share += kept
			plan.Stranded += kept
			missing -= int64(kept)
		}
	}
	plan.Unplaced = int32(missing)
	return plan
}

func softLimit(c *candidate) int32 { return c.soft }
func hardLimit(c *candidate) int32 { return c.hard }

// order arranges ranked candidates as the strategy would choose them.
func (r *Rules) order(ranked []*candidate) []*candidate {
	switch r.PlacementStrategy {
	case v1alpha1.BinPack:
		slices.SortStableFunc(ranked, func(a, b *candidate) int {
			return cmp.Or(first(a.soft > 0, b.soft > 0), cmp.Compare(a.region, b.region), cmp.Compare(b.share, a.share))
		})
	case v1alpha1.Weighted:
		slices.SortStableFunc(ranked, func(a, b *candidate) int {
			return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(b.share, a.share))
		})
	default:
		slices.SortStableFunc(ranked, func(a, b *candidate) int { return cmp.Compare(b.share, a.share) })
		diversify(ranked, r.spread)
	}
	return ranked
}

// diversify fills the first n places, after the present holders, each time from
// the region that has the fewest of them. It never prefers a cluster without headroom.
func diversify(ordered []*candidate, n int) {
	taken := map[string]int{}
	for i := range min(n, len(ordered)) {
		best := i
		for j := i + 1; j < len(ordered) && ordered[i].share == 0 && taken[ordered[best].Region] > 0; j++ {
			if (ordered[j].soft > 0) == (ordered[i].soft > 0) && taken[ordered[j].Region] < taken[ordered[best].Region] {
				best = j
			}
		}
		chosen := ordered[best]
		copy(ordered[i+1:best+1], ordered[i:best])
		ordered[i] = chosen
		taken[chosen.Region]++
	}
}

func (r *Rules) tiers(ordered []*candidate) []tier {
	var tiers []tier
	size := r.spread
	switch r.PlacementStrategy {
	case v1alpha1.BinPack:
		size = 1
	case v1alpha1.Weighted:
		named := 0
		for named < len(ordered) && ordered[named].weight > 0 {
			named++
		}
		tiers, ordered = append(tiers, ordered[:named]), ordered[named:]
	}
	for chunk := range slices.Chunk(ordered, size) {
		tiers = append(tiers, chunk)
	}
	return tiers
}

// grow hands out up to n replicas by the Sainte-Laguë method, which keeps shares
// in proportion to weights at every count, and returns how many it handed out.
func (t tier) grow(n int64, limit func(*candidate) int32) int64 {
	return t.step(n, +1,
		func(c *candidate) bool { return c.share < limit(c) },
		func(a, b *candidate) int { return deserving(a, b, +1) })
}

// shrink takes back n replicas, in the reverse of the order in which they were
// handed out, but first from clusters that take nothing new.
func shrink(tiers []tier, n int64) {
	for _, open := range []bool{false, true} {
		for _, t := range slices.Backward(tiers) {
			n -= t.step(n, -1,
				func(c *candidate) bool { return c.share > 0 && c.open() == open },
				func(a, b *candidate) int { return deserving(b, a, -1) })
		}
	}
}

// step adds delta to one share at a time, up to n times, always to the first in
// order of the candidates that can take it.
func (t tier) step(n int64, delta int32, can func(*candidate) bool, order func(a, b *candidate) int) (done int64) {
	if n == 0 {
		return 0
	}
	queue := slices.DeleteFunc(slices.Clone(t), func(c *candidate) bool { return !can(c) })
	slices.SortFunc(queue, order)
	for ; done < n && len(queue) > 0; done++ {
		c := queue[0]
		c.share += delta
		if !can(c) {
			queue = queue[1:]
			continue
		}
		at, _ := slices.BinarySearchFunc(queue[1:], c, order)
		copy(queue, queue[1:at+1])
		queue[at] = c
	}
	return done
}

// deserving orders candidates by their claim on their next replica (side +1) or
// on their last (side -1), strongest first.
func deserving(a, b *candidate, side int64) int {
	weightA, weightB := int64(max(a.weight, 1)), int64(max(b.weight, 1))
	return cmp.Or(
		cmp.Compare((2*int64(a.share)+side)*weightB, (2*int64(b.share)+side)*weightA),
		cmp.Compare(a.rank, b.rank),
	)
}
