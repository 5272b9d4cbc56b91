package placement

import (
	"fmt"
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// BenchmarkPlace plans ten replicas, with each cluster's room given.
func BenchmarkPlace(b *testing.B) {
	for _, size := range []int{100, 1000} {
		fleet := make([]Cluster, size)
		for i := range fleet {
			fleet[i] = cluster(fmt.Sprintf("cluster-%04d", i), in(fmt.Sprint("region-", i%10)), fits(10), used(float64(i*37%80)/100), costs(float64(1+i%7)), charges(1))
		}
		held := Shares{fleet[7].Name: 3, fleet[50].Name: 2}
		for _, e := range []struct {
			name    string
			rules   v1alpha1.Placement
			current Shares
			quota   []int64
		}{
			{name: "Spread"},
			{name: "Spread-scaled", current: held},
			{name: "Spread-quota", quota: []int64{10}},
			{name: "Spread-maxClusters", rules: atMost(2)},
			{name: "Spread-maxSkew", rules: under(plain, over(region, 2, 0, 1))},
			{name: "BinPack", rules: v1alpha1.Placement{PlacementStrategy: v1alpha1.BinPack}},
			{name: "Weighted", rules: v1alpha1.Placement{PlacementStrategy: v1alpha1.Weighted, Weights: []v1alpha1.Weight{weight(2, fleet[7].Name), weight(1, fleet[50].Name)}}},
			{name: "Duplicate", rules: v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate}},
		} {
			b.Run(fmt.Sprintf("%d/%s", size, e.name), func(b *testing.B) {
				demand := Demand{Key: "shop/web", Namespace: "shop", Replicas: 10, Rules: compile(b, e.rules), Current: e.current, Start: e.current, Allowances: allowances(e.quota...)}
				b.ReportAllocs()
				for b.Loop() {
					if plan := Place(fleet, demand); plan.Unplaced > 0 {
						b.Fatalf("%d replicas are unplaced", plan.Unplaced)
					}
				}
			})
		}
	}
}
