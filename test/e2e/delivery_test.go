package e2e_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// richTemplate has the kinds of field that an API server defaults, merges, rewrites or drops.
const richTemplate = `template: {
  metadata: {labels: {app: shop}, annotations: {note: "a: b"}},
  spec: {
    hostNetwork: false, securityContext: {}, nodeSelector: {kubernetes.io/os: linux},
    tolerations: [{key: spot, operator: Exists}],
    topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}],
    volumes: [{name: scratch, emptyDir: {}}],
    initContainers: [{name: setup, image: "busybox:1", command: [sh, -c, "true"]}],
    containers: [{
      name: web, image: "nginx:1.27",
      env: [{name: EMPTY, value: ""}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}],
      ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}],
      volumeMounts: [{name: scratch, mountPath: /scratch}],
      readinessProbe: {httpGet: {port: 80}},
      resources: {requests: {cpu: "0.01", memory: 1024Ki}}}]}}`

func TestDeliveryIsCheapAndThenAtRest(t *testing.T) {
	t.Parallel()
	for name, spec := range map[string]string{"short form": "resources: {cpu: 10m}, image: " + firstImage, "whole template": richTemplate} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			start := time.Now()
			// Through kubectl, since Go's types would drop the empty fields.
			s.applyWorkload("web", "replicas: 6, "+spec)
			w := workload{s, "web"}
			w.awaitSettled(shares{a: 2, b: 2, c: 2})
			s.assertAtRest()

			writes := s.writes(hub, start)
			s.assert(len(writes) > 0 && len(writes) <= 10, "it took %d writes to the hub: %+v", len(writes), writes)
			for _, member := range members {
				writes := s.writes(member, start)
				s.assert(len(writes) == 1, "it took %d writes to %s: %+v", len(writes), member, writes)
				s.assert(imageOf(w.copyIn(member)) == firstImage, "%s has another image", member)
			}
			s.assert(w.get().Generation == 1, "the spec was written")
		})
	}
}

func TestWholeTemplateArrives(t *testing.T) {
	w := parallel(t).workload("web", "clusterNames: [region-a], %s", richTemplate)
	w.awaitSettled(shares{a: 1})
	got := w.kubectl(a, "get", "pods", "-l", w.get().Status.Selector+",app=shop", "-o",
		"jsonpath={..annotations.note}|{..spec.initContainers[*].name}|{..spec.containers[*].ports[*].protocol}")
	w.assert(got == "a: b|setup|UDP TCP", "the pod has %q", got)

	w.edit("template: null, image: %s", secondImage)
	w.awaitSettled(shares{a: 1})
	pod := w.copyIn(a).Spec.Template.Spec
	w.assert(len(pod.Containers) == 1 && pod.Containers[0].Image == secondImage && len(pod.InitContainers) == 0, "the old template lingers: %+v", pod)
}

func TestBrokenImageIsNeverReady(t *testing.T) {
	w := parallel(t).workload("web", "replicas: 2, clusterNames: [region-a, region-b]")
	w.awaitSettled(shares{a: 1, b: 1})
	w.edit("image: 'nginx:broken'")
	w.awaitReason(v1alpha1.ReasonProgressing, a, b)
	w.patch(a, w.copyObject(), "spec: {progressDeadlineSeconds: 1}")
	w.awaitReason(string(v1alpha1.CopyFailed), a)
	for _, version := range w.history.of(w.name) {
		available := hasReason(version.Status.Conditions, v1alpha1.ConditionReady, v1alpha1.ReasonAvailable) == nil
		w.assert(!available || version.Status.ObservedGeneration == 1, "the broken revision was reported as available")
	}
	w.patch(a, w.copyObject(), "spec: {progressDeadlineSeconds: 600}")
	w.edit("image: %s", secondImage)
	w.awaitSettled(shares{a: 1, b: 1})
}

func TestMembersRefusalIsShown(t *testing.T) {
	w := parallel(t).workload("web", "clusterNames: [region-a], template: {spec: {containers: [{name: Not_A_Label, image: nginx}]}}")
	w.awaitReason(string(v1alpha1.CopyRefused), a, "Not_A_Label")
	w.edit("template: {spec: {containers: [{name: web, image: nginx}]}}")
	w.awaitSettled(shares{a: 1})
}

func TestCopyIsScaledWhileItsRevisionIsRefused(t *testing.T) {
	w := parallel(t).workload("web", "replicas: 2, clusterNames: [region-a]")
	w.awaitSettled(shares{a: 2})
	w.edit("replicas: 4, image: null, resources: null, template: {spec: {containers: [{name: Not_A_Label, image: nginx}]}}")
	w.awaitReason(string(v1alpha1.CopyRefused), a)
	w.eventually("the old copy is scaled", func() error { return w.runs(a, 4) })
	w.assert(imageOf(w.copyIn(a)) == firstImage, "the copy lost its revision")
}

