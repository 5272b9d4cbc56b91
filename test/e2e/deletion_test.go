package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

func TestDeletionWaitsUntilEveryMemberIsClean(t *testing.T) {
	t.Parallel()
	for _, cascade := range []string{"background", "foreground"} {
		t.Run(cascade, func(t *testing.T) {
			s := parallel(t)
			w := s.workload("web", "replicas: 3")
			w.awaitSettled(shares{a: 1, b: 1, c: 1})
			s.patch(b, w.copyObject(), "metadata: {finalizers: [example.com/slow]}")
			s.kubectl(hub, "delete", "globalworkload/web", "--wait=false", "--cascade="+cascade)
			w.awaitReason(v1alpha1.ReasonDeleting, b, "finalizers")

			s.patch(b, w.copyObject(), "metadata: {finalizers: null}")
			s.awaitGone(hub, w.object())
			for _, member := range members {
				w.assertNoCopyIn(member)
			}
			s.awaitGone(hub, w.bindingObject())
		})
	}
}

func TestOrphanedCopiesKeepRunningAsStrays(t *testing.T) {
	s := parallel(t)
	w := s.workload("web", "replicas: 2, clusterNames: [region-a, region-b]")
	w.awaitSettled(shares{a: 1, b: 1})
	uid, since := w.copyIn(a).UID, time.Now()
	s.kubectl(hub, "delete", "globalworkload/web", "--cascade=orphan")
	s.awaitGone(hub, w.bindingObject())
	w.awaitStray(a)
	w.awaitStray(b)
	s.assertNoWrites(since, a, b)

	// A workload of the same name takes its copies back.
	w = s.workload("web", "replicas: 4, clusterNames: [region-a, region-b]")
	w.awaitSettled(shares{a: 2, b: 2})
	w.assertSameCopy(a, uid)
	s.awaitMember(a, "reports the stray no more", func(status v1alpha1.ClusterRegistrationStatus) error {
		return expect(!slices.Contains(status.Strays, w.asStray()), "it does")
	})
}

func TestDeletedBindingIsMadeAfresh(t *testing.T) {
	s := parallel(t)
	w := s.workload("web", "clusterNames: [region-a]")
	w.awaitSettled(shares{a: 1})
	old := w.binding()
	s.delete(hub, old)
	w.awaitBinding("is a new one", func(binding *v1alpha1.ResourceBinding) bool { return binding.UID != old.UID })
	w.awaitSettled(shares{a: 1})
}

func TestDeletingAHubNamespaceSparesWhatIsNotAtolls(t *testing.T) {
	s := parallel(t)
	w := s.workload("web", "replicas: 3")
	w.awaitSettled(shares{a: 1, b: 1, c: 1})
	theirs := s.foreignDeployment(a, "local", "{}")
	s.delete(hub, s.namespaceObject())
	s.awaitGone(hub, w.object())
	s.awaitGone(hub, w.bindingObject())

	for _, member := range members {
		w.assertNoCopyIn(member)
		namespace := s.namespaceObject()
		s.must(s.read(member, namespace))
		s.assert(namespace.Status.Phase == corev1.NamespaceActive, "the namespace in %s is %s", member, namespace.Status.Phase)
	}
	s.must(s.read(a, theirs))
	s.assertNoErrors(slices.DeleteFunc(fleet.manager.log(), func(line string) bool { return !strings.Contains(line, s.namespace) }))
}

func TestNewerStampHoldsDeliveryUntilItIsRemoved(t *testing.T) {
	s := parallel(t)
	w := s.workload("web", "replicas: 2, clusterNames: [region-a, region-b]")
	w.awaitSettled(shares{a: 1, b: 1})
	stamp := func(generation string) {
		s.patch(a, w.copyObject(), fmt.Sprintf("metadata: {annotations: {%s: %s}}", v1alpha1.GenerationAnnotation, generation))
	}

	// This is what a hub finds that was restored from a backup taken one edit ago.
	since := time.Now()
	stamp(fmt.Sprintf("'%d'", w.binding().Generation+1))
	w.awaitReason(string(v1alpha1.CopyHeld), a, "atoll adopt")
	// Edits that carry the binding's generation past the stamp do not end the hold.
	for _, edit := range []string{"replicas: 4", "image: " + secondImage} {
		w.edit("%s", edit)
		w.awaitReason(string(v1alpha1.CopyHeld))
	}
	s.awaitProbes(a, b)
	s.assertNoWrites(since, a, b)

	stamp("null")
	w.awaitSettled(shares{a: 2, b: 2})
	s.assert(imageOf(w.copyIn(a)) == secondImage && imageOf(w.copyIn(b)) == secondImage, "the edit was not delivered")
}

func TestNewerStampHoldsDeletionToo(t *testing.T) {
	s := parallel(t)
	w := s.workload("web", "replicas: 2, clusterNames: [region-a, region-b]")
	w.awaitSettled(shares{a: 1, b: 1})
	s.kubectl(a, "annotate", "--overwrite", "deployment/web", v1alpha1.GenerationAnnotation+"=9")
	w.awaitReason(string(v1alpha1.CopyHeld))
	since := time.Now()
	s.delete(hub, w.object())
	w.awaitBinding("is held in its deletion", func(binding *v1alpha1.ResourceBinding) bool {
		return binding.DeletionTimestamp != nil && binding.Status.ObservedGeneration == binding.Generation && binding.Status.Copy(b).State == v1alpha1.CopyHeld
	})
	s.assertNoWrites(since, a, b)

	s.kubectl(a, "annotate", "deployment/web", v1alpha1.GenerationAnnotation+"-")
	s.awaitGone(hub, w.object())
	w.assertNoCopyIn(a)
	w.assertNoCopyIn(b)
}

