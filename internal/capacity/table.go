package capacity

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Table is the room in one member. Its watches feed it. A pod's event costs constant
// work: whatever takes more is only marked, and done when room is next counted.
type Table struct {
	mu      sync.Mutex
	changed func(freed bool)

	Quotas         *Shelf[Quota]
	LimitRanges    *Shelf[LimitRange]
	RuntimeClasses *Shelf[RuntimeClass]
	Budgets        *Shelf[DisruptionBudget]

	layout
	columns []column
	// scratch spares a count its only allocation.
	scratch  []entry
	limiters []limiter

	nodes       map[string]*node
	groups      []*group
	pods        map[types.NamespacedName]*Pod
	terminating map[*Pod]struct{}
	tenants     map[Owner]*tenant
	claims      map[types.NamespacedName]*reservation
	holds       map[types.NamespacedName][]hold
	usage       usage

	budgetsUnknown bool

	totals [tiers]struct{ allocatable, taken vector }
	// homeless is what the reserved replicas request that have no seat.
	homeless vector
	ready    int32
	// displaced counts the reserved replicas without a seat on a node that exists.
	displaced int64

	uncredited map[*tenant]struct{} // whose pods must be matched with their reservations again
	unsound    bool                 // seats must be dealt again
}

// NewTable returns an empty table.
func NewTable() *Table {
	t := &Table{
		changed:     func(bool) {},
		nodes:       map[string]*node{},
		pods:        map[types.NamespacedName]*Pod{},
		terminating: map[*Pod]struct{}{},
		tenants:     map[Owner]*tenant{},
		claims:      map[types.NamespacedName]*reservation{},
		holds:       map[types.NamespacedName][]hold{},
		usage:       usage{},
		uncredited:  map[*tenant]struct{}{},
	}
	t.Quotas = newShelf(t, func(_ string, before, _ *Quota) bool { return before != nil })
	t.LimitRanges = newShelf(t, func(namespace string, _, _ *LimitRange) bool {
		return t.readmit(func(r *reservation) bool { return r.owner.Namespace == namespace })
	})
	t.RuntimeClasses = newShelf(t, func(string, *RuntimeClass, *RuntimeClass) bool {
		return t.readmit(func(r *reservation) bool { return r.declared.requirements.Stated.RuntimeClassName != "" })
	})
	t.Budgets = newShelf(t, budgetLoosened)
	t.limiters = []limiter{rangeLimiter{t.LimitRanges}, quotaLimiter{t.Quotas, t.usage}}
	return t
}

// update makes a change, and reports it once the lock is released.
func (t *Table) update(change func() (freed bool)) {
	t.mu.Lock()
	freed := change()
	t.unsound = t.unsound || freed && t.displaced > 0
	changed := t.changed
	t.mu.Unlock()
	changed(freed)
}

// settle does the work that events have put off.
func (t *Table) settle() {
	t.arrange()
	if len(t.uncredited) > 0 {
		for tn := range t.uncredited {
			t.credit(tn)
		}
		clear(t.uncredited)
	}
	if t.unsound {
		t.reseat()
	}
}

// Summary is a member's totals.
type Summary struct {
	ReadyNodes int32
	// Allocatable and Allocated have the same keys.
	Allocatable, Allocated corev1.ResourceList
}

// Summary returns the totals over the nodes that are ready and not cordoned.
// Allocated includes reservations, but for those that wait for a new node.
func (t *Table) Summary() Summary {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.settle()
	s := Summary{ReadyNodes: t.ready, Allocatable: corev1.ResourceList{}, Allocated: corev1.ResourceList{}}
	for at, c := range t.columns {
		if allocatable := t.totals[open].allocatable.at(at); allocatable > 0 {
			s.Allocatable[c.name] = amount{c.name, allocatable}.quantity()
			s.Allocated[c.name] = amount{c.name, t.totals[open].taken.at(at) + t.homeless.at(at)}.quantity()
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
