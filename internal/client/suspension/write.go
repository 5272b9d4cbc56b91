package suspension

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/render"
)

// An Edit is Suspend or Resume.
type Edit func(object *unstructured.Unstructured, scope v1alpha1.Suspend) (v1alpha1.Suspend, error)

// Write makes an edit on the hub, and returns what is then suspended.
func Write(ctx context.Context, hub client.Client, ref v1alpha1.ObjectReference, edit Edit, scope v1alpha1.Suspend) (now v1alpha1.Suspend, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		before, err := fleet.ReadObject(ctx, hub, ref)
		if err != nil {
			return err
		}
		after := before.DeepCopy()
		if now, err = edit(after, scope); err != nil {
			return fmt.Errorf("%s: %w", ref, err)
		}
		if equality.Semantic.DeepEqual(before, after) {
			return nil
		}
		return hub.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}), client.FieldOwner("atoll-suspend"))
	})
	return now, err
}

// ByPolicy says so if an object's policy suspends what was to be resumed, as far as the caller may see.
func ByPolicy(ctx context.Context, hub client.Reader, ref v1alpha1.ObjectReference, scope v1alpha1.Suspend) (remaining string, _ error) {
	unlessHidden := func(err error) error {
		if apierrors.IsForbidden(err) {
			return nil
		}
		return client.IgnoreNotFound(err)
	}
	var binding v1alpha1.ResourceBinding
	if err := hub.Get(ctx, render.BindingKey(ref), &binding); err != nil || binding.Spec.Policy == nil {
		return "", unlessHidden(err)
	}
	policy := &unstructured.Unstructured{}
	policy.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(binding.Spec.Policy.Kind))
	if err := hub.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: binding.Spec.Policy.Name}, policy); err != nil {
		return "", unlessHidden(err)
	}
	stated, err := Of(policy)
	if err != nil || !Overlap(stated, scope) {
		return "", err
	}
	return fmt.Sprintf("under %s, which places it, %s: resume that too", binding.Spec.Policy, Describe(stated)), nil
}
