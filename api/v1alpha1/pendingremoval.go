package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// PendingRemoval is the intent to delete a copy from a member that could not be
// reached. It is carried out when the member returns, unless a live binding has
// claimed the copy since. Deleting it leaves the copy running.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=atoll
// +kubebuilder:selectablefield:JSONPath=`.spec.clusterName`
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterName`
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.target.kind`
// +kubebuilder:printcolumn:name="Namespace",type=string,JSONPath=`.spec.target.namespace`
// +kubebuilder:printcolumn:name="Target",type=string,JSONPath=`.spec.target.name`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type PendingRemoval struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec is immutable"
	Spec PendingRemovalSpec `json:"spec"`
}

// PendingRemovalSpec names a copy, and the stamp that it must bear to be deleted.
type PendingRemovalSpec struct {
	// ClusterName is the member.
	ClusterName ClusterName `json:"clusterName"`
	// Target is the copy.
	Target ObjectReference `json:"target"`
	// Binding is the deleted binding that delivered it.
	Binding BindingReference `json:"binding"`
}

// BindingReference identifies one generation of one ResourceBinding.
type BindingReference struct {
	// Namespace is the binding's namespace.
	Namespace string `json:"namespace"`
	// Name is the binding's name.
	Name string `json:"name"`
	// UID is the binding's UID.
	UID types.UID `json:"uid"`
	// Created is the binding's creation time.
	Created metav1.Time `json:"created"`
	// Generation is the binding's last generation.
	Generation int64 `json:"generation"`
}

// PendingRemovalList is a list of PendingRemovals.
//
// +kubebuilder:object:root=true
type PendingRemovalList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PendingRemoval `json:"items"`
}
