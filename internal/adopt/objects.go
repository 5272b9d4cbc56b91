package adopt

import (
	"context"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/kinds"
)

// get returns nil if there is no such object, or no such kind.
func get(ctx context.Context, from client.Reader, ref v1alpha1.ObjectReference) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(ref.GroupVersionKind())
	switch err := from.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, object); {
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", ref, err)
	}
	return object, nil
}

func referenceTo(object *unstructured.Unstructured) v1alpha1.ObjectReference {
	return v1alpha1.ObjectReference{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}

func isSecret(ref v1alpha1.ObjectReference) bool {
	return ref.APIVersion == "v1" && ref.Kind == "Secret"
}

func join(names []string) string { return strings.Join(names, ", ") }

// InterpreterOf understands a kind as the hub's manager does.
func InterpreterOf(ctx context.Context, hub client.Client, kind schema.GroupVersionKind) (interpreter.Interpreter, error) {
	var written v1alpha1.ResourceInterpreterList
	if err := hub.List(ctx, &written); err != nil {
		return nil, fmt.Errorf("list the hub's interpreters: %w", err)
	}
	all := make([]*v1alpha1.ResourceInterpreter, len(written.Items))
	for i := range written.Items {
		all[i] = &written.Items[i]
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if !hub.Scheme().Recognizes(kind) {
		mapping, err := hub.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		if err != nil {
			return nil, err
		}
		if err := hub.Get(ctx, client.ObjectKey{Name: mapping.Resource.GroupResource().String()}, &crd); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
	}
	understood := kinds.Understand(kind, crd.Spec.Versions, all)
	return understood.Interpreter, understood.Err
}

func newObject(ref v1alpha1.ObjectReference) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(ref.GroupVersionKind())
	object.SetNamespace(ref.Namespace)
	object.SetName(ref.Name)
	return object
}
