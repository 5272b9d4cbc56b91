package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Nomination is a binding's right to room that is still being freed. It lasts
// until the binding's pods are on their nodes, and meanwhile less urgent work does not grow in its clusters.
type Nomination struct {
	// Time is when it was made, or when the room had become free.
	Time metav1.Time `json:"time"`

	// Clusters are where the room is.
	// +listType=atomic
	Clusters []string `json:"clusters"`

	// Seats is the room that is held. It is unset once the replicas have their shares.
	// +listType=atomic
	// +optional
	Seats []Seat `json:"seats,omitempty"`

	// Victims is what other bindings are to give up.
	// +listType=atomic
	// +optional
	Victims []Victim `json:"victims,omitempty"`
}

// Seat is room on one node.
type Seat struct {
	// Cluster is the member.
	Cluster string `json:"cluster"`
	// Node is the node.
	Node string `json:"node"`
	// Requests is how much is held.
	Requests corev1.ResourceList `json:"requests"`
	// HostPorts are the ports that are held.
	// +listType=atomic
	// +optional
	HostPorts []HostPort `json:"hostPorts,omitempty"`
}

// Victim asks another binding for some of its replicas.
type Victim struct {
	// Source is that binding's source.
	Source ObjectReference `json:"source"`

	Eviction `json:",inline"`
}

// Eviction is the loss of some replicas in one member.
type Eviction struct {
	// ID lets it be carried out exactly once.
	ID string `json:"id"`
	// Cluster is the member.
	Cluster string `json:"cluster"`
	// Replicas is by how many the count falls.
	Replicas int32 `json:"replicas"`
	// Pods are those that are to go.
	// +listType=atomic
	// +optional
	Pods []PodReference `json:"pods,omitempty"`
	// Time is when it was decided.
	Time metav1.Time `json:"time"`
}

// PodReference names a pod in its binding's namespace.
type PodReference struct {
	// Name is the pod's name.
	Name string `json:"name"`
	// UID tells it from a later pod of that name.
	UID types.UID `json:"uid"`
}

// Limit bounds the share of a member that has failed to run more.
type Limit struct {
	// Cluster is the member.
	Cluster string `json:"cluster"`
	// Replicas is how many it did run.
	Replicas int32 `json:"replicas"`
	// Reason is Unschedulable, Refused or Unhealthy.
	Reason string `json:"reason"`
	// Time is when the limit was set, or last moved replicas.
	Time metav1.Time `json:"time"`
}
