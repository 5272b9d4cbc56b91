package arbiter

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/placement"
)

var inOrder = v1alpha1.Placement{RegionPreference: []string{"a", "b"}, PlacementStrategy: v1alpha1.BinPack}

func TestUnschedulableReplicasMoveOnce(t *testing.T) {
	w := newWorld(t, []int64{10}, []int64{10})
	w.clusters["a"].rejects["web"] = true
	w.want("web", 2, 1, 0, inOrder)
	w.settle()
	w.after(30 * time.Second)
	w.assertShares("web", placement.Shares{"a": 2})
	if snag := w.rulings["web"].Snag; snag.Reason != v1alpha1.ReasonUnschedulable {
		t.Errorf("the snag is %+v", snag)
	}

	w.clusters["b"].rejects["web"] = true
	w.after(30 * time.Second)
	for range 3 {
		w.assertShares("web", placement.Shares{"b": 2})
		w.restart()
		w.after(limitLife)
	}
	if move := w.rulings["web"].Spec.LastMove; move.Reason != v1alpha1.ReasonRescheduled {
		t.Errorf("the last move is %+v", move)
	}

	w.clusters["b"].rejects["web"] = false
	w.after(limitLife)
	w.assertShares("web", placement.Shares{"b": 2})
	if limits := w.rulings["web"].Spec.Limits; len(limits) > 0 {
		t.Errorf("limits remain: %+v", limits)
	}
}

func TestWhatIsNotRescheduled(t *testing.T) {
	off := inOrder
	off.Reschedule = &v1alpha1.Reschedule{Trigger: v1alpha1.Trigger{Enabled: new(false)}}
	for name, prepare := range map[string]func(*world){
		"it is turned off": func(w *world) { w.want("web", 2, 1, 0, off) },
		"it is stateful":   func(w *world) { w.demands[keyOf("web")].Anchored = true },
		"it is suspended":  func(w *world) { w.demands[keyOf("web")].Suspend.Scheduling = true },
		"a node may come": func(w *world) {
			w.State("a").Registration.Spec.CapacityCeiling = &v1alpha1.CapacityCeiling{ProvisioningTimeout: &metav1.Duration{Duration: time.Hour}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, []int64{10}, []int64{10})
			w.clusters["a"].rejects["web"] = true
			w.want("web", 2, 1, 0, inOrder)
			w.settle()
			prepare(w)
			w.after(30 * time.Minute)
			w.assertShares("web", placement.Shares{"a": 2})
		})
	}
}

// stuckJob returns a Job that has waited long in a, and whose only other member has just been emptied.
func stuckJob(t *testing.T) *world {
	w := newWorld(t, []int64{10}, []int64{1})
	filler := w.want("filler", 1, 1, 0, v1alpha1.Placement{ClusterNames: []string{"b"}})
	w.clusters["a"].rejects["job"] = true
	d := w.want("job", 1, 1, 0, inOrder)
	d.Target.APIVersion, d.Target.Kind = "batch/v1", "Job"
	d.Needs.Division, d.Needs.Once, d.Anchored = interpreter.Indivisible, true, true
	w.settle()
	w.after(time.Minute)
	w.after(time.Hour)
	w.assertShares("job", placement.Shares{"a": 1})
	filler.Replicas = 0
	w.rule("filler")
	w.rule("filler")
	w.act()
	return w
}

func TestAJobThatNeverRanIsRemovedBeforeItIsPlacedAgain(t *testing.T) {
	w := stuckJob(t)
	w.ruleAll()
	w.now = w.now.Add(time.Hour)
	w.ruleAll()
	w.assertShares("job", placement.Shares{})
	w.settle()
	w.assertShares("job", placement.Shares{"b": 1})
}

func TestAJobThatMayHaveRunIsNotTakenBack(t *testing.T) {
	for name, change := range map[string]func(*delivery.Observation){
		"nothing is known of it": func(seen *delivery.Observation) { *seen = delivery.Observation{} },
		"a pod has ended":        func(seen *delivery.Observation) { seen.Progressed = true },
		"an edit is refused":     func(seen *delivery.Observation) { seen.State = v1alpha1.CopyRefused },
	} {
		t.Run(name, func(t *testing.T) {
			w, at := stuckJob(t), placed{keyOf("job"), "a"}
			seen := w.posts[at]
			change(&seen)
			w.posts[at] = seen
			w.ruleAll()
			w.assertShares("job", placement.Shares{"a": 1})
		})
	}
}

func TestSuspendedSchedulingKeepsEveryShare(t *testing.T) {
	w := newWorld(t, []int64{10}, []int64{10})
	d := w.want("web", 2, 1, 0, inOrder)
	d.Suspend.Scheduling = true
	w.settle()
	w.assertShares("web", placement.Shares{})
	w.assertWaits("web", v1alpha1.ReasonSchedulingSuspended)

	d.Suspend.Scheduling = false
	w.settle()
	d.Suspend.Scheduling, d.Manifest.Revision = true, "new-image"
	w.settle()
	if w.assertWaits("web", ""); w.rulings["web"].Spec.Revision != "new-image" {
		t.Error("a new revision is held back")
	}

	d.Replicas = 1
	w.lose("a")
	w.after(time.Hour)
	w.assertShares("web", placement.Shares{"a": 2})
	d.Suspend.Scheduling = false
	w.settle()
	w.assertShares("web", placement.Shares{"b": 1})
}
