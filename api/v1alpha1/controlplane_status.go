package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The labels on all that the operator makes, pods included. Together they select one component's.
const (
	// ControlPlaneLabel is the ControlPlane's name.
	ControlPlaneLabel = "atoll.io/control-plane"
	// ComponentLabel is a ComponentName.
	ComponentLabel = "app.kubernetes.io/component"
)

// ComponentName names a part of a ControlPlane. Its objects in the host are named NAME-COMPONENT.
type ComponentName string

// The components, in the order in which they are started and upgraded.
const (
	ComponentEtcd        ComponentName = "etcd"
	ComponentAPIServer   ComponentName = "apiserver"
	ComponentControllers ComponentName = "controllers"
	// ComponentManager has a headless Service, whose port "metrics" leads to each pod's /metrics.
	ComponentManager    ComponentName = "manager"
	ComponentAutoscaler ComponentName = "autoscaler"
)

// Reasons of a ControlPlane's conditions, beside Available, Progressing and InvalidSpec.
const (
	ReasonAddressPending     = "AddressPending"
	ReasonAuthoritiesInvalid = "AuthoritiesInvalid"
	ReasonHostRefused        = "HostRefused"
	ReasonManagerStopped     = "ManagerStopped"
	ReasonNameTaken          = "NameTaken"
	ReasonSecretMissing      = "SecretMissing"
	ReasonVersionRefused     = "VersionRefused"
)

// ControlPlaneStatus is the state of a hub's pods, and the way to the hub.
type ControlPlaneStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Version is the last release of Kubernetes that all API servers have run.
	// +optional
	Version string `json:"version,omitempty"`

	// Endpoint is the URL in the admin kubeconfig.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// KubeconfigSecretName is the Secret that holds the admin kubeconfig, under the key "kubeconfig".
	// +optional
	KubeconfigSecretName string `json:"kubeconfigSecretName,omitempty"`

	// NextRenewalTime is when the next certificate is due for renewal.
	// +optional
	NextRenewalTime *metav1.Time `json:"nextRenewalTime,omitempty"`

	// Components are in the order in which they are upgraded. An external etcd is not among them.
	// +listType=map
	// +listMapKey=name
	// +optional
	Components []ComponentStatus `json:"components,omitempty"`

	// Conditions has Ready, and Reconciling or Stalled while that is false.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ComponentStatus is the state of one component's pods.
type ComponentStatus struct {
	Name ComponentName `json:"name"`

	// Ready is true when all of its pods are ready, and as the spec asks.
	Ready bool `json:"ready"`

	// Replicas is the number of pods that the spec asks for.
	Replicas int32 `json:"replicas"`

	// ReadyReplicas is the number that are ready, whether old or new.
	ReadyReplicas int32 `json:"readyReplicas"`

	// Image is what its new pods run.
	// +optional
	Image string `json:"image,omitempty"`

	// Message says what it waits for.
	// +optional
	Message string `json:"message,omitempty"`
}
