package fleet

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/override"
	"github.com/atoll-fleet/atoll/internal/selection"
)

// The kinds of a Policy.
const (
	PolicyKind        = "PropagationPolicy"
	ClusterPolicyKind = "ClusterPropagationPolicy"
)

// Policy is a propagation policy of either kind.
type Policy struct {
	metav1.ObjectMeta

	Kind   string
	Spec   v1alpha1.PropagationPolicySpec
	Status v1alpha1.PropagationPolicyStatus
}

// Reference returns what a binding calls the policy.
func (p Policy) Reference() v1alpha1.PolicyReference {
	return v1alpha1.PolicyReference{Kind: p.Kind, Name: p.Name}
}

// Override is an override policy of either kind.
type Override struct {
	metav1.ObjectMeta

	Kind   string
	Spec   v1alpha1.OverridePolicySpec
	Status v1alpha1.OverridePolicyStatus
}

// SeesAllPolicies reports whether the caller may list both kinds of propagation policy.
func (s Snapshot) SeesAllPolicies() bool {
	return !slices.Contains(s.Forbidden, PropagationPolicies) && !slices.Contains(s.Forbidden, ClusterPropagationPolicies)
}

// PlacementOf returns the rules that a binding follows, if the snapshot has them.
// A companion has none of its own.
func (s Snapshot) PlacementOf(binding *v1alpha1.ResourceBinding) (v1alpha1.Placement, bool) {
	if named := binding.Spec.Policy; named != nil {
		for _, p := range s.Policies {
			if p.Reference() == *named && (p.Namespace == "" || p.Namespace == binding.Namespace) {
				return p.Spec.Placement, true
			}
		}
	} else if IsWorkload(binding.Spec.Source) {
		for _, w := range s.Workloads {
			if w.UID == binding.Spec.SourceUID {
				return w.Spec.Placement, true
			}
		}
	}
	return v1alpha1.Placement{}, false
}

// Selecting returns the policies that select an object, the one that wins it first.
func (s Snapshot) Selecting(kind schema.GroupVersionKind, object metav1.Object) []Policy {
	bid := func(p Policy) selection.Bid {
		specificity := match(p.Namespace, p.Spec.ResourceSelectors, kind, object)
		return selection.Bid{Priority: p.Spec.Priority, Specificity: specificity, Namespace: p.Namespace, Name: p.Name}
	}
	bids := slices.DeleteFunc(slices.Clone(s.Policies), func(p Policy) bool { return bid(p).Specificity == selection.None })
	slices.SortFunc(bids, func(a, b Policy) int { return bid(a).Compare(bid(b)) })
	return bids
}

// Overriding returns the override policies that select an object as any of some kinds.
func (s Snapshot) Overriding(object metav1.Object, kinds ...schema.GroupVersionKind) []Override {
	return slices.DeleteFunc(slices.Clone(s.Overrides), func(o Override) bool {
		return !slices.ContainsFunc(kinds, func(kind schema.GroupVersionKind) bool {
			return match(o.Namespace, o.Spec.ResourceSelectors, kind, object) != selection.None
		})
	})
}

// Rules returns the rules of those policies, in the order in which they apply.
func (s Snapshot) Rules(object metav1.Object, kinds ...schema.GroupVersionKind) ([]override.Rule, error) {
	var compiled []*override.Policy
	for _, o := range s.Overriding(object, kinds...) {
		policy, err := override.Compile(o.Kind, &o.ObjectMeta, o.Spec)
		if err != nil {
			return nil, fmt.Errorf("%s %s is invalid: %w", o.Kind, o.Name, err)
		}
		compiled = append(compiled, policy)
	}
	return override.Select(compiled, object, kinds...), nil
}

func match(namespace string, selectors []v1alpha1.ResourceSelector, kind schema.GroupVersionKind, object metav1.Object) selection.Specificity {
	selector, err := selection.Objects(namespace, selectors)
	if err != nil {
		return selection.None // As for the manager, an invalid policy selects nothing.
	}
	return selector.Match(kind, object)
}
