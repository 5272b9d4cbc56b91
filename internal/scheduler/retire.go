package scheduler

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/source"
)

// outlived reports whether a binding belongs to an earlier source of the same
// name. One that has no owner, as after some restores, passes to the new source.
func outlived(binding *v1alpha1.ResourceBinding, demand *source.Demand) bool {
	return binding.Spec.SourceUID != demand.Object.GetUID() && len(binding.OwnerReferences) > 0
}

// liveSource reads a source from the hub itself, in whichever version it serves. It returns nil if it is gone.
func (s *Scheduler) liveSource(ctx context.Context, spec *v1alpha1.ResourceBindingSpec) (*metav1.PartialObjectMetadata, error) {
	ref := spec.Source
	mappings, err := s.Hub.Client.RESTMapper().RESTMappings(ref.GroupVersionKind().GroupKind())
	for _, mapping := range mappings {
		live := &metav1.PartialObjectMetadata{}
		live.SetGroupVersionKind(mapping.GroupVersionKind)
		if err = s.Hub.Client.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, live); err == nil && live.UID == spec.SourceUID {
			return live, nil
		}
		if !apierrors.IsNotFound(err) {
			break
		}
	}
	if client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("looking for %s: %w", ref, err)
	}
	return nil, nil
}

// retire deals with a binding that no demand stands behind. Its copies go only
// if the hub itself, and not a cache, shows that its source was deleted. If the
// source is there and merely unselected, they are released.
func (s *Scheduler) retire(ctx context.Context, binding *v1alpha1.ResourceBinding, unselected bool) error {
	live, err := s.liveSource(ctx, &binding.Spec)
	if err != nil {
		return err
	}
	present := live != nil
	if present && live.DeletionTimestamp == nil {
		if unselected && !binding.Spec.Released {
			_, err = s.Hub.Bindings.Patch(ctx, s.Hub.Client, binding, hub.Expect("/metadata/generation", binding.Generation), hub.Set("/spec/released", true))
		}
		return err
	}

	uninstalling, err := s.Hub.TearingDown(ctx, binding)
	if err != nil {
		return err
	}
	if uninstalling || len(binding.OwnerReferences) == 0 || present && slices.Contains(live.Finalizers, metav1.FinalizerOrphanDependents) {
		if binding, err = s.Hub.Bindings.SetFinalizer(ctx, s.Hub.Client, binding, false); err != nil || binding == nil {
			return err
		}
	}
	return s.discard(ctx, binding)
}

func (s *Scheduler) discard(ctx context.Context, binding *v1alpha1.ResourceBinding) error {
	// The version guards against a tie that was cut since the binding was read.
	return client.IgnoreNotFound(s.Hub.Client.Delete(ctx, binding, client.Preconditions{UID: &binding.UID, ResourceVersion: &binding.ResourceVersion}))
}
