package capacity

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// zonedNodes have 8 CPUs each, and are in three zones.
func zonedNodes(count int) []Node {
	nodes := make([]Node, count)
	for i := range nodes {
		name := fmt.Sprintf("node-%05d", i)
		nodes[i] = readyNode(name, "cpu=8 memory=32Gi ephemeral-storage=100Gi", func(n *corev1.Node) {
			n.Labels = map[string]string{host: name, "zone": fmt.Sprint(i % 3)}
		})
	}
	return nodes
}

// busyTable has on each node one pod, which takes from 3 to 5 CPUs.
func busyTable(nodes []Node, seed int) *Table {
	table, pod := NewTable(), replica("db", 0, "", "")
	table.ReplaceNodes(nodes)
	for i, n := range nodes {
		pod.key.Name, pod.node = n.object.Name, n.object.Name
		pod.requests = []amount{{"cpu", int64(3000 + (seed*37+i*101)%2000)}, {"memory", 4 << 30}, {"pods", 1}}
		table.SetPod(pod)
	}
	return table
}

// measure also reports the process's CPU time, which other work on the machine disturbs less.
func measure(b *testing.B, op func()) {
	spent := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	op()
	runtime.GC()
	b.ReportAllocs()
	before := spent()
	for b.Loop() {
		op()
	}
	b.ReportMetric(float64(spent()-before)/float64(b.N), "cpu-ns/op")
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
			ledger, fleet, nodes := NewLedger(), make([]placement.Cluster, size.clusters), zonedNodes(size.nodes)
			for i := range fleet {
				fleet[i] = placement.Cluster{Name: fmt.Sprintf("cluster-%04d", i), Region: fmt.Sprint("region-", i%10)}
				ledger.Attach(fleet[i].Name, busyTable(nodes, i))
			}
			for _, e := range []struct {
				name     string
				shape    *Shape
				unplaced int32
			}{
				{"roomy", needs("containers: [{resources: {requests: {cpu: 500m, memory: 1Gi}}}]"), 0},
				{"fragmented", needs("containers: [{resources: {requests: {cpu: 6, memory: 1Gi}}}]"), 10},
				{"unselected", needs("nodeSelector: {disk: tape}"), 10},
				{"apart", needs(antiAffinity(host), spread(byZone)), 0},
				{"nested", needs(spread(byZone, "maxSkew: 1, topologyKey: "+host)), 0},
				// The rest have too little room in each cluster, which no few of its nodes can show.
				{"apart-short", needs(antiAffinity(host), spread(byZone+", minDomains: 4")), 0},
				{"nested-short", needs(spread(byZone+", minDomains: 4", "maxSkew: 1, topologyKey: "+host)), 0},
				{"nested-fragmented", needs("containers: [{resources: {requests: {cpu: 6, memory: 1Gi}}}]", spread(byZone, "maxSkew: 1, topologyKey: "+host)), 10},
			} {
				b.Run(e.name, func(b *testing.B) {
					demand := placement.Demand{Key: "shop/web", Namespace: "shop", Replicas: 10, Rules: rules}
					measure(b, func() {
						for i := range fleet {
							fleet[i].Room, _ = ledger.Room(fleet[i].Name, keyOf("web"), deployment("web"), e.shape, demand.Replicas)
						}
						plan := placement.Place(fleet, demand)
						if plan.Release(); plan.Unplaced != e.unplaced { // As the scheduler does.
							b.Fatalf("%d replicas are unplaced", plan.Unplaced)
						}
					})
				})
			}
		})
	}
}

// BenchmarkPodEvent has a pod come or go whose workload has a replica for each node, in one part or two.
// The time does not grow with the cluster or the workload.
func BenchmarkPodEvent(b *testing.B) {
	for _, nodes := range []int{50, 500, 5000} {
		for _, parts := range []int{1, 2} {
			b.Run(fmt.Sprintf("%dx%d", nodes, parts), func(b *testing.B) {
				m := member{busyTable(zonedNodes(nodes), 0), NewLedger()}
				m.ledger.Attach("m", m.Table)
				m.Quotas.Set(quotaOf("hard: {cpu: 1M}"))
				m.claimAll("web", []Pods{part(int32(nodes), "cpu=1"), part(1, "cpu=2")}[:parts]...)
				pods := make([]Pod, nodes)
				for i := range pods {
					pods[i] = replica("web", i, fmt.Sprintf("node-%05d", i), "cpu=1")
				}
				event := 0
				measure(b, func() {
					if event/nodes%2 == 0 {
						m.SetPod(pods[event%nodes])
					} else {
						m.RemovePod(pods[event%nodes])
					}
					event++
				})
			})
		}
	}
}
