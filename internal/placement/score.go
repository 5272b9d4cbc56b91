package placement

import (
	"cmp"
	"hash/fnv"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// costWeight sets price against utilization: a cluster at half the dearest
// price wins until it is a quarter fuller.
const costWeight = 0.5

// rank sorts the candidates, best first. Headroom outweighs region, and region
// outweighs all else. A cluster that holds replicas already comes before one
// that does not, which keeps moves few.
func rank(store []candidate, demand *Demand) []*candidate {
	dearest := 0.0
	for i := range store {
		if c := &store[i]; c.Price != nil && c.open() {
			dearest = max(dearest, *c.Price)
		}
	}
	// Entries have no pointers, which makes them cheap to sort.
	type entry struct {
		class, index int32
		score        float64
	}
	entries := make([]entry, len(store))
	regions, packs := demand.Rules.RegionPreference, demand.Rules.PlacementStrategy == v1alpha1.BinPack
	for i := range store {
		c := &store[i]
		c.headroom, c.region, c.score = c.soft > 0, slices.Index(regions, c.Region), score(c.Cluster, packs, dearest)
		class := 2 * c.region
		if !c.headroom {
			class += 2 * (len(regions) + 1)
		}
		if !c.familiar {
			class++
		}
		entries[i] = entry{int32(class), int32(i), c.score}
	}
	key := hash(demand.Key)
	tie := func(c *candidate) uint64 {
		if c.tie == 0 {
			c.tie = mix(key ^ hash(c.Name))
		}
		return c.tie
	}
	slices.SortFunc(entries, func(a, b entry) int {
		switch {
		case a.class != b.class:
			return int(a.class - b.class)
		case a.score != b.score:
			return first(a.score > b.score, b.score > a.score)
		}
		x, y := &store[a.index], &store[b.index]
		if order := cmp.Compare(tie(x), tie(y)); order != 0 {
			return order
		}
		return cmp.Compare(x.Name, y.Name)
	})
	ranked := make([]*candidate, len(store))
	for i, e := range entries {
		ranked[i], store[e.index].rank = &store[e.index], i
	}
	return ranked
}

// score is higher for the better cluster. One without a price counts as the
// dearest, since unknown is not free.
func score(c *Cluster, packs bool, dearest float64) float64 {
	fit := 1 - c.Room.Utilization
	if packs {
		fit = c.Room.Utilization
	}
	if c.Price == nil || dearest == 0 {
		return fit - costWeight
	}
	return fit - costWeight**c.Price/dearest
}

// first orders what is true before what is false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func hash(s string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(s)) // A hash never fails.
	return h.Sum64()
}

// mix is SplitMix64's finalizer. FNV alone orders similar names alike for every key.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
