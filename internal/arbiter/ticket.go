package arbiter

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Ticket is a demand's place in the order of rulings.
type Ticket struct {
	Key      types.NamespacedName
	Priority int32
	Created  time.Time
}

// Compare is a total order: by priority, then age, then name.
func (t Ticket) Compare(other Ticket) int {
	return cmp.Or(
		cmp.Compare(other.Priority, t.Priority),
		t.Created.Compare(other.Created),
		cmp.Compare(t.Key.Namespace, other.Key.Namespace),
		cmp.Compare(t.Key.Name, other.Key.Name),
	)
}

// Ticket returns a key's. Any goroutine may call it.
func (a *Arbiter) Ticket(key types.NamespacedName) Ticket {
	t := Ticket{Key: key}
	if demand, _ := a.Catalog.Demand(key); demand != nil {
		t.Created = demand.Object.GetCreationTimestamp().Time
		t.Priority, _ = a.Priority(demand, a.Hub.Bindings.Get(key))
	}
	return t
}
