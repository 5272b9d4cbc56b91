package capacity

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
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
	v1alpha1.QuotaScope
	BestEffort bool `json:"bestEffort,omitempty"`
}

func (q *Quota) covers(s Scope) bool {
	return !slices.ContainsFunc(q.Scopes, func(r corev1.ScopedResourceSelectorRequirement) bool { return !s.within(r) })
}

func (s Scope) within(r corev1.ScopedResourceSelectorRequirement) bool {
	switch r.ScopeName {
	case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating:
		return s.Deadline == (r.ScopeName == corev1.ResourceQuotaScopeTerminating)
	case corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort:
		return s.BestEffort == (r.ScopeName == corev1.ResourceQuotaScopeBestEffort)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return s.CrossNamespaceAffinity
	case corev1.ResourceQuotaScopePriorityClass:
		if r.Operator == corev1.ScopeSelectorOpExists || r.Operator == corev1.ScopeSelectorOpDoesNotExist {
			return (s.PriorityClassName != "") == (r.Operator == corev1.ScopeSelectorOpExists)
		}
		return (s.PriorityClassName != "" && slices.Contains(r.Values, s.PriorityClassName)) == (r.Operator == corev1.ScopeSelectorOpIn)
	}
	return false
}

// A meter is one figure of a pod that a quota can bound.
type meter struct {
	resource corev1.ResourceName
	limits   bool
}

// meterOf reads a key of spec.hard. One that does not concern pods gives a meter on which they all read zero.
func meterOf(key corev1.ResourceName) meter {
	standard := func(name corev1.ResourceName) bool { return name == corev1.ResourceCPU || inBytes(name) }
	prefix, rest, _ := strings.Cut(string(key), ".")
	switch name := corev1.ResourceName(rest); {
	case key == corev1.ResourcePods || key == "count/pods":
		return meter{resource: corev1.ResourcePods}
	case standard(key):
		return meter{resource: key}
	case prefix == "requests":
		return meter{resource: name}
	case prefix == "limits" && standard(name) && !strings.HasPrefix(rest, corev1.ResourceHugePagesPrefix):
		return meter{resource: name, limits: true}
	}
	return meter{}
}

func (m meter) read(l *load) int64 {
	if m.limits {
		return valueOf(l.limits, m.resource)
	}
	return valueOf(l.requests, m.resource)
}

// unstatedBy reports whether a quota on the meter would refuse a pod for not giving a figure.
func (m meter) unstatedBy(pod *corev1.Pod) bool {
	if pod == nil || m.resource != corev1.ResourceCPU && m.resource != corev1.ResourceMemory || resourcehelper.IsPodLevelResourcesSet(pod) {
		return false
	}
	if m.limits {
		return omitted(pod, m.resource, limitsOf)
	}
	return omitted(pod, m.resource, requestsOf)
}

// usage is what each namespace's pods take, with those that are decided and not yet made.
//
// A quota's own status would not do: it changes before or after the pod
// is seen, and a replica would meanwhile be counted twice or not at all.
type usage map[string]map[Scope]map[meter]int64

func (u usage) add(namespace string, l *load, count int32) {
	if count == 0 {
		return
	}
	if u[namespace] == nil {
		u[namespace] = map[Scope]map[meter]int64{}
	}
	sums := u[namespace][l.scope]
	if sums == nil {
		sums = map[meter]int64{}
		u[namespace][l.scope] = sums
	}
	for side, amounts := range [][]amount{l.requests, l.limits} {
		for _, a := range amounts {
			m := meter{a.name, side == 1}
			if sums[m] += a.value * int64(count); sums[m] == 0 {
				delete(sums, m)
			}
		}
	}
	if len(sums) == 0 {
		delete(u[namespace], l.scope)
	}
	if len(u[namespace]) == 0 {
		delete(u, namespace)
	}
}

// quotaLimiter allows what the member's ResourceQuotas do.
type quotaLimiter struct {
	quotas *Shelf[Quota]
	usage  usage
}

func (l quotaLimiter) governs(namespace string) bool { return len(l.quotas.items[namespace]) > 0 }

func (l quotaLimiter) allowances(namespace string, shape *Shape) (all []allowance) {
	for i := range l.quotas.items[namespace] {
		q := new(l.quotas.items[namespace][i]) // An allowance outlives the lock, and the shelf is rewritten in place.
		if !q.covers(shape.scope) {
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(q.Hard)) {
			if m := meterOf(key); m.unstatedBy(shape.pod) {
				all = append(all, refusal(fmt.Sprintf("ResourceQuota %s requires every container to state %s", q.Name, key)))
			} else if m.read(&shape.load) > 0 {
				all = append(all, l.allowance(q, key, m, shape))
			}
		}
	}
	return all
}

func (l quotaLimiter) allowance(q *Quota, key corev1.ResourceName, m meter, shape *Shape) allowance {
	a := allowance{
		cause: fmt.Sprintf("ResourceQuota %s allows no more %s", q.Name, key), resource: m.resource,
		left: amountOf(m.resource, q.Hard[key]).value, each: m.read(&shape.load),
		takenBy: func(pod *load) int64 {
			if !q.covers(pod.scope) {
				return 0
			}
			return m.read(pod)
		},
	}
	for scope, sums := range l.usage[q.Namespace] {
		if q.covers(scope) {
			a.left -= sums[m]
		}
	}
	return a
}
