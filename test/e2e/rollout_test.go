package e2e_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	containerImage  = "{.spec.template.spec.containers[0].image}"
	neverReadyImage = "nginx:broken"

	// Both begin with region-c. The first then holds still, for longer than any test.
	soakingCanary = "rollout: {stages: [{name: canary, clusterNames: [region-c], soak: 1h}]}"
	passingCanary = "rollout: {stages: [{name: canary, clusterNames: [region-c]}]}"
)

// A staged workload is ready, and has come in by either front door.
type staged struct {
	tracked
	// rules is the object that has its placement.
	rules tracked
}

type stagedDoor func(s *scene, replicas int, placement string) staged

var stagedDoors = map[string]stagedDoor{"GlobalWorkload": stagedWorkload, "Deployment": stagedDeployment}

func stagedWorkload(s *scene, replicas int, placement string) staged {
	s.Helper()
	web := trackWorkload(s.workload("web", "replicas: %d, %s", replicas, placement))
	web.awaitCondition(v1alpha1.ReasonAvailable)
	return staged{web, web}
}

func stagedDeployment(s *scene, replicas int, placement string) staged {
	s.Helper()
	policy, web := s.submitPolicy("apps/v1", "Deployment", placement), s.submitDeployment("web", replicas)
	web.awaitCondition(v1alpha1.ReasonAvailable)
	policy.awaitFields("{.status.matchedCount}", byCluster{hub: "1"})
	return staged{web, policy}
}

func throughBothDoors(t *testing.T, test func(*scene, stagedDoor)) {
	t.Parallel()
	for name, door := range stagedDoors {
		t.Run(name, func(t *testing.T) { test(parallel(t), door) })
	}
}

func (w staged) awaitSoaking() {
	w.Helper()
	w.awaitCondition(v1alpha1.ReasonRollingOut, `stage "canary" is soaking`)
}

// awaitEverywhere waits until the rollout is over, which must mean that every member has the image.
func (w staged) awaitEverywhere(image string) {
	w.Helper()
	w.awaitCondition(v1alpha1.ReasonAvailable)
	w.assertFields(containerImage, byCluster{a: image, b: image, c: image})
	w.must(w.kstatusIs(kstatus.CurrentStatus))
}

// awaitKept waits until the hub has so many ControllerRevisions in the scene's namespace.
func (s *scene) awaitKept(count int) []appsv1.ControllerRevision {
	s.Helper()
	var list appsv1.ControllerRevisionList
	s.eventually("the revisions in use are kept, and no others", func() error {
		err := fleet.clients[hub].List(s.ctx, &list, s.inNamespace())
		return cmp.Or(err, expect(len(list.Items) == count, "there are %d, want %d", len(list.Items), count))
	})
	return list.Items
}

func TestStagesAreTakenInOrderAndSoaked(t *testing.T) {
	throughBothDoors(t, func(s *scene, open stagedDoor) {
		const soak = 2 * time.Second
		web := open(s, 3, "rollout: {stages: [{name: canary, clusterNames: [region-c], soak: 2s}, {name: west, regions: [us-west], soak: 2s}]}")
		since := time.Now()
		web.setImage(secondImage)
		web.awaitEverywhere(secondImage)

		var previous time.Time
		for _, member := range []string{c, a, b} {
			writes := s.writes(member, since)
			s.assert(len(writes) == 1, "%s was written to %d times: %+v", member, len(writes), writes)
			s.assert(writes[0].Time.Sub(previous) >= soak, "%s got the change only %s after the stage before", member, writes[0].Time.Sub(previous))
			previous = writes[0].Time
		}
		s.awaitKept(1)
		s.delete(hub, web.in(hub))
		s.awaitKept(0)
	})
}

