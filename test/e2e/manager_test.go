package e2e_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestLogIsQuietWhileAllIsWell(t *testing.T) {
	s := alone(t)
	// A new manager has nothing left to say of earlier tests.
	s.stopManager()
	start := len(fleet.manager.log())
	s.startManager()
	s.workload("first", "replicas: 3").awaitSettled(shares{a: 1, b: 1, c: 1})
	s.assertNoErrors(fleet.manager.log()[start:])

	start = len(fleet.manager.log())
	var all []workload
	for i := range 8 {
		w := s.workload(fmt.Sprint("web-", i), "replicas: 3")
		w.edit("replicas: 6")
		w.edit("image: %s", secondImage)
		all = append(all, w)
		s.delete(hub, s.workload(fmt.Sprint("brief-", i), "replicas: 3").object())
	}
	for _, w := range all {
		w.awaitSettled(shares{a: 2, b: 2, c: 2})
	}
	for _, w := range all {
		s.delete(hub, w.object())
	}
	s.eventually("only the first is left", func() error { return expect(len(s.workloads()) == 1, "there are more") })

	said := fleet.manager.log()[start:]
	s.assert(len(said) == 0, "the manager logged %q", said)
	events := s.kubectl(hub, "get", "events", "-o", "name")
	s.assert(events == "", "there are Events: %s", events)
	for _, member := range members {
		copies := s.kubectl(member, "get", "deployments", "-o", "name")
		s.assert(copies == "deployment.apps/first\n", "%s is left with %s", member, copies)
	}
}

func (s *scene) assertNoErrors(log []string) {
	s.Helper()
	for _, line := range log {
		s.assert(strings.Contains(line, `"level":"INFO"`), "the manager logged %s", line)
	}
}

func TestMetricsDescribeTheFleet(t *testing.T) {
	s := parallel(t)
	s.workload("web", "clusterNames: [region-a]").awaitSettled(shares{a: 1})
	s.awaitMetric(`atoll_member_allocatable{cluster="region-a",resource="cpu"}`, func(cores float64) bool { return cores == 24 })
	for _, series := range []string{
		`atoll_member_allocated{cluster="region-a",resource="cpu"}`,
		`atoll_member_probe_duration_seconds_count{cluster="region-a"}`,
		`atoll_delivery_writes_total{cluster="region-a",result="success",verb="apply"}`,
		`atoll_scheduler_decision_duration_seconds_count`,
		`go_goroutines`,
		`workqueue_adds_total{name="status"}`,
	} {
		s.awaitMetric(series, positive)
	}
}

func (s *scene) leaseHolder() string {
	s.Helper()
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: "atoll-manager"}}
	s.must(s.read(hub, lease))
	return ptr.Deref(lease.Spec.HolderIdentity, "")
}

func TestStandbyTakesOverAndShutsDownCleanly(t *testing.T) {
	s := alone(t)
	leader := s.leaseHolder()
	standby, err := freeEndpoints(s.ctx)
	s.must(err)
	var log bytes.Buffer
	process := exec.CommandContext(t.Context(), fleet.binary, standby.args(fleet.manager.kubeconfig)...)
	process.Stderr = &log
	s.must(process.Start())
	for _, check := range []string{"/healthz", "/readyz"} {
		s.eventually("the standby answers "+check, func() error {
			_, err := fetch(s.ctx, "http://"+standby.health+check)
			return err
		})
	}

	w := s.workload("web", "replicas: 3")
	w.awaitSettled(shares{a: 1, b: 1, c: 1})
	s.assert(standby.leads(s.ctx) != nil && s.leaseHolder() == leader, "the standby works beside the leader")

	s.stopManager()
	s.assert(s.leaseHolder() != leader, "the leader left without giving up its lease")
	w.edit("replicas: 6")
	w.awaitSettled(shares{a: 2, b: 2, c: 2})

	s.must(process.Process.Signal(syscall.SIGTERM))
	s.must(process.Wait())
	s.assert(s.leaseHolder() == "", "the lease is still held")
	s.assertNoErrors(slices.Collect(strings.Lines(log.String())))
}

