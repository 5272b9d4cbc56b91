package view

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/arbiter"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// Queue is the page of what waits.
type Queue struct {
	Waiting    List[Waiter] `json:"waiting"`
	WaitingGap *Gap         `json:"waitingGap,omitempty"`
	Quotas     List[Quota]  `json:"quotas"`
	QuotasGap  *Gap         `json:"quotasGap,omitempty"`
}

// A Waiter is an object in the queue.
type Waiter struct {
	Position int   `json:"position"`
	Priority int32 `json:"priority"`
	Row      *Row  `json:"row"`
	// Requests are those of one replica.
	Requests corev1.ResourceList `json:"requests,omitempty"`
}

// A Quota is a FleetQuota.
type Quota struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Tone      Tone   `json:"tone"`
	Reason    string `json:"reason"`
	// Gauges have its bounds as their capacity.
	Gauges []Gauge `json:"gauges"`
	// Classes are those with which the namespace may preempt.
	Classes []string `json:"classes"`
}

// Queue returns what waits, in the scheduler's order. That goes by the age of the source,
// which for what a policy places only a snapshot tells. Without one, its binding's age stands in.
func (s *State) Queue(query url.Values, taken *snapshot.Snapshot) *Queue {
	created := map[v1alpha1.ObjectReference]time.Time{}
	for _, o := range orZero(taken).Objects {
		created[o.Reference()] = o.Content.GetCreationTimestamp().Time
	}
	tickets := map[*Row]arbiter.Ticket{}
	waiting := mapped(filtered(s.rows, func(r *Row) bool { return r.Wait != nil }), func(r *Row) Waiter {
		spec, age := orZero(r.binding).Spec, r.created
		if known, is := created[r.Object]; is {
			age = known
		}
		tickets[r] = arbiter.Ticket{Key: render.BindingKey(r.Object), Priority: spec.Priority, Created: age}
		return Waiter{Priority: spec.Priority, Row: r, Requests: spec.Requirements.Requests}
	})
	slices.SortFunc(waiting, func(a, b Waiter) int { return tickets[a.Row].Compare(tickets[b.Row]) })
	for i := range waiting {
		waiting[i].Position = i + 1
	}
	return &Queue{
		Waiting: paged(waiting, query, "page"), WaitingGap: s.forbidden(fleet.Bindings),
		Quotas: paged(mapped(s.hub.Quotas, newQuota), query, "quotas"), QuotasGap: s.forbidden(fleet.Quotas),
	}
}

func newQuota(q *v1alpha1.FleetQuota) Quota {
	quota := Quota{
		Namespace: q.Namespace, Name: q.Name, Classes: listOf(q.Spec.AllowedPriorityClasses),
		Gauges: mapped(slices.Sorted(maps.Keys(q.Spec.Hard)), func(name corev1.ResourceName) Gauge {
			return Gauge{Resource: strings.TrimPrefix(string(name), "requests."), Capacity: amount(q.Spec.Hard[name]), Requested: amount(q.Status.Used[name])}
		}),
	}
	switch ready := meta.FindStatusCondition(q.Status.Conditions, v1alpha1.ConditionReady); {
	case ready == nil:
		quota.Tone, quota.Reason, quota.Gauges = Busy, status.ReasonUnobserved, []Gauge{}
		return quota
	case ready.Reason == v1alpha1.ReasonWithinQuota:
		quota.Tone, quota.Reason = Good, ready.Reason
	default:
		quota.Tone, quota.Reason = Bad, ready.Reason
	}
	if budget, err := strconv.ParseFloat(string(q.Spec.MonthlyBudget), 64); err == nil {
		cost, _ := strconv.ParseFloat(string(q.Status.MonthlyCost), 64) // It is unset while nothing costs anything.
		quota.Gauges = append(quota.Gauges, Gauge{Resource: "monthly cost", Capacity: budget, Requested: cost})
	}
	return quota
}
