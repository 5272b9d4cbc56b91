package rebalancer

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/arbiter"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/quota"
	"github.com/atoll-fleet/atoll/internal/rebalance"
	"github.com/atoll-fleet/atoll/internal/rebalancer/seen"
	"github.com/atoll-fleet/atoll/internal/render"
)

// bindingOf returns the binding that looks after a copy, or nil.
func (l *lane) bindingOf(o *seen.Object) *v1alpha1.ResourceBinding {
	binding := l.Hub.Bindings.Get(o.Stamp.Binding)
	if binding == nil || binding.DeletionTimestamp != nil || binding.Spec.Released || targetOf(binding) != o.WorkloadReference ||
		!render.StampFor(l.Hub.ID, binding).Owns(o.Stamp) {
		return nil
	}
	return binding
}

func targetOf(binding *v1alpha1.ResourceBinding) v1alpha1.WorkloadReference {
	return v1alpha1.WorkloadReference(arbiter.OwnerOf(binding.Spec.Target))
}

// addPlacement adds what the hub knows of a copy, whose binding may be nil. It returns the labels that policies see.
func (v *view) addPlacement(w *rebalance.Workload, set labels.Set, binding *v1alpha1.ResourceBinding) labels.Set {
	if binding == nil {
		w.Excluded = cmp.Or(w.Excluded, rebalance.Reason{Code: rebalance.Unsupported, Message: "it bears a stamp of Atoll's, and no binding of this hub looks after it"})
		return set
	}
	spec := &binding.Spec
	share, listed := spec.Assignment(v.name)
	if !listed || share.Remove || share.Leaving > 0 || spec.Rollout != nil || spec.Nomination != nil ||
		slices.ContainsFunc(spec.Evictions, func(e v1alpha1.Eviction) bool { return e.Cluster == v.name }) {
		w.Unsettled = cmp.Or(w.Unsettled, "Atoll is moving it or rolling it out")
	}
	return v.addSource(w, set, binding)
}

func (v *view) addSource(w *rebalance.Workload, set labels.Set, binding *v1alpha1.ResourceBinding) labels.Set {
	spec := &binding.Spec
	w.Source, w.Priority = &spec.Source, cmp.Or(spec.Priority, w.Priority) // Its class may be the member's alone.
	if central := v.central[v1alpha1.WorkloadReference(arbiter.OwnerOf(spec.Source))]; central != nil {
		w.Autoscaler = seen.Join(w.Autoscaler, central)
	}
	demand, _ := v.Catalog.Demand(client.ObjectKeyFromObject(binding))
	switch {
	case demand == nil || demand.Invalid != nil:
		w.Excluded = cmp.Or(w.Excluded, rebalance.Reason{Code: rebalance.Suspended, Message: "its source on the hub cannot be placed as it is"})
		return set
	case seen.OptsOut(demand.Object.GetAnnotations()):
		w.Excluded = seen.OptOut
	case demand.Suspend.Scheduling || spec.Suspended.Covers(v.name) || binding.Status.HeldBy != "":
		w.Excluded = cmp.Or(w.Excluded, rebalance.Reason{Code: rebalance.Suspended, Message: "its scheduling or delivery is suspended"})
	case demand.Whole():
		w.Excluded = cmp.Or(w.Excluded, rebalance.Reason{Code: rebalance.Unsupported, Message: "it is placed as a whole"})
	}
	w.Movable = w.Kind == "Deployment" && !demand.Anchored && !demand.Needs.Stateful && spec.ReplicaOwner != v1alpha1.ReplicasByMember
	return labels.Merge(demand.Object.GetLabels(), set)
}

