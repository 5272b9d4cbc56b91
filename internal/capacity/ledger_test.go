package capacity

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

func keyOf(app string) types.NamespacedName {
	return types.NamespacedName{Namespace: "shop", Name: app}
}
func deployment(app string) Owner { return Owner{"Deployment", "shop", app} }

// readyNode has 110 pod slots, unless allocatable says otherwise.
func readyNode(name, allocatable string, edits ...func(*corev1.Node)) Node {
	n := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{
		Allocatable: list("pods=110 " + allocatable),
		Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
	}}
	for _, edit := range edits {
		edit(n)
	}
	return TrimNode(n)
}

func cordon(n *corev1.Node)  { n.Spec.Unschedulable = true }
func unready(n *corev1.Node) { n.Status.Conditions[0].Status = corev1.ConditionUnknown }
func ssd(n *corev1.Node)     { n.Labels = map[string]string{"disk": "ssd"} }
func tainted(effect corev1.TaintEffect) func(*corev1.Node) {
	return func(n *corev1.Node) { n.Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: effect}} }
}

// replica is a pod of a Deployment.
func replica(app string, ordinal int, node, requests string) Pod {
	return TrimPod(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: fmt.Sprintf("%s-%d", app, ordinal), Labels: map[string]string{"pod-template-hash": "5d4f"},
			OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Name: app + "-5d4f", Controller: new(true)}},
		},
		Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{container(requests, "")}},
	})
}

// member is a ledger with one table.
type member struct {
	*Table
	ledger *Ledger
}

func newMember(nodes ...Node) member {
	m := member{NewTable(), NewLedger()}
	m.ReplaceNodes(nodes)
	m.ledger.Attach("m", m.Table)
	return m
}

func (m member) claim(app string, shape *Shape, replicas int32) {
	m.ledger.Set(keyOf(app), Claim{Owner: deployment(app), Pods: map[string][]Pods{"m": {{shape, replicas}}}})
}

func (m member) roomFor(app string, shape *Shape) placement.Room {
	room, _ := m.ledger.Room("m", keyOf(app), deployment(app), shape, 1000)
	return room
}

func TestRoom(t *testing.T) {
	one := list("cpu=1")
	mixed := []Node{
		readyNode("plain", "cpu=1"), readyNode("ssd", "cpu=2", ssd), readyNode("tainted", "cpu=4", tainted(corev1.TaintEffectNoSchedule)),
		readyNode("shy", "cpu=8", tainted(corev1.TaintEffectPreferNoSchedule)), readyNode("cordoned", "cpu=16", cordon), readyNode("down", "cpu=32", unready),
	}
	notSSD := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "disk", Operator: corev1.NodeSelectorOpDoesNotExist}},
	}}}
	pair := []Node{readyNode("a", "cpu=4 memory=8Gi"), readyNode("b", "cpu=4 memory=8Gi nvidia.com/gpu=2")}
	for name, e := range map[string]struct {
		nodes     []Node
		pods      []Pod
		needs     *Shape
		fits      int32
		shortfall string
	}{
		"no nodes":               {needs: shapeOf("cpu=1")},
		"the scarcest resource":  {nodes: pair, needs: shapeOf("cpu=1 memory=3Gi"), fits: 4, shortfall: "memory=1Gi"},
		"fragments":              {nodes: pair, needs: shapeOf("cpu=5"), shortfall: "cpu=1"},
		"GPUs":                   {nodes: pair, needs: shapeOf("cpu=1 nvidia.com/gpu=1"), fits: 2, shortfall: "nvidia.com/gpu=1"},
		"an unknown resource":    {nodes: pair, needs: shapeOf("example.com/fpga=3"), shortfall: "example.com/fpga=3"},
		"pod slots":              {nodes: pair, pods: []Pod{replica("db", 0, "a", "")}, needs: shapeOf(""), fits: 219, shortfall: "pods=1"},
		"others' pods":           {nodes: pair, pods: []Pod{replica("db", 0, "a", "cpu=2500m")}, needs: shapeOf("cpu=2"), fits: 2, shortfall: "cpu=500m"},
		"its own pods are room":  {nodes: pair, pods: []Pod{replica("web", 0, "a", "cpu=3")}, needs: shapeOf("cpu=2"), fits: 4, shortfall: "cpu=2"},
		"a pod on no known node": {nodes: pair, pods: []Pod{replica("db", 0, "z", "cpu=3")}, needs: shapeOf("cpu=4"), fits: 2, shortfall: "cpu=4"},
		"a huge request":         {nodes: pair, needs: shapeOf("cpu=1e30 memory=7Ei"), shortfall: "cpu=1125899906838624m"},
		"a huge node":            {nodes: []Node{readyNode("a", "cpu=1e30 memory=7Ei pods=1e18")}, needs: shapeOf("cpu=1n memory=1"), fits: 1000},
		"only open nodes":        {nodes: mixed, needs: shapeOf("cpu=1"), fits: 11, shortfall: "cpu=1"},
		"a toleration": {
			nodes: mixed, needs: NewShape(v1alpha1.Requirements{Requests: one, Tolerations: []corev1.Toleration{{Key: "dedicated", Operator: corev1.TolerationOpExists}}}),
			fits: 15, shortfall: "cpu=1",
		},
		"a selector":       {nodes: mixed, needs: NewShape(v1alpha1.Requirements{Requests: one, NodeSelector: map[string]string{"disk": "ssd"}}), fits: 2, shortfall: "cpu=1"},
		"an affinity":      {nodes: mixed, needs: NewShape(v1alpha1.Requirements{Requests: one, NodeAffinity: notSSD}), fits: 9, shortfall: "cpu=1"},
		"no node selected": {nodes: mixed, needs: NewShape(v1alpha1.Requirements{Requests: one, NodeSelector: map[string]string{"disk": "tape"}})},
	} {
		m := newMember(e.nodes...)
		m.ReplacePods(e.pods)
		room, shortfall := m.roomFor("web", e.needs), ""
		if lack := room.Shortfall; lack.Resource != "" {
			shortfall = fmt.Sprintf("%s=%s", lack.Resource, &lack.Amount)
		}
		if room.Fits != e.fits || shortfall != e.shortfall {
			t.Errorf("%s: %d fit, short of %q; want %d and %q", name, room.Fits, shortfall, e.fits, e.shortfall)
		}
	}
}