func TestManagerIsRestarted(t *testing.T) {
	var stoppedAt time.Time
	p := newPlay(t)
	stopped := p.event(func() {
		p.stopManager()
		stoppedAt = time.Now()
	})
	started := p.event(p.startManager)
	// The first probes are made on connecting. The window is the whole of the next round.
	rested := p.event(func() {
		p.awaitProbes(members...)
		p.awaitProbes(members...)
	})

	p.story("nothing is written", func(s *scene) {
		s.foreignDeployment(a, "taken", "{}")
		s.applyWorkload("rich", "replicas: 3, "+richTemplate)
		workload{s, "rich"}.awaitSettled(shares{a: 1, b: 1, c: 1})
		s.workload("web", "replicas: 6").awaitSettled(shares{a: 2, b: 2, c: 2})
		s.workload("lost", "regionPreference: [atlantis]").awaitReason(v1alpha1.ReasonNoMatchingCluster)
		s.workload("taken", "clusterNames: [region-a]").awaitReason(string(v1alpha1.CopyConflict))
		s.await(rested)
		s.assertNoWrites(stoppedAt, hub, a, b, c)
	})
	p.story("room is not spent again", func(s *scene) {
		s.crowd()
		s.awaitCrowd(shares{a: 2, b: 2}, 16)
		s.await(rested)
		s.awaitCrowd(shares{a: 2, b: 2}, 16)
		s.assertNoWrites(stoppedAt, a, b, c)
		s.assert(!slices.ContainsFunc(s.writes(hub, stoppedAt), isDecision), "a decision was made again")
	})
	p.story("what happened meanwhile is caught up with", func(s *scene) {
		edited, deleted, drifted := s.workload("edited", "replicas: 3"), s.workload("deleted", "replicas: 3"), s.workload("drifted", "replicas: 3")
		for _, w := range []workload{edited, deleted, drifted} {
			w.awaitSettled(shares{a: 1, b: 1, c: 1})
		}
		s.await(stopped)
		edited.edit("replicas: 6, image: %s", secondImage)
		s.delete(hub, deleted.object())
		s.kubectl(a, "scale", "deployment/drifted", "--replicas=4")
		s.delete(b, drifted.copyObject())
		created := s.workload("created", "replicas: 3")

		s.await(started)
		edited.awaitSettled(shares{a: 2, b: 2, c: 2})
		drifted.awaitSettled(shares{a: 1, b: 1, c: 1})
		created.awaitSettled(shares{a: 1, b: 1, c: 1})
		s.awaitGone(hub, deleted.object())
		deleted.assertNoCopyIn(a)
	})
	p.story("orphaning meanwhile leaves the copies", func(s *scene) {
		w := s.workload("web", "clusterNames: [region-a]")
		w.awaitSettled(shares{a: 1})
		s.await(stopped)
		s.kubectl(hub, "delete", "globalworkload/web", "--cascade=orphan", "--wait=false")
		s.await(started)
		s.awaitGone(hub, w.object())
		w.awaitStray(a)
	})
	p.story("a newer stamp found at the start holds every member", func(s *scene) {
		w := s.workload("web", "replicas: 3")
		w.awaitSettled(shares{a: 1, b: 1, c: 1})
		s.await(stopped)
		s.patch(c, w.copyObject(), fmt.Sprintf("metadata: {annotations: {%s: '9'}}", v1alpha1.GenerationAnnotation))
		s.delete(a, w.copyObject())
		s.await(rested)
		w.awaitReason(string(v1alpha1.CopyHeld), c)
		s.assertNoWrites(stoppedAt, a, b, c)
		s.kubectl(c, "annotate", "deployment/web", v1alpha1.GenerationAnnotation+"-")
		w.awaitSettled(shares{a: 1, b: 1, c: 1})
	})
	p.story("a kept revision goes once it is superseded", func(s *scene) {
		w := s.outgrown()
		s.await(stopped)
		w.edit("resources: {%s: 1}", s.slots())
		s.await(started)
		w.awaitSettled(shares{a: 2})
		s.awaitRevisions(0)
	})
	p.run()
}

// outgrown returns a workload that runs in region-a, and whose latest revision fits nowhere.
func (s *scene) outgrown() workload {
	s.Helper()
	s.addSlots(a, 4)
	s.addSlots(b, 4)
	w := s.workload("web", "replicas: 2, resources: {%s: 1}, %s, failover: {after: 12s}, failback: {after: 1s}", s.slots(), primary)
	w.awaitSettled(shares{a: 2})
	since := time.Now()
	w.edit("image: %s, resources: {%s: 5}", secondImage, s.slots())
	w.awaitReason(v1alpha1.ReasonInsufficientCapacity, "the previous one keeps running")
	s.awaitRevisions(1)
	s.assertNoWrites(since, a, b, c)
	return w
}

func (s *scene) awaitRevisions(count int) {
	s.Helper()
	s.eventually(fmt.Sprint("the hub keeps ", count, " revisions"), func() error {
		var list appsv1.ControllerRevisionList
		s.must(fleet.clients[hub].List(s.ctx, &list, s.inNamespace()))
		return expect(len(list.Items) == count, "it keeps %d", len(list.Items))
	})
}

