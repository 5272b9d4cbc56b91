package scheduler

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/source"
)

// outlived reports whether a binding belongs to an earlier source of the same
// name. One that has no owner, as after some restores, passes to the new source.
func outlived(binding *v1alpha1.ResourceBinding, demand *source.Demand) bool {
	return binding.Spec.SourceUID != demand.Object.GetUID() && len(binding.OwnerReferences) > 0
}

// retire deletes a binding that no demand stands behind. Its copies go with it
// only if the hub itself, and not a cache, shows that its source was deleted.
func (s *Scheduler) retire(ctx context.Context, binding *v1alpha1.ResourceBinding) error {
	live, present, err := s.liveSource(ctx, binding.Spec)
	if err != nil {
		return err
	}
	if present && live.DeletionTimestamp == nil {
		return nil // The cache is behind, and its event is on the way.
	}

	uninstalling, err := s.Hub.Uninstalling(ctx)
	if err != nil {
		return err
	}
	if uninstalling || len(binding.OwnerReferences) == 0 || present && slices.Contains(live.Finalizers, metav1.FinalizerOrphanDependents) {
		if binding, err = s.Hub.Bindings.SetFinalizer(ctx, s.Hub.Client, binding, false); err != nil || binding == nil {
			return err
		}
	}
	// The version guards against a tie that was cut since the binding was read.
	return client.IgnoreNotFound(s.Hub.Client.Delete(ctx, binding, client.Preconditions{UID: &binding.UID, ResourceVersion: &binding.ResourceVersion}))
}

// liveSource asks the hub itself, and not a cache, whether a spec's source is there.
func (s *Scheduler) liveSource(ctx context.Context, spec v1alpha1.ResourceBindingSpec) (live *metav1.PartialObjectMetadata, present bool, err error) {
	ref := spec.Source
	live = &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind}}
	err = s.Hub.Client.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, live)
	if client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
		return nil, false, fmt.Errorf("looking for %s: %w", ref, err)
	}
	return live, err == nil && live.UID == spec.SourceUID, nil
}
