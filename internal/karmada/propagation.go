package karmada

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func (c *conversion) propagation(in propagationSpec, s *scope) v1alpha1.PropagationPolicySpec {
	at := field.NewPath("spec")
	out := v1alpha1.PropagationPolicySpec{
		ResourceSelectors: c.resourceSelectors(in.ResourceSelectors, s, func(v1alpha1.ResourceSelector) error { return nil }),
		Priority:          in.Priority,
		Placement:         c.placement(in.Placement, at.Child("placement")),
	}
	switch in.ConflictResolution {
	case "", "Abort":
	case "Overwrite":
		out.Adopt = v1alpha1.AdoptAlways
	default:
		c.dropUnknown(at.Child("conflictResolution"), in.ConflictResolution)
	}
	if in.PreserveResourcesOnDeletion {
		out.OnDeletion = v1alpha1.DeletionKeep
	}
	c.failover(in.Failover, at.Child("failover"), &out.Placement)
	c.suspension(in.Suspension, at.Child("suspension"), &out.Placement)

	const follow = "a workload's companions always follow it"
	c.dropIf(!ptr.Deref(in.PropagateDeps, true), at.Child("propagateDeps"), follow)
	c.dropIf(!ptr.Deref(in.Association, true), at.Child("association"), follow)
	c.dropIf(in.Preemption != "" && in.Preemption != "Always", at.Child("preemption"), "the higher priority always wins an object")
	c.dropIf(len(in.DependentOverrides) > 0, at.Child("dependentOverrides"), "nothing waits for an override: apply the overrides first")
	c.dropIf(in.SchedulerName != "" && in.SchedulerName != "default-scheduler", at.Child("schedulerName"), "Atoll has one scheduler")
	c.dropIf(in.SchedulePriority != nil, at.Child("schedulePriority"), "set priorityClassName in the workload's pod template")
	c.dropIf(in.ActivationPreference != "", at.Child("activationPreference"), "an edit to a policy acts at once")
	return out
}

func (c *conversion) suspension(in suspension, at *field.Path, out *v1alpha1.Placement) {
	delivery := v1alpha1.DeliverySuspension{Delivery: in.Dispatching, DeliveryTo: union(in.DispatchingOnClusters.ClusterNames)}
	if delivery.Delivery || len(delivery.DeliveryTo) > 0 {
		out.Suspend = &v1alpha1.Suspend{DeliverySuspension: delivery}
		c.differs(at, "an object that is deleted meanwhile leaves its suspended copies running")
	}
}

func (c *conversion) failover(in failover, at *field.Path, out *v1alpha1.Placement) {
	c.dropIf(in.Application != nil, at.Child("application"), "set reschedule.unhealthyAfter, which moves a workload only while it is healthy elsewhere")
	if in.Cluster == nil {
		return
	}
	at = at.Child("cluster")
	c.dropIf(in.Cluster.StatePreservation != nil, at.Child("statePreservation"), "no status is passed on to the new copy")
	switch in.Cluster.PurgeMode {
	case "", "Gracefully":
		if out.Failover == nil {
			out.Failover = &v1alpha1.Failover{}
		}
		if out.Failover.Enabled == nil {
			out.Failover.Enabled = new(true)
		}
	case "Directly":
		c.drop(at.Child("purgeMode"), "the old copy goes only once the new one is ready, so stateful workloads are left to stay where they are")
	default:
		c.dropUnknown(at.Child("purgeMode"), in.Cluster.PurgeMode)
	}
}

func (c *conversion) tolerations(in []corev1.Toleration, list *field.Path, out *v1alpha1.Placement) {
	for i, t := range in {
		at, exists := list.Index(i), t.Operator == corev1.TolerationOpExists
		switch {
		case t.Key == "cluster.karmada.io/not-ready" || t.Key == "cluster.karmada.io/unreachable":
			c.outageToleration(t, at, out)
		case t.Effect == corev1.TaintEffectPreferNoSchedule:
			c.drop(at, "no cluster has a PreferNoSchedule taint")
		case !exists && t.Operator != "" && t.Operator != corev1.TolerationOpEqual:
			c.drop(at, "its operator must be Equal or Exists")
		case !exists && t.Key == "":
			c.drop(at, "the operator Equal needs a key")
		default:
			if exists && t.Value != "" {
				c.drop(at.Child("value"), "Karmada too ignores it under Exists")
				t.Value = ""
			}
			c.dropIf(t.TolerationSeconds != nil, at.Child("tolerationSeconds"), "the taint is tolerated without a time limit")
			out.Tolerations = append(out.Tolerations, v1alpha1.Toleration{
				Key: t.Key, Operator: v1alpha1.TolerationOperator(t.Operator), Value: t.Value, Effect: v1alpha1.TaintEffect(t.Effect),
			})
		}
	}
}

// outageToleration turns patience with a failed cluster into a failover timer.
// Atoll has one for every kind of outage, so the longest is taken.
func (c *conversion) outageToleration(t corev1.Toleration, at *field.Path, out *v1alpha1.Placement) {
	if t.Effect != corev1.TaintEffectNoExecute {
		c.drop(at, "an unhealthy cluster is never given anything new")
		if t.Effect != "" {
			return
		}
	}
	if out.Failover == nil {
		out.Failover = &v1alpha1.Failover{}
	}
	if t.TolerationSeconds == nil {
		out.Failover.Enabled = new(false)
		return
	}
	const longest = int64(99999 * time.Hour / time.Second) // that the API takes
	after := time.Duration(min(max(*t.TolerationSeconds, 0), longest)) * time.Second
	if earlier := out.Failover.After; earlier != nil && earlier.Duration != after {
		after = max(after, earlier.Duration)
		c.differs(at.Child("tolerationSeconds"), "every outage has the same timer, which is now %s", after)
	}
	out.Failover.After = &metav1.Duration{Duration: after}
}
