package capacity

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Table is the room in one member. Its watches feed it. A pod's event costs constant
// work: whatever takes more is only marked, and done when room is next counted.
type Table struct {
	// Every decision counts the room in every member, and its time goes on fetching memory. So
	// what a count reads comes first, and the maps there are nil for as long as they can be.
	mu      sync.Mutex
	unsound bool // seats must be dealt again
	// uncredited are the tenants whose pods must be matched with their reservations again.
	uncredited map[*tenant]struct{}
	// governed are the namespaces in which a limiter may have a say.
	governed map[string]struct{}
	holds    map[types.NamespacedName][]hold
	tenants  map[Owner]*tenant
	columns  []column
	// scratch spares a count of few resources its only allocation.
	scratch [6]entry
	layout
	// homeless is what the reserved replicas request that have no seat.
	homeless vector
	totals   [tiers]struct{ allocatable, taken vector }

	Quotas         *Shelf[Quota]
	LimitRanges    *Shelf[LimitRange]
	RuntimeClasses *Shelf[RuntimeClass]
	Budgets        *Shelf[DisruptionBudget]
	budgetsUnknown bool
	limiters       []limiter
	usage          usage

	changed     func(freed bool)
	stuck       func(binding types.NamespacedName)
	nodes       map[string]*node
	groups      []*group
	pods        map[types.NamespacedName]*Pod
	terminating map[*Pod]struct{}
	claims      map[types.NamespacedName]*reservation
	ready       int32
	// awaited are the claims with replicas that are not yet seen. No other has a seat, or needs one.
	awaited map[*reservation]struct{}
	// displaced counts the reserved replicas without a seat on a node that exists.
	displaced int64
	pretences []pretence
	roll      roll
}

// NewTable returns an empty table.
func NewTable() *Table {
	t := &Table{
		changed:     func(bool) {},
		stuck:       func(types.NamespacedName) {},
		nodes:       map[string]*node{},
		pods:        map[types.NamespacedName]*Pod{},
		terminating: map[*Pod]struct{}{},
		tenants:     map[Owner]*tenant{},
		claims:      map[types.NamespacedName]*reservation{},
		awaited:     map[*reservation]struct{}{},
		usage:       usage{},
	}
	t.Quotas = newShelf(t, func(namespace string, before, _ *Quota) bool {
		t.govern(namespace)
		return before != nil
	})
	t.LimitRanges = newShelf(t, func(namespace string, _, _ *LimitRange) bool {
		t.govern(namespace)
		return t.readmit(func(r *reservation) bool { return r.owner.Namespace == namespace })
	})
	t.RuntimeClasses = newShelf(t, func(string, *RuntimeClass, *RuntimeClass) bool {
		return t.readmit(func(r *reservation) bool { return r.declared.requirements.Stated.RuntimeClassName != "" })
	})
	t.Budgets = newShelf(t, budgetLoosened)
	t.limiters = []limiter{rangeLimiter{t.LimitRanges}, quotaLimiter{t.Quotas, t.usage}}
	return t
}

// insert sets a key in a map that may be nil.
func insert[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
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
	if t.uncredited != nil {
		for tn := range t.uncredited {
			t.credit(tn)
		}
		t.uncredited = nil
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
