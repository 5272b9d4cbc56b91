package capacity

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A hold keeps room on one node for a binding, even while others' pods still
// fill it. As those go, what they free is never free for anyone else.
type hold struct {
	node      *node
	seat      v1alpha1.Seat
	footprint footprint
}

// hold replaces a binding's holds with those of its seats that are in this cluster.
func (t *Table) hold(key types.NamespacedName, seats []v1alpha1.Seat) (freed bool) {
	before := t.holds[key]
	if slices.EqualFunc(before, seats, func(h hold, seat v1alpha1.Seat) bool { return equality.Semantic.DeepEqual(h.seat, seat) }) {
		return false
	}
	delete(t.holds, key)
	for _, seat := range seats {
		h := hold{t.node(seat.Node), seat, footprint{t.entries(amounts(seat.Requests)), seat.HostPorts}}
		h.node.holds++
		h.node.block(h.footprint, +1)
		t.unsound = t.unsound || h.node.seats > 0
		insert(&t.holds, key, append(t.holds[key], h))
	}
	for _, h := range before {
		h.node.holds--
		h.node.block(h.footprint, -1)
		t.release(h.footprint.entries)
		t.tidyNode(h.node)
	}
	return len(before) > 0
}
