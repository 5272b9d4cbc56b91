package e2e_test

import (
	"fmt"
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// fleetQuota creates the scene's FleetQuota from the fields of its spec.
func (s *scene) fleetQuota(format string, args ...any) *v1alpha1.FleetQuota {
	s.Helper()
	quota := &v1alpha1.FleetQuota{ObjectMeta: s.meta("team")}
	s.must(yaml.UnmarshalStrict(fmt.Appendf(nil, "{"+format+"}", args...), &quota.Spec))
	s.create(hub, quota)
	return quota
}

// nodesOfPods returns the node of each of a workload's live pods in a member.
func (w workload) nodesOfPods(member string) map[types.UID]string {
	w.Helper()
	var pods corev1.PodList
	w.must(fleet.clients[member].List(w.ctx, &pods, w.inNamespace(), client.MatchingLabels{v1alpha1.WorkloadLabel: w.name}))
	nodes := map[types.UID]string{}
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp == nil {
			nodes[pod.UID] = pod.Spec.NodeName
		}
	}
	return nodes
}

// A test that preempts runs alone, since nothing less urgent grows in its member meanwhile.
func TestUrgentWorkTakesTheFewestReplicasFromOneNode(t *testing.T) {
	s := alone(t)
	s.addSlots(a, 4, 4)
	s.addPriorityClass(1000)
	batch := s.workload("batch", "replicas: 8, resources: {%s: 1}", s.slots())
	batch.awaitSettled(shares{a: 8})
	before := batch.nodesOfPods(a)

	urgent := s.workload("urgent", "replicas: 1, resources: {%s: 3}, priorityClassName: %s", s.slots(), s.namespace)
	urgent.awaitReason(v1alpha1.ReasonInsufficientCapacity, "allowedPriorityClasses")
	s.fleetQuota("allowedPriorityClasses: [%s]", s.namespace)
	urgent.awaitSettled(shares{a: 1})
	batch.awaitPlaced(shares{a: 5})
	batch.awaitReason(v1alpha1.ReasonInsufficientCapacity, "3 in region-a to GlobalWorkload "+s.namespace+"/urgent")
	s.awaitEvent("batch", v1alpha1.ReasonPreempted, "/urgent")

	for node := range maps.Values(urgent.nodesOfPods(a)) {
		after := batch.nodesOfPods(a)
		for uid, was := range before {
			s.assert(after[uid] == was || was == node, "a pod went from %s, and the room was needed on %s", was, node)
		}
	}
	urgent.remove()
	batch.awaitSettled(shares{a: 8})
}

func TestPreemptionHonoursAMembersDisruptionBudget(t *testing.T) {
	s := alone(t)
	s.addSlots(b, 3)
	s.addPriorityClass(1000)
	s.fleetQuota("allowedPriorityClasses: [%s]", s.namespace)
	batch := s.workload("batch", "replicas: 3, resources: {%s: 1}", s.slots())
	batch.awaitSettled(shares{b: 3})
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: s.meta("batch"), Spec: policyv1.PodDisruptionBudgetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.WorkloadLabel: "batch"}}, MinAvailable: new(intstr.FromInt32(2)),
	}}
	s.create(b, budget)
	s.eventually("the budget is counted", func() error {
		err := s.read(b, budget)
		return expect(err == nil && budget.Status.DisruptionsAllowed == 1, "it is %+v (%v)", budget.Status, err)
	})

	urgent := s.workload("urgent", "replicas: 1, resources: {%s: 2}, priorityClassName: %s", s.slots(), s.namespace)
	urgent.awaitReason(v1alpha1.ReasonInsufficientCapacity)
	s.assert(len(batch.binding().Spec.Evictions) == 0, "replicas were evicted in vain")

	s.patch(b, budget, "spec: {minAvailable: 1}")
	urgent.awaitSettled(shares{b: 1})
	batch.awaitPlaced(shares{b: 1})
}

func TestWorkOverQuotaWaitsAndLoweringItEvictsNothing(t *testing.T) {
	s := parallel(t)
	quota := s.fleetQuota("hard: {requests.cpu: 30m}")
	awaitUsage := func(summary, reason string) {
		s.Helper()
		s.eventually("the quota shows "+summary, func() error {
			if err := s.read(hub, quota); err != nil || quota.Status.Summary != summary {
				return fmt.Errorf("it shows %q (%w)", quota.Status.Summary, err)
			}
			return hasReason(quota.Status.Conditions, v1alpha1.ConditionReady, reason)
		})
	}
	awaitUsage("requests.cpu: 0/30m", v1alpha1.ReasonWithinQuota)
	w := s.workload("web", "replicas: 6")
	w.awaitReason(v1alpha1.ReasonQuotaExceeded, "requests.cpu of FleetQuota team")
	w.awaitPlaced(shares{a: 1, b: 1, c: 1})

	s.patch(hub, quota, "spec: {hard: {requests.cpu: 60m}}")
	w.awaitSettled(shares{a: 2, b: 2, c: 2})
	s.patch(hub, quota, "spec: {hard: {requests.cpu: 10m}}")
	awaitUsage("requests.cpu: 60m/10m", v1alpha1.ReasonOverQuota)
	w.edit("image: %s", secondImage)
	w.awaitSettled(shares{a: 2, b: 2, c: 2})

	out := s.run(fleet.Kubectl(), s.flags(hub, []string{"patch", "fleetquota", "team", "--type=merge", "-p", `{"spec": {"hard": {"limits.cpu": 1}}}`})...)
	s.assertContains(out.stderr, "bounds only pods and their requests")
}
