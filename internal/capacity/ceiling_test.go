package capacity

import (
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

func ceilingOf(groups string) *v1alpha1.CapacityCeiling {
	return parse[v1alpha1.CapacityCeiling]("nodeGroups: [" + groups + "]")
}

func TestAClusterThatCanGrowIsUsedLast(t *testing.T) {
	job := needs("containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]")
	for name, how := range map[string]v1alpha1.Placement{
		"Spread":            {},
		"BinPack":           {PlacementStrategy: v1alpha1.BinPack},
		"though preferred":  {RegionPreference: []string{"b", "a"}},
		"with one to serve": *parse[v1alpha1.Placement]("regionPreference: [b, a], maxClusters: 1"),
	} {
		var f fleet
		f.join("a", readyNode("a0", "cpu=8 nvidia.com/gpu=1"))
		f.join("b", readyNode("b0", "cpu=8")).SetCeiling(ceilingOf("{labels: {pool: gpu}, allocatable: {cpu: 8, nvidia.com/gpu: 1}, maxNodes: 1}"))
		for _, e := range []struct {
			app  string
			want placement.Shares
		}{{"first", placement.Shares{"a": 1}}, {"second", placement.Shares{"b": 1}}, {"third", nil}} {
			if plan := f.place(t, e.app, job, 1, how); !maps.Equal(plan.Shares, e.want) {
				t.Errorf("%s: the %s job went to %v, want %v", name, e.app, plan.Shares, e.want)
			}
		}
	}
}

func TestACeilingIsSpentOnce(t *testing.T) {
	m := newMember(nodeIn("", "old", 2))
	pooled := func(name string) Node { return nodeIn("pool", name, 4) }
	for _, step := range []struct {
		name                      string
		do                        func()
		fits, growth, comfortable int32
	}{
		{"declared", func() { m.SetCeiling(ceilingOf("{labels: {zone: pool}, allocatable: {cpu: 4}, maxNodes: 2}")) }, 10, 8, 1},
		{"decided", func() { m.claim("db", needs(), 5) }, 5, 5, 0},
		{"a node comes", func() { m.SetNode(pooled("new-0")) }, 5, 4, 0},
		{"a relist", func() { m.ReplaceNodes([]Node{nodeIn("", "old", 2), pooled("new-0")}) }, 5, 4, 0},
		{"its pod shows", func() { m.SetPod(replica("db", 0, "new-0", "cpu=1")) }, 5, 4, 0},
		{"the last node comes", func() { m.SetNode(pooled("new-1")) }, 5, 0, 3},
		{"and goes", func() { m.RemoveNode(pooled("new-1")) }, 5, 4, 0},
		{"withdrawn", func() { m.SetCeiling(nil) }, 1, 0, 0},
	} {
		step.do()
		if room := m.roomFor("web", needs()); room.Fits != step.fits || room.Growth != step.growth || room.Comfortable != step.comfortable {
			t.Errorf("%s: got %+v, want %d with %d on new nodes and %d in comfort", step.name, room, step.fits, step.growth, step.comfortable)
		}
	}
}

func TestSeatsLeaveNewNodesForRoomThatIsFreed(t *testing.T) {
	m, blocker := newMember(nodeIn("", "old", 2)), replica("cache", 0, "old", "cpu=2")
	m.SetCeiling(ceilingOf("{labels: {zone: pool}, allocatable: {cpu: 4}, maxNodes: 1}"))
	m.SetPod(blocker)
	m.claim("db", needs(), 2)
	m.wantRoom(t, "while they wait for a node", "web", shapeOf("cpu=4"), 0, "")
	m.RemovePod(blocker)
	m.wantRoom(t, "once they need none", "web", shapeOf("cpu=4"), 1, "")
}

func TestNewNodesHaveTheirGroupsTraits(t *testing.T) {
	m := newMember(nodeIn("x", "a", 4))
	m.SetCeiling(ceilingOf(`{labels: {zone: "y"}, allocatable: {cpu: 3, pods: 2}, maxNodes: 3},
		{labels: {zone: x, disk: ssd}, taints: [{key: dedicated, effect: NoSchedule}], allocatable: {cpu: 9}, maxNodes: 1}`))
	m.wantRoom(t, "slots and taints", "web", needs(), 10, "")
	m.wantRoom(t, "labels", "web", needs("nodeSelector: {disk: ssd}", "tolerations: [{operator: Exists}]"), 9, "")
	m.wantRoom(t, "hostnames", "web", needs(antiAffinity(corev1.LabelHostname)), 4, onePerHost)
	m.wantRoom(t, "domains", "web", needs(spread(byZone+", minDomains: 2")), 9, unevenZone)
	m.Quotas.Set(quotaOf("hard: {pods: 5}"))
	m.wantRoom(t, "quota", "web", needs(), 5, noMore+"pods")
}
