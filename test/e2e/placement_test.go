package e2e_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestReplicasAreDividedAsAsked(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		spec string
		want shares
	}{
		"Spread by default":      {"replicas: 6", shares{a: 2, b: 2, c: 2}},
		"Spread over the best":   {"replicas: 4, spreadClusters: 2, regionPreference: [eu-central, us-east, us-west]", shares{b: 2, c: 2}},
		"BinPack":                {"replicas: 3, placementStrategy: BinPack, regionPreference: [us-east, us-west]", shares{b: 3}},
		"Weighted":               {"replicas: 4, placementStrategy: Weighted, weights: [{clusterNames: [region-a], weight: 3}, {clusterNames: [region-c], weight: 1}]", shares{a: 3, c: 1}},
		"Duplicate":              {"replicas: 2, placementStrategy: Duplicate", shares{a: 2, b: 2, c: 2}},
		"by name":                {"replicas: 2, clusterNames: [region-a, region-c]", shares{a: 1, c: 1}},
		"by selector":            {"replicas: 2, clusterSelector: {matchLabels: {topology.kubernetes.io/region: us-east}}", shares{b: 2}},
		"maxClusters of weights": {"replicas: 3, maxClusters: 1, placementStrategy: Weighted, weights: [{clusterNames: [region-a], weight: 2}, {clusterNames: [region-b], weight: 8}]", shares{b: 3}},
	} {
		t.Run(name, func(t *testing.T) {
			w := parallel(t).workload("web", "%s", tc.spec)
			w.awaitSettled(tc.want)
			w.assertPlacements(tc.want)
		})
	}
}

func TestScalingMovesNoReplicaAndKeepsMaxClusters(t *testing.T) {
	s := parallel(t)
	w := s.workload("web", "replicas: 2, maxClusters: 2, regionPreference: [us-west, us-east, eu-central]")
	w.awaitSettled(shares{a: 1, b: 1})
	for _, want := range []shares{{a: 3, b: 3}, {a: 2, b: 2}, {}, {a: 1, b: 1}} {
		s.kubectl(hub, "scale", "globalworkload/web", fmt.Sprint("--replicas=", want[a]+want[b]))
		if len(want) == 0 {
			w.awaitReady(want) // Its copies stay, with no replicas.
		} else {
			w.awaitSettled(want)
		}
		w.assertLastMove(v1alpha1.ReasonPlaced)
	}
	scale := s.kubectl(hub, "get", "globalworkload/web", "--subresource=scale", "-o", "jsonpath={.status.replicas} {.status.selector}")
	s.assert(scale == "2 atoll.io/workload=web", "/scale says %q", scale)
}

func TestKubectlAndStatusShowTheSpread(t *testing.T) {
	s := parallel(t)
	s.workload("web", "replicas: 3, clusterNames: [region-a], placementStrategy: BinPack").awaitSettled(shares{a: 3})
	s.kubectl(hub, "wait", "--for=condition=Ready", "globalworkload/web")
	for object, want := range map[string][]string{
		"gwl/web":               {"NAME DESIRED READY STRATEGY CLUSTERS STATUS AGE", "web 3 3 BinPack region-a=3 Available"},
		"rb/web-globalworkload": {"NAME KIND SOURCE REPLICAS SCHEDULED STATUS AGE", "GlobalWorkload web 3 Placed Available"},
		"creg/region-a":         {"NAME REGION HEALTHY STATUS NODES CPU CPU-ALLOCATED AGE", "region-a us-west true Healthy"},
	} {
		s.assertContains(strings.Join(strings.Fields(s.kubectl(hub, "get", object)), " "), want...)
	}
	s.assertContains(s.atoll(0, "status", "-n", s.namespace).stdout, "web", "Available", "region-a 3/3")
}

