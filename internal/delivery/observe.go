package delivery

import (
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
)

// observe reads how far a Deployment has rolled out.
func observe(found *members.Copy) result {
	var deployment struct {
		Metadata struct{ Generation int64 }
		Spec     struct{ Replicas int32 }
		Status   appsv1.DeploymentStatus
	}
	if err := json.Unmarshal(found.JSON, &deployment); err != nil {
		return outcome(v1alpha1.CopyPending, "reading the copy's status: "+err.Error(), 0)
	}
	status, want := deployment.Status, deployment.Spec.Replicas
	r := outcome(v1alpha1.CopyProgressing, "", 0)
	if status.ObservedGeneration >= deployment.Metadata.Generation {
		for _, c := range status.Conditions {
			if c.Type == appsv1.DeploymentProgressing && c.Reason == "ProgressDeadlineExceeded" {
				r = outcome(v1alpha1.CopyFailed, c.Message, 0)
				break
			}
			if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
				r = outcome(v1alpha1.CopyProgressing, c.Message, 0)
			}
		}
		if status.UpdatedReplicas == want && status.Replicas == want && status.AvailableReplicas == want {
			r = outcome(v1alpha1.CopyReady, "", 0)
		}
		r.Serving = status.AvailableReplicas
	}
	r.Ready = status.ReadyReplicas
	return r
}