func TestAFailingStageHaltsTheRestUntilTheOldManifestIsApplied(t *testing.T) {
	throughBothDoors(t, func(s *scene, open stagedDoor) {
		s.submitOverride("impatient", "{clusterNames: [region-c], mergePatch: {spec: {progressDeadlineSeconds: 2}}}")
		web := open(s, 3, passingCanary)
		since := time.Now()
		web.setImage(neverReadyImage)
		web.awaitCondition(v1alpha1.ReasonRolloutHalted, "failed in region-c", "timed out progressing")
		web.awaitKstatus(kstatus.FailedStatus)
		s.awaitKept(2)

		// Were going back staged, it would now have to soak.
		web.rules.edit(soakingCanary)
		web.setImage(firstImage)
		web.awaitEverywhere(firstImage)
		s.assertNoWrites(since, a, b)
		s.awaitKept(1)
	})
}

func TestAnOverridesEditIsStaged(t *testing.T) {
	throughBothDoors(t, func(s *scene, open stagedDoor) {
		override := s.submitOverride("mirror", "{images: [{registry: old.example}]}")
		web := open(s, 3, soakingCanary)
		old, next := "old.example/"+firstImage, "new.example/"+firstImage
		override.edit("rules: [{images: [{registry: new.example}]}]")
		web.awaitSoaking()
		web.assertFields(containerImage, byCluster{a: old, b: old, c: next})
		s.must(web.kstatusIs(kstatus.InProgressStatus))

		// An override that fails is a failing stage, and mending it starts the stages again.
		override.edit("rules: [{jsonPatch: [{op: remove, path: /spec/absent}]}]")
		web.awaitCondition(v1alpha1.ReasonRolloutHalted, "failed in region-c", "/spec/absent")
		web.rules.edit(passingCanary)
		web.assertFields(containerImage, byCluster{a: old, b: old, c: next})
		override.edit("rules: [{images: [{registry: new.example}]}]")
		web.awaitEverywhere(next)
	})
}

func TestASoakWritesNothingAndLetsScalingThrough(t *testing.T) {
	throughBothDoors(t, func(s *scene, open stagedDoor) {
		web := open(s, 3, soakingCanary)
		web.setImage(secondImage)
		web.awaitSoaking()
		s.awaitKept(2)
		s.assertAtRest()

		web.edit("replicas: 6")
		web.awaitFields("{.status.readyReplicas} "+containerImage, byCluster{a: "2 " + firstImage, b: "2 " + firstImage, c: "2 " + secondImage})
		web.awaitSoaking()
		s.awaitKept(2)
	})
}

func TestAPauseWritesNothingUntilItIsLifted(t *testing.T) {
	throughBothDoors(t, func(s *scene, open stagedDoor) {
		web := open(s, 3, soakingCanary)
		web.setImage(secondImage)
		web.awaitSoaking()
		s.patch(hub, web.in(hub), `metadata: {annotations: {`+v1alpha1.RolloutPausedAnnotation+`: "true"}}`)
		web.awaitCondition(v1alpha1.ReasonRolloutPaused, `stage "canary"`)
		web.rules.edit(passingCanary)
		web.awaitCondition(v1alpha1.ReasonRolloutPaused, "the last stage")
		web.rules.awaitFields("{.status.observedGeneration}", byCluster{hub: web.rules.field(hub, "{.metadata.generation}")})
		s.assertAtRest()
		web.assertFields(containerImage, byCluster{a: firstImage, b: firstImage, c: secondImage})

		s.patch(hub, web.in(hub), `metadata: {annotations: {`+v1alpha1.RolloutPausedAnnotation+`: null}}`)
		web.awaitEverywhere(secondImage)
	})
}

// upheaval is some restarts of the manager, and then the loss of region-a and its return.
type upheaval struct {
	*play
	downs, ups []*event
	lost, back *event
}

