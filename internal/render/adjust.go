package render

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// adjust gives a Deployment or a StatefulSet the rebalancer's requests, wherever it still declares those that they replace.
func adjust(object *unstructured.Unstructured, adjustment v1alpha1.Adjustment) error {
	var containers []any
	for _, field := range []string{"initContainers", "containers"} {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template", "spec", field)
		list, _ := value.([]any)
		containers = append(containers, list...)
	}
	adjustment.Requests = slices.DeleteFunc(slices.Clone(adjustment.Requests), func(entry v1alpha1.AdjustedRequest) bool {
		if entry.Position < 0 || int(entry.Position) >= len(containers) {
			return true
		}
		container, _ := containers[entry.Position].(map[string]any)
		return container["name"] != any(entry.Container) || !setRequest(container, entry)
	})
	if adjustment.Void() {
		return nil
	}
	record, err := json.Marshal(adjustment)
	if err != nil {
		return err
	}
	object.SetAnnotations(merged(object.GetAnnotations(), map[string]string{v1alpha1.AdjustmentAnnotation: string(record)}))

	switch strategy, _, _ := unstructured.NestedString(object.Object, "spec", "updateStrategy", "type"); {
	case !adjustment.Held || strategy == string(appsv1.OnDeleteStatefulSetStrategyType):
		return nil
	case object.GetKind() == "StatefulSet":
		return unstructured.SetNestedField(object.Object, int64(math.MaxInt32), "spec", "updateStrategy", "rollingUpdate", "partition")
	}
	return unstructured.SetNestedField(object.Object, true, "spec", "paused")
}

func setRequest(container map[string]any, entry v1alpha1.AdjustedRequest) (set bool) {
	name := string(entry.Resource)
	stated, found, _ := unstructured.NestedFieldNoCopy(container, "resources", "requests", name)
	if !found {
		stated, _, _ = unstructured.NestedFieldNoCopy(container, "resources", "limits", name)
	}
	if declared, err := resource.ParseQuantity(fmt.Sprint(stated)); err != nil || !declared.Equal(entry.Declared) {
		return false
	}
	return unstructured.SetNestedField(container, entry.Request.String(), "resources", "requests", name) == nil &&
		(!entry.WithLimit || unstructured.SetNestedField(container, entry.Request.String(), "resources", "limits", name) == nil)
}
