package capacity

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// A reservation charges a table for replicas that are decided and not yet seen.
// Each gets a seat on the node where kube-scheduler is likely to put it, and
// gives the seat up when its pod shows, so that it is never counted twice.
type reservation struct {
	key   types.NamespacedName
	owner Owner
	// shape is declared with the member's defaults.
	declared, shape *Shape
	footprint       footprint

	// Of the replicas that it wants, some have been made as pods, and some of those seen on nodes.
	want, made, seen int32
	// unmade is how many the namespace's usage is charged for.
	unmade           int32
	seated, unseated int32
	// seats may hold zeros. order has its keys, and the last to be taken are the first to be given up.
	seats map[*node]int32
	order []*node
}

// fulfilledBy leaves out the smaller pods of an earlier revision: those that will replace
// them need room of their own. A pod that is older than a member's defaults will do.
func (r *reservation) fulfilledBy(p *Pod) bool {
	return !p.terminating && p.takes(r.shape.ports) && (covers(p.requests, r.declared.requests) || covers(p.requests, r.shape.requests))
}

// reserve sets how many replicas a binding has here.
func (t *Table) reserve(key types.NamespacedName, owner Owner, shape *Shape, want int32) (freed bool) {
	r := t.claims[key]
	if r != nil && (want == 0 || r.owner != owner || !r.declared.equal(shape)) {
		t.cancel(r)
		r, freed = nil, true
	}
	if want == 0 {
		return freed
	}
	tn, fresh := t.tenant(owner), r == nil
	if fresh {
		r = &reservation{key: key, owner: owner, declared: shape, shape: t.admit(owner.Namespace, shape), seats: map[*node]int32{}}
		r.footprint = t.footprint(&r.shape.load)
		t.claims[key], tn.claims = r, append(tn.claims, r)
	}
	freed = freed || want < r.want
	r.want = want
	if _, uncredited := t.uncredited[tn]; fresh || uncredited || len(tn.claims) > 1 {
		t.credit(tn)
	}
	t.rebook(r, nil)
	t.seat(r)
	return freed
}

func (t *Table) cancel(r *reservation) {
	r.want = 0
	t.rebook(r, nil)
	t.release(r.footprint.entries)
	delete(t.claims, r.key)
	tn := t.tenants[r.owner]
	if tn.claims = slices.DeleteFunc(tn.claims, func(other *reservation) bool { return other == r }); len(tn.claims) > 0 {
		insert(&t.uncredited, tn, struct{}{})
	}
	t.tidyTenant(r.owner)
}

// readmit makes some reservations again, since the member's defaults have changed. Any shape may now fit better.
func (t *Table) readmit(concerned func(*reservation) bool) (freed bool) {
	for _, r := range slices.Collect(maps.Values(t.claims)) {
		if want := r.want; r.declared.pod != nil && concerned(r) {
			t.cancel(r)
			t.reserve(r.key, r.owner, r.declared, want)
			t.unsound = true // They were seated in the map's order.
		}
	}
	return true
}

// credit counts a tenant's pods towards its reservations afresh.
func (t *Table) credit(tn *tenant) {
	pods, several := slices.Collect(maps.Keys(tn.pods)), len(tn.claims) > 1
	if several {
		slices.SortFunc(pods, func(a, b *Pod) int { return cmp.Compare(a.key.Name, b.key.Name) })
		slices.SortFunc(tn.claims, func(a, b *reservation) int { return cmp.Compare(a.key.Name, b.key.Name) })
	}
	seen := match(tn.claims, slices.DeleteFunc(slices.Clone(pods), func(p *Pod) bool { return p.node == "" }))
	made := match(tn.claims, pods)
	_, missedEvents := t.uncredited[tn]
	for i, r := range tn.claims {
		r.seen, r.made = seen[i], made[i]
		t.rebook(r, nil)
		t.unsound = t.unsound || several && r.unseated > 0 || missedEvents && r.seen < r.want
	}
	delete(t.uncredited, tn)
}

