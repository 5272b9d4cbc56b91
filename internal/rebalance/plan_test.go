package rebalance_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	. "github.com/atoll-fleet/atoll/internal/rebalance" //nolint:revive // The tables name its types on every line.
)

// modelCase fills a node with an idle workload, and a busy one whose HPA is at its maximum.
func modelCase() (w *world, idle, busy *Workload) {
	w = newWorld(cpus(8))
	idle, busy = w.add("idle", Amounts{CPU: 4000}, Amounts{CPU: 300}, 0), w.add("busy", Amounts{CPU: 4000}, Amounts{CPU: 3500}, 0)
	busy.Autoscaler = atMax(70)
	return w, idle, busy
}

func TestStepsLeadBackToTheTarget(t *testing.T) {
	w, _, _ := modelCase()
	transfer := Plan(w.look()).Transfers[0]
	var steps []string
	for step := range transfer.Steps {
		steps = append(steps, fmt.Sprint(&transfer.Donors[0].Changes[0].Steps[step], "/", &transfer.Receiver.Changes[0].Steps[step]))
	}
	if got, want := strings.Join(steps, " "), "3600m/4400m 3240m/4760m 3/5"; got != want {
		t.Errorf("the steps are %s, and not %s", got, want)
	}
}

func list(name corev1.ResourceName, value string) corev1.ResourceList {
	return corev1.ResourceList{name: resource.MustParse(value)}
}

type scenario struct {
	name string
	// arrange changes the model case.
	arrange func(w *world, idle, busy *Workload)
	want    string
	// reasons are parts of those of some workloads.
	reasons map[string]string
}

func (s scenario) run(t *testing.T) {
	w, idle, busy := modelCase()
	s.arrange(w, idle, busy)
	out := Plan(w.look())
	if got := describe(out.Transfers); got != s.want {
		t.Errorf("the plan is %q, and not %q", got, s.want)
	}
	for name, want := range s.reasons {
		if got := reasonOf(out, name); !strings.Contains(got, want) {
			t.Errorf("the reason of %s is %q, without %q", name, got, want)
		}
	}
	for _, transfer := range out.Transfers {
		if o := w.look().Outdated(&transfer); o.Holds() {
			t.Errorf("the plan is out of date at once: %s", o)
		}
		if err := w.carryOut(transfer, func(int32) {}); err != nil {
			t.Error(err)
		}
		w.Find(transfer.Receiver.WorkloadReference).Unschedulable = 0
	}
	if again := Plan(w.look()).Transfers; len(again) > 0 && len(out.Transfers) > 0 && out.Transfers[0].Cause != v1alpha1.SaturationSLOBreached {
		t.Errorf("a second pass would go on: %s", describe(again))
	}
}

func runAll(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, s.run)
	}
}

