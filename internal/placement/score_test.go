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

func TestReleasedVerdictsLeaveNoTrace(t *testing.T) {
	demand := Demand{Key: "web", Replicas: 2, Rules: compile(t, atMost(1)), Current: Shares{"b": 1}}
	fleet := []Cluster{cluster("a", fits(2))}
	want := Place(fleet, Demand{Rules: demand.Rules})
	for range 10 {
		other := Place([]Cluster{{Name: "b", Health: Lost, Cap: new(int32(0)), Room: Room{Shortfall: Shortfall{Cause: "quota"}}}, cluster("c", fits(1))}, demand)
		other.Release()
		if got := Place(fleet, Demand{Rules: demand.Rules}); !slices.Equal(got.Verdicts, want.Verdicts) {
			t.Fatalf("got %+v, want %+v", got.Verdicts, want.Verdicts)
		}
	}
}
