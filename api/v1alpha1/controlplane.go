package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// AddControlPlaneToScheme registers ControlPlane. AddToScheme leaves it out,
// because a host serves it and a hub does not.
func AddControlPlaneToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &ControlPlane{}, &ControlPlaneList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// ControlPlane is a dedicated hub, which `atoll operator` runs as pods of a host cluster.
// Deleting it keeps etcd's volumes and the hub's authorities, so that making it again reopens the same hub.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=atoll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$')",message="the name must be a DNS label that begins with a letter and has at most 40 characters, since Services are named after it"
type ControlPlane struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:default={}
	// +optional
	Spec ControlPlaneSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ControlPlaneStatus `json:"status,omitzero"`
}

// ControlPlaneSpec describes a hub. Every field has a default.
type ControlPlaneSpec struct {
	// Version is the release of Kubernetes, from v1.33 on. It can only rise, by one minor version at a time.
	// +kubebuilder:default="v1.37.2"
	// +kubebuilder:validation:Pattern=`^v1\.(3[3-9]|[4-9][0-9])\.(0|[1-9][0-9]{0,2})$`
	// +optional
	Version string `json:"version,omitempty"`

	// Registry holds the images etcd, kube-apiserver and kube-controller-manager. It may end in a path.
	// +kubebuilder:default="registry.k8s.io"
	// +kubebuilder:validation:MaxLength=200
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?(:[0-9]{1,5})?(/[a-z0-9]([-a-z0-9._]*[a-z0-9])?)*$`
	// +optional
	Registry string `json:"registry,omitempty"`

	// ImagePullSecrets are given to every pod.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// CertificateLifetime is how long each certificate is valid, from one hour to three years.
	// It is renewed when a third of that is left.
	// +kubebuilder:default="8760h"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1h') && duration(self) <= duration('26280h')",message="must be from 1h to 26280h"
	// +optional
	CertificateLifetime metav1.Duration `json:"certificateLifetime,omitzero"`

	// Service exposes the hub's API.
	// +kubebuilder:default={}
	// +optional
	Service ControlPlaneService `json:"service,omitzero"`

	// Etcd is where the hub keeps its state.
	// +kubebuilder:default={}
	// +optional
	Etcd ControlPlaneEtcd `json:"etcd,omitzero"`

	// APIServer is kube-apiserver.
	// +kubebuilder:validation:XValidation:rule="!has(self.replicas) || self.replicas > 0",message="needs at least one replica"
	// +kubebuilder:default={}
	// +optional
	APIServer ControlPlaneAPIServer `json:"apiServer,omitzero"`

	// Controllers is kube-controller-manager, with no controller of workloads.
	// +kubebuilder:validation:XValidation:rule="!has(self.replicas) || self.replicas > 0",message="needs at least one replica"
	// +kubebuilder:default={}
	// +optional
	Controllers ReplicatedComponent `json:"controllers,omitzero"`

	// Manager is `atoll manager`.
	// +kubebuilder:default={}
	// +optional
	Manager ControlPlaneManager `json:"manager,omitzero"`

	// Autoscaler is the stock HPA controller, run against the manager's front.
	// +kubebuilder:default={}
	// +optional
	Autoscaler ReplicatedComponent `json:"autoscaler,omitzero"`
}

// ControlPlaneService is the Service NAME-apiserver.
//
// +kubebuilder:validation:XValidation:rule="!has(self.nodePort) || self.type != 'ClusterIP'",message="nodePort needs the type NodePort or LoadBalancer"
// +kubebuilder:validation:XValidation:rule="!has(self.loadBalancerSourceRanges) || self.type == 'LoadBalancer'",message="loadBalancerSourceRanges needs the type LoadBalancer"
type ControlPlaneService struct {
	// Type is the Service's type.
	// +kubebuilder:default=ClusterIP
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	// +optional
	Type corev1.ServiceType `json:"type,omitempty"`

	// Port is the Service's port.
	// +kubebuilder:default=6443
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	Port int32 `json:"port,omitempty"`

	// NodePort is the port on each node. By default the host chooses one.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	NodePort int32 `json:"nodePort,omitempty"`

	// ExtraNames are further DNS names and IP addresses for the API server's certificate.
	// The first is the one in the admin kubeconfig.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:XValidation:rule="isIP(self) || self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')",message="must be an IP address or a DNS name in lower case, without a port"
	// +listType=atomic
	// +optional
	ExtraNames []string `json:"extraNames,omitempty"`

	// Annotations are put on the Service, for a load balancer's controller to read.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// LoadBalancerSourceRanges are the CIDRs that a load balancer lets in. By default it lets in all.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=64
	// +kubebuilder:validation:items:XValidation:rule="isCIDR(self)",message="must be a CIDR, such as 192.0.2.0/24"
	// +listType=atomic
	// +optional
	LoadBalancerSourceRanges []string `json:"loadBalancerSourceRanges,omitempty"`
}

// ControlPlaneList is a list of ControlPlanes.
//
// +kubebuilder:object:root=true
type ControlPlaneList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ControlPlane `json:"items"`
}