func TestHubsRefusalOfABindingIsShown(t *testing.T) {
	s := parallel(t)
	// The hub has no controller to fill in a quota's status.
	const full = `{"count/resourcebindings.atoll.io": "0"}`
	s.kubectl(hub, "create", "quota", "bindings", "--hard=count/resourcebindings.atoll.io=0")
	s.kubectl(hub, "patch", "quota", "bindings", "--subresource=status", "--type=merge", "-p", `{"status": {"hard": `+full+`, "used": `+full+`}}`)
	s.eventually("the quota is enforced", func() error {
		probe := &v1alpha1.ResourceBinding{ObjectMeta: s.meta("probe")}
		return expect(apierrors.IsForbidden(fleet.clients[hub].Create(s.ctx, probe, client.DryRunAll)), "a binding is still admitted")
	})
	w := s.workload("web", "clusterNames: [region-a]")
	w.awaitReason(v1alpha1.ReasonBindingRefused, "exceeded quota")
	s.kubectl(hub, "delete", "quota", "bindings")
	w.awaitSettled(shares{a: 1})
}

func TestDriftIsRepaired(t *testing.T) {
	t.Parallel()
	for name, drift := range map[string][]string{
		"a new image":      {"set", "image", "deployment/web", "main=httpd:2"},
		"another count":    {"scale", "deployment/web", "--replicas=5"},
		"a deleted copy":   {"delete", "deployment/web", "--wait=false"},
		"a removed stamp":  {"label", "deployment/web", v1alpha1.HubLabel + "-"},
		"a nameless stamp": {"annotate", "deployment/web", v1alpha1.BindingAnnotation + "-"},
		"a removed field":  {"patch", "deployment/web", "--type=json", "-p", `[{"op":"remove","path":"/spec/template/spec/containers/0/resources/requests"}]`},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			w := s.workload("web", "replicas: 2, clusterNames: [region-a]")
			w.awaitSettled(shares{a: 2})
			s.kubectl(a, drift...)
			s.awaitEvent(w.name, "DriftRepaired", a)
			w.awaitSettled(shares{a: 2})
			repaired := w.copyIn(a)
			s.assert(imageOf(repaired) == firstImage && repaired.Labels[v1alpha1.HubLabel] != "" &&
				len(repaired.Spec.Template.Spec.Containers[0].Resources.Requests) == 1, "the copy is still %+v", repaired)
			s.awaitMetric(`atoll_delivery_drift_repairs_total{cluster="region-a"}`, positive)
		})
	}
}

func TestNamespaceDeletedInAMemberIsMadeAgain(t *testing.T) {
	s := parallel(t)
	w := s.workload("web", "clusterNames: [region-a]")
	w.awaitSettled(shares{a: 1})
	uid := w.copyIn(a).UID
	s.delete(a, s.namespaceObject())
	s.eventually("there is a new copy", func() error {
		found := w.copyObject()
		err := s.read(a, found)
		return errors.Join(err, expect(found.UID != uid, "the old one is still there"))
	})
	w.awaitSettled(shares{a: 1})
}

func TestFightOverAFieldBacksOffAndNamesTheRival(t *testing.T) {
	const rounds = 4
	s := parallel(t)
	w := s.workload("web", "replicas: 2, clusterNames: [region-a]")
	w.awaitSettled(shares{a: 2})
	start := time.Now()
	for round := 1; round <= rounds; round++ {
		s.patch(a, w.copyObject(), "spec: {replicas: 3}", client.FieldOwner("rival"))
		s.eventually("the copy is repaired", func() error { return expect(*w.copyIn(a).Spec.Replicas == 2, "it is not") })
	}
	s.awaitEvent(w.name, string(v1alpha1.CopyContested), `"rival" changed .spec.replicas`)
	w.awaitSettled(shares{a: 2})

	repairs := s.writes(a, start)
	s.assert(len(repairs) == rounds, "%d changes took these repairs: %+v", rounds, repairs)
	for i, least := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
		gap := repairs[i+1].Time.Sub(repairs[i].Time)
		s.assert(gap >= least, "repair %d came after only %s", i+2, gap)
	}
	s.assert(slices.ContainsFunc(s.history.of(w.name), func(version *v1alpha1.GlobalWorkload) bool {
		return hasReason(version.Status.Conditions, v1alpha1.ConditionStalled, string(v1alpha1.CopyContested), "rival") == nil
	}), "status never named the rival")
}

// injectSidecars has a member's admission add a container to each Deployment in the scene's namespace.
func (s *scene) injectSidecars(member string) {
	s.Helper()
	named := metav1.ObjectMeta{Name: s.namespace}
	policy := &admissionv1.MutatingAdmissionPolicy{ObjectMeta: named}
	s.must(yaml.UnmarshalStrict(fmt.Appendf(nil, `
reinvocationPolicy: Never
matchConstraints:
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
  resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]
mutations:
  - patchType: ApplyConfiguration
    applyConfiguration:
      expression: >-
        Object{spec: Object.spec{template: Object.spec.template{spec: Object.spec.template.spec{
          containers: [Object.spec.template.spec.containers{name: "sidecar", image: "envoy:1"}]}}}}`, s.namespace), &policy.Spec))
	s.borrow(member, policy)
	s.borrow(member, &admissionv1.MutatingAdmissionPolicyBinding{ObjectMeta: named, Spec: admissionv1.MutatingAdmissionPolicyBindingSpec{PolicyName: policy.Name}})
	s.eventually("the policy is in force", func() error {
		trial := s.foreignDeployment(member, "trial", "{}")
		s.delete(member, trial)
		return expect(len(trial.Spec.Template.Spec.Containers) == 2, "it added no sidecar")
	})
}

