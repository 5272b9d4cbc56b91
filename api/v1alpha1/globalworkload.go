package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// GlobalWorkload is a stateless workload and where it may run. Each chosen
// member gets a Deployment of the same namespace and name.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=gwl,categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name="Desired",type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name="Strategy",type=string,JSONPath=`.spec.placementStrategy`
// +kubebuilder:printcolumn:name="Clusters",type=string,JSONPath=`.status.spread`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name may have at most 63 characters, since it becomes a label's value"
type GlobalWorkload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec GlobalWorkloadSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status GlobalWorkloadStatus `json:"status,omitzero"`
}

// GlobalWorkloadSpec is what to run, how many, and where.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.image) && has(self.template))",message="set image or template, not both",fieldPath=".template",reason=FieldValueForbidden
// +kubebuilder:validation:XValidation:rule="has(self.image) || has(self.template)",message="set image, or template for a whole pod template",fieldPath=".image",reason=FieldValueRequired
// +kubebuilder:validation:XValidation:rule="!(has(self.resources) && has(self.template))",message="with a template, requests go in its containers",fieldPath=".resources",reason=FieldValueForbidden
type GlobalWorkloadSpec struct {
	// Image is the short form: a pod of one container.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^\S+$`
	// +optional
	Image string `json:"image,omitempty"`

	// Resources are the requests of that container, under any resource name.
	// For extended resources and huge pages they are its limits too.
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule="self.all(name, name in ['cpu', 'memory', 'ephemeral-storage'] || name.startsWith('hugepages-') || name.contains('/'))",message="each name must be cpu, memory, ephemeral-storage, hugepages-SIZE, or have a domain as in nvidia.com/gpu"
	// +optional
	Resources corev1.ResourceList `json:"resources,omitempty"`

	// Template is a whole pod template, in place of image and resources.
	// +kubebuilder:validation:XValidation:rule="has(self.spec) && self.spec.containers.size() > 0",message="a pod needs a container",fieldPath=".spec.containers",reason=FieldValueRequired
	// +kubebuilder:validation:XValidation:rule="!has(self.spec) || !has(self.spec.restartPolicy) || self.spec.restartPolicy == 'Always'",message="must be Always",fieldPath=".spec.restartPolicy"
	// +kubebuilder:validation:XValidation:rule="!has(self.spec) || !has(self.spec.activeDeadlineSeconds)",message="a Deployment's pods have no deadline",fieldPath=".spec.activeDeadlineSeconds",reason=FieldValueForbidden
	// +kubebuilder:validation:XValidation:rule="!has(self.spec) || !has(self.spec.ephemeralContainers)",message="a template has no ephemeral containers",fieldPath=".spec.ephemeralContainers",reason=FieldValueForbidden
	// +kubebuilder:validation:XValidation:rule="!has(self.spec) || !has(self.spec.nodeName)",message="use nodeSelector: a node's name means nothing across clusters",fieldPath=".spec.nodeName",reason=FieldValueForbidden
	// +kubebuilder:validation:XValidation:rule="!has(self.spec) || !has(self.spec.priorityClassName) || !self.spec.priorityClassName.startsWith('system-')",message="the system classes are for a cluster's own components",fieldPath=".spec.priorityClassName",reason=FieldValueForbidden
	// +optional
	Template *corev1.PodTemplateSpec `json:"template,omitempty"`

	// Replicas is the total over the fleet, or under Duplicate the count in each cluster.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// PriorityClassName names a PriorityClass on the hub. Workloads of higher
	// value are placed, and failed over, first.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="!self.startsWith('system-')",message="the system classes are for a cluster's own components"
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`

	Placement `json:",inline"`
}

// GlobalWorkloadStatus is where a workload runs and how it fares. Under
// Duplicate its counts are those of the worst cluster.
type GlobalWorkloadStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Replicas counts the replicas that have a cluster.
	// +optional
	Replicas int32 `json:"replicas"`

	// ReadyReplicas counts the ready replicas in members that answer.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`

	// Selector selects the workload's pods in any member.
	// +optional
	Selector string `json:"selector,omitempty"`

	// Spread is the placements in one line, for kubectl get.
	// +optional
	Spread string `json:"spread,omitempty"`

	// Placements are the clusters that hold a share.
	// +listType=atomic
	// +optional
	Placements []PlacementStatus `json:"placements,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and Scheduled.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// PlacementStatus is one cluster's share of a workload.
type PlacementStatus struct {
	// ClusterName is the member.
	ClusterName string `json:"clusterName"`
	// Region is the member's region.
	// +optional
	Region string `json:"region,omitempty"`
	// Replicas is the member's share.
	Replicas int32 `json:"replicas"`
	// ReadyReplicas is how many of them are ready: none while the member is silent.
	ReadyReplicas int32 `json:"readyReplicas"`
	// StaleSince is when the member fell silent. It is unset while it answers.
	// +optional
	StaleSince *metav1.Time `json:"staleSince,omitempty"`
}

// GlobalWorkloadList is a list of GlobalWorkloads.
//
// +kubebuilder:object:root=true
type GlobalWorkloadList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []GlobalWorkload `json:"items"`
}
