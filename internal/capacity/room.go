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
func (t *Table) room(room *placement.Room, key types.NamespacedName, owner Owner, shape *Shape, limit int32) {
	var tr trial
	tr.begin(t, key, owner)
	defer tr.end()
	shape = t.admit(owner.Namespace, shape)
	entries := t.appendEntries(t.scratch[:0], shape.requests)
	defer t.release(entries)
	var s search // Filled in place, since a copy of it shows in the profile.
	s.Table, s.view, s.shape, s.footprint.entries, s.footprint.ports = t, t.viewOf(shape), shape, entries, shape.ports
	tr.count(room, &s, limit)
}

// roomForAll counts one copy of all the pods, or none.
func (t *Table) roomForAll(key types.NamespacedName, owner Owner, all []Pods) placement.Room {
	var tr trial
	tr.begin(t, key, owner)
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

// A hindrance is what keeps one more replica from the nodes: some cause, or else a lack, which may be none.
type hindrance struct {
	cause string
	lack  entry
}

// count fills in an empty room with the least of what the limiters allow and what the nodes hold.
func (tr *trial) count(room *placement.Room, s *search, limit int32) {
	allowed := tr.allowed(&room.Shortfall, s.shape, limit)
	totals := s.appendTotals(make([]total, 0, 4), s.existing)
	existing, by := s.count(s.existing, totals, allowed)
	count := existing
	if existing < allowed && len(s.rows) > s.existing {
		// New nodes can also bring new domains to spread over, but nothing obliges them to come.
		if all, hindered := s.count(len(s.rows), s.appendTotals(nil, len(s.rows)), allowed); all >= existing {
			count, by = all, hindered
		}
	}
	if count < allowed {
		if room.Shortfall = (placement.Shortfall{Cause: by.cause}); by.lack.value != 0 {
			name := s.columns[by.lack.column].name
			room.Shortfall.Resource, room.Shortfall.Amount = name, amount{name, by.lack.value}.quantity()
		}
	}

	comfortable, utilization := existing, 0.0
	for i, e := range s.footprint.entries {
		allocatable, taken := totals[i].allocatable, totals[i].taken
		headroom := allocatable/100*placement.ComfortablePercent + allocatable%100*placement.ComfortablePercent/100
		comfortable = e.within(headroom-taken, comfortable)
		if allocatable > 0 {
			if used := float64(taken) / float64(allocatable); used > utilization {
				utilization = used
			}
		}
	}
	room.Fits, room.Growth, room.Comfortable, room.Utilization = int32(count), int32(count-existing), int32(comfortable), utilization
}

// total is a resource's sums over some nodes.
type total struct{ allocatable, taken int64 }

// appendTotals sums each request's resource over those of the first rows that the shape is not barred from.
func (s *search) appendTotals(totals []total, rows int) []total {
	for _, e := range s.footprint.entries {
		totals = append(totals, total{s.totals[open].allocatable.at(e.column), s.totals[open].taken.at(e.column) + s.homeless.at(e.column)})
	}
	add := func(t tier) {
		for i, e := range s.footprint.entries {
			totals[i].allocatable += s.totals[t].allocatable.at(e.column)
			totals[i].taken += s.totals[t].taken.at(e.column)
		}
	}
	if s.shape.ignoresCordon {
		add(cordoned)
	}
	if rows > s.existing {
		add(planned)
	}
	return totals
}

// count returns how many replicas the first rows hold, up to limit, and what stops one more.
func (s *search) count(rows int, totals []total, limit int64) (int64, hindrance) {
	// The totals bound the count too, since they bear the replicas that have no seat.
	byTotals, lack := limit, entry{}
	for i, e := range s.footprint.entries {
		free := totals[i].allocatable - totals[i].taken
		if count := e.within(free, byTotals); count < byTotals {
			byTotals, lack = count, entry{e.column, (count+1)*e.value - free}
		}
	}
	enough := min(byTotals+1, limit)
	if s.shape.keepsApart() {
		w := workspaces.Get().(*workspace)
		count, by := s.countApart(w, rows, enough)
		workspaces.Put(w)
		switch {
		case count >= enough:
			return byTotals, hindrance{lack: lack}
		case by != nil:
			return count, hindrance{cause: by.cause}
		}
		// Either no room is left, or ports keep the replicas from it.
		byResources, lack := s.scan(rows, count+1)
		if byResources > count {
			return count, hindrance{cause: portsTaken(s.shape.ports)}
		}
		return count, hindrance{lack: lack}
	}
	if count, lack := s.scan(rows, enough); count < enough {
		return count, hindrance{lack: lack}
	}
	return byTotals, hindrance{lack: lack}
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
	requests, least := s.footprint.entries, math.Inf(1)
	// A node with no more than one of these holds no replica and comes no nearer. The likeliest is first.
	hopeless := make([]entry, 0, 8)
	for row := s.nextHopeful(0, rows, nil); row < rows; row = s.nextHopeful(row+1, rows, hopeless) {
		if s.verdicts[row] == unasked && !s.admits(row) {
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
				hopeless = append(hopeless, entry{e.column, e.value - worst.value})
				hopeless[0], hopeless[len(hopeless)-1] = hopeless[len(hopeless)-1], hopeless[0]
			} else if missing := math.Ceil(share * float64(e.value)); missing < 1<<62 {
				hopeless = append(hopeless, entry{e.column, e.value - int64(missing)})
			}
		}
	}
	return count, lack
}

// nextHopeful skips the rows that are known to reject the shape, or have no more than one of some amounts.
func (s *search) nextHopeful(row, rows int, hopeless []entry) int {
	verdicts, grid, stride, likeliest := s.verdicts[:rows], s.grid, s.stride, entry{value: math.MinInt64}
	if len(hopeless) > 0 {
		likeliest = hopeless[0]
	}
	for at := row * stride; row < len(verdicts); row, at = row+1, at+stride {
		if verdicts[row] != rejected && grid[at+likeliest.column] > likeliest.value &&
			!slices.ContainsFunc(hopeless, func(bar entry) bool { return grid[at+bar.column] <= bar.value }) {
			break
		}
	}
	return row
}
