package placement

import (
	"cmp"
	"slices"
)

// admit cuts ordered candidates down to maxClusters. Holders stay. The other
// places go to the earliest candidates, except that one is passed over when
// taking it would leave replicas waiting that a larger cluster has room for.
func admit(ordered []*candidate, demand Demand) []*candidate {
	places := demand.Rules.maxClusters
	if len(ordered) <= places {
		return ordered
	}
	var holders, others []*candidate
	for _, c := range ordered {
		if c.share > 0 {
			holders = append(holders, c)
		} else {
			others = append(others, c)
		}
	}
	places = max(0, places-len(holders))

	chosen, enough := choose(holders, others, places, int64(demand.Replicas), softLimit)
	if !enough {
		chosen, _ = choose(holders, others, places, int64(demand.Replicas), hardLimit)
	}
	return slices.DeleteFunc(ordered, func(c *candidate) bool { return c.share == 0 && !chosen[c] })
}

// choose picks the earliest of others that, with the holders, hold as much of
// the replicas as any choice could. It reports whether that is all of them.
func choose(holders, others []*candidate, places int, replicas int64, limit func(*candidate) int32) (chosen map[*candidate]bool, enough bool) {
	for _, c := range holders {
		replicas -= int64(max(c.share, limit(c)))
	}
	largest := slices.Clone(others)
	slices.SortStableFunc(largest, func(a, b *candidate) int { return cmp.Compare(limit(b), limit(a)) })
	most := func(n int) (room int64) {
		for _, c := range largest[:min(n, len(largest))] {
			room += int64(limit(c))
		}
		return room
	}

	goal := min(replicas, most(places))
	enough = goal == replicas
	chosen = map[*candidate]bool{}
	for _, c := range others {
		if len(chosen) == places {
			break
		}
		at := slices.Index(largest, c)
		largest = slices.Delete(largest, at, at+1)
		if int64(limit(c))+most(places-len(chosen)-1) >= goal {
			chosen[c] = true
			goal -= int64(limit(c))
		}
	}
	return chosen, enough
}
