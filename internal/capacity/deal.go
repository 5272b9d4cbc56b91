package capacity

import (
	"slices"
	"sort"
)

// deal finds nodes for some replicas beside those that the workload has present, and tells
// put, which must take the room. It guesses as kube-scheduler and an autoscaler would choose:
// the emptiest nodes that exist, and then as few new ones as will do.
func (s *search) deal(replicas int32, present map[*node]int32, put func(n *node, count int32)) {
	if len(s.rules) == 0 {
		replicas -= s.level(replicas, put)
	} else {
		replicas -= s.dealApart(s.existing, replicas, present, put)
	}
	if replicas > 0 && len(s.rows) > s.existing {
		s.dealApart(len(s.rows), replicas, present, put)
	}
}

func (s *search) appendVacancies(all []vacancy, rows int) []vacancy {
	for row := range rows {
		if room := s.roomOn(row); room > 0 {
			all = append(all, vacancy{row, room})
		}
	}
	return all
}

// level lowers the nodes that exist to one level of remaining room.
func (s *search) level(replicas int32, put func(n *node, count int32)) (dealt int32) {
	vacancies := s.appendVacancies(nil, s.existing)
	if len(vacancies) == 0 {
		return 0
	}
	level := int32(sort.Search(int(slices.MinFunc(vacancies, roomiestFirst).room), func(level int) bool {
		var above int64
		for _, v := range vacancies {
			above += int64(max(0, v.room-int32(level)))
		}
		return above <= int64(replicas)
	}))
	for _, v := range vacancies {
		if v.room > level {
			put(s.rows[v.row], v.room-level)
			dealt += v.room - level
		}
	}
	for _, v := range vacancies {
		if dealt < replicas && level > 0 && v.room >= level {
			put(s.rows[v.row], 1)
			dealt++
		}
	}
	return dealt
}

// dealApart goes round the first rows for as long as the rules let any take more. It adds to present.
func (s *search) dealApart(rows int, replicas int32, present map[*node]int32, put func(n *node, count int32)) (dealt int32) {
	placed, left := s.tallyOf(rows, present), s.appendVacancies(nil, rows)
	for before := int32(-1); before < dealt && dealt < replicas; {
		before = dealt
		existing, _ := slices.BinarySearchFunc(left, s.existing, func(v vacancy, first int) int { return min(0, v.row-first) })
		slices.SortStableFunc(left[:existing], roomiestFirst)
		for i := range left {
			v := &left[i]
			allowed, _ := placed.allows(v.row)
			count := min(allowed, v.room, replicas-dealt)
			if i < existing {
				count = min(count, 1)
			}
			if count == 0 {
				continue
			}
			placed.add(v.row, count)
			put(s.rows[v.row], count)
			if v.room, dealt = v.room-count, dealt+count; len(s.rules) > 0 {
				present[s.rows[v.row]] += count
			}
		}
		left = slices.DeleteFunc(left, func(v vacancy) bool { return v.room == 0 })
	}
	return dealt
}

func (s *search) tallyOf(rows int, present map[*node]int32) tally {
	placed := s.tally(nil, rows)
	for n, count := range present {
		if n.object != nil && n.row < rows {
			placed.add(n.row, count)
		}
	}
	return placed
}
