package rebalance_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	. "github.com/atoll-fleet/atoll/internal/rebalance" //nolint:revive // The tables name its types on every line.
)

// generate draws a cluster that is nearly full. pick returns a number below its argument.
func generate(pick func(int) int, nodes, workloads int) *world {
	w := newWorld(make([]Amounts, nodes)...)
	w.policy.StepPercent = []int64{10, 10, 25, 100}[pick(4)]
	w.Relocate = func(_ *Workload, replicas int32) map[string]int32 { return map[string]int32{"ohio": replicas} }
	quota := float64(pick(3) * 500)
	draw := func() (request, usage Amounts) {
		request = Amounts{CPU: int64(50 + 50*pick(40)), Memory: int64(64+64*pick(32)) * mi}
		for r := range usage {
			usage[r] = request[r] * []int64{5, 30, 60, 85, 100, 140}[pick(6)] / 100
		}
		return request, usage
	}
	for i := range workloads {
		on := make([]int, 1+pick(3))
		for i := range on {
			on[i] = pick(nodes)
		}
		request, usage := draw()
		workload := w.add(fmt.Sprint("w", i), request, usage, on...)
		if pick(3) == 0 {
			request, usage = draw()
			if c := addContainer(workload, "other", request, usage); pick(2) == 0 {
				c.Declared = Amounts{}
			}
		}
		workload.Priority, workload.Movable = int32(pick(3)), pick(8) == 0
		style := pick(4)
		for i, c := range workload.Containers {
			if style < 2 {
				workload.Containers[i].Limit, workload.Guaranteed = c.Request.Plus(int64(style), Amounts{CPU: 200, Memory: 256 * mi}), style == 0
			}
		}
		switch pick(8) {
		case 0:
			workload.Autoscaler = &Autoscaler{Targets: []Target{{Resource: CPU, Percent: 60}}}
		case 1:
			workload.Autoscaler = atMax(60)
		case 2:
			workload.Ranges = []corev1.LimitRangeItem{{Type: corev1.LimitTypeContainer, Min: list("cpu", "50m"), Max: list("cpu", "2200m")}}
		case 3:
			workload.Allowances = []Allowance{{Name: "cpu", Left: quota, Per: [2]float64{CPU: 1}}}
		case 4:
			workload.Usage.OOMKilled = true
		case 5:
			workload.Usage.Breached = []string{"latency"}
		case 6:
			workload.Unschedulable, workload.UnschedulableSince = 1, longAgo
		}
	}
	free := w.free()
	for i := range w.nodes {
		w.nodes[i] = Amounts{CPU: int64(100 * pick(4)), Memory: int64(128*pick(4)) * mi}.Plus(-1, free[node(i)])
	}
	return w
}

func drawWorld(t *rapid.T) *world {
	pick := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "choice") }
	return generate(pick, 1+pick(4), 2+pick(10))
}

func (w *world) total() (sum Amounts) {
	for _, workload := range w.Workloads {
		sum = sum.Plus(int64(workload.Replicas), workload.Footprint)
	}
	return sum
}

// breach names a rule that the world breaks after a step, judged without the planner's help.
func (w *world) breach(t v1alpha1.Transfer, step int32) string {
	for name, free := range w.free() {
		if !free.Covers(Amounts{}) {
			return name + " is over-committed"
		}
	}
	for i, party := range t.Parties() {
		workload := w.Find(party.WorkloadReference)
		switch {
		case i > 0 && workload.Priority > w.Find(t.Receiver.WorkloadReference).Priority:
			return "a higher priority gives"
		case i > 0 && (workload.Usage.OOMKilled || workload.Unschedulable > 0 || len(workload.Usage.Breached) > 0):
			return "a troubled workload gives"
		case slices.ContainsFunc(workload.Allowances, func(a Allowance) bool { return a.Left < 0 }):
			return "a quota is passed"
		case !workload.Guaranteed && !slices.ContainsFunc(workload.Containers, func(c Container) bool { return c.Request != c.Limit }):
			return "a QoS class has changed"
		}
		for _, change := range party.Changes {
			if what := w.breachBy(workload, change, step, i > 0); what != "" {
				return party.Name + ": " + what
			}
		}
	}
	return ""
}

