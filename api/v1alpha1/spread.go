package v1alpha1

// SpreadConstraint groups clusters by the value of a label, and bounds how
// replicas lie over the groups. Replicas that would break it wait.
//
// +kubebuilder:validation:XValidation:rule="has(self.minGroups) || has(self.maxGroups) || has(self.maxSkew)",message="one of minGroups, maxGroups and maxSkew must be set"
// +kubebuilder:validation:XValidation:rule="!has(self.minGroups) || !has(self.maxGroups) || self.minGroups <= self.maxGroups",message="minGroups may not exceed maxGroups",fieldPath=".minGroups"
type SpreadConstraint struct {
	// TopologyKey is a label of ClusterRegistrations, as clusterSelector sees them:
	// topology.kubernetes.io/region, topology.kubernetes.io/zone, atoll.io/provider,
	// kubernetes.io/metadata.name or any other. A cluster without it is not used.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`
	TopologyKey string `json:"topologyKey"`

	// MinGroups is how many groups must hold a share, if there are that many
	// replicas. One replica waits for each group that is missing.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	// +optional
	MinGroups *int32 `json:"minGroups,omitempty"`

	// MaxGroups is how many groups may hold a share.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxGroups *int32 `json:"maxGroups,omitempty"`

	// MaxSkew is how many more replicas one group may have than another. It
	// compares as many groups as maxGroups and maxClusters allow, full ones too,
	// but none whose clusters are all unhealthy or tainted.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxSkew *int32 `json:"maxSkew,omitempty"`
}