func TestManagerIsKilledInTheMiddleOfAFailover(t *testing.T) {
	p := newPlay(t)
	lost := p.event(func() {
		p.holdPods(b)
		p.kill(a)
	})
	replaced := p.event(func() {
		p.killManager()
		p.releasePods(b)
		p.startManager()
	})
	back := p.event(func() { p.revive(a) })

	p.story("a move that was under way is finished, and undone by failback", func(s *scene) {
		w := s.workload("web", "replicas: 2, %s, failover: {after: 1s}, failback: {after: 1s}", primary)
		w.awaitSettled(shares{a: 2})
		uid := w.copyIn(a).UID
		s.await(lost)
		w.awaitReason(v1alpha1.ReasonProgressing, b, "0 of 2 ready")
		s.await(replaced)
		// The pods became ready with nobody watching, and no further event will say so.
		w.awaitReady(shares{b: 2})
		s.assert(len(s.writes(b, time.Time{})) == 1, "the copy was written again: %+v", s.writes(b, time.Time{}))
		s.await(back)
		w.awaitSettled(shares{a: 2})
		w.assertSameCopy(a, uid)
	})
	p.story("a move that was not yet due is made", func(s *scene) {
		w := s.workload("web", "replicas: 6")
		w.awaitSettled(shares{a: 2, b: 2, c: 2})
		s.await(lost)
		s.awaitUnhealthy(a)
		began := s.healthChanged(a)
		s.await(replaced)
		w.awaitReady(shares{b: 3, c: 3})
		s.assert(s.healthChanged(a).Equal(began), "the outage is timed from %s, and began at %s", s.healthChanged(a), began)
	})
	p.story("a pending removal is remembered", func(s *scene) {
		w := s.workload("web", "clusterNames: [region-a]")
		w.awaitSettled(shares{a: 1})
		s.await(lost)
		w.remove()
		s.await(back)
		w.awaitNoPendingRemoval()
		w.assertNoCopyIn(a)
	})
	p.story("the revision that fits is the one that fails over", func(s *scene) {
		w := s.outgrown()
		s.await(replaced)
		w.awaitPlaced(shares{b: 2})
		s.assert(imageOf(w.copyIn(b)) == firstImage, "the revision that does not fit was delivered")
		s.addSlots(b, 12)
		w.awaitReady(shares{b: 2})
		s.assert(imageOf(w.copyIn(b)) == secondImage, "the new revision was not let in")
		s.awaitRevisions(1) // The lost member's copy is spared the larger one.
	})
	p.run()
}

func TestHubOutageReachesNoMember(t *testing.T) {
	s := alone(t)
	w := s.workload("web", "replicas: 3, failover: {after: 1s}")
	w.awaitSettled(shares{a: 1, b: 1, c: 1})
	pid, err := fleet.manager.PID()
	s.must(err)

	since, start := time.Now(), len(fleet.manager.log())
	s.kill(hub)
	s.eventually("the manager has lost its lease", func() error { return contains(strings.Join(fleet.manager.log()[start:], ""), "Stopped leading") })
	s.revive(hub)
	s.workload("after", "clusterNames: [region-a]").awaitSettled(shares{a: 1})
	s.must(fleet.manager.leads(s.ctx))

	now, err := fleet.manager.PID()
	s.assert(err == nil && now == pid, "the manager did not outlast the outage")
	w.awaitSettled(shares{a: 1, b: 1, c: 1})
	s.assertNoWrites(since, b, c)
	s.assert(len(s.writes(a, since)) == 1, "%s got the writes %+v", a, s.writes(a, since))
}

func TestHubWatchesLag(t *testing.T) {
	p := newPlay(t)
	network := p.interposeHub()
	lag := func(resources ...string) *event { return p.event(func() { network.set(faults{delay: resources}) }) }
	bindingsLag, workloadsLag, caughtUp := lag("resourcebindings"), lag("globalworkloads"), lag()

	p.story("a workload gets ready on the answers to writes alone", func(s *scene) {
		s.await(bindingsLag)
		w := s.workload("web", "replicas: 3")
		w.awaitSettled(shares{a: 1, b: 1, c: 1})
		w.edit("replicas: 6")
		w.awaitSettled(shares{a: 2, b: 2, c: 2})
		since := time.Now()
		s.await(caughtUp)
		s.workload("next", "clusterNames: [region-a]").awaitSettled(shares{a: 1})
		s.assertNoWrites(since, b, c)
		w.assertPlacements(shares{a: 1, b: 1, c: 1}, shares{a: 2, b: 2, c: 2})
	})
	p.story("a stale view of a workload does not undo its orphaning", func(s *scene) {
		w, sentinel := s.workload("web", "clusterNames: [region-a]"), s.workload("sentinel", "clusterNames: [region-b]")
		w.awaitSettled(shares{a: 1})
		sentinel.awaitSettled(shares{b: 1})
		s.await(workloadsLag)
		since := time.Now()
		s.kubectl(hub, "delete", "globalworkload/web", "--cascade=orphan", "--wait=false")
		s.eventually("the hub has cut the tie", func() error {
			return expect(!slices.Contains(w.get().Finalizers, metav1.FinalizerOrphanDependents), "it has not")
		})
		// Once the manager has acted on a later change to a binding, it has seen that one.
		s.patch(hub, sentinel.bindingObject(), "metadata: {finalizers: null}")
		sentinel.awaitBinding("has its finalizer back", func(binding *v1alpha1.ResourceBinding) bool { return len(binding.Finalizers) > 0 })

		s.await(caughtUp)
		s.awaitGone(hub, w.object())
		s.assertNoWrites(since, a)
		s.must(w.runs(a, 1))
	})
	p.run()
}
