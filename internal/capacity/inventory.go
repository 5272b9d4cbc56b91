package capacity

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// Inventory is all that a table has seen of its member. Its JSON is stored in
// snapshots, so fields may be added but never changed.
//
// It holds nothing that comes from the hub. A restored table gets its ceiling
// from the registration, by Table.SetCeiling, and its reservations from the
// bindings, by Ledger.Attach and Ledger.Set.
type Inventory struct {
	Nodes          []NodeRecord       `json:"nodes,omitempty"`
	PodGroups      []PodGroup         `json:"podGroups,omitempty"`
	Quotas         []Quota            `json:"quotas,omitempty"`
	LimitRanges    []LimitRange       `json:"limitRanges,omitempty"`
	RuntimeClasses []RuntimeClass     `json:"runtimeClasses,omitempty"`
	Budgets        []DisruptionBudget `json:"budgets,omitempty"`
	// BudgetsUnknown is set if the member's could not be read.
	BudgetsUnknown bool `json:"budgetsUnknown,omitempty"`
}

// NodeRecord is a node in an inventory.
type NodeRecord struct {
	Name        string              `json:"name"`
	Labels      map[string]string   `json:"labels,omitempty"`
	Taints      []corev1.Taint      `json:"taints,omitempty"`
	Allocatable corev1.ResourceList `json:"allocatable,omitempty"`
	NotReady    bool                `json:"notReady,omitempty"`
	Cordoned    bool                `json:"cordoned,omitempty"`
}

// PodGroup is the like pods of one owner.
type PodGroup struct {
	// Owner is zero in an anonymous group.
	Owner Owner `json:"owner,omitzero"`
	// Requests and Limits are those of each pod.
	Requests corev1.ResourceList `json:"requests,omitempty"`
	Limits   corev1.ResourceList `json:"limits,omitempty"`
	Scope    Scope               `json:"scope,omitzero"`
	Pods     []PodRecord         `json:"pods"`
}

// PodRecord is a pod in an inventory.
type PodRecord struct {
	Name string    `json:"name,omitempty"`
	UID  types.UID `json:"uid,omitempty"`
	// Node is empty until the pod is bound.
	Node      string              `json:"node,omitempty"`
	HostPorts []v1alpha1.HostPort `json:"hostPorts,omitempty"`
	// GoneBy is when a terminating pod's grace ends.
	GoneBy        *metav1.Time   `json:"goneBy,omitempty"`
	Unschedulable *Unschedulable `json:"unschedulable,omitempty"`
}

// Inventory returns what is known of a member, in a fixed order, or false while it has no table.
func (l *Ledger) Inventory(cluster string) (inv Inventory, known bool) {
	t := l.table(cluster)
	if t == nil {
		return inv, false
	}
	t.mu.Lock()
	inv = Inventory{
		Quotas: t.Quotas.all(), LimitRanges: t.LimitRanges.all(), RuntimeClasses: t.RuntimeClasses.all(),
		Budgets: t.Budgets.all(), BudgetsUnknown: t.budgetsUnknown,
	}
	t.arrange()
	for _, n := range t.rows[:t.existing] {
		inv.Nodes = append(inv.Nodes, NodeRecord{
			Name: n.name, Labels: n.object.Labels, Taints: n.object.Spec.Taints, Allocatable: listOf(n.allocatable),
			NotReady: n.tier == closed, Cordoned: n.object.Spec.Unschedulable,
		})
	}
	pods := slices.Collect(maps.Values(t.pods))
	t.mu.Unlock()

	slices.SortFunc(pods, func(a, b *Pod) int {
		return cmp.Or(cmp.Compare(a.key.Namespace, b.key.Namespace), cmp.Compare(a.key.Name, b.key.Name))
	})
	groups := make([]PodGroup, len(pods))
	for i, p := range pods {
		record := PodRecord{Name: p.key.Name, UID: p.uid, Node: p.node, HostPorts: p.ports, Unschedulable: p.stuck}
		if p.terminating {
			record.GoneBy = &metav1.Time{Time: p.goneBy}
		}
		groups[i] = PodGroup{Owner: p.owner, Requests: listOf(p.requests), Limits: listOf(p.limits), Scope: p.scope, Pods: []PodRecord{record}}
		delete(groups[i].Requests, corev1.ResourcePods)
	}
	inv.PodGroups = merge(groups)
	return inv, true
}

// merge joins the groups that differ only in their pods, and orders them by the rest.
func merge(groups []PodGroup) (merged []PodGroup) {
	byKey := map[string]PodGroup{}
	for _, g := range groups {
		pods := g.Pods
		g.Pods = nil
		key, _ := json.Marshal(g) // It holds nothing that can fail.
		g.Pods = byKey[string(key)].Pods
		g.Pods = append(g.Pods, pods...)
		byKey[string(key)] = g
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		merged = append(merged, byKey[key])
	}
	return merged
}

// Anonymous returns the inventory as a tenant may see it. Of other namespaces it
// keeps only the room that their pods take: on which node, how much, which host ports and until when.
func (inv Inventory) Anonymous(visible func(namespace string) bool) Inventory {
	var own, others []PodGroup
	for _, g := range inv.PodGroups {
		if g.Owner != (Owner{}) && visible(g.Owner.Namespace) {
			own = append(own, g)
			continue
		}
		for _, p := range g.Pods {
			if p.Node != "" {
				others = append(others, PodGroup{Requests: g.Requests, Pods: []PodRecord{{Node: p.Node, HostPorts: p.HostPorts, GoneBy: p.GoneBy}}})
			}
		}
	}
	slices.SortStableFunc(others, func(a, b PodGroup) int { return cmp.Compare(a.Pods[0].Node, b.Pods[0].Node) })
	inv.PodGroups = slices.Concat(own, merge(others))
	inv.Quotas, inv.LimitRanges, inv.Budgets = within(inv.Quotas, visible), within(inv.LimitRanges, visible), within(inv.Budgets, visible)
	return inv
}

func within[T identified](items []T, visible func(namespace string) bool) (kept []T) {
	for _, item := range items {
		if visible(item.identity().Namespace) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Restore makes a table of an inventory.
func Restore(inv Inventory) (*Table, error) {
	t := NewTable()
	for _, n := range inv.Nodes {
		if n.Name == "" {
			return nil, errors.New("a node has no name")
		}
		if t.nodes[n.Name] != nil {
			return nil, fmt.Errorf("node %q is listed twice", n.Name)
		}
		t.SetNode(n.node())
	}
	for _, g := range inv.PodGroups {
		like := Pod{owner: g.Owner, load: load{requests: podAmounts(g.Requests), limits: amounts(g.Limits), scope: g.Scope}}
		for _, record := range g.Pods {
			p := like
			p.key = types.NamespacedName{Namespace: g.Owner.Namespace, Name: cmp.Or(record.Name, "#"+strconv.Itoa(len(t.pods)))}
			p.uid, p.node, p.ports, p.stuck = record.UID, record.Node, record.HostPorts, record.Unschedulable
			if record.GoneBy != nil {
				p.terminating, p.goneBy = true, record.GoneBy.Time
			}
			if t.pods[p.key] != nil {
				return nil, fmt.Errorf("pod %q is listed twice", p.key)
			}
			t.SetPod(p)
		}
	}
	t.Quotas.Replace(inv.Quotas)
	t.LimitRanges.Replace(inv.LimitRanges)
	t.RuntimeClasses.Replace(inv.RuntimeClasses)
	t.Budgets.Replace(inv.Budgets)
	t.SetBudgetsKnown(!inv.BudgetsUnknown)
	return t, nil
}
