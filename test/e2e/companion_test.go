package e2e_test

import (
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestCompanionsFollowAGlobalWorkload(t *testing.T) {
	s := parallelTeam(t)
	companions := []teamObject{
		s.configMap("settings"),
		s.submit("v1", "Secret", "password", "stringData: {password: x}"),
		s.submit("v1", "Secret", "registry", "stringData: {token: x}"),
		s.submit("v1", "ServiceAccount", "web", "imagePullSecrets: [{name: registry}]"),
		s.service("web", ""),
	}
	unrelated := []teamObject{s.configMap("other"), s.service("other", "")}
	w := s.workload("web", "clusterNames: [region-a], %s", s.template("web", firstImage,
		"serviceAccountName: web, volumes: [{name: s, configMap: {name: settings}}, {name: p, secret: {secretName: password}}]"))
	web := s.own("apps/v1", "Deployment", s.namespace, "web")
	w.awaitSettled(shares{a: 1})
	s.awaitAllIn(companions, a)

	w.edit("clusterNames: [region-b]")
	w.awaitSettled(shares{b: 1})
	s.awaitAllIn(companions, b)
	for _, companion := range companions {
		companion.assertBefore(web, b, "patch")
		web.assertBefore(companion, a, "delete")
	}
	companions[0].edit(hub, "data: {color: red}")
	companions[0].awaitField(b, ".data.color", "red")

	w.remove()
	for _, o := range append(companions, unrelated...) {
		s.awaitGone(hub, o.bindingStub())
		o.assertIn()
		o.assertField(hub, ".metadata.deletionTimestamp", "")
	}
}

func TestCompanionLeavesAfterItsLastUser(t *testing.T) {
	s := parallelTeam(t)
	settings := s.configMap("settings")
	first, second := s.deployment("first", "replicas: 2", s.mounting("settings")), s.deployment("second", "", s.mounting("settings"))
	s.policy("first", first.selector(), "clusterNames: [region-a, region-b]")
	s.policy("second", second.selector(), "clusterNames: [region-b]")
	first.awaitIn(a, b)
	second.awaitIn(b)
	settings.awaitIn(a, b)

	first.remove()
	settings.awaitIn(b)
	settings.assertChanges(b, 1)
	second.remove()
	s.awaitGone(hub, settings.bindingStub())
	settings.assertIn()
}

func TestCompanionMayComeLateOrBeTheMembersOwn(t *testing.T) {
	s := parallelTeam(t)
	s.in(b).submit("v1", "ConfigMap", "settings", "data: {color: red}")
	s.policy("all", allDeployments, "clusterNames: [region-a, region-b]")
	web := s.deployment("web", "replicas: 2", s.mounting("settings"))
	web.awaitIn(a, b)
	pods := s.podsIn(a)

	settings, service := s.configMap("settings"), s.service("web", "")
	service.awaitIn(a, b)
	settings.awaitReason(string(v1alpha1.CopyConflict), b)
	settings.awaitField(a, ".data.color", "blue")
	web.awaitIn(a, b)
	s.assert(len(pods) == 1 && s.podsIn(a)[0] == pods[0], "the companions' arrival restarted the pod")

	service.edit(hub, "spec: {selector: {app: other}}")
	s.awaitGone(hub, service.bindingStub())
	service.assertIn()
	settings.remove()
	settings.assertIn(b)
	settings.assertField(b, ".data.color", "red")
}

func TestOldConfigMapStaysUntilTheRolloutHasEnded(t *testing.T) {
	s := parallelTeam(t)
	s.policy("all", allDeployments, "clusterNames: [region-a, region-b]")
	old, web := s.configMap("settings-1"), s.deployment("web", "replicas: 2", s.mounting("settings-1"))
	s.awaitAllIn([]teamObject{web, old}, a, b)
	assertSame := s.pin(old)

	fresh := s.configMap("settings-2")
	web.edit(hub, "spec: {progressDeadlineSeconds: 1, %s}", s.template("web", "nginx:broken", s.mounting("settings-2")))
	web.awaitReason(string(v1alpha1.CopyFailed))
	s.awaitAllIn([]teamObject{old, fresh}, a, b)
	assertSame()

	web.edit(hub, "spec: {progressDeadlineSeconds: 600, %s}", s.template("web", secondImage, s.mounting("settings-2")))
	s.awaitGone(hub, old.bindingStub())
	old.assertIn()
	s.awaitAllIn([]teamObject{web, fresh}, a, b)
}

func TestSelectedConfigMapFollowsItsUserOrGoesEverywhere(t *testing.T) {
	s := parallelTeam(t)
	s.policy("all", allDeployments+allConfigMaps, "placementStrategy: BinPack, regionPreference: [us-west, us-east]")
	web, used, unused := s.deployment("web", "", s.mounting("used")), s.configMap("used"), s.configMap("unused")
	s.awaitAllIn([]teamObject{web, used}, a)
	unused.awaitIn(a, b)

	s.policy("also", used.selector(), "clusterNames: [region-c]")
	used.awaitIn(a, c)
	used.assertChanges(a, 1)
}
