package arbiter

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/placement"
)

var anywhere v1alpha1.Placement

func (w *world) assertWaits(name, reason string, texts ...string) {
	w.Helper()
	wait := w.rulings[name].Wait
	for _, text := range append(texts, "") {
		if wait.Reason != reason || !strings.Contains(wait.Message, text) {
			w.Fatalf("%s waits with %+v, want %s and %q", name, wait, reason, text)
		}
	}
}

// full returns a member of two nodes with 4 CPUs, which the eight replicas of "batch" fill.
func full(t *testing.T) *world {
	w := newWorld(t, []int64{4, 4})
	w.grant("p10")
	w.want("batch", 8, 1, 0, anywhere)
	w.settle()
	return w
}

func TestVictimsGoFromOneNodeAndRecover(t *testing.T) {
	w := full(t)
	w.want("urgent", 1, 3, 10, anywhere)
	w.rule("urgent")
	w.assertWaits("urgent", v1alpha1.ReasonPreempting, "3 of")
	w.settle()
	w.assertShares("urgent", placement.Shares{"a": 1})
	w.assertShares("batch", placement.Shares{"a": 5})
	w.assertEvicted(3)
	w.assertWaits("batch", v1alpha1.ReasonInsufficientCapacity, "3 in a to Deployment shop/urgent")
	if n := w.rulings["urgent"].Spec.Nomination; n != nil {
		t.Errorf("the nomination outlives its use: %+v", n)
	}

	w.demands[keyOf("urgent")].Replicas = 0
	w.after(evictionLife)
	w.assertShares("batch", placement.Shares{"a": 8})
	if left := w.rulings["batch"].Spec.Evictions; len(left) > 0 {
		t.Errorf("the evictions are still on record: %+v", left)
	}
}

func TestWhenNothingIsPreempted(t *testing.T) {
	budget := func(allowed int32) func(*world) {
		return func(w *world) {
			w.Hub.Budgets.Wrote(&policyv1.PodDisruptionBudget{ObjectMeta: w.meta("shop", "batch"), Spec: policyv1.PodDisruptionBudgetSpec{
				Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "batch"}}, MaxUnavailable: new(intstr.FromInt32(allowed)),
			}})
		}
	}
	for name, e := range map[string]struct {
		prepare func(*world)
		evicted int
	}{
		"it would still not fit":    {prepare: func(w *world) { w.want("urgent", 3, 3, 10, anywhere) }},
		"no node is large enough":   {prepare: func(w *world) { w.want("urgent", 1, 5, 10, anywhere) }},
		"the class is not granted":  {prepare: func(w *world) { w.grant("other") }},
		"the priorities are equal":  {prepare: func(w *world) { w.demands[keyOf("batch")].PriorityClassName = "p10" }},
		"the victim is stateful":    {prepare: func(w *world) { w.demands[keyOf("batch")].Anchored = true }},
		"the victim is suspended":   {prepare: func(w *world) { w.demands[keyOf("batch")].Suspend.DeliveryTo = []string{"a"} }},
		"the budget is too small":   {prepare: budget(2)},
		"the budget is just enough": {prepare: budget(3), evicted: 3},
		"the victim's copy cannot be written": {prepare: func(w *world) {
			at := placed{keyOf("batch"), "a"}
			seen := w.posts[at]
			seen.State = v1alpha1.CopyRenderFailed
			w.posts[at] = seen
			w.rule("urgent")
			delete(w.demands, keyOf("urgent"))
		}},
		"nothing is known of the victim's readiness": {prepare: func(w *world) {
			budget(2)(w)
			clear(w.posts)
			w.rule("urgent")
		}},
		"it is over quota": {prepare: func(w *world) {
			w.quota(v1alpha1.FleetQuotaSpec{Hard: cpus(10), AllowedPriorityClasses: []string{"p10"}})
		}},
		"the class never preempts": {prepare: func(w *world) {
			w.Hub.PriorityClasses.Wrote(&schedulingv1.PriorityClass{ObjectMeta: w.meta("", "p10"), Value: 10, PreemptionPolicy: new(corev1.PreemptNever)})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := full(t)
			w.want("urgent", 1, 3, 10, anywhere)
			e.prepare(w)
			w.settle()
			w.assertEvicted(e.evicted)
			w.assertShares("batch", placement.Shares{"a": 8 - int32(e.evicted)})
		})
	}
}

func TestARestartAtAnyStepNeitherLosesNorRepeatsAPreemption(t *testing.T) {
	steps := []func(*world){
		func(w *world) { w.rule("urgent") }, func(w *world) { w.rule("batch") }, func(w *world) { w.act() }, func(w *world) { w.rule("urgent") },
	}
	for done := range steps {
		w := full(t)
		w.want("urgent", 1, 3, 10, anywhere)
		for _, step := range steps[:done+1] {
			step(w)
		}
		w.now = w.now.Add(time.Minute)
		w.restart()
		// An equal, which no nomination bars, is heard first.
		w.want("sneak", 1, 1, 10, anywhere).PriorityClassName = "ungranted"
		w.Hub.PriorityClasses.Wrote(&schedulingv1.PriorityClass{ObjectMeta: w.meta("", "ungranted"), Value: 10})
		w.rule("sneak")
		w.assertShares("sneak", placement.Shares{})
		w.settle()
		w.assertShares("urgent", placement.Shares{"a": 1})
		w.assertShares("batch", placement.Shares{"a": 5})
	}
}