func TestEachSaturationHasItsCure(t *testing.T) {
	pending := func(w *world, request Amounts) *Workload {
		waiting := w.add("waiting", request, Amounts{})
		waiting.Replicas, waiting.Unschedulable, waiting.UnschedulableSince = 1, 1, longAgo
		return waiting
	}
	runAll(t, []scenario{
		{name: "noise does not show in the request", want: "busy=5000m idle=3000m", arrange: func(_ *world, _, busy *Workload) {
			editUsage(busy, func(u *ContainerUsage) { u.Series[CPU].Median = 3517 })
		}},
		{name: "an HPA that has just reached its maximum waits", reasons: map[string]string{"busy": "UnderPressure"}, arrange: func(_ *world, _, busy *Workload) {
			busy.Autoscaler.AtMaxSince = start.Add(-time.Minute)
		}},
		{name: "so does one whose load has just come", arrange: func(_ *world, _, busy *Workload) {
			editUsage(busy, func(u *ContainerUsage) { u.Series[CPU].Lowest = 100 })
		}},
		{name: "an HPA that can still add replicas is left to it", arrange: func(_ *world, _, busy *Workload) {
			busy.Autoscaler.AtMaxSince = time.Time{}
			editUsage(busy, func(u *ContainerUsage) { u.Series[CPU].Lowest, u.Series[CPU].Median = 4000, 4000 })
		}},
		{name: "usage that presses gets its margin", want: "busy=4600m idle=3400m", arrange: func(_ *world, _, busy *Workload) {
			busy.Autoscaler = nil
			editUsage(busy, func(u *ContainerUsage) { u.Series[CPU].Lowest, u.Series[CPU].Median = 3900, 4000 })
		}},
		{name: "a breached SLO gets a fifth more", want: "busy=4800m idle=3200m", arrange: func(_ *world, _, busy *Workload) {
			busy.Autoscaler, busy.Usage.Breached = nil, []string{"latency"}
		}},
		{name: "but nothing while the request is not what it lacks", reasons: map[string]string{"idle": "would not help"}, arrange: func(_ *world, idle, busy *Workload) {
			busy.Autoscaler, idle.Usage.Breached = nil, []string{"latency"}
		}},
		{name: "throttling raises a Guaranteed pod's limit", want: "busy=4800m idle=3200m", arrange: func(_ *world, _, busy *Workload) {
			busy.Autoscaler, busy.Guaranteed, busy.Containers[0].Limit = nil, true, busy.Containers[0].Request
			editUsage(busy, func(u *ContainerUsage) { u.Throttled, u.Series[CPU].Median = 0.4, 2450 })
		}},
		{name: "and no other's", reasons: map[string]string{"busy": "needs a higher CPU limit"}, arrange: func(_ *world, _, busy *Workload) {
			busy.Autoscaler, busy.Containers[0].Limit[CPU] = nil, 4000
			editUsage(busy, func(u *ContainerUsage) { u.Throttled = 0.4 })
		}},
		{name: "pending replicas get room, and no larger pods", want: "idle=2500m seat on node-0", arrange: func(w *world, _, busy *Workload) {
			busy.Autoscaler = nil
			pending(w, Amounts{CPU: 1500}).Autoscaler = atMax(70)
		}},
		{name: "spare on four nodes seats no large pod", reasons: map[string]string{"waiting": "on no one node"}, arrange: func(w *world, _, _ *Workload) {
			w.nodes, w.Workloads = []Amounts{cpus(2), cpus(2), cpus(2), cpus(2)}, nil
			w.add("idle", Amounts{CPU: 2000}, Amounts{CPU: 1300}, 0, 1, 2, 3)
			pending(w, Amounts{CPU: 2000})
		}},
		{name: "nobody gives for a pod that no node selects", reasons: map[string]string{"waiting": "not CPU or memory"}, arrange: func(w *world, _, busy *Workload) {
			busy.Autoscaler = nil
			pending(w, Amounts{CPU: 1500}).Shape = capacity.NewShape(v1alpha1.Requirements{NodeSelector: map[string]string{"pool": "gpu"}})
		}},
	})
}