func TestRolloutsAndScriptsOutlastRestartsAndAnOutage(t *testing.T) {
	u := &upheaval{play: newPlay(t)}
	for range restartsWithFailingScripts {
		u.downs, u.ups = append(u.downs, u.event(u.stopManager)), append(u.ups, u.event(u.startManager))
	}
	u.lost, u.back = u.event(func() { u.kill(a) }), u.event(func() { u.revive(a) })

	last := len(u.ups) - 1
	for name, door := range stagedDoors {
		u.story(name+" fails over on the last completed revision", func(s *scene) { u.failover(s, door, u.ups[last], nil) })
		u.story(name+" does so after a restart", func(s *scene) { u.failover(s, door, nil, nil) })
		u.story(name+" does so after an edit that no manager saw", func(s *scene) { u.failover(s, door, nil, u.downs[last]) })
	}
	u.story("a rollback that no manager saw leaves one revision", u.unseenRollback)
	u.story("a Secret is staged and never stored", u.stagedSecret)
	u.story("a failing script takes no dependency away", u.failingDependencies)
	u.story("a silent member holds a Deployment's status back", u.silentMember)
	u.run()
}

// failover has region-b, which has never had a copy, stand in during a rollout.
// The workload is created and edited after the two events, or at once for nil.
func (u *upheaval) failover(s *scene, open stagedDoor, create, edit *event) {
	if create != nil {
		s.await(create)
	}
	web := open(s, 2, "regionPreference: [us-west, eu-central, us-east], spreadClusters: 2, failover: {after: 1s}, failback: {enabled: false}, "+soakingCanary)
	if edit != nil {
		s.await(edit)
	}
	web.setImage(secondImage)
	if edit != nil {
		s.await(u.ups[len(u.ups)-1])
	}
	web.awaitSoaking()
	web.assertFields(containerImage, byCluster{a: firstImage, c: secondImage})

	s.await(u.lost)
	web.awaitFields("{.status.readyReplicas} "+containerImage, byCluster{b: "1 " + firstImage, c: "1 " + secondImage})
	web.awaitSoaking()
	web.rules.edit(passingCanary)
	web.awaitCondition(v1alpha1.ReasonAvailable)
	web.assertFields(containerImage, byCluster{b: secondImage, c: secondImage})
	s.await(u.back)
	s.awaitGone(a, web.in(a))
	s.awaitKept(1)
}

func (u *upheaval) unseenRollback(s *scene) {
	web := stagedDeployment(s, 3, soakingCanary)
	since := time.Now()
	web.setImage(secondImage)
	web.awaitSoaking()
	s.awaitKept(2)
	s.await(u.downs[0])
	web.setImage(firstImage)
	s.await(u.ups[0])
	web.awaitEverywhere(firstImage)
	s.awaitKept(1)
	s.assertNoWrites(since, a, b)
}

func (u *upheaval) stagedSecret(s *scene) {
	const password = "{.data.password}"
	old, next := base64.StdEncoding.EncodeToString([]byte("old password")), base64.StdEncoding.EncodeToString([]byte("new password"))
	policy := s.submitPolicy("v1", "Secret", soakingCanary)
	secret := s.submit("v1", "Secret", "login", "data: {password: %s}", old)
	s.submitOverride("login", "{env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: login, key: password}}}]}")
	stagedWorkload(s, 3, soakingCanary)
	secret.binding().awaitCondition(v1alpha1.ReasonAvailable)

	s.patch(hub, secret.in(hub), "data: {password: "+next+"}")
	secret.binding().awaitCondition(v1alpha1.ReasonRollingOut, "soaking")
	kept := s.awaitKept(1)[0]
	s.assert(bytes.Contains(kept.Data.Raw, []byte(`"kind":"Deployment"`)) && !bytes.Contains(kept.Data.Raw, []byte(old)), "the hub keeps %s", kept.Data.Raw)

	s.await(u.ups[len(u.ups)-1])
	secret.binding().awaitCondition(v1alpha1.ReasonRollingOut, "soaking")
	secret.assertFields(password, byCluster{a: old, b: old, c: next})
	policy.edit(passingCanary)
	secret.awaitFields(password, byCluster{a: next, b: next, c: next})
	s.awaitKept(1)
}
