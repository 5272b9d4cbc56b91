package capacity

import (
	"cmp"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// vector holds an amount of each resource, by a table's columns.
type vector []int64

func (v vector) at(column int) int64 {
	if column < len(v) {
		return v[column]
	}
	return 0
}

// entry is an amount whose resource has been looked up.
type entry struct {
	column int
	value  int64
}

func (v *vector) add(entries []entry, times int64) {
	for _, e := range entries {
		if missing := e.column + 1 - len(*v); missing > 0 {
			*v = append(*v, make(vector, missing)...)
		}
		(*v)[e.column] += e.value * times
	}
}

// column is a resource that something in a table has or asks for. Once nothing
// does, it is zero in every vector, and free for another.
type column struct {
	name corev1.ResourceName
	uses int64
}

// node is a row of a table. One that pods name before it is seen has no object.
type node struct {
	Node
	name  string
	used  vector // by pods
	free  vector // allocatable, less pods and seats
	pods  int
	holds int
	seats int32
}

// Table is the room on the nodes of one member. Its watches feed it, and an event
// costs work in proportion to the one workload that it concerns, at most.
type Table struct {
	Quotas      *Shelf[Quota]
	LimitRanges *Shelf[LimitRange]
	Budgets     *Shelf[DisruptionBudget]

	ceiling *v1alpha1.CapacityCeiling
	mu      sync.Mutex
	changed func(freed bool)

	columns     []column
	rows        []*node // the nodes that exist, by name
	nodes       map[string]*node
	pods        map[types.NamespacedName]*Pod
	tenants     map[Owner]*tenant
	claims      map[types.NamespacedName]*reservation
	holds       map[types.NamespacedName][]hold
	terminating map[*Pod]struct{}

	// Totals over the schedulable nodes, and of all replicas without a pod.
	allocatable, used, reserved vector
	ready                       int32

	unseated int64 // reserved replicas that fit on no node
	unsound  bool  // seats must be dealt again before room is counted
}

// tenant is one owner's pods, and the reservations that they can fulfil.
type tenant struct {
	pods   map[*Pod]struct{}
	claims []*reservation
}

// NewTable returns an empty table.
func NewTable() *Table {
	t := &Table{
		changed:     func(bool) {},
		nodes:       map[string]*node{},
		pods:        map[types.NamespacedName]*Pod{},
		tenants:     map[Owner]*tenant{},
		claims:      map[types.NamespacedName]*reservation{},
		holds:       map[types.NamespacedName][]hold{},
		terminating: map[*Pod]struct{}{},
	}
	t.Quotas = newShelf(t, func(_ string, before, _ *Quota) bool { return before != nil })
	t.LimitRanges = newShelf(t, func(string, *LimitRange, *LimitRange) bool { return true })
	t.Budgets = newShelf(t, budgetLoosened)
	return t
}

// update makes a change, and reports it once the lock is released.
func (t *Table) update(change func() (freed bool)) {
	t.mu.Lock()
	freed := change()
	t.unsound = t.unsound || freed && t.unseated > 0
	changed := t.changed
	t.mu.Unlock()
	changed(freed)
}

// entries looks up some amounts' columns, and adds to the count of their uses.
func (t *Table) entries(amounts []amount, uses int64) []entry {
	out := make([]entry, len(amounts))
	for i, a := range amounts {
		at := slices.IndexFunc(t.columns, func(c column) bool { return c.uses > 0 && c.name == a.name })
		if at < 0 {
			at = slices.IndexFunc(t.columns, func(c column) bool { return c.uses == 0 })
		}
		if at < 0 {
			at, t.columns = len(t.columns), append(t.columns, column{})
		}
		t.columns[at] = column{a.name, t.columns[at].uses + uses}
		out[i] = entry{at, a.value}
	}
	return out
}

func (t *Table) node(name string) *node {
	if t.nodes[name] == nil {
		t.nodes[name] = &node{name: name}
	}
	return t.nodes[name]
}

func (t *Table) tenant(owner Owner) *tenant {
	if t.tenants[owner] == nil {
		t.tenants[owner] = &tenant{pods: map[*Pod]struct{}{}}
	}
	return t.tenants[owner]
}

func (t *Table) tidyTenant(owner Owner) {
	if tn := t.tenants[owner]; len(tn.pods) == 0 && len(tn.claims) == 0 {
		delete(t.tenants, owner)
	}
}

// SetNode adds or updates a node.
func (t *Table) SetNode(n Node) { t.update(func() bool { return t.setNode(n.object.Name, n) }) }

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
		for name := range t.nodes {
			if !listed[name] {
				t.setNode(name, Node{})
			}
		}
		return true
	})
}

