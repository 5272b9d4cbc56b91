package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ResourceInterpreter teaches Atoll a custom kind, with one Lua script for each
// thing that it needs to know. A script that fails stalls the objects of that
// kind, and leaves their copies as they are.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="API Version",type=string,JSONPath=`.spec.target.apiVersion`
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.target.kind`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ResourceInterpreter struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ResourceInterpreterSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ResourceInterpreterStatus `json:"status,omitzero"`
}

// ResourceInterpreterSpec is a kind and its scripts.
type ResourceInterpreterSpec struct {
	// Target is the kind that the scripts are for.
	Target InterpreterTarget `json:"target"`
	// Customizations are the scripts.
	Customizations Customizations `json:"customizations"`
}

// InterpreterTarget is one version of a kind.
type InterpreterTarget struct {
	// APIVersion is the kind's group and version.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^([a-z0-9][-a-z0-9.]*/)?[a-z][-a-z0-9]*$`
	APIVersion string `json:"apiVersion"`
	// Kind is the kind's name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z][-A-Za-z0-9]*$`
	Kind string `json:"kind"`
}

// GroupVersionKind returns the type that the target names.
func (t InterpreterTarget) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)
}

// Customizations holds a script for each operation that needs one.
//
// +kubebuilder:validation:MinProperties=1
type Customizations struct {
	// Retention defines Retain(desiredObj, observedObj), which returns the
	// object to apply, with the values that a member's copy is to keep.
	// +optional
	Retention *Script `json:"retention,omitempty"`
	// ReplicaResource defines GetReplicas(desiredObj), which returns the replica
	// count and what one replica needs.
	// +optional
	ReplicaResource *Script `json:"replicaResource,omitempty"`
	// ComponentResource defines GetComponents(desiredObj), which returns the
	// groups of like pods of an object that goes whole to one cluster.
	// +optional
	ComponentResource *Script `json:"componentResource,omitempty"`
	// ReplicaRevision defines ReviseReplica(desiredObj, desiredReplica), which
	// returns the object with another replica count.
	// +optional
	ReplicaRevision *Script `json:"replicaRevision,omitempty"`
	// StatusReflection defines ReflectStatus(observedObj), which returns as much
	// of a copy's status as aggregation needs.
	// +optional
	StatusReflection *Script `json:"statusReflection,omitempty"`
	// StatusAggregation defines AggregateStatus(desiredObj, statusItems), which
	// returns the hub's object with the status of the whole fleet.
	// +optional
	StatusAggregation *Script `json:"statusAggregation,omitempty"`
	// HealthInterpretation defines InterpretHealth(observedObj), which returns
	// whether a copy is healthy.
	// +optional
	HealthInterpretation *Script `json:"healthInterpretation,omitempty"`
	// CompletionInterpretation defines InterpretCompletion(observedObj), which
	// returns nil while a copy runs, and then whether it succeeded and a message.
	// An object of such a kind goes whole to one cluster, and never runs again
	// once it has ended.
	// +optional
	CompletionInterpretation *Script `json:"completionInterpretation,omitempty"`
	// DependencyInterpretation defines GetDependencies(desiredObj), which
	// returns the objects that go wherever this one does.
	// +optional
	DependencyInterpretation *Script `json:"dependencyInterpretation,omitempty"`
}

// MaxScriptLength is the most characters that a script may have.
const MaxScriptLength = 65536

// Script is the code for one operation.
type Script struct {
	// LuaScript is Lua 5.1 that defines the operation's function.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=65536
	LuaScript string `json:"luaScript"`
}

// ResourceInterpreterStatus says whether the scripts are in use.
type ResourceInterpreterStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, and Stalled when a script does not compile.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ResourceInterpreterList is a list of ResourceInterpreters.
//
// +kubebuilder:object:root=true
type ResourceInterpreterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ResourceInterpreter `json:"items"`
}
