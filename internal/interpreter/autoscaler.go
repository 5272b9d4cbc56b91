package interpreter

import (
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

// autoscaler interprets HorizontalPodAutoscalers.
type autoscaler struct{ plain }

func (autoscaler) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	manifest := portable(source)
	// In autoscaling/v1, part of the status is served as annotations.
	dropAnnotations(manifest, "autoscaling.alpha.kubernetes.io/conditions", "autoscaling.alpha.kubernetes.io/current-metrics")
	return manifest, nil
}

func (autoscaler) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct{}, autoscalingv2.HorizontalPodAutoscalerStatus](live)
	if err != nil {
		return Observation{}, err
	}
	// An older controller reports no generation.
	generation := ptr.Deref(object.Status.ObservedGeneration, object.Metadata.Generation)
	return reporting(object.judgeAt(generation, true, "").whole(), object.Status)
}

func (autoscaler) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	previous, reports, err := gather[autoscalingv2.HorizontalPodAutoscalerStatus](source, fleet)
	if err != nil {
		return nil, err
	}
	status := autoscalingv2.HorizontalPodAutoscalerStatus{LastScaleTime: previous.LastScaleTime}
	if generation := fleet.observedGeneration(source, ptr.Deref(previous.ObservedGeneration, 0), false); generation > 0 {
		status.ObservedGeneration = &generation
	}
	reports = counted(fleet, reports)
	for _, r := range reports {
		status.CurrentReplicas += r.status.CurrentReplicas
		status.DesiredReplicas += r.status.DesiredReplicas
		status.LastScaleTime = latest(status.LastScaleTime, r.status.LastScaleTime)
	}
	if source.GroupVersionKind().Version == autoscalingv1.SchemeGroupVersion.Version {
		return fieldsOf(autoscalingv1.HorizontalPodAutoscalerStatus{
			ObservedGeneration: status.ObservedGeneration, LastScaleTime: status.LastScaleTime,
			CurrentReplicas: status.CurrentReplicas, DesiredReplicas: status.DesiredReplicas,
		})
	}
	if len(reports) > 0 {
		status.CurrentMetrics = reports[0].status.CurrentMetrics
		for _, c := range reports[0].status.Conditions {
			status.Conditions = append(status.Conditions, autoscalingv2.HorizontalPodAutoscalerCondition{
				Type: c.Type, Status: c.Status, Reason: c.Reason, Message: c.Message, LastTransitionTime: c.LastTransitionTime,
			})
		}
	}
	for _, c := range fleet.conditions(source) {
		status.Conditions = append(status.Conditions, autoscalingv2.HorizontalPodAutoscalerCondition{
			Type: autoscalingv2.HorizontalPodAutoscalerConditionType(c.Type), Status: corev1.ConditionStatus(c.Status),
			Reason: c.Reason, Message: c.Message, LastTransitionTime: c.LastTransitionTime,
		})
	}
	return fieldsOf(status)
}
