package source

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// readSuspension fills in what is suspended. It rests on nothing else of the
// demand, so that a mistake elsewhere in the object lifts no suspension.
func (e *evaluation) readSuspension() error {
	d, annotations := e.demand, e.demand.Object.GetAnnotations()
	stated, specErr := e.statedSuspension()
	annotated, annotationErr := v1alpha1.DeliveryHeldBy(annotations)
	holder, held := annotations[v1alpha1.HoldAnnotation]

	// What only follows has no placement of its own to keep, and other users may need it elsewhere.
	d.Suspend.Scheduling = held || stated.Scheduling && !d.FollowsOnly
	d.HeldBy = fmt.Sprintf("%.253s", holder)

	members := slices.Concat(stated.DeliveryTo, annotated.DeliveryTo, suspendedForAll(e.userBindings))
	slices.Sort(members)
	members = slices.Compact(members)
	if d.Suspend.Delivery = stated.Delivery || annotated.Delivery || len(members) > v1alpha1.MaxDeliveryTo; !d.Suspend.Delivery {
		d.Suspend.DeliveryTo = members
	}
	return cmp.Or(specErr, annotationErr)
}

// statedSuspension returns the field suspend of the object's policy, or of a GlobalWorkload itself.
func (e *evaluation) statedSuspension() (stated v1alpha1.Suspend, err error) {
	if !isWorkload(e.demand.Source) {
		return *cmp.Or(e.placement.Suspend, &stated), nil
	}
	fields, _, err := unstructured.NestedMap(e.demand.Object.Object, "spec", "suspend")
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &stated)
	}
	if err != nil {
		return v1alpha1.Suspend{Scheduling: true, DeliverySuspension: v1alpha1.DeliverySuspension{Delivery: true}}, fmt.Errorf("spec.suspend: %w", err)
	}
	return stated, nil
}

// suspendedForAll returns the members where a companion has users, and delivery
// is suspended for each. One user's suspension must not starve another of it.
func suspendedForAll(users []*v1alpha1.ResourceBinding) (members []string) {
	delivered := map[string]bool{}
	for _, user := range users {
		for _, a := range user.Spec.Clusters {
			delivered[a.Name] = delivered[a.Name] || !user.Spec.Suspended.Covers(a.Name)
		}
	}
	for name, needed := range delivered {
		if !needed {
			members = append(members, name)
		}
	}
	return members
}
