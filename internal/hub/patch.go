package hub

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Op is one operation of a JSON patch. Writes name just the part that their
// controller owns, so that controllers of one object do not conflict.
type Op struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// Set returns the operation that puts a value at a path.
func Set[V any](path string, value V) Op { return Op{"add", path, value} }

// Expect returns the operation that fails the patch unless a path has a value.
func Expect[V any](path string, value V) Op { return Op{"test", path, value} }

// Untrack returns the operation that clears an object's managed fields. The hub then
// keeps none until someone applies the object, which makes each write cheaper.
func Untrack() Op { return Set("/metadata/managedFields", []struct{}{{}}) }

// Patch changes the object, and no later one of its name.
func (s *Store[T]) Patch(ctx context.Context, c client.Client, object T, ops ...Op) (T, error) {
	return s.patch(object, ops, func(result T, patch client.Patch) error { return c.Patch(ctx, result, patch) })
}

// PatchStatus does the same through the status subresource.
func (s *Store[T]) PatchStatus(ctx context.Context, c client.Client, object T, ops ...Op) (T, error) {
	return s.patch(object, ops, func(result T, patch client.Patch) error { return c.Status().Patch(ctx, result, patch) })
}

// SetFinalizer adds or removes Atoll's finalizer, and writes nothing when there
// is no need. Removing it from an object that is gone returns nil.
func (s *Store[T]) SetFinalizer(ctx context.Context, c client.Client, object T, present bool) (T, error) {
	finalizers := slices.Clone(object.GetFinalizers())
	switch at := slices.Index(finalizers, v1alpha1.Finalizer); {
	case present == (at >= 0):
		return object, nil
	case present:
		finalizers = append(finalizers, v1alpha1.Finalizer)
	default:
		finalizers = slices.Delete(finalizers, at, at+1)
	}
	result, err := s.Patch(ctx, c, object, Set("/metadata/resourceVersion", object.GetResourceVersion()), Set("/metadata/finalizers", finalizers))
	if !present {
		err = client.IgnoreNotFound(err)
	}
	return result, err
}

func (s *Store[T]) patch(object T, ops []Op, send func(T, client.Patch) error) (none T, err error) {
	data, err := json.Marshal(append([]Op{Expect("/metadata/uid", object.GetUID())}, ops...))
	if err != nil {
		return none, err
	}
	// The answer goes into an empty object: decoding leaves alone what the answer omits.
	result, _ := reflect.TypeAssert[T](reflect.New(reflect.TypeOf(object).Elem()))
	result.GetObjectKind().SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
	result.SetNamespace(object.GetNamespace())
	result.SetName(object.GetName())

	if err := send(result, client.RawPatch(types.JSONPatchType, data)); err != nil {
		if apierrors.IsNotFound(err) {
			s.Gone(object)
		}
		return none, err
	}
	if result.GetDeletionTimestamp() != nil && len(result.GetFinalizers()) == 0 {
		s.Gone(result)
	} else {
		s.Wrote(result)
	}
	return result, nil
}
