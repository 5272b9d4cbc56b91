package capacity

import (
	"cmp"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/internal/placement"
)

// fits counts the replicas that go into free and extra together.
func fits(free, extra vector, requests []entry) int32 {
	count := int64(math.MaxInt32)
	for _, e := range requests {
		room := free.at(e.column) + extra.at(e.column)
		if room < e.value {
			return 0
		}
		count = min(count, room/e.value)
	}
	return int32(count)
}

// holding is what one workload takes up in a table, which for itself is room.
type holding struct {
	byNode map[*node]vector
	total  vector
}

func (h *holding) add(n *node, requests []entry, count int32) {
	if h.byNode == nil {
		h.byNode = map[*node]vector{}
	}
	v := h.byNode[n]
	v.add(requests, int64(count))
	h.byNode[n] = v
	h.total.add(requests, int64(count))
}

// holding returns a binding's replicas, and the room that is held for it.
func (t *Table) holding(key types.NamespacedName, owner Owner) holding {
	h := t.replicasOf(key, owner)
	for _, held := range t.holds[key] {
		h.add(held.node, held.requests, 1)
		h.total.add(held.requests, -1) // The totals do not bear holds.
	}
	return h
}

func (t *Table) replicasOf(key types.NamespacedName, owner Owner) (h holding) {
	tn := t.tenants[owner]
	if tn == nil {
		return h
	}
	for p := range tn.pods {
		if n := t.nodes[p.node]; n.schedulable {
			h.add(n, t.entries(p.requests, 0), 1)
		}
	}
	for _, r := range tn.claims {
		if bindingOf(r.key) != key {
			continue
		}
		for n, count := range r.seats {
			h.add(n, r.requests, count)
		}
		h.total.add(r.requests, int64(r.unseated))
	}
	return h
}

// room counts the replicas of a shape that fit, node by node, and stops at limit.
func (t *Table) room(key types.NamespacedName, owner Owner, shape *Shape, limit int32) placement.Room {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reseat()
	defer t.entries(shape.requests, -1)
	return t.count(shape, t.entries(shape.requests, +1), t.holding(key, owner), limit)
}

// roomForAll counts one copy of all the pods, or none.
func (t *Table) roomForAll(key types.NamespacedName, owner Owner, all []Pods) placement.Room {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reseat()
	whole, own := placement.Room{Fits: 1, Comfortable: 1}, t.holding(key, owner)
	t.pack(all, &own, func(pods Pods, _ []entry, room placement.Room) {
		whole.Utilization = max(whole.Utilization, room.Utilization)
		if room.Fits < pods.Count {
			whole.Fits, whole.Shortfall = 0, room.Shortfall
		}
		if room.Comfortable < pods.Count {
			whole.Comfortable = 0
		}
	}, nil)
	return whole
}

// pack counts each component, the hardest to place first, in the room that those
// before it would leave, and stops at one that does not fit. put, if set, is told where the pods would go.
func (t *Table) pack(all []Pods, own *holding, counted func(Pods, []entry, placement.Room), put func(Pods, *node, int32)) {
	all = slices.DeleteFunc(slices.Clone(all), func(pods Pods) bool { return pods.Count == 0 })
	requests := map[*Shape][]entry{}
	for _, pods := range all {
		requests[pods.Shape] = t.entries(pods.Shape.requests, +1)
		defer t.entries(pods.Shape.requests, -1)
	}
	slices.SortStableFunc(all, func(a, b Pods) int {
		return cmp.Compare(fits(t.allocatable, nil, requests[a.Shape]), fits(t.allocatable, nil, requests[b.Shape]))
	})
	for i, pods := range all {
		room := t.count(pods.Shape, requests[pods.Shape], *own, pods.Count)
		if counted(pods, requests[pods.Shape], room); room.Fits < pods.Count || i == len(all)-1 && put == nil {
			return
		}
		t.deal(pods.Shape, requests[pods.Shape], *own, pods.Count, func(n *node, count int32) {
			if own.add(n, requests[pods.Shape], -count); put != nil {
				put(pods, n, count)
			}
		})
	}
}

func (t *Table) count(shape *Shape, requests []entry, own holding, limit int32) placement.Room {
	// The totals bound the count too, since they bear the replicas that have no seat.
	var room placement.Room
	byTotals, comfortable := int64(limit), int64(limit)
	for _, e := range requests {
		allocatable := t.allocatable.at(e.column)
		taken := t.used.at(e.column) + t.reserved.at(e.column) - own.total.at(e.column)
		if count := max(0, allocatable-taken) / e.value; count < byTotals {
			byTotals = count
			room.Shortfall = t.shortfall(e.column, (count+1)*e.value-(allocatable-taken))
		}
		headroom := allocatable/100*placement.ComfortablePercent + allocatable%100*placement.ComfortablePercent/100
		comfortable = min(comfortable, max(0, headroom-taken)/e.value)
		if allocatable > 0 {
			room.Utilization = max(room.Utilization, float64(taken)/float64(allocatable))
		}
	}

	enough := min(byTotals+1, int64(limit))
	byNodes, shortfall := t.scan(shape, requests, own, enough)
	if byNodes < enough {
		room.Shortfall = shortfall
	}
	room.Fits = int32(min(byNodes, byTotals))
	room.Comfortable = min(room.Fits, int32(comfortable))
	return room
}

// scan counts replicas node by node until it has enough. Failing that, it returns
// what the node that comes nearest to holding one more lacks most. It makes one
// pass and asks last whether a node admits the shape: on a large cluster the
// time goes on fetching memory.
func (t *Table) scan(shape *Shape, requests []entry, own holding, enough int64) (count int64, _ placement.Shortfall) {
	best, least := entry{column: -1}, math.Inf(1)
	for _, n := range t.rows {
		extra := own.byNode[n]
		here := int64(fits(n.free, extra, requests))
		var worst entry
		var share float64
		for _, e := range requests {
			lack := (here+1)*e.value - n.free.at(e.column) - extra.at(e.column)
			if float64(lack) > share*float64(e.value) {
				worst, share = entry{e.column, lack}, float64(lack)/float64(e.value)
			}
		}
		if here == 0 && share >= least || !shape.admits(n) {
			continue
		}
		if count += here; count >= enough {
			return count, placement.Shortfall{}
		}
		if share < least {
			best, least = worst, share
		}
	}
	if best.column < 0 {
		return count, placement.Shortfall{}
	}
	return count, t.shortfall(best.column, best.value)
}

func (t *Table) shortfall(column int, value int64) placement.Shortfall {
	name := t.columns[column].name
	return placement.Shortfall{Resource: name, Amount: amount{name, value}.quantity()}
}
