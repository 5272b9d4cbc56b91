package whatif

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// BenchmarkLargeFleet has 100 clusters of 20 nodes in ten regions. 5,000 workloads of six replicas fill them to 62%.
func BenchmarkLargeFleet(b *testing.B) {
	clusters, workloads := nodes{}, make([]string, 5000)
	for i := range 100 {
		clusters[fmt.Sprintf("%c%d", 'a'+i%10, i/10)] = slices.Repeat([]int64{48}, 20)
	}
	for i := range workloads {
		workloads[i] = workload(fmt.Sprint("web-", i), 6, 1+i%3, "")
	}
	s := fleetOf(b, clusters, strings.Join(workloads, "\n---\n"))
	b.Run("Simulate", func(b *testing.B) {
		for b.Loop() {
			simulation, err := Simulate(b.Context(), s, Outage{Clusters: []string{"a0"}})
			if must(b, err); len(simulation.Changes) == 0 || !simulation.Survival.Survives {
				b.Fatalf("%d changes, and %+v", len(simulation.Changes), simulation.Survival)
			}
		}
	})
	b.Run("Measure", func(b *testing.B) {
		for b.Loop() {
			_, err := Measure(b.Context(), s)
			must(b, err)
		}
	})
}
