package e2e_test

import (
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestCordonDrainAndUncordon(t *testing.T) {
	var unfinished, finished output
	p := newPlay(t)
	p.Cleanup(func() { p.atoll(0, "uncordon", a) })
	command := func(code int, args ...string) output {
		out := p.atoll(code, args...)
		p.awaitHealth(a, v1alpha1.ReasonHealthy)
		return out
	}
	cordoned := p.event(func() { command(0, "cordon", a) })
	draining := p.event(func() {
		p.holdPods(b)
		unfinished = command(3, "drain", a, "--timeout=3s")
	})
	drained := p.event(func() {
		p.releasePods(b)
		finished = command(0, "drain", a)
	})
	uncordoned := p.event(func() { command(0, "uncordon", a) })

	p.story("a cordon keeps what is there, and adds nothing", func(s *scene) {
		w := s.workload("web", "replicas: 2, clusterNames: [region-a, region-c]")
		w.awaitSettled(shares{a: 1, c: 1})
		s.await(cordoned)
		w.edit("replicas: 4")
		w.awaitSettled(shares{a: 1, c: 3})
		s.await(drained)
		w.assertNoCopyIn(a)
		s.await(uncordoned)
		s.workload("new", "clusterNames: [region-a]").awaitSettled(shares{a: 1})
		w.assertPlacements(shares{a: 1, c: 1}, shares{a: 1, c: 3}, shares{c: 4})
	})
	p.story("replicas leave only once their replacements are ready", func(s *scene) {
		w := s.workload("web", "replicas: 2, %s", primary)
		w.awaitSettled(shares{a: 2})
		since := time.Now()
		s.await(draining)
		w.awaitReason(v1alpha1.ReasonMoving, b, "0 of 2 ready")
		s.assertContains(unfinished.stderr, s.namespace+"/web")
		s.assertNoWrites(since, a)
		s.must(w.runs(a, 2))
		s.assert(w.get().Status.ReadyReplicas == 2, "the replicas that still serve are not counted")

		s.await(drained)
		w.assertNoCopyIn(a)
		w.awaitSettled(shares{b: 2})
		w.assertLastMove(v1alpha1.ReasonEvicted, a)
	})
	p.story("what has nowhere to go keeps running", func(s *scene) {
		w := s.workload("web", "clusterNames: [region-a]")
		w.awaitSettled(shares{a: 1})
		since := time.Now()
		s.await(draining)
		w.awaitReason(v1alpha1.ReasonNoAvailableCluster, "nowhere to move to")
		s.assertNoWrites(since, a)
		w.edit("clusterNames: [region-a, region-c]")
		w.awaitSettled(shares{c: 1})
	})
	p.story("what tolerates the drain stays", func(s *scene) {
		w := s.workload("web", "%s, tolerations: [{operator: Exists}]", primary)
		w.awaitSettled(shares{a: 1})
		s.await(drained)
		s.assertContains(finished.stdout, s.namespace+"/web")
		w.edit("replicas: 2")
		w.awaitSettled(shares{a: 2})
	})
	p.run()
}
