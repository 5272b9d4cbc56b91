package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// ResourceBinding records what one object asks of the fleet, where Atoll has
// put it, and the state of each copy. Only Atoll writes it. Deleting it removes
// the copies, and an object that is still there is then placed afresh.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=rb,categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Kind",type=string,JSONPath=`.spec.source.kind`
// +kubebuilder:printcolumn:name="Source",type=string,JSONPath=`.spec.source.name`
// +kubebuilder:printcolumn:name="Replicas",type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name="Scheduled",type=string,JSONPath=`.status.conditions[?(@.type=="Scheduled")].reason`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Policy",type=string,JSONPath=`.spec.policy.name`,priority=1
// +kubebuilder:printcolumn:name="Replica-Owner",type=string,JSONPath=`.spec.replicaOwner`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ResourceBinding struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ResourceBindingSpec `json:"spec"`
	// +optional
	Status ResourceBindingStatus `json:"status,omitzero"`
}

// ResourceBindingSpec is a demand and the scheduler's decision on it.
//
// +structType=atomic
type ResourceBindingSpec struct {
	// Source is the object on the hub.
	Source ObjectReference `json:"source"`
	// SourceUID tells the source from earlier objects of its name.
	SourceUID types.UID `json:"sourceUID"`
	// SourceGeneration is the generation of the source that the decision answers.
	// It is unset for a kind whose generation does not follow its spec.
	// +optional
	SourceGeneration int64 `json:"sourceGeneration,omitempty"`
	// Target is the object that each chosen member gets.
	Target ObjectReference `json:"target"`

	// Policy is the policy that places the source. It is unset for a
	// GlobalWorkload, and for a companion that no policy selects.
	// +optional
	Policy *PolicyReference `json:"policy,omitempty"`
	// Released is set while nothing selects the source. Its copies are then left
	// as they are, until a policy takes it up or it is deleted.
	// +optional
	Released bool `json:"released,omitempty"`
	Handling `json:",inline"`

	// Revision is a hash of the manifest that was decided on, with its overrides
	// and without its replica count. Delivery renders only what the binding pins.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Rollout is set while Revision is on its way through the stages.
	// +optional
	Rollout *RolloutProgress `json:"rollout,omitempty"`

	// Companions are the objects that go wherever this one does.
	// +listType=atomic
	// +optional
	Companions []ObjectReference `json:"companions,omitempty"`
	// FormerCompanions are those of them that only an earlier revision needs.
	// +listType=atomic
	// +optional
	FormerCompanions []ObjectReference `json:"formerCompanions,omitempty"`

	// Whole is set for an object that has no replicas to divide. Each copy of
	// it counts as one replica.
	// +optional
	Whole bool `json:"whole,omitempty"`
	// Components are the pods that one copy of a whole object runs.
	// +listType=atomic
	// +optional
	Components []Component `json:"components,omitempty"`
	// Once is set for an object that runs to an end, such as a Job.
	// +optional
	Once bool `json:"once,omitempty"`
	// StartedIn are the clusters where such an object is known to have been delivered.
	// +listType=atomic
	// +optional
	StartedIn []string `json:"startedIn,omitempty"`
	// Finished records that end. The object is never delivered again.
	// +optional
	Finished *Finish `json:"finished,omitempty"`

	// Replicas is the count asked for.
	Replicas int32 `json:"replicas"`
	// Requirements are what one replica of this revision needs.
	// +optional
	Requirements Requirements `json:"requirements,omitzero"`
	// Priority is the value of the source's PriorityClass.
	// +optional
	Priority int32 `json:"priority,omitempty"`
	// PlacementHash is a hash of the rules by which the shares were divided.
	// When the rules change, they are divided afresh.
	// +optional
	PlacementHash string `json:"placementHash,omitempty"`

	// Clusters are the members that have, or may still have, a copy.
	// +listType=atomic
	// +optional
	Clusters []Assignment `json:"clusters,omitempty"`

	// Displaced is set from a failover until its failback.
	// +optional
	Displaced *Displacement `json:"displaced,omitempty"`

	// Limits keep replicas from returning to members that did not run them.
	// +listType=atomic
	// +optional
	Limits []Limit `json:"limits,omitempty"`

	// Nomination is set while room is being freed for this binding.
	// +optional
	Nomination *Nomination `json:"nomination,omitempty"`

	// Evictions are the replicas that it has lately given up to more urgent work.
	// +listType=atomic
	// +optional
	Evictions []Eviction `json:"evictions,omitempty"`

	// Adjustments are the rebalancer's changes to the requests of some members' copies.
	// +listType=atomic
	// +optional
	Adjustments []ClusterAdjustment `json:"adjustments,omitempty"`

	// Suspended names the members to which nothing is written.
	// +optional
	Suspended DeliverySuspension `json:"suspended,omitzero"`

	// LastMove says why replicas last went from one cluster to another.
	// +optional
	LastMove *Move `json:"lastMove,omitempty"`
}