func TestDonors(t *testing.T) {
	passedOver := func(name, reason string, arrange func(idle *Workload)) scenario {
		return scenario{name: name, reasons: map[string]string{"idle": reason}, arrange: func(_ *world, idle, _ *Workload) { arrange(idle) }}
	}
	runAll(t, []scenario{
		{name: "several cover one need, none over its spare", want: "busy=6000m a=1150m c=1150m", arrange: func(w *world, _, busy *Workload) {
			w.nodes, w.Workloads = []Amounts{cpus(9.95)}, []*Workload{busy}
			editUsage(busy, func(u *ContainerUsage) { u.Series[CPU].Median = 4200 })
			for name, spare := range map[string]int64{"a": 1000, "b": 500, "c": 1000} {
				w.add(name, Amounts{CPU: 1150 + spare}, Amounts{CPU: 1000}, 0)
			}
		}},
		{name: "they are counted in request times replicas", want: "busy=4500m idle=3000m", arrange: func(w *world, _, busy *Workload) {
			w.nodes, busy.Pods, busy.Replicas = []Amounts{cpus(16)}, append(busy.Pods, Pod{Name: "second", Node: node(0)}), 2
			w.policy.Minimums[CPU] = 3000
		}},
		{name: "one on the receiver's full node is asked before a richer one", want: "busy=5000m idle=3000m", arrange: func(w *world, _, _ *Workload) {
			w.nodes = append(w.nodes, cpus(8))
			w.add("rich", Amounts{CPU: 8000}, Amounts{CPU: 100}, 1)
		}},
		{name: "the less urgent is asked first", want: "busy=5000m batch=1000m", arrange: func(w *world, _, _ *Workload) {
			w.nodes = []Amounts{cpus(10)}
			w.add("batch", Amounts{CPU: 2000}, Amounts{CPU: 100}, 0).Priority = -1
		}},
		{name: "a more urgent one never", reasons: map[string]string{"busy": "NoRoom"}, arrange: func(_ *world, idle, _ *Workload) { idle.Priority = 1 }},
		{name: "memory keeps its peak", want: "busy=1208Mi idle=1840Mi", arrange: func(w *world, _, _ *Workload) {
			w.Workloads = nil
			w.add("busy", Amounts{Memory: 1000 * mi}, Amounts{Memory: 1100 * mi}, 0)
			editUsage(w.add("idle", Amounts{Memory: 2 * gi}, Amounts{Memory: 100 * mi}, 0), func(u *ContainerUsage) { u.Series[Memory].Peak = 1600 * mi })
		}},
		passedOver("with too little history", "ShortHistory: container main has samples for 50% of the last 168h", func(idle *Workload) {
			editUsage(idle, func(u *ContainerUsage) { u.Series[CPU].Coverage = 0.5 })
		}),
		passedOver("without metrics", "NoMetrics", func(idle *Workload) { idle.Usage = nil }),
		passedOver("with an OOM kill in its history", "Unhealthy", func(idle *Workload) { idle.Usage.OOMKilled = true }),
		passedOver("that is scaling out", "UnderPressure", func(idle *Workload) { idle.Autoscaler = &Autoscaler{Pressed: true} }),
		passedOver("that has opted out", "OptedOut", func(idle *Workload) { idle.Excluded = Reason{Code: OptedOut} }),
		passedOver("in its cooldown", "CoolingDown", func(idle *Workload) { idle.Changed = start.Add(-29 * time.Minute) }),
		passedOver("that has lately received", "RecentlyGrown", func(idle *Workload) { idle.Received = start.Add(-100 * time.Hour) }),
		passedOver("with pod-level requests", "pod-level resources", func(idle *Workload) { idle.PodLevel[CPU] = true }),
		passedOver("whose init container needs it all", "an init container", func(idle *Workload) { idle.Startup[CPU] = 4000 }),
		{name: "without any, replicas leave", want: "busy=5000m [idle-0] leave", arrange: func(w *world, idle, _ *Workload) {
			editUsage(idle, func(u *ContainerUsage) { u.Series[CPU].P95 = 3400 })
			idle.Movable, w.Relocate = true, func(_ *Workload, replicas int32) map[string]int32 { return map[string]int32{"ohio": replicas} }
		}},
		{name: "a budget binds what is dearer than what is given", want: "busy=4250m idle=3750m", arrange: func(_ *world, _, busy *Workload) {
			busy.Allowances = []Allowance{{Name: "the monthly budget", Left: 500, Per: [2]float64{CPU: 2}}}
		}},
		{name: "a full quota lets requests move within its namespace", want: "busy=5000m idle=3000m", arrange: func(_ *world, idle, busy *Workload) {
			idle.Allowances, busy.Allowances = []Allowance{{Name: "cpu", Per: [2]float64{CPU: 1}}}, []Allowance{{Name: "cpu", Per: [2]float64{CPU: 1}}}
		}},
	})
}

