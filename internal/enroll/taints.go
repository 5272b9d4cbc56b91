package enroll

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Cordon keeps new replicas away from a member, and reports whether that is a change.
func Cordon(ctx context.Context, hub client.Client, name string) (bool, error) {
	return editTaints(ctx, hub, name, func(taints []v1alpha1.Taint) []v1alpha1.Taint {
		return with(taints, v1alpha1.CordonedTaint, v1alpha1.TaintNoSchedule)
	})
}

// Drain cordons a member and has its replicas moved, and reports whether that is a change.
func Drain(ctx context.Context, hub client.Client, name string) (bool, error) {
	return editTaints(ctx, hub, name, func(taints []v1alpha1.Taint) []v1alpha1.Taint {
		taints = with(taints, v1alpha1.CordonedTaint, v1alpha1.TaintNoSchedule)
		return with(taints, v1alpha1.DrainedTaint, v1alpha1.TaintNoExecute)
	})
}

// Uncordon undoes Cordon and Drain, and reports whether that is a change.
func Uncordon(ctx context.Context, hub client.Client, name string) (bool, error) {
	return editTaints(ctx, hub, name, func(taints []v1alpha1.Taint) []v1alpha1.Taint {
		return slices.DeleteFunc(taints, func(t v1alpha1.Taint) bool {
			return t.Key == v1alpha1.CordonedTaint || t.Key == v1alpha1.DrainedTaint
		})
	})
}

func with(taints []v1alpha1.Taint, key string, effect v1alpha1.TaintEffect) []v1alpha1.Taint {
	if slices.ContainsFunc(taints, func(t v1alpha1.Taint) bool { return t.Key == key && t.Effect == effect }) {
		return taints
	}
	return append(taints, v1alpha1.Taint{Key: key, Effect: effect})
}

// editTaints locks optimistically, because a merge patch replaces the whole list.
func editTaints(ctx context.Context, hub client.Client, name string, edit func([]v1alpha1.Taint) []v1alpha1.Taint) (changed bool, err error) {
	if err := CheckName(name); err != nil {
		return false, err
	}
	err = retry.RetryOnConflict(conflictBackoff(), func() error {
		var before v1alpha1.ClusterRegistration
		if err := hub.Get(ctx, client.ObjectKey{Name: name}, &before); err != nil {
			return err
		}
		after := before.DeepCopy()
		after.Spec.Taints = edit(after.Spec.Taints)
		if changed = !slices.Equal(before.Spec.Taints, after.Spec.Taints); !changed {
			return nil
		}
		patch := client.MergeFromWithOptions(&before, client.MergeFromWithOptimisticLock{})
		return hub.Patch(ctx, after, patch, client.FieldOwner(v1alpha1.FieldManager))
	})
	if apierrors.IsNotFound(err) {
		all, err := listRegistrations(ctx, hub)
		if err != nil {
			return false, err
		}
		return false, all.missing(name)
	} else if err != nil {
		return false, fmt.Errorf("change the taints of %s: %w", name, err)
	}
	return changed, nil
}
