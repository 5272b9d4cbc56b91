package v1alpha1

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ClusterRegistration makes a cluster a member of the fleet. Deleting it leaves
// whatever runs in the member running.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=creg,categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Region",type=string,JSONPath=`.spec.region`
// +kubebuilder:printcolumn:name="Healthy",type=boolean,JSONPath=`.status.healthy`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Nodes",type=integer,JSONPath=`.status.readyNodes`
// +kubebuilder:printcolumn:name="CPU",type=string,JSONPath=`.status.observedCapacity.cpu`
// +kubebuilder:printcolumn:name="CPU-Allocated",type=string,JSONPath=`.status.allocatedCapacity.cpu`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.kubernetesVersion`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63 && !self.metadata.name.contains('.')",message="metadata.name must be a DNS label: at most 63 characters and no dots"
type ClusterRegistration struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ClusterRegistrationSpec `json:"spec"`
	// +optional
	Status ClusterRegistrationStatus `json:"status,omitzero"`
}

// SelectorLabels returns the labels that selectors and overrides see: the
// registration's own, with its name, region, zone and provider.
func (r *ClusterRegistration) SelectorLabels() map[string]string {
	derived := map[string]string{
		corev1.LabelMetadataName: r.Name, corev1.LabelTopologyRegion: r.Spec.Region, corev1.LabelTopologyZone: r.Spec.Zone, ProviderLabel: r.Spec.Provider,
	}
	maps.DeleteFunc(derived, func(_, value string) bool { return value == "" })
	labels := map[string]string{}
	maps.Copy(labels, r.Labels)
	maps.Copy(labels, derived)
	return labels
}