func (t *Table) setNode(name string, next Node) (changed bool) {
	n := t.node(name)
	defer t.tidyNode(name)
	if n.ready == next.ready && n.schedulable == next.schedulable &&
		slices.Equal(n.allocatable, next.allocatable) && equality.Semantic.DeepEqual(n.object, next.object) {
		return false
	}
	at, exists := slices.BinarySearchFunc(t.rows, name, func(n *node, name string) int { return cmp.Compare(n.object.Name, name) })
	if !exists {
		t.rows = slices.Insert(t.rows, at, n)
	} else if next.object == nil {
		t.rows = slices.Delete(t.rows, at, at+1)
	}
	t.countNode(n, -1)
	n.Node = next
	t.countNode(n, +1)
	t.unsound = t.unsound || n.seats > 0
	return true
}

func (t *Table) tidyNode(name string) {
	if n := t.nodes[name]; n.object == nil && n.pods == 0 && n.holds == 0 {
		delete(t.nodes, name)
	}
}

func (t *Table) countNode(n *node, sign int64) {
	allocatable := t.entries(n.allocatable, sign)
	n.free.add(allocatable, sign)
	if n.ready {
		t.ready += int32(sign)
	}
	if n.schedulable {
		t.allocatable.add(allocatable, sign)
		for column, value := range n.used {
			t.used.add([]entry{{column, value}}, sign)
		}
	}
}

// SetPod adds or updates a pod.
func (t *Table) SetPod(p Pod) { t.update(func() bool { return t.setPod(&p) }) }

// RemovePod removes a pod.
func (t *Table) RemovePod(p Pod) { t.update(func() bool { return t.removePod(t.pods[p.key]) }) }

// ReplacePods makes these the only pods.
func (t *Table) ReplacePods(pods []Pod) {
	t.update(func() bool {
		listed := make(map[types.NamespacedName]bool, len(pods))
		for _, p := range pods {
			listed[p.key] = true
			t.setPod(&p)
		}
		for key, p := range t.pods {
			if !listed[key] {
				t.removePod(p)
			}
		}
		return true
	})
}

func (t *Table) setPod(p *Pod) (freed bool) {
	if old := t.pods[p.key]; old != nil {
		if old.uid == p.uid && old.node == p.node && old.owner == p.owner && old.terminating == p.terminating && slices.Equal(old.requests, p.requests) && equality.Semantic.DeepEqual(old.stuck, p.stuck) {
			return false
		}
		freed = old.node != "" && old.node != p.node || p.terminating && !old.terminating || !covers(p.requests, old.requests)
		t.removePod(old)
	}
	if t.pods[p.key] = p; p.terminating {
		t.terminating[p] = struct{}{}
	}
	t.tenant(p.owner).pods[p] = struct{}{}
	t.countPod(p, +1)
	return freed
}

func (t *Table) removePod(p *Pod) (freed bool) {
	if p == nil {
		return false
	}
	delete(t.pods, p.key)
	delete(t.terminating, p)
	delete(t.tenants[p.owner].pods, p)
	t.countPod(p, -1)
	t.tidyTenant(p.owner)
	t.tidyNode(p.node)
	return true
}

func (t *Table) countPod(p *Pod, sign int64) {
	n, requests := t.node(p.node), t.entries(p.requests, sign)
	n.pods += int(sign)
	n.used.add(requests, sign)
	n.free.add(requests, -sign)
	if n.schedulable {
		t.used.add(requests, sign)
	}
	if tn := t.tenants[p.owner]; len(tn.claims) > 1 {
		t.credit(tn, n)
	} else if len(tn.claims) == 1 && tn.claims[0].fulfilledBy(p) {
		tn.claims[0].seen += int32(sign)
		t.rebook(tn.claims[0], n)
	}
	// kube-scheduler has put a pod where a reservation was expected to go.
	t.unsound = t.unsound || n.seats > 0 && slices.ContainsFunc(n.free, func(v int64) bool { return v < 0 })
}

// Summary is a member's totals.
type Summary struct {
	ReadyNodes int32
	// Allocatable and Allocated have the same keys.
	Allocatable, Allocated corev1.ResourceList
}

// Summary returns the totals over the schedulable nodes. Allocated includes reservations.
func (t *Table) Summary() Summary {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := Summary{ReadyNodes: t.ready, Allocatable: corev1.ResourceList{}, Allocated: corev1.ResourceList{}}
	for at, c := range t.columns {
		if allocatable := t.allocatable.at(at); allocatable > 0 {
			s.Allocatable[c.name] = amount{c.name, allocatable}.quantity()
			s.Allocated[c.name] = amount{c.name, t.used.at(at) + t.reserved.at(at)}.quantity()
		}
	}
	return s
}

// ReadyNodes counts the nodes that are ready.
func (t *Table) ReadyNodes() int32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ready
}
