package arbiter

import (
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// specs are bindings' specs by their keys. The specs are never changed.
type specs = map[types.NamespacedName]*v1alpha1.ResourceBindingSpec

// books has each binding's latest spec, written yet or not.
type books struct {
	mu         *sync.RWMutex
	namespaces map[string]specs
	// nominees have a nomination, and evicting have evictions.
	nominees, evicting specs
	// holders have a cluster. They are by priority.
	holders map[int32]specs
	// sizes are those that the specs record, which are dear to compile.
	sizes map[types.NamespacedName]size
	// usages are by namespace, and there by the key of a bound.
	usages map[string]map[corev1.ResourceName]*usage
}

func newBooks() books {
	return books{
		mu: &sync.RWMutex{}, namespaces: map[string]specs{}, nominees: specs{}, evicting: specs{}, holders: map[int32]specs{},
		sizes: map[types.NamespacedName]size{}, usages: map[string]map[corev1.ResourceName]*usage{},
	}
}

// set records a spec and its size, or with nil that there is none.
func (b books) set(key types.NamespacedName, spec *v1alpha1.ResourceBindingSpec, z size) {
	b.mu.Lock()
	defer b.mu.Unlock()
	index := func(into specs, belongs bool) {
		if into[key] = spec; !belongs {
			delete(into, key)
		}
	}
	if b.namespaces[key.Namespace] == nil {
		b.namespaces[key.Namespace] = specs{}
	}
	if index(b.namespaces[key.Namespace], spec != nil); len(b.namespaces[key.Namespace]) == 0 {
		delete(b.namespaces, key.Namespace)
		delete(b.usages, key.Namespace)
	}
	for _, u := range b.usages[key.Namespace] {
		u.stale.Insert(key)
	}
	if b.sizes[key] = z; spec == nil {
		delete(b.sizes, key)
	}
	index(b.nominees, spec != nil && spec.Nomination != nil)
	index(b.evicting, spec != nil && len(spec.Evictions) > 0)
	b.rank(key, spec)
}

// rank files a binding among the holders of its priority, if it is one.
func (b books) rank(key types.NamespacedName, spec *v1alpha1.ResourceBindingSpec) {
	for priority, peers := range b.holders {
		if delete(peers, key); len(peers) == 0 {
			delete(b.holders, priority)
		}
	}
	if spec == nil || len(spec.Clusters) == 0 {
		return
	}
	if b.holders[spec.Priority] == nil {
		b.holders[spec.Priority] = specs{}
	}
	b.holders[spec.Priority][key] = spec
}

func (b books) get(key types.NamespacedName) *v1alpha1.ResourceBindingSpec {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.namespaces[key.Namespace][key]
}

func (b books) size(key types.NamespacedName) size {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.sizes[key]
}

// read returns a copy of one of the books' indexes.
func (b books) read(index specs) specs {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if len(index) == 0 {
		return nil
	}
	return maps.Clone(index)
}

// in returns those of one namespace.
func (b books) in(namespace string) specs {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return maps.Clone(b.namespaces[namespace])
}

// below returns the holders that are less urgent than some priority.
func (b books) below(priority int32) specs {
	b.mu.RLock()
	defer b.mu.RUnlock()
	all := specs{}
	for theirs, peers := range b.holders {
		if theirs < priority {
			maps.Copy(all, peers)
		}
	}
	return all
}
