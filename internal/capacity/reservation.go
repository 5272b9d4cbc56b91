package capacity

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"k8s.io/apimachinery/pkg/types"
)

// A reservation charges a table for replicas that are decided and not yet seen.
// Each gets a seat on the node where kube-scheduler is likely to put it, and
// gives the seat up when its pod shows, so that it is never counted twice.
type reservation struct {
	key      types.NamespacedName
	owner    Owner
	shape    *Shape
	requests []entry

	want, seen int32
	seats      map[*node]int32
	seated     int32
	unseated   int32
}

// fulfilledBy leaves out the smaller pods of an earlier revision: those that
// will replace them need room of their own.
func (r *reservation) fulfilledBy(p *Pod) bool {
	return p.node != "" && !p.terminating && covers(p.requests, r.shape.requests)
}

// reserve sets how many replicas a binding has here.
func (t *Table) reserve(key types.NamespacedName, owner Owner, shape *Shape, want int32) (freed bool) {
	r := t.claims[key]
	if r != nil && (want == 0 || r.owner != owner || r.shape.Exceeds(shape) || shape.Exceeds(r.shape)) {
		r.want = 0
		t.rebook(r, nil)
		delete(t.claims, key)
		tn := t.tenants[r.owner]
		tn.claims = slices.DeleteFunc(tn.claims, func(other *reservation) bool { return other == r })
		t.credit(tn, nil)
		t.tidyTenant(r.owner)
		t.entries(r.shape.requests, -1)
		r, freed = nil, true
	}
	if want == 0 {
		return freed
	}
	tn, fresh := t.tenant(owner), r == nil
	if fresh {
		r = &reservation{key: key, owner: owner, shape: shape, requests: t.entries(shape.requests, +1), seats: map[*node]int32{}}
		t.claims[key], tn.claims = r, append(tn.claims, r)
	}
	freed = freed || want < r.want
	if r.want = want; fresh || len(tn.claims) > 1 {
		t.credit(tn, nil)
	}
	t.rebook(r, nil)
	t.seat(r)
	return freed
}

// credit counts a tenant's pods towards its reservations afresh. Where it has
// several, a pod fulfils only one: that of its very size, if that lacks any.
func (t *Table) credit(tn *tenant, near *node) {
	pods := slices.Collect(maps.Keys(tn.pods))
	several := len(tn.claims) > 1
	if several {
		slices.SortFunc(pods, func(a, b *Pod) int { return cmp.Compare(a.key.Name, b.key.Name) })
		slices.SortFunc(tn.claims, func(a, b *reservation) int { return cmp.Compare(a.key.Name, b.key.Name) })
	}
	for _, r := range tn.claims {
		r.seen = 0
	}
	for _, exactly := range []bool{true, false} {
		for _, r := range tn.claims {
			pods = slices.DeleteFunc(pods, func(p *Pod) bool {
				if several && r.seen == r.want || !r.fulfilledBy(p) || exactly && !covers(r.shape.requests, p.requests) {
					return false
				}
				r.seen++
				return true
			})
		}
	}
	for _, r := range tn.claims {
		t.rebook(r, near)
		t.unsound = t.unsound || several && r.unseated > 0
	}
}

// rebook brings a reservation's charge in line with the replicas still unseen.
// near is the node on which one of its pods has just come or gone, if any.
func (t *Table) rebook(r *reservation, near *node) {
	excess := r.seated + r.unseated - max(0, r.want-r.seen)
	t.reserved.add(r.requests, -int64(excess))
	if excess < 0 {
		t.setUnseated(r, r.unseated-excess)
		if near != nil && r.shape.admits(near) {
			t.sit(r, near, min(-excess, fits(near.free, nil, r.requests)))
		}
		t.unsound = t.unsound || near != nil && r.unseated > 0
		return
	}
	stand := func(n *node) {
		if count := min(excess, r.seats[n]); count > 0 {
			t.sit(r, n, -count)
			excess -= count
			t.setUnseated(r, r.unseated-count)
		}
	}
	stand(near)
	dropped := min(excess, r.unseated)
	excess -= dropped
	t.setUnseated(r, r.unseated-dropped)
	if excess > 0 {
		// The last by name go first, as they were seated last.
		for _, n := range slices.SortedFunc(maps.Keys(r.seats), func(a, b *node) int { return cmp.Compare(b.name, a.name) }) {
			stand(n)
		}
	}
}

func (t *Table) setUnseated(r *reservation, count int32) {
	t.unseated += int64(count - r.unseated)
	r.unseated = count
}

// sit gives unseated replicas seats on a node, or with a negative count takes them away.
func (t *Table) sit(r *reservation, n *node, count int32) {
	n.free.add(r.requests, -int64(count))
	n.seats += count
	r.seated += count
	t.setUnseated(r, r.unseated-count)
	if r.seats[n] += count; r.seats[n] == 0 {
		delete(r.seats, n)
	}
}

// seat finds seats for a reservation's unseated replicas.
func (t *Table) seat(r *reservation) {
	if r.unseated > 0 {
		t.deal(r.shape, r.requests, holding{}, r.unseated, func(n *node, count int32) { t.sit(r, n, count) })
	}
}

// deal puts replicas on the emptiest nodes, as kube-scheduler does by default:
// it lowers them all to one level of remaining room.
func (t *Table) deal(shape *Shape, requests []entry, own holding, replicas int32, put func(n *node, count int32)) {
	room := make([]int32, len(t.rows))
	var most int32
	for i, n := range t.rows {
		if shape.admits(n) {
			room[i] = fits(n.free, own.byNode[n], requests)
			most = max(most, room[i])
		}
	}
	level := int32(sort.Search(int(most), func(level int) bool {
		var above int64
		for _, count := range room {
			above += int64(max(0, count-int32(level)))
		}
		return above <= int64(replicas)
	}))
	for i, n := range t.rows {
		if room[i] > level {
			put(n, room[i]-level)
			replicas -= room[i] - level
		}
	}
	for i, n := range t.rows {
		if replicas > 0 && level > 0 && room[i] >= level {
			put(n, 1)
			replicas--
		}
	}
}

// reseat deals all seats again, the hardest to place first, if events have made them unsound.
func (t *Table) reseat() {
	if !t.unsound {
		return
	}
	t.unsound = false
	var waiting []*reservation
	for _, r := range t.claims {
		for n, count := range maps.Clone(r.seats) {
			t.sit(r, n, -count)
		}
		if r.unseated > 0 {
			waiting = append(waiting, r)
		}
	}
	slices.SortFunc(waiting, func(a, b *reservation) int {
		return cmp.Or(
			cmp.Compare(fits(t.allocatable, nil, a.requests), fits(t.allocatable, nil, b.requests)),
			cmp.Compare(a.key.Namespace, b.key.Namespace),
			cmp.Compare(a.key.Name, b.key.Name),
		)
	})
	for _, r := range waiting {
		t.seat(r)
	}
}