func (w *world) breachBy(workload *Workload, change v1alpha1.RequestChange, step int32, donor bool) string {
	r, c := ResourceOf(change.Resource), workload.Containers[change.Position]
	before, now := r.Amount(change.After(step-1)), c.Request[r]
	var podUsage int64
	for _, used := range workload.Usage.Containers {
		podUsage += used.Series[r].Peak
	}
	switch {
	case c.Declared[r] == 0:
		return "an injected container is changed"
	case max(now-before, before-now)*100 > before*w.policy.StepPercent:
		return "the step is too large"
	case donor != (now <= before) && now != before:
		return "it moves the wrong way"
	case c.Limit[r] > 0 && now > c.Limit[r], workload.Guaranteed && now != c.Limit[r]:
		return "the request is at odds with the limit"
	case r == CPU && len(workload.Ranges) > 0 && (now < 50 || now > 2200):
		return "a LimitRange is broken"
	case donor && (now < w.policy.Minimums[r] || now*100 < workload.Usage.Containers[c.Name].Series[r].Peak*115):
		return "it keeps too little"
	case donor && r == CPU && workload.Autoscaler != nil && podUsage*100 > workload.Footprint[r]*60:
		return "its HPA would scale out"
	}
	return ""
}

// round plans, and carries out every transfer under the rules. It returns how many there were.
func (w *world) round(t *rapid.T) int {
	transfers := Plan(w.look()).Transfers
	for _, transfer := range transfers {
		before := w.total()
		err := w.carryOut(transfer, func(step int32) {
			if !before.Covers(w.total()) {
				t.Fatalf("step %d of %s raises the total from %v to %v", step, describe(transfers), before, w.total())
			}
			if what := w.breach(transfer, step); what != "" {
				t.Fatalf("after step %d of %s: %s", step, describe(transfers), what)
			}
		})
		if err != nil {
			t.Fatalf("%s: %v", describe(transfers), err)
		}
		receiver := w.Find(transfer.Receiver.WorkloadReference)
		for _, seat := range transfer.Seats {
			if !w.free()[seat.Node].Covers(receiver.Footprint) {
				t.Fatalf("%s leaves no room on %s", describe(transfers), seat.Node)
			}
			receiver.Pods = append(receiver.Pods, Pod{Name: "new", Node: seat.Node})
			receiver.Replicas, receiver.Unschedulable = receiver.Replicas+1, receiver.Unschedulable-1
		}
	}
	return len(transfers)
}

func TestNoStepRaisesTheTotalOrBreaksARule(t *testing.T) {
	transfers := 0
	rapid.Check(t, func(t *rapid.T) { transfers += drawWorld(t).round(t) })
	if transfers < 200 {
		t.Errorf("only %d transfers were drawn", transfers)
	}
}

// Nothing here tells the planner what it has done before: its thresholds alone must bring it to rest.
func TestSteadyLoadReachesAFixedPoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		for rounds := 0; w.round(t) > 0; rounds++ {
			if w.Now = w.Now.Add(1000 * time.Hour); rounds == 60 {
				t.Fatalf("it has not come to rest: %s", describe(Plan(w.look()).Transfers))
			}
		}
	})
}

func BenchmarkPass(b *testing.B) {
	for _, method := range []v1alpha1.ResizeMethod{v1alpha1.ResizeInPlace, v1alpha1.ResizeByRollout} {
		b.Run(fmt.Sprint("5000 workloads/", method), func(b *testing.B) {
			w := generate(rand.New(rand.NewPCG(1, 1)).IntN, 500, 5000)
			for _, workload := range w.Workloads {
				workload.InPlace, workload.Update = method == v1alpha1.ResizeInPlace, Update(workload.Priority)
			}
			cluster, transfers := w.look(), 0
			for b.Loop() {
				transfers = len(Plan(cluster).Transfers)
			}
			b.ReportMetric(float64(transfers), "transfers")
		})
	}
}
