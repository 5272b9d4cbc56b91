package e2e_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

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

func TestUnselectedCompanionIsNeitherAdoptedNorPurged(t *testing.T) {
	s := parallelTeam(t)
	theirs := []teamObject{
		s.in(a).submit("v1", "Secret", "password", "data: {password: b3du}"),
		s.in(a).claim("data", a),
	}
	password, data := s.submit("v1", "Secret", "password", "data: {password: aHVi}"), s.claim("data", b)
	s.policy("all", allDeployments, "clusterNames: [region-a, region-b], adopt: Always, onDeletion: RemoveAll")
	web := s.deployment("web", "replicas: 2", "volumes: [{name: p, secret: {secretName: password}}, {name: d, persistentVolumeClaim: {claimName: data}}]")
	web.awaitIn(a, b)
	for _, companion := range []teamObject{password, data} {
		companion.awaitReason(string(v1alpha1.CopyConflict), a)
	}
	assertSame := s.pin(data)

	web.remove()
	for _, o := range theirs {
		s.awaitGone(hub, o.bindingStub())
		o.assertChanges(a, 0)
	}
	password.assertIn(a)
	password.assertField(a, ".data.password", "b3du")
	assertSame() // The claim that Atoll made in region-b stays too.
}

func TestScalingToZeroKeepsCopiesAndTheirService(t *testing.T) {
	s := parallelTeam(t)
	s.policy("all", allDeployments, "")
	web := s.deployment("web", "replicas: 2", "")
	application := []teamObject{web, s.service("web", "")}
	web.awaitField(hub, ".status.readyReplicas", "2")
	holders := slices.Sorted(maps.Keys(web.uids()))
	s.awaitAllIn(application, holders...)
	assertSame := s.pin(application...)

	for _, step := range []struct{ replicas, ready, share string }{{"0", "", "0"}, {"2", "2", "1"}} {
		web.edit(hub, "spec: {replicas: %s}", step.replicas)
		s.kubectl(hub, "rollout", "status", "deployment/web")
		web.assertField(hub, ".status.readyReplicas", step.ready)
		s.awaitAllIn(application, holders...)
		for _, member := range holders {
			web.assertField(member, ".spec.replicas", step.share)
		}
		assertSame()
	}
}

// awaitKeptFor waits until a deleted companion's binding says that a user holds it in a member.
func (o teamObject) awaitKeptFor(user teamObject, member string) {
	o.Helper()
	o.eventually(fmt.Sprint(o.ref, " is kept in ", member), func() error {
		binding := o.bindingStub()
		o.must(o.read(hub, binding))
		// A user that is not being replaced would hold it for three seconds.
		if binding.DeletionTimestamp == nil || time.Since(binding.DeletionTimestamp.Time) < 5*time.Second {
			return errors.New("any user may still hold it")
		}
		return contains(binding.Status.Copy(member).Message, user.ref.String()+" still uses it")
	})
}

func TestDeletedConfigMapStaysForALaterStage(t *testing.T) {
	s := parallelTeam(t)
	policy := s.policy("all", allDeployments, "clusterNames: [region-a, region-c], "+soakingCanary)
	old, web := s.configMap("settings-1"), s.deployment("web", "replicas: 2", s.mounting("settings-1"))
	s.awaitAllIn([]teamObject{web, old}, a, c)
	uid := old.uids()[a]

	// One apply of a chart does all three.
	fresh := s.configMap("settings-2")
	web.edit(hub, "spec: {%s}", s.template("web", firstImage, s.mounting("settings-2")))
	s.delete(hub, old.stub())
	web.awaitReason(v1alpha1.ReasonRollingOut, "soaking")
	old.awaitKeptFor(web, a)
	s.assert(old.uids()[a] == uid, "the later stage has lost its ConfigMap")
	web.assertField(a, ".spec.template.spec.volumes[0].configMap.name", "settings-1")

	policy.edit(hub, "spec: {%s}", passingCanary)
	s.awaitGone(hub, old.bindingStub())
	old.assertIn()
	s.awaitAllIn([]teamObject{web, fresh}, a, c)
}

func TestNamedConfigMapMayBeDeletedAndMadeAgain(t *testing.T) {
	t.Parallel()
	for name, tell := range map[string]func(web, settings teamObject){
		"at once": func(_, settings teamObject) { settings.delete(hub, settings.stub()) },
		"once its copies have gone from under a ready workload": func(_, settings teamObject) {
			settings.remove()
			settings.assertIn()
		},
		"under an unready workload": func(web, settings teamObject) {
			web.edit(hub, "spec: {%s}", web.template("web", neverReadyImage, web.mounting("settings")))
			web.awaitField(a, ".spec.template.spec.containers[0].image", neverReadyImage)
			settings.delete(hub, settings.stub())
			web.awaitBinding("has noticed", func(binding *v1alpha1.ResourceBinding) error {
				return expect(len(binding.Spec.Companions) == len(binding.Spec.FormerCompanions), "it needs %v", binding.Spec.Companions)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallelTeam(t)
			s.policy("all", allDeployments, "clusterNames: [region-a]")
			settings, web := s.configMap("settings"), s.deployment("web", "", s.mounting("settings"))
			s.awaitAllIn([]teamObject{web, settings}, a)

			tell(web, settings)
			s.submit("v1", "ConfigMap", "settings", "data: {color: red}")
			settings.awaitField(a, ".data.color", "red")
			web.edit(hub, "spec: {%s}", s.template("web", secondImage, s.mounting("settings")))
			web.awaitField(a, ".spec.template.spec.containers[0].image", secondImage)
			s.awaitAllIn([]teamObject{web, settings}, a)
		})
	}
}

func TestInvalidCompanionSaysWhyItsUserWaits(t *testing.T) {
	s := parallelTeam(t)
	settings := s.configMap("settings")
	override := settings.override(`mergePatch: {data: {color: "${cluster.shade}"}}`)
	override.awaitField(hub, `.status.conditions[?(@.type=="Stalled")].status`, "True")
	s.policy("all", allDeployments, "clusterNames: [region-a]")
	web := s.deployment("web", "", s.mounting("settings"))
	settings.awaitReason(v1alpha1.ReasonInvalidSpec, "cluster.shade")
	web.awaitReason(v1alpha1.ReasonProgressing, settings.ref.String(), "cluster.shade")
	web.assertIn()

	s.delete(hub, override.stub())
	s.awaitAllIn([]teamObject{web, settings}, a)
}