func TestChangedRulesMoveReplicasAndSayWhy(t *testing.T) {
	w := parallel(t).workload("web", "replicas: 2, clusterNames: [region-a]")
	w.awaitSettled(shares{a: 2})
	w.edit("clusterNames: [region-b]")
	w.awaitSettled(shares{b: 2})
	w.assertLastMove(v1alpha1.ReasonPlacementChanged, a, b)
	w.awaitEvent(w.name, v1alpha1.ReasonPlacementChanged, b)
}

func TestSelectorFollowsARegistrationsLabels(t *testing.T) {
	s := parallel(t)
	w := s.workload("web", "replicas: 2, placementStrategy: Duplicate, clusterSelector: {matchLabels: {%s: gold}}", s.namespace)
	w.awaitReason(v1alpha1.ReasonNoMatchingCluster, "clusterSelector")
	label := func(member, value string) {
		s.patch(hub, registrationNamed(member), fmt.Sprintf("metadata: {labels: {%s: %s}}", s.namespace, value))
	}
	label(a, "gold")
	label(b, "gold")
	w.awaitSettled(shares{a: 2, b: 2})
	label(a, "null")
	w.awaitSettled(shares{b: 2})
	label(b, "null")
	w.awaitReason(v1alpha1.ReasonNoMatchingCluster)
	s.must(w.runs(b, 2))
}

func TestWorkloadWithNowhereToGoSaysSoAndKeepsWhatItHas(t *testing.T) {
	w := parallel(t).workload("web", "replicas: 2, regionPreference: [atlantis]")
	w.awaitReason(v1alpha1.ReasonNoMatchingCluster, "atlantis")
	w.assert(meta.IsStatusConditionTrue(w.get().Status.Conditions, v1alpha1.ConditionStalled), "it is not Stalled")

	w.edit("regionPreference: [us-east]")
	w.awaitSettled(shares{b: 2})
	w.edit("regionPreference: [atlantis]")
	w.awaitReason(v1alpha1.ReasonNoMatchingCluster, "atlantis")
	w.assertAtRest()
	w.must(w.runs(b, 2))
}

func TestMissingPriorityClassIsAwaited(t *testing.T) {
	s := parallel(t)
	w := s.workload("web", "clusterNames: [region-a], priorityClassName: %s", s.namespace)
	w.awaitReason(v1alpha1.ReasonPriorityClassMissing, s.namespace)
	w.assertNoCopyIn(a)
	s.addPriorityClass(100)
	w.awaitSettled(shares{a: 1})
}

// addPriorityClass makes a class that is named as the scene's namespace is.
func (s *scene) addPriorityClass(value int32) {
	s.Helper()
	s.borrow(hub, &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}, Value: value})
}

func TestGPUsAreCountedNodeByNode(t *testing.T) {
	const gpu = "amd.com/gpu"
	s := parallel(t)
	s.addNodes(a, gpu, 2, 2, 2, 2, 2)
	s.addNodes(b, gpu, 4)
	w := s.workload("train", "replicas: 2, resources: {%s: 3}, regionPreference: [us-west, us-east]", gpu)
	w.awaitPlaced(shares{b: 1})
	w.awaitReason(v1alpha1.ReasonInsufficientCapacity, "1 replica has no cluster", "not enough "+gpu)
	w.assertNoCopyIn(a)

	s.addNodes(a, gpu, 4)
	w.awaitSettled(shares{a: 1, b: 1})
}

func TestCapacityCountsAnyonesPods(t *testing.T) {
	s := parallel(t)
	awaitAllocated := func(want int64) {
		s.Helper()
		s.awaitMember(a, fmt.Sprint("has allocated ", want), func(status v1alpha1.ClusterRegistrationStatus) error {
			allocated, cpu := status.AllocatedCapacity[s.slots()], status.ObservedCapacity[corev1.ResourceCPU]
			return expect(allocated.Value() == want && cpu.Value() == 24, "it has allocated %d, and has %d CPUs", allocated.Value(), cpu.Value())
		})
	}
	s.addSlots(a, 5)
	local := s.foreignDeployment(a, "local", fmt.Sprintf("{limits: {%s: 3}}", s.slots()))
	awaitAllocated(3)

	w := s.workload("web", "replicas: 4, resources: {%s: 1}", s.slots())
	w.awaitPlaced(shares{a: 2})
	awaitAllocated(5)
	s.delete(a, local)
	w.awaitSettled(shares{a: 4})
	awaitAllocated(4)
	w.remove()
	awaitAllocated(0)
}

