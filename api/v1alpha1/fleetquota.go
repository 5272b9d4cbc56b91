package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FleetQuota bounds what a namespace may have placed over the whole fleet, and
// grants it the right to preempt. Work over quota waits; nothing is evicted.
// Where a namespace has several, every bound holds and every grant counts.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=fq,categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Used",type=string,JSONPath=`.status.summary`
// +kubebuilder:printcolumn:name="Monthly-Cost",type=string,JSONPath=`.status.monthlyCost`
// +kubebuilder:printcolumn:name="Budget",type=string,JSONPath=`.spec.monthlyBudget`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type FleetQuota struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec FleetQuotaSpec `json:"spec"`
	// +optional
	Status FleetQuotaStatus `json:"status,omitzero"`
}

// FleetQuotaSpec is a namespace's bounds and grants.
type FleetQuotaSpec struct {
	// Hard bounds the requests of the replicas that have a cluster. A key is a
	// resource's name, with or without "requests." before it, or "pods".
	// +kubebuilder:validation:MaxProperties=32
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^(pods|(requests[.])?(cpu|memory|ephemeral-storage|hugepages-[0-9A-Za-z]+|[a-z0-9-]+([.][a-z0-9-]+)+/[-A-Za-z0-9_.]+))$') && !k.startsWith('limits.') && !k.contains('.storageclass.storage.k8s.io/'))",message="a FleetQuota bounds only pods and their requests, such as cpu, requests.memory or nvidia.com/gpu"
	// +optional
	Hard corev1.ResourceList `json:"hard,omitempty"`

	// MonthlyBudget bounds what those replicas cost in 730 hours, by the prices on
	// each registration. Members without prices then take nothing new.
	// +optional
	MonthlyBudget Price `json:"monthlyBudget,omitempty"`

	// AllowedPriorityClasses are the classes with which the namespace's workloads may preempt.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	// +listType=set
	// +optional
	AllowedPriorityClasses []string `json:"allowedPriorityClasses,omitempty"`
}

// FleetQuotaStatus is what the namespace has placed.
type FleetQuotaStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Used has an entry for each of hard's.
	// +optional
	Used corev1.ResourceList `json:"used,omitempty"`

	// MonthlyCost is what the replicas cost in 730 hours, in members that have prices.
	// +optional
	MonthlyCost Price `json:"monthlyCost,omitempty"`

	// Summary is used against hard, in one line.
	// +optional
	Summary string `json:"summary,omitempty"`

	// Conditions has Ready, whose reason is WithinQuota or OverQuota.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// FleetQuotaList is a list of FleetQuotas.
//
// +kubebuilder:object:root=true
type FleetQuotaList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FleetQuota `json:"items"`
}
