package seen

import (
	"cmp"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

type autoscaler struct {
	*rebalance.Autoscaler
	name   string
	target v1alpha1.WorkloadReference
}

func (a *autoscaler) key() types.NamespacedName {
	return types.NamespacedName{Namespace: a.target.Namespace, Name: a.name}
}

func trimAutoscaler(hpa *autoscalingv2.HorizontalPodAutoscaler) *autoscaler {
	return &autoscaler{ReadAutoscaler(hpa), hpa.Name, TargetOf(hpa)}
}

// TargetOf returns what an HPA scales.
func TargetOf(hpa *autoscalingv2.HorizontalPodAutoscaler) v1alpha1.WorkloadReference {
	return v1alpha1.WorkloadReference{Kind: hpa.Spec.ScaleTargetRef.Kind, Namespace: hpa.Namespace, Name: hpa.Spec.ScaleTargetRef.Name}
}

// ReadAutoscaler returns what the planner needs of an HPA.
func ReadAutoscaler(hpa *autoscalingv2.HorizontalPodAutoscaler) *rebalance.Autoscaler {
	a := &rebalance.Autoscaler{Pressed: hpa.Status.DesiredReplicas > hpa.Status.CurrentReplicas}
	for _, c := range hpa.Status.Conditions {
		// The condition is also true at the minimum, and under a limit on the rate of scaling.
		if c.Type == autoscalingv2.ScalingLimited && c.Status == corev1.ConditionTrue && c.Reason == "TooManyReplicas" {
			a.AtMaxSince = c.LastTransitionTime.Time
		}
	}
	for _, m := range hpa.Spec.Metrics {
		switch {
		case m.Resource != nil:
			a.Targets = appendTarget(a.Targets, m.Resource.Name, "", m.Resource.Target.AverageUtilization)
		case m.ContainerResource != nil:
			a.Targets = appendTarget(a.Targets, m.ContainerResource.Name, m.ContainerResource.Container, m.ContainerResource.Target.AverageUtilization)
		}
	}
	for _, m := range hpa.Status.CurrentMetrics {
		var current []rebalance.Target
		switch {
		case m.Resource != nil:
			current = appendTarget(nil, m.Resource.Name, "", m.Resource.Current.AverageUtilization)
		case m.ContainerResource != nil:
			current = appendTarget(nil, m.ContainerResource.Name, m.ContainerResource.Container, m.ContainerResource.Current.AverageUtilization)
		}
		a.Pressed = a.Pressed || len(current) > 0 && slices.ContainsFunc(a.Targets, func(t rebalance.Target) bool {
			return t.Resource == current[0].Resource && t.Container == current[0].Container && t.Percent < current[0].Percent
		})
	}
	return a
}

func appendTarget(targets []rebalance.Target, name corev1.ResourceName, container string, percent *int32) []rebalance.Target {
	if r := rebalance.ResourceOf(name); r.Name() == name && ptr.Deref(percent, 0) > 0 {
		return append(targets, rebalance.Target{Resource: r, Container: container, Percent: *percent})
	}
	return targets
}

// Join returns an autoscaler with the demands of two, of which the first may be nil.
func Join(a, b *rebalance.Autoscaler) *rebalance.Autoscaler {
	if a == nil {
		return b
	}
	return &rebalance.Autoscaler{AtMaxSince: cmp.Or(a.AtMaxSince, b.AtMaxSince), Pressed: a.Pressed || b.Pressed, Targets: slices.Concat(a.Targets, b.Targets)}
}
