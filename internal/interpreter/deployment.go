package interpreter

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
)

// The reasons of a Deployment's Progressing condition, which tools match by name.
const (
	reasonRolledOut        = "NewReplicaSetAvailable"
	reasonRollingOut       = "ReplicaSetUpdated"
	reasonPaused           = "DeploymentPaused"
	reasonDeadlineExceeded = "ProgressDeadlineExceeded"
)

type deployment struct{ replicated }

func (d deployment) Needs(manifest *unstructured.Unstructured) (Needs, error) {
	needs, err := d.replicated.Needs(manifest)
	// Recreate says that old and new pods must not run together, as they do in a move.
	if at[string](manifest.Object, "spec", "strategy", "type") == string(appsv1.RecreateDeploymentStrategyType) {
		needs.Stateful = true
	}
	return needs, err
}

func (deployment) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct {
		Replicas *int32 `json:"replicas"`
		Paused   bool   `json:"paused"`
	}, appsv1.DeploymentStatus](live)
	if err != nil {
		return Observation{}, err
	}
	status := object.Status
	c := counts{ptr.Deref(object.Spec.Replicas, 1), status.Replicas, status.UpdatedReplicas, status.ReadyReplicas, status.AvailableReplicas}
	done := c.Updated == c.Wanted && c.Replicas == c.Wanted && c.Available == c.Wanted

	cause, failed := "", false
	if object.Spec.Paused {
		cause = "the Deployment is paused"
	}
	for _, condition := range status.Conditions {
		if condition.Type == appsv1.DeploymentProgressing && condition.Reason == reasonDeadlineExceeded {
			cause, failed = condition.Message, true
			break
		}
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			cause = condition.Message
		}
	}
	o := object.judgeAt(status.ObservedGeneration, done, cause)
	if o.Observed && failed && !done {
		o.State = v1alpha1.CopyFailed
	}
	o.Refusing = slices.ContainsFunc(status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue
	})
	return observeCounts(o, c)
}

func (deployment) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	c, err := tally(source, fleet)
	if err != nil {
		return nil, err
	}
	looksFinished := !fleet.hopeless() && c.Updated >= c.Wanted && c.Replicas <= c.Updated && c.Available >= c.Updated
	status := appsv1.DeploymentStatus{
		ObservedGeneration:  fleet.observedGeneration(source, lastObserved(source), looksFinished),
		Replicas:            c.Replicas,
		UpdatedReplicas:     c.Updated,
		ReadyReplicas:       c.Ready,
		AvailableReplicas:   c.Available,
		UnavailableReplicas: max(0, c.Wanted-c.Available),
	}
	for _, c := range fleet.conditions(source, available(fleet), progressing(source, fleet)) {
		status.Conditions = append(status.Conditions, appsv1.DeploymentCondition{
			Type: appsv1.DeploymentConditionType(c.Type), Status: corev1.ConditionStatus(c.Status), Reason: c.Reason, Message: c.Message,
			LastTransitionTime: c.LastTransitionTime, LastUpdateTime: c.LastTransitionTime,
		})
	}
	return fieldsOf(status)
}

// available is true only for a ready fleet, since scripts wait on it for a rollout.
func available(fleet Fleet) metav1.Condition {
	reason := "MinimumReplicasUnavailable"
	if fleet.ready() {
		reason = "MinimumReplicasAvailable"
	}
	return conditions.New(string(appsv1.DeploymentAvailable), fleet.ready(), reason, fleet.verdict().Message)
}

func progressing(source *unstructured.Unstructured, fleet Fleet) metav1.Condition {
	c := conditions.New(string(appsv1.DeploymentProgressing), true, reasonRollingOut, fleet.verdict().Message)
	switch {
	case fleet.ready():
		c.Reason = reasonRolledOut
	case fleet.hopeless():
		c.Status, c.Reason = metav1.ConditionFalse, reasonDeadlineExceeded
	case at[bool](source.Object, "spec", "paused"):
		c.Status, c.Reason = metav1.ConditionUnknown, reasonPaused
	}
	return c
}
