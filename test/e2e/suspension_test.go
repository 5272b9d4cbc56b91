package e2e_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const deliverySuspended = string(v1alpha1.CopySuspended)

// steer runs atoll suspend or resume in the scene's namespace, and returns all that it prints.
func (s *scene) steer(code int, args ...string) string {
	s.Helper()
	out := s.atoll(code, append(args, "-n", s.namespace)...)
	return out.stdout + out.stderr
}

// awaitSuspendedIn waits until delivery is suspended to these members and no others.
func (o teamObject) awaitSuspendedIn(want ...string) {
	o.Helper()
	o.awaitBinding(fmt.Sprint("is suspended in ", want), func(binding *v1alpha1.ResourceBinding) error {
		got := slices.DeleteFunc(slices.Clone(members), func(member string) bool { return !binding.Spec.Suspended.Covers(member) })
		return expect(slices.Equal(got, want), "it is so in %v", got)
	})
}

func TestSuspendedSchedulingOutlastsChangesOfClusters(t *testing.T) {
	p := newPlay(t)
	p.Cleanup(func() { p.atoll(0, "uncordon", a) })
	drained := p.event(func() {
		p.atoll(0, "drain", a, "--wait=false")
		p.awaitHealth(a, v1alpha1.ReasonHealthy)
	})
	killed := p.event(func() {
		p.atoll(0, "uncordon", a)
		p.kill(a)
		p.awaitUnhealthy(a)
	})
	revived := p.event(func() { p.revive(a) })

	suspended := func(s *scene, spec string) workload {
		w := s.workload("web", "replicas: 2, %s", spec)
		w.awaitSettled(shares{a: 2})
		s.steer(0, "suspend", "gwl/web", "--scheduling")
		w.awaitReason(v1alpha1.ReasonAvailable)
		return w
	}
	p.story("a drain", func(s *scene) {
		w := suspended(s, primary)
		since := time.Now()
		s.await(drained)
		w.awaitUnscheduled(v1alpha1.ReasonSchedulingSuspended, "atoll resume")
		w.assertPlacements(shares{a: 2})
		s.assertNoWrites(since, members...)

		s.steer(0, "resume", "gwl/web")
		w.awaitSettled(shares{b: 2})
	})
	p.story("an outage", func(s *scene) {
		w := suspended(s, primary+", tolerations: [{operator: Exists}], failover: {after: 0s}")
		since := time.Now()
		s.await(killed)
		w.awaitUnscheduled(v1alpha1.ReasonSchedulingSuspended)
		s.await(revived)
		w.awaitSettled(shares{a: 2})
		w.assertPlacements(shares{a: 2})
		s.assertNoWrites(since, members...)
	})
	p.story("a deletion during the outage leaves no removal for a suspended member", func(s *scene) {
		w := s.workload("web", "clusterNames: [region-a], tolerations: [{operator: Exists}]")
		w.awaitSettled(shares{a: 1})
		w.edit("suspend: {delivery: true}")
		w.awaitReason(v1alpha1.ReasonAvailable)
		s.await(killed)
		w.remove()
		s.assert(len(w.pendingRemovals()) == 0, "a removal is pending")
		s.await(revived)
		s.must(w.runs(a, 1))
	})
	p.run()
}

func TestSuspendedSchedulingKeepsSharesAndDeliversEdits(t *testing.T) {
	s := parallel(t)
	w := s.workload("web", "replicas: 2, clusterNames: [region-a]")
	w.awaitSettled(shares{a: 2})

	w.edit("suspend: {scheduling: true}, replicas: 3, clusterNames: [region-b], image: %s", secondImage)
	w.awaitUnscheduled(v1alpha1.ReasonSchedulingSuspended)
	s.eventually("the edit has arrived", func() error { return expect(imageOf(w.copyIn(a)) == secondImage, "it has not") })
	w.assertPlacements(shares{a: 2})
	s.assertNoWrites(time.Time{}, b)

	w.edit("suspend: null")
	w.awaitSettled(shares{b: 3})
}

func TestSuspendedDeliveryWritesNothing(t *testing.T) {
	s := parallelTeam(t)
	policy := s.policy("all", allDeployments, "clusterNames: [region-a, region-b]")
	settings, web := s.configMap("settings"), s.deployment("web", "replicas: 2", s.mounting("settings"))
	application := []teamObject{web, settings}
	s.awaitAllIn(application, a, b)

	s.assertContains(s.steer(0, "suspend", "propagationpolicy/all", "--cluster", a), "delivery to region-a is suspended")
	web.awaitSuspendedIn(a)
	settings.awaitSuspendedIn(a)
	s.awaitAllIn(application, a, b)
	since := time.Now()

	// Edits reach the other member.
	settings.edit(hub, "data: {color: red}")
	web.edit(hub, "spec: {replicas: 4, %s}", s.template("web", secondImage, s.mounting("settings")))
	settings.awaitField(b, ".data.color", "red")
	web.awaitField(b, ".spec.replicas", "2")
	settings.awaitReason(deliverySuspended, a, "objects that use it")
	web.awaitReason(deliverySuspended, a, "not brought in line", "atoll resume deployment/web", "PropagationPolicy")

	// Drift stays, and status goes on.
	web.edit(a, "spec: {replicas: 3}")
	web.awaitBinding("reports the member's count", func(binding *v1alpha1.ResourceBinding) error {
		return expect(binding.Status.Copy(a).ReadyReplicas == 3, "it has %+v", binding.Status.Copy(a))
	})
	for _, o := range application {
		s.delete(a, o.stub())
		o.awaitReason(deliverySuspended, "not made")
	}
	s.assertContains(s.steer(3, "resume", "deploy/web"), "PropagationPolicy", "delivery to region-a is suspended")
	s.assertNoWrites(since, a)

	s.assertContains(s.steer(0, "resume", "propagationpolicy/all", "--cluster", a), "nothing is suspended")
	policy.assertField(hub, ".spec.suspend", "")
	s.awaitAllIn(application, a, b)
	web.assertField(a, ".spec.template.spec.containers[0].image", secondImage)
	s.assert(settings.changes(a, since)[0].Time.Before(web.changes(a, since)[0].Time), "the workload came back before its companion")
}

