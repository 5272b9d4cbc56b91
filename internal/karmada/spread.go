package karmada

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// spreadConstraints converts those of a placement whose clusters are settled.
func (c *conversion) spreadConstraints(in []spreadConstraint, heeded bool, list *field.Path, out *v1alpha1.Placement) {
	for _, constraint := range in {
		if heeded && constraint.key() == nameLabel && constraint.MaxGroups > 0 {
			out.MaxClusters = new(min(constraint.MaxGroups, ptr.Deref(out.MaxClusters, constraint.MaxGroups)))
		}
	}
	for i, constraint := range in {
		at, key := list.Index(i), constraint.key()
		switch {
		case !heeded:
			c.drop(at, "Karmada too ignores it under static weights")
		case key == "":
			c.dropUnknown(at.Child("spreadByField"), constraint.SpreadByField)
		case key == nameLabel && constraint.MinGroups <= 1:
		case slices.ContainsFunc(out.SpreadConstraints, func(other v1alpha1.SpreadConstraint) bool { return other.TopologyKey == key }):
			c.drop(at, "an earlier constraint has the same groups")
		case constraint.MinGroups > constraint.mostGroups(out):
			c.leaveOut(at.Child("minGroups"), "the placement allows no more than %d groups", constraint.mostGroups(out))
		default:
			converted := v1alpha1.SpreadConstraint{TopologyKey: key, MinGroups: new(max(1, constraint.MinGroups))}
			if key != nameLabel && constraint.MaxGroups > 0 {
				converted.MaxGroups = new(constraint.MaxGroups)
			}
			if constraint.MinGroups > 1 {
				c.differs(at.Child("minGroups"), "with too few groups the others still get replicas, unless you set allOrNothing")
			}
			out.SpreadConstraints = append(out.SpreadConstraints, converted)
		}
	}
}

// key returns the label that makes the groups, or "" for an unknown field.
func (s spreadConstraint) key() string {
	if s.SpreadByLabel == "" && (s.SpreadByField == "" || s.SpreadByField == "cluster") {
		return nameLabel
	}
	return cmp.Or(s.SpreadByLabel, fieldLabels[s.SpreadByField])
}

// mostGroups is the largest minGroups that the hub would admit in a placement.
func (s spreadConstraint) mostGroups(p *v1alpha1.Placement) int32 {
	most := min(ptr.Deref(p.MaxClusters, everyCluster), int32(cmp.Or(len(p.ClusterNames), everyCluster)))
	if s.MaxGroups > 0 {
		most = min(most, s.MaxGroups)
	}
	if s.key() == corev1.LabelTopologyRegion && len(p.RegionPreference) > 0 {
		most = min(most, int32(len(p.RegionPreference)))
	}
	return most
}
