package placement

import (
	"cmp"
	"hash/fnv"
	"io"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// costWeight sets price against utilization: a cluster at half the dearest
// price wins until it is a quarter fuller.
const costWeight = 0.5

// rank sorts the candidates, best first. Headroom outweighs region, and region
// outweighs all else. A cluster that holds replicas already comes before one
// that does not, which keeps moves few.
func rank(candidates []*candidate, demand Demand) {
	dearest := 0.0
	for _, c := range candidates {
		if c.open() && c.Price != nil {
			dearest = max(dearest, *c.Price)
		}
	}
	key := hash(demand.Key)
	for _, c := range candidates {
		c.region = slices.Index(demand.Rules.RegionPreference, c.Region)
		c.score = score(c.Cluster, demand.Rules.PlacementStrategy, dearest)
		c.tie = mix(key ^ hash(c.Name))
	}
	slices.SortFunc(candidates, func(a, b *candidate) int {
		if order := cmp.Or(
			first(a.soft > 0, b.soft > 0),
			cmp.Compare(a.region, b.region),
			first(a.familiar, b.familiar),
			cmp.Compare(b.score, a.score),
			cmp.Compare(a.tie, b.tie),
		); order != 0 {
			return order
		}
		return cmp.Compare(a.Name, b.Name)
	})
	for i, c := range candidates {
		c.rank = i
	}
}

// score is higher for the better cluster. One without a price counts as the
// dearest, since unknown is not free.
func score(c *Cluster, strategy v1alpha1.PlacementStrategy, dearest float64) float64 {
	fit := 1 - c.Room.Utilization
	if strategy == v1alpha1.BinPack {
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
	_, _ = io.WriteString(h, s) // A hash never fails.
	return h.Sum64()
}

// mix is SplitMix64's finalizer. FNV alone orders similar names alike for every key.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
