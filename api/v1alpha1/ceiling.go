package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CapacityCeiling is how far a member's node autoscaler can grow it.
type CapacityCeiling struct {
	// NodeGroups are the sorts of node that it can add.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	NodeGroups []NodeGroup `json:"nodeGroups"`

	// ProvisioningTimeout is how long a pod may wait for a new node before its
	// replica is placed elsewhere. The default is 10m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$`
	// +optional
	ProvisioningTimeout *metav1.Duration `json:"provisioningTimeout,omitempty"`
}

// NodeGroup is some like nodes, of which there may be none yet.
type NodeGroup struct {
	// Labels are those of a new node. A node that has them all is one of the group.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels"`

	// Taints are those of a new node.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Taints []corev1.Taint `json:"taints,omitempty"`

	// Allocatable is what a new node has left for workloads, once its DaemonSets
	// run. Without "pods" it takes 110.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=32
	Allocatable corev1.ResourceList `json:"allocatable"`

	// MaxNodes is the most that the group can have, with those that it has now.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=5000
	MaxNodes int32 `json:"maxNodes"`
}
