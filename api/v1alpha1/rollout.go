package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The annotations by which a person steers one object's staged rollout.
const (
	// RolloutPausedAnnotation, when "true", lets no further cluster have the new revision.
	RolloutPausedAnnotation = "atoll.io/rollout-paused"
	// RolloutResumedAnnotation, whenever its value changes, has a halted rollout try its stage again.
	RolloutResumedAnnotation = "atoll.io/rollout-resumed"
)

// Rollout brings each change to the clusters in stages. A change in the replica
// count is not staged, and nor is an object's first delivery.
type Rollout struct {
	// Stages are taken in order. A cluster belongs to the first that matches it,
	// and those that match none make up a last stage.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	Stages []Stage `json:"stages"`
}

// Stage is a group of clusters that get a change together.
type Stage struct {
	// Name is how status refers to the stage.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	ClusterMatch `json:",inline"`

	// Soak is how long all of the stage's copies must stay ready before the next stage starts.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$`
	// +optional
	Soak *metav1.Duration `json:"soak,omitempty"`
}

// ClusterMatch matches the clusters that meet every field which is set.
type ClusterMatch struct {
	// ClusterNames lists clusters.
	// +kubebuilder:validation:MaxItems=1024
	// +listType=set
	// +optional
	ClusterNames []ClusterName `json:"clusterNames,omitempty"`
	// Regions lists regions.
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=set
	// +optional
	Regions []string `json:"regions,omitempty"`
	// ClusterSelector selects clusters by label, as a placement's does.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`
}

// RolloutProgress is a staged rollout that has not ended.
type RolloutProgress struct {
	// Stable is the last revision that reached every cluster.
	Stable string `json:"stable"`
	// Passed names the stages that the new revision has soaked in.
	// +listType=atomic
	// +optional
	Passed []string `json:"passed,omitempty"`
	// Stage is the stage in hand. It is unset for the last, unnamed one.
	// +optional
	Stage string `json:"stage,omitempty"`
	// ReadySince is when the stage's soak began.
	// +optional
	ReadySince *metav1.Time `json:"readySince,omitempty"`
	// FailedIn is the cluster whose failure has halted the rollout.
	// +optional
	FailedIn string `json:"failedIn,omitempty"`
	// Resumed is the value of the annotation atoll.io/rollout-resumed that was last acted on.
	// +optional
	Resumed string `json:"resumed,omitempty"`
}
