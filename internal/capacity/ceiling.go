package capacity

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// defaultPodSlots is the kubelet's.
const defaultPodSlots = 110

// A group is the nodes that an autoscaler can still add to one node group. They
// are rows like any other, so that replicas take seats on them and spend them once.
type group struct {
	spec  v1alpha1.NodeGroup
	like  Node
	nodes []*node
}

// SetCeiling tells a table how far its member can grow: spec.capacityCeiling of the registration, which may be nil.
func (t *Table) SetCeiling(ceiling *v1alpha1.CapacityCeiling) {
	var specs []v1alpha1.NodeGroup
	if ceiling != nil {
		specs = ceiling.NodeGroups
	}
	t.update(func() bool {
		if slices.EqualFunc(t.groups, specs, func(g *group, spec v1alpha1.NodeGroup) bool { return equality.Semantic.DeepEqual(g.spec, spec) }) {
			return false
		}
		for _, g := range t.groups {
			t.resize(g, 0)
		}
		t.groups, t.arranged = nil, false
		for i, spec := range specs {
			slots := corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(defaultPodSlots, resource.DecimalSI)}
			// No real node can have such a name.
			like := NodeRecord{Name: fmt.Sprint("+", i), Labels: spec.Labels, Taints: spec.Taints, Allocatable: withDefaults(spec.Allocatable, slots)}.node()
			like.tier = planned
			t.groups = append(t.groups, &group{spec: spec, like: like})
		}
		return true
	})
}

// plan gives a group the nodes that it lacks of its maximum, beside some that exist.
func (t *Table) plan(g *group, existing []*node) {
	lacking, selector := int(g.spec.MaxNodes), labels.SelectorFromValidatedSet(g.spec.Labels)
	for _, n := range existing {
		if selector.Matches(labels.Set(n.object.Labels)) {
			lacking--
		}
	}
	t.resize(g, max(0, lacking))
}

func (t *Table) resize(g *group, size int) {
	for len(g.nodes) < size {
		n := t.node(fmt.Sprint(g.like.object.Name, "/", len(g.nodes)))
		t.become(n, g.like)
		g.nodes = append(g.nodes, n)
	}
	for _, n := range g.nodes[size:] {
		t.become(n, Node{})
		t.tidyNode(n)
	}
	g.nodes = slices.Delete(g.nodes, size, len(g.nodes))
}
