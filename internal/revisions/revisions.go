// Package revisions hands delivery the manifests that a binding pins.
//
// That is nearly always the source as it stands, so it lives in memory and the
// scheduler offers it again after a restart. Only a revision that must outlive
// its source's edit is written to the hub, as a ControllerRevision.
package revisions

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/render"
)

// Pinned returns the revisions that a spec refers to, in order.
func Pinned(spec *v1alpha1.ResourceBindingSpec) []string {
	pinned := []string{spec.Revision}
	if spec.Rollout != nil {
		pinned = append(pinned, spec.Rollout.Stable)
	}
	for _, a := range spec.Clusters {
		pinned = append(pinned, a.Revision)
	}
	slices.Sort(pinned)
	return slices.DeleteFunc(slices.Compact(pinned), func(revision string) bool { return revision == "" })
}

// Store holds the live revisions of every binding.
type Store struct {
	client    client.Client
	listeners []func(key types.NamespacedName)

	mu       sync.RWMutex
	bindings map[types.NamespacedName]*history
}

type history struct {
	manifests map[string]render.Manifest
	// kept are the revisions that have been settled on the hub: saved, or found to be lost.
	kept []string
}

// NewStore returns an empty store.
func NewStore(c client.Client) *Store {
	return &Store{client: c, bindings: map[types.NamespacedName]*history{}}
}

// OnArrival has listen called when a revision that a binding pins becomes available.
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

// Offer adds a manifest, and drops all others but the pinned ones.
func (s *Store) Offer(key types.NamespacedName, manifest render.Manifest, pinned []string) {
	s.mu.Lock()
	h := s.history(key)
	_, had := h.manifests[manifest.Revision]
	maps.DeleteFunc(h.manifests, func(revision string, _ render.Manifest) bool { return !slices.Contains(pinned, revision) })
	h.manifests[manifest.Revision] = manifest
	s.mu.Unlock()
	if !had && slices.Contains(pinned, manifest.Revision) {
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

// Kept returns the revisions of a binding that are settled on the hub. It is shared.
func (s *Store) Kept(key types.NamespacedName) []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if h := s.bindings[key]; h != nil {
		return h.kept
	}
	return nil
}

// Settled reports whether a revision that is not in the store can no longer be expected.
func (s *Store) Settled(key types.NamespacedName, revision string) bool {
	return slices.Contains(s.Kept(key), revision)
}

// Keep makes some revisions of a binding outlast a restart, in place of any
// others, and brings them back after one. Those of a Secret are never written.
func (s *Store) Keep(ctx context.Context, binding *v1alpha1.ResourceBinding, revisions []string) error {
	key := client.ObjectKeyFromObject(binding)
	if target := binding.Spec.Target; target.APIVersion != "v1" || target.Kind != "Secret" {
		if err := s.replace(ctx, binding, s.Kept(key), revisions); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history(key).kept = revisions
	return nil
}

// Supersede deletes what an earlier manager may have kept of the revisions that a
// binding no longer pins. Those that this store knows are Keep's to delete.
func (s *Store) Supersede(ctx context.Context, before, after *v1alpha1.ResourceBinding) error {
	unknown := slices.DeleteFunc(Pinned(&before.Spec), func(revision string) bool {
		_, known := s.Get(client.ObjectKeyFromObject(before), revision)
		return known || slices.Contains(Pinned(&after.Spec), revision)
	})
	return s.replace(ctx, before, unknown, nil)
}

func (s *Store) replace(ctx context.Context, binding *v1alpha1.ResourceBinding, before, after []string) error {
	for _, revision := range after {
		if slices.Contains(before, revision) {
			continue
		}
		if err := s.settle(ctx, binding, revision); err != nil {
			return fmt.Errorf("keeping revision %s: %w", revision, err)
		}
	}
	for _, revision := range before {
		if slices.Contains(after, revision) {
			continue
		}
		if err := s.client.Delete(ctx, record(binding, revision)); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting revision %s: %w", revision, err)
		}
	}
	return nil
}

// settle saves a revision that is only in memory, and loads one that is only on the hub.
func (s *Store) settle(ctx context.Context, binding *v1alpha1.ResourceBinding, revision string) error {
	key, saved := client.ObjectKeyFromObject(binding), record(binding, revision)
	manifest, inMemory := s.Get(key, revision)
	switch err := s.client.Get(ctx, client.ObjectKeyFromObject(saved), saved); {
	case apierrors.IsNotFound(err) && inMemory:
		saved.Data = runtime.RawExtension{Raw: manifest.JSON}
		return s.client.Create(ctx, saved)
	case err != nil || inMemory:
		return client.IgnoreNotFound(err)
	}
	// Tenants can write ControllerRevisions. One that has been tampered with has another hash.
	if manifest, err := render.ReadManifest(saved.Data.Raw); err == nil && manifest.Revision == revision {
		s.mu.Lock()
		s.history(key).manifests[revision] = manifest
		s.mu.Unlock()
		for _, listen := range s.listeners {
			listen(key)
		}
	}
	return nil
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
