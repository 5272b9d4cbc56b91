package placement

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestRanksFollowFromTheVerdicts(t *testing.T) {
	regions := make([]string, 400)
	for i := range regions {
		regions[i] = fmt.Sprint(i)
	}
	rapid.Check(t, func(t *rapid.T) {
		preferred := regions[:rapid.SampledFrom([]int{0, 2, len(regions)}).Draw(t, "regions")]
		fleet := make([]Cluster, rapid.IntRange(0, 20).Draw(t, "clusters"))
		for i := range fleet {
			fleet[i] = Cluster{Name: fmt.Sprint("c", i), Region: rapid.SampledFrom([]string{"0", "1", "300", "399", "other"}).Draw(t, "region"), Room: Room{
				Fits: 1, Comfortable: rapid.Int32Range(0, 1).Draw(t, "comfortable"),
				Utilization: rapid.SampledFrom([]float64{0, 0.25, 0.25 + 1e-15, 0.5, 0.75, 0.75 + 1e-15, 3}).Draw(t, "utilization"),
			}}
		}
		verdicts := Place(fleet, Demand{Key: "web", Replicas: 1, Familiar: []string{"c1", "c2"}, Rules: compile(t, v1alpha1.Placement{RegionPreference: preferred})}).Verdicts
		slices.SortFunc(verdicts, func(a, b Verdict) int {
			return cmp.Or(first(a.Headroom, b.Headroom), a.RegionRank-b.RegionRank, first(a.Familiar, b.Familiar), cmp.Compare(b.Score, a.Score),
				cmp.Compare(mix(hash("web")^hash(a.Cluster)), mix(hash("web")^hash(b.Cluster))))
		})
		for i, v := range verdicts {
			if v.Rank != i {
				t.Fatalf("%+v ought to have the rank %d", v, i)
			}
		}
	})
}
