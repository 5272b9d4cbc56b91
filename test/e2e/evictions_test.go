package e2e_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// crowd is a workload of three pods that fill two nodes. Left to itself, its
// ReplicaSet would give up one of the pair that share a node, and not the single.
type crowd struct {
	workload
	single corev1.Pod
	pair   []corev1.Pod
}

func newCrowd(s team) crowd {
	s.addPriorityClass(100)
	s.submit("atoll.io/v1alpha1", "FleetQuota", "grant", "spec: {allowedPriorityClasses: [%s]}", s.namespace)
	s.addSlots(c, 2, 1)
	w := s.workload("batch", "replicas: 3, clusterNames: [region-c], resources: {%s: 1}", s.slots())
	w.awaitSettled(shares{c: 3})

	var pods corev1.PodList
	s.must(fleet.clients[c].List(s.ctx, &pods, s.inNamespace()))
	byNode := map[string][]corev1.Pod{}
	for _, pod := range pods.Items {
		byNode[pod.Spec.NodeName] = append(byNode[pod.Spec.NodeName], pod)
	}
	victims := crowd{workload: w}
	for _, neighbours := range byNode {
		if len(neighbours) == 1 {
			victims.single = neighbours[0]
		} else {
			victims.pair = neighbours
		}
	}
	return victims
}

// preemptSingle submits urgent work that can run only on the single's node, and waits until it does.
func (v crowd) preemptSingle() {
	v.Helper()
	v.workload.workload("urgent", `clusterNames: [region-c], priorityClassName: %s, template: {spec: {
		nodeSelector: {kubernetes.io/hostname: %s}, containers: [{name: main, image: %q, resources: {limits: {%s: 1}}}]}}`,
		v.namespace, v.single.Spec.NodeName, firstImage, v.slots()).awaitSettled(shares{c: 1})
	v.awaitGone(c, &v.single)
}

// podWrites returns Atoll's writes to a pod, as verb and subresource.
func (v crowd) podWrites(pod corev1.Pod) (verbs []string) {
	for _, w := range slices.DeleteFunc(v.writes(c, time.Time{}), func(w sandbox.Write) bool { return w.Resource != "pods" || w.Name != pod.Name }) {
		verbs = append(verbs, w.Verb+"/"+w.Subresource)
	}
	return verbs
}

func TestThePreemptedPodIsTheOneOnTheChosenNode(t *testing.T) {
	v := newCrowd(parallelTeam(t))
	v.preemptSingle()
	v.awaitPlaced(shares{c: 2})
	for _, pod := range v.pair {
		v.must(v.read(c, &pod))
		v.assert(pod.DeletionTimestamp == nil && len(v.podWrites(pod)) == 0, "%s was disturbed", pod.Name)
	}
	v.assert(slices.Equal(v.podWrites(v.single), []string{"patch/"}), "the writes to the preempted pod are %v", v.podWrites(v.single))
}

func TestAPreemptedPodThatItsControllerSparesIsEvicted(t *testing.T) {
	v := newCrowd(parallelTeam(t))
	for _, pod := range v.pair {
		v.patch(c, &pod, fmt.Sprintf("metadata: {annotations: {%s: '%d'}}", corev1.PodDeletionCost, math.MinInt32))
	}
	v.preemptSingle()
	v.assert(slices.Equal(v.podWrites(v.single), []string{"patch/", "create/eviction"}), "the writes to the preempted pod are %v", v.podWrites(v.single))
}
