package adopt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/interpreter/library"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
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

// interpreterOf understands a kind as the manager does: by the hub's
// ResourceInterpreters in the order of their names, the library, and its CRD.
func (a *adopter) interpreterOf(ctx context.Context, kind schema.GroupVersionKind) (interpreter.Interpreter, error) {
	var written v1alpha1.ResourceInterpreterList
	if err := a.hub.List(ctx, &written); err != nil {
		return nil, fmt.Errorf("list the hub's interpreters: %w", err)
	}
	slices.SortFunc(written.Items, func(a, b v1alpha1.ResourceInterpreter) int { return cmp.Compare(a.Name, b.Name) })
	custom, err := a.subresourcesOf(ctx, kind)
	if err != nil {
		return nil, err
	}
	for _, i := range written.Items {
		if i.Spec.Target.GroupVersionKind() != kind {
			continue
		}
		set, err := script.Compile(i.Name, i.Spec)
		if err != nil {
			return nil, err
		}
		custom.Scripts = append(custom.Scripts, set)
	}
	if shipped := library.Lookup(kind); shipped != nil {
		custom.Scripts = append(custom.Scripts, shipped)
	}
	return interpreter.For(kind, custom), nil
}

func (a *adopter) subresourcesOf(ctx context.Context, kind schema.GroupVersionKind) (custom interpreter.Custom, _ error) {
	if a.hub.Scheme().Recognizes(kind) {
		return custom, nil
	}
	mapping, err := a.hub.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return custom, err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := a.hub.Get(ctx, client.ObjectKey{Name: mapping.Resource.GroupResource().String()}, &crd); err != nil {
		return custom, client.IgnoreNotFound(err)
	}
	for _, version := range crd.Spec.Versions {
		if version.Name == kind.Version && version.Subresources != nil {
			custom.Scale, custom.HasStatus = version.Subresources.Scale, version.Subresources.Status != nil
		}
	}
	return custom, nil
}

func newObject(ref v1alpha1.ObjectReference) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(ref.GroupVersionKind())
	object.SetNamespace(ref.Namespace)
	object.SetName(ref.Name)
	return object
}
