package decision

import (
	"maps"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// anchored has all its replicas in a, with room for them in b.
func anchored(t *testing.T, replicas int32, once bool) *world {
	w := newWorld(t, "ab", 0, v1alpha1.Placement{})
	w.edit(v1alpha1.Placement{
		PlacementStrategy: v1alpha1.BinPack, RegionPreference: []string{"a", "b"},
		ClusterSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "retired", Operator: metav1.LabelSelectorOpDoesNotExist}}},
	})
	w.Demand.Replicas, w.Anchored, w.Once = replicas, true, once
	w.settle()
	return w
}

func TestWhatIsAnchoredStays(t *testing.T) {
	for name, e := range map[string]struct {
		event  func(*world)
		reason string
	}{
		"an outage":        {func(w *world) { w.fail("a") }, v1alpha1.ReasonStateful},
		"a drain":          {func(w *world) { w.drain("a") }, v1alpha1.ReasonStateful},
		"an unjoin":        {func(w *world) { w.unjoin("a") }, v1alpha1.ReasonStateful},
		"a new label":      {func(w *world) { w.member("a").Labels = map[string]string{"retired": "yes"} }, v1alpha1.ReasonStateful},
		"a full cluster":   {func(w *world) { w.fit("a", 0) }, ""},
		"a better cluster": {func(w *world) { w.edit(v1alpha1.Placement{RegionPreference: []string{"b", "a"}}) }, ""},
		"an edit in a drain": {func(w *world) {
			w.drain("a")
			w.edit(v1alpha1.Placement{})
		}, v1alpha1.ReasonStateful},
	} {
		t.Run(name, func(t *testing.T) {
			for _, once := range []bool{false, true} {
				w := anchored(t, 1, once)
				e.event(w)
				w.pass(time.Hour)
				w.rests("a=1")
				if wait := Explain(w.last.Plan, w.Demand.Rules, w.last.Spec.Target); wait.Reason != e.reason {
					t.Fatalf("it waits for %+v", wait)
				}
			}
		})
	}
}

func TestAnchoredReplicasThatOutgrowTheirClusterDoNotMove(t *testing.T) {
	w := anchored(t, 3, false)
	w.fit("a", 2)
	w.Demand.Resized = true
	if w.next("a=3", ""); !w.last.Plan.Overfull {
		t.Fatal("the larger revision is let in")
	}
}

func TestAnEditThatExcludesTheCluster(t *testing.T) {
	t.Run("moves what is anchored, once there is room", func(t *testing.T) {
		w := anchored(t, 3, false)
		w.fit("b", 0)
		w.edit(only("b"))
		w.pass(time.Hour)
		w.fit("b", 3)
		w.next("a=0+3 b=3", replanned)
		w.settle()
		w.rests("b=3")
	})
	t.Run("leaves what runs once", func(t *testing.T) {
		w := anchored(t, 1, true)
		w.edit(only("b"))
		w.pass(time.Hour)
		w.rests("a=1")
	})
}

func TestWhatIsAnchoredStaysWhenItPassesToAnotherPolicy(t *testing.T) {
	for name, meanwhile := range map[string]func(*world){
		"in a healthy fleet":          func(*world) {},
		"while its cluster is silent": func(w *world) { w.fail("a") },
		"while the other is silent":   func(w *world) { w.fail("b") },
	} {
		t.Run(name, func(t *testing.T) {
			w := anchored(t, 3, false)
			meanwhile(w)
			w.edit(only("b"))
			w.Stateful, w.Reassigned = true, true
			w.next("a=3", "")

			// The binding now names the new policy, so only one decision is told of the change.
			w.Reassigned = false
			w.heal("a")
			w.heal("b")
			w.pass(time.Hour)
			w.rests("a=3")
		})
	}
}

func TestWhatHasBecomeAnchoredDoesNotFailBack(t *testing.T) {
	w := newWorld(t, "ab", 1, v1alpha1.Placement{})
	w.lose("a")
	w.Anchored, w.Once = true, true
	w.regain("a")
	w.rests("b=1")
}

func TestAStatefulCopyOutlivesItsShare(t *testing.T) {
	w := newWorld(t, "abcd", 3, v1alpha1.Placement{})
	w.Stateful, w.Demand.Replicas = true, 0
	w.settle()
	w.rests("a=0 b=0 c=0")
	w.lose("b")
	w.regain("b")
	w.rests("a=0 b=0 c=0")

	w.member("d").Room.Utilization, w.member("a").Room.Utilization, w.Demand.Replicas = 0, .7, 3
	w.next("a=1 b=1 c=1", "")
	w.drain("a")
	w.settle()
	w.rests("b=1 c=1 d=1")
}

