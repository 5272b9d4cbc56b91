package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PropagationPolicy places the objects that it selects in its own namespace.
// Deleting it leaves their copies running.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=pp,categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Priority",type=integer,JSONPath=`.spec.priority`
// +kubebuilder:printcolumn:name="Strategy",type=string,JSONPath=`.spec.placementStrategy`
// +kubebuilder:printcolumn:name="Matched",type=integer,JSONPath=`.status.matchedCount`
// +kubebuilder:printcolumn:name="Lost",type=integer,JSONPath=`.status.lostCount`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.spec.resourceSelectors.all(s, !has(s.__namespace__))",message="a namespaced policy selects only in its own namespace: leave namespace out",fieldPath=".spec.resourceSelectors"
type PropagationPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PropagationPolicySpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status PropagationPolicyStatus `json:"status,omitzero"`
}

// ClusterPropagationPolicy places cluster-scoped objects, and objects in any namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=cpp,categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Priority",type=integer,JSONPath=`.spec.priority`
// +kubebuilder:printcolumn:name="Strategy",type=string,JSONPath=`.spec.placementStrategy`
// +kubebuilder:printcolumn:name="Matched",type=integer,JSONPath=`.status.matchedCount`
// +kubebuilder:printcolumn:name="Lost",type=integer,JSONPath=`.status.lostCount`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterPropagationPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PropagationPolicySpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status PropagationPolicyStatus `json:"status,omitzero"`
}

// PropagationPolicySpec is which objects to place, and where.
type PropagationPolicySpec struct {
	// ResourceSelectors select objects. An object needs to match only one.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	// +listType=atomic
	ResourceSelectors []ResourceSelector `json:"resourceSelectors"`

	// Priority settles who gets an object that several policies select. The
	// higher wins; then the one that selects by name, then by labels; then the
	// namespaced one; then the one whose name sorts first.
	// +optional
	Priority int32 `json:"priority,omitempty"`

	Handling  `json:",inline"`
	Placement `json:",inline"`
}

// ResourceSelector selects objects of one kind on the hub.
//
// +kubebuilder:validation:XValidation:rule="!has(self.labelSelector) || !has(self.name)",message="set name or labelSelector, not both",fieldPath=".labelSelector",reason=FieldValueForbidden
type ResourceSelector struct {
	// APIVersion is the group and version in which objects are read and sent.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^([a-z0-9][-a-z0-9.]*/)?[a-z][-a-z0-9]*$`
	APIVersion string `json:"apiVersion"`
	// Kind is the objects' kind.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Z][-A-Za-z0-9]*$`
	Kind string `json:"kind"`
	// Namespace confines a cluster-wide policy to one namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name selects one object.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`
	// LabelSelector selects objects by their labels.
	// +optional
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`
}

// Handling is how an object's copies are treated in members.
type Handling struct {
	// Adopt says what to do when a member already has an object of the name that
	// no hub made: Never (the default) leaves it alone and shows a conflict,
	// IfIdentical takes it over if that changes nothing in it, and Always overwrites it.
	// +optional
	Adopt Adoption `json:"adopt,omitempty"`

	// OnDeletion says what becomes of the copies when the object is deleted from
	// the hub. Remove (the default) deletes them, except for Namespaces, CRDs,
	// PersistentVolumes and their claims. RemoveAll deletes those too, also from
	// a cluster that they no longer belong in. Keep deletes none.
	// +optional
	OnDeletion DeletionPolicy `json:"onDeletion,omitempty"`

	// ReplicaOwner says who sets a copy's replica count: the Hub (the default),
	// or the Member, for its own HPA. Then the share is only the count that a copy starts with.
	// +optional
	ReplicaOwner ReplicaOwner `json:"replicaOwner,omitempty"`
}

// Adoption is when Atoll takes over an object that it did not make.
// +kubebuilder:validation:Enum=Never;IfIdentical;Always
type Adoption string

// The values of Adoption.
const (
	AdoptNever       Adoption = "Never"
	AdoptIfIdentical Adoption = "IfIdentical"
	AdoptAlways      Adoption = "Always"
)

// DeletionPolicy is which copies go when their source does.
// +kubebuilder:validation:Enum=Remove;RemoveAll;Keep
type DeletionPolicy string

// The values of DeletionPolicy.
const (
	DeletionRemove    DeletionPolicy = "Remove"
	DeletionRemoveAll DeletionPolicy = "RemoveAll"
	DeletionKeep      DeletionPolicy = "Keep"
)

// ReplicaOwner is who sets a copy's replica count.
// +kubebuilder:validation:Enum=Hub;Member
type ReplicaOwner string

// The values of ReplicaOwner.
const (
	ReplicasByHub    ReplicaOwner = "Hub"
	ReplicasByMember ReplicaOwner = "Member"
)

// PropagationPolicyStatus is what a policy has matched.
type PropagationPolicyStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// MatchedCount counts the objects that the policy selects and places.
	// +optional
	MatchedCount int32 `json:"matchedCount"`
	// Matched names the first 50 of them.
	// +listType=atomic
	// +optional
	Matched []ObjectReference `json:"matched,omitempty"`

	// LostCount counts the objects that it selects and another policy places.
	// +optional
	LostCount int32 `json:"lostCount"`
	// Lost names the first 50 of them.
	// +listType=atomic
	// +optional
	Lost []LostObject `json:"lost,omitempty"`

	// Conditions are Ready, Reconciling and Stalled. They are about the policy:
	// how each object fares is on its binding.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// LostObject is an object that went to a better policy.
type LostObject struct {
	ObjectReference `json:",inline"`
	// To is the policy that places it.
	To PolicyReference `json:"to"`
}

// PolicyReference names a policy: a cluster-wide one, or one in the namespace at hand.
type PolicyReference struct {
	// Kind is the policy's kind.
	Kind string `json:"kind"`
	// Name is the policy's name.
	Name string `json:"name"`
}

// String returns the reference as "Kind name".
func (r PolicyReference) String() string { return r.Kind + " " + r.Name }

// PropagationPolicyList is a list of PropagationPolicies.
//
// +kubebuilder:object:root=true
type PropagationPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PropagationPolicy `json:"items"`
}

// ClusterPropagationPolicyList is a list of ClusterPropagationPolicies.
//
// +kubebuilder:object:root=true
type ClusterPropagationPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ClusterPropagationPolicy `json:"items"`
}