// waiting returns the bindings with replicas that have no cluster for lack of room, and that could come here.
// Those never show as pods, since Atoll sends none that it knows would not be scheduled.
func (v *view) waiting() map[v1alpha1.WorkloadReference]*v1alpha1.ResourceBinding {
	waiting, here := map[v1alpha1.WorkloadReference]*v1alpha1.ResourceBinding{}, arbiter.ClusterOf(v.state)
	for _, binding := range v.Hub.Bindings.List() {
		scheduled, target := meta.FindStatusCondition(binding.Status.Conditions, v1alpha1.ConditionScheduled), binding.Spec.Target
		if scheduled == nil || scheduled.Reason != v1alpha1.ReasonInsufficientCapacity || unplaced(binding) <= 0 ||
			target.APIVersion != "apps/v1" || target.Kind != "Deployment" && target.Kind != "StatefulSet" {
			continue
		}
		demand, _ := v.Catalog.Demand(client.ObjectKeyFromObject(binding))
		if demand != nil && demand.Invalid == nil && demand.Rules.Exclusion(&here, target.Namespace) == placement.Eligible {
			waiting[targetOf(binding)] = binding
		}
	}
	return waiting
}

func unplaced(binding *v1alpha1.ResourceBinding) int32 {
	return int32(max(0, int64(binding.Spec.Replicas)-decision.SharesOf(&binding.Spec).Total()))
}

func addWaiting(w *rebalance.Workload, binding *v1alpha1.ResourceBinding) {
	since := meta.FindStatusCondition(binding.Status.Conditions, v1alpha1.ConditionScheduled).LastTransitionTime.Time
	w.Unschedulable, w.UnschedulableSince = w.Unschedulable+unplaced(binding), cmp.Or(w.UnschedulableSince, since)
}

// absent describes a workload that has no copy here yet.
func absent(ref v1alpha1.WorkloadReference, binding *v1alpha1.ResourceBinding) *rebalance.Workload {
	w := &rebalance.Workload{WorkloadReference: ref, Shape: capacity.NewShape(binding.Spec.Requirements)}
	w.Footprint = rebalance.AmountsOf(w.Shape.Requests())
	addWaiting(w, binding)
	return w
}

// allowances returns the member's quotas on a workload, and for one of Atoll's the fleet's too.
func (v *view) allowances(w *rebalance.Workload) (all []rebalance.Allowance) {
	for _, left := range v.session.Table.Remainders(w.Namespace, w.Shape) {
		a := rebalance.Allowance{
			Name: string(left.Key) + " of ResourceQuota " + left.Quota, Left: float64(left.Left), OfLimits: left.OfLimits, Surge: float64(left.Each),
		}
		if r := rebalance.ResourceOf(left.Resource); r.Name() == left.Resource {
			a.Per[r] = 1
		}
		all = append(all, a)
	}
	if w.Source == nil {
		return all
	}
	if _, known := v.budgets[w.Namespace]; !known {
		v.budgets[w.Namespace] = v.fleetAllowances(w.Namespace)
	}
	return append(all, v.budgets[w.Namespace]...)
}

func (v *view) fleetAllowances(namespace string) (all []rebalance.Allowance) {
	bounds := quota.Bounds(v.Hub.Quotas.In(namespace)...)
	if len(bounds) == 0 {
		return nil
	}
	var specs []*v1alpha1.ResourceBindingSpec
	for _, binding := range v.Hub.Bindings.In(namespace) {
		specs = append(specs, &binding.Spec)
	}
	// A large amount is priced, since a charge is a whole number.
	samples := [...]resource.Quantity{rebalance.CPU: resource.MustParse("1k"), rebalance.Memory: resource.MustParse("1Ti")}
	for _, b := range bounds {
		charge := func(requests corev1.ResourceList) float64 {
			return float64(b.Charge([]v1alpha1.Component{{Replicas: 1, Requirements: v1alpha1.Requirements{Requests: requests}}}, v.Hub.Cost(v.name)))
		}
		a := rebalance.Allowance{Name: b.String(), Left: float64(b.Limit - b.Use(v.Hub.Cost, specs...))}
		for _, r := range rebalance.Resources {
			a.Per[r] = (charge(corev1.ResourceList{r.Name(): samples[r]}) - charge(nil)) / float64(r.Amount(samples[r]))
			if b.IsBudget() && v.Hub.Cost(v.name) == nil { // What has no price may only be moved within the namespace.
				unpriced := rebalance.Allowance{Name: b.String() + ", since the member has no price for " + string(r.Name())}
				unpriced.Per[r] = 1
				all = append(all, unpriced)
			}
		}
		all = append(all, a)
	}
	return all
}
