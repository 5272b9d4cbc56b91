// Package capacity knows the room on every node of the fleet: allocatable, less
// the pods seen there, less the replicas that are decided and not yet seen.
// All of it derives from bindings and members' watches, so a restart rebuilds it.
package capacity

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/internal/placement"
)

// Claim is the room that one binding has been given.
type Claim struct {
	Owner Owner
	Shape *Shape
	// Replicas is by member, and includes those that are leaving.
	Replicas map[string]int32
}

// Ledger holds every binding's claim, and charges it to the members' tables.
type Ledger struct {
	mu        sync.RWMutex
	tables    map[string]*Table
	claims    map[types.NamespacedName]Claim
	listeners []func(cluster string, freed bool)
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
		for key, claim := range l.claims {
			table.reserve(key, claim.Owner, claim.Shape, claim.Replicas[cluster])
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
	charge := func(cluster string) {
		if table := l.tables[cluster]; table != nil {
			table.update(func() bool { return table.reserve(key, claim.Owner, claim.Shape, claim.Replicas[cluster]) })
		}
	}
	for cluster := range l.claims[key].Replicas {
		if _, stays := claim.Replicas[cluster]; !stays {
			charge(cluster)
		}
	}
	for cluster := range claim.Replicas {
		charge(cluster)
	}
	if l.claims[key] = claim; len(claim.Replicas) == 0 {
		delete(l.claims, key)
	}
}

// Room returns what a member can hold of a binding's replicas, counting no
// further than limit. It is not known while the member has no table.
func (l *Ledger) Room(cluster string, key types.NamespacedName, owner Owner, shape *Shape, limit int32) (room placement.Room, known bool) {
	l.mu.RLock()
	table := l.tables[cluster]
	l.mu.RUnlock()
	if table == nil {
		return room, false
	}
	return table.room(key, owner, shape, max(limit, 1)), true
}
