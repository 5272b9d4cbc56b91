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
	ranked, dearest := pointers(store), 0.0
	for _, c := range ranked {
		if c.Price != nil && c.open() {
			dearest = max(dearest, *c.Price)
		}
	}
	key, packs := hash(demand.Key), demand.Rules.PlacementStrategy == v1alpha1.BinPack
	for _, c := range ranked {
		c.headroom = c.soft > 0
		c.region = slices.Index(demand.Rules.RegionPreference, c.Region)
		c.score = score(c.Cluster, packs, dearest)
		c.tie = mix(key ^ hash(c.Name))
	}
	slices.SortFunc(ranked, func(a, b *candidate) int {
		// Not cmp.Or, which would compare every field of every pair.
		switch {
		case a.headroom != b.headroom:
			return first(a.headroom, b.headroom)
		case a.region != b.region:
			return a.region - b.region
		case a.familiar != b.familiar:
			return first(a.familiar, b.familiar)
		case a.score != b.score:
			return cmp.Compare(b.score, a.score)
		case a.tie != b.tie:
			return cmp.Compare(a.tie, b.tie)
		}
		return cmp.Compare(a.Name, b.Name)
	})
	for i, c := range ranked {
		c.rank = i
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
