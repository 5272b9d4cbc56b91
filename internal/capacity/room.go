package capacity

import (
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// room counts the replicas of a shape that fit, and stops at limit.
func (t *Table) room(key types.NamespacedName, owner Owner, shape *Shape, limit int32) placement.Room {
	tr := t.begin(key, owner)
	defer tr.end()
	shape = t.admit(owner.Namespace, shape)
	t.scratch = t.appendEntries(t.scratch[:0], shape.requests)
	defer t.release(t.scratch)
	s := t.search(shape, footprint{t.scratch, shape.ports})
	return tr.count(&s, limit)
}

// roomForAll counts one copy of all the pods, or none.
func (t *Table) roomForAll(key types.NamespacedName, owner Owner, all []Pods) placement.Room {
	tr := t.begin(key, owner)
	defer tr.end()
	whole := placement.Room{Fits: 1, Comfortable: 1}
	tr.pack(all, func(b *batch) {
		whole.Utilization, whole.Growth = max(whole.Utilization, b.room.Utilization), max(whole.Growth, min(1, b.room.Growth))
		if b.room.Fits < b.wanted {
			whole.Fits, whole.Growth, whole.Shortfall = 0, 0, b.room.Shortfall
		}
		if b.room.Comfortable < b.wanted {
			whole.Comfortable = 0
		}
	})
	return whole
}

// count returns the least of what the limiters allow and what the nodes hold.
func (tr *trial) count(s *search, limit int32) (room placement.Room) {
	allowed, limited := tr.allowed(s.shape, limit)
	existing, shortfall := s.count(s.existing, allowed)
	count := existing
	if existing < allowed && len(s.rows) > s.existing {
		// New nodes can also bring new domains to spread over, but nothing obliges them to come.
		if all, lack := s.count(len(s.rows), allowed); all >= existing {
			count, shortfall = all, lack
		}
	}
	if count == allowed {
		shortfall = limited
	}
	room.Fits, room.Growth, room.Shortfall = int32(count), int32(count-existing), shortfall

	comfortable := existing
	for _, e := range s.footprint.entries {
		allocatable, taken := s.total(e.column, s.existing)
		headroom := allocatable/100*placement.ComfortablePercent + allocatable%100*placement.ComfortablePercent/100
		comfortable = min(comfortable, max(0, headroom-taken)/e.value)
		if allocatable > 0 {
			room.Utilization = max(room.Utilization, float64(taken)/float64(allocatable))
		}
	}
	room.Comfortable = int32(comfortable)
	return room
}

// total sums a column over those of the first rows that the shape is not barred from.
func (s *search) total(column, rows int) (allocatable, taken int64) {
	allocatable, taken = s.totals[open].allocatable.at(column), s.totals[open].taken.at(column)+s.homeless.at(column)
	add := func(t tier) {
		allocatable, taken = allocatable+s.totals[t].allocatable.at(column), taken+s.totals[t].taken.at(column)
	}
	if s.shape.ignoresCordon {
		add(cordoned)
	}
	if rows > s.existing {
		add(planned)
	}
	return allocatable, taken
}

// count returns how many replicas the first rows hold, up to limit, and what stops one more.
func (s *search) count(rows int, limit int64) (int64, placement.Shortfall) {
	// The totals bound the count too, since they bear the replicas that have no seat.
	byTotals, lack := limit, entry{}
	for _, e := range s.footprint.entries {
		allocatable, taken := s.total(e.column, rows)
		if count := max(0, allocatable-taken) / e.value; count < byTotals {
			byTotals, lack = count, entry{e.column, (count+1)*e.value - (allocatable - taken)}
		}
	}
	enough := min(byTotals+1, limit)
	if s.shape.keepsApart() {
		count, by := s.countApart(rows, enough)
		switch {
		case count >= enough:
			return byTotals, s.shortfall(lack)
		case by != nil:
			return count, placement.Shortfall{Cause: by.cause}
		}
		// Either no room is left, or ports keep the replicas from it.
		byResources, lack := s.scan(rows, count+1)
		if byResources > count {
			return count, placement.Shortfall{Cause: portsTaken(s.shape.ports)}
		}
		return count, s.shortfall(lack)
	}
	if count, lack := s.scan(rows, enough); count < enough {
		return count, s.shortfall(lack)
	}
	return byTotals, s.shortfall(lack)
}

func portsTaken(ports []v1alpha1.HostPort) string {
	if len(ports) > 1 {
		return "its host ports are taken on every node with room"
	}
	return fmt.Sprintf("host port %d/%s is taken on every node with room", ports[0].Port, ports[0].Protocol)
}

// scan counts replicas by resources, row by row, until it has enough. Failing that,
// it returns what the node that comes nearest to holding one more lacks most.
func (s *search) scan(rows int, enough int64) (count int64, lack entry) {
	requests, grid, stride, least := s.footprint.entries, s.grid, s.stride, math.Inf(1)
	// A node with no more than one of these holds no replica and comes no nearer.
	hopeless := make([]entry, 0, 8)
next:
	for row, verdict := range s.verdicts[:rows] {
		for _, bar := range hopeless {
			if grid[row*stride+bar.column] <= bar.value {
				continue next
			}
		}
		if verdict == rejected || verdict == unasked && !s.admits(row) {
			continue
		}
		free := s.free(row)
		here := int64(fits(free, requests))
		if count += here; count >= enough {
			return count, entry{}
		}
		var worst entry
		var share float64
		for _, e := range requests {
			if missing := (here+1)*e.value - free[e.column]; float64(missing) > share*float64(e.value) {
				worst, share = entry{e.column, missing}, float64(missing)/float64(e.value)
			}
		}
		if share >= least {
			continue
		}
		lack, least, hopeless = worst, share, hopeless[:0]
		for _, e := range requests {
			if e.column == worst.column {
				hopeless = slices.Insert(hopeless, 0, entry{e.column, e.value - worst.value})
			} else {
				hopeless = append(hopeless, entry{e.column, e.value - int64(min(math.Ceil(share*float64(e.value)), 1<<62))})
			}
		}
	}
	return count, lack
}

func (t *Table) shortfall(lack entry) placement.Shortfall {
	if lack.value == 0 {
		return placement.Shortfall{}
	}
	name := t.columns[lack.column].name
	return placement.Shortfall{Resource: name, Amount: amount{name, lack.value}.quantity()}
}