func TestWhatAMemberAddsIsLeftAlone(t *testing.T) {
	s := parallel(t)
	s.injectSidecars(a)
	start := time.Now()
	w := s.workload("web", "replicas: 2, clusterNames: [region-a]")
	w.awaitSettled(shares{a: 2})
	s.patch(a, w.copyObject(), "metadata: {annotations: {example.com/audited: 'yes'}}", client.FieldOwner("auditor"))
	w.edit("image: %s", secondImage)
	w.awaitSettled(shares{a: 2})
	s.assertAtRest()

	deployment, images := w.copyIn(a), map[string]string{}
	for _, container := range deployment.Spec.Template.Spec.Containers {
		images[container.Name] = container.Image
	}
	s.assert(images["main"] == secondImage && images["sidecar"] == "envoy:1", "the containers are %v", images)
	s.assert(deployment.Annotations["example.com/audited"] == "yes", "the annotation is gone")
	s.assert(len(s.writes(a, start)) == 2, "two revisions took the writes %+v", s.writes(a, start))
}

func TestExistingObjectIsNeitherAdoptedNorDeleted(t *testing.T) {
	s := parallel(t)
	theirs := s.foreignDeployment(a, "web", "{}")
	assertUntouched := func(w workload) {
		s.Helper()
		found := w.copyIn(a)
		s.assert(found.UID == theirs.UID && found.Generation == 1 && found.Labels[v1alpha1.HubLabel] == "", "their Deployment is now %+v", found)
	}

	w := s.workload("web", "replicas: 2, clusterNames: [region-a, region-b]")
	w.awaitReason(string(v1alpha1.CopyConflict), a, "was not made by Atoll")
	s.awaitEvent(w.name, string(v1alpha1.CopyConflict), a)
	s.eventually("the other member is served", func() error { return w.runs(b, 1) })
	assertUntouched(w)
	w.remove()
	assertUntouched(w)

	w = s.workload("web", "replicas: 2, clusterNames: [region-a, region-b]")
	w.awaitReason(string(v1alpha1.CopyConflict))
	s.delete(a, theirs)
	w.awaitSettled(shares{a: 1, b: 1})
}

func TestNewNamespacesCarryPodSecurity(t *testing.T) {
	const enforce, warn = "pod-security.kubernetes.io/enforce", "pod-security.kubernetes.io/warn"
	s := parallel(t)
	labelsAfterDelivery := func(member string) map[string]string {
		s.Helper()
		s.workload(member, "clusterNames: [%s]", member).awaitSettled(shares{member: 1})
		namespace := s.namespaceObject()
		s.must(s.read(member, namespace))
		return namespace.Labels
	}
	labels := labelsAfterDelivery(a)
	s.assert(labels[enforce] == "baseline", "by default the labels are %v", labels)

	s.patch(hub, s.namespaceObject(), fmt.Sprintf("metadata: {labels: {%s: privileged, %s: restricted, team: shop}}", enforce, warn))
	labels = labelsAfterDelivery(b)
	s.assert(labels[enforce] == "privileged" && labels[warn] == "restricted" && labels["team"] == "", "the copied labels are %v", labels)

	s.create(c, s.namespaceObject())
	labels = labelsAfterDelivery(c)
	s.assert(labels[enforce] == "", "a namespace that was there got the labels %v", labels)
}

func TestSystemNamespacesAreNotDelivered(t *testing.T) {
	t.Parallel()
	for _, namespace := range []string{metav1.NamespaceSystem, v1alpha1.SystemNamespace} {
		t.Run(namespace, func(t *testing.T) {
			s := *parallel(t)
			s.namespace = namespace
			w := s.workload("intruder", "replicas: 3")
			w.awaitReason(v1alpha1.ReasonNoMatchingCluster, "allowedNamespaces")
			w.remove()
			for _, member := range members {
				wrote := slices.ContainsFunc(s.writes(member, time.Time{}), func(write sandbox.Write) bool { return write.Name == w.name })
				s.assert(!wrote, "it was sent to %s", member)
			}
		})
	}
}

func TestAllowedNamespacesFenceAMember(t *testing.T) {
	s := alone(t)
	s.configure(a, "spec: {allowedNamespaces: [shop, 'team-*']}", "spec: {allowedNamespaces: null}")
	w := s.workload("web", "placementStrategy: Duplicate")
	w.awaitSettled(shares{b: 1, c: 1})
	s.assertNoWrites(time.Time{}, a)
	s.awaitGone(a, s.namespaceObject())

	s.patch(hub, registrationNamed(a), "spec: {allowedNamespaces: ['e2e-*']}")
	w.awaitSettled(shares{a: 1, b: 1, c: 1})
	s.patch(hub, registrationNamed(a), "spec: {allowedNamespaces: [shop]}")
	w.awaitSettled(shares{b: 1, c: 1})
}
