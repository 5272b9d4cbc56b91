package capacity

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/internal/placement"
)

// A trial changes a table for the length of one question, under its lock, and then puts it back.
type trial struct {
	*Table
	namespace string
	moves     []move
	// spent is what the trial has added to its namespace's usage.
	spent []spending
}

// move is some pods that a trial has put on a node, or on none. A negative count takes them off.
type move struct {
	node      *node
	footprint footprint
	count     int32
	held      bool
}

type spending struct {
	load  *load
	count int32
}

// begin starts a trial in which a binding's own replicas, and the room that is held for it, are room.
func (tr *trial) begin(t *Table, key types.NamespacedName, owner Owner) {
	t.mu.Lock()
	t.settle()
	tr.Table, tr.namespace = t, owner.Namespace
	if len(t.holds) > 0 || *t.roll.of(owner.Name) > 0 {
		tr.discount(key, owner)
	}
}

func (tr *trial) discount(key types.NamespacedName, owner Owner) {
	for _, h := range tr.holds[key] {
		tr.move(move{h.node, h.footprint, -1, true})
	}
	tn := tr.tenants[owner]
	if tn == nil {
		return
	}
	for p := range tn.pods {
		tr.remove(p)
	}
	for _, r := range tn.claims {
		if bindingOf(r.key) != key {
			continue
		}
		for n, count := range r.seats {
			tr.move(move{node: n, footprint: r.footprint, count: -count})
		}
		tr.move(move{footprint: r.footprint, count: -r.unseated})
		tr.spend(r.owner.Namespace, &r.shape.load, -r.unmade)
	}
}

func (tr *trial) end() {
	for _, m := range tr.moves {
		m.count = -m.count
		tr.apply(m)
	}
	tr.mu.Unlock()
}

func (tr *trial) move(m move) {
	if m.count != 0 {
		tr.apply(m)
		tr.moves = append(tr.moves, m)
	}
}

func (tr *trial) apply(m move) {
	switch {
	case m.node == nil:
		tr.homeless.add(m.footprint.entries, int64(m.count))
	case m.held:
		m.node.block(m.footprint, m.count)
	default:
		tr.occupy(m.node, m.footprint, m.count)
	}
}

func (tr *trial) spend(namespace string, l *load, count int32) {
	if namespace == tr.namespace && count != 0 {
		tr.spent = append(tr.spent, spending{l, count})
	}
}

func (tr *trial) remove(p *Pod) {
	tr.move(move{node: p.on, footprint: p.footprint, count: -1})
	tr.spend(p.key.Namespace, &p.load, -1)
}

// A batch is one of an object's components, as a trial packs it.
type batch struct {
	search
	wanted int32
	room   placement.Room
	// nodes is where those of its pods that fit have been put.
	nodes map[*node]int32
}

// pack puts each component, the hardest to place first, in the room that those before it have left.
// It stops after one that does not fit.
func (tr *trial) pack(all []Pods, packed func(*batch)) {
	var batches []batch
	for _, pods := range all {
		if pods.Count > 0 {
			shape := tr.admit(tr.namespace, pods.Shape)
			f := tr.footprint(&shape.load)
			defer tr.release(f.entries)
			batches = append(batches, batch{search: tr.search(shape, f), wanted: pods.Count, nodes: map[*node]int32{}})
		}
	}
	slices.SortStableFunc(batches, func(a, b batch) int { return tr.harder(a.footprint, b.footprint) })
	for i := range batches {
		b := &batches[i]
		tr.count(&b.room, &b.search, b.wanted)
		b.deal(b.room.Fits, map[*node]int32{}, func(n *node, count int32) {
			tr.move(move{node: n, footprint: b.footprint, count: count})
			b.nodes[n] += count
		})
		tr.spend(tr.namespace, &b.shape.load, b.room.Fits)
		if packed(b); b.room.Fits < b.wanted {
			return
		}
	}
}

// harder orders pods by how few of them the member would hold if it were empty.
func (t *Table) harder(a, b footprint) int {
	return cmp.Compare(fits(t.totals[open].allocatable, a.entries), fits(t.totals[open].allocatable, b.entries))
}