func TestUnjoinLeavesCopiesRunning(t *testing.T) {
	var refusal, orphaned, left output
	p := newPlay(t)
	p.rejoinAtEnd(a, c)
	network := p.interpose(a)
	cut := p.event(func() {
		network.set(faults{refuse: true})
		p.awaitUnhealthy(a)
	})
	unjoined := p.event(func() {
		refusal, orphaned, left = p.atoll(3, "unjoin", a), p.atoll(0, "unjoin", a, "--orphan"), p.atoll(0, "unjoin", c)
	})
	rejoined := p.event(func() {
		p.join(a)
		p.join(c)
	})

	p.story("a dead member does not hold up deletion elsewhere", func(s *scene) {
		w := s.workload("web", "clusterNames: [region-b]")
		w.awaitSettled(shares{b: 1})
		s.await(cut)
		w.remove()
		w.assertNoCopyIn(b)
		s.assert(len(w.pendingRemovals()) == 0, "a removal is pending")
	})
	p.story("a dead member leaves only by orphaning what it has", func(s *scene) {
		w := s.workload("web", "clusterNames: [region-a]")
		w.awaitSettled(shares{a: 1})
		s.await(cut)
		w.remove()
		s.await(unjoined)
		s.assertContains(refusal.stderr, "--orphan", w.asStray().String())
		s.assertContains(orphaned.stdout, w.asStray().String())
		s.await(rejoined)
		w.awaitStray(a)
		s.must(w.runs(a, 1))
	})
	p.story("a healthy member keeps its copy, and the replicas are made up elsewhere", func(s *scene) {
		w := s.workload("web", "replicas: 2, clusterNames: [region-b, region-c]")
		w.awaitSettled(shares{b: 1, c: 1})
		since := time.Now()
		s.await(unjoined)
		s.assertContains(left.stdout, w.asStray().String())
		w.awaitReady(shares{b: 2})
		s.await(rejoined)
		w.awaitStray(c)
		s.assertNoWrites(since, c)
		s.must(w.runs(c, 1))
	})
	p.story("a workload with nowhere else to go has its copy back", func(s *scene) {
		w := s.workload("web", "clusterNames: [region-c]")
		w.awaitSettled(shares{c: 1})
		uid := w.copyIn(c).UID
		s.await(unjoined)
		w.awaitReason(v1alpha1.ReasonClusterSilent, "no longer registered")
		w.awaitUnscheduled(v1alpha1.ReasonNoAvailableCluster)
		s.await(rejoined)
		w.awaitSettled(shares{c: 1})
		w.assertSameCopy(c, uid)
	})
	p.run()
}

func TestHubThatIsAlsoAMemberLosesOnlyItsCopies(t *testing.T) {
	const self = "self"
	s := alone(t)
	node := sandbox.Node(s.namespace, fleet.Members()[0].Allocatable)
	s.borrow(hub, node)
	s.patch(hub, node, "spec: {taints: null}") // The hub has no controller to lift the taint of a new node.
	s.atoll(0, "join", self, "--region", "home", "--member-kubeconfig", fleet.Kubeconfig(hub))
	s.Cleanup(func() {
		if s.read(hub, registrationNamed(self)) == nil {
			s.atoll(0, "unjoin", self, "--orphan")
		}
	})
	s.awaitHealth(self, v1alpha1.ReasonHealthy)
	s.assert(s.registration(self).Status.Hub && !s.registration(a).Status.Hub, "the hub is not told from the others")

	theirs := s.foreignDeployment(hub, "local", "{}")
	deleted, kept := s.workload("deleted", "clusterNames: [self]"), s.workload("kept", "clusterNames: [self]")
	for _, w := range []workload{deleted, kept} {
		s.eventually("the hub has a copy", func() error { return s.read(hub, w.copyObject()) })
	}
	deleted.remove()
	deleted.assertNoCopyIn(hub)

	uid := kept.copyIn(hub).UID
	s.atoll(0, "unjoin", self)
	kept.awaitReason(v1alpha1.ReasonClusterSilent)
	kept.assertSameCopy(hub, uid)
	s.must(s.read(hub, theirs))
	s.workload("after", "clusterNames: [region-a]").awaitSettled(shares{a: 1})
}

func TestUninstallingLeavesCopiesRunning(t *testing.T) {
	s := alone(t)
	uids := map[workload]types.UID{}
	for i := range 5 {
		w := s.workload(fmt.Sprint("web-", i), "replicas: 3")
		w.awaitReady(shares{a: 1, b: 1, c: 1})
		uids[w] = w.copyIn(a).UID
	}

	since := time.Now()
	func() {
		defer func() {
			s.stopManager()
			s.atoll(0, "install")
			s.startManager()
			for _, member := range members {
				s.join(member)
			}
		}()
		// The registrations go last, so that the members are in reach while the workloads go.
		for _, kind := range []string{"globalworkloads", "resourcebindings", "pendingremovals", "clusterregistrations"} {
			s.kubectl(hub, "delete", "crd", kind+"."+v1alpha1.GroupVersion.Group)
		}
	}()

	for w, uid := range uids {
		w.awaitStray(a)
		w.assertSameCopy(a, uid)
	}
	s.assertNoWrites(since, a, b, c)
}
