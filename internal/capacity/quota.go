package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Quota is what the ledger keeps of a ResourceQuota. What is used of it follows from the pods.
type Quota struct {
	Identity
	Hard corev1.ResourceList `json:"hard,omitempty"`
	// Scopes are those of spec.scopes and of spec.scopeSelector. A pod counts if it is in them all.
	Scopes []corev1.ScopedResourceSelectorRequirement `json:"scopes,omitempty"`
}

// TrimQuota reduces a ResourceQuota to what the ledger keeps.
func TrimQuota(q *corev1.ResourceQuota) Quota {
	kept := Quota{Identity: Identity{q.Namespace, q.Name}, Hard: q.Spec.Hard}
	if q.Spec.ScopeSelector != nil {
		kept.Scopes = slices.Clone(q.Spec.ScopeSelector.MatchExpressions)
	}
	for _, scope := range q.Spec.Scopes {
		kept.Scopes = append(kept.Scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	return kept
}

// Scope is what decides which of its namespace's quotas a pod counts towards.
type Scope struct {
	PriorityClassName string `json:"priorityClassName,omitempty"`
	BestEffort        bool   `json:"bestEffort,omitempty"`
	// Deadline is set if the pod has activeDeadlineSeconds, which a quota calls Terminating.
	Deadline               bool `json:"deadline,omitempty"`
	CrossNamespaceAffinity bool `json:"crossNamespaceAffinity,omitempty"`
}
