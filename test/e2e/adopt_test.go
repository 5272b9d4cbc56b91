package e2e_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// adopt runs the command in the scene's namespace.
func (s *scene) adopt(code int, object string, flags ...string) output {
	s.Helper()
	return s.atoll(code, append([]string{"adopt", object, "-n", s.namespace}, flags...)...)
}

// running makes a Deployment in a member, as its own administrator would, and waits until it has rolled out.
func (s team) running(member, name string, replicas int, podFields string) teamObject {
	s.Helper()
	o := s.in(member).deployment(name, fmt.Sprintf("replicas: %d", replicas), podFields)
	s.kubectl(member, "rollout", "status", "deployment/"+name)
	return o
}

// pinPods returns a check that every member runs the very pods that it runs now, and no others.
func (s team) pinPods() (assertSame func()) {
	all := func() (uids []types.UID) {
		for _, member := range members {
			uids = append(uids, s.podsIn(member)...)
		}
		return uids
	}
	before := all()
	s.assert(len(before) > 0, "no pod runs")
	return func() {
		s.Helper()
		s.assert(slices.Equal(all(), before), "the pods were %v, and are %v", before, all())
	}
}

// outrun leaves a copy as a hub that was restored from a backup would find it.
func (s *scene) outrun(member, object string) {
	s.Helper()
	s.kubectl(member, "annotate", "--overwrite", object, v1alpha1.GenerationAnnotation+"=99")
}

func TestAdoptTakesAnApplicationAsItRuns(t *testing.T) {
	s := parallelTeam(t)
	const password = "hunter2"
	var web, service, settings teamObject
	for member, replicas := range map[string]int{a: 3, b: 1} {
		settings, service = s.in(member).configMap("settings"), s.in(member).service("web", "type: NodePort")
		s.in(member).submit("v1", "Secret", "login", "stringData: {password: %s}", password)
		web = s.running(member, "web", replicas, "volumes: [{name: s, configMap: {name: settings}}, {name: l, secret: {secretName: login}}]")
	}
	s.policy("everything", allDeployments+allConfigMaps, "priority: 5")
	policy := s.own(v1alpha1.GroupVersion.String(), "PropagationPolicy", s.namespace, "web-deployment")
	samePods, sameObjects := s.pinPods(), s.pin(web, service, settings)
	const assigned = ".spec.clusterIP}/{.spec.ports[0].nodePort"
	addresses := map[string]string{a: service.field(a, assigned), b: service.field(b, assigned)}

	plan := s.adopt(0, "deploy/web", "--cluster", a, "--cluster", b, "--dry-run").stdout
	s.assertContains(plan, "kind: Secret", "kind: Service", "kind: ConfigMap", "adopt: IfIdentical", "priority: 6", "replicas: 4")
	for _, unwanted := range []string{password, base64.StdEncoding.EncodeToString([]byte(password)), "nodePort", "clusterIP"} {
		s.assert(!strings.Contains(plan, unwanted), "the plan has %s:\n%s", unwanted, plan)
	}
	s.assert(isAbsence(s.read(hub, web.stub())) && isAbsence(s.read(hub, policy.stub())), "a dry run wrote to the hub")

	s.assertContains(s.adopt(0, "deploy/web", "--cluster", a, "--cluster", b).stdout, "adopted: region-a=3, region-b=1")
	for _, o := range []teamObject{web, service, settings} {
		o.awaitIn(a, b)
	}
	web.awaitPlacedBy(policy)
	samePods()
	sameObjects()
	s.assertContains(s.adopt(0, "deployment/web", "--cluster", a, "--member-kubeconfig", fleet.Kubeconfig(a)).stdout, "already under the hub")
	s.assertContains(s.atoll(0, "status", "-n", s.namespace).stdout, "Deployment web", "4/4", "region-a 3/3, region-b 1/1", "3 companions not shown")

	// The hub is in charge now, and what members assigned outlasts its edits.
	service.edit(hub, "spec: {sessionAffinity: ClientIP}")
	web.edit(hub, "spec: {replicas: 8}")
	web.awaitField(b, ".spec.replicas", "2")
	for member, want := range addresses {
		service.awaitField(member, ".spec.sessionAffinity", "ClientIP")
		service.assertField(member, assigned, want)
	}
}

func TestAdoptRefusesAndWritesNothing(t *testing.T) {
	s := parallelTeam(t)
	s.in(a).configMap("settings")
	web := s.running(a, "web", 1, s.mounting("settings"))
	s.running(b, "web", 1, "")
	s.submit("v1", "ConfigMap", "settings", "data: {color: red}")
	s.assertContains(s.adopt(3, "deploy/web", "--cluster", a, "--cluster", b).stderr, "differ at .spec.template.spec.volumes")
	s.assertContains(s.adopt(3, "deploy/web", "--cluster", a).stderr, "a different ConfigMap", ".data.color")
	s.assertContains(s.adopt(1, "deploy/web", "--cluster", c).stderr, "region-c has no Deployment")
	s.assertContains(s.adopt(1, "deploy/web", "--cluster", "nowhere").stderr, `no cluster is named "nowhere"`)
	s.assertContains(s.adopt(1, "nonsense/web", "--cluster", a).stderr, `no kind "nonsense"`)
	web.edit(b, "metadata: {labels: {%s: elsewhere}}", v1alpha1.HubLabel)
	s.assertContains(s.adopt(3, "deploy/web", "--cluster", b).stderr, "another hub")
	s.workload("hello", "clusterNames: [region-a]").awaitSettled(shares{a: 1})
	s.assertContains(s.adopt(3, "deploy/hello", "--cluster", a).stderr, "hello-globalworkload")
	left := s.kubectl(hub, "get", "deployments,propagationpolicies", "-o", "name")
	s.assert(left == "", "the hub has %s", left)
}

