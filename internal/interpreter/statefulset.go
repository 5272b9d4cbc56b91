package interpreter

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

type statefulSet struct{ replicated }

func (statefulSet) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	manifest := portable(source)
	for _, template := range itemsAt(manifest.Object, "spec", "volumeClaimTemplates") {
		delete(template, "status")
	}
	return manifest, nil
}

func (s statefulSet) Needs(manifest *unstructured.Unstructured) (Needs, error) {
	needs, err := s.replicated.Needs(manifest)
	needs.Stateful = true
	return needs, err
}

func (statefulSet) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct {
		Replicas       *int32                           `json:"replicas"`
		UpdateStrategy appsv1.StatefulSetUpdateStrategy `json:"updateStrategy"`
	}, appsv1.StatefulSetStatus](live)
	if err != nil {
		return Observation{}, err
	}
	status, strategy := object.Status, object.Spec.UpdateStrategy
	c := counts{ptr.Deref(object.Spec.Replicas, 1), status.Replicas, status.UpdatedReplicas, status.ReadyReplicas, status.AvailableReplicas}
	toUpdate := c.Wanted
	if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		toUpdate = 0
	} else if strategy.RollingUpdate != nil {
		toUpdate -= ptr.Deref(strategy.RollingUpdate.Partition, 0)
	}
	done := c.Replicas == c.Wanted && c.Available == c.Wanted && c.Updated >= toUpdate
	return observeCounts(object.judgeAt(status.ObservedGeneration, done, ""), c)
}

// Aggregate names no revisions: they differ between members, and none is on the hub.
func (statefulSet) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	c, err := tally(source, fleet)
	if err != nil {
		return nil, err
	}
	strategy, err := read[appsv1.RollingUpdateStatefulSetStrategy](source.Object, "spec", "updateStrategy", "rollingUpdate")
	if err != nil {
		return nil, err
	}
	// Without a partition, tools compare revisions and do not count updated pods.
	looksFinished := func() bool {
		return c.Ready >= c.Wanted && c.Updated >= c.Wanted-ptr.Deref(strategy.Partition, c.Wanted)
	}
	if fleet.hopeless() && looksFinished() {
		c = c.oneShort()
	}
	status := appsv1.StatefulSetStatus{
		ObservedGeneration: fleet.observedGeneration(source, lastObserved(source), looksFinished()),
		Replicas:           c.Replicas,
		CurrentReplicas:    c.Replicas,
		UpdatedReplicas:    c.Updated,
		ReadyReplicas:      c.Ready,
		AvailableReplicas:  c.Available,
	}
	if c.Updated < c.Replicas {
		status.CurrentReplicas -= c.Updated
	}
	for _, c := range fleet.conditions(source) {
		status.Conditions = append(status.Conditions, appsv1.StatefulSetCondition{
			Type: appsv1.StatefulSetConditionType(c.Type), Status: corev1.ConditionStatus(c.Status),
			Reason: c.Reason, Message: c.Message, LastTransitionTime: c.LastTransitionTime,
		})
	}
	return fieldsOf(status)
}
