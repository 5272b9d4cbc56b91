// Package quota measures placed replicas against FleetQuotas. It is pure.
package quota

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
)

// HoursPerMonth is a twelfth of a year.
const HoursPerMonth = 730

// Amounts are in thousandths for CPU, in millionths for money, and otherwise in units. They stop at most.
const (
	million = 1e6
	most    = math.MaxInt64 / 4
)

// Bound is one entry of a quota's hard, or its budget.
type Bound struct {
	Quota string
	// Key is as the quota has it, and empty for the budget.
	Key   corev1.ResourceName
	Limit int64
}

// Bounds returns those of some quotas, in order.
func Bounds(quotas ...*v1alpha1.FleetQuota) (bounds []Bound) {
	for _, q := range slices.SortedFunc(slices.Values(quotas), func(a, b *v1alpha1.FleetQuota) int { return cmp.Compare(a.Name, b.Name) }) {
		for _, key := range slices.Sorted(maps.Keys(q.Spec.Hard)) {
			b := Bound{Quota: q.Name, Key: key}
			b.Limit = b.amount(q.Spec.Hard[key])
			bounds = append(bounds, b)
		}
		if budget, err := strconv.ParseFloat(string(q.Spec.MonthlyBudget), 64); err == nil {
			bounds = append(bounds, Bound{Quota: q.Name, Limit: money(budget)})
		}
	}
	return bounds
}

// IsBudget reports whether the bound is on cost.
func (b Bound) IsBudget() bool { return b.Key == "" }

// String names the bound for a message.
func (b Bound) String() string {
	return cmp.Or(string(b.Key), "the monthly budget") + " of FleetQuota " + b.Quota
}

func (b Bound) resource() corev1.ResourceName {
	return corev1.ResourceName(strings.TrimPrefix(string(b.Key), corev1.DefaultResourceRequestsPrefix))
}

func (b Bound) scale() resource.Scale {
	if b.resource() == corev1.ResourceCPU {
		return resource.Milli
	}
	return 0
}

func (b Bound) amount(q resource.Quantity) int64 {
	if q.Cmp(*resource.NewScaledQuantity(most, b.scale())) > 0 {
		return most
	}
	return q.ScaledValue(b.scale())
}

func money(amount float64) int64 { return int64(min(math.Round(amount*million), most)) }

// Charge returns what one replica takes of the bound in a member. Without prices it costs nothing.
func (b Bound) Charge(replica []v1alpha1.Component, cost *v1alpha1.Cost) (charge int64) {
	for _, c := range replica {
		var each int64
		switch {
		case b.resource() == corev1.ResourcePods:
			each = 1
		case !b.IsBudget():
			each = b.amount(c.Requirements.Requests[b.resource()])
		case cost != nil:
			each = money(HoursPerMonth * *capacity.NewShape(v1alpha1.Requirements{Requests: c.Requirements.Requests}).Price(cost))
		}
		charge = add(charge, each, c.Replicas)
	}
	return charge
}

// Use returns what some decisions take of the bound. Replicas that are leaving
// are not counted, or a namespace at its quota could never move.
func (b Bound) Use(costs func(cluster string) *v1alpha1.Cost, specs ...*v1alpha1.ResourceBindingSpec) (used int64) {
	for _, spec := range specs {
		for _, a := range spec.Clusters {
			if spec.Finished == nil && a.Replicas > 0 {
				used = add(used, b.Charge(spec.ReplicaIn(a), costs(a.Name)), a.Replicas)
			}
		}
	}
	return used
}

func add(sum, each int64, times int32) int64 {
	if times > 0 && each > (most-sum)/int64(times) {
		return most
	}
	return sum + each*int64(times)
}

// Grants reports whether any of a namespace's quotas lets a class preempt.
func Grants(quotas []*v1alpha1.FleetQuota, class string) bool {
	return slices.ContainsFunc(quotas, func(q *v1alpha1.FleetQuota) bool { return slices.Contains(q.Spec.AllowedPriorityClasses, class) })
}
