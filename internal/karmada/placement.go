package karmada

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	// everyCluster is more than any fleet has, for a spread without a bound.
	everyCluster = 1024
	maxWeight    = 1_000_000
)

func (c *conversion) placement(in placement, at *field.Path) v1alpha1.Placement {
	var out v1alpha1.Placement
	bounded := c.strategy(in.ReplicaScheduling, at.Child("replicaScheduling"), &out)
	c.tolerations(in.ClusterTolerations, at.Child("clusterTolerations"), &out)
	c.dropIf(in.WorkloadAffinity != nil, at.Child("workloadAffinity"), "workloads are placed without regard to each other")

	switch {
	case in.ClusterAffinity != nil:
		c.dropIf(len(in.ClusterAffinities) > 0, at.Child("clusterAffinities"), "it cannot stand beside clusterAffinity")
		c.confine(*in.ClusterAffinity, at.Child("clusterAffinity"), &out)
	case len(in.ClusterAffinities) > 0:
		c.affinityGroups(in.ClusterAffinities, at.Child("clusterAffinities"), &out)
	}

	c.spreadConstraints(in.SpreadConstraints, bounded, at.Child("spreadConstraints"), &out)

	if out.PlacementStrategy == v1alpha1.Spread {
		named := int32(cmp.Or(len(out.ClusterNames), everyCluster))
		out.SpreadClusters = new(min(named, ptr.Deref(out.MaxClusters, named)))
	}
	if out.PlacementStrategy == v1alpha1.Weighted && len(in.ClusterAffinities) == 0 && !allWeighted(out) {
		c.differs(at.Child("replicaScheduling", "weightPreference", "staticWeightList"),
			"an eligible cluster without a weight takes what the others have no room for")
	}
	return out
}

func allWeighted(p v1alpha1.Placement) bool {
	return len(p.ClusterNames) > 0 && !slices.ContainsFunc(p.ClusterNames, func(name string) bool {
		return !slices.ContainsFunc(p.Weights, func(w v1alpha1.Weight) bool { return slices.Contains(w.ClusterNames, name) })
	})
}

// strategy also reports whether Karmada heeds spread constraints under it.
func (c *conversion) strategy(in *replicaScheduling, at *field.Path, out *v1alpha1.Placement) (bounded bool) {
	out.PlacementStrategy = v1alpha1.Duplicate
	if in == nil {
		return true
	}
	preference, weights := in.WeightPreference, at.Child("weightPreference")
	switch {
	case in.Type == "Duplicated":
		c.dropIf(in.Division != "", at.Child("replicaDivisionPreference"), "Karmada too ignores it under Duplicated")
		c.dropIf(preference != nil, weights, "Karmada too ignores it under Duplicated")
		return true
	case in.Type != "" && in.Type != "Divided":
		c.leaveOut(at.Child("replicaSchedulingType"), "%q is not Duplicated or Divided", in.Type)
		return true
	case in.Division == "Aggregated":
		c.dropIf(preference != nil, weights, "Karmada too ignores it under Aggregated")
		c.differs(at.Child("replicaDivisionPreference"), "BinPack starts with the fullest cluster that has room, not the emptiest")
		out.PlacementStrategy = v1alpha1.BinPack
		return true
	case in.Division != "" && in.Division != "Weighted":
		c.leaveOut(at.Child("replicaDivisionPreference"), "%q is not Aggregated or Weighted", in.Division)
		return true
	}

	out.PlacementStrategy = v1alpha1.Spread
	switch {
	case preference == nil:
		return false
	case preference.DynamicWeight != "":
		c.dropIf(len(preference.StaticWeightList) > 0, weights.Child("staticWeightList"), "Karmada too ignores it beside dynamicWeight")
		c.differs(weights.Child("dynamicWeight"), "Spread divides evenly as far as each cluster has room, not in proportion to its room")
		return true
	}
	if out.Weights = c.weights(preference.StaticWeightList, weights.Child("staticWeightList")); len(out.Weights) > 0 {
		out.PlacementStrategy = v1alpha1.Weighted
	} else if len(preference.StaticWeightList) > 0 {
		c.differs(weights, "no weight is left, so replicas are divided evenly")
	}
	return len(preference.StaticWeightList) == 0
}

