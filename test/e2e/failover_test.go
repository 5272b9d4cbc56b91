package e2e_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// primary puts every replica in region-a, with region-b as its stand-in.
const primary = "placementStrategy: BinPack, regionPreference: [us-west, us-east]"

// outage is the loss of region-a and its return, and all that must hold however it is lost.
type outage struct {
	*play
	lost, back *event
	began      time.Time
}

func newOutage(t *testing.T, lose, restore func(s *scene, member string)) *outage {
	o := &outage{play: newPlay(t)}
	o.lost = o.event(func() {
		o.began = time.Now()
		lose(o.scene, a)
	})
	o.back = o.event(func() { restore(o.scene, a) })

	o.story("by default the survivors take every replica, after the wait", o.byDefault)
	o.story("a silent member's replicas are not counted as ready", o.staleStatus)
	o.story("failback reuses the old copy", o.failback)
	o.story("without failback the old copy is removed", o.noFailback)
	o.story("nothing is evicted without a destination", o.noDestination)
	o.story("higher priority gets the scarce room", o.priority)
	o.story("a removal is recorded, and carried out on return", o.pendingRemoval)
	o.story("a removal spares a copy that was claimed again", o.claimedRemoval)
	o.story("an edit reaches the member on its return", o.editMeanwhile)
	o.story("the others get new work meanwhile", o.newWork)
	return o
}

func TestMemberIsKilled(t *testing.T) {
	o := newOutage(t, (*scene).kill, (*scene).revive)
	standInLost := o.event(func() {
		o.kill(b)
		o.awaitUnhealthy(b)
	})
	o.event(func() { o.revive(b) })

	o.story("failover works in both directions", func(s *scene) {
		w := s.workload("web", "replicas: 2, %s, failover: {after: 1s}, failback: {enabled: false}", primary)
		w.awaitSettled(shares{a: 2})
		s.await(o.lost)
		w.awaitReady(shares{b: 2})
		s.await(o.back)
		w.awaitSettled(shares{b: 2})
		s.await(standInLost)
		w.awaitReady(shares{a: 2})
	})
	o.story("the loss of the stand-in does not wait for failback", func(s *scene) {
		w := s.workload("web", "replicas: 2, %s, failover: {after: 1s}, failback: {after: 1h}", primary)
		w.awaitSettled(shares{a: 2})
		uid := w.copyIn(a).UID
		s.await(o.lost)
		w.awaitReady(shares{b: 2})
		s.await(standInLost)
		w.awaitReady(shares{a: 2})
		w.assertSameCopy(a, uid)
	})
	o.story("spread constraints hold among the survivors, and after failback", o.spread)
	o.story("what simulate predicts is what happens", o.predicted)
	o.story("Events and metrics tell of it", func(s *scene) {
		const healthy = `atoll_member_healthy{cluster="region-a"}`
		s.workload("web", "%s, failover: {after: 1s}", primary).awaitSettled(shares{a: 1})
		s.await(o.lost)
		s.awaitEvent(a, v1alpha1.ReasonUnreachable, "")
		s.awaitEvent("web", v1alpha1.ReasonFailedOver, "from region-a (1 to 0) to region-b (0 to 1)")
		s.awaitMetric(healthy, func(value float64) bool { return value == 0 })
		s.awaitMetric(`atoll_scheduler_moves_total{reason="FailedOver"}`, positive)
		s.await(o.back)
		s.awaitEvent(a, "Recovered", "")
		s.awaitMetric(healthy, positive)
	})
	o.run()
}

// The member that is killed above is behind its tunnel. This one is not, so that both routes live through every story.
func TestMemberIsFrozen(t *testing.T) {
	o := newOutage(t, (*scene).freeze, (*scene).thaw)
	o.dialDirectly(a)
	o.run()
}

func (o *outage) byDefault(s *scene) {
	w := s.workload("web", "replicas: 6")
	w.awaitSettled(shares{a: 2, b: 2, c: 2})
	s.await(o.lost)
	w.awaitReady(shares{b: 3, c: 3})
	w.assertLastMove(v1alpha1.ReasonFailedOver, a)

	// The audit log has finer times than status. A probe that was under way at the
	// loss dates the outage from its own start.
	const probeUnderWay = 250 * time.Millisecond
	writes := s.writes(hub, o.began)
	decided := writes[slices.IndexFunc(writes, isDecision)].Time.Sub(o.began)
	s.assert(decided >= 15*time.Second-probeUnderWay, "the decision came after only %s", decided)
	s.Logf("The decision came after %s", decided)

	s.await(o.back)
	s.awaitProbes(a)
	w.assertPlacements(shares{a: 2, b: 2, c: 2}, shares{b: 3, c: 3})
}

