package arbiter

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestTerseRulingsAreTheSame(t *testing.T) {
	placements := []v1alpha1.Placement{
		anywhere, inOrder, {MaxClusters: new(int32(1))}, {AllOrNothing: true, SpreadClusters: new(int32(2))}, {PlacementStrategy: v1alpha1.Duplicate},
	}
	var spared int
	rapid.Check(t, func(t *rapid.T) {
		fleet := rapid.SliceOfN(rapid.SliceOfN(rapid.Int64Range(3, 8), 1, 2), 4, 4).Draw(t, "nodes")
		full, terse := newWorld(t, fleet...), newWorld(t, fleet...)
		terse.Terse = true
		for range 12 {
			name, member := fmt.Sprint("w", rapid.IntRange(0, 2).Draw(t, "workload")), string(rapid.RuneFrom([]rune("abcd")).Draw(t, "member"))
			replicas, size, priority := rapid.Int32Range(1, 4).Draw(t, "replicas"), rapid.Int64Range(1, 2).Draw(t, "size"), rapid.Int32Range(0, 1).Draw(t, "priority")
			p, event := rapid.SampledFrom(placements).Draw(t, "placement"), rapid.IntRange(0, 4).Draw(t, "event")
			for _, w := range []*world{full, terse} {
				switch w.grant("p1"); event {
				case 0, 1:
					w.want(name, replicas, size, priority, p)
				case 2:
					w.lose(member)
				case 3:
					w.State(member).Healthy, w.State(member).Since = true, w.now
				case 4:
					w.now = w.now.Add(70 * time.Second)
				}
				w.ruleAll()
				w.act()
			}
			for name, want := range full.rulings {
				got := terse.rulings[name]
				if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Ruling{}), cmpopts.IgnoreFields(Ruling{}, "Demand", "Plan.Verdicts")); diff != "" {
					t.Fatalf("on %s (-full +terse):\n%s", name, diff)
				}
				spared += len(want.Plan.Verdicts) - len(got.Plan.Verdicts)
			}
		}
	})
	if spared == 0 {
		t.Error("no ruling was terse")
	}
}
