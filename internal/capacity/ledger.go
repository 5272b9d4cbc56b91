// Package capacity knows the room on every node of the fleet: allocatable, less
// the pods seen there, less the replicas that are decided and not yet seen.
// All of it derives from bindings and members' watches, so a restart rebuilds it.
package capacity

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// Claim is the room that one binding has been given.
type Claim struct {
	Owner Owner
	// Pods is by member, and includes the replicas that are leaving.
	Pods map[string][]Pods
	// Seats is by member too: room that is being freed for it.
	Seats map[string][]v1alpha1.Seat
}

func (c Claim) appendClusters(names []string) []string {
	return slices.AppendSeq(slices.AppendSeq(names, maps.Keys(c.Pods)), maps.Keys(c.Seats))
}

// Pods is a number of pods of one shape.
type Pods struct {
	Shape *Shape
	Count int32
}

// NewPods compiles some components.
func NewPods(components []v1alpha1.Component) []Pods {
	pods := make([]Pods, len(components))
	for i, c := range components {
		pods[i] = Pods{Shape: NewShape(c.Requirements), Count: c.Replicas}
	}
	return pods
}

// charge brings a table from one claim to the next.
func (t *Table) charge(key types.NamespacedName, owner Owner, before, after []Pods) (freed bool) {
	for i := range max(len(before), len(after)) {
		var pods Pods
		if i < len(after) {
			pods = after[i]
		}
		freed = t.reserve(partKey(key, i), owner, pods.Shape, pods.Count) || freed
	}
	return freed
}

// partKey names the reservation of one of a binding's components.
func partKey(key types.NamespacedName, part int) types.NamespacedName {
	if part > 0 {
		key.Name += "#" + strconv.Itoa(part)
	}
	return key
}

// bindingOf undoes partKey.
func bindingOf(part types.NamespacedName) types.NamespacedName {
	part.Name, _, _ = strings.Cut(part.Name, "#")
	return part
}

// Ledger holds every binding's claim, and charges it to the members' tables.
type Ledger struct {
	mu        sync.RWMutex
	tables    map[string]*Table
	claims    map[types.NamespacedName]Claim
	listeners []func(cluster string, freed bool)
	onStuck   []func(binding types.NamespacedName)
}

// NewLedger returns an empty ledger.
func NewLedger() *Ledger {
	return &Ledger{tables: map[string]*Table{}, claims: map[types.NamespacedName]Claim{}}
}

// OnChange has listen called whenever a member's figures may have changed, with
// freed set if it may have more room. Listeners are added before the ledger is
// used, and must not block or call the ledger.
func (l *Ledger) OnChange(listen func(cluster string, freed bool)) {
	l.listeners = append(l.listeners, listen)
}

// OnUnschedulable has listen called with a binding when kube-scheduler finds no node
// for one of its pods. The same holds for these listeners as for OnChange's.
func (l *Ledger) OnUnschedulable(listen func(binding types.NamespacedName)) {
	l.onStuck = append(l.onStuck, listen)
}

// Attach makes a filled table the member's own, and charges it with every claim.
func (l *Ledger) Attach(cluster string, table *Table) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tables[cluster] = table
	table.update(func() bool {
		table.changed = func(freed bool) {
			for _, listen := range l.listeners {
				listen(cluster, freed)
			}
		}
		table.stuck = func(binding types.NamespacedName) {
			for _, listen := range l.onStuck {
				listen(binding)
			}
		}
		for key, claim := range l.claims {
			table.charge(key, claim.Owner, nil, claim.Pods[cluster])
			table.hold(key, claim.Seats[cluster])
		}
		table.unsound = true // They were seated in the map's order.
		return true
	})
}

// Detach forgets a member's table, if it is still this one. Claims on the member remain.
func (l *Ledger) Detach(cluster string, table *Table) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tables[cluster] == table {
		delete(l.tables, cluster)
	}
}

// Set replaces a binding's claim. The zero Claim releases it.
func (l *Ledger) Set(key types.NamespacedName, claim Claim) {
	l.mu.Lock()
	defer l.mu.Unlock()
	previous := l.claims[key]
	clusters := claim.appendClusters(previous.appendClusters(make([]string, 0, 8)))
	slices.Sort(clusters)
	for _, cluster := range slices.Compact(clusters) {
		if table := l.tables[cluster]; table != nil {
			table.update(func() bool {
				released := table.hold(key, claim.Seats[cluster])
				return table.charge(key, claim.Owner, previous.Pods[cluster], claim.Pods[cluster]) || released
			})
		}
	}
	if l.claims[key] = claim; len(claim.Pods)+len(claim.Seats) == 0 {
		delete(l.claims, key)
	}
}

func (l *Ledger) table(cluster string) *Table {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.tables[cluster]
}

// Sees reports whether a member has pods that are known to be an owner's. Those
// that a custom kind runs by way of other objects look like anyone's.
func (l *Ledger) Sees(cluster string, owner Owner) bool {
	table := l.table(cluster)
	if table == nil {
		return false
	}
	table.mu.Lock()
	defer table.mu.Unlock()
	return len(table.podsOf(owner)) > 0
}

// RoomForAll is Room for an object whose pods must all fit together: one copy or none.
func (l *Ledger) RoomForAll(cluster string, key types.NamespacedName, owner Owner, pods []Pods) (room placement.Room, known bool) {
	table := l.table(cluster)
	if table == nil {
		return room, false
	}
	return table.roomForAll(key, owner, pods), true
}

// Room returns what a member can hold of a binding's replicas, counting no
// further than limit. It is not known while the member has no table.
func (l *Ledger) Room(cluster string, key types.NamespacedName, owner Owner, shape *Shape, limit int32) (room placement.Room, known bool) {
	table := l.table(cluster)
	if table == nil {
		return room, false
	}
	table.room(&room, key, owner, shape, max(limit, 1))
	return room, true
}
