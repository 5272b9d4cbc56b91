package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RebalanceAnnotation on a workload or its pod template keeps the rebalancer away from it,
// unless its value is "enabled". The usual value is "disabled".
const RebalanceAnnotation = "atoll.io/rebalance"

// RebalancePolicy names the workloads among which requests may be moved, within each
// member. A workload that several policies select belongs to the first by name.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Mode",type=string,JSONPath=`.spec.mode`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="History",type=string,JSONPath=`.status.conditions[?(@.type=="HistoryComplete")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type RebalancePolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:default={}
	// +optional
	Spec RebalancePolicySpec `json:"spec"`
	// +optional
	Status RebalancePolicyStatus `json:"status,omitzero"`
}

// RebalanceMode says who starts a plan.
// +kubebuilder:validation:Enum=Recommend;Auto
type RebalanceMode string

const (
	// RebalanceRecommend writes plans, and carries out only those that are approved.
	RebalanceRecommend RebalanceMode = "Recommend"
	// RebalanceAuto carries out every plan.
	RebalanceAuto RebalanceMode = "Auto"
)

// RebalancePolicySpec says who may give and take, and how carefully.
//
// +kubebuilder:validation:XValidation:rule="!has(self.sustainedFor) || !has(self.history) || duration(self.sustainedFor) <= duration(self.history)",message="sustainedFor cannot be longer than history",fieldPath=".sustainedFor"
type RebalancePolicySpec struct {
	// Mode is Recommend or Auto.
	// +kubebuilder:default=Recommend
	// +optional
	Mode RebalanceMode `json:"mode,omitempty"`

	// ClusterSelector selects members, as a placement's does. Unset means all.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`

	// Namespaces lists namespaces in the members. Empty means all that a member's allowedNamespaces open.
	// +kubebuilder:validation:MaxItems=1024
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +listType=set
	// +optional
	Namespaces []string `json:"namespaces,omitempty"`

	// WorkloadSelector selects Deployments and StatefulSets by their labels, and those of their source on the hub.
	// +optional
	WorkloadSelector *metav1.LabelSelector `json:"workloadSelector,omitempty"`

	// Resources are those that may be moved.
	// +kubebuilder:default={cpu,memory}
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=2
	// +kubebuilder:validation:items:Enum=cpu;memory
	// +listType=set
	// +optional
	Resources []corev1.ResourceName `json:"resources,omitempty"`

	// History is how much of a donor's usage must be known.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s') && duration(self) <= duration('2160h')",message="must be between 1s and 2160h"
	// +kubebuilder:default="168h"
	// +optional
	History *metav1.Duration `json:"history,omitempty"`

	// SustainedFor is how long a workload must be saturated before it receives.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="must be between 1s and 24h"
	// +kubebuilder:default="10m"
	// +optional
	SustainedFor *metav1.Duration `json:"sustainedFor,omitempty"`

	// Cooldown is how long a workload is left alone after each step, and watched for harm.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$`
	// +kubebuilder:default="30m"
	// +optional
	Cooldown *metav1.Duration `json:"cooldown,omitempty"`

	// StepTimeout is how long each part of a step may take before the step is undone.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be at least 1s"
	// +kubebuilder:default="10m"
	// +optional
	StepTimeout *metav1.Duration `json:"stepTimeout,omitempty"`

	// MaxStepPercent is the most by which one step changes a container's request.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +kubebuilder:default=10
	// +optional
	MaxStepPercent int32 `json:"maxStepPercent,omitempty"`

	// Minimums are the least that a donor's container keeps: 25m and 64Mi, unless given here.
	// +kubebuilder:validation:MaxProperties=2
	// +kubebuilder:validation:XValidation:rule="self.all(k, k in ['cpu', 'memory'])",message="only cpu and memory have minimums"
	// +optional
	Minimums corev1.ResourceList `json:"minimums,omitempty"`

	// SLOs are queries whose results name the workloads that are in breach.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	// +optional
	SLOs []SLO `json:"slos,omitempty"`
}

// SLO is an objective that workloads may breach.
type SLO struct {
	// Name is how plans refer to it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Query is PromQL which, like an alert's, has a series only while there is a breach. Each series names
	// its workload by the labels namespace and workload, and also by kind where two have that name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=8192
	Query string `json:"query"`
}

// RebalancePolicyStatus says whether there is evidence to act on.
type RebalancePolicyStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and HistoryComplete.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ConditionHistoryComplete is false while, in some member, only the pods that still run have a history.
const ConditionHistoryComplete = "HistoryComplete"

// Reasons of a RebalancePolicy's conditions, besides Active, NoMatchingCluster, ClusterSilent and Progressing.
const (
	ReasonNoPrometheus       = "NoPrometheus"
	ReasonMetricsUnavailable = "MetricsUnavailable"
	ReasonMetricsIncomplete  = "MetricsIncomplete"
	ReasonHistoryComplete    = "Complete"
	ReasonHistoryPartial     = "Partial"
)

// RebalancePolicyList is a list of RebalancePolicies.
//
// +kubebuilder:object:root=true
type RebalancePolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RebalancePolicy `json:"items"`
}
