package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// RebalancePlan is one transfer of requests to a saturated workload in one member, proposed or applied.
// Atoll makes it, and an operator may set approved and undo. Deleting it leaves its finished steps in force.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.transfer.cluster`
// +kubebuilder:printcolumn:name="Receiver",type=string,JSONPath=`.spec.transfer.receiver.name`
// +kubebuilder:printcolumn:name="Cause",type=string,JSONPath=`.spec.transfer.cause`
// +kubebuilder:printcolumn:name="Step",type=integer,JSONPath=`.status.step`
// +kubebuilder:printcolumn:name="Steps",type=integer,JSONPath=`.spec.transfer.steps`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type RebalancePlan struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RebalancePlanSpec `json:"spec"`
	// +kubebuilder:default={phase: Proposed}
	// +optional
	Status RebalancePlanStatus `json:"status,omitzero"`
}

// RebalancePlanSpec is a transfer, and what an operator has said of it.
//
// +kubebuilder:validation:XValidation:rule="!oldSelf.?undo.orValue(false) || self.?undo.orValue(false)",message="undo cannot be taken back",fieldPath=".undo"
type RebalancePlanSpec struct {
	// Approved lets steps begin while the policy's mode is Recommend.
	// +optional
	Approved bool `json:"approved,omitempty"`

	// Undo ends the plan, and gives each of its workloads the requests that it declares, or that an earlier plan left it with.
	// +optional
	Undo bool `json:"undo,omitempty"`

	// Transfer never changes.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a transfer cannot be edited: delete the plan, and another is proposed"
	Transfer Transfer `json:"transfer"`
}

// Saturation is the way in which a workload is starved.
// +kubebuilder:validation:Enum=Unschedulable;AtMaxReplicas;Pressure;Throttled;SLOBreached
type Saturation string

const (
	// SaturationUnschedulable is replicas that fit on no node. Its cure is room, and that of all others larger pods.
	SaturationUnschedulable Saturation = "Unschedulable"
	// SaturationAtMaxReplicas is an HPA that wants more replicas than its maximum.
	SaturationAtMaxReplicas Saturation = "AtMaxReplicas"
	// SaturationPressure is usage that presses on the request.
	SaturationPressure Saturation = "Pressure"
	// SaturationThrottled is a container that its CPU limit holds back.
	SaturationThrottled Saturation = "Throttled"
	// SaturationSLOBreached is a breach of one of the policy's SLOs.
	SaturationSLOBreached Saturation = "SLOBreached"
)

// Transfer is who gives what to whom, and why.
//
// +kubebuilder:validation:XValidation:rule="(!has(self.receiver.changes) || self.receiver.changes.all(c, size(c.steps) == self.steps)) && (!has(self.donors) || self.donors.all(d, !has(d.changes) || d.changes.all(c, size(c.steps) == self.steps)))",message="every change must have a value for each step"
// +kubebuilder:validation:XValidation:rule="!has(self.receiver.departure)",message="only a donor has a departure"
type Transfer struct {
	// Policy is the RebalancePolicy whose rules it follows.
	// +kubebuilder:validation:MaxLength=253
	Policy string `json:"policy"`

	// Cluster is the member.
	// +kubebuilder:validation:MaxLength=63
	Cluster string `json:"cluster"`

	// Cause is how the receiver is starved.
	Cause Saturation `json:"cause"`

	// Steps is the number of steps.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=32
	Steps int32 `json:"steps"`

	// Receiver is the starved workload.
	Receiver Party `json:"receiver"`

	// Donors give up requests, or replicas to other members.
	// +kubebuilder:validation:MaxItems=128
	// +listType=atomic
	// +optional
	Donors []Party `json:"donors,omitempty"`

	// Seats is the room that is to be made for unschedulable replicas, an entry for each.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Seats []Seat `json:"seats,omitempty"`
}

// Parties returns the receiver, and then the donors.
func (t *Transfer) Parties() []Party { return append([]Party{t.Receiver}, t.Donors...) }

