package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// PriorityClasses returns the classes that a work's pod specs name, in order.
func (w Work) PriorityClasses() (names []string) {
	eachClassedPod(w.Object.Object, func(_ map[string]any, class string) { names = append(names, class) })
	slices.Sort(names)
	return slices.Compact(names)
}

// leavePriorityToClasses drops what a member works out from a pod's class. It
// would refuse any other values, and its class need not have the hub's.
func leavePriorityToClasses(object *unstructured.Unstructured) {
	eachClassedPod(object.Object, func(spec map[string]any, _ string) {
		delete(spec, "priority")
		delete(spec, "preemptionPolicy")
	})
}

// eachClassedPod visits the pod specs that name a class. They are known by their shape, so any kind's are found.
func eachClassedPod(value any, visit func(spec map[string]any, class string)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			eachClassedPod(item, visit)
		}
	case map[string]any:
		if class, _ := value["priorityClassName"].(string); class != "" && value["containers"] != nil {
			visit(value, class)
			return
		}
		for _, field := range value {
			eachClassedPod(field, visit)
		}
	}
}
