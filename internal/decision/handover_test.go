package decision

import (
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

func only(names ...string) v1alpha1.Placement { return v1alpha1.Placement{ClusterNames: names} }

func TestADrainProceedsAsReplacementsBecomeReady(t *testing.T) {
	w := newWorld(t, "ab", 6, v1alpha1.Placement{})
	w.drain("a")
	w.next("a=0+3 b=6", evicted)
	w.member("b").Ready = 5
	w.next("a=0+1 b=6", "")
	w.catchUp("b")
	w.next("a=removing b=6", "")
	w.next("a=removing b=6", "")
	w.catchUp("a")
	w.next("b=6", "")
}

func TestAMoveThatLosesItsDestinationIsCalledOff(t *testing.T) {
	for name, c := range map[string]struct {
		upset      func(*world)
		want, then string
	}{
		"to a preemption": {func(w *world) { w.preempt("b", 2) }, "a=2 b=4", "b=6"},
		"to a scale-up":   {func(w *world) { w.fit("b", 6); w.Demand.Replicas = 7 }, "a=1 b=6", "b=7"},
		"to a scale-up, while the old side is lost": {func(w *world) {
			w.lose("a")
			w.fit("b", 6)
			w.Demand.Replicas = 7
			w.settle()
			w.heal("a")
		}, "a=1 b=6", "b=7"},
		"to a scale-up, as far as a quota allows": {func(w *world) {
			w.Demand.Allowances = []placement.Allowance{{Name: "cpu of FleetQuota team", Amount: 17}}
			w.member("a").Charge, w.member("b").Charge = []int64{2}, []int64{2}
			w.fit("b", 6)
			w.Demand.Replicas = 9
		}, "a=2 b=6", "b=8"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "ab", 6, v1alpha1.Placement{})
			w.drain("a")
			w.next("a=0+3 b=6", evicted)
			c.upset(w)
			w.settle()
			w.has(c.want)
			w.fit("b", 100)
			w.settle()
			w.has(c.then)
		})
	}
}

func TestAScaleDownTakesEffectAtOnce(t *testing.T) {
	w := newWorld(t, "abc", 6, v1alpha1.Placement{})
	w.fail("a")
	w.wait(defaultFailoverAfter)
	w.next("a=0+2 b=3 c=3", failedOver)
	w.member("b").Ready, w.Demand.Replicas = 0, 2
	w.next("a=0+2 b=1 c=1", "")
}

func TestLargerReplicasMoveForThatReason(t *testing.T) {
	w := newWorld(t, "ab", 4, v1alpha1.Placement{})
	w.fit("a", 1)
	w.Demand.Resized = true
	w.next("a=1+1 b=3", v1alpha1.ReasonRequirementsChanged)
}

func TestLeavingReplicasAreSparedARevisionThatDoesNotFit(t *testing.T) {
	w := newWorld(t, "ab", 4, v1alpha1.Placement{})
	w.fit("a", 0)
	w.Revision, w.Demand.Resized = "v2", true
	w.next("a=0+2@v1 b=4", v1alpha1.ReasonRequirementsChanged)
	w.Revision = "v3"
	w.next("a=0+2@v1 b=4", "")
	w.catchUp("b")
	w.next("a=removing b=4", "")
}

func TestReplicasAreNotRecalledToARevisionThatDoesNotFit(t *testing.T) {
	w := newWorld(t, "ab", 4, v1alpha1.Placement{})
	w.fit("a", 0)
	w.fit("b", 4)
	w.Revision, w.Demand.Resized = "v2", true
	w.next("a=0+2@v1 b=4", v1alpha1.ReasonRequirementsChanged)
	w.Demand.Replicas = 5
	w.next("a=0+2@v1 b=4", "")
}

func TestADisplacedCopyGetsALargerRevisionOnceItFits(t *testing.T) {
	w := newWorld(t, "ab", 4, v1alpha1.Placement{})
	w.lose("a")
	w.Revision = "v2"
	w.next("a=0+2 b=4", "")
	w.Revision, w.Demand.Resized = "v3", true
	w.next("a=0+2@v2 b=4", "")
	w.heal("a")
	w.next("a=0+2 b=4", "")
}

func TestARedirectedMoveKeepsTheReplicasThatServe(t *testing.T) {
	w := newWorld(t, "abc", 4, only("b"))
	w.edit(only("a"))
	w.next("a=4 b=0+4", replanned)
	w.edit(only("c"))
	w.next("a=removing b=0+4 c=4", replanned)
}

func TestARedirectedMoveKeepsAllThatMayServe(t *testing.T) {
	w := newWorld(t, "abc", 4, only("b"))
	w.edit(only("a"))
	w.next("a=4 b=0+4", replanned)
	w.edit(only("c"))
	w.member("b").Ready = 0 // It has yet to report on the last decision.
	w.next("a=0+4 b=0+4 c=4", replanned)
}

func TestDuplicatesMakeBeforeTheyBreak(t *testing.T) {
	duplicate := v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate}
	t.Run("a drained one outlasts its silent successor", func(t *testing.T) {
		w := newWorld(t, "ab", 3, v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate, MaxClusters: new(int32(1))})
		w.drain("a")
		w.next("a=0+3 b=3", evicted)
		w.fail("b")
		w.next("a=0+3 b=3", "")
	})
	t.Run("a silent bystander holds nothing up", func(t *testing.T) {
		w := newWorld(t, "abc", 3, duplicate)
		w.fail("c")
		w.drain("a")
		w.next("a=removing b=3 c=3", evicted)
	})
	t.Run("gathered into one that is not ready", func(t *testing.T) {
		w := newWorld(t, "ab", 3, duplicate)
		w.member("a").Ready = 1
		w.edit(v1alpha1.Placement{PlacementStrategy: v1alpha1.BinPack, RegionPreference: []string{"a", "b"}})
		w.next("a=3 b=0+2", replanned)
	})
}