// WorkloadReference names a Deployment or a StatefulSet in a member.
type WorkloadReference struct {
	// Kind is Deployment or StatefulSet.
	// +kubebuilder:validation:Enum=Deployment;StatefulSet
	Kind string `json:"kind"`
	// Namespace is its namespace.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`
	// Name is its name.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// String returns the reference as "Kind namespace/name".
func (r WorkloadReference) String() string { return r.Kind + " " + r.Namespace + "/" + r.Name }

// ResizeMethod is how pods come by their new requests.
// +kubebuilder:validation:Enum=InPlace;Rollout
type ResizeMethod string

const (
	// ResizeInPlace replaces no pod.
	ResizeInPlace ResizeMethod = "InPlace"
	// ResizeByRollout leaves it to the workload's own rolling update.
	ResizeByRollout ResizeMethod = "Rollout"
)

// Party is one workload's part in a transfer.
//
// +kubebuilder:validation:XValidation:rule="!has(self.departure) || !has(self.changes)",message="a donor gives either requests or replicas"
type Party struct {
	WorkloadReference `json:",inline"`

	// UID tells it from a later workload of its name. It is unset for one that has no copy in the member yet.
	// +optional
	UID types.UID `json:"uid,omitempty"`

	// Source is the object on the hub, if Atoll placed the workload.
	// +optional
	Source *ObjectReference `json:"source,omitempty"`

	// Replicas is its count in the member when the plan was made.
	Replicas int32 `json:"replicas"`

	// Evidence is what was seen of it then.
	// +kubebuilder:validation:MaxLength=8192
	Evidence string `json:"evidence"`

	// Method is how its changes are made.
	// +optional
	Method ResizeMethod `json:"method,omitempty"`

	// Changes are those of each pod's requests.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Changes []RequestChange `json:"changes,omitempty"`

	// Departure is set for a donor that gives replicas instead. They leave in the first step.
	// +optional
	Departure *Departure `json:"departure,omitempty"`
}

// RequestChange is the course of one request.
type RequestChange struct {
	RequestReference `json:",inline"`

	// From is the request before the plan.
	From resource.Quantity `json:"from"`

	// Steps is the request after each step.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	Steps []resource.Quantity `json:"steps"`
}

// After returns the request after some steps, which may be none.
func (c *RequestChange) After(steps int32) resource.Quantity {
	if steps <= 0 {
		return c.From
	}
	return c.Steps[min(int(steps), len(c.Steps))-1]
}

// Departure is replicas that go to other members.
type Departure struct {
	// Pods names those that are to go.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	Pods []string `json:"pods"`

	// Requests are those of each.
	// +kubebuilder:validation:MaxProperties=2
	Requests corev1.ResourceList `json:"requests"`

	// To is how many the planner would give each other member.
	To map[string]int32 `json:"to"`
}

// RebalancePhase is where a plan stands.
type RebalancePhase string

// A plan goes round Shrinking, Growing and Observing once for each step.
const (
	// RebalanceProposed has changed nothing.
	RebalanceProposed RebalancePhase = "Proposed"
	// RebalanceShrinking takes from the donors.
	RebalanceShrinking RebalancePhase = "Shrinking"
	// RebalanceGrowing has confirmed the room, and gives it to the receiver.
	RebalanceGrowing RebalancePhase = "Growing"
	// RebalanceObserving waits out the cooldown, and watches the donors.
	RebalanceObserving RebalancePhase = "Observing"
	// RebalanceRollingBack undoes the last step.
	RebalanceRollingBack RebalancePhase = "RollingBack"
	// RebalanceUndoing restores the declared requests.
	RebalanceUndoing RebalancePhase = "Undoing"
	// RebalanceCompleted has made all its steps.
	RebalanceCompleted RebalancePhase = "Completed"
	// RebalanceAbandoned has stopped between steps, since the next would break a rule.
	RebalanceAbandoned RebalancePhase = "Abandoned"
	// RebalanceRolledBack has undone a step that stalled or did harm.
	RebalanceRolledBack RebalancePhase = "RolledBack"
	// RebalanceReverted has stopped, since something else put a request back.
	RebalanceReverted RebalancePhase = "Reverted"
	// RebalanceUndone has restored the declared requests.
	RebalanceUndone RebalancePhase = "Undone"
)

// Acting reports whether requests are being changed in the phase.
func (p RebalancePhase) Acting() bool {
	return p == RebalanceShrinking || p == RebalanceGrowing || p == RebalanceRollingBack || p == RebalanceUndoing
}

// Begun reports whether a plan in the phase has made a start, and has yet to end.
func (p RebalancePhase) Begun() bool { return p == RebalanceObserving || p.Acting() }

// Open reports whether a plan in the phase has yet to end.
func (p RebalancePhase) Open() bool {
	return p == "" || p == RebalanceProposed || p == RebalanceObserving || p.Acting()
}

// RebalancePlanStatus is how far a plan has come. It holds all that a new leader needs to go on.
type RebalancePlanStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Phase is Proposed, Shrinking, Growing, Observing, RollingBack or Undoing, and in
	// the end Completed, Abandoned, RolledBack, Reverted or Undone.
	// +optional
	Phase RebalancePhase `json:"phase,omitempty"`

	// Step counts the steps that have begun, less one that has been rolled back.
	// +optional
	Step int32 `json:"step,omitempty"`

	// Since is when the phase began.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`

	// Orders are the adjustments that the plan has asked for, and that are in force once it has ended.
	// +listType=atomic
	// +optional
	Orders []Order `json:"orders,omitempty"`

	// Held is the room that nothing else may take meanwhile.
	// +listType=atomic
	// +optional
	Held []Seat `json:"held,omitempty"`

	// Fault is why a step is or was rolled back, or what was reverted.
	// +optional
	Fault *RebalanceFault `json:"fault,omitempty"`

	// Conditions are Ready, Reconciling and Stalled.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Order is what a plan asks of one workload.
type Order struct {
	WorkloadReference `json:",inline"`
	Adjustment        `json:",inline"`

	// Seen is set once the workload's template in the member has shown the adjustment.
	// +optional
	Seen bool `json:"seen,omitempty"`
}

// RebalanceFault is what went wrong with one workload.
type RebalanceFault struct {
	WorkloadReference `json:",inline"`

	// Reason is Stalled, Harmed, Reverted or Deleted.
	Reason string `json:"reason"`

	// Message says what happened.
	Message string `json:"message"`
}

// Reasons of a RebalanceFault.
const (
	FaultStalled  = "Stalled"
	FaultHarmed   = "Harmed"
	FaultReverted = "Reverted"
	FaultDeleted  = "Deleted"
)

// RebalancePlanList is a list of RebalancePlans.
//
// +kubebuilder:object:root=true
type RebalancePlanList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RebalancePlan `json:"items"`
}
