package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// Vacate and Bind stand in for a member in a simulation: they do to a restored
// table what its controllers and kube-scheduler would do about a binding's claim.

// A pretence is a change that they have made, with the pod that was there before it, if any.
type pretence struct {
	key    types.NamespacedName
	before *Pod
}

// Rewind undoes all that Vacate and Bind have done to a table. Its seats are dealt again, as a restored table's are.
func (t *Table) Rewind() {
	t.update(func() bool {
		for _, p := range slices.Backward(t.pretences) {
			if t.removePod(t.pods[p.key]); p.before != nil {
				t.setPod(p.before)
			}
		}
		t.pretences, t.unsound = nil, true
		return true
	})
}

// Vacate removes an owner's pods that are doomed, that have no node, or that the claim does not want.
func (l *Ledger) Vacate(cluster string, owner Owner, doomed func(types.UID) bool) {
	t := l.table(cluster)
	if t == nil {
		return
	}
	t.update(func() (freed bool) {
		var kept []*Pod
		all := inOrderOfStaying(slices.Collect(maps.Keys(t.podsOf(owner))))
		if tn := t.tenants[owner]; tn != nil {
			kept = slices.DeleteFunc(slices.Clone(all), func(p *Pod) bool { return p.node == "" || doomed(p.uid) })
			kept = wanted(tn.claims, kept)
		}
		stays := make(map[*Pod]bool, len(kept))
		for _, p := range kept {
			stays[p] = true
		}
		for _, p := range all {
			if !stays[p] {
				freed, t.pretences = t.removePod(p), append(t.pretences, pretence{p.key, p})
			}
		}
		return freed
	})
}

// inOrderOfStaying sorts last what a controller gives up first: a StatefulSet
// its highest ordinals, and any other the pods that share a node.
func inOrderOfStaying(pods []*Pod) []*Pod {
	slices.SortFunc(pods, func(a, b *Pod) int {
		return cmp.Or(cmp.Compare(len(a.key.Name), len(b.key.Name)), cmp.Compare(a.key.Name, b.key.Name))
	})
	onNode, neighbours := map[string]int{}, map[*Pod]int{}
	for _, p := range pods {
		if p.owner.Kind != "StatefulSet" {
			neighbours[p] = onNode[p.node]
			onNode[p.node]++
		}
	}
	slices.SortStableFunc(pods, func(a, b *Pod) int { return cmp.Compare(neighbours[a], neighbours[b]) })
	return pods
}

// wanted returns the first of some pods that some reservations have a use for.
func wanted(claims []*reservation, pods []*Pod) []*Pod {
	counts := map[*reservation]int32{}
	return slices.DeleteFunc(pods, func(p *Pod) bool {
		var best *reservation
		for _, r := range claims {
			if counts[r] < r.want && r.fulfilledBy(p) && (best == nil || covers(r.shape.requests, best.shape.requests)) {
				best = r
			}
		}
		counts[best]++
		return best == nil
	})
}

// Bind turns a binding's seats into pods of an owner. Seats on nodes that have yet
// to be added stay seats. No two calls for one binding and member may have the same batch.
func (l *Ledger) Bind(cluster string, key types.NamespacedName, owner Owner, batch int64) {
	l.mu.RLock()
	t, parts := l.tables[cluster], len(l.claims[key].Pods[cluster])
	l.mu.RUnlock()
	if t == nil {
		return
	}
	t.update(func() bool {
		t.settle()
		var pods []*Pod
		for part := range parts {
			r := cmp.Or(t.claims[partKey(key, part)], &reservation{})
			for _, n := range r.order {
				for i := int32(0); i < r.seats[n] && n.tier != planned; i++ {
					name := fmt.Sprintf("%s#%d-%d", key, batch, len(pods))
					pods = append(pods, &Pod{
						load: r.shape.load, key: types.NamespacedName{Namespace: owner.Namespace, Name: name}, uid: types.UID(name), owner: owner, node: n.name,
					})
				}
			}
		}
		for _, p := range pods {
			t.pretences = append(t.pretences, pretence{p.key, t.pods[p.key]})
			t.setPod(p)
		}
		return false
	})
}
