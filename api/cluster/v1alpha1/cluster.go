package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Cluster is a member as its users see it: a ClusterRegistration without the
// means to reach it. Its subresource proxy leads to the member's API server.
//
// +kubebuilder:object:root=true
type Cluster struct {
	metav1.TypeMeta `json:",inline"`
	// The name and labels are the registration's.
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says where the member is.
	Spec ClusterSpec `json:"spec"`
	// Status says how it fares.
	Status ClusterStatus `json:"status"`
}

// ClusterSpec says where a member is.
type ClusterSpec struct {
	// Region is what a workload's regionPreference refers to.
	Region string `json:"region"`
	// Zone is the member's zone, if its registration gives one.
	// +optional
	Zone string `json:"zone,omitempty"`
	// Provider is the member's provider, if its registration gives one.
	// +optional
	Provider string `json:"provider,omitempty"`
}

// ClusterStatus is a member's health.
type ClusterStatus struct {
	// Healthy is true while the member answers probes and watches and has a ready node.
	Healthy bool `json:"healthy"`
	// Reason is that of the registration's Ready condition. It is unset until the first probe.
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message says why the member is unhealthy.
	// +optional
	Message string `json:"message,omitempty"`
	// KubernetesVersion is the version of the member's API server.
	// +optional
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	// ReadyNodes counts the nodes that were ready when the member last answered.
	ReadyNodes int32 `json:"readyNodes"`
}

// ClusterList is a list of Clusters.
//
// +kubebuilder:object:root=true
type ClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Cluster `json:"items"`
}
