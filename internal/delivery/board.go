package delivery

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
)

// Observation is the state of one copy, as found under one generation of its binding.
type Observation struct {
	Binding    types.UID
	Generation int64

	// Observation's State may be any CopyState here.
	interpreter.Observation
	// Current is set when the copy is intact and of the binding's own revision.
	Current bool
	// Started is set once the copy has been delivered, whatever has become of it since.
	Started bool
	// HeldBy is set in the state Held.
	HeldBy string
}

// Describes reports whether the observation was made under the binding as it is now.
func (o Observation) Describes(binding *v1alpha1.ResourceBinding) bool {
	return binding != nil && o.Binding == binding.UID && o.Generation == binding.Generation
}

// Board is where the members' workers post what they find. It lives in memory,
// so that a move need not wait for status to be written.
type Board struct {
	mu        sync.RWMutex
	posts     map[post]Observation
	listeners []func(key types.NamespacedName)
}

type post struct {
	binding types.NamespacedName
	cluster string
}

// OnChange has listen called with the binding of each new observation.
func (b *Board) OnChange(listen func(key types.NamespacedName)) {
	b.listeners = append(b.listeners, listen)
}

// Get returns the latest observation, or the zero one.
func (b *Board) Get(key types.NamespacedName, cluster string) Observation {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.posts[post{key, cluster}]
}

// set posts an observation, or with the zero one takes it down.
func (b *Board) set(key types.NamespacedName, cluster string, o Observation) {
	at := post{key, cluster}
	b.mu.Lock()
	changed := b.posts[at] != o
	if b.posts[at] = o; o == (Observation{}) {
		delete(b.posts, at)
	}
	b.mu.Unlock()
	if changed {
		for _, listen := range b.listeners {
			listen(key)
		}
	}
}

// clear takes down all of a member's observations.
func (b *Board) clear(cluster string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for at := range b.posts {
		if at.cluster == cluster {
			delete(b.posts, at)
		}
	}
}
