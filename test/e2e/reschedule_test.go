package e2e_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// slotted returns a container that states its slots as a limit only, as is usual for GPUs.
func (s *scene) slotted(image string, slots int) string {
	return fmt.Sprintf("containers: [{name: main, image: %q, resources: {limits: {%s: %d}}}]", image, s.slots(), slots)
}

func TestMutuallyAverseReplicasGetANodeEach(t *testing.T) {
	s := parallel(t)
	s.addSlots(a, 20, 20)
	s.addSlots(b, 20)
	averse := "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}"
	w := s.workload("web", "replicas: 3, %s, template: {metadata: {labels: {app: web}}, spec: {%s, %s}}", primary, s.slotted(firstImage, 1), averse)
	w.awaitSettled(shares{a: 2, b: 1})
	w.assertPlacements(shares{a: 2, b: 1})
}

func TestReplicasLeaveAMemberThatDoesNotRunThem(t *testing.T) {
	for cause, e := range map[string]struct {
		needs   string
		provide func(*scene)
	}{
		"unschedulable": {
			"affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/os, labelSelector: {matchLabels: {app: local}}}]}}",
			func(s *scene) { s.foreignDeployment(b, "local", "{}") },
		},
		"refused": {
			"serviceAccountName: local",
			func(s *scene) {
				s.must(client.IgnoreAlreadyExists(fleet.clients[b].Create(s.ctx, s.namespaceObject())))
				s.create(b, &corev1.ServiceAccount{ObjectMeta: s.meta("local")})
			},
		},
	} {
		t.Run(cause, func(t *testing.T) {
			s := parallel(t)
			e.provide(s)
			w := s.workload("web", "replicas: 2, %s, reschedule: {after: 8s}, template: {spec: {containers: [{name: web, image: %q}], %s}}", primary, firstImage, e.needs)
			w.awaitSettled(shares{b: 2})
			w.assertLastMove(v1alpha1.ReasonRescheduled, cause+" in region-a")
			w.edit("replicas: 3")
			w.awaitSettled(shares{b: 3})
		})
	}
}

func TestAWorkloadMayLeaveWhereItAloneIsUnhealthy(t *testing.T) {
	s := parallelTeam(t)
	web := s.deployment("web", "replicas: 2", "")
	web.override("clusterNames: [region-a], images: [{tag: broken}]").awaitPolicyReason(v1alpha1.ReasonActive)
	s.policy("web", web.selector(), "clusterNames: [region-a, region-b], reschedule: {unhealthyAfter: 5s}")
	web.awaitBinding("has left", func(binding *v1alpha1.ResourceBinding) error {
		return hasReason(binding.Status.Conditions, v1alpha1.ConditionScheduled, v1alpha1.ReasonRescheduled, "unhealthy in region-a")
	})
	web.awaitIn(b)
}

func TestARolloutWithNoRoomToSurgeSaysSo(t *testing.T) {
	s := parallel(t)
	s.addSlots(c, 2)
	w := s.workload("web", "replicas: 2, resources: {%s: 1}", s.slots())
	w.awaitSettled(shares{c: 2})
	w.edit("image: %s", secondImage)
	w.awaitReason(v1alpha1.ReasonNoRoomToSurge, c)
	s.addSlots(c, 1)
	w.awaitSettled(shares{c: 2})
}

func TestAJobGoesToAMemberThatCanGrowAndIsTakenBackIfItDoesNot(t *testing.T) {
	s := parallelTeam(t)
	s.addSlots(a, 1)
	s.configure(b, fmt.Sprintf("spec: {capacityCeiling: {provisioningTimeout: 5s, nodeGroups: [{labels: {pool: %s}, allocatable: {%s: 1}, maxNodes: 1}]}}", s.namespace, s.slots()),
		"spec: {capacityCeiling: null}")
	s.policy("jobs", "{apiVersion: batch/v1, kind: Job}", "reschedule: {after: 1s}")
	job := func(name string) teamObject {
		return s.submit("batch/v1", "Job", name, "spec: {template: {spec: {restartPolicy: Never, %s}}}", s.slotted("train:broken", 1))
	}
	first := job("first")
	first.awaitHolder(a)
	second := job("second")
	second.awaitHolder(b)
	second.awaitBinding("has waited for its node", func(binding *v1alpha1.ResourceBinding) error {
		return expect(len(binding.Spec.Limits) > 0, "it has no limit")
	})
	s.kubectl(hub, "delete", "job", "first")
	second.awaitHolder(a)
	s.awaitGone(b, second.stub())
}
