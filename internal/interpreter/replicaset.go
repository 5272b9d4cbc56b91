package interpreter

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/internal/conditions"
)

// replicaSet also interprets ReplicationControllers, which differ only in their selector.
type replicaSet struct{ replicated }

func (replicaSet) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct {
		Replicas *int32 `json:"replicas"`
	}, appsv1.ReplicaSetStatus](live)
	if err != nil {
		return Observation{}, err
	}
	status, cause := object.Status, ""
	for _, c := range status.Conditions {
		if c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue {
			cause = c.Message
		}
	}
	// A ReplicaSet never replaces a pod for its template, so each counts as updated.
	c := counts{ptr.Deref(object.Spec.Replicas, 1), status.Replicas, status.Replicas, status.ReadyReplicas, status.AvailableReplicas}
	o := object.judgeAt(status.ObservedGeneration, c.Replicas == c.Wanted && c.Available == c.Wanted, cause)
	o.Refusing = cause != ""
	return observeCounts(o, c)
}

func (replicaSet) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	c, err := tally(source, fleet)
	if err != nil {
		return nil, err
	}
	status := appsv1.ReplicaSetStatus{
		ObservedGeneration:   fleet.observedGeneration(source, lastObserved(source), !fleet.hopeless() && c.Available >= c.Wanted),
		Replicas:             c.Replicas,
		FullyLabeledReplicas: c.Replicas,
		ReadyReplicas:        c.Ready,
		AvailableReplicas:    c.Available,
	}
	var own []metav1.Condition
	if verdict := fleet.verdict(); fleet.hopeless() {
		own = append(own, conditions.New(string(appsv1.ReplicaSetReplicaFailure), true, verdict.Reason, verdict.Message))
	}
	for _, c := range fleet.conditions(source, own...) {
		status.Conditions = append(status.Conditions, appsv1.ReplicaSetCondition{
			Type: appsv1.ReplicaSetConditionType(c.Type), Status: corev1.ConditionStatus(c.Status),
			Reason: c.Reason, Message: c.Message, LastTransitionTime: c.LastTransitionTime,
		})
	}
	return fieldsOf(status)
}
