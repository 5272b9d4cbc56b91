package placement

import (
	"cmp"
	"hash/fnv"
	"math"
	"math/bits"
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
	// A key has the class, the score and the index, each before the next. It has too few bits to settle
	// every order, but numbers are far cheaper to sort than anything that needs a function.
	const classBits = 10
	keys, indexBits := make([]uint64, len(store)), bits.Len(uint(len(store)))
	regions, packs := demand.Rules.RegionPreference, demand.Rules.PlacementStrategy == v1alpha1.BinPack
	for i := range store {
		c := &store[i]
		c.headroom, c.region, c.score = c.soft > 0, slices.Index(regions, c.Region), score(c.Cluster, packs, dearest)
		if c.class = 2 * (c.region + 1); !c.headroom {
			c.class += 2 * (len(regions) + 1)
		}
		if !c.familiar {
			c.class++
		}
		key := uint64(math.MaxUint64)
		if c.class < 1<<classBits {
			key = uint64(c.class)<<(64-classBits) | descending(c.score)>>classBits
		}
		keys[i] = key>>indexBits<<indexBits | uint64(i)
	}
	slices.Sort(keys)
	ranked := make([]*candidate, len(store))
	for i, key := range keys {
		ranked[i] = &store[key&(1<<indexBits-1)]
	}
	for from, to := 0, 1; from < len(keys); to++ {
		if to == len(keys) || keys[to]>>indexBits != keys[from]>>indexBits {
			untie(ranked[from:to], demand.Key)
			from = to
		}
	}
	for i, c := range ranked {
		c.rank = i
	}
	return ranked
}

// descending maps numbers to integers that are in the opposite order.
func descending(number float64) uint64 {
	if number < 0 {
		return math.Float64bits(number)
	}
	return math.MaxInt64 - math.Float64bits(math.Abs(number))
}

// untie sorts candidates whose keys are equal. Real ties fall differently for each workload.
func untie(tied []*candidate, workload string) {
	if len(tied) == 1 {
		return
	}
	key := hash(workload)
	for _, c := range tied {
		c.tie = mix(key ^ hash(c.Name))
	}
	slices.SortFunc(tied, func(a, b *candidate) int {
		switch {
		case a.class != b.class:
			return a.class - b.class
		case a.score != b.score:
			return first(a.score > b.score, b.score > a.score)
		case a.tie != b.tie:
			return cmp.Compare(a.tie, b.tie)
		}
		return cmp.Compare(a.Name, b.Name)
	})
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
