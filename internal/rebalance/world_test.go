package rebalance_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	. "github.com/atoll-fleet/atoll/internal/rebalance" //nolint:revive // The tables name its types on every line.
	"github.com/atoll-fleet/atoll/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Run(m, 1000) }

const (
	mi = 1 << 20
	gi = 1 << 30
)

var (
	start   = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	longAgo = start.Add(-time.Hour)
)

// world is a cluster that transfers can be carried out on.
type world struct {
	Cluster
	policy *Policy
	// nodes has each one's allocatable.
	nodes []Amounts
}

func newWorld(nodes ...Amounts) *world {
	w := &world{Cluster: Cluster{Name: "paris", Now: start}, policy: NewPolicy("default", &v1alpha1.RebalancePolicySpec{}), nodes: nodes}
	w.Relocate = func(*Workload, int32) map[string]int32 { return nil }
	return w
}

func cpus(count float64) Amounts { return Amounts{CPU: int64(count * 1000), Memory: 64 * gi} }

func node(i int) string { return fmt.Sprint("node-", i) }

// add runs a workload of one container, with a pod on each of some nodes.
func (w *world) add(name string, request, usage Amounts, on ...int) *Workload {
	workload := &Workload{
		WorkloadReference: v1alpha1.WorkloadReference{Kind: "Deployment", Namespace: "shop", Name: name},
		Policy:            w.policy, Replicas: int32(len(on)), InPlace: true, Shape: capacity.NewShape(v1alpha1.Requirements{}),
		Usage: &Usage{Containers: map[string]ContainerUsage{}},
	}
	for i, n := range on {
		workload.Pods = append(workload.Pods, Pod{Name: fmt.Sprint(name, "-", i), Node: node(n)})
	}
	addContainer(workload, "main", request, usage)
	w.Workloads = append(w.Workloads, workload)
	return workload
}

func addContainer(w *Workload, name string, request, usage Amounts) *Container {
	w.Containers = append(w.Containers, Container{Name: name, Position: int32(len(w.Containers)), Request: request, Declared: request})
	w.Footprint = w.Footprint.Plus(1, request)
	var used ContainerUsage
	for r, amount := range usage {
		used.Series[r] = Series{Coverage: 1, P95: amount, Peak: amount, Recent: true, Lowest: amount, Median: amount, Latest: amount}
	}
	w.Usage.Containers[name] = used
	return &w.Containers[len(w.Containers)-1]
}

func editUsage(w *Workload, edit func(*ContainerUsage)) {
	used := w.Usage.Containers["main"]
	edit(&used)
	w.Usage.Containers["main"] = used
}

func atMax(percent int32) *Autoscaler {
	return &Autoscaler{AtMaxSince: longAgo, Pressed: true, Targets: []Target{{Resource: CPU, Percent: percent}}}
}

// free returns the room on each node, counted afresh from the pods.
func (w *world) free() map[string]Amounts {
	free := map[string]Amounts{}
	for i, allocatable := range w.nodes {
		free[node(i)] = allocatable
	}
	for _, workload := range w.Workloads {
		for _, p := range workload.Pods {
			free[p.Node] = free[p.Node].Plus(-1, workload.Footprint)
		}
	}
	return free
}

// look brings the nodes up to date, by way of the real ledger.
func (w *world) look() *Cluster {
	slices.SortFunc(w.Workloads, func(a, b *Workload) int { return Compare(a.WorkloadReference, b.WorkloadReference) })
	var inventory capacity.Inventory
	for i, allocatable := range w.nodes {
		list := allocatable.List()
		list[corev1.ResourcePods] = resource.MustParse("110")
		inventory.Nodes = append(inventory.Nodes, capacity.NodeRecord{Name: node(i), Labels: map[string]string{corev1.LabelHostname: node(i)}, Allocatable: list})
	}
	for _, workload := range w.Workloads {
		group := capacity.PodGroup{Requests: workload.Footprint.List()}
		for _, p := range workload.Pods {
			group.Pods = append(group.Pods, capacity.PodRecord{Node: p.Node})
		}
		inventory.PodGroups = append(inventory.PodGroups, group)
	}
	table, err := capacity.Restore(inventory)
	if err != nil {
		panic(err)
	}
	w.Nodes = table.Vacancies()
	return &w.Cluster
}

// give makes one step of a party's.
func (w *world) give(party v1alpha1.Party, step int32) {
	workload := w.Find(party.WorkloadReference)
	for _, change := range party.Changes {
		r, c := ResourceOf(change.Resource), &workload.Containers[change.Position]
		delta := r.Amount(change.After(step)) - c.Request[r]
		c.Request[r], workload.Footprint[r] = c.Request[r]+delta, workload.Footprint[r]+delta
		if change.WithLimit {
			c.Limit[r] = c.Request[r]
		}
		for _, other := range w.Workloads {
			for i, a := range other.Allowances {
				if at := slices.IndexFunc(workload.Allowances, func(own Allowance) bool { return own.Name == a.Name }); at >= 0 && (change.WithLimit || !a.OfLimits) {
					other.Allowances[i].Left -= workload.Allowances[at].Per[r] * float64(delta*int64(workload.Replicas))
				}
			}
		}
	}
	if party.Departure != nil && step == 1 {
		workload.Pods = slices.DeleteFunc(workload.Pods, func(p Pod) bool { return slices.Contains(party.Departure.Pods, p.Name) })
		workload.Replicas = int32(len(workload.Pods))
	}
}

// carryOut makes every step, with the checks that the controller makes.
func (w *world) carryOut(t v1alpha1.Transfer, afterEach func(step int32)) error {
	for step := int32(1); step <= t.Steps; step++ {
		if o := w.look().Check(&t, step, nil); o.Holds() {
			return fmt.Errorf("before step %d: %s", step, o)
		}
		for _, donor := range t.Donors {
			w.give(donor, step)
		}
		if o := w.look().Confirm(&t, step, nil); o.Holds() {
			return fmt.Errorf("within step %d: %s", step, o)
		}
		w.give(t.Receiver, step)
		afterEach(step)
	}
	return nil
}

// describe writes each transfer's end, the receiver first.
func describe(transfers []v1alpha1.Transfer) string {
	var parts []string
	for _, t := range transfers {
		for _, party := range t.Parties() {
			for _, c := range party.Changes {
				r := ResourceOf(c.Resource)
				parts = append(parts, strings.TrimSuffix(party.Name+"."+c.Container, ".main")+"="+r.Format(r.Amount(c.After(t.Steps))))
			}
			if party.Departure != nil {
				parts = append(parts, fmt.Sprint(party.Departure.Pods, " leave"))
			}
		}
		for _, seat := range t.Seats {
			parts = append(parts, "seat on "+seat.Node)
		}
	}
	return strings.Join(parts, " ")
}

func reasonOf(out Outcome, name string) string {
	f := out.Findings[slices.IndexFunc(out.Findings, func(f Finding) bool { return f.Name == name })]
	return f.Reason.Code + ": " + f.Reason.Message
}
