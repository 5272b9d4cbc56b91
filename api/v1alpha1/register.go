// Package v1alpha1 holds the types of the atoll.io API group.
//
// +kubebuilder:object:generate=true
// +groupName=atoll.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of every kind in this package.
var GroupVersion = schema.GroupVersion{Group: "atoll.io", Version: "v1alpha1"}

// AddToScheme registers the kinds of this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&ClusterRegistration{}, &ClusterRegistrationList{},
		&GlobalWorkload{}, &GlobalWorkloadList{},
		&ResourceBinding{}, &ResourceBindingList{},
		&PendingRemoval{}, &PendingRemovalList{},
		&PropagationPolicy{}, &PropagationPolicyList{},
		&ClusterPropagationPolicy{}, &ClusterPropagationPolicyList{},
		&OverridePolicy{}, &OverridePolicyList{},
		&ClusterOverridePolicy{}, &ClusterOverridePolicyList{},
		&FleetQuota{}, &FleetQuotaList{},
		&RebalancePolicy{}, &RebalancePolicyList{},
		&RebalancePlan{}, &RebalancePlanList{},
		&ResourceInterpreter{}, &ResourceInterpreterList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
