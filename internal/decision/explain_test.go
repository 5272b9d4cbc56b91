package decision

import (
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

func TestExplain(t *testing.T) {
	const (
		room      = "; this ends as soon as room appears"
		available = "; this ends as soon as a matching cluster can take replicas"
		matching  = "; join a matching cluster or widen the placement"
	)
	short := func(w *world, name string, fits int32) {
		w.member(name).Room = placement.Room{Fits: fits, Shortfall: placement.Shortfall{Resource: "cpu"}}
	}
	for name, e := range map[string]struct {
		members string
		change  func(*world)
		want    Wait
	}{
		"all is placed": {"ab", func(*world) {}, Wait{}},
		"an empty fleet": {"", func(*world) {}, Wait{
			v1alpha1.ReasonNoMatchingCluster, "4 replicas have no cluster: no cluster has joined the fleet" + matching,
		}},
		"a region that no cluster has": {"abcdefg", func(w *world) { w.edit(v1alpha1.Placement{RegionPreference: []string{"mars"}}) }, Wait{
			v1alpha1.ReasonNoMatchingCluster, "4 replicas have nowhere to move to: outside the regions [mars] (a, b, c, d, e, 2 more)" + matching,
		}},
		"none is available": {"ab", func(w *world) { w.drain("a"); w.fail("b") }, Wait{
			v1alpha1.ReasonNoAvailableCluster, "2 replicas have nowhere to move to: cordoned or tainted (a), unhealthy (b)" + available,
		}},
		"a silent duplicate lacks no room": {"ab", func(w *world) {
			w.edit(v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate})
			w.settle()
			w.fail("a")
			w.Demand.Replicas++
			w.fit("b", 5)
		}, Wait{v1alpha1.ReasonNoAvailableCluster, "1 replica has no cluster: unhealthy (a), has all its replicas (b)" + available}},
		"no room": {"ab", func(w *world) { short(w, "a", 2); w.fit("b", 0); w.Demand.Replicas++ }, Wait{
			v1alpha1.ReasonInsufficientCapacity,
			"1 replica has no cluster: not enough cpu (a), no node matches the pod's selector, affinity and tolerations (b)" + room,
		}},
		"a revision that has outgrown the fleet": {"a", func(w *world) { short(w, "a", 3); w.Demand.Resized = true }, Wait{
			v1alpha1.ReasonInsufficientCapacity,
			"the new revision needs more room than there is, so the previous one keeps running: not enough cpu (a)" + room,
		}},
		"a limit that is not the nodes'": {"a", func(w *world) {
			w.member("a").Room = placement.Room{Fits: 4, Shortfall: placement.Shortfall{Resource: "cpu", Cause: "ResourceQuota team allows no more cpu"}}
			w.Demand.Replicas++
		}, Wait{v1alpha1.ReasonInsufficientCapacity, "1 replica has no cluster: ResourceQuota team allows no more cpu (a)" + room}},
		"a cap": {"ab", func(w *world) { w.member("a").Cap = new(int32(1)); short(w, "b", 2) }, Wait{
			v1alpha1.ReasonInsufficientCapacity, "1 replica has nowhere to move to: has failed to run more (a), not enough cpu (b)" + room,
		}},
		"a cap on what is stateful": {"ab", func(w *world) { w.member("a").Cap, w.Anchored = new(int32(1)), true }, Wait{
			v1alpha1.ReasonStateful, "1 replica stays in a cluster that cannot run them, or is drained, unjoined or no longer eligible: " +
				"what is stateful moves only if its policy sets failover.enabled",
		}},
		"a quota": {"a", func(w *world) {
			w.Demand.Allowances, w.member("a").Charge = []placement.Allowance{{Name: "cpu of FleetQuota team", Amount: 5}}, []int64{1}
			w.Demand.Replicas = 6
		}, Wait{v1alpha1.ReasonQuotaExceeded, "1 replica has no cluster: over quota (a); this ends when cpu of FleetQuota team is raised or less of it is used"}},
		"a spread constraint": {"ab", func(w *world) {
			w.label("a", "1")
			w.edit(v1alpha1.Placement{SpreadConstraints: []v1alpha1.SpreadConstraint{{TopologyKey: rack, MinGroups: new(int32(2))}}})
		}, Wait{v1alpha1.ReasonSpreadUnsatisfied, "1 replica has nowhere to move to under the spread constraint minGroups 2 by rack: " +
			"held back by spreadConstraints (a), lacks a label that spreadConstraints name (b); this ends as soon as clusters that meet it can take replicas"}},
		"allOrNothing": {"a", func(w *world) {
			w.edit(v1alpha1.Placement{AllOrNothing: true})
			short(w, "a", 5)
			w.Demand.Replicas = 6
		}, Wait{v1alpha1.ReasonInsufficientCapacity, "2 replicas have no cluster, and allOrNothing takes no less: not enough cpu (a)" + room}},
		"room beyond maxClusters": {"ab", func(w *world) {
			w.edit(v1alpha1.Placement{MaxClusters: new(int32(1))})
			w.settle()
			short(w, "a", 4)
			w.Demand.Replicas++
		}, Wait{v1alpha1.ReasonInsufficientCapacity, "1 replica has no cluster: not enough cpu (a), beyond maxClusters (b)" + room}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, e.members, 4, v1alpha1.Placement{})
			e.change(w)
			w.decide()
			if got := Explain(w.last.Plan, w.Demand.Rules, w.last.Spec.Target); got != e.want {
				t.Errorf("got  %q\nwant %q", got, e.want)
			}
		})
	}
}

func TestAMissingAPIIsNamedEvenWhenNothingWaits(t *testing.T) {
	target := v1alpha1.ObjectReference{APIVersion: "example.com/v2", Kind: "Cache"}
	plan := placement.Plan{Verdicts: []placement.Verdict{{Cluster: "a", Reason: placement.Eligible}, {Cluster: "b", Reason: placement.MissingAPI}}}
	if got, want := Unserved(plan, target), "example.com/v2 Cache is not served by [b]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Unserved(placement.Plan{Verdicts: plan.Verdicts[:1]}, target); got != "" {
		t.Errorf("got %q where every cluster serves the kind", got)
	}
}