// Assignment returns a member's entry, if it has one.
func (s *ResourceBindingSpec) Assignment(cluster string) (Assignment, bool) {
	for _, a := range s.Clusters {
		if a.Name == cluster {
			return a, true
		}
	}
	return Assignment{}, false
}

// Lags reports whether a decision on a generation of the source is still to come.
func (s *ResourceBindingSpec) Lags(generation int64) bool {
	return !s.Released && s.SourceGeneration != 0 && s.SourceGeneration < generation
}

// RevisionOf returns the revision that a member is to run.
func (s *ResourceBindingSpec) RevisionOf(a Assignment) string {
	if a.Revision != "" {
		return a.Revision
	}
	return s.Revision
}

// ReplicaIn returns the pods that one replica runs in a member.
func (s *ResourceBindingSpec) ReplicaIn(a Assignment) []Component {
	switch {
	case len(a.Overridden) > 0:
		return a.Overridden
	case s.Whole:
		return s.Components
	}
	return []Component{{Replicas: 1, Requirements: s.Requirements}}
}

// ObjectReference names an object.
type ObjectReference struct {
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

// GroupVersionKind returns the type of the object.
func (r ObjectReference) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// Within returns the namespace that the object is in, or that it is.
func (r ObjectReference) Within() string {
	if r.APIVersion == "v1" && r.Kind == "Namespace" {
		return r.Name
	}
	return r.Namespace
}

// String returns the reference as "Kind namespace/name".
func (r ObjectReference) String() string {
	if r.Namespace == "" {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}

// Component is a group of like pods.
type Component struct {
	// Name tells the component from the object's others.
	// +optional
	Name string `json:"name,omitempty"`
	// Replicas is the number of pods.
	Replicas int32 `json:"replicas"`
	// Requirements are what each needs.
	// +optional
	Requirements Requirements `json:"requirements,omitzero"`
}

// Finish is how an object that runs once has ended.
type Finish struct {
	// Cluster is where it ran.
	Cluster string `json:"cluster"`
	// Failed is set unless it succeeded.
	// +optional
	Failed bool `json:"failed,omitempty"`
	// Message gives the cause of a failure.
	// +optional
	Message string `json:"message,omitempty"`
	// Status is the copy's last status, in JSON, since the member may delete the copy.
	// +optional
	Status string `json:"status,omitempty"`
}

// Assignment is what one member is to run.
type Assignment struct {
	// Name is the member.
	Name string `json:"name"`
	// Replicas is its share.
	Replicas int32 `json:"replicas"`
	// Leaving counts replicas that run on top of the share: until their
	// replacements elsewhere are ready, or until failback wants them again.
	// +optional
	Leaving int32 `json:"leaving,omitempty"`
	// Remove records the intent to delete the copy. The entry goes once the copy has.
	// +optional
	Remove bool `json:"remove,omitempty"`
	// Revision is set while the member stays on an earlier one: until its stage
	// of a rollout, or because it is being left and the new one would not fit.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Overridden is what one replica runs here, where overrides or an adjustment make that
	// differ from the spec's requirements or components.
	// +listType=atomic
	// +optional
	Overridden []Component `json:"overridden,omitempty"`
}

// Running is the replica count of the member's copy.
func (a Assignment) Running() int32 { return a.Replicas + a.Leaving }

// Displacement remembers what failback is to restore.
type Displacement struct {
	// From are the clusters that lost replicas and do not have them back yet.
	// +listType=atomic
	From []string `json:"from"`
	// Home is each cluster's share before the first of them failed.
	Home map[string]int32 `json:"home"`
}

// Move is one passage of replicas between clusters.
type Move struct {
	// Reason is FailedOver, FailedBack, Evicted, Rescheduled, Rebalanced, Preempted, PlacementChanged or RequirementsChanged.
	Reason string `json:"reason"`
	// Message says how many went where.
	Message string `json:"message"`
	// Time is when it was decided.
	Time metav1.Time `json:"time"`
}

// ResourceBindingStatus is the state of each copy.
//
// +structType=atomic
type ResourceBindingStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Clusters has an entry for each of the spec's.
	// +listType=atomic
	// +optional
	Clusters []CopyStatus `json:"clusters,omitempty"`

	// HeldBy is the stamp, as member/UID/generation, that was found to be newer
	// than this binding. Delivery is held for as long as a copy bears it.
	// +optional
	HeldBy string `json:"heldBy,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and Scheduled.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Copy returns a member's entry, or a pending one if it has none.
func (s *ResourceBindingStatus) Copy(cluster string) CopyStatus {
	for _, c := range s.Clusters {
		if c.Name == cluster {
			return c
		}
	}
	return CopyStatus{Name: cluster, State: CopyPending}
}

// CopyState is the state of an object's copy in one member.
type CopyState string

const (
	// CopyPending has not been written yet.
	CopyPending CopyState = "Pending"
	// CopyProgressing is written, and the member is working on it.
	CopyProgressing CopyState = "Progressing"
	// CopyReady is written and has rolled out.
	CopyReady CopyState = "Ready"
	// CopyFailed is written, and the member has given up rolling it out.
	CopyFailed CopyState = "RolloutFailed"
	// CopyConflict is not written, since another's object has its name.
	CopyConflict CopyState = "Conflict"
	// CopyContested has a field that someone else keeps rewriting.
	CopyContested CopyState = "Contested"
	// CopyRefused was refused by the member's API server.
	CopyRefused CopyState = "Refused"
	// CopyRenderFailed is left as it was, since an override or a script fails on it.
	CopyRenderFailed CopyState = "RenderFailed"
	// CopyUnreadable is written, and a script fails on its status.
	CopyUnreadable CopyState = "Unreadable"
	// CopyHeld is left alone, since a stamp is newer than the hub's record.
	CopyHeld CopyState = "Held"
	// CopySuspended is not as the hub has it, and is left so while delivery is suspended.
	CopySuspended CopyState = "DeliverySuspended"
	// CopyRemoving is being deleted.
	CopyRemoving CopyState = "Removing"
	// CopyRemoved is gone.
	CopyRemoved CopyState = "Removed"
)

// NeedsAttention reports whether only a person can end the state.
func (s CopyState) NeedsAttention() bool {
	switch s {
	case CopyFailed, CopyConflict, CopyContested, CopyRefused, CopyRenderFailed, CopyUnreadable, CopyHeld, CopySuspended:
		return true
	}
	return false
}

// CopyStatus is the state of the copy in one member.
type CopyStatus struct {
	// Name is the member.
	Name string `json:"name"`
	// State is Pending, Progressing, Ready, RolloutFailed, Conflict, Contested,
	// Refused, RenderFailed, Unreadable, Held, DeliverySuspended, Removing or Removed.
	State CopyState `json:"state"`
	// Message gives the cause of a state that needs attention.
	// +optional
	Message string `json:"message,omitempty"`
	// ReadyReplicas is the count that the member last reported.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`
	// StaleSince is when the member fell silent. The other fields are no newer.
	// +optional
	StaleSince *metav1.Time `json:"staleSince,omitempty"`
}

// ResourceBindingList is a list of ResourceBindings.
//
// +kubebuilder:object:root=true
type ResourceBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ResourceBinding `json:"items"`
}
