package arbiter

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/placement"
)

func TestWorkOverQuotaWaitsAndNothingIsEvicted(t *testing.T) {
	w := newWorld(t, []int64{100}, []int64{100})
	w.quota(v1alpha1.FleetQuotaSpec{Hard: cpus(7)})
	w.want("first", 2, 2, 0, inOrder)
	w.want("second", 5, 1, 0, inOrder)
	w.settle()
	w.assertShares("second", placement.Shares{"a": 3})
	w.assertWaits("second", v1alpha1.ReasonQuotaExceeded, "cpu of FleetQuota team")

	w.want("first", 2, 3, 0, inOrder)
	w.settle()
	if w.assertWaits("first", v1alpha1.ReasonQuotaExceeded, "new revision"); w.rulings["first"].Spec.Revision != "size-2" {
		t.Error("a revision was let past the quota")
	}
	w.want("first", 2, 2, 0, inOrder)

	w.quota(v1alpha1.FleetQuotaSpec{Hard: cpus(1)})
	w.lose("a")
	w.after(time.Minute)
	w.assertShares("first", placement.Shares{"b": 2})
	w.assertShares("second", placement.Shares{"b": 3})

	w.quota(v1alpha1.FleetQuotaSpec{Hard: cpus(9)})
	w.settle()
	w.assertShares("second", placement.Shares{"b": 5})
}

func TestABudgetIsSpentWhereThereArePrices(t *testing.T) {
	w := newWorld(t, []int64{100}, []int64{100})
	w.State("b").Registration.Spec.Cost = &v1alpha1.Cost{Hourly: map[corev1.ResourceName]v1alpha1.Price{corev1.ResourceCPU: "0.1"}}
	w.quota(v1alpha1.FleetQuotaSpec{MonthlyBudget: "219"})
	w.want("web", 5, 1, 0, inOrder)
	w.settle()
	w.assertShares("web", placement.Shares{"b": 3})
	w.assertWaits("web", v1alpha1.ReasonQuotaExceeded, "the monthly budget")
}

func TestAPausedRolloutCountsItsLargerRevision(t *testing.T) {
	w := newWorld(t, []int64{100})
	w.quota(v1alpha1.FleetQuotaSpec{Hard: cpus(8)})
	paused := decision.Rollout{Stages: []decision.Stage{{Name: "canary"}}, Paused: true}
	w.want("web", 2, 4, 0, anywhere).Rollout = paused
	w.settle()
	d := w.want("web", 8, 1, 0, anywhere)
	d.Rollout = paused
	w.settle()
	w.assertShares("web", placement.Shares{"a": 2})
	d.Rollout.Paused = false
	w.settle()
	w.assertShares("web", placement.Shares{"a": 8})
}