// These have hurt users of other tools that size requests.
func TestKnownTraps(t *testing.T) {
	ranged := func(w *Workload, item corev1.LimitRangeItem) { w.Ranges = append(w.Ranges, item) }
	runAll(t, []scenario{
		{name: "a donor stays above usage over its HPA's target", want: "busy=4600m idle=3400m", arrange: func(_ *world, idle, _ *Workload) {
			idle.Autoscaler = &Autoscaler{Targets: []Target{{Resource: CPU, Percent: 50}}}
			editUsage(idle, func(u *ContainerUsage) { u.Series[CPU].Peak = 1700 })
		}},
		{name: "and is skipped at that target", reasons: map[string]string{"idle": "its HPA's target of 50%"}, arrange: func(_ *world, idle, _ *Workload) {
			idle.Autoscaler = &Autoscaler{Targets: []Target{{Resource: CPU, Percent: 50}}}
			editUsage(idle, func(u *ContainerUsage) { u.Series[CPU].Peak = 2000 })
		}},
		{name: "the whole pod must fit on its node", want: "busy=3584Mi busy.other=3584Mi idle=15360Mi", arrange: func(w *world, _, _ *Workload) {
			w.nodes, w.Workloads, w.policy.StepPercent = []Amounts{{CPU: 8000, Memory: 7 * gi}, cpus(8)}, nil, 100
			busy := w.add("busy", Amounts{Memory: 3 * gi}, Amounts{Memory: 3600 * mi}, 0)
			addContainer(busy, "other", Amounts{Memory: 3 * gi}, Amounts{Memory: 3600 * mi})
			w.add("idle", Amounts{Memory: 16 * gi}, Amounts{Memory: gi}, 1)
		}},
		{name: "rounding never passes a LimitRange", want: "busy=1099Mi idle=3997Mi", arrange: func(w *world, _, _ *Workload) {
			w.Workloads = nil
			busy := w.add("busy", Amounts{Memory: 1000 * mi}, Amounts{Memory: 1000 * mi}, 0)
			busy.Guaranteed, busy.Containers[0].Limit = true, busy.Containers[0].Request
			ranged(busy, corev1.LimitRangeItem{Type: corev1.LimitTypeContainer, Max: list("memory", fmt.Sprint(1100*mi-1))})
			w.add("idle", Amounts{Memory: 4 * gi}, Amounts{Memory: gi}, 0)
		}},
		{name: "a request stays above its limit over the ratio", want: "busy=4666m idle=3334m", arrange: func(_ *world, idle, _ *Workload) {
			idle.Containers[0].Limit[CPU] = 10000
			ranged(idle, corev1.LimitRangeItem{Type: corev1.LimitTypeContainer, MaxLimitRequestRatio: list("cpu", "3")})
		}},
		{name: "a limit that moves is held by the quota on limits", want: "busy=4300m idle=3700m", arrange: func(_ *world, _, busy *Workload) {
			busy.Guaranteed, busy.Containers[0].Limit = true, busy.Containers[0].Request
			busy.Allowances = []Allowance{{Name: "limits.cpu", Left: 300, Per: [2]float64{CPU: 1}, OfLimits: true}}
		}},
		{name: "any other limit stays, and needs no quota", want: "busy=5000m idle=3000m", arrange: func(_ *world, _, busy *Workload) {
			busy.Containers[0].Limit[CPU] = 6000
			busy.Allowances = []Allowance{{Name: "limits.cpu", Per: [2]float64{CPU: 1}, OfLimits: true}}
		}},
		{name: "what a pod's LimitRange clamps is planned once", want: "busy=4500m idle=3500m", arrange: func(w *world, _, busy *Workload) {
			w.nodes = []Amounts{cpus(9)}
			addContainer(busy, "other", Amounts{CPU: 1000}, Amounts{CPU: 700})
			ranged(busy, corev1.LimitRangeItem{Type: corev1.LimitTypePod, Max: list("cpu", "5500m")})
		}},
		{name: "what is killed before any sample never gives", reasons: map[string]string{"idle": "Unhealthy: killed"}, arrange: func(_ *world, idle, _ *Workload) {
			idle.Failure = Failure{What: "killed", Time: longAgo}
		}},
		{name: "OOM kills inflate no need, and the cap is named", reasons: map[string]string{"busy": "its memory request is capped by its limit"},
			arrange: func(w *world, _, _ *Workload) {
				w.Workloads = nil
				busy := w.add("busy", Amounts{Memory: gi}, Amounts{Memory: gi}, 0)
				busy.Containers[0].Limit[Memory], busy.Usage.OOMKilled = gi, true
				w.add("idle", Amounts{Memory: 4 * gi}, Amounts{Memory: gi}, 0)
			}},
		{name: "an injected sidecar counts, and is not changed", want: "busy=5500m idle=2500m", arrange: func(w *world, _, busy *Workload) {
			w.nodes = []Amounts{cpus(8.5)}
			addContainer(busy, "proxy", Amounts{CPU: 500}, Amounts{CPU: 700}).Declared = Amounts{}
		}},
		{name: "a Burstable pod stays short of its limits", want: "busy=4499m idle=3501m", arrange: func(_ *world, _, busy *Workload) {
			busy.Containers[0].Limit = Amounts{CPU: 4500, Memory: gi}
		}},
		{name: "nothing grows where the room would not be", reasons: map[string]string{"busy": "NoRoom: node node-0"}, arrange: func(w *world, idle, _ *Workload) {
			w.nodes, idle.Pods[0].Node = []Amounts{cpus(4), cpus(8)}, node(1)
		}},
		{name: "a donor without room to surge is not counted on", reasons: map[string]string{"idle": "NoRoomToRollOut"}, arrange: func(_ *world, idle, _ *Workload) {
			idle.InPlace = false
		}},
		{name: "nor is such a receiver grown", reasons: map[string]string{"busy": "NoRoomToRollOut"}, arrange: func(_ *world, _, busy *Workload) { busy.InPlace = false }},
		{name: "unless it may end a pod first", want: "busy=5000m idle=3000m", arrange: func(_ *world, _, busy *Workload) { busy.InPlace, busy.Update = false, Replace }},
	})
}