func (o *outage) staleStatus(s *scene) {
	w := s.workload("web", "replicas: 2, %s, failover: {enabled: false}", primary)
	w.awaitSettled(shares{a: 2})
	s.await(o.lost)
	w.awaitReason(v1alpha1.ReasonClusterSilent, a)
	s.awaitHealth(a, v1alpha1.ReasonUnreachable)
	status := w.get().Status
	placed := status.Placements[0]
	s.assert(status.ReadyReplicas == 0 && placed.ReadyReplicas == 0 && meta.IsStatusConditionFalse(status.Conditions, v1alpha1.ConditionReady), "its status is %+v", status)
	s.assert(placed.StaleSince != nil && placed.StaleSince.Time.Equal(s.healthChanged(a)), "it is stale since %v", placed.StaleSince)
	s.assert(s.registration(a).Status.ObservedCapacity.Cpu().Value() == 24, "the last figures of %s were dropped", a)

	s.await(o.back)
	w.awaitSettled(shares{a: 2})
	w.assertPlacements(shares{a: 2})
	s.assert(w.get().Status.Placements[0].StaleSince == nil, "it is still stale")
	s.assertNoWrites(o.began, a, b, c)
}

func (o *outage) failback(s *scene) {
	const after = 3 * time.Second
	// More workloads than may fail back at once.
	var all []workload
	for i := range 7 {
		all = append(all, s.workload(fmt.Sprint("web-", i), "%s, failover: {after: 1s}, failback: {after: %s}", primary, after))
	}
	for _, w := range all {
		w.awaitSettled(shares{a: 1})
	}
	uid := all[0].copyIn(a).UID
	s.await(o.lost)
	for _, w := range all {
		w.awaitReady(shares{b: 1})
	}
	s.await(o.back)
	for _, w := range all {
		w.awaitSettled(shares{a: 1})
		w.assertLastMove(v1alpha1.ReasonFailedBack)
		waited := w.binding().Spec.LastMove.Time.Sub(s.healthChanged(a))
		s.assert(waited >= after, "%s came back after only %s", w.name, waited)
	}
	all[0].assertSameCopy(a, uid)
	s.assertNoWrites(o.began, a)
}

func (o *outage) noFailback(s *scene) {
	w := s.workload("web", "replicas: 3, failover: {after: 1s}, failback: {enabled: false}, regionPreference: [us-west, us-east, eu-central]")
	w.awaitSettled(shares{a: 1, b: 1, c: 1})
	s.await(o.lost)
	w.awaitReady(shares{b: 2, c: 1})
	s.await(o.back)
	w.awaitSettled(shares{b: 2, c: 1})
}

func (o *outage) noDestination(s *scene) {
	w := s.workload("web", "replicas: 2, clusterNames: [region-a], failover: {after: 1s}, failback: {enabled: false}")
	w.awaitSettled(shares{a: 2})
	uid := w.copyIn(a).UID
	s.await(o.lost)
	w.awaitUnscheduled(v1alpha1.ReasonNoAvailableCluster, a)
	s.await(o.back)
	w.awaitSettled(shares{a: 2})
	w.assertSameCopy(a, uid)
	s.assertNoWrites(o.began, a, b, c)
}

func (o *outage) priority(s *scene) {
	s.addSlots(a, 4)
	s.addPriorityClass(1000)
	spec := fmt.Sprintf("replicas: 2, resources: {%s: 1}, %s, failover: {after: 3s}, failback: {after: 1s}", s.slots(), primary)
	// By age and by name, the less important comes first.
	batch := s.workload("batch", "%s", spec)
	urgent := s.workload("urgent", "%s, priorityClassName: %s", spec, s.namespace)
	batch.awaitSettled(shares{a: 2})
	urgent.awaitSettled(shares{a: 2})
	s.addSlots(b, 2)

	s.await(o.lost)
	urgent.awaitReady(shares{b: 2})
	batch.awaitUnscheduled(v1alpha1.ReasonInsufficientCapacity)
	batch.assertNoCopyIn(b)
	s.await(o.back)
	batch.awaitSettled(shares{a: 2})
	s.assertNoWrites(o.began, a)
}

func (o *outage) pendingRemoval(s *scene) {
	w := s.workload("web", "replicas: 3")
	w.awaitSettled(shares{a: 1, b: 1, c: 1})
	s.await(o.lost)
	w.remove()
	w.assertNoCopyIn(b)
	w.assertNoCopyIn(c)
	removals := w.pendingRemovals()
	s.assert(len(removals) == 1 && removals[0].Spec.ClusterName == a, "the pending removals are %+v", removals)
	s.awaitMetric("atoll_delivery_pending_removals", positive)

	s.await(o.back)
	w.awaitNoPendingRemoval()
	w.assertNoCopyIn(a)
}

func (o *outage) claimedRemoval(s *scene) {
	w := s.workload("web", "clusterNames: [region-a]")
	w.awaitSettled(shares{a: 1})
	uid := w.copyIn(a).UID
	s.await(o.lost)
	s.awaitUnhealthy(a)
	w.remove()
	s.assert(len(w.pendingRemovals()) == 1, "no removal is pending")
	w = s.workload("web", "clusterNames: [region-a], replicas: 2")
	w.awaitReason(v1alpha1.ReasonNoAvailableCluster)

	s.await(o.back)
	w.awaitNoPendingRemoval()
	w.awaitSettled(shares{a: 2})
	w.assertSameCopy(a, uid)
}

