package capacity

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

const (
	host       = corev1.LabelHostname
	onePerHost = "its pod anti-affinity allows one replica for each " + host
	byZone     = "topologyKey: zone, maxSkew: 1"
	unevenZone = "its topology spread by zone allows no more"
	port80     = "host port 80/TCP is taken on every node with room"
)

func TestTotalsHideNoFragments(t *testing.T) {
	var f fleet
	var small []Node
	for i := range 10 {
		small = append(small, nodeIn("", fmt.Sprint("a", i), 8))
	}
	f.join("a", small...)
	f.join("b", nodeIn("", "b0", 16), nodeIn("", "b1", 16))
	if plan := f.place(t, "large", shapeOf("cpu=12"), 1, v1alpha1.Placement{}); !maps.Equal(plan.Shares, placement.Shares{"b": 1}) {
		t.Errorf("a pod of 12 CPUs went to %v", plan.Shares)
	}
	preferB := v1alpha1.Placement{RegionPreference: []string{"b", "a"}, PlacementStrategy: v1alpha1.BinPack}
	if plan := f.place(t, "web", needs(antiAffinity(host)), 3, preferB); !maps.Equal(plan.Shares, placement.Shares{"b": 2, "a": 1}) {
		t.Errorf("three replicas that shun each other went to %v, and b has two nodes", plan.Shares)
	}
}

func TestRoomUnderConstraints(t *testing.T) {
	zones := []Node{nodeIn("x", "a", 2), nodeIn("y", "b", 4), nodeIn("y", "c", 4), nodeIn("", "d", 3)}
	with := func(n Node) []Node { return append(slices.Clone(zones), n) }
	barred := with(nodeIn("z", "e", 4, tainted(corev1.TaintEffectNoSchedule)))
	notZ := "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: NotIn, values: [z]}]}]}}}"
	others := func(port string) []Pod { return []Pod{TrimPod(podLike("db", 0, "b", listening(port)))} }
	for name, e := range map[string]struct {
		nodes []Node
		pods  []Pod
		needs *Shape
		fits  int32
		cause string
	}{
		"one per host":                 {zones, nil, needs(antiAffinity(host)), 4, onePerHost},
		"its own pods aside":           {zones, []Pod{replica("web", 0, "a", "cpu=1")}, needs(antiAffinity(host)), 4, onePerHost},
		"but a full host takes none":   {zones, []Pod{replica("db", 0, "a", "cpu=2")}, needs(antiAffinity(host)), 3, onePerHost},
		"one per zone, or no zone":     {zones, nil, needs(antiAffinity("zone")), 5, "its pod anti-affinity allows one replica for each zone"},
		"spread":                       {zones, nil, needs(spread(byZone)), 5, unevenZone},
		"a wider skew":                 {zones, nil, needs(spread("topologyKey: zone, maxSkew: 3")), 7, unevenZone},
		"a skew that never binds":      {zones, nil, needs(spread("topologyKey: zone, maxSkew: 2147483647")), 10, ""},
		"too few domains":              {zones, nil, needs(spread(byZone + ", minDomains: 3")), 2, unevenZone},
		"a tainted domain counts":      {barred, nil, needs(spread(byZone)), 2, unevenZone},
		"unless taints are honoured":   {barred, nil, needs(spread(byZone + ", nodeTaintsPolicy: Honor")), 5, unevenZone},
		"a domain that is down counts": {with(nodeIn("z", "e", 4, unready)), nil, needs(spread(byZone)), 2, unevenZone},
		"one not selected does not":    {with(nodeIn("z", "e", 4)), nil, needs(notZ, spread(byZone)), 5, unevenZone},
		"unless affinity is ignored":   {with(nodeIn("z", "e", 4)), nil, needs(notZ, spread(byZone+", nodeAffinityPolicy: Ignore")), 2, unevenZone},
		"a spread of others needs the label": {
			zones, nil, needs("topologySpreadConstraints: [{whenUnsatisfiable: DoNotSchedule, " + byZone + "}]"), 10, "",
		},
		"a host port":             {zones, nil, needs(listening("hostPort: 80")), 4, port80},
		"on the host's network":   {zones, nil, needs("hostNetwork: true", listening("containerPort: 80")), 4, port80},
		"that another pod has":    {zones, others("hostPort: 80"), needs(listening("hostPort: 80")), 3, port80},
		"on one address":          {zones, others("hostPort: 80, hostIP: 10.0.0.1"), needs(listening("hostPort: 80, hostIP: 0.0.0.0")), 3, port80},
		"on another address":      {zones, others("hostPort: 80, hostIP: 10.0.0.1"), needs(listening("hostPort: 80, hostIP: 10.0.0.2")), 4, port80},
		"by another protocol":     {zones, others("hostPort: 80, protocol: UDP"), needs(listening("hostPort: 80")), 4, port80},
		"an init container's":     {zones, nil, needs("initContainers: [{ports: [{hostPort: 80}]}]"), 13, ""},
		"a sidecar's":             {zones, nil, needs("initContainers: [{restartPolicy: Always, ports: [{hostPort: 80}]}]"), 4, port80},
		"a cordon":                {with(nodeIn("", "e", 4, cordon)), nil, needs(), 13, ""},
		"a cordon is tolerated":   {with(nodeIn("", "e", 4, cordon)), nil, needs("tolerations: [{key: node.kubernetes.io/unschedulable, operator: Exists}]"), 17, ""},
		"an unbound pod has none": {zones, []Pod{replica("db", 0, "", "cpu=2")}, needs(), 13, ""},
	} {
		m := newMember(e.nodes...)
		m.ReplacePods(e.pods)
		m.wantRoom(t, name, "web", e.needs, e.fits, e.cause)
	}
}

