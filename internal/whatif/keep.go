package whatif

import (
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// saved returns the hub's object that one in a file replaces.
func (a *applier) saved(object *unstructured.Unstructured) (_ snapshot.Object, exists bool) {
	if at, exists := a.positions[snapshot.Object{Content: object}.Reference()]; exists {
		return a.Objects[at], true
	}
	return snapshot.Object{}, false
}

// keepCount gives an object that states no count the one on the hub, which an autoscaler may own.
func (a *applier) keepCount(object *unstructured.Unstructured, kind snapshot.Kind) error {
	path := []string{"spec", "replicas"}
	if kind.Subresources != nil && kind.Subresources.Scale != nil {
		path = strings.Split(strings.TrimPrefix(kind.Subresources.Scale.SpecReplicasPath, "."), ".")
	}
	old, exists := a.saved(object)
	stated, _, err := unstructured.NestedFieldNoCopy(object.Object, path...)
	if !exists || stated != nil || err != nil {
		return err
	}
	count, found, _ := unstructured.NestedInt64(old.Content.Object, path...)
	if old.Reading != nil {
		if needs, err := old.Reading.Needs(); err == nil && needs.Division == interpreter.Divisible {
			count, found = int64(needs.Components[0].Replicas), true
		}
	}
	if !found {
		return nil
	}
	return unstructured.SetNestedField(object.Object, count, path...)
}

// keepSuspension gives a GlobalWorkload or a policy that states no spec.suspend the one on the hub, which a command may have set.
func (a *applier) keepSuspension(object *unstructured.Unstructured) (err error) {
	spec, _ := object.Object["spec"].(map[string]any)
	if _, stated := spec["suspend"]; a.whole || stated || spec == nil || object.GroupVersionKind().Group != v1alpha1.GroupVersion.Group {
		return nil
	}
	var kept map[string]any
	if old, exists := a.saved(object); exists {
		kept, _, err = unstructured.NestedMap(old.Content.Object, "spec", "suspend")
	} else if at := a.findPolicy(object.GetKind(), object.GetNamespace(), object.GetName()); at >= 0 {
		if p := a.Policies[at].Propagation; p != nil && p.Suspend != nil {
			kept, err = runtime.DefaultUnstructuredConverter.ToUnstructured(p.Suspend)
		}
	}
	if len(kept) > 0 {
		spec["suspend"] = kept
		a.noteKept(object, "spec.suspend")
	}
	return err
}

// keepAnnotations gives an object those of the hub's that it lacks, which commands and outside queues may have set.
func (a *applier) keepAnnotations(object, old *unstructured.Unstructured) {
	annotations, stated := old.GetAnnotations(), object.GetAnnotations()
	if a.whole || annotations == nil {
		return
	}
	for _, hold := range []string{v1alpha1.HoldAnnotation, v1alpha1.HoldDeliveryAnnotation} {
		_, held := annotations[hold]
		if _, restated := stated[hold]; held && !restated {
			a.noteKept(object, "annotation "+hold)
		}
	}
	maps.Copy(annotations, stated)
	object.SetAnnotations(annotations)
}

func (a *applier) noteKept(object *unstructured.Unstructured, what string) {
	a.notes = append(a.notes, fmt.Sprintf("%s %s is taken to keep the hub's %s, which its file lacks: `atoll resume` lifts it", object.GetKind(), object.GetName(), what))
}
