package karmada

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/manifest"
	"github.com/atoll-fleet/atoll/internal/override"
)

// overrides sets no priority: among equals, Atoll's order is Karmada's.
func (c *conversion) overrides(in overrideSpec, s *scope, placed []placedKind) v1alpha1.OverridePolicySpec {
	at := field.NewPath("spec")
	objection := func(selector v1alpha1.ResourceSelector) error {
		if s.namespaced && override.Privileged(schema.FromAPIVersionAndKind(selector.APIVersion, selector.Kind).GroupKind()) {
			return errors.New("only a ClusterOverridePolicy may select RBAC and quota")
		}
		return nil
	}
	var out v1alpha1.OverridePolicySpec
	if len(in.ResourceSelectors) > 0 {
		out.ResourceSelectors = c.resourceSelectors(in.ResourceSelectors, s, objection)
	} else {
		out.ResourceSelectors = c.everything(s, placed, objection)
	}

	if len(in.OverrideRules) == 0 {
		out.Rules = c.rule(in.overrideRule, at)
	} else {
		const reason = "Karmada too ignores it beside overrideRules"
		c.dropIf(!isZero(in.TargetCluster), at.Child("targetCluster"), reason)
		c.dropIf(!isZero(in.Overriders), at.Child("overriders"), reason)
	}
	for i, rule := range in.OverrideRules {
		out.Rules = append(out.Rules, c.rule(rule, at.Child("overrideRules").Index(i))...)
	}
	if len(out.Rules) == 0 {
		c.leaveOut(at, "it has no rule that can be converted")
	}
	return out
}

func isZero[T any](value T) bool { return reflect.ValueOf(value).IsZero() }

// placedKind is a kind that some propagation policy selects, in a namespace or in any.
type placedKind struct {
	namespace string
	selector  v1alpha1.ResourceSelector
}

func placedKinds(documents []manifest.Document) []placedKind {
	var kinds []placedKind
	for _, document := range documents {
		// A document that cannot be read is reported when its own turn comes.
		var policy source[propagationSpec]
		if _, err := document.DecodeKnown(&policy); err != nil || policy.APIVersion != policyVersion || !strings.HasSuffix(policy.Kind, "PropagationPolicy") {
			continue
		}
		for _, s := range policy.Spec.ResourceSelectors {
			kinds = append(kinds, placedKind{policy.Metadata.Namespace, v1alpha1.ResourceSelector{APIVersion: s.APIVersion, Kind: s.Kind}})
		}
	}
	return kinds
}

// everything stands in for Karmada's empty list of selectors. Atoll wants kinds
// named, because it checks the author's rights on each.
func (c *conversion) everything(s *scope, placed []placedKind, objection func(v1alpha1.ResourceSelector) error) []v1alpha1.ResourceSelector {
	var out []v1alpha1.ResourceSelector
	var names []string
	for _, kind := range placed {
		reached := kind.namespace == "" || s.namespace == "" || kind.namespace == s.namespace
		if reached && objection(kind.selector) == nil && !slices.Contains(out, kind.selector) {
			out, names = append(out, kind.selector), append(names, kind.selector.Kind)
		}
	}
	at := field.NewPath("spec", "resourceSelectors")
	if len(out) == 0 {
		c.leaveOut(at, "an override must name its kinds: list them, or convert it together with its propagation policies")
	} else {
		c.differs(at, "an override must name its kinds, so it selects those that the input's policies place: %s", strings.Join(names, ", "))
	}
	return out
}

// rule returns one rule, or none.
func (c *conversion) rule(in overrideRule, at *field.Path) []v1alpha1.OverrideRule {
	match, err := c.clusters(in.TargetCluster)
	if err != nil {
		c.drop(at, "targetCluster: %v", err)
		return nil
	}
	changes := c.overriders(in.Overriders, at.Child("overriders"))
	if isZero(changes) {
		return nil
	}
	return []v1alpha1.OverrideRule{{ClusterMatch: match, Overriders: changes}}
}
