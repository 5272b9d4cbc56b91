package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Requirements are what one replica needs of a member.
type Requirements struct {
	// Requests are the pod's requests, as kube-scheduler counts them, before any member's defaults.
	// +optional
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// NodeSelector is the pod's node selector.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// NodeAffinity is the pod's required node affinity.
	// +optional
	NodeAffinity *corev1.NodeSelector `json:"nodeAffinity,omitempty"`
	// Tolerations are the pod's tolerations.
	// +listType=atomic
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// HostPorts are the ports that the pod takes on its node.
	// +listType=atomic
	// +optional
	HostPorts []HostPort `json:"hostPorts,omitempty"`
	// AntiAffinity lists the node labels for each value of which there may be only one replica.
	// +listType=atomic
	// +optional
	AntiAffinity []string `json:"antiAffinity,omitempty"`
	// TopologySpread is the pod's constraints of the kind DoNotSchedule.
	// +listType=atomic
	// +optional
	TopologySpread []TopologySpread `json:"topologySpread,omitempty"`
	// Stated is the resources as the template gives them, which a member completes
	// with its own defaults. It is unset when a script gave the requests.
	// +optional
	Stated *StatedResources `json:"stated,omitempty"`
	// QuotaScope decides which of a member's ResourceQuotas the pod counts towards.
	// +optional
	QuotaScope QuotaScope `json:"quotaScope,omitzero"`
}

// HostPort is a port on a node.
type HostPort struct {
	// Port is its number.
	Port int32 `json:"port"`
	// Protocol is TCP, UDP or SCTP.
	Protocol corev1.Protocol `json:"protocol"`
	// IP is unset for all of the node's addresses.
	// +optional
	IP string `json:"ip,omitempty"`
}

// TopologySpread keeps a workload's replicas even over the values of a node label.
type TopologySpread struct {
	// TopologyKey is the label. A node without it takes no replica.
	TopologyKey string `json:"topologyKey"`
	// MaxSkew is unset if the constraint does not select the workload's own pods.
	// +optional
	MaxSkew int32 `json:"maxSkew,omitempty"`
	// MinDomains is the constraint's own.
	// +optional
	MinDomains int32 `json:"minDomains,omitempty"`
	// IgnoresNodeAffinity stands for nodeAffinityPolicy: Ignore.
	// +optional
	IgnoresNodeAffinity bool `json:"ignoresNodeAffinity,omitempty"`
	// HonorsTaints stands for nodeTaintsPolicy: Honor.
	// +optional
	HonorsTaints bool `json:"honorsTaints,omitempty"`
}

// StatedResources is all that a pod template says of resources.
type StatedResources struct {
	// Containers are those of its containers.
	// +listType=atomic
	// +optional
	Containers []ContainerResources `json:"containers,omitempty"`
	// InitContainers are those of its init containers, in their order.
	// +listType=atomic
	// +optional
	InitContainers []ContainerResources `json:"initContainers,omitempty"`
	// Requests are the pod-level requests.
	// +optional
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// Limits are the pod-level limits.
	// +optional
	Limits corev1.ResourceList `json:"limits,omitempty"`
	// Overhead is the pod's overhead.
	// +optional
	Overhead corev1.ResourceList `json:"overhead,omitempty"`
	// RuntimeClassName names the class that sets the overhead in a member.
	// +optional
	RuntimeClassName string `json:"runtimeClassName,omitempty"`
}

// ContainerResources is what one container states.
type ContainerResources struct {
	// Requests are its requests.
	// +optional
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// Limits are its limits.
	// +optional
	Limits corev1.ResourceList `json:"limits,omitempty"`
	// Sidecar is set for an init container that keeps running.
	// +optional
	Sidecar bool `json:"sidecar,omitempty"`
}

// QuotaScope is what the scopes of a ResourceQuota ask of a pod, its resources aside.
type QuotaScope struct {
	// PriorityClassName is the pod's priority class.
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// Deadline is set if the pod has activeDeadlineSeconds, which a quota calls Terminating.
	// +optional
	Deadline bool `json:"deadline,omitempty"`
	// CrossNamespaceAffinity is set if a pod affinity or anti-affinity term names namespaces.
	// +optional
	CrossNamespaceAffinity bool `json:"crossNamespaceAffinity,omitempty"`
}