// upsets are the events that an anchor and a companion must both withstand.
func upsets(w *world) map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"fail":     func(t *rapid.T) { w.fail(someone(t)) },
		"heal":     func(t *rapid.T) { w.heal(someone(t)) },
		"drain":    func(t *rapid.T) { w.drain(someone(t)) },
		"cordon":   func(t *rapid.T) { w.cordon(someone(t)) },
		"uncordon": func(t *rapid.T) { w.member(someone(t)).Taints = nil },
		"relabel":  func(t *rapid.T) { w.member(someone(t)).Region = someone(t) },
		"room":     func(t *rapid.T) { w.fit(someone(t), rapid.Int32Range(0, 9).Draw(t, "fits")) },
		"headroom": func(t *rapid.T) { w.member(someone(t)).Room.Comfortable = 0 },
		"ready":    func(t *rapid.T) { w.catchUp(someone(t)) },
		"wait":     func(*rapid.T) { w.wait(time.Hour) },
		"":         func(t *rapid.T) { auditRest(t, w) },
	}
}

func TestAnchoredHistories(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, "abcd", rapid.Int32Range(1, 9).Draw(t, "replicas"), drawPlacement(t))
		w.Anchored, w.Stateful, w.Once = true, true, rapid.Bool().Draw(t, "once")
		w.audit = func(in Input, out Outcome) {
			for name, was := range sharesOf(in.Previous) {
				if out.Plan.Shares[name] < was && in.Demand.Replicas >= in.Previous.Replicas {
					t.Fatalf("%s lost replicas", name)
				}
			}
		}
		events := upsets(w)
		events["unjoin"] = func(t *rapid.T) { w.unjoin(someone(t)) }
		events["resize"] = func(*rapid.T) { w.Demand.Resized = true }
		events["scale"] = func(t *rapid.T) { w.Demand.Replicas = rapid.Int32Range(0, 9).Draw(t, "replicas") }
		if duplicated := w.Demand.Rules.PlacementStrategy == v1alpha1.Duplicate; w.Once && !duplicated {
			events["edit"] = func(t *rapid.T) {
				if p := drawPlacement(t); p.PlacementStrategy != v1alpha1.Duplicate {
					w.edit(p)
				}
			}
		}
		t.Repeat(events)
	})
}

func TestACompanionLeavesWithItsLastUser(t *testing.T) {
	w := newWorld(t, "ab", 1, v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate})
	w.Demand.Follows, w.Demand.FollowsOnly = []string{"a"}, true
	w.settle()
	w.rests("a=1")
	w.Demand.Follows = nil
	w.settle()
	w.rests("")
}

func TestCompanionHistories(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlacement(t)
		p.PlacementStrategy, p.Weights = v1alpha1.Duplicate, nil
		w := newWorld(t, "abcd", 1, p)
		w.Demand.FollowsOnly = rapid.Bool().Draw(t, "only")
		w.audit = func(in Input, out Outcome) {
			for _, m := range in.Members {
				a, _ := out.Spec.Assignment(m.Name)
				switch used := slices.Contains(in.Demand.Follows, m.Name); {
				case used && (a.Replicas != 1 || a.Remove):
					t.Fatalf("it is not with its user in %s", m.Name)
				case !used && in.Demand.FollowsOnly && (a.Replicas > 0 || a.Leaving > 0 && m.Health == placement.Healthy):
					t.Fatalf("it stays in %s without a user", m.Name)
				}
			}
			if wait := Explain(out.Plan, in.Demand.Rules, out.Spec.Target); in.Demand.FollowsOnly && wait != (Wait{}) {
				t.Fatalf("it waits for %+v", wait)
			}
		}
		events := upsets(w)
		events["follow"] = func(t *rapid.T) { w.Demand.Follows = rapid.SliceOfN(rapid.Custom(someone), 0, 3).Draw(t, "users") }
		t.Repeat(events)

		w.mendAll()
		w.pass(time.Hour)
		slices.Sort(w.Demand.Follows)
		if got := slices.Sorted(maps.Keys(sharesOf(w.Previous))); w.Demand.FollowsOnly && !slices.Equal(got, slices.Compact(w.Demand.Follows)) {
			t.Fatalf("it ends up in %v", got)
		}
	})
}
