package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PlacementStrategy is how replicas are divided among eligible clusters.
// +kubebuilder:validation:Enum=Spread;BinPack;Weighted;Duplicate
type PlacementStrategy string

const (
	// Spread divides evenly over the best few clusters, distinct regions first.
	Spread PlacementStrategy = "Spread"
	// BinPack fills the best cluster, then the next.
	BinPack PlacementStrategy = "BinPack"
	// Weighted divides in proportion to weights.
	Weighted PlacementStrategy = "Weighted"
	// Duplicate gives every eligible cluster the full count.
	Duplicate PlacementStrategy = "Duplicate"
)

// Placement says where replicas may run, how they are divided, and what happens
// when a cluster fails.
//
// +kubebuilder:validation:XValidation:rule="has(self.weights) || !has(self.placementStrategy) || self.placementStrategy != 'Weighted'",message="the Weighted strategy needs weights",fieldPath=".weights",reason=FieldValueRequired
// +kubebuilder:validation:XValidation:rule="!has(self.weights) || (has(self.placementStrategy) && self.placementStrategy == 'Weighted')",message="weights need placementStrategy: Weighted",fieldPath=".weights",reason=FieldValueForbidden
// +kubebuilder:validation:XValidation:rule="!has(self.spreadClusters) || !has(self.placementStrategy) || self.placementStrategy == 'Spread'",message="spreadClusters needs placementStrategy: Spread",fieldPath=".spreadClusters",reason=FieldValueForbidden
// +kubebuilder:validation:XValidation:rule="!has(self.spreadClusters) || !has(self.maxClusters) || self.spreadClusters <= self.maxClusters",message="spreadClusters may not exceed maxClusters",fieldPath=".spreadClusters"
// +kubebuilder:validation:XValidation:rule="!has(self.spreadConstraints) || !has(self.maxClusters) || self.spreadConstraints.all(c, !has(c.minGroups) || c.minGroups <= self.maxClusters)",message="minGroups may not exceed maxClusters",fieldPath=".spreadConstraints"
// +kubebuilder:validation:XValidation:rule="!has(self.spreadConstraints) || !has(self.spreadClusters) || self.spreadConstraints.all(c, !has(c.minGroups) || c.minGroups <= self.spreadClusters)",message="minGroups may not exceed spreadClusters",fieldPath=".spreadConstraints"
// +kubebuilder:validation:XValidation:rule="!has(self.spreadConstraints) || !has(self.clusterNames) || self.clusterNames.size() == 0 || self.spreadConstraints.all(c, !has(c.minGroups) || c.minGroups <= self.clusterNames.size())",message="minGroups may not exceed the number of clusterNames",fieldPath=".spreadConstraints"
// +kubebuilder:validation:XValidation:rule="!has(self.spreadConstraints) || !has(self.regionPreference) || self.regionPreference.size() == 0 || self.spreadConstraints.all(c, !has(c.minGroups) || c.topologyKey != 'topology.kubernetes.io/region' || c.minGroups <= self.regionPreference.size())",message="minGroups may not exceed the number of regions in regionPreference",fieldPath=".spreadConstraints"
// +kubebuilder:validation:XValidation:rule="!has(self.spreadConstraints) || !has(self.placementStrategy) || self.placementStrategy != 'Duplicate' || self.spreadConstraints.all(c, !has(c.maxSkew))",message="maxSkew needs a strategy that divides, and Duplicate does not",fieldPath=".spreadConstraints"
// +kubebuilder:validation:XValidation:rule="!has(self.spreadConstraints) || !has(self.failback) || !has(self.failback.enabled) || self.failback.enabled || self.spreadConstraints.all(c, !has(c.maxSkew))",message="maxSkew needs failback, which restores it after an outage",fieldPath=".spreadConstraints"
type Placement struct {
	// RegionPreference lists the regions that may be used, best first. Empty means any.
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=atomic
	// +optional
	RegionPreference []string `json:"regionPreference,omitempty"`

	// ClusterNames lists the clusters that may be used. Empty means any.
	// +kubebuilder:validation:MaxItems=1024
	// +listType=set
	// +optional
	ClusterNames []ClusterName `json:"clusterNames,omitempty"`

	// ClusterSelector selects the clusters that may be used, by the labels of
	// their registrations. A registration's name, region, zone and provider count as the
	// labels kubernetes.io/metadata.name, topology.kubernetes.io/region, topology.kubernetes.io/zone and
	// atoll.io/provider.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`

	// Tolerations are for the taints of clusters. Those of nodes go in the pod template.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Tolerations []Toleration `json:"tolerations,omitempty"`

	// PlacementStrategy is Spread, BinPack, Weighted or Duplicate.
	// +kubebuilder:default=Spread
	// +optional
	PlacementStrategy PlacementStrategy `json:"placementStrategy,omitempty"`

	// SpreadClusters is how many clusters Spread divides over. The default is 3.
	// +kubebuilder:validation:Minimum=1
	// +optional
	SpreadClusters *int32 `json:"spreadClusters,omitempty"`

	// Weights are the proportions of the Weighted strategy. A cluster has the
	// weight of the first entry that names it. An eligible cluster that none
	// names takes only what the others have no room for.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1024
	// +listType=atomic
	// +optional
	Weights []Weight `json:"weights,omitempty"`

	// MaxClusters bounds the number of clusters that hold a share. Unset means no bound.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxClusters *int32 `json:"maxClusters,omitempty"`

	// SpreadConstraints bound how replicas lie over regions, zones, providers or
	// other groups of clusters. They all hold, and outweigh the strategy.
	// +kubebuilder:validation:MaxItems=4
	// +kubebuilder:validation:XValidation:rule="self.filter(c, has(c.maxSkew)).size() <= 1",message="only one constraint may have maxSkew"
	// +listType=map
	// +listMapKey=topologyKey
	// +optional
	SpreadConstraints []SpreadConstraint `json:"spreadConstraints,omitempty"`

	// AllOrNothing places replicas only when all that wait can be placed at once,
	// and moves them only when all that ought to move can. Under Duplicate, a
	// cluster gets the full count or nothing more.
	// +optional
	AllOrNothing bool `json:"allOrNothing,omitempty"`

	// Failover places an unhealthy cluster's replicas elsewhere. By default it
	// does so 15s after the start of the outage.
	// +optional
	Failover *Failover `json:"failover,omitempty"`

	// Failback returns them. By default it does so once the cluster has been
	// healthy for 2m, and waits twice as long after each flap.
	// +optional
	Failback *Trigger `json:"failback,omitempty"`

	// Reschedule places replicas elsewhere that a healthy cluster cannot schedule,
	// or keeps refusing. By default it does so after 1m.
	// +optional
	Reschedule *Reschedule `json:"reschedule,omitempty"`

	// Suspend stops scheduling, delivery or both.
	// +optional
	Suspend *Suspend `json:"suspend,omitempty"`

	// Rollout stages changes. Without it, every cluster gets a change at once.
	// +optional
	Rollout *Rollout `json:"rollout,omitempty"`
}