func TestAdoptTakesUpAGlobalWorkloadsStrays(t *testing.T) {
	s := parallelTeam(t)
	w := s.workload("web", "replicas: 3, placementStrategy: Weighted, weights: [{clusterNames: [region-a], weight: 2}, {clusterNames: [region-b], weight: 1}]")
	w.awaitSettled(shares{a: 2, b: 1})
	s.kubectl(hub, "delete", "globalworkload/web", "--cascade=orphan")
	s.awaitGone(hub, w.bindingObject())
	samePods := s.pinPods()
	s.assertContains(s.adopt(0, "deploy/web", "--cluster", a, "--cluster", b).stdout, "GlobalWorkload", "region-a=2, region-b=1")
	w.awaitSettled(shares{a: 2, b: 1})
	samePods()
}

func TestAdoptResumesAHeldWorkloadFromEitherSide(t *testing.T) {
	s := parallelTeam(t)
	w := s.workload("web", "replicas: 2, clusterNames: [region-a, region-b]")
	w.awaitSettled(shares{a: 1, b: 1})
	hold := func(image string) {
		s.outrun(a, "deployment/web")
		s.outrun(b, "deployment/web")
		w.awaitReason(string(v1alpha1.CopyHeld))
		for _, member := range []string{a, b} {
			s.kubectl(member, "set", "image", "deployment/web", "main="+image, "--field-manager", v1alpha1.FieldManager)
			s.kubectl(member, "rollout", "status", "deployment/web")
			s.eventually("the old pod is gone", func() error { return expect(len(s.podsIn(member)) == 1, "it is not") })
		}
	}

	hold(firstImage)
	samePods := s.pinPods()
	s.assertContains(s.adopt(0, "globalworkload/web", "--cluster", a).stdout, "resumed")
	samePods()

	hold(secondImage)
	samePods = s.pinPods()
	asked := s.adopt(3, "globalworkload/web", "--cluster", a)
	s.assertContains(asked.stdout, fmt.Sprintf("%q on the hub, %q in the member", firstImage, secondImage))
	s.assertContains(asked.stderr, "--from-member", "--from-hub")
	s.adopt(0, "gwl/web", "--cluster", a, "--from-member")
	w.awaitSettled(shares{a: 1, b: 1})
	s.assert(w.get().Spec.Image == secondImage, "the hub has %+v", w.get().Spec)
	samePods()

	hold(firstImage)
	s.adopt(0, "gwl/web", "--cluster", b, "--from-hub")
	s.assert(imageOf(w.copyIn(a)) == secondImage && imageOf(w.copyIn(b)) == secondImage, "the members were not rolled back")
}

func TestAdoptBringsARestoredHubUpToTheMembers(t *testing.T) {
	s := parallelTeam(t)
	settings, web := s.configMap("settings"), s.deployment("web", "replicas: 2", s.mounting("settings"))
	s.policy("web", web.selector(), "clusterNames: [region-a, region-b]")
	web.awaitIn(a, b)
	for _, member := range []string{a, b} {
		s.outrun(member, "configmap/settings")
		s.outrun(member, "deployment/web")
	}
	web.awaitReason(string(v1alpha1.CopyHeld))
	settings.awaitReason(string(v1alpha1.CopyHeld))
	const replicas = 2
	for _, member := range []string{a, b} {
		settings.edit(member, "data: {color: green}")
		web.edit(member, "spec: {replicas: %d, template: {spec: {terminationGracePeriodSeconds: 7}}}", replicas)
		s.kubectl(member, "rollout", "status", "deployment/web")
		s.eventually("the old pod is gone", func() error { return expect(len(s.podsIn(member)) == replicas, "it is not") })
	}
	samePods := s.pinPods()
	s.assertContains(s.adopt(3, "deployment/web", "--cluster", a).stdout, ".data.color", "terminationGracePeriodSeconds", "[region-a=2, region-b=2] in the members")

	override := s.submit(v1alpha1.GroupVersion.String(), "OverridePolicy", "tier",
		"spec: {resourceSelectors: [%s], rules: [{clusterNames: [region-a], labels: {set: {tier: gold}}}]}", web.selector())
	s.assertContains(s.adopt(3, "deployment/web", "--cluster", a, "--from-member").stderr, "overrides apply")
	settings.assertField(hub, ".data.color", "blue")
	s.adopt(0, "deployment/web", "--cluster", b, "--from-member")
	s.delete(hub, override.stub())
	settings.assertField(hub, ".data.color", "green")
	web.assertField(hub, ".spec.replicas", strconv.Itoa(2*replicas))
	web.awaitIn(a, b)
	samePods()
}
