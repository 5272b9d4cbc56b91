package arbiter

import (
	"maps"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// follow stores the record of what the healthy members are said to run of web.
func (w *world) follow(runs placement.Shares) *Ruling {
	seen := map[string]*delivery.Sighting{}
	for cluster, c := range w.clusters {
		if c.state.Healthy {
			if seen[cluster] = nil; runs[cluster] > 0 {
				seen[cluster] = &delivery.Sighting{Replicas: runs[cluster]}
			}
		}
	}
	key := keyOf("web")
	r := w.Follow(key, w.demands[key], w.Hub.Bindings.Get(key), seen, w.now)
	w.rulings["web"] = r
	w.Hub.Bindings.Wrote(&v1alpha1.ResourceBinding{ObjectMeta: w.meta(key.Namespace, key.Name), Spec: *r.Spec.DeepCopy()})
	return r
}

func TestFollowingForetellsTheNextRuling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, runs := newWorld(t, []int64{10}, []int64{10}, []int64{10}), placement.Shares{}
		for _, cluster := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 3, rapid.ID).Draw(t, "holders") {
			runs[cluster] = rapid.Int32Range(1, 10).Draw(t, cluster)
		}
		rules := rapid.SampledFrom([]v1alpha1.Placement{
			{}, inOrder, {PlacementStrategy: v1alpha1.Duplicate}, {MaxClusters: new(int32(2))},
			{PlacementStrategy: v1alpha1.Weighted, Weights: []v1alpha1.Weight{{ClusterNames: []string{"a"}, Weight: 3}, {ClusterNames: []string{"b"}, Weight: 1}}},
		}).Draw(t, "rules")
		w.want("web", max(1, int32(runs.Total())+rapid.SampledFrom([]int32{0, 0, 0, -2, 1}).Draw(t, "error")), 1, 0, rules)
		if rapid.Bool().Draw(t, "restored") {
			w.rule("web")
		}

		agrees := w.follow(runs).Wait.Reason == v1alpha1.ReasonRecovering
		w.assertShares("web", runs)
		w.rule("web")
		next := decision.SharesOf(&w.rulings["web"].Spec)
		if agrees != (maps.Equal(next, runs) && w.rulings["web"].Plan.Unplaced == 0) {
			t.Fatalf("[%s] became [%s], and agreement was said to be %t", runs, next, agrees)
		}
	})
}

func TestFollowingHoldsWhatWouldSpread(t *testing.T) {
	for name, c := range map[string]struct {
		replicas int32
		rules    v1alpha1.Placement
		runs     placement.Shares
	}{
		"more than fits":         {24, v1alpha1.Placement{}, placement.Shares{"a": 10, "b": 10}},
		"a duplicate is missing": {4, v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate}, placement.Shares{"a": 4}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, []int64{10}, []int64{10})
			w.want("web", c.replicas, 1, 0, c.rules)
			if r := w.follow(c.runs); r.Wait.Reason != v1alpha1.ReasonDiffersFromMembers {
				t.Errorf("it waits with %+v", r.Wait)
			}
		})
	}
}

func TestFollowingKeepsAFailbackThatIsOnRecord(t *testing.T) {
	w := newWorld(t, []int64{10}, []int64{10})
	w.want("web", 4, 1, 0, v1alpha1.Placement{})
	w.settle()
	w.lose("a")
	w.after(time.Minute)
	if r := w.follow(placement.Shares{"b": 4}); r.Wait.Reason != v1alpha1.ReasonRecovering || r.Spec.Displaced == nil || len(r.Spec.Clusters) != 2 {
		t.Errorf("it waits with %+v, and has %+v", r.Wait, r.Spec)
	}
}

// The backup is from before the outage, and the member is still away.
func TestFollowingTakesASilentMemberForUnknown(t *testing.T) {
	w := newWorld(t, []int64{10}, []int64{10})
	w.want("web", 4, 1, 0, v1alpha1.Placement{})
	w.settle()
	w.lose("a")
	w.now = w.now.Add(time.Minute)
	if r := w.follow(placement.Shares{"b": 4}); r.Wait.Reason != v1alpha1.ReasonRecovering {
		t.Errorf("it waits with %+v", r.Wait)
	}
	w.assertShares("web", placement.Shares{"a": 2, "b": 4})
	w.rule("web")
	w.assertShares("web", placement.Shares{"b": 4})
}
