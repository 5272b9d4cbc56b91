package v1alpha1

const (
	// SystemNamespace holds members' credentials and the manager's lease on the
	// hub, and Atoll's ServiceAccount in each member.
	SystemNamespace = "atoll-system"

	// ManagerLease is the name of the Lease, in that namespace, that the leading manager holds.
	ManagerLease = "atoll-manager"

	// KubeconfigKey is the key under which a member's Secret holds its kubeconfig.
	KubeconfigKey = "kubeconfig"

	// Finalizer holds a GlobalWorkload or a ResourceBinding until its copies
	// are gone or a PendingRemoval stands for them.
	Finalizer = "atoll.io/cleanup"

	// FieldManager is the name under which Atoll owns fields.
	FieldManager = "atoll"

	// ProviderLabel is how selectors see a registration's provider.
	ProviderLabel = "atoll.io/provider"

	// WorkloadLabel carries a GlobalWorkload's name on its Deployments and pods.
	WorkloadLabel = "atoll.io/workload"
)

// The taints that the CLI sets on a ClusterRegistration.
const (
	// CordonedTaint has the effect NoSchedule.
	CordonedTaint = "atoll.io/cordoned"
	// DrainedTaint has the effect NoExecute.
	DrainedTaint = "atoll.io/drained"
)

// The stamp on every object that Atoll delivers to a member.
const (
	// HubLabel is the UID of the hub's kube-system namespace.
	HubLabel = "atoll.io/hub"
	// BindingAnnotation is the binding, as namespace/name.
	BindingAnnotation = "atoll.io/binding"
	// BindingUIDAnnotation is the binding's UID.
	BindingUIDAnnotation = "atoll.io/binding-uid"
	// BindingCreatedAnnotation is the binding's creation time, in RFC 3339. It
	// orders bindings that have borne the same name.
	BindingCreatedAnnotation = "atoll.io/binding-created"
	// GenerationAnnotation is the binding's generation when the object was last written.
	GenerationAnnotation = "atoll.io/generation"
	// DigestAnnotation is a hash of what was last written, without the stamp.
	DigestAnnotation = "atoll.io/digest"
	// CompanionsAnnotation lists the bindings of the object's companions, as
	// namespace/name with commas between. It is absent when there are none.
	CompanionsAnnotation = "atoll.io/companions"
)