// ClusterRegistrationSpec says where a member is and how to reach it.
//
// +kubebuilder:validation:XValidation:rule="has(self.kubeconfigSecretRef) != has(self.tunnel)",message="exactly one of kubeconfigSecretRef and tunnel must be set",fieldPath=".kubeconfigSecretRef"
type ClusterRegistrationSpec struct {
	// Region is what a workload's regionPreference refers to.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Region string `json:"region"`

	// Zone is seen by cluster selectors as the label topology.kubernetes.io/zone.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Zone string `json:"zone,omitempty"`

	// Provider is seen by cluster selectors as the label atoll.io/provider.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Provider string `json:"provider,omitempty"`

	// KubeconfigSecretRef names a Secret in atoll-system whose key "kubeconfig"
	// reaches the member. The kubeconfig may name no local file, and no command
	// but those of the manager's --allow-exec-plugin.
	// +optional
	KubeconfigSecretRef SecretReference `json:"kubeconfigSecretRef,omitzero"`

	// Tunnel takes the place of kubeconfigSecretRef for a member that the hub
	// cannot dial. An agent in the member dials the hub instead.
	// +optional
	Tunnel *Tunnel `json:"tunnel,omitempty"`

	// ClusterID is the UID of the member's kube-system namespace. When it is
	// set, credentials that lead to any other cluster are not used.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	ClusterID string `json:"clusterID,omitempty"`

	// Taints keep away the workloads that do not tolerate them.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=key
	// +listMapKey=effect
	// +optional
	Taints []Taint `json:"taints,omitempty"`

	// AllowedNamespaces lists the namespaces whose objects may be sent here,
	// each a name or a prefix that ends in "*". Empty means "*". No pattern
	// matches atoll-system or a kube-* namespace: list those by name.
	// +kubebuilder:validation:MaxItems=1024
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9-]*\*?$`
	// +listType=set
	// +optional
	AllowedNamespaces []string `json:"allowedNamespaces,omitempty"`

	// Cost makes a cheaper member score better than an otherwise equal one.
	// +optional
	Cost *Cost `json:"cost,omitempty"`

	// CapacityCeiling lets nodes that the member's autoscaler can add count as room.
	// +optional
	CapacityCeiling *CapacityCeiling `json:"capacityCeiling,omitempty"`

	// Prometheus is where the usage of the member's containers is read, for the rebalancer and `atoll capacity`.
	// +optional
	Prometheus *Prometheus `json:"prometheus,omitempty"`
}

// SecretReference names a Secret in atoll-system.
type SecretReference struct {
	// Name is the Secret's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// Tunnel says whose connection to the hub stands for a member.
type Tunnel struct {
	// ServiceAccountName names the ServiceAccount in the hub's atoll-system as
	// which the agent attaches, with the token of one of its token Secrets.
	// Deleting that Secret closes the tunnel.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	ServiceAccountName string `json:"serviceAccountName"`
}

// Cost is what a member's resources cost, in any one currency for the whole fleet.
type Cost struct {
	// Hourly is the price of one unit of each resource for an hour. The unit is
	// a GiB for memory, storage and huge pages, and one for all else.
	// +kubebuilder:validation:MaxProperties=32
	Hourly map[corev1.ResourceName]Price `json:"hourly"`
}

// Price is a decimal number in a string, such as "0.031".
// +kubebuilder:validation:Pattern=`^[0-9]{1,12}(\.[0-9]{1,12})?$`
type Price string

// TaintEffect is what a taint does to workloads that do not tolerate it.
// +kubebuilder:validation:Enum=NoSchedule;NoExecute
type TaintEffect string

const (
	// TaintNoSchedule keeps new replicas away.
	TaintNoSchedule TaintEffect = "NoSchedule"
	// TaintNoExecute also moves away those that are there, as room is found for them.
	TaintNoExecute TaintEffect = "NoExecute"
)

// Taint marks a member as one to avoid.
type Taint struct {
	// Key is what a toleration names.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Key string `json:"key"`
	// Value is what a toleration with the operator Equal must match.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Value string `json:"value,omitempty"`
	// Effect is NoSchedule or NoExecute.
	Effect TaintEffect `json:"effect"`
}

// ClusterRegistrationStatus is a member's health and capacity. While the member
// is silent, the figures are the last that were seen.
type ClusterRegistrationStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Healthy is true while the member answers probes and watches and has a ready node.
	// +optional
	Healthy bool `json:"healthy"`

	// LastProbeTime is when the member was last probed, whatever the outcome.
	// +optional
	LastProbeTime *metav1.Time `json:"lastProbeTime,omitempty"`

	// RecentOutages holds the start of the latest outages, oldest first. Each
	// further one within half an hour doubles the wait before failback.
	// +listType=atomic
	// +optional
	RecentOutages []metav1.Time `json:"recentOutages,omitempty"`

	// ClusterID is the UID of the member's kube-system namespace.
	// +optional
	ClusterID string `json:"clusterID,omitempty"`

	// Hub is true when the member is the hub's own cluster.
	// +optional
	Hub bool `json:"hub,omitempty"`

	// KubernetesVersion is the version of the member's API server.
	// +optional
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`

	// ReadyNodes counts the nodes that are ready.
	// +optional
	ReadyNodes int32 `json:"readyNodes"`

	// ObservedCapacity is the allocatable of all ready, uncordoned nodes.
	// +optional
	ObservedCapacity corev1.ResourceList `json:"observedCapacity,omitempty"`

	// AllocatedCapacity is the requests of anyone's pods on those nodes, and of
	// the replicas that Atoll has placed here whose pods have no node yet.
	// +optional
	AllocatedCapacity corev1.ResourceList `json:"allocatedCapacity,omitempty"`

	// StrayCount counts the objects in the member that bear this hub's stamp
	// but of which the hub has no record. Atoll leaves them running.
	// +optional
	StrayCount int32 `json:"strayCount,omitempty"`

	// Strays names the first 50 of them.
	// +listType=atomic
	// +optional
	Strays []ObjectReference `json:"strays,omitempty"`

	// Conditions are Ready, Reconciling and Stalled. Ready's last transition is
	// the start of the present outage, or the end of the last.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ClusterRegistrationList is a list of ClusterRegistrations.
//
// +kubebuilder:object:root=true
type ClusterRegistrationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ClusterRegistration `json:"items"`
}
