package capacity

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// drawSearch returns one under some topology rules, on up to 40 nodes, of which a few may be yet to come.
func drawSearch(t *rapid.T) search {
	table, zones, fullest := NewTable(), rapid.IntRange(1, 4).Draw(t, "zones"), rapid.IntRange(0, 2).Draw(t, "fullest")
	for i := range rapid.SampledFrom([]int{1, 2, 3, 5, 8, 20, 40}).Draw(t, "nodes") {
		zone := rapid.IntRange(0, zones).Draw(t, "zone")
		table.SetNode(nodeIn(fmt.Sprint(zone), fmt.Sprintf("%02d", i), rapid.IntRange(fullest, 4).Draw(t, "room"), func(n *corev1.Node) {
			if n.Labels["region"] = fmt.Sprint(zone / 2); zone == 4 {
				delete(n.Labels, "zone")
			}
		}))
	}
	if rapid.IntRange(0, 4).Draw(t, "ceiling") == 3 {
		table.SetCeiling(&v1alpha1.CapacityCeiling{NodeGroups: []v1alpha1.NodeGroup{{Labels: map[string]string{"zone": "new"}, Allocatable: list("cpu=2"), MaxNodes: 3}}})
	}
	r := v1alpha1.Requirements{Requests: list("cpu=1")}
	for _, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"zone", host, host, "region"}), 1, 3).Draw(t, "keys") {
		if skew := rapid.SampledFrom([]int32{1, 2, 3, 0}).Draw(t, "skew"); skew == 0 {
			r.AntiAffinity = append(r.AntiAffinity, key)
		} else {
			r.TopologySpread = append(r.TopologySpread, v1alpha1.TopologySpread{TopologyKey: key, MaxSkew: skew, MinDomains: rapid.SampledFrom([]int32{0, 0, 4}).Draw(t, "minDomains")})
		}
	}
	if rapid.IntRange(0, 9).Draw(t, "port") == 7 {
		r.HostPorts = []v1alpha1.HostPort{{Port: 80}}
	}
	shape := NewShape(r)
	return table.search(shape, table.footprint(&shape.load))
}

func TestShortcutsAgreeWithCountingEveryNode(t *testing.T) {
	var used workspace
	rapid.Check(t, func(t *rapid.T) {
		s := drawSearch(t)
		for _, rows := range []int{s.existing, len(s.rows)} {
			for _, enough := range []int64{1, 2, 3, 5, 8, 13, 30, 1000} {
				got, by := s.countApart(&used, rows, enough)
				var fresh workspace
				want, cause := s.fill(&fresh, rows, enough)
				if s.orderMatters && s.nest(&fresh.nesting, rows, s.appendVacancies(nil, rows)) {
					want, cause = fresh.nesting.count(enough)
				}
				if min(got, enough) != min(want, enough) || want < enough && by != cause {
					t.Fatalf("of %d on %d rows it counts %d, by %v; want %d, by %v", enough, rows, got, by, want, cause)
				}
			}
		}
	})
}