// ClusterName is the name of a ClusterRegistration.
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
type ClusterName = string

// Weight gives each of some clusters a weight.
type Weight struct {
	// ClusterNames are the clusters that each have this weight.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1024
	// +listType=set
	ClusterNames []ClusterName `json:"clusterNames"`
	// Weight is relative to the other clusters' weights.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	Weight int32 `json:"weight"`
}

// TolerationOperator is how a toleration matches a taint's value.
// +kubebuilder:validation:Enum=Equal;Exists
type TolerationOperator string

const (
	// TolerationEqual matches one value.
	TolerationEqual TolerationOperator = "Equal"
	// TolerationExists matches any value.
	TolerationExists TolerationOperator = "Exists"
)

// Toleration lets a workload use clusters that bear a matching taint.
//
// +kubebuilder:validation:XValidation:rule="(has(self.key) && self.key.size() > 0) || self.operator == 'Exists'",message="a toleration without a key needs operator: Exists",fieldPath=".operator"
// +kubebuilder:validation:XValidation:rule="self.operator != 'Exists' || !has(self.value) || self.value.size() == 0",message="operator: Exists takes no value",fieldPath=".value"
type Toleration struct {
	// Key is the taint's key. Empty matches every key.
	// +kubebuilder:validation:MaxLength=317
	// +optional
	Key string `json:"key,omitempty"`
	// Operator is Equal or Exists.
	// +kubebuilder:default=Equal
	// +optional
	Operator TolerationOperator `json:"operator,omitempty"`
	// Value is the taint's value, for the operator Equal.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Value string `json:"value,omitempty"`
	// Effect is the taint's effect. Unset matches both.
	// +optional
	Effect TaintEffect `json:"effect,omitempty"`
}

// ToleratedBy reports whether any of the tolerations matches the taint.
func (t Taint) ToleratedBy(tolerations []Toleration) bool {
	return slices.ContainsFunc(tolerations, func(o Toleration) bool {
		return (o.Key == "" || o.Key == t.Key) && (o.Effect == "" || o.Effect == t.Effect) &&
			(o.Operator == TolerationExists || o.Value == t.Value)
	})
}

// Trigger says whether and when replicas move after a change in a cluster's health.
type Trigger struct {
	// Enabled turns the move on or off. Unset, it is on for what is stateless
	// and off for what is stateful.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
	// After is how long the change must last, such as 30s or 1h30m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4})$`
	// +optional
	After *metav1.Duration `json:"after,omitempty"`
}