func (o *outage) editMeanwhile(s *scene) {
	w := s.workload("web", "placementStrategy: Duplicate, failover: {enabled: false}")
	w.awaitSettled(shares{a: 1, b: 1, c: 1})
	s.await(o.lost)
	w.edit("image: %s", secondImage)
	s.eventually("the others have the edit", func() error { return expect(imageOf(w.copyIn(b)) == secondImage, "they do not") })
	w.awaitReason(v1alpha1.ReasonClusterSilent, a)
	s.await(o.back)
	w.awaitSettled(shares{a: 1, b: 1, c: 1})
	s.assert(imageOf(w.copyIn(a)) == secondImage, "it is Ready with the old image")
}

func (o *outage) newWork(s *scene) {
	s.await(o.lost)
	s.workload("early", "replicas: 2, clusterNames: [region-b, region-c]").awaitReady(shares{b: 1, c: 1})
	s.awaitUnhealthy(a)
	late := s.workload("late", "replicas: 6")
	late.awaitReady(shares{b: 3, c: 3})
	s.await(o.back)
	s.awaitProbes(a)
	late.assertPlacements(shares{b: 3, c: 3})
}

func TestFlappingMemberCausesNoRepeatedMoves(t *testing.T) {
	p := newPlay(t)
	network := p.interpose(a)
	cut := func() {
		network.set(faults{refuse: true})
		p.awaitUnhealthy(a)
	}
	mend := func() {
		network.set(faults{})
		p.awaitHealth(a, v1alpha1.ReasonHealthy)
	}
	lost, _, lostAgain, backAgain := p.event(cut), p.event(mend), p.event(cut), p.event(mend)

	p.story("each flap doubles the wait before failback", func(s *scene) {
		const after = 5 * time.Second
		w := s.workload("web", "%s, failover: {after: 1s}, failback: {after: %s}", primary, after)
		w.awaitSettled(shares{a: 1})
		s.await(lost)
		w.awaitReady(shares{b: 1})
		s.await(backAgain)
		w.awaitSettled(shares{a: 1})
		waited := w.binding().Spec.LastMove.Time.Sub(s.healthChanged(a))
		s.assert(waited >= 2*after, "it came back after only %s", waited)
	})
	p.story("the wait before failover starts afresh with each outage", func(s *scene) {
		w := s.workload("web", "%s", primary)
		w.awaitSettled(shares{a: 1})
		s.await(lostAgain)
		w.awaitReason(v1alpha1.ReasonClusterSilent)
		s.await(backAgain)
		w.awaitSettled(shares{a: 1})
		w.assertPlacements(shares{a: 1})
	})
	p.run()
}

func TestLosingEveryMemberAtOnceChangesNothing(t *testing.T) {
	s := alone(t)
	networks := map[string]*proxy{a: s.interpose(a), b: s.interpose(b), c: s.interpose(c)}
	w := s.workload("web", "replicas: 6, failover: {after: 3s}, failback: {enabled: false}")
	w.awaitSettled(shares{a: 2, b: 2, c: 2})

	since := time.Now()
	for _, network := range networks {
		network.set(faults{refuse: true})
	}
	w.awaitUnscheduled(v1alpha1.ReasonNoAvailableCluster, "6 replicas")
	// The first member back must not get everything.
	for _, member := range members {
		networks[member].set(faults{})
		s.awaitHealth(member, v1alpha1.ReasonHealthy)
	}
	w.awaitSettled(shares{a: 2, b: 2, c: 2})
	s.assertNoWrites(since, a, b, c)
}

func TestMemberWithoutReadyNodesIsLeft(t *testing.T) {
	s := alone(t)
	w := s.workload("web", "%s, failover: {after: 1s}, failback: {after: 1s}", primary)
	w.awaitSettled(shares{a: 1})
	var nodes corev1.NodeList
	s.must(fleet.clients[a].List(s.ctx, &nodes))
	setReady := func(status corev1.ConditionStatus) {
		for _, node := range nodes.Items {
			patch := fmt.Appendf(nil, `{"status": {"conditions": [{"type": "Ready", "status": %q}]}}`, status)
			s.must(fleet.clients[a].Status().Patch(s.ctx, &node, client.RawPatch(types.StrategicMergePatchType, patch)))
		}
	}
	s.holdPods(a) // Or kwok would make the nodes ready again.
	s.Cleanup(func() {
		setReady(corev1.ConditionTrue)
		s.awaitHealth(a, v1alpha1.ReasonHealthy)
	})

	setReady(corev1.ConditionFalse)
	s.awaitHealth(a, v1alpha1.ReasonNoReadyNodes)
	w.awaitReady(shares{b: 1})
	setReady(corev1.ConditionTrue)
	s.releasePods(a)
	w.awaitSettled(shares{a: 1})
}
