package placement

import "slices"

// admit cuts ordered candidates down to maxClusters. Holders stay. The other
// places go to the earliest candidates, except that one is passed over when
// taking it would leave replicas waiting that a larger cluster has room for.
func (d *draft) admit(ordered []*candidate) []*candidate {
	places := d.Rules.maxClusters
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

	chosen, enough := choose(holders, others, places, int64(d.Replicas), func(c *candidate) int32 { return c.soft })
	if !enough {
		chosen, enough = choose(holders, others, places, int64(d.Replicas), (*candidate).built)
	}
	if !enough {
		chosen, _ = choose(holders, others, places, int64(d.Replicas), func(c *candidate) int32 { return c.hard })
	}
	for _, c := range others {
		c.bound = ByMaxClusters
	}
	for _, c := range chosen {
		c.bound = ""
	}
	return slices.DeleteFunc(ordered, func(c *candidate) bool { return c.bound != "" })
}

// choose picks the earliest of others that, with the holders, hold as much of
// the replicas as any choice could. It reports whether that is all of them.
func choose(holders, others []*candidate, places int, replicas int64, limit func(*candidate) int32) (chosen []*candidate, enough bool) {
	for _, c := range holders {
		replicas -= int64(max(c.share, limit(c)))
	}
	// rooms are those of the clusters that are still to come, the largest last.
	rooms := make([]int32, len(others))
	for i, c := range others {
		rooms[i] = limit(c)
	}
	slices.Sort(rooms)
	most := func(n int) (sum int64) {
		for _, room := range rooms[max(0, len(rooms)-n):] {
			sum += int64(room)
		}
		return sum
	}

	goal := min(replicas, most(places))
	enough = goal == replicas
	for _, c := range others {
		if len(chosen) == places {
			break
		}
		at, _ := slices.BinarySearch(rooms, limit(c))
		rooms = slices.Delete(rooms, at, at+1)
		if int64(limit(c))+most(places-len(chosen)-1) >= goal {
			chosen = append(chosen, c)
			goal -= int64(limit(c))
		}
	}
	return chosen, enough
}
