package capacity

import (
	"math"
	"math/bits"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// vector holds an amount of each resource, by a table's columns.
type vector []int64

func (v vector) at(column int) int64 {
	if column < len(v) {
		return v[column]
	}
	return 0
}

// entry is an amount whose resource has been looked up.
type entry struct {
	column int
	value  int64
}

// within counts the times that it goes into some room, up to most. Mostly that takes no division.
func (e entry) within(room, most int64) int64 {
	if room < e.value {
		return 0
	}
	if over, all := bits.Mul64(uint64(e.value), uint64(most)); over == 0 && all <= uint64(room) {
		return most
	}
	return room / e.value
}

func (v *vector) add(entries []entry, times int64) {
	for _, e := range entries {
		if missing := e.column + 1 - len(*v); missing > 0 {
			*v = append(*v, make(vector, missing)...)
		}
		(*v)[e.column] += e.value * times
	}
}

// column is a resource that something in a table has or asks for. Once nothing
// does, it is zero in every vector, and free for another.
type column struct {
	name corev1.ResourceName
	uses int64
}

// entries looks up some amounts' columns, which stay theirs until they are released.
func (t *Table) entries(amounts []amount) []entry {
	return t.appendEntries(make([]entry, 0, len(amounts)), amounts)
}

func (t *Table) appendEntries(entries []entry, amounts []amount) []entry {
	for _, a := range amounts {
		at := slices.IndexFunc(t.columns, func(c column) bool { return c.name == a.name })
		if at < 0 {
			at = slices.IndexFunc(t.columns, func(c column) bool { return c.uses == 0 })
			if at < 0 {
				at, t.columns = len(t.columns), append(t.columns, column{})
			}
			t.columns[at].name = a.name
		}
		t.columns[at].uses++
		entries = append(entries, entry{at, a.value})
	}
	return entries
}

func (t *Table) release(entries []entry) {
	for _, e := range entries {
		t.columns[e.column].uses--
	}
}

// fits counts the replicas that go into some room.
func fits(free vector, requests []entry) int32 {
	count := int64(math.MaxInt32)
	for _, e := range requests {
		if count = e.within(free.at(e.column), count); count == 0 {
			break
		}
	}
	return int32(count)
}
