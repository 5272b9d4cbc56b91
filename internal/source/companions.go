package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
)

// maxCompanions keeps a binding, and the annotation on each copy, within bounds.
const maxCompanions = 500

var (
	serviceKind = schema.GroupVersionKind{Version: "v1", Kind: "Service"}
	secretKind  = schema.GroupVersionKind{Version: "v1", Kind: "Secret"}
)

// findCompanions lists what the hub has of the object's dependencies, and the
// Services that select its pods. What the hub lacks, members may have of their own.
func (e *evaluation) findCompanions() error {
	d := e.demand
	var found []*unstructured.Unstructured
	for _, dependency := range e.dependencies {
		objects, err := e.resolve(dependency)
		if err != nil {
			return fmt.Errorf("it depends on a %s, and %w", dependency.Kind, err)
		}
		found = append(found, objects...)
	}
	if len(d.Needs.PodLabels) > 0 {
		services := e.watches.want(serviceKind)
		if services.err != nil {
			return fmt.Errorf("looking for its Services: %w", services.err)
		}
		for _, service := range services.store.In(e.id.Namespace) {
			selector := selectorOf(service)
			if len(selector) > 0 && slices.ContainsFunc(d.Needs.PodLabels, func(pod map[string]string) bool {
				return labels.SelectorFromValidatedSet(selector).Matches(labels.Set(pod))
			}) {
				found = append(found, service)
			}
		}
	}

	for _, object := range found {
		ref := referenceTo(object)
		// The hub's root certificate and the like would only ever conflict with a member's.
		if object.GetDeletionTimestamp() == nil && !e.isCopy(object) && !hubsOwn(object) && !e.scalesCentrally(object) && !e.users.uses(idOf(ref), e.id) {
			d.Companions = append(d.Companions, ref)
		}
	}
	slices.SortFunc(d.Companions, compareReferences)
	if d.Companions = slices.Compact(d.Companions); len(d.Companions) > maxCompanions {
		return fmt.Errorf("it has %d companions, and the limit is %d", len(d.Companions), maxCompanions)
	}
	return nil
}

// resolve returns the objects that a dependency stands for. A namespaced object
// reaches only into its own namespace, whatever a script says.
func (e *evaluation) resolve(dependency interpreter.Dependency) ([]*unstructured.Unstructured, error) {
	kind, namespace := dependency.GroupVersionKind(), cmp.Or(dependency.Namespace, e.id.Namespace)
	if e.id.Namespace != "" && namespace != e.id.Namespace || e.refusal(kind.GroupKind()) != nil {
		return nil, nil
	}
	w := e.watches.want(kind)
	switch {
	case errors.Is(w.err, errNotServed):
		return nil, nil
	case w.err != nil:
		return nil, w.err
	case dependency.LabelSelector == nil:
		if object := w.store.Get(types.NamespacedName{Namespace: namespace, Name: dependency.Name}); object != nil {
			return []*unstructured.Unstructured{object}, nil
		}
		return nil, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(dependency.LabelSelector)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(w.store.In(namespace), func(object *unstructured.Unstructured) bool {
		return !selector.Matches(labels.Set(object.GetLabels()))
	}), nil
}

func selectorOf(service *unstructured.Unstructured) map[string]string {
	selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	return selector
}

// findsDifferently reports whether an edit can change whose companion an object is.
func findsDifferently(before, after *unstructured.Unstructured) bool {
	return !maps.Equal(before.GetLabels(), after.GetLabels()) || !before.GetDeletionTimestamp().Equal(after.GetDeletionTimestamp()) ||
		after.GroupVersionKind() == serviceKind && !maps.Equal(selectorOf(before), selectorOf(after))
}

func (e *entry) runsPods() bool { return e.demand != nil && len(e.demand.Needs.PodLabels) > 0 }

func (e *entry) dependsOn(kind schema.GroupKind) bool {
	return kind == serviceKind.GroupKind() && e.runsPods() ||
		slices.ContainsFunc(e.dependencies, func(d interpreter.Dependency) bool { return d.GroupVersionKind().GroupKind() == kind })
}

func (e *entry) mayDependOn(id objectID) bool {
	if e.id.Namespace != "" && e.id.Namespace != id.Namespace {
		return false
	}
	return id.GroupKind == serviceKind.GroupKind() && e.runsPods() || slices.ContainsFunc(e.dependencies, func(d interpreter.Dependency) bool {
		return d.Kind == id.Kind && (d.LabelSelector != nil || d.Name == id.Name)
	})
}

func compareReferences(a, b v1alpha1.ObjectReference) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.APIVersion, b.APIVersion))
}
