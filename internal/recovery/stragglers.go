package recovery

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/adopt"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
)

// stragglers names something that would do harm if the pause ended now, and that a lull does not rule out.
func (f *finisher) stragglers(ctx context.Context) (cause string) {
	var plans v1alpha1.RebalancePlanList
	if err := f.hub.List(ctx, &plans); err != nil {
		return fmt.Sprintf("its plans cannot be listed: %v", err)
	}
	for _, plan := range plans.Items {
		if plan.Status.Phase.Begun() && f.fleet.Cluster(plan.Spec.Transfer.Cluster) != nil {
			return "it has not abandoned the RebalancePlan " + plan.Name
		}
	}
	selected := sets.New[schema.GroupVersionKind]()
	for _, p := range f.fleet.Policies {
		for _, s := range p.Spec.ResourceSelectors {
			if kind := schema.FromAPIVersionAndKind(s.APIVersion, s.Kind); !interpreter.Inert(kind.GroupKind()) {
				selected.Insert(kind)
			}
		}
	}
	for kind := range selected {
		if source, err := f.unrecordedRun(ctx, kind); err != nil {
			return fmt.Sprintf("the hub's objects of the kind %s cannot be read: %v", kind.Kind, err)
		} else if source != nil {
			return fmt.Sprintf("it has not read %s", source)
		}
	}
	return ""
}

// unrecordedRun returns an object that runs once, that a policy places, and that has no binding yet. It would escape being suspended.
func (f *finisher) unrecordedRun(ctx context.Context, kind schema.GroupVersionKind) (*v1alpha1.ObjectReference, error) {
	var objects unstructured.UnstructuredList
	objects.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := f.hub.List(ctx, &objects); meta.IsNoMatchError(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	understood, unreadable := adopt.InterpreterOf(ctx, f.hub, kind)
	for i := range objects.Items {
		object := &objects.Items[i]
		source := v1alpha1.ObjectReference{APIVersion: object.GetAPIVersion(), Kind: kind.Kind, Namespace: object.GetNamespace(), Name: object.GetName()}
		policies := f.fleet.Selecting(kind, object)
		switch {
		case f.bindings[render.BindingKey(source)] != nil || object.GetDeletionTimestamp() != nil || len(policies) == 0:
		case object.GetLabels()[v1alpha1.HubLabel] == f.hubID:
			// It is a copy, in a hub that is a member too.
		case meta.IsStatusConditionTrue(policies[0].Status.Conditions, v1alpha1.ConditionStalled) || !placement.AllowsNamespace(nil, source.Namespace):
			// It may never get one.
		case unreadable != nil:
			return nil, unreadable
		default:
			if needs, err := understood.Needs(object); err == nil && needs.Once {
				return &source, nil
			}
		}
	}
	return nil, nil
}
