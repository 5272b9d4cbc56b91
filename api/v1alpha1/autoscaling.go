package v1alpha1

// The labels by which an autoscaler asks to scale its target over the whole
// fleet. Either must have the value "true".
const (
	CentralHPALabel = "atoll.io/centralized-hpa-enabled"
	// KubeAdmiralHPALabel lets manifests written for KubeAdmiral work unchanged.
	KubeAdmiralHPALabel = "kubeadmiral.io/centralized-hpa-enabled"
)

// ScalesCentrally reports whether an autoscaler's labels ask for that.
func ScalesCentrally(labels map[string]string) bool {
	return labels[CentralHPALabel] == "true" || labels[KubeAdmiralHPALabel] == "true"
}

const (
	// ClusterLabel names a member: as a label of a work, as an annotation of a
	// merged pod, and in a metric's selector as the one member to ask.
	ClusterLabel = "atoll.io/cluster"

	// PodNameAnnotation is a merged pod's name in its member.
	PodNameAnnotation = "atoll.io/pod-name"

	// MergeLabel says, in the selector of an object or external metric, how the
	// members' values become one: sum, average, max or any.
	MergeLabel = "atoll.io/merge"
)

// ConditionCentralScaling is set to false on a labelled HPA when its hub cannot scale centrally.
const ConditionCentralScaling = "CentralScaling"

// The reasons of that condition.
const (
	ReasonHostedHub   = "HostedHub"
	ReasonAPIDisabled = "APIDisabled"
)
