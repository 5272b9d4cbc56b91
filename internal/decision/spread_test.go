package decision

import (
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const rack = "rack"

func (w *world) label(name, value string) { w.member(name).Labels = map[string]string{rack: value} }

// racked has each member in a rack of its own, and four replicas within a skew of one.
func racked(t reporter, letters string) *world {
	w := newWorld(t, letters, 4, v1alpha1.Placement{})
	for _, m := range w.Members {
		w.label(m.Name, m.Name)
	}
	w.edit(v1alpha1.Placement{PlacementStrategy: v1alpha1.BinPack, SpreadConstraints: []v1alpha1.SpreadConstraint{{TopologyKey: rack, MaxSkew: new(int32(1))}}})
	w.settle()
	return w
}

func TestMaxSkewWaitsForFailback(t *testing.T) {
	w := racked(t, "ab")
	w.lose("a")
	w.has("a=0+2 b=4")
	w.heal("a")
	w.due(defaultFailbackAfter)
	w.next("a=2 b=2", failedBack)
	w.settle()
	w.rests("a=2 b=2")
}

func TestABreachIsMendedStepwiseAndNamed(t *testing.T) {
	w := racked(t, "ab")
	w.drain("a")
	w.settle()
	w.member("a").Taints = nil
	w.next("a=2 b=2+2", v1alpha1.ReasonRespread)
	w.settle()
	w.rests("a=2 b=2")
}

func TestABreachIsMendedWhileReplicasWait(t *testing.T) {
	w := racked(t, "ab")
	w.drain("b")
	w.settle()
	w.fit("a", 4)
	w.fit("b", 2)
	w.Demand.Replicas = 8
	w.settle()
	w.has("a=4")
	w.member("b").Taints = nil
	w.settle()
	w.has("a=3 b=2")
}

func TestSpreadConstraintsHoldAfterAnyHistory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, p := racked(t, "abcd"), drawPlacement(t)
		w.label("b", "a")
		p.RegionPreference, p.Failback, p.AllOrNothing = nil, nil, rapid.Bool().Draw(t, "allOrNothing")
		k := v1alpha1.SpreadConstraint{TopologyKey: rack, MinGroups: new(rapid.Int32Range(1, 2).Draw(t, "minGroups"))}
		k.MaxGroups = new(rapid.Int32Range(*k.MinGroups, 3).Draw(t, "maxGroups"))
		if p.MaxClusters != nil {
			*p.MaxClusters = max(*p.MaxClusters, *k.MinGroups)
		}
		if p.PlacementStrategy != v1alpha1.Duplicate && rapid.Bool().Draw(t, "even") {
			k.MaxSkew = new(int32(1))
		}
		p.SpreadConstraints = []v1alpha1.SpreadConstraint{k}
		w.edit(p)
		w.audit = func(in Input, out Outcome) { auditShares(t, in, out); auditService(t, in, out) }
		for range 8 {
			[]func(string){
				w.lose, w.regain, w.fail, w.heal, w.drain, w.cordon,
				func(name string) { w.fit(name, rapid.Int32Range(0, 4).Draw(t, "fits")) },
				func(string) { w.Demand.Replicas = rapid.Int32Range(1, 9).Draw(t, "replicas") },
			}[rapid.IntRange(0, 7).Draw(t, "event")](someone(t))
			auditRest(t, w)
		}
		w.mendAll()
		w.wait(time.Hour)
		w.settle()
		auditConvergence(t, w)

		racks := map[string]int32{}
		for _, a := range w.Previous.Clusters {
			racks[w.member(a.Name).Labels[rack]] += a.Replicas
		}
		counts := slices.Sorted(maps.Values(racks))
		if n := int32(len(counts)); n > *k.MaxGroups || n < min(*k.MinGroups, w.Demand.Replicas) || k.MaxSkew != nil && counts[n-1]-counts[0] > 1 {
			t.Fatalf("the racks have %v", racks)
		}
	})
}
