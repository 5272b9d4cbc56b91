package capacity

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"pgregory.net/rapid"
)

// size is CPUs, GPUs and pod slots.
type size [3]int64

func (s size) String() string { return fmt.Sprintf("cpu=%d nvidia.com/gpu=%d", s[0], s[1]) }

func (s size) plus(other size, times int64) size {
	for i := range s {
		s[i] += other[i] * times
	}
	return s
}

// holds counts by taking one away at a time.
func (s size) holds(one size) (count int32) {
	for {
		s = s.plus(one, -1)
		for i := range s {
			if one[i] > 0 && s[i] < 0 {
				return count
			}
		}
		count++
	}
}

type (
	modelNode struct {
		size
		cordoned bool
	}
	modelPod struct {
		size
		app, node   string
		ordinal     int
		terminating bool
	}
	modelClaim struct {
		size
		replicas int32
	}
)

func (n modelNode) trimmed(name string) Node {
	return readyNode(name, fmt.Sprintf("%s pods=%d", n.size, n.size[2]), func(node *corev1.Node) { node.Spec.Unschedulable = n.cordoned })
}

func (p modelPod) trimmed() Pod {
	pod := replica(p.app, p.ordinal, p.node, p.String())
	pod.terminating = p.terminating
	return pod
}

// model keeps only the facts, and works out every answer from nothing.
type model struct {
	nodes  map[string]modelNode
	pods   map[string]modelPod
	claims map[string]modelClaim
}

// free returns each open node's room, and what is decided and unseen, leaving out one app.
func (m model) free(except string) (byNode map[string]size, reserved size) {
	byNode = map[string]size{}
	for name, n := range m.nodes {
		if !n.cordoned {
			byNode[name] = n.size
		}
	}
	for _, p := range m.pods {
		if room, open := byNode[p.node]; open && p.app != except {
			byNode[p.node] = room.plus(p.size, -1)
		}
	}
	for app, c := range m.claims {
		for _, p := range m.pods {
			if p.app == app && !p.terminating && p.holds(c.size) > 0 {
				c.replicas--
			}
		}
		if app != except {
			reserved = reserved.plus(c.size, int64(max(0, c.replicas)))
		}
	}
	return byNode, reserved
}

func (m model) relist(into member) {
	var nodes []Node
	var pods []Pod
	for name, n := range m.nodes {
		nodes = append(nodes, n.trimmed(name))
	}
	for _, name := range slices.Sorted(maps.Keys(m.pods)) {
		pods = append(pods, m.pods[name].trimmed())
	}
	into.ReplacePods(pods)
	into.ReplaceNodes(nodes)
}

