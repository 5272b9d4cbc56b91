package karmada

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/selection"
)

// nameLabel stands in for a cluster's name, which a selector cannot otherwise exclude.
const nameLabel = corev1.LabelMetadataName

// fieldLabels are the labels that a registration's fields count as.
var fieldLabels = map[string]string{
	"region":   corev1.LabelTopologyRegion,
	"zone":     corev1.LabelTopologyZone,
	"provider": v1alpha1.ProviderLabel,
}

// resourceSelectors converts the selectors for which objection finds no error.
func (c *conversion) resourceSelectors(in []v1alpha1.ResourceSelector, s *scope, objection func(v1alpha1.ResourceSelector) error) []v1alpha1.ResourceSelector {
	list := field.NewPath("spec", "resourceSelectors")
	var out []v1alpha1.ResourceSelector
	for i, selector := range in {
		at := list.Index(i)
		if selector.Name != "" && selector.LabelSelector != nil {
			c.drop(at.Child("labelSelector"), "Karmada too ignores it beside a name")
			selector.LabelSelector = nil
		}
		if s.namespaced && selector.Namespace != "" {
			if s.namespace = cmp.Or(s.namespace, selector.Namespace); s.namespace != selector.Namespace {
				c.drop(at, "a policy in %s cannot select in %s", s.namespace, selector.Namespace)
				continue
			}
			selector.Namespace = ""
		}
		if _, err := metav1.LabelSelectorAsSelector(selector.LabelSelector); err != nil {
			c.drop(at, "its labelSelector is not valid, and selects nothing: %v", err)
		} else if err := objection(selector); err != nil {
			c.drop(at, "%v", err)
		} else {
			out = append(out, selector)
		}
	}
	if len(out) == 0 {
		c.leaveOut(list, "it selects nothing")
	}
	return out
}

// clusters converts an affinity. It fails rather than match a cluster that the affinity does not.
func (c *conversion) clusters(in affinity) (v1alpha1.ClusterMatch, error) {
	match := v1alpha1.ClusterMatch{ClusterNames: in.names()}
	if len(in.ClusterNames) > 0 && len(match.ClusterNames) == 0 {
		return match, errors.New("it excludes every cluster that it names")
	}
	selector := cmp.Or(in.LabelSelector, &metav1.LabelSelector{}).DeepCopy()
	for _, e := range in.FieldSelector.MatchExpressions {
		label, known := fieldLabels[e.Key]
		if !known {
			return match, fmt.Errorf("fieldSelector: %q is not region, zone or provider", e.Key)
		}
		e.Key = label
		selector.MatchExpressions = append(selector.MatchExpressions, e)
	}
	if len(in.Exclude) > 0 && len(in.ClusterNames) == 0 {
		selector.MatchExpressions = append(selector.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: nameLabel, Operator: metav1.LabelSelectorOpNotIn, Values: in.Exclude})
	}
	if len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 {
		match.ClusterSelector = selector
	}
	_, err := selection.Clusters(match)
	return match, err
}

// names returns the clusters that are named and not excluded, once each.
func (a affinity) names() []string {
	return slices.DeleteFunc(union(a.ClusterNames), func(name string) bool { return slices.Contains(a.Exclude, name) })
}

func (a affinity) hasLabels() bool {
	return a.LabelSelector != nil && len(a.LabelSelector.MatchLabels)+len(a.LabelSelector.MatchExpressions) > 0
}

// onlyNames reports whether names alone say which clusters match.
func (a affinity) onlyNames() bool {
	return len(a.names()) > 0 && !a.hasLabels() && len(a.FieldSelector.MatchExpressions) == 0
}

// onlyRegions returns the regions that match, if those alone say which clusters do.
func (a affinity) onlyRegions() []string {
	e := a.FieldSelector.MatchExpressions
	if len(e) != 1 || e[0].Key != "region" || e[0].Operator != metav1.LabelSelectorOpIn || a.hasLabels() || len(a.ClusterNames)+len(a.Exclude) > 0 {
		return nil
	}
	return e[0].Values
}

// union joins lists in order, without repeats.
func union(lists ...[]string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
