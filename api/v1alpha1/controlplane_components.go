package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// ComponentSettings are what every component of a ControlPlane takes.
type ComponentSettings struct {
	// Resources replace the default requests of the component's container.
	// +optional
	Resources *ComponentResources `json:"resources,omitempty"`

	// Scheduling says where the pods run.
	// +optional
	Scheduling *ComponentScheduling `json:"scheduling,omitempty"`

	// ExtraArgs follow the operator's own arguments, each as --flag or --flag=value.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=4096
	// +kubebuilder:validation:items:Pattern=`^--[a-z]`
	// +listType=atomic
	// +optional
	ExtraArgs []string `json:"extraArgs,omitempty"`
}

// ComponentResources are a container's requests and limits.
type ComponentResources struct {
	// +optional
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// +optional
	Limits corev1.ResourceList `json:"limits,omitempty"`
}

// ComponentScheduling has the fields of a pod that bear these names.
type ComponentScheduling struct {
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`
	// +listType=atomic
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// TopologySpreadConstraints replace the default, which spreads the pods over nodes and zones where it can.
	// One without a labelSelector counts the component's pods.
	// +listType=atomic
	// +optional
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`
}

// ReplicatedComponent is a component that keeps no state.
type ReplicatedComponent struct {
	// Replicas is the number of pods. With 0 the manager is stopped, as for a restore, or the autoscaler left out.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=16
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	ComponentSettings `json:",inline"`
}

// ControlPlaneAPIServer is a hub's kube-apiserver.
type ControlPlaneAPIServer struct {
	ReplicatedComponent `json:",inline"`

	// SecretMounts name Secrets whose keys appear as files in /etc/atoll/extra/NAME, for extraArgs to refer to.
	// A change in one restarts the API servers.
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	// +listType=set
	// +optional
	SecretMounts []string `json:"secretMounts,omitempty"`
}

// ControlPlaneManager is a hub's manager.
type ControlPlaneManager struct {
	ReplicatedComponent `json:",inline"`

	// Image is Atoll's image, whose CRDs and roles are installed in the hub. The default is the operator's --manager-image.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-A-Za-z0-9._:/@]*$`
	// +optional
	Image string `json:"image,omitempty"`
}

// ControlPlaneEtcd is an etcd that the operator runs, or with `external` one that it does not.
//
// +kubebuilder:validation:XValidation:rule="has(self.external) == has(oldSelf.external)",message="a hub cannot move between its own etcd and an external one"
// +kubebuilder:validation:XValidation:rule="(has(self.members) ? self.members : 3) == (has(oldSelf.members) ? oldSelf.members : 3)",message="the number of members cannot change"
// +kubebuilder:validation:XValidation:rule="has(self.storage) == has(oldSelf.storage) && (!has(self.storage) || self.storage == oldSelf.storage)",message="storage cannot change: to grow the volumes, edit their claims"
// +kubebuilder:validation:XValidation:rule="!has(self.external) || !(has(self.members) || has(self.version) || has(self.storage) || has(self.resources) || has(self.scheduling) || has(self.extraArgs))",message="an external etcd takes no other field"
type ControlPlaneEtcd struct {
	// Members is 1 or 3, and cannot change. The default is 3.
	// +kubebuilder:validation:Enum=1;3
	// +optional
	Members int32 `json:"members,omitempty"`

	// Version is the tag of the image, from 3.6 on. It can only rise, by one minor version at a time.
	// The default is the version that the hub has, and 3.7.0-0 for a new one.
	// +kubebuilder:validation:Pattern=`^3\.([6-9]|[1-9][0-9])\.(0|[1-9][0-9]{0,2})-(0|[1-9][0-9]?)$`
	// +optional
	Version string `json:"version,omitempty"`

	// Storage is each member's volume, and cannot change.
	// +optional
	Storage *EtcdStorage `json:"storage,omitempty"`

	ComponentSettings `json:",inline"`

	// External is an etcd that somebody else runs.
	// +optional
	External *ExternalEtcd `json:"external,omitempty"`
}

// EtcdStorage describes a PersistentVolumeClaim.
type EtcdStorage struct {
	// Size is 8Gi by default.
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`

	// StorageClassName is the host's default class by default.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	StorageClassName *string `json:"storageClassName,omitempty"`
}

// ExternalEtcd says how to reach an etcd.
type ExternalEtcd struct {
	// Endpoints are the members' client URLs, each as https://HOST:PORT.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=9
	// +kubebuilder:validation:items:MaxLength=300
	// +kubebuilder:validation:items:Pattern=`^https://([-A-Za-z0-9.]+|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$`
	// +listType=atomic
	Endpoints []string `json:"endpoints"`

	// SecretName is a Secret beside the ControlPlane, with the keys ca.crt, tls.crt and tls.key.
	// A change in it restarts the API servers.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	SecretName string `json:"secretName"`

	// Prefix begins all of the hub's keys, and cannot change. Hubs that share an etcd need one each.
	// +kubebuilder:default="/registry"
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^(/[-A-Za-z0-9_]+)+$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the prefix cannot change"
	// +optional
	Prefix string `json:"prefix,omitempty"`
}