func (m model) checkTotals(t *rapid.T, got Summary) {
	byNode, allocated := m.free("")
	var allocatable size
	for name, room := range byNode {
		allocatable = allocatable.plus(m.nodes[name].size, 1)
		allocated = allocated.plus(m.nodes[name].size, 1).plus(room, -1)
	}
	want := Summary{ReadyNodes: int32(len(m.nodes)), Allocatable: corev1.ResourceList{}, Allocated: corev1.ResourceList{}}
	for i, name := range []corev1.ResourceName{"cpu", "nvidia.com/gpu", "pods"} {
		if allocatable[i] > 0 {
			maps.Copy(want.Allocatable, list(fmt.Sprintf("%s=%d", name, allocatable[i])))
			maps.Copy(want.Allocated, list(fmt.Sprintf("%s=%d", name, allocated[i])))
		}
	}
	if !equality.Semantic.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// checkRoom has only a bound while others' replicas are unseen, since their nodes are a guess.
func (m model) checkRoom(t *rapid.T, live member, app string, one size) {
	byNode, reserved := m.free(app)
	var byNodes int32
	total := size{}.plus(reserved, -1)
	for _, room := range byNode {
		byNodes, total = byNodes+room.holds(one), total.plus(room, 1)
	}
	most, got := min(byNodes, total.holds(one)), live.roomFor(app, shapeOf(one.String()))
	if got.Fits > most || got.Fits < most && reserved == (size{}) || got.Comfortable > got.Fits {
		t.Fatalf("%+v for %s of %v, where the model has %d", got, app, one, most)
	}
}

func drawReplica(t *rapid.T) size {
	return rapid.SampledFrom([]size{{1, 0, 1}, {2, 0, 1}, {3, 0, 1}, {1, 1, 1}, {0, 0, 1}}).Draw(t, "replica")
}

func TestEventsAgainstAModel(t *testing.T) {
	apps, names := rapid.SampledFrom([]string{"web", "db", "cache"}), rapid.SampledFrom([]string{"a", "b", "c"})
	rapid.Check(t, func(t *rapid.T) {
		m, live := model{map[string]modelNode{}, map[string]modelPod{}, map[string]modelClaim{}}, newMember()
		drawPod := func(t *rapid.T) (string, modelPod) {
			p := modelPod{drawReplica(t), apps.Draw(t, "app"), names.Draw(t, "node"), rapid.IntRange(0, 2).Draw(t, "ordinal"), rapid.IntRange(0, 4).Draw(t, "state") == 3}
			return fmt.Sprint(p.app, p.ordinal), p
		}
		// Some events are missed, and made up for by a relist.
		deliver := func(t *rapid.T, event func()) {
			if rapid.IntRange(0, 9).Draw(t, "delivery") == 7 {
				m.relist(live)
			} else {
				event()
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"set node": func(t *rapid.T) {
				name := names.Draw(t, "node")
				m.nodes[name] = modelNode{rapid.SampledFrom([]size{{8, 0, 9}, {4, 2, 9}, {7, 1, 2}}).Draw(t, "size"), rapid.IntRange(0, 4).Draw(t, "state") == 3}
				deliver(t, func() { live.SetNode(m.nodes[name].trimmed(name)) })
			},
			"remove node": func(t *rapid.T) {
				name := names.Draw(t, "node")
				delete(m.nodes, name)
				deliver(t, func() { live.RemoveNode(readyNode(name, "")) })
			},
			"set pod": func(t *rapid.T) {
				name, p := drawPod(t)
				m.pods[name] = p
				deliver(t, func() { live.SetPod(p.trimmed()) })
			},
			"remove pod": func(t *rapid.T) {
				name, p := drawPod(t)
				delete(m.pods, name)
				deliver(t, func() { live.RemovePod(p.trimmed()) })
			},
			"claim": func(t *rapid.T) {
				app, c := apps.Draw(t, "app"), modelClaim{drawReplica(t), rapid.Int32Range(0, 6).Draw(t, "replicas")}
				m.claims[app] = c
				live.claim(app, shapeOf(c.String()), c.replicas)
			},
			"ask": func(t *rapid.T) { m.checkRoom(t, live, apps.Draw(t, "app"), drawReplica(t)) },
			"":    func(t *rapid.T) { m.checkTotals(t, live.Summary()) },
		})

		rebuilt := member{NewTable(), NewLedger()}
		m.relist(rebuilt)
		for app, c := range m.claims {
			rebuilt.claim(app, shapeOf(c.String()), c.replicas)
		}
		rebuilt.ledger.Attach("m", rebuilt.Table)
		m.checkTotals(t, rebuilt.Summary())
		m.checkRoom(t, rebuilt, "web", drawReplica(t))
		checkEmptied(t, live, slices.Sorted(maps.Keys(m.claims)))
	})
}

func checkEmptied(t *rapid.T, live member, apps []string) {
	steps := []func(){func() { live.ReplaceNodes(nil) }, func() { live.ReplacePods(nil) }}
	for _, app := range apps {
		steps = append(steps, func() { live.ledger.Set(keyOf(app), Claim{}) })
	}
	for _, i := range rapid.Permutation([]int{0, 1, 2, 3, 4}[:len(steps)]).Draw(t, "order") {
		steps[i]()
	}
	live.Summary()
	entries := len(live.usage) + len(live.rows) + len(live.nodes) + len(live.pods) + len(live.tenants) + len(live.claims) + len(live.awaited) + len(live.ledger.claims)
	totals := slices.Concat(live.homeless, vector{live.displaced, int64(live.ready)})
	for _, tier := range live.totals {
		totals = slices.Concat(totals, tier.allocatable, tier.taken)
	}
	if entries > 0 || slices.ContainsFunc(totals, func(v int64) bool { return v != 0 }) {
		t.Fatalf("something has leaked: %+v", live.Table)
	}
}

// Replicas of one size leave no doubt about how many fit, wherever they land.
func TestRoomIsSpentOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		live, shape := newMember(), shapeOf("cpu=3")
		var slots []string
		for i, cpus := range rapid.SliceOfN(rapid.IntRange(1, 10), 1, 5).Draw(t, "nodes") {
			name := fmt.Sprint("node-", i)
			live.SetNode(readyNode(name, fmt.Sprint("cpu=", cpus)))
			slots = append(slots, slices.Repeat([]string{name}, cpus/3)...)
		}
		slots = rapid.Permutation(slots).Draw(t, "landings")
		left := int32(len(slots))
		var pending []string
		for turn := range 12 {
			app := fmt.Sprint("app-", turn)
			if got := live.roomFor(app, shape).Fits; got != left {
				t.Fatalf("room for %d, want %d", got, left)
			}
			if len(pending) > 0 && rapid.Bool().Draw(t, "a pod shows") {
				live.SetPod(replica(pending[0], turn, slots[0], "cpu=3"))
				pending, slots = pending[1:], slots[1:]
				continue
			}
			replicas := rapid.Int32Range(0, left).Draw(t, "replicas")
			live.claim(app, shape, replicas)
			left, pending = left-replicas, append(pending, slices.Repeat([]string{app}, int(replicas))...)
		}
	})
}
