package hub

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Object is a pointer to an API object.
type Object interface {
	comparable
	client.Object
}

// Store is a typed view of one informer that also reads its own writes: what a
// write returned is there at once, so nothing waits for the cache or writes
// twice. The objects are shared, and must not be changed.
type Store[T Object] struct {
	// trim does to what a write returns what the informer does to its objects.
	trim func(T)

	mu        sync.RWMutex
	objects   map[string]map[string]T       // by namespace and name
	ahead     map[types.NamespacedName]bool // from a write that the informer has not shown yet
	version   string                        // of the informer's last event
	listeners []func(before, after T)
}

// NewStore returns an empty store.
func NewStore[T Object]() *Store[T] {
	return &Store[T]{
		trim:    func(object T) { object.SetManagedFields(nil) },
		objects: map[string]map[string]T{},
		ahead:   map[types.NamespacedName]bool{},
	}
}

// OnChange has listen called after each change. before is nil for a new object
// and after for a deleted one. Listeners are added before Follow, and must not block.
func (s *Store[T]) OnChange(listen func(before, after T)) { s.listeners = append(s.listeners, listen) }

// Follow fills the store from the informer of example's kind, and keeps it current.
func (s *Store[T]) Follow(ctx context.Context, informers cache.Informers, example T) error {
	informer, err := informers.GetInformer(ctx, example)
	if err != nil {
		return fmt.Errorf("watching %T: %w", example, err)
	}
	return s.follow(ctx, informer)
}

func (s *Store[T]) follow(ctx context.Context, informer cache.Informer) error {
	registration, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(event any) { s.observe(event, false) },
		UpdateFunc: func(_, event any) { s.observe(event, false) },
		DeleteFunc: func(event any) { s.observe(event, true) },
	})
	if err != nil {
		return err
	}
	if !toolscache.WaitFor(ctx, "", registration.HasSyncedChecker()) {
		return fmt.Errorf("waiting for a cache of the hub: %w", ctx.Err())
	}
	return nil
}

func (s *Store[T]) observe(event any, deleted bool) {
	if tombstone, ok := event.(toolscache.DeletedFinalStateUnknown); ok {
		event = tombstone.Obj
	}
	object, ok := event.(T)
	if !ok {
		return
	}
	s.change(object, func(key types.NamespacedName, stored T) (T, bool) {
		var none T
		s.version = object.GetResourceVersion()
		if deleted && stored != none && stored.GetUID() == object.GetUID() {
			return none, true
		}
		if deleted || s.ahead[key] && Newer(stored.GetResourceVersion(), s.version) {
			return none, false
		}
		delete(s.ahead, key)
		return object, true
	})
}

// Wrote records the object that a write returned.
func (s *Store[T]) Wrote(object T) {
	s.trim(object)
	s.change(object, func(key types.NamespacedName, stored T) (T, bool) {
		var none T
		known := s.version
		if stored != none {
			known = stored.GetResourceVersion()
		}
		if known != "" && !Newer(object.GetResourceVersion(), known) {
			return none, false
		}
		s.ahead[key] = true
		return object, true
	})
}

// Gone records that the hub no longer has the object.
func (s *Store[T]) Gone(object T) {
	s.change(object, func(_ types.NamespacedName, stored T) (none T, changed bool) {
		return none, stored != none && stored.GetUID() == object.GetUID()
	})
}

func (s *Store[T]) change(object T, decide func(key types.NamespacedName, stored T) (next T, changed bool)) {
	var none T
	key := client.ObjectKeyFromObject(object)
	s.mu.Lock()
	named := s.objects[key.Namespace]
	before := named[key.Name]
	after, changed := decide(key, before)
	switch {
	case !changed:
	case after == none:
		delete(s.ahead, key)
		if delete(named, key.Name); len(named) == 0 {
			delete(s.objects, key.Namespace)
		}
	case named == nil:
		s.objects[key.Namespace] = map[string]T{key.Name: after}
	default:
		named[key.Name] = after
	}
	s.mu.Unlock()

	if !changed || before != none && after != none && before.GetResourceVersion() == after.GetResourceVersion() {
		return
	}
	for _, listen := range s.listeners {
		listen(before, after)
	}
}

// Get returns an object, or nil.
func (s *Store[T]) Get(key types.NamespacedName) T {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.objects[key.Namespace][key.Name]
}

// List returns all objects, in no order.
func (s *Store[T]) List() (objects []T) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, named := range s.objects {
		objects = slices.AppendSeq(objects, maps.Values(named))
	}
	return objects
}

// In returns the objects of one namespace, in no order.
func (s *Store[T]) In(namespace string) []T {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Values(s.objects[namespace]))
}

// Newer compares two resource versions of one kind in one cluster. Versions
// that have no order count as newer when they differ.
func Newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return order > 0 || err != nil && a != b
}
