package capacity

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
)

// Identity names an object in a member.
type Identity struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (i Identity) identity() Identity { return i }

type identified interface{ identity() Identity }

// Shelf holds a table's objects of one kind, other than nodes and pods.
type Shelf[T identified] struct {
	table *Table
	// items are by namespace, and there in the order of their names.
	items map[string][]T
	// changed is told of each change once it is made. What did not or does not exist is nil.
	changed func(namespace string, before, after *T) (freed bool)
}

func newShelf[T identified](t *Table, changed func(namespace string, before, after *T) bool) *Shelf[T] {
	return &Shelf[T]{table: t, items: map[string][]T{}, changed: changed}
}

// Set adds or updates an object.
func (s *Shelf[T]) Set(item T) { s.table.update(func() bool { return s.put(item.identity(), &item) }) }

// Remove removes an object.
func (s *Shelf[T]) Remove(item T) { s.table.update(func() bool { return s.put(item.identity(), nil) }) }

// Replace makes these the only objects.
func (s *Shelf[T]) Replace(items []T) {
	s.table.update(func() (freed bool) {
		listed := make(map[Identity]bool, len(items))
		for _, item := range items {
			listed[item.identity()] = true
			freed = s.put(item.identity(), &item) || freed
		}
		for _, item := range s.all() {
			if !listed[item.identity()] {
				freed = s.put(item.identity(), nil) || freed
			}
		}
		return freed
	})
}

func (s *Shelf[T]) find(id Identity) (at int, found bool) {
	return slices.BinarySearchFunc(s.items[id.Namespace], id.Name, func(item T, name string) int { return cmp.Compare(item.identity().Name, name) })
}

func (s *Shelf[T]) put(id Identity, after *T) (freed bool) {
	var before *T
	items := s.items[id.Namespace]
	at, found := s.find(id)
	if found {
		before = new(items[at])
		items = slices.Delete(items, at, at+1)
	}
	if after != nil {
		items = slices.Insert(items, at, *after)
	}
	if s.items[id.Namespace] = items; len(items) == 0 {
		delete(s.items, id.Namespace)
	}
	return !equality.Semantic.DeepEqual(before, after) && s.changed(id.Namespace, before, after)
}

func (s *Shelf[T]) all() (all []T) {
	for _, namespace := range slices.Sorted(maps.Keys(s.items)) {
		all = append(all, s.items[namespace]...)
	}
	return all
}