func TestSeatsKeepTheRules(t *testing.T) {
	nodes := []Node{nodeIn("x", "a", 9), nodeIn("x", "b", 9), nodeIn("y", "c", 2)}
	inY, onA := needs("nodeSelector: {zone: \"y\"}"), needs("nodeSelector: {"+host+": a}")

	m := newMember(nodes...)
	m.claim("web", needs(spread(byZone)), 4)
	m.wantRoom(t, "beside replicas that must spread", "db", inY, 0, "")

	m = newMember(nodes...)
	m.claim("web", needs(antiAffinity("zone")), 2)
	m.SetPod(replica("web", 0, "b", "cpu=1"))
	m.wantRoom(t, "once a pod has taken the zone of a seat", "db", onA, 9, "")
	m.wantRoom(t, "in the zone that is left", "db", inY, 1, "")

	m, web := newMember(nodes...), needs(listening("hostPort: 80"))
	m.claim("proxy", web, 2)
	m.wantRoom(t, "beside two seats with the port", "web", web, 1, port80)
	m.SetPod(TrimPod(podLike("db", 0, "a", listening("hostPort: 80"))))
	m.wantRoom(t, "once a pod has taken the port of a seat", "web", web, 0, port80)
}

// puzzle is some nodes in nested domains, and at most one rule for each level of those.
type puzzle struct {
	nodes []puzzleNode
	// skews is by level: none for 0, anti-affinity for -1.
	skews [3]int
}

type puzzleNode struct {
	domains [3]string
	room    int
}

var levels = [3]string{"region", "zone", host}

func (p puzzle) allows(placed [6]int, at int) bool {
	for level, skew := range p.skews {
		counts := map[string]int{}
		for i, n := range p.nodes {
			counts[n.domains[level]] += placed[i]
		}
		here := counts[p.nodes[at].domains[level]]
		if skew < 0 && here > 0 || skew > 0 && here+1-slices.Min(slices.Collect(maps.Values(counts))) > skew {
			return false
		}
	}
	return placed[at] < p.nodes[at].room
}

// fewest tries every order in which a scheduler could bind the pods.
func (p puzzle) fewest(placed [6]int, known map[[6]int]int) int {
	if _, done := known[placed]; !done {
		fewest := math.MaxInt
		for i := range p.nodes {
			if next := placed; p.allows(placed, i) {
				next[i]++
				fewest = min(fewest, 1+p.fewest(next, known))
			}
		}
		known[placed] = fewest % math.MaxInt
	}
	return known[placed]
}

func TestRoomIsWhatTheWorstOrderBinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var p puzzle
		m := newMember()
		for i := range rapid.IntRange(1, 6).Draw(t, "nodes") {
			zone := rapid.IntRange(0, 3).Draw(t, "zone")
			n := puzzleNode{[3]string{fmt.Sprint(zone / 2), fmt.Sprint(zone), fmt.Sprint(i)}, 4 - rapid.IntRange(0, 4).Draw(t, "taken")}
			m.SetNode(nodeIn(n.domains[1], n.domains[2], n.room, func(node *corev1.Node) { node.Labels["region"] = n.domains[0] }))
			p.nodes = append(p.nodes, n)
		}
		r := v1alpha1.Requirements{Requests: list("cpu=1")}
		for level, key := range levels {
			if p.skews[level] = rapid.SampledFrom([]int{0, 1, 2, 3, -1}).Draw(t, key); p.skews[level] < 0 {
				r.AntiAffinity = append(r.AntiAffinity, key)
			} else if p.skews[level] > 0 {
				r.TopologySpread = append(r.TopologySpread, v1alpha1.TopologySpread{TopologyKey: key, MaxSkew: int32(p.skews[level])})
			}
		}
		got, want := int(m.roomFor("web", NewShape(r)).Fits), p.fewest([6]int{}, map[[6]int]int{})
		if got > want || got < want && len(r.TopologySpread)+len(r.AntiAffinity) < 3 {
			t.Fatalf("room for %d, and the worst order binds %d: %+v", got, want, p)
		}
	})
}

// Under a low limit, the room on a large cluster is first looked for on some of its nodes.
func TestALimitOnlyCutsTheCountShort(t *testing.T) {
	shape := needs(spread(byZone, "maxSkew: 1, topologyKey: "+host))
	for lonely := range 4 {
		m := newMember(zonedNodes(600)...)
		for i := range lonely {
			m.SetNode(nodeIn("small", fmt.Sprint("node-00300-", i), 8))
		}
		all := m.roomFor("web", shape).Fits
		if want := int32(4*lonely + 3); lonely > 0 && all != want {
			t.Errorf("room for %d with a zone of %d nodes, want %d", all, lonely, want)
		}
		for limit := int32(1); limit < 20; limit++ {
			if room, _ := m.ledger.Room("m", keyOf("web"), deployment("web"), shape, limit); room.Fits != min(all, limit) {
				t.Errorf("room for %d of %d, and for %d in all", room.Fits, limit, all)
			}
		}
	}
}
