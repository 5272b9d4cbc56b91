package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
)

// PriorityClasses returns the classes that a work's pod specs name, in order.
func (w Work) PriorityClasses() (names []string) {
	eachPodSpec(w.Object, func(spec map[string]any) {
		if class := classOf(spec); class != "" {
			names = append(names, class)
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// NeverPreempts reports whether any of a manifest's pod specs forgoes preemption.
func NeverPreempts(manifest *unstructured.Unstructured) (never bool) {
	eachPodSpec(manifest, func(spec map[string]any) {
		never = never || spec["preemptionPolicy"] == any(string(corev1.PreemptNever))
	})
	return never
}

// leavePriorityToClasses drops what a member works out from a pod's class. It
// would refuse any other values, and its class need not have the hub's.
func leavePriorityToClasses(object *unstructured.Unstructured) {
	eachPodSpec(object, func(spec map[string]any) {
		delete(spec, "priority")
		delete(spec, "preemptionPolicy")
	})
}

func classOf(spec map[string]any) string {
	class, _ := spec["priorityClassName"].(string)
	return class
}

// eachPodSpec finds pod specs by their shape. In a custom kind, containers alone
// may be something else's, so there it finds only those that name a class.
func eachPodSpec(object *unstructured.Unstructured, visit func(spec map[string]any)) {
	builtIn := scheme.Scheme.Recognizes(object.GroupVersionKind())
	var search func(value any)
	search = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				search(item)
			}
		case map[string]any:
			if _, isList := value["containers"].([]any); isList && (builtIn || classOf(value) != "") {
				visit(value)
				return
			}
			for _, field := range value {
				search(field)
			}
		}
	}
	search(object.Object)
}
