package whatif

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestSimulate(t *testing.T) {
	const urgent = "priorityClassName: high, "
	const a1First = "placementStrategy: BinPack, regionPreference: [a, b], clusterNames: [a1, b]"
	a1, full := Outage{Clusters: []string{"a1"}}, workload("batch", 4, 1, "clusterNames: [b]")
	budget := object("policy/v1", "PodDisruptionBudget", "batch", "spec: {minAvailable: 3, selector: {matchLabels: {atoll.io/workload: batch}}}")
	for _, c := range []struct {
		name     string
		hub      []string
		outage   Outage
		survives bool
		want     []string
	}{
		{"nothing there", []string{full}, a1, true, nil},
		{"failover waits", []string{workload("web", 2, 1, a1First)}, a1, true, []string{"web [Moved] [a1:2] -> [b:2] after 15s"}},
		{"for as long as it is told to", []string{workload("web", 2, 1, a1First+", failover: {after: 3h}")}, a1, true, []string{"web [Moved] [a1:2] -> [b:2] after 3h0m0s"}},
		{"a region", []string{workload("web", 3, 1, "clusterNames: [a1, a2, b]")}, Outage{Regions: []string{"a"}}, true, []string{"web [Moved] [a1:1 a2:1 b:1] -> [b:3] after 15s"}},
		{"what does not fit", []string{workload("batch", 3, 1, "clusterNames: [b]"), workload("web", 3, 1, a1First)}, a1, false, []string{
			"web [Moved Waiting] [a1:3] -> [b:1] after 15s, 2 missing: InsufficientCapacity",
		}},
		{"preemption comes later", []string{mayPreempt, full, workload("web", 2, 1, urgent+a1First)}, a1, false, []string{
			"batch [Preempted Waiting] [b:4] -> [b:2] after 2m0s, 2 in b to web, 2 missing: InsufficientCapacity", "web [Moved] [a1:2] -> [b:2] after 2m0s",
		}},
		{"and not beyond a budget", []string{mayPreempt, full, budget, workload("web", 1, 2, urgent+a1First)}, a1, false, []string{
			"web [Waiting] [a1:1] -> [], 1 missing: InsufficientCapacity",
		}},
		{"and not while most of the fleet is lost", []string{mayPreempt, full, workload("web", 1, 1, urgent+a1First)}, Outage{Clusters: []string{"a1", "a2", "c"}}, false, []string{
			"web [Waiting] [a1:1] -> [], 1 missing: InsufficientCapacity",
		}},
		{"what may not move", []string{
			policy("batch/v1", "Job", a1First), object("batch/v1", "Job", "job", "spec: {"+template("")+"}"), workload("web", 1, 1, a1First+", failover: {enabled: false}"),
		}, a1, true, []string{"web [Pinned] [a1:1] -> [], 1 missing: FailoverDisabled", "job [Pinned] [a1:1] -> [], 1 missing: Stateful"}},
		{"what is not delivered", []string{workload("web", 4, 1, "clusterNames: [a1, b]"), workload("web", 4, 1, "clusterNames: [a1, b], suspend: {delivery: true}")}, a1, true, []string{
			"web [Pinned] [a1:2 b:2] -> [b:2], 2 missing: DeliverySuspended",
		}},
		{"or not everywhere", []string{workload("web", 6, 1, "clusterNames: [a1, b, c]"), workload("web", 6, 1, "clusterNames: [a1, b, c], suspend: {deliveryTo: [b]}")}, a1, true, []string{
			"web [Moved Pinned] [a1:2 b:2 c:2] -> [b:2 c:3] after 15s, 1 missing: DeliverySuspended",
		}},
		{"a duplicate", []string{workload("web", 1, 1, "placementStrategy: Duplicate, clusterNames: [a1, b]")}, a1, true, []string{"web [LosesCopy] [a1:1 b:1] -> [b:1]"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			simulation, err := Simulate(t.Context(), fleetOf(t, nodes{"a1": {8}, "a2": {8}, "b": {4}, "c": {4}}, c.hub...), c.outage)
			must(t, err)
			assertChanges(t, simulation.Changes, c.want...)
			if simulation.Survival.Survives != c.survives || len(simulation.Notes) > 0 {
				t.Errorf("got %+v, with the notes %q", simulation.Survival, simulation.Notes)
			}
		})
	}
}

