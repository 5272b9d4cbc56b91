package view

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// A Member is a cluster at a glance.
type Member struct {
	Name    string `json:"name"`
	Region  string `json:"region"`
	Tone    Tone   `json:"tone"`
	Healthy bool   `json:"healthy"`
	status.State
	// Stale says that the gauges are only the last that were seen.
	Stale    bool    `json:"stale"`
	Cordoned bool    `json:"cordoned"`
	Drained  bool    `json:"drained"`
	Nodes    int32   `json:"nodes"`
	Strays   int32   `json:"strays"`
	Gauges   []Gauge `json:"gauges"`
}

// A Gauge is the room of one resource, in cores, bytes or units.
type Gauge struct {
	Resource  string  `json:"resource"`
	Capacity  float64 `json:"capacity"`
	Requested float64 `json:"requested"`
	// Used is nil if it is not known.
	Used *float64 `json:"used,omitempty"`
}

func newMember(c status.Cluster) Member {
	tainted := func(key string) bool {
		return slices.ContainsFunc(c.Taints, func(t v1alpha1.Taint) bool { return t.Key == key })
	}
	m := Member{
		Name: c.Name, Region: c.Region, Tone: Good, Healthy: c.Healthy, State: c.State, Stale: c.Stale, Nodes: c.ReadyNodes, Strays: c.StrayCount,
		Cordoned: tainted(v1alpha1.CordonedTaint), Drained: tainted(v1alpha1.DrainedTaint), Gauges: gauges(c.Capacity, c.Allocated),
	}
	if !c.Healthy {
		m.Tone = Bad
	} else if c.Stale {
		m.Tone = Warn
	}
	return m
}

// gauges has CPU and memory, and then whatever else is requested or is a device.
func gauges(room, requested corev1.ResourceList) []Gauge {
	names := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}
	for _, name := range slices.Sorted(maps.Keys(room)) {
		if q := requested[name]; !slices.Contains(names, name) && name != corev1.ResourcePods && (!q.IsZero() || isDevice(name)) {
			names = append(names, name)
		}
	}
	return mapped(filtered(names, func(name corev1.ResourceName) bool { return amount(room[name]) > 0 }), func(name corev1.ResourceName) Gauge {
		return Gauge{Resource: string(name), Capacity: amount(room[name]), Requested: amount(requested[name])}
	})
}

func isDevice(name corev1.ResourceName) bool { return slices.Contains([]byte(name), '/') }

func amount(q resource.Quantity) float64 { return q.AsApproximateFloat64() }

func (m *Member) use(used corev1.ResourceList) {
	for i, g := range m.Gauges {
		if q, known := used[corev1.ResourceName(g.Resource)]; known && !m.Stale {
			m.Gauges[i].Used = new(amount(q))
		}
	}
}

// Cluster is one member's page.
type Cluster struct {
	Member     Member             `json:"member"`
	Version    string             `json:"version"`
	Labels     map[string]string  `json:"labels"`
	Taints     []v1alpha1.Taint   `json:"taints"`
	Conditions []metav1.Condition `json:"conditions"`
	Nodes      Answer[List[Node]] `json:"nodes"`
	// Workloads have only this member's placement.
	Workloads    List[*Row] `json:"workloads"`
	WorkloadsGap *Gap       `json:"workloadsGap,omitempty"`
	Events       []Moment   `json:"events"`
	EventsGap    *Gap       `json:"eventsGap,omitempty"`
}

// A Node is one of a member's.
type Node struct {
	Name     string   `json:"name"`
	Ready    bool     `json:"ready"`
	Cordoned bool     `json:"cordoned"`
	Taints   []string `json:"taints"`
	Pods     int      `json:"pods"`
	Gauges   []Gauge  `json:"gauges"`
}

// Cluster returns a member's page.
func (s *State) Cluster(name string, query url.Values, taken Answer[snapshot.Snapshot]) (*Cluster, *Gap) {
	at := slices.IndexFunc(s.clusters, func(c status.Cluster) bool { return c.Name == name })
	if gap := s.forbidden(fleet.Clusters); gap != nil {
		return nil, gap
	} else if at < 0 {
		return nil, &Gap{GapMissing, fmt.Sprintf("the fleet has no cluster %q", name)}
	}
	r := s.hub.Cluster(name)
	c := &Cluster{
		Member: newMember(s.clusters[at]), Version: r.Status.KubernetesVersion, Labels: r.SelectorLabels(),
		Taints: listOf(r.Spec.Taints), Conditions: listOf(r.Status.Conditions), Nodes: Answer[List[Node]]{Gap: taken.Gap},
		Workloads: paged(filtered(s.rows, func(r *Row) bool { return r.prominent() && r.runsIn(name) }), query, "page"),
		Events:    s.momentsOf(clusterObject(name)), EventsGap: s.clusterEventsGap(),
		WorkloadsGap: cmp.Or(s.forbidden(fleet.Bindings), s.narrowed("what else runs here")),
	}
	for i, row := range c.Workloads.Items {
		c.Workloads.Items[i] = new(*row)
		c.Workloads.Items[i].Placements = filtered(row.Placements, func(p v1alpha1.PlacementStatus) bool { return p.ClusterName == name })
	}
	if taken.Value == nil {
		return c, nil
	}
	c.Nodes.Gap = &Gap{GapMissing, "its nodes are not known while the manager cannot watch it"}
	for _, m := range taken.Value.Members {
		if m.Name == name && m.Inventory != nil {
			c.Nodes = Answer[List[Node]]{Value: new(paged(nodes(m.Inventory), query, "nodes"))}
		}
		if m.Name == name && m.Rebalancing != nil {
			c.Member.use(m.Rebalancing.Used)
		}
	}
	return c, nil
}

func nodes(inventory *capacity.Inventory) []Node {
	requested, pods := map[string]corev1.ResourceList{}, map[string]int{}
	for _, group := range inventory.PodGroups {
		for _, pod := range group.Pods {
			if pods[pod.Node]++; requested[pod.Node] == nil {
				requested[pod.Node] = corev1.ResourceList{}
			}
			for name, q := range group.Requests {
				sum := requested[pod.Node][name]
				sum.Add(q)
				requested[pod.Node][name] = sum
			}
		}
	}
	return mapped(inventory.Nodes, func(n capacity.NodeRecord) Node {
		return Node{
			Name: n.Name, Ready: !n.NotReady, Cordoned: n.Cordoned, Pods: pods[n.Name], Gauges: gauges(n.Allocatable, requested[n.Name]),
			Taints: mapped(n.Taints, func(t corev1.Taint) string { return t.ToString() }),
		}
	})
}
