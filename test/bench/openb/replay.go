package main

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

const namespace = "trace"

// cluster stands in for a member and its kube-scheduler. It shares no code with the ledger, which it is to judge.
type cluster struct {
	name              string
	allocatable, free []size
	table             *capacity.Table
}

// bind puts a pod on the node that it leaves emptiest in CPU and memory, as kube-scheduler does by default.
func (c *cluster) bind(pod size) (node int, bound bool) {
	best := -1.0
	for i, free := range c.free {
		left := free.plus(pod, -1)
		score := float64(left[0])/float64(max(1, c.allocatable[i][0])) + float64(left[1])/float64(max(1, c.allocatable[i][1]))
		if free.holds(pod) && score > best {
			node, best, bound = i, score, true
		}
	}
	if bound {
		c.free[node] = c.free[node].plus(pod, -1)
	}
	return node, bound
}

// A method is what the ledger is shown of a cluster's nodes, and on which of those a pod then appears.
type method struct {
	name  string
	shown func(nodes []size) []size
	row   func(node int) int
}

var methods = []method{
	{"Atoll, node by node", func(nodes []size) []size { return nodes }, func(node int) int { return node }},
	{"cluster totals", asOneNode, func(int) int { return 0 }},
}

func asOneNode(nodes []size) []size {
	var total size
	for _, n := range nodes {
		total = total.plus(n, 1)
	}
	return []size{total}
}

// outcome counts what became of the pods.
type outcome struct {
	// placed were given to a cluster, and of those the stuck fit on none of its nodes.
	placed, stuck int
	// waiting were given to none, and of those the overlooked would have fitted on some node.
	waiting, overlooked int
}

// replay places the pods in their order, each as a workload of one replica. None ever leaves.
func replay(nodes, pods []size, count int, m method, rules *placement.Rules) (o outcome) {
	ledger, clusters := capacity.NewLedger(), map[string]*cluster{}
	fleet := make([]placement.Cluster, count)
	for i := range fleet {
		own := nodes[i*len(nodes)/count : (i+1)*len(nodes)/count]
		c := &cluster{name: fmt.Sprint("cluster-", i), allocatable: own, free: slices.Clone(own), table: capacity.NewTable()}
		for row, n := range m.shown(own) {
			c.table.SetNode(capacity.TrimNode(sandbox.Node(nodeName(row), n.list())))
		}
		ledger.Attach(c.name, c.table)
		fleet[i].Name, clusters[c.name] = c.name, c
	}

	for i, pod := range pods {
		key := types.NamespacedName{Namespace: namespace, Name: fmt.Sprint("pod-", i)}
		owner, shape := capacity.Owner{Kind: "Pod", Namespace: namespace, Name: key.Name}, capacity.NewShape(v1alpha1.Requirements{Requests: pod.list()})
		for i := range fleet {
			fleet[i].Room, _ = ledger.Room(fleet[i].Name, key, owner, shape, 1)
		}
		plan := placement.Place(fleet, placement.Demand{Key: key.String(), Namespace: namespace, Replicas: 1, Rules: rules})
		if len(plan.Shares) == 0 {
			if o.waiting++; fitsAnywhere(clusters, pod) {
				o.overlooked++
			}
		}
		for name := range plan.Shares {
			o.placed++
			node, bound := clusters[name].bind(pod)
			if !bound {
				o.stuck++
				continue
			}
			clusters[name].table.SetPod(capacity.TrimPod(&corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: key.Name},
				Spec:       corev1.PodSpec{NodeName: nodeName(m.row(node)), Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: pod.list()}}}},
			}))
		}
	}
	return o
}

func nodeName(row int) string { return fmt.Sprint("node-", row) }

func fitsAnywhere(clusters map[string]*cluster, pod size) bool {
	for _, c := range clusters {
		if slices.ContainsFunc(c.free, func(free size) bool { return free.holds(pod) }) {
			return true
		}
	}
	return false
}
