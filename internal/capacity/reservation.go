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
	return !p.terminating && covers(p.requests, r.shape.requests)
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
		t.tidyTenant(r.owner)
		r, freed = nil, true
	}
	if want == 0 {
		return freed
	}
	if r == nil {
		r = &reservation{key: key, owner: owner, shape: shape, requests: t.entries(shape.requests), seats: map[*node]int32{}}
		t.claims[key] = r
		tn := t.tenant(owner)
		tn.claims = append(tn.claims, r)
		for p := range tn.pods {
			if r.fulfilledBy(p) {
				r.seen++
			}
		}
	}
	freed = freed || want < r.want
	r.want = want
	t.rebook(r, nil)
	t.seat(r)
	return freed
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
	for n := range r.seats {
		if excess == 0 {
			break
		}
		stand(n)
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

// seat puts unseated replicas on the emptiest nodes, as kube-scheduler does by
// default: it lowers them all to one level of remaining room.
func (t *Table) seat(r *reservation) {
	if r.unseated == 0 {
		return
	}
	room := make([]int32, len(t.rows))
	var most int32
	for i, n := range t.rows {
		if r.shape.admits(n) {
			room[i] = fits(n.free, nil, r.requests)
			most = max(most, room[i])
		}
	}
	level := int32(sort.Search(int(most), func(level int) bool {
		var above int64
		for _, count := range room {
			above += int64(max(0, count-int32(level)))
		}
		return above <= int64(r.unseated)
	}))
	for i, n := range t.rows {
		if room[i] > level {
			t.sit(r, n, room[i]-level)
		}
	}
	for i, n := range t.rows {
		if r.unseated > 0 && level > 0 && room[i] >= level {
			t.sit(r, n, 1)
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
