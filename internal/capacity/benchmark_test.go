package capacity

import (
	"fmt"
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// busyTable has nodes of 8 CPUs, each with one pod of some size.
func busyTable(nodes int, requests string) *Table {
	table, node, pod := NewTable(), readyNode("", "cpu=8 memory=32Gi"), replica("db", 0, "", requests)
	for i := range nodes {
		node.object = node.object.DeepCopy()
		node.object.Name = fmt.Sprintf("node-%05d", i)
		pod.key.Name, pod.node = node.object.Name, node.object.Name
		table.SetNode(node)
		table.SetPod(pod)
	}
	return table
}

// BenchmarkPlacement counts the room in every cluster and plans one workload.
// On a fragmented fleet no replica fits, so that every node must be looked at.
func BenchmarkPlacement(b *testing.B) {
	rules, err := placement.Compile(v1alpha1.Placement{})
	if err != nil {
		b.Fatal(err)
	}
	for _, size := range []struct{ clusters, nodes int }{{100, 20}, {1000, 20}, {100, 5000}} {
		b.Run(fmt.Sprintf("%dx%d", size.clusters, size.nodes), func(b *testing.B) {
			ledger, fleet := NewLedger(), make([]placement.Cluster, size.clusters)
			for i := range fleet {
				fleet[i] = placement.Cluster{Name: fmt.Sprintf("cluster-%04d", i), Region: fmt.Sprint("region-", i%10)}
				ledger.Attach(fleet[i].Name, busyTable(size.nodes, fmt.Sprintf("cpu=%dm memory=4Gi", 3000+i*37%2000)))
			}
			for _, e := range []struct {
				name, requests string
				unplaced       int32
			}{{"roomy", "cpu=500m memory=1Gi", 0}, {"fragmented", "cpu=6 memory=1Gi", 10}} {
				b.Run(e.name, func(b *testing.B) {
					shape, demand := shapeOf(e.requests), placement.Demand{Key: "shop/web", Namespace: "shop", Replicas: 10, Rules: rules}
					b.ReportAllocs()
					for b.Loop() {
						for i := range fleet {
							fleet[i].Room, _ = ledger.Room(fleet[i].Name, keyOf("web"), deployment("web"), shape, demand.Replicas)
						}
						if plan := placement.Place(fleet, demand); plan.Unplaced != e.unplaced {
							b.Fatalf("%d replicas are unplaced", plan.Unplaced)
						}
					}
				})
			}
		})
	}
}

// BenchmarkPodEvent has the pod of a reservation come or go among 5,000 nodes.
func BenchmarkPodEvent(b *testing.B) {
	m, pod := member{busyTable(5000, "cpu=4"), NewLedger()}, replica("web", 0, "node-02500", "cpu=1")
	m.ledger.Attach("m", m.Table)
	m.claim("web", shapeOf("cpu=1"), 10)
	b.ReportAllocs()
	for present := false; b.Loop(); present = !present {
		if present {
			m.RemovePod(pod)
		} else {
			m.SetPod(pod)
		}
	}
}
