// Package override applies OverridePolicies and ClusterOverridePolicies to the
// manifest for one cluster. The package is pure.
package override

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/selection"
)

// Rule is one rule of a policy. Its JSON is hashed into revisions and stored
// with them, so a change to that form changes every overridden object.
type Rule struct {
	Policy v1alpha1.PolicyReference `json:"policy"`
	// Namespace is that of a namespaced policy.
	Namespace string `json:"namespace,omitempty"`
	// Index is the rule's place in its policy.
	Index int `json:"index"`

	v1alpha1.OverrideRule `json:",inline"`
}

// Policy is an override policy made ready for Select.
type Policy struct {
	reference v1alpha1.PolicyReference
	priority  int32
	selector  selection.Selector
	rules     []Rule
}

// Compile checks a policy of either kind. Its error names the field at fault,
// from below spec, and leaves it to the caller to name the policy.
func Compile(kind string, meta metav1.Object, spec v1alpha1.OverridePolicySpec) (*Policy, error) {
	p := &Policy{reference: v1alpha1.PolicyReference{Kind: kind, Name: meta.GetName()}, priority: spec.Priority}
	namespace, err := reach(kind, meta, spec.ResourceSelectors)
	if err != nil {
		return nil, err
	}
	if p.selector, err = selection.Objects(namespace, spec.ResourceSelectors); err != nil {
		return nil, err
	}
	for i, written := range spec.Rules {
		rule := Rule{Policy: p.reference, Namespace: namespace, Index: i}
		if rule.OverrideRule, err = canonical(written); err != nil {
			return nil, fmt.Errorf("rules[%d]: %w", i, err)
		}
		if err := Validate(rule.OverrideRule); err != nil {
			return nil, fmt.Errorf("rules[%d].%w", i, err)
		}
		p.rules = append(p.rules, rule)
	}
	return p, nil
}

// reach returns the namespace to which a policy is confined, if any.
func reach(kind string, meta metav1.Object, selectors []v1alpha1.ResourceSelector) (string, error) {
	switch {
	case kind == v1alpha1.ClusterOverridePolicyKind:
		return "", nil
	case kind != v1alpha1.OverridePolicyKind:
		return "", fmt.Errorf("%s is not a kind of override policy", kind)
	case meta.GetNamespace() == "":
		return "", errors.New("an OverridePolicy needs a namespace")
	}
	for i, s := range selectors {
		if Privileged(schema.FromAPIVersionAndKind(s.APIVersion, s.Kind).GroupKind()) {
			return "", fmt.Errorf("resourceSelectors[%d]: %w", i, errPrivileged)
		}
	}
	return meta.GetNamespace(), nil
}

// canonical returns a copy whose JSON does not depend on the order and spacing
// in which its patches were written.
func canonical(rule v1alpha1.OverrideRule) (v1alpha1.OverrideRule, error) {
	var loose map[string]any
	var out v1alpha1.OverrideRule
	if err := recode(rule, &loose); err != nil {
		return out, err
	}
	err := recode(loose, &out)
	return out, err
}

func recode(from, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(data, into)
}

// Select returns the rules of the policies that select source as any of the
// kinds, in the order in which they apply: by rising priority, cluster-wide
// before namespaced, from the loosest selector to the closest, and by name.
// The rules share memory with their policies and must not be changed.
func Select(policies []*Policy, source metav1.Object, kinds ...schema.GroupVersionKind) []Rule {
	type match struct {
		*Policy
		specificity selection.Specificity
	}
	var matches []match
	for _, p := range policies {
		m := match{Policy: p}
		for _, kind := range kinds {
			m.specificity = max(m.specificity, p.selector.Match(kind, source))
		}
		if m.specificity != selection.None {
			matches = append(matches, m)
		}
	}
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(
			cmp.Compare(a.priority, b.priority),
			cmp.Compare(a.reference.Kind, b.reference.Kind), // ClusterOverridePolicy sorts first.
			cmp.Compare(a.specificity, b.specificity),
			cmp.Compare(a.reference.Name, b.reference.Name),
		)
	})
	var rules []Rule
	for _, m := range matches {
		rules = append(rules, m.rules...)
	}
	return rules
}
