package v1alpha1

const (
	// RecoveryName is that of the ConfigMap, in the hub's system namespace, which
	// is there from `atoll recover begin` until every copy has been accounted for.
	RecoveryName = "atoll-recovery"
	// RecoveryPausedKey has the value "true" in it while the manager decides nothing, and writes to no member.
	RecoveryPausedKey = "paused"
	// RecoveryPreviousHubsKey lists the hubs whose copies this one takes over, with commas between.
	RecoveryPreviousHubsKey = "previousHubs"
	// RecoveryStraysKey lists likewise, as namespace/name, the bindings that claimed copies name and the hub lacks.
	RecoveryStraysKey = "strays"

	// RecoveredFromAnnotation marks a copy that a recovery has claimed, and has yet to find in
	// agreement with the hub. Its value is the hub that wrote the copy. It holds delivery.
	RecoveredFromAnnotation = "atoll.io/recovered-from"
)

// Reasons of a false Scheduled condition during a recovery, when a binding only records what runs.
const (
	// ReasonRecovering says that the placement would leave every replica where it is.
	ReasonRecovering = "Recovering"
	// ReasonDiffersFromMembers says that it would add, move or remove some.
	ReasonDiffersFromMembers = "DiffersFromMembers"
)
