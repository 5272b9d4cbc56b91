package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Work is the exact manifest that one member is sent for one object on the hub.
// It is named CLUSTER.BINDING, is in its binding's namespace, and has the label
// atoll.io/cluster. Only those who may read the source may read it.
//
// +kubebuilder:object:root=true
type Work struct {
	metav1.TypeMeta `json:",inline"`
	// The creation time and resource version are the binding's.
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what is sent, and where.
	Spec WorkSpec `json:"spec"`
	// Status says what has become of it.
	Status WorkStatus `json:"status"`
}

// WorkSpec is what one member is sent.
type WorkSpec struct {
	// Cluster is the member.
	Cluster string `json:"cluster"`
	// Source is the object on the hub.
	Source WorkSource `json:"source"`
	// Revision is the revision of the source that this member is to run.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Manifest is that revision with the member's share of the replicas, its
	// overrides, the values that its live copy keeps, and the stamp. It is unset
	// when none can be rendered, and status.message then says why.
	// +optional
	Manifest *runtime.RawExtension `json:"manifest,omitempty"`
}

// WorkSource names an object on the hub.
type WorkSource struct {
	// APIVersion is the object's group and version.
	APIVersion string `json:"apiVersion"`
	// Kind is the object's kind.
	Kind string `json:"kind"`
	// Namespace is unset for a cluster-scoped object.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is the object's name.
	Name string `json:"name"`
}

// WorkStatus is the state of the member's copy.
type WorkStatus struct {
	// State is as in the binding's status, such as Pending, Ready or Refused.
	State string `json:"state"`
	// Message gives the cause of a state that needs attention, or of a missing manifest.
	// +optional
	Message string `json:"message,omitempty"`
}

// WorkList is a list of Works.
//
// +kubebuilder:object:root=true
type WorkList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Work `json:"items"`
}