func TestSuspendedDeliveryHoldsBothEndsOfAMove(t *testing.T) {
	s := parallelTeam(t)
	s.addPriorityClass(10)
	settings := s.configMap("settings")
	w := s.workload("web", "clusterNames: [region-a], %s", s.template("web", firstImage, "priorityClassName: "+s.namespace+", "+s.mounting("settings")))
	w.awaitSettled(shares{a: 1})
	since := time.Now()

	w.edit("clusterNames: [region-b], suspend: {delivery: true}")
	w.awaitReason(deliverySuspended, b, "not made")
	settings.awaitReason(deliverySuspended, b)
	s.assertNoWrites(since, a, b)
	s.assert(isAbsence(s.read(b, s.namespaceObject())) && isAbsence(s.read(b, s.classObject())), "%s has got the namespace or the class", b)

	w.edit("suspend: {delivery: false, deliveryTo: [region-a]}")
	w.awaitReason(deliverySuspended, a, "not removed")
	s.must(w.runs(b, 1))
	s.assertNoWrites(since, a)

	s.steer(0, "resume", "gwl/web", "--delivery")
	w.awaitSettled(shares{b: 1})
	settings.awaitIn(b)
}

func TestDeletingLeavesSuspendedCopiesRunning(t *testing.T) {
	s := parallelTeam(t)
	settings := s.configMap("settings")
	spec := "replicas: 2, clusterNames: [region-a, region-b], " + s.template("web", firstImage, s.mounting("settings"))
	w := s.workload("web", "%s", spec)
	w.awaitSettled(shares{a: 1, b: 1})
	w.edit("suspend: {deliveryTo: [region-a]}")
	settings.awaitSuspendedIn(a)
	since, uid := time.Now(), w.copyIn(a).UID

	w.remove()
	s.awaitGone(hub, settings.bindingStub())
	w.assertNoCopyIn(b)
	settings.assertIn(a)
	s.assertNoWrites(since, a)

	s.workload("web", "%s", spec).awaitSettled(shares{a: 1, b: 1})
	w.assertSameCopy(a, uid)
}

func TestAQueueHoldsOneObject(t *testing.T) {
	s := parallelTeam(t)
	s.policy("all", allJobs+allConfigMaps, "clusterNames: [region-a]")
	const hold = "metadata: {annotations: {atoll.io/hold: example.com/queue}}"
	held := []teamObject{
		s.submit("batch/v1", "Job", "held", "%s, spec: {%s}", hold, s.template("held", firstImage, "restartPolicy: Never")),
		s.submit("v1", "ConfigMap", "held", hold),
	}
	s.job("free", firstImage, "").awaitIn(a)
	for _, o := range held {
		o.awaitReason(v1alpha1.ReasonSchedulingSuspended, "example.com/queue")
		o.assertIn()
		o.edit(hub, "metadata: {annotations: {atoll.io/hold: null}}")
		o.awaitIn(a)
	}
}

func TestSuspendingOneObjectLeavesItsCopyAndRevisionAlone(t *testing.T) {
	s := parallelTeam(t)
	s.policy("all", allDeployments, "clusterNames: [region-a]")
	web := s.deployment("web", "", "")
	web.awaitIn(a)
	before, after := web.bindingStub(), web.bindingStub()
	s.must(s.read(hub, before))

	s.assertContains(s.steer(0, "suspend", "deploy/web"), "scheduling and delivery are suspended")
	web.awaitSuspendedIn(members...)
	s.assertContains(s.steer(1, "resume", "deploy/web", "--cluster", a), "every member")
	s.assertContains(s.steer(0, "resume", "deploy/web", "--delivery"), "scheduling is suspended")
	web.awaitSuspendedIn()
	web.edit(hub, "spec: {replicas: 2}")
	web.awaitReason(v1alpha1.ReasonSchedulingSuspended, "atoll suspend")
	s.must(s.read(hub, after))
	s.assert(after.Spec.Revision == before.Spec.Revision, "the hold made a new revision")
	web.assertChanges(a, 1)

	s.assertContains(s.steer(0, "resume", "deployment", "web"), "nothing is suspended")
	web.awaitField(a, ".spec.replicas", "2")

	s.assertContains(s.steer(1, "suspend", "deploy/web", "--cluster", "region-z"), "no member region-z")
	s.assertContains(s.steer(1, "suspend", "deploy/absent"), "the hub has no Deployment")
	s.assertContains(s.steer(1, "suspend", "clusterregistration/"+a), "only a GlobalWorkload")
}
