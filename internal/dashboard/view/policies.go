package view

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/client/suspension"
)

const mostMatches = 8

// Policies is the page of propagation and override policies.
type Policies struct {
	Rows List[Policy] `json:"rows"`
	Gap  *Gap         `json:"gap,omitempty"`
}

// A Policy is one of any of the four kinds.
type Policy struct {
	Object   v1alpha1.ObjectReference `json:"object"`
	Override bool                     `json:"override"`
	Tone     Tone                     `json:"tone"`
	status.State
	Priority   int32    `json:"priority"`
	Selectors  []string `json:"selectors"`
	Suspension string   `json:"suspension,omitempty"`
	// Matched and Lost are the first of their counts. What is lost is selected, but goes to another policy.
	MatchedCount int32                      `json:"matchedCount"`
	Matched      []v1alpha1.ObjectReference `json:"matched"`
	LostCount    int32                      `json:"lostCount"`
	Lost         []v1alpha1.LostObject      `json:"lost"`
}

// Policies returns their page, with the broken and the contested first.
func (s *State) Policies(query url.Values) *Policies {
	all := s.policies()
	slices.SortStableFunc(all, func(a, b Policy) int { return severity[a.Tone] - severity[b.Tone] })
	return &Policies{
		Rows: paged(all, query, "page"),
		Gap:  s.forbidden(fleet.PropagationPolicies, fleet.ClusterPropagationPolicies, fleet.OverridePolicies, fleet.ClusterOverridePolicies),
	}
}

func (s *State) policies() (all []Policy) {
	for _, p := range s.hub.Policies {
		policy := newPolicy(p.Kind, &p.ObjectMeta, p.Spec.ResourceSelectors, p.Status.Conditions)
		policy.Priority, policy.MatchedCount, policy.LostCount = p.Spec.Priority, p.Status.MatchedCount, p.Status.LostCount
		policy.Matched, policy.Lost = first(p.Status.Matched, mostMatches), first(p.Status.Lost, mostMatches)
		if held := p.Spec.Suspend; held != nil && (held.Scheduling || held.Annotation() != "") {
			policy.Suspension = suspension.Describe(*held)
		}
		if policy.Tone == Good && policy.LostCount > 0 {
			policy.Tone, policy.Reason = Warn, "Conflict"
		}
		all = append(all, policy)
	}
	for _, o := range s.hub.Overrides {
		policy := newPolicy(o.Kind, &o.ObjectMeta, o.Spec.ResourceSelectors, o.Status.Conditions)
		policy.Override, policy.Priority, policy.MatchedCount = true, o.Spec.Priority, o.Status.MatchedCount
		all = append(all, policy)
	}
	return all
}

func newPolicy(kind string, object *metav1.ObjectMeta, selectors []v1alpha1.ResourceSelector, conditions []metav1.Condition) Policy {
	p := Policy{
		Object: atollObject(kind, object.Name), Tone: Busy, State: status.State{Reason: status.ReasonUnobserved},
		Selectors: mapped(selectors, selectorText), Matched: []v1alpha1.ObjectReference{}, Lost: []v1alpha1.LostObject{},
	}
	p.Object.Namespace = object.Namespace
	if ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady); ready != nil {
		p.Tone, p.State = Bad, status.State{Reason: ready.Reason, Message: ready.Message, Since: &ready.LastTransitionTime}
		if ready.Status == metav1.ConditionTrue {
			p.Tone = Good
		}
	}
	return p
}

func selectorText(s v1alpha1.ResourceSelector) string {
	words := []string{s.Kind, cmp.Or(s.Name, "*")}
	if s.Namespace != "" {
		words = append(words, "in", s.Namespace)
	}
	if s.LabelSelector != nil {
		words = append(words, "with", metav1.FormatLabelSelector(s.LabelSelector))
	}
	return strings.Join(words, " ")
}
