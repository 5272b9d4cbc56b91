package source

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// asksTheSame reports whether two states of an object differ in nothing but status and bookkeeping.
func asksTheSame(a, b *unstructured.Unstructured) bool {
	if a.GetUID() != b.GetUID() || a.GetGeneration() != b.GetGeneration() || !a.GetDeletionTimestamp().Equal(b.GetDeletionTimestamp()) ||
		!maps.Equal(a.GetLabels(), b.GetLabels()) || !maps.Equal(a.GetAnnotations(), b.GetAnnotations()) {
		return false
	}
	rest := func(object *unstructured.Unstructured) map[string]any {
		fields := maps.Clone(object.Object)
		delete(fields, "metadata")
		delete(fields, "status")
		return fields
	}
	return equality.Semantic.DeepEqual(rest(a), rest(b))
}

// trimSource drops managed fields, except where they tell what a user set from what the hub did.
// It also drops a generation that Atoll's own status writes raise, so that no demand,
// binding or script depends on it. Such an object is told by its content, as a ConfigMap is.
func (c *Catalog) trimSource(object *unstructured.Unstructured) {
	switch kind := object.GroupVersionKind(); {
	case kind == workloadKind || kind == deploymentKind:
		object.SetManagedFields(nil)
	case c.kinds.Get(kind).InlineStatus:
		object.SetGeneration(0)
	}
}

// shareContent has an object use the unchanged parts of its last state, which may be nil.
// A demand holds on to the state that made it, so the first status would otherwise double it.
func shareContent(object, last *unstructured.Unstructured) {
	if last == nil {
		return
	}
	for name, part := range last.Object {
		if name != "metadata" && reflect.DeepEqual(part, object.Object[name]) && part != nil {
			object.Object[name] = part
		}
	}
}