func TestAFailoverThatIsDueAnywayIsNotBlamedOnTheOutage(t *testing.T) {
	s := fleetOf(t, nodes{"a": {8}, "b": {8}, "c": {8}}, workload("web", 6, 1, ""))
	s.Members[0].Healthy, s.Members[0].Inventory, s.Members[0].Since = false, nil, metav1.NewTime(s.Time.Add(-time.Second))
	simulation, err := Simulate(t.Context(), s, Outage{Clusters: []string{"b"}})
	must(t, err)
	assertChanges(t, simulation.Changes, "web [Moved] [b:3 c:3] -> [c:6] after 15s")
	if !strings.Contains(fmt.Sprint(simulation.Notes), "not at rest") {
		t.Errorf("the notes are %q", simulation.Notes)
	}
}

func TestCapacityFindsStrandedRoomAndWhatIsMissing(t *testing.T) {
	s := fleetOf(t, nodes{"a1": {4, 4}, "a2": {4}, "b": {8}}, workload("web", 4, 3, "placementStrategy: Weighted, weights: [{clusterNames: [a1], weight: 2}, {clusterNames: [a2, b], weight: 1}]"))
	s.Members[0].Spec.Cost = &v1alpha1.Cost{Hourly: map[corev1.ResourceName]v1alpha1.Price{corev1.ResourceCPU: "0.1"}}
	c, err := Measure(t.Context(), s)
	must(t, err)
	var got []string
	for _, p := range append(c.Clusters, c.Regions...) {
		got = append(got, fmt.Sprint(p.Name, " ", p.Allocatable.Cpu(), p.Requested.Cpu(), p.Stranded.Cpu(), p.HourlyCost, p.Loss.Survives, p.Loss.Missing.Cpu()))
	}
	if diff := cmp.Diff([]string{
		"a1 8 6 2 &{0.8 0.6 0.2} false 3", "a2 4 3 1 <nil> true 0", "b 8 3 0 <nil> false 3",
		"a 12 9 3 &{0.8 0.6 0.2} false 6", "b 8 3 0 <nil> false 3",
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestExplainCountsAllTheRoom(t *testing.T) {
	s := fleetOf(t, nodes{"a": {8, 8}, "b": {2, 2}, "c": {9}}, workload("web", 1, 3, "regionPreference: [a, b]"), deployment("idle", "", ""))
	e, err := Explain(t.Context(), s, "globalworkloads.atoll.io", "shop", "web")
	must(t, err)
	var got []string
	for _, c := range e.Clusters {
		got = append(got, fmt.Sprintf("%s %s has %d of %d, %s", c.Name, c.Verdict, c.Replicas, *c.Room, c.Limit))
	}
	if diff := cmp.Diff([]string{
		"a Eligible has 1 of 4, not enough cpu: one more lacks 1", "b NoRoom has 0 of 0, not enough cpu: one more lacks 1", "c OutsideRegions has 0 of 3, outside the regions [a b]",
	}, got); diff != "" {
		t.Error(diff)
	}
	for _, c := range [][3]string{{"deployment", "idle", "no policy selects"}, {"deployment", "web", "does not exist"}, {"pod", "web", "or any other Pod"}, {"cat", "web", "no kind"}} {
		if _, err := Explain(t.Context(), s, c[0], "shop", c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%v gave %v", c, err)
		}
	}
}

func TestUndeliveredReplicasAreCountedApartFromThoseWithoutRoom(t *testing.T) {
	s := fleetOf(t, nodes{"a": {4}, "b": {3}}, workload("web", 4, 1, ""), workload("web", 4, 1, "suspend: {delivery: true}"))
	simulation, err := Simulate(t.Context(), s, Outage{Clusters: []string{"a"}})
	must(t, err)
	if got := simulation.Survival; got.Survives || got.MissingReplicas != 1 || got.PinnedReplicas != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestAKindThatTheHubCouldNotListIsMentioned(t *testing.T) {
	s := fleetOf(t, nodes{"a": {4}})
	s.FindKind(corev1.SchemeGroupVersion.WithKind("Pod")).Unreadable = true
	forecast, err := Plan(t.Context(), s, documents(t, policy("v1", "Pod", "")), "shop")
	must(t, err)
	if !forecast.Partial || len(forecast.Notes) != 1 || !strings.Contains(forecast.Notes[0], "could not list v1/Pod") {
		t.Errorf("got %+v", forecast.Basis)
	}
	if _, err := Explain(t.Context(), s, "pod", "shop", "web"); err == nil || !strings.Contains(err.Error(), "could not list") {
		t.Errorf("explain gave %v", err)
	}
}
