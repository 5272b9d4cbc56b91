package v1alpha1

// Condition types. Ready is always present. Reconciling and Stalled are present
// only while true, never together, and never beside a true Ready.
const (
	// ConditionReady is true when the object is all that its spec asks for.
	ConditionReady = "Ready"
	// ConditionReconciling is true while Atoll works, or waits for something
	// that can come about by itself.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true when only a person can bring progress.
	ConditionStalled = "Stalled"
	// ConditionScheduled is true when every replica has a cluster. Its reason
	// then says why replicas last moved.
	ConditionScheduled = "Scheduled"
)

// Reasons of a ClusterRegistration's conditions.
const (
	ReasonHealthy           = "Healthy"
	ReasonKubeconfigMissing = "KubeconfigMissing"
	ReasonKubeconfigInvalid = "KubeconfigInvalid"
	ReasonUnreachable       = "Unreachable"
	ReasonUnauthorized      = "Unauthorized"
	ReasonDegraded          = "Degraded"
	ReasonNoReadyNodes      = "NoReadyNodes"
	ReasonDuplicateCluster  = "DuplicateCluster"
	ReasonWrongCluster      = "WrongCluster"
	ReasonAgentDisconnected = "AgentDisconnected"
	ReasonTunnelsDisabled   = "TunnelsDisabled"
)

// Reasons of a true Scheduled condition: why replicas are where they are.
const (
	ReasonPlaced              = "Placed"
	ReasonFailedOver          = "FailedOver"
	ReasonFailedBack          = "FailedBack"
	ReasonEvicted             = "Evicted"
	ReasonRescheduled         = "Rescheduled"
	ReasonRebalanced          = "Rebalanced"
	ReasonRespread            = "Respread"
	ReasonPreempted           = "Preempted"
	ReasonPlacementChanged    = "PlacementChanged"
	ReasonRequirementsChanged = "RequirementsChanged"
)

// Reasons of a false Scheduled condition: why replicas wait.
const (
	ReasonNoMatchingCluster    = "NoMatchingCluster"
	ReasonNoAvailableCluster   = "NoAvailableCluster"
	ReasonInsufficientCapacity = "InsufficientCapacity"
	ReasonQuotaExceeded        = "QuotaExceeded"
	ReasonSpreadUnsatisfied    = "SpreadUnsatisfied"
	ReasonPreempting           = "Preempting"
	ReasonSchedulingSuspended  = "SchedulingSuspended"
	ReasonPriorityClassMissing = "PriorityClassMissing"
	ReasonInvalidSpec          = "InvalidSpec"
	ReasonBindingRefused       = "BindingRefused"
	ReasonNotSelected          = "NotSelected"
	ReasonStateful             = "Stateful"
)

// Further reasons of the Ready, Reconciling and Stalled conditions of a placed
// object. A CopyState that needs attention is a reason too.
const (
	ReasonAvailable     = "Available"
	ReasonProgressing   = "Progressing"
	ReasonMoving        = "Moving"
	ReasonClusterSilent = "ClusterSilent"
	ReasonUnschedulable = "Unschedulable"
	ReasonUnhealthy     = "Unhealthy"
	ReasonNoRoomToSurge = "NoRoomToSurge"
	ReasonDeleting      = "Deleting"
	ReasonFinished      = "Finished"
	ReasonFailed        = "Failed"
	ReasonRollingOut    = "RollingOut"
	ReasonRolloutPaused = "RolloutPaused"
	ReasonRolloutHalted = "RolloutHalted"
)

// Reasons of a policy's conditions.
const (
	ReasonActive         = "Active"
	ReasonKindNotFound   = "KindNotFound"
	ReasonKindNotAllowed = "KindNotAllowed"
	ReasonKindNotWatched = "KindNotWatched"
)

// Reasons of a FleetQuota's Ready condition, which is true either way.
const (
	ReasonWithinQuota = "WithinQuota"
	ReasonOverQuota   = "OverQuota"
)
