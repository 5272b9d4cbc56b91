// Package revisions hands delivery the manifest that a binding pins.
//
// That is nearly always the source as it stands, so it lives in memory and the
// scheduler offers it again after a restart. Only a revision that must outlive
// its source's edit is written to the hub, as a ControllerRevision.
package revisions

import (
	"context"
	"fmt"
	"maps"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/render"
)

// Store holds the live revisions of every binding.
type Store struct {
	client    client.Client
	listeners []func(key types.NamespacedName)

	mu       sync.RWMutex
	bindings map[types.NamespacedName]*history
}

type history struct {
	manifests map[string]render.Manifest
	// kept is the revision that has been settled on the hub: saved, or found to be lost.
	kept string
}

// NewStore returns an empty store.
func NewStore(c client.Client) *Store {
	return &Store{client: c, bindings: map[types.NamespacedName]*history{}}
}

// OnArrival has listen called when the revision that a binding pins becomes available.
func (s *Store) OnArrival(listen func(key types.NamespacedName)) {
	s.listeners = append(s.listeners, listen)
}

// Get returns one revision of a binding.
func (s *Store) Get(key types.NamespacedName, revision string) (manifest render.Manifest, found bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if h := s.bindings[key]; h != nil {
		manifest, found = h.manifests[revision]
	}
	return manifest, found
}

// Offer adds a manifest, and drops all others but the pinned one.
func (s *Store) Offer(key types.NamespacedName, manifest render.Manifest, pinned string) {
	s.mu.Lock()
	h := s.history(key)
	_, had := h.manifests[manifest.Revision]
	maps.DeleteFunc(h.manifests, func(revision string, _ render.Manifest) bool { return revision != pinned })
	h.manifests[manifest.Revision] = manifest
	s.mu.Unlock()
	if !had && manifest.Revision == pinned {
		for _, listen := range s.listeners {
			listen(key)
		}
	}
}

// Forget drops a binding's revisions. The hub collects its ControllerRevisions.
func (s *Store) Forget(key types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.bindings, key)
}

func (s *Store) history(key types.NamespacedName) *history {
	if s.bindings[key] == nil {
		s.bindings[key] = &history{manifests: map[string]render.Manifest{}}
	}
	return s.bindings[key]
}

// Kept returns the revision of a binding that is settled on the hub, if any.
func (s *Store) Kept(key types.NamespacedName) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if h := s.bindings[key]; h != nil {
		return h.kept
	}
	return ""
}

// Keep makes one revision of a binding outlast a restart, in place of any other,
// and brings it back after one. The empty revision keeps none.
func (s *Store) Keep(ctx context.Context, binding *v1alpha1.ResourceBinding, revision string) error {
	key := client.ObjectKeyFromObject(binding)
	kept := s.Kept(key)
	if kept == revision {
		return nil
	}
	if kept != "" {
		if err := s.client.Delete(ctx, record(binding, kept)); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting revision %s: %w", kept, err)
		}
	}
	if revision != "" {
		if err := s.settle(ctx, binding, revision); err != nil {
			return fmt.Errorf("keeping revision %s: %w", revision, err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history(key).kept = revision
	return nil
}

// Supersede deletes what an earlier manager may have kept of a binding's revision,
// once the binding has moved on. A revision that this store knows is Keep's to delete.
func (s *Store) Supersede(ctx context.Context, binding *v1alpha1.ResourceBinding) error {
	revision := binding.Spec.Revision
	if _, known := s.Get(client.ObjectKeyFromObject(binding), revision); known || revision == "" {
		return nil
	}
	return client.IgnoreNotFound(s.client.Delete(ctx, record(binding, revision)))
}

func (s *Store) settle(ctx context.Context, binding *v1alpha1.ResourceBinding, revision string) error {
	key, saved := client.ObjectKeyFromObject(binding), record(binding, revision)
	if manifest, found := s.Get(key, revision); found {
		saved.Data = runtime.RawExtension{Raw: manifest.JSON}
		return client.IgnoreAlreadyExists(s.client.Create(ctx, saved))
	}
	if err := s.client.Get(ctx, client.ObjectKeyFromObject(saved), saved); err != nil {
		return client.IgnoreNotFound(err)
	}
	object, err := render.Manifest{JSON: saved.Data.Raw, Revision: revision}.Object()
	if err != nil {
		return err
	}
	// Tenants can write ControllerRevisions. One that has been tampered with has another hash.
	manifest, err := render.NewManifest(object)
	if err == nil && manifest.Revision == revision {
		s.Offer(key, manifest, revision)
	}
	return err
}

func record(binding *v1alpha1.ResourceBinding, revision string) *appsv1.ControllerRevision {
	return &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: binding.Namespace,
			Name:      binding.Name + "-" + revision,
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: v1alpha1.GroupVersion.String(), Kind: "ResourceBinding", Name: binding.Name, UID: binding.UID, Controller: new(true),
			}},
		},
		Revision: binding.Generation,
	}
}
