package capacity

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A tier is the nodes that take pods on the same terms.
type tier uint8

const (
	closed   tier = iota // not ready, or known only from the pods on it
	open                 // for any pod
	cordoned             // for pods that tolerate it
	planned              // under the ceiling, and not there yet
	tiers
)

// node is a row of a table. One that pods name before it is seen has no object, and nor has "", where unbound pods are.
type node struct {
	Node
	name    string
	row     int
	entries []entry // of allocatable
	taken   vector  // by pods and seats
	free    vector  // allocatable, less what is taken or held
	ports   map[v1alpha1.HostPort]int32
	pods    int
	holds   int
	seats   int32
}

func (n *node) label(key string) (value string, labelled bool) {
	if n.tier == planned && key == corev1.LabelHostname {
		return n.name, true
	}
	value, labelled = n.object.Labels[key]
	return value, labelled
}

// clashes counts the uses of the node's ports that are in the way of some others.
func (n *node) clashes(ports []v1alpha1.HostPort) (uses int32) {
	if len(ports) == 0 {
		return 0
	}
	for port, count := range n.ports {
		if clashes(port, ports) {
			uses += count
		}
	}
	return uses
}

// A footprint is what a pod takes of a node, ready to be charged in one table.
type footprint struct {
	entries []entry
	ports   []v1alpha1.HostPort
}

func (t *Table) footprint(l *load) footprint { return footprint{t.entries(l.requests), l.ports} }

// room counts the pods of a footprint that there is room for.
func (n *node) room(f footprint) int32 {
	count := fits(n.free, f.entries)
	if count == 0 || len(f.ports) == 0 {
		return count
	}
	return 1 - min(1, n.clashes(f.ports))
}

// block takes room on a node without counting it in any total, or with a negative count gives it back.
func (n *node) block(f footprint, count int32) {
	n.free.add(f.entries, -int64(count))
	for _, port := range f.ports {
		if n.ports == nil {
			n.ports = map[v1alpha1.HostPort]int32{}
		}
		if n.ports[port] += count; n.ports[port] == 0 {
			delete(n.ports, port)
		}
	}
}

// occupy is block for pods and seats, which the totals bear.
func (t *Table) occupy(n *node, f footprint, count int32) {
	n.block(f, count)
	n.taken.add(f.entries, int64(count))
	t.totals[n.tier].taken.add(f.entries, int64(count))
}

func (t *Table) node(name string) *node {
	if t.nodes[name] == nil {
		t.nodes[name] = &node{name: name}
	}
	return t.nodes[name]
}

func (t *Table) tidyNode(n *node) {
	if n.object == nil && n.pods == 0 && n.holds == 0 {
		delete(t.nodes, n.name)
	}
}

// SetNode adds or updates a node. Most updates are heartbeats, of which nobody is told.
func (t *Table) SetNode(n Node) {
	t.mu.Lock()
	known := t.nodes[n.object.Name]
	same := known != nil && known.equal(n)
	t.mu.Unlock()
	if !same {
		t.update(func() bool { return t.setNode(n.object.Name, n) })
	}
}

// RemoveNode removes a node.
func (t *Table) RemoveNode(n Node) { t.update(func() bool { return t.setNode(n.object.Name, Node{}) }) }

// ReplaceNodes makes these the only nodes.
func (t *Table) ReplaceNodes(nodes []Node) {
	t.update(func() bool {
		listed := make(map[string]bool, len(nodes))
		for _, n := range nodes {
			listed[n.object.Name] = true
			t.setNode(n.object.Name, n)
		}
		for name, n := range t.nodes {
			if !listed[name] && n.tier != planned {
				t.setNode(name, Node{})
			}
		}
		return true
	})
}

func (t *Table) setNode(name string, next Node) (changed bool) {
	n := t.node(name)
	defer t.tidyNode(n)
	if n.equal(next) {
		return false
	}
	t.become(n, next)
	t.arranged = false
	return true
}

// become changes what a node is, and keeps all that is on it.
func (t *Table) become(n *node, next Node) {
	t.countNode(n, -1)
	t.release(n.entries)
	n.Node, n.entries = next, t.entries(next.allocatable)
	t.countNode(n, +1)
	t.unsound = true
}

func (t *Table) countNode(n *node, sign int64) {
	n.free.add(n.entries, sign)
	t.totals[n.tier].allocatable.add(n.entries, sign)
	for column, value := range n.taken {
		t.totals[n.tier].taken.add([]entry{{column, value}}, sign)
	}
	switch n.tier {
	case open, cordoned:
		t.ready += int32(sign)
	case planned:
		t.displaced += sign * int64(n.seats)
	}
}
