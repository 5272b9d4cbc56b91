package capacity

import (
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A hold keeps room on one node for a binding, even while others' pods still
// fill it. As those go, what they free is never free for anyone else.
type hold struct {
	node     *node
	seat     v1alpha1.Seat
	requests []entry
}

// hold replaces a binding's holds with those of its seats that are in this cluster.
func (t *Table) hold(key types.NamespacedName, seats []v1alpha1.Seat) (freed bool) {
	before := t.holds[key]
	same := len(before) == len(seats)
	for i := 0; same && i < len(seats); i++ {
		same = equality.Semantic.DeepEqual(before[i].seat, seats[i])
	}
	if same {
		return false
	}
	delete(t.holds, key)
	for _, seat := range seats {
		h := hold{t.node(seat.Node), seat, t.entries(amounts(seat.Requests), +1)}
		h.node.holds++
		h.node.free.add(h.requests, -1)
		t.unsound = t.unsound || h.node.seats > 0
		t.holds[key] = append(t.holds[key], h)
	}
	for _, h := range before {
		h.node.holds--
		h.node.free.add(h.requests, +1)
		t.entries(amounts(h.seat.Requests), -1)
		t.tidyNode(h.node.name)
	}
	return len(before) > 0
}
