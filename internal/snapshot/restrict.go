package snapshot

import (
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Sight reports whether someone may list a kind in a namespace, or with "" in all.
type Sight func(kind schema.GroupVersionKind, namespace string) bool

// Restrict leaves of a snapshot what someone may see. A namespace is open to those who may
// list its bindings. Of any other, nothing remains but the room that its pods take.
func (s *Snapshot) Restrict(sees Sight) {
	atoll := v1alpha1.GroupVersion.WithKind
	open := func(namespace string) bool { return sees(atoll("ResourceBinding"), namespace) }
	hides := func(kind schema.GroupVersionKind, namespace string) bool {
		return !open(namespace) || !sees(kind, namespace)
	}

	names := sets.New[string]()
	s.Objects = slices.DeleteFunc(s.Objects, func(o Object) bool {
		if hides(o.Content.GroupVersionKind(), o.Content.GetNamespace()) {
			s.Partial = s.Partial || o.Revision != "" && (o.Reading == nil || len(o.Reading.Components) > 0)
			return true
		}
		names.Insert(o.Content.GetName())
		return false
	})
	s.FleetQuotas = slices.DeleteFunc(s.FleetQuotas, func(q v1alpha1.FleetQuota) bool { return hides(atoll("FleetQuota"), q.Namespace) })
	s.DisruptionBudgets = slices.DeleteFunc(s.DisruptionBudgets, func(b policyv1.PodDisruptionBudget) bool {
		return hides(policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"), b.Namespace)
	})
	s.Policies = slices.DeleteFunc(s.Policies, func(p Policy) bool { return p.Namespace != "" && hides(atoll(p.Kind), p.Namespace) })
	if open("") {
		return
	}

	s.Partial = true
	for i, m := range s.Members {
		if m.Inventory != nil {
			s.Members[i].Inventory = new(m.Inventory.Anonymous(open))
		}
		if m.Rebalancing != nil {
			s.Members[i].Rebalancing = m.Rebalancing.Within(open)
		}
	}
	s.Bindings = slices.DeleteFunc(s.Bindings, func(b Binding) bool { return !open(b.Spec.Source.Namespace) })
	for i, b := range s.Bindings {
		// A preemption names the other party.
		s.Bindings[i].Spec.LastMove, s.Bindings[i].Spec.Nomination = nil, b.Spec.Nomination.DeepCopy()
		if n := s.Bindings[i].Spec.Nomination; n != nil {
			n.Victims = slices.DeleteFunc(n.Victims, func(v v1alpha1.Victim) bool { return !open(v.Source.Namespace) })
		}
	}
	// A cluster-wide policy stays as far as it can reach what does.
	for i, p := range s.Policies {
		if p.Namespace == "" {
			s.Policies[i] = p.selecting(slices.DeleteFunc(slices.Clone(p.Selectors()), func(selector v1alpha1.ResourceSelector) bool {
				if selector.Namespace != "" {
					return !open(selector.Namespace)
				}
				return selector.Name != "" && !names.Has(selector.Name)
			}))
		}
	}
	s.Policies = slices.DeleteFunc(s.Policies, func(p Policy) bool { return len(p.Selectors()) == 0 })
}

func (p Policy) selecting(selectors []v1alpha1.ResourceSelector) Policy {
	if p.Propagation != nil {
		p.Propagation = new(*p.Propagation)
		p.Propagation.ResourceSelectors = selectors
	} else {
		p.Override = new(*p.Override)
		p.Override.ResourceSelectors = selectors
	}
	return p
}