func TestHeadroom(t *testing.T) {
	m := newMember(readyNode("a", "cpu=10 memory=10Gi"))
	m.ReplacePods([]Pod{replica("db", 0, "a", "cpu=3 memory=9Gi"), replica("web", 0, "a", "cpu=1")})
	m.claim("cache", shapeOf("cpu=2"), 1)
	if room := m.roomFor("web", shapeOf("cpu=1")); room.Fits != 5 || room.Comfortable != 3 || room.Utilization != .5 {
		t.Errorf("got %+v; want 5 to fit, 3 in comfort, at half full", room)
	}
}

func TestAReservationLivesUntilItsPodShows(t *testing.T) {
	m, unit := newMember(readyNode("a", "cpu=4"), readyNode("b", "cpu=4")), shapeOf("cpu=1")
	leaving := replica("web", 0, "b", "cpu=2")
	leaving.terminating = true
	for _, step := range []struct {
		name string
		do   func()
		left int32
	}{
		{"decided", func() { m.claim("web", shapeOf("cpu=2"), 2) }, 4},
		{"one pod shows", func() { m.SetPod(replica("web", 0, "b", "cpu=2")) }, 4},
		{"the other shows on the same node", func() { m.SetPod(replica("web", 1, "b", "cpu=2")) }, 4},
		{"one terminates, and its successor needs room", func() { m.SetPod(leaving) }, 2},
		{"it is gone", func() { m.RemovePod(leaving) }, 4},
		{"a larger revision is charged beside the old pod", func() { m.claim("web", shapeOf("cpu=3"), 1) }, 3},
		{"released, while the pod lives", func() { m.ledger.Set(keyOf("web"), Claim{}) }, 6},
	} {
		step.do()
		if got := m.roomFor("db", unit).Fits; got != step.left {
			t.Fatalf("%s: room for %d, want %d", step.name, got, step.left)
		}
	}
}

func TestReservationsFragmentNodes(t *testing.T) {
	m, large := newMember(readyNode("a", "cpu=4"), readyNode("b", "cpu=4")), shapeOf("cpu=3")
	m.claim("web", shapeOf("cpu=2"), 2)
	if got := m.roomFor("db", large).Fits; got != 0 {
		t.Errorf("room for %d beside replicas that will be spread", got)
	}
	if got := m.roomFor("web", large).Fits; got != 2 {
		t.Errorf("room for %d in place of its own reservation, want 2", got)
	}
}

func TestClaimsOutliveAConnection(t *testing.T) {
	m, unit := newMember(readyNode("a", "cpu=4")), shapeOf("cpu=1")
	first := m.Table
	m.ledger.Detach("m", first)
	if _, known := m.ledger.Room("m", keyOf("db"), deployment("db"), unit, 1); known {
		t.Error("the room of a detached member is known")
	}
	m.claim("web", unit, 3)
	m.Table = NewTable()
	m.SetNode(readyNode("a", "cpu=4"))
	m.ledger.Attach("m", m.Table)
	m.ledger.Detach("m", first)
	if got := m.roomFor("db", unit).Fits; got != 1 {
		t.Errorf("room for %d, want 1", got)
	}
}

func TestListenersHearOfFreedRoom(t *testing.T) {
	m, pod := newMember(readyNode("a", "cpu=4")), replica("db", 0, "a", "cpu=1")
	var heard []bool
	m.ledger.OnChange(func(_ string, freed bool) { heard = append(heard, freed) })
	m.SetPod(pod)
	m.SetNode(readyNode("a", "cpu=4")) // A heartbeat, of which they hear nothing.
	m.claim("web", shapeOf("cpu=1"), 2)
	m.claim("web", shapeOf("cpu=1"), 1)
	m.SetNode(readyNode("b", "cpu=4"))
	m.RemovePod(pod)
	if want := []bool{false, false, true, true, true}; !slices.Equal(heard, want) {
		t.Errorf("heard %v, want %v", heard, want)
	}
}
