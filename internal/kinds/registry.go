// Package kinds keeps an interpreter for every kind, from what the hub's CRDs
// and ResourceInterpreters say of it.
package kinds

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/interpreter/library"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
	"github.com/atoll-fleet/atoll/internal/work"
)

// Kind is how one kind is understood at present. It is replaced, never changed.
type Kind struct {
	interpreter.Interpreter
	// InlineStatus is set when the fleet's status is written to the object
	// itself, for want of a subresource. Each such write raises its generation.
	InlineStatus bool
	// Err is set, and Interpreter is not, when a script for the kind does not
	// compile. Falling back on another would change what its objects mean.
	Err error
}

// Registry knows every kind.
type Registry struct {
	hub          *hub.Hub
	crds         *hub.Untyped
	interpreters *hub.Store[*v1alpha1.ResourceInterpreter]
	listeners    []func(schema.GroupKind)
	statuses     *work.Queue[string]

	mu    sync.Mutex
	kinds map[schema.GroupVersionKind]*Kind
}

// NewRegistry returns a registry, which must not be asked before Sync has returned.
func NewRegistry(h *hub.Hub) *Registry {
	r := &Registry{
		hub: h, kinds: map[schema.GroupVersionKind]*Kind{}, statuses: work.NewQueue[string]("interpreters"),
		crds: hub.NewStore[*unstructured.Unstructured](), interpreters: hub.NewStore[*v1alpha1.ResourceInterpreter](),
	}
	r.crds.OnChange(func(before, after *unstructured.Unstructured) {
		if before == nil || after == nil || before.GetGeneration() != after.GetGeneration() || !equality.Semantic.DeepEqual(before.Object["status"], after.Object["status"]) {
			r.invalidate(definedBy(cmp.Or(after, before)))
		}
	})
	r.interpreters.OnChange(func(before, after *v1alpha1.ResourceInterpreter) {
		r.statuses.Add(cmp.Or(after, before).Name)
		if before != nil && after != nil && before.UID == after.UID && before.Generation == after.Generation {
			return
		}
		for _, version := range []*v1alpha1.ResourceInterpreter{before, after} {
			if version != nil {
				r.invalidate(version.Spec.Target.GroupVersionKind().GroupKind())
			}
		}
	})
	return r
}

// OnChange has listen called when a kind comes, goes or is understood differently.
// Listeners are added before Sync, and must not block.
func (r *Registry) OnChange(listen func(schema.GroupKind)) { r.listeners = append(r.listeners, listen) }

// Sync starts the watches, and waits until they have caught up.
func (r *Registry) Sync(ctx context.Context) error {
	watch := hub.Watch{Resource: apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"), Trim: trimCRD}
	if err := r.hub.FollowUntyped(ctx, r.crds, watch); err != nil {
		return err
	}
	return r.interpreters.Follow(ctx, r.hub.Informers, &v1alpha1.ResourceInterpreter{})
}

// Get returns how a kind is understood.
func (r *Registry) Get(kind schema.GroupVersionKind) *Kind {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.kinds[kind] == nil {
		r.kinds[kind] = r.build(kind)
	}
	return r.kinds[kind]
}

func (r *Registry) build(kind schema.GroupVersionKind) *Kind {
	var crd apiextensionsv1.CustomResourceDefinition
	for _, object := range r.crds.List() {
		if definedBy(object) != kind.GroupKind() {
			continue
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd); err != nil {
			return &Kind{Err: fmt.Errorf("reading the CRD %s: %w", object.GetName(), err)}
		}
	}
	return Understand(kind, crd.Spec.Versions, r.interpreters.List())
}

// Understand layers the ResourceInterpreters for a kind, by name, over the library
// over what is built in. versions are those of its CRD, if it has one.
func Understand(kind schema.GroupVersionKind, versions []apiextensionsv1.CustomResourceDefinitionVersion, all []*v1alpha1.ResourceInterpreter) *Kind {
	var custom interpreter.Custom
	for _, i := range slices.SortedFunc(slices.Values(all), func(a, b *v1alpha1.ResourceInterpreter) int { return cmp.Compare(a.Name, b.Name) }) {
		if i.Spec.Target.GroupVersionKind() != kind {
			continue
		}
		set, err := script.Compile(i.Name, i.Spec)
		if err != nil {
			return &Kind{Err: err}
		}
		custom.Scripts = append(custom.Scripts, set)
	}
	if shipped := library.Lookup(kind); shipped != nil {
		custom.Scripts = append(custom.Scripts, shipped)
	}
	for _, version := range versions {
		if version.Name == kind.Version && version.Subresources != nil {
			custom.Scale, custom.HasStatus = version.Subresources.Scale, version.Subresources.Status != nil
		}
	}
	custom.InlineStatus = len(versions) > 0 && !custom.HasStatus
	return &Kind{Interpreter: interpreter.For(kind, custom), InlineStatus: custom.AggregatesInline()}
}

func (r *Registry) invalidate(changed schema.GroupKind) {
	r.mu.Lock()
	for kind := range r.kinds {
		if kind.GroupKind() == changed {
			delete(r.kinds, kind)
		}
	}
	r.mu.Unlock()
	for _, listen := range r.listeners {
		listen(changed)
	}
}

func definedBy(crd *unstructured.Unstructured) (kind schema.GroupKind) {
	kind.Group, _, _ = unstructured.NestedString(crd.Object, "spec", "group")
	kind.Kind, _, _ = unstructured.NestedString(crd.Object, "spec", "names", "kind")
	return kind
}

// trimCRD drops the schemas, which are nearly all of a CRD's size.
func trimCRD(crd *unstructured.Unstructured) {
	crd.SetManagedFields(nil)
	crd.SetAnnotations(nil)
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	versions, _ := field.([]any)
	for _, version := range versions {
		if fields, ok := version.(map[string]any); ok {
			delete(fields, "schema")
		}
	}
}