func (c *conversion) weights(in []staticWeight, list *field.Path) []v1alpha1.Weight {
	var kept []staticWeight
	for i, w := range in {
		switch {
		case !w.TargetCluster.onlyNames():
			c.drop(list.Index(i), "weights are given by cluster name alone: list this entry's clusters in weights")
		case w.Weight < 1:
			c.drop(list.Index(i), "a weight is at least 1")
		default:
			kept = append(kept, w)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	// Karmada gives a cluster the highest weight that it matches, and Atoll the first.
	slices.SortStableFunc(kept, func(a, b staticWeight) int { return cmp.Compare(b.Weight, a.Weight) })
	divisor := (kept[0].Weight-1)/maxWeight + 1
	if divisor > 1 {
		c.differs(list, "the weights are divided by %d, to be at most %d", divisor, maxWeight)
	}
	out := make([]v1alpha1.Weight, len(kept))
	for i, w := range kept {
		out[i] = v1alpha1.Weight{ClusterNames: w.TargetCluster.names(), Weight: int32(max(1, w.Weight/divisor))}
	}
	return out
}

func (c *conversion) confine(in affinity, at *field.Path, out *v1alpha1.Placement) {
	match, err := c.clusters(in)
	if err != nil {
		c.leaveOut(at, "%v", err)
	}
	out.ClusterNames, out.ClusterSelector = match.ClusterNames, match.ClusterSelector
}

// affinityGroups converts groups of which Karmada uses the first that will do.
// Weights and ranked regions can say much the same; otherwise the first group alone is kept.
func (c *conversion) affinityGroups(in []affinityGroup, list *field.Path, out *v1alpha1.Placement) {
	var names, regions [][]string
	count := 0
	for _, outer := range in {
		for _, group := range append([]affinityGroup{outer}, outer.OverflowAffinities...) {
			count++
			if group.onlyNames() {
				names = append(names, group.names())
			} else if only := group.onlyRegions(); len(only) > 0 {
				regions = append(regions, only)
			}
		}
	}
	switch strategy := out.PlacementStrategy; {
	case count > 1 && len(names) == count && (strategy == v1alpha1.Spread || strategy == v1alpha1.Weighted):
		out.ClusterNames, out.PlacementStrategy, out.Weights = union(names...), v1alpha1.Weighted, weightsWithin(out.Weights, names[0])
		c.differs(list, "only the first group has weights; the others together take what it has no room for, and the groups' names are gone")
	case count > 1 && len(regions) == count && strategy == v1alpha1.BinPack:
		out.RegionPreference = union(regions...)
		c.differs(list, "a later region takes only what the earlier ones have no room for, and the groups' names are gone")
	default:
		const reason = "only the first group is kept: there is no falling back on another under this strategy and these selectors"
		c.confine(in[0].affinity, list.Index(0), out)
		c.dropIf(in[0].AffinityName != "", list.Index(0).Child("affinityName"), "groups have no names")
		c.dropIf(len(in[0].OverflowAffinities) > 0, list.Index(0).Child("overflowAffinities"), reason)
		for i := 1; i < len(in); i++ {
			c.drop(list.Index(i), reason)
		}
	}
}

// weightsWithin keeps the weights of some clusters, or weighs them alike if they have none.
func weightsWithin(weights []v1alpha1.Weight, names []string) []v1alpha1.Weight {
	var kept []v1alpha1.Weight
	for _, w := range weights {
		if w.ClusterNames = slices.DeleteFunc(w.ClusterNames, func(name string) bool { return !slices.Contains(names, name) }); len(w.ClusterNames) > 0 {
			kept = append(kept, w)
		}
	}
	if len(kept) == 0 {
		return []v1alpha1.Weight{{ClusterNames: names, Weight: 1}}
	}
	return kept
}
