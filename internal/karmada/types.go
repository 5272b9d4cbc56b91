package karmada

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// These types read Karmada's policies. A field that they lack is reported as
// unknown, so each field here is either converted or reported by name.

type source[Spec any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            Spec              `json:"spec"`
}

// opaque is a field that has no counterpart, whatever it holds.
type opaque = *json.RawMessage

type propagationSpec struct {
	ResourceSelectors           []v1alpha1.ResourceSelector `json:"resourceSelectors"`
	Association                 *bool                       `json:"association"`
	PropagateDeps               *bool                       `json:"propagateDeps"`
	Placement                   placement                   `json:"placement"`
	Priority                    int32                       `json:"priority"`
	Preemption                  string                      `json:"preemption"`
	DependentOverrides          []string                    `json:"dependentOverrides"`
	SchedulerName               string                      `json:"schedulerName"`
	SchedulePriority            opaque                      `json:"schedulePriority"`
	Failover                    failover                    `json:"failover"`
	ConflictResolution          string                      `json:"conflictResolution"`
	ActivationPreference        string                      `json:"activationPreference"`
	Suspension                  suspension                  `json:"suspension"`
	PreserveResourcesOnDeletion bool                        `json:"preserveResourcesOnDeletion"`
}

type suspension struct {
	Dispatching           bool `json:"dispatching"`
	DispatchingOnClusters struct {
		ClusterNames []string `json:"clusterNames"`
	} `json:"dispatchingOnClusters"`
}

type failover struct {
	Application opaque `json:"application"`
	Cluster     *struct {
		PurgeMode         string `json:"purgeMode"`
		StatePreservation opaque `json:"statePreservation"`
	} `json:"cluster"`
}

type placement struct {
	ClusterAffinity    *affinity           `json:"clusterAffinity"`
	ClusterAffinities  []affinityGroup     `json:"clusterAffinities"`
	ClusterTolerations []corev1.Toleration `json:"clusterTolerations"`
	SpreadConstraints  []spreadConstraint  `json:"spreadConstraints"`
	ReplicaScheduling  *replicaScheduling  `json:"replicaScheduling"`
	WorkloadAffinity   opaque              `json:"workloadAffinity"`
}

type affinity struct {
	LabelSelector *metav1.LabelSelector `json:"labelSelector"`
	FieldSelector struct {
		MatchExpressions []metav1.LabelSelectorRequirement `json:"matchExpressions"`
	} `json:"fieldSelector"`
	ClusterNames []string `json:"clusterNames"`
	Exclude      []string `json:"exclude"`
}

type affinityGroup struct {
	affinity           `json:",inline"`
	AffinityName       string          `json:"affinityName"`
	OverflowAffinities []affinityGroup `json:"overflowAffinities"`
}

type spreadConstraint struct {
	SpreadByField string `json:"spreadByField"`
	SpreadByLabel string `json:"spreadByLabel"`
	MinGroups     int32  `json:"minGroups"`
	MaxGroups     int32  `json:"maxGroups"`
}

type replicaScheduling struct {
	Type             string `json:"replicaSchedulingType"`
	Division         string `json:"replicaDivisionPreference"`
	WeightPreference *struct {
		StaticWeightList []staticWeight `json:"staticWeightList"`
		DynamicWeight    string         `json:"dynamicWeight"`
	} `json:"weightPreference"`
}

type staticWeight struct {
	TargetCluster affinity `json:"targetCluster"`
	Weight        int64    `json:"weight"`
}

type overrideSpec struct {
	ResourceSelectors []v1alpha1.ResourceSelector `json:"resourceSelectors"`
	OverrideRules     []overrideRule              `json:"overrideRules"`
	// The older form has one rule, in the spec itself.
	overrideRule `json:",inline"`
}

type overrideRule struct {
	TargetCluster affinity   `json:"targetCluster"`
	Overriders    overriders `json:"overriders"`
}

type overriders struct {
	Image       []imageOverrider     `json:"imageOverrider"`
	Command     []listOverrider      `json:"commandOverrider"`
	Args        []listOverrider      `json:"argsOverrider"`
	Labels      []mapOverrider       `json:"labelsOverrider"`
	Annotations []mapOverrider       `json:"annotationsOverrider"`
	Field       []json.RawMessage    `json:"fieldOverrider"`
	Plaintext   []plaintextOverrider `json:"plaintext"`
}

// The operators of every overrider.
const (
	opAdd     = "add"
	opRemove  = "remove"
	opReplace = "replace"
)

type imageOverrider struct {
	Predicate struct {
		Path string `json:"path"`
	} `json:"predicate"`
	Component string `json:"component"`
	Operator  string `json:"operator"`
	Value     string `json:"value"`
}

type listOverrider struct {
	ContainerName string   `json:"containerName"`
	Operator      string   `json:"operator"`
	Value         []string `json:"value"`
}

type mapOverrider struct {
	Operator string            `json:"operator"`
	Value    map[string]string `json:"value"`
}

type plaintextOverrider struct {
	Path     string           `json:"path"`
	Operator string           `json:"operator"`
	Value    *json.RawMessage `json:"value"`
}