// match uses up some pods, and returns how many fulfil each reservation. Where there
// are several, a pod fulfils only one: that of its very size, if that lacks any.
func match(claims []*reservation, pods []*Pod) []int32 {
	counts := make([]int32, len(claims))
	for _, exactly := range []bool{true, false} {
		for i, r := range claims {
			pods = slices.DeleteFunc(pods, func(p *Pod) bool {
				if len(claims) > 1 && counts[i] == r.want || !r.fulfilledBy(p) || exactly && !covers(r.shape.requests, p.requests) {
					return false
				}
				counts[i]++
				return true
			})
		}
	}
	return counts
}

// rebook brings a reservation's charge in line with the replicas still unseen.
// near is the node on which one of its pods has just come or gone, if any.
func (t *Table) rebook(r *reservation, near *node) {
	unmade := max(0, r.want-r.made)
	t.usage.add(r.owner.Namespace, &r.shape.load, unmade-r.unmade)
	r.unmade = unmade

	unseen := max(0, r.want-r.seen)
	if unseen > 0 {
		t.awaited[r] = struct{}{}
	} else {
		delete(t.awaited, r)
	}
	excess := r.seated + r.unseated - unseen
	if excess < 0 {
		t.unseat(r, -excess)
		if near != nil && r.shape.admits(near) {
			t.sit(r, near, min(-excess, near.room(r.footprint)))
		}
		t.unsound = t.unsound || near != nil && r.unseated > 0
		return
	}
	stand := func(n *node) {
		count := min(excess, r.seats[n])
		t.sit(r, n, -count)
		t.unseat(r, -count)
		excess -= count
	}
	stand(near)
	// A pod that has landed elsewhere may be in the domain of a seat that stays.
	t.unsound = t.unsound || near != nil && excess > 0 && r.shape.keepsApart() && r.seen < r.want
	dropped := min(excess, r.unseated)
	t.unseat(r, -dropped)
	for excess -= dropped; excess > 0; {
		last := r.order[len(r.order)-1]
		if stand(last); r.seats[last] == 0 {
			delete(r.seats, last)
			r.order = r.order[:len(r.order)-1]
		}
	}
	if r.seated == 0 && len(r.order) > 0 {
		r.seats, r.order = map[*node]int32{}, nil
	}
}

// unseat adds to a reservation's replicas that have no seat.
func (t *Table) unseat(r *reservation, count int32) {
	r.unseated += count
	t.displaced += int64(count)
	t.homeless.add(r.footprint.entries, int64(count))
}

// sit gives unseated replicas seats on a node, or with a negative count takes them away.
func (t *Table) sit(r *reservation, n *node, count int32) {
	if count == 0 {
		return
	}
	if _, listed := r.seats[n]; !listed {
		r.order = append(r.order, n)
	}
	r.seats[n] += count
	r.seated += count
	n.seats += count
	t.occupy(n, r.footprint, count)
	if t.unseat(r, -count); n.tier == planned {
		t.displaced += int64(count)
	}
}

// seat finds seats for a reservation's unseated replicas.
func (t *Table) seat(r *reservation) {
	if r.unseated == 0 {
		return
	}
	s := t.search(r.shape, r.footprint)
	var present map[*node]int32
	if len(s.rules) > 0 {
		present = maps.Clone(r.seats)
		for p := range t.podsOf(r.owner) {
			if r.fulfilledBy(p) {
				present[p.on]++
			}
		}
	}
	s.deal(r.unseated, present, func(n *node, count int32) { t.sit(r, n, count) })
}

// reseat deals all seats again, the hardest to place first.
func (t *Table) reseat() {
	t.unsound = false
	var waiting []*reservation
	for r := range t.awaited {
		for _, n := range r.order {
			t.sit(r, n, -r.seats[n])
		}
		if r.unseated > 0 {
			r.seats, r.order = map[*node]int32{}, nil
			waiting = append(waiting, r)
		}
	}
	slices.SortFunc(waiting, func(a, b *reservation) int {
		return cmp.Or(t.harder(a.footprint, b.footprint), cmp.Compare(a.key.Namespace, b.key.Namespace), cmp.Compare(a.key.Name, b.key.Name))
	})
	for _, r := range waiting {
		t.seat(r)
	}
}