func TestRoomThatIsFreedBitByBitIsKeptForTheUrgent(t *testing.T) {
	w := newWorld(t, []int64{4})
	old := w.want("old", 4, 1, 0, anywhere)
	w.settle()
	w.want("large", 1, 4, 10, anywhere)
	w.want("small", 1, 1, 0, anywhere)
	w.settle()
	w.assertWaits("large", v1alpha1.ReasonInsufficientCapacity, "allowedPriorityClasses")

	c, leaving := w.clusters["a"], w.clusters["a"].podsOf("old")
	old.Replicas = 0
	for _, pod := range leaving {
		pod.DeletionTimestamp = new(stamp(w.now.Add(30 * time.Second)))
		c.table.SetPod(capacity.TrimPod(pod))
	}
	for _, pod := range leaving {
		w.settle()
		w.assertShares("small", placement.Shares{})
		c.remove(pod)
	}
	w.settle()
	w.assertShares("large", placement.Shares{"a": 1})
	w.assertEvicted(0)
}

func TestANominationBarsOthersOnlyWithAGrantAndForAWhile(t *testing.T) {
	for name, lift := range map[string]func(*world){
		"time passes":          func(w *world) { w.now = w.now.Add(barLife) },
		"the grant is revoked": func(w *world) { w.grant() },
		"it is released": func(w *world) {
			binding := w.Hub.Bindings.Get(keyOf("urgent")).DeepCopy()
			binding.Spec.Released = true
			w.Review(keyOf("urgent"), binding)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, []int64{4, 1})
			w.grant("p10")
			w.want("batch", 2, 2, 0, anywhere)
			w.settle()
			w.want("urgent", 1, 4, 10, anywhere)
			w.want("small", 1, 1, 0, anywhere)
			w.rule("urgent")
			w.rule("small")
			w.assertWaits("small", v1alpha1.ReasonInsufficientCapacity, "more urgent work")
			lift(w)
			w.rule("small")
			w.assertShares("small", placement.Shares{"a": 1})
		})
	}
}

func TestFailoverPreemptsOnlyAfterALongerOutageOfAMinority(t *testing.T) {
	for lost, evicted := range map[string]int{"a": 2, "ac": 0} {
		w := newWorld(t, []int64{2}, []int64{2}, []int64{0})
		w.grant("p10")
		w.want("urgent", 1, 2, 10, v1alpha1.Placement{RegionPreference: []string{"a", "b"}, PlacementStrategy: v1alpha1.BinPack})
		w.want("batch", 2, 1, 0, v1alpha1.Placement{ClusterNames: []string{"b"}})
		w.settle()
		w.assertShares("urgent", placement.Shares{"a": 1})
		for _, name := range lost {
			w.lose(string(name))
		}
		w.after(time.Minute)
		w.assertEvicted(0)
		w.after(time.Minute)
		if w.assertEvicted(evicted); evicted > 0 {
			w.assertShares("urgent", placement.Shares{"b": 1})
		}
	}
}

func TestDuplicatesPreemptInEachFullMember(t *testing.T) {
	w := newWorld(t, []int64{2}, []int64{2}, []int64{1})
	w.grant("p10")
	w.want("batch", 5, 1, 0, anywhere)
	w.settle()
	w.want("urgent", 1, 2, 10, v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate})
	w.settle()
	w.assertShares("urgent", placement.Shares{"a": 1, "b": 1})
	w.assertShares("batch", placement.Shares{"c": 1})
}

func TestPreemptionComesToRestWithoutInversion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, rapid.SliceOfN(rapid.SliceOfN(rapid.Int64Range(2, 6), 1, 3), 1, 3).Draw(t, "nodes")...)
		w.grant("p0", "p1", "p2", "p3")
		priority := func(name string) int32 { return w.rulings[name].Spec.Priority }
		for i := range rapid.IntRange(2, 7).Draw(t, "workloads") {
			strategy := rapid.SampledFrom([]v1alpha1.PlacementStrategy{v1alpha1.Spread, v1alpha1.BinPack}).Draw(t, "strategy")
			w.want(fmt.Sprint("w", i), rapid.Int32Range(1, 5).Draw(t, "replicas"), rapid.Int64Range(1, 4).Draw(t, "size"),
				rapid.Int32Range(0, 3).Draw(t, "priority"), v1alpha1.Placement{PlacementStrategy: strategy})
			if rapid.Bool().Draw(t, "restart") {
				w.ruleAll()
				w.restart()
			}
			// The second wait is for replicas that the members' schedulers have left without a node.
			w.settle()
			w.after(2 * defaultRescheduleAfter)
		}
		w.after(2 * limitLife)
		for _, e := range w.evicted {
			if priority(e[0]) >= priority(e[1]) {
				t.Fatalf("%s was preempted by %s, which is no more urgent", e[0], e[1])
			}
		}
		// No workload waits that would fit whole if all that is less urgent were gone.
		for name, r := range w.rulings {
			var fits int64
			size := r.Spec.Requirements.Requests.Cpu().Value()
			for _, c := range w.clusters {
				for _, node := range c.nodes {
					free := c.free(node)
					for _, pod := range c.pods {
						if other := pod.Labels["app"]; pod.Spec.NodeName == node.Name && (other == name || priority(other) < priority(name)) {
							free += sizeOfPod(pod)
						}
					}
					fits += free / size
				}
			}
			if r.Plan.Unplaced > 0 && len(r.Spec.Limits) == 0 && fits >= int64(r.Spec.Replicas) {
				t.Fatalf("%s waits with %+v, although %d would fit", name, r.Wait, fits)
			}
		}
		before := len(w.evicted)
		w.after(time.Hour)
		w.assertEvicted(before)
	})
}