func TestAStepIsCheckedAgain(t *testing.T) {
	for want, change := range map[string]func(w *world, idle, busy *Workload){
		"would raise the cluster's total": func(_ *world, _, busy *Workload) { busy.Replicas = 2 },
		"is now held by its usage": func(_ *world, idle, _ *Workload) {
			editUsage(idle, func(u *ContainerUsage) { u.Series[CPU].P95 = 3200 })
		},
		"have been changed":          func(_ *world, idle, _ *Workload) { idle.Containers[0].Request[CPU] = 3900 },
		"above the receiver's":       func(_ *world, idle, _ *Workload) { idle.Priority = 1 },
		"larger than maxStepPercent": func(w *world, _, _ *Workload) { w.policy.StepPercent = 5 },
		"has too little cpu":         func(w *world, _, _ *Workload) { w.nodes = []Amounts{cpus(7.9)} },
		"it has been deleted":        func(w *world, _, _ *Workload) { w.Workloads = w.Workloads[:1] },
	} {
		w, idle, busy := modelCase()
		transfer := Plan(w.look()).Transfers[0]
		change(w, idle, busy)
		if got := w.look().Check(&transfer, 1, nil).String(); !strings.Contains(got, want) {
			t.Errorf("the objection is %q, without %q", got, want)
		}
	}
}

func TestACutThatWasNotMadeIsNotCredited(t *testing.T) {
	w, _, _ := modelCase()
	w.nodes = []Amounts{cpus(16)}
	transfer := Plan(w.look()).Transfers[0]
	if o := w.look().Confirm(&transfer, 1, nil); o.Workload.Name != "idle" {
		t.Errorf("the objection is %q", o)
	}
}

func TestAPlanReachesOnlyTheBindingsOfItsWorkloads(t *testing.T) {
	w, _, _ := modelCase()
	transfer := Plan(w.look()).Transfers[0]
	transfer.Donors[0].Source = &v1alpha1.ObjectReference{Namespace: "other", Name: "victim"}
	if o := w.look().Check(&transfer, 1, nil); !strings.Contains(o.Message, "not placed from the source") {
		t.Errorf("the objection is %q", o)
	}
}

func TestHarmToADonor(t *testing.T) {
	for want, change := range map[string]func(idle *Workload){
		"":       func(idle *Workload) { idle.Failure = Failure{What: "earlier", Time: longAgo} },
		"killed": func(idle *Workload) { idle.Failure = Failure{What: "killed", Time: start} },
		"its HPA has added replicas": func(idle *Workload) {
			idle.Replicas, idle.Autoscaler = 2, &Autoscaler{Targets: []Target{{Percent: 50}}}
		},
		"it is in breach of the SLO latency": func(idle *Workload) { idle.Usage.Breaching = []string{"latency"} },
	} {
		w, idle, _ := modelCase()
		transfer := Plan(w.look()).Transfers[0]
		w.give(transfer.Donors[0], 1)
		change(idle)
		if got := w.look().Harm(&transfer, 1, start).Message; got != want {
			t.Errorf("the harm is %q, and not %q", got, want)
		}
	}
}