func TestConcurrentDecisionsSpendRoomOnce(t *testing.T) {
	s := parallel(t)
	s.crowd()
	s.awaitCrowd(shares{a: 2, b: 2}, 16)
	s.awaitMetric("atoll_scheduler_waiting_bindings", func(waiting float64) bool { return waiting >= 16 })

	all := s.workloads()
	placed := all[slices.IndexFunc(all, func(w v1alpha1.GlobalWorkload) bool { return w.Status.Replicas > 0 })]
	workload{s, placed.Name}.remove()
	s.awaitCrowd(shares{a: 2, b: 2}, 15)
}

// crowd creates twenty workloads at once, of which there is room for two in each of two members.
func (s *scene) crowd() {
	s.Helper()
	s.addSlots(a, 2)
	s.addSlots(b, 2)
	for i := range 20 {
		s.workload(fmt.Sprint("web-", i), "resources: {%s: 1}", s.slots())
	}
}

// awaitCrowd waits until the members have that many copies, and the other workloads say why they wait.
func (s *scene) awaitCrowd(want shares, waiting int) {
	s.Helper()
	s.eventually("the room is used up", func() error {
		copies, explained := shares{}, 0
		for _, member := range members {
			var list appsv1.DeploymentList
			s.must(fleet.clients[member].List(s.ctx, &list, s.inNamespace()))
			if len(list.Items) > 0 {
				copies[member] = int32(len(list.Items))
			}
			s.assert(copies[member] <= want[member], "%s has %d copies, and room for %d", member, copies[member], want[member])
		}
		for _, w := range s.workloads() {
			if hasReason(w.Status.Conditions, v1alpha1.ConditionReady, v1alpha1.ReasonInsufficientCapacity, string(s.slots())) == nil {
				explained++
			}
		}
		return errors.Join(expect(maps.Equal(copies, want), "the copies are %v", copies), expect(explained == waiting, "%d wait", explained))
	})
}

func TestMoveOnAFullFleetWaitsForRoom(t *testing.T) {
	s := parallel(t)
	s.addSlots(a, 3)
	s.addSlots(b, 1)
	w := s.workload("web", "replicas: 3, resources: {%s: 1}, clusterNames: [region-a]", s.slots())
	w.awaitSettled(shares{a: 3})

	w.edit("clusterNames: [region-b]")
	w.awaitPlaced(shares{a: 2, b: 1})
	w.awaitReason(v1alpha1.ReasonInsufficientCapacity, "2 replicas have nowhere to move to")
	s.eventually("the one that moved has left", func() error { return w.runs(a, 2) })
	s.addSlots(b, 2)
	w.awaitSettled(shares{b: 3})
}

func TestLargerRequestsMoveToWhereTheyFit(t *testing.T) {
	s := parallel(t)
	s.addSlots(a, 2)
	s.addSlots(b, 10)
	w := s.workload("web", "resources: {%s: 1}, regionPreference: [us-west, us-east]", s.slots())
	w.awaitSettled(shares{a: 1})
	w.edit("resources: {%s: 4}", s.slots())
	w.awaitSettled(shares{b: 1})
	w.assertLastMove(v1alpha1.ReasonRequirementsChanged)
}

func TestExamplesRun(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("../../examples/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			s := parallel(t)
			text, err := os.ReadFile(file)
			s.must(err)
			s.kubectl(hub, "apply", "-f", file)
			if !strings.Contains("\n"+string(text), "\n# Needs:") {
				s.kubectl(hub, "wait", "--for=condition=Ready", "globalworkloads", "--all", "--timeout="+patience.String())
			}
			s.kubectl(hub, "delete", "-f", file)
		})
	}
}
