package quota

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
)

// Status returns a quota's usage by its namespace's decisions. Its conditions have no times.
func Status(q *v1alpha1.FleetQuota, costs func(cluster string) *v1alpha1.Cost, specs []*v1alpha1.ResourceBindingSpec) v1alpha1.FleetQuotaStatus {
	status := v1alpha1.FleetQuotaStatus{ObservedGeneration: q.Generation}
	if cost := (Bound{}).Use(costs, specs...); cost > 0 || q.Spec.MonthlyBudget != "" {
		status.MonthlyCost = v1alpha1.Price(fmt.Sprintf("%.2f", min(float64(cost)/million, 1e12-1)))
	}
	var summary, over []string
	for _, b := range Bounds(q) {
		used := b.Use(costs, specs...)
		if used > b.Limit {
			over = append(over, b.String())
		}
		if b.IsBudget() {
			continue
		}
		if status.Used == nil {
			status.Used = corev1.ResourceList{}
		}
		hard, amount := q.Spec.Hard[b.Key], resource.NewScaledQuantity(used, b.scale())
		amount.Format = hard.Format
		status.Used[b.Key] = *amount
		summary = append(summary, fmt.Sprintf("%s: %s/%s", b.Key, amount, &hard))
	}
	status.Summary = strings.Join(summary, ", ")
	status.Conditions = conditions.Ready(v1alpha1.ReasonWithinQuota, "the quota is in force")
	if len(over) > 0 {
		status.Conditions = conditions.Ready(v1alpha1.ReasonOverQuota, "more is placed than "+strings.Join(over, ", ")+" allows: it keeps running, and nothing is added until it is less")
	}
	return status
}
