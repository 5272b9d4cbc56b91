package e2e_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestUnselectedObjectRunsOnUntilItIsDeleted(t *testing.T) {
	t.Parallel()
	for name, unselect := range map[string]func(policy, web teamObject){
		"its policy is deleted": func(policy, _ teamObject) { policy.remove() },
		"its label is removed":  func(_, web teamObject) { web.edit(hub, "metadata: {labels: {app: null}}") },
	} {
		t.Run(name, func(t *testing.T) {
			s := parallelTeam(t)
			policy := s.policy("web", "{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {app: web}}}", "clusterNames: [region-a, region-b]")
			settings, web := s.configMap("settings"), s.deployment("web", "replicas: 2", s.mounting("settings"))
			s.awaitAllIn([]teamObject{web, settings}, a, b)
			assertSame, since := s.pin(web, settings), time.Now()

			unselect(policy, web)
			web.awaitReason(v1alpha1.ReasonNotSelected)
			settings.awaitReason(v1alpha1.ReasonNotSelected)
			assertSame()
			s.assertNoWrites(since, members...)

			web.remove()
			s.awaitGone(hub, settings.bindingStub())
			web.assertIn()
			settings.assertIn()
		})
	}
}

func TestReleasedObjectIsTakenUpByANewPolicy(t *testing.T) {
	s := parallelTeam(t)
	policy := s.policy("old", allDeployments, "clusterNames: [region-a]")
	web := s.deployment("web", "", "")
	web.awaitIn(a)
	assertSame := s.pin(web)
	policy.remove()
	web.awaitReason(v1alpha1.ReasonNotSelected)
	web.edit(hub, "spec: {replicas: 2}")

	web.awaitPlacedBy(s.policy("new", allDeployments, "clusterNames: [region-a]"))
	web.awaitField(a, ".status.readyReplicas", "2")
	assertSame()
}

func TestReleasedDeploymentsStatusFollowsItsCopies(t *testing.T) {
	s := parallelTeam(t)
	policy, web := s.policy("all", allDeployments, "clusterNames: [region-a, region-b]"), s.deployment("web", "replicas: 2", "")
	web.awaitField(hub, ".status.readyReplicas", "2")
	policy.remove()
	web.awaitReason(v1alpha1.ReasonNotSelected)

	s.delete(a, web.stub())
	web.awaitField(hub, ".status.readyReplicas", "1")
	s.delete(b, web.stub())
	web.awaitField(hub, ".status.readyReplicas", "")
	web.assertField(hub, `.status.conditions[?(@.type=="Available")].status`, "False")
	web.assertIn()
}

func TestOrphaningAReleasedObjectLeavesNoBinding(t *testing.T) {
	s := parallelTeam(t)
	policy, settings := s.policy("all", allConfigMaps, "clusterNames: [region-a]"), s.configMap("settings")
	settings.awaitIn(a)
	policy.remove()
	settings.awaitReason(v1alpha1.ReasonNotSelected)
	s.kubectl(hub, "delete", "configmap/settings", "--cascade=orphan")
	s.awaitGone(hub, settings.bindingStub())
	settings.assertIn(a)
}

func TestDeletingTheCRDOfAReleasedObjectLeavesNoBinding(t *testing.T) {
	s := parallelTeam(t)
	s.in(a).definition("Widget", "v1")
	definition, widget := s.definition("Widget", "v1"), s.submit(s.group()+"/v1", "Widget", "first", "spec: {size: 1}")
	policy := s.policy("all", widget.selector(), "clusterNames: [region-a]")
	widget.awaitIn(a)
	policy.remove()
	widget.awaitReason(v1alpha1.ReasonNotSelected)
	s.delete(hub, definition.stub())
	s.awaitGone(hub, widget.bindingStub())
	widget.assertIn(a)
}

func TestCopiesOutliveTheirSourceWhenAskedTo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ onDeletion, cascade string }{
		"by the policy":   {"Keep", "background"},
		"by the deletion": {"Remove", "orphan"},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallelTeam(t)
			s.policy("all", allDeployments, "clusterNames: [region-a], onDeletion: "+c.onDeletion)
			settings, service := s.configMap("settings"), s.service("web", "")
			web := s.deployment("web", "", s.mounting("settings"))
			application := []teamObject{web, settings, service}
			s.awaitAllIn(application, a)
			assertSame, since := s.pin(application...), time.Now()

			s.kubectl(hub, "delete", "deployment/web", "--cascade="+c.cascade)
			for _, o := range application {
				s.awaitGone(hub, o.bindingStub())
			}
			assertSame()
			s.assertNoWrites(since, a)

			// The same manifest takes its strays back.
			s.deployment("web", "", s.mounting("settings"))
			s.awaitAllIn(application, a)
			assertSame()
		})
	}
}

func TestJobDoesNotTakeAKeptRunForItsOwn(t *testing.T) {
	const complete = `.status.conditions[?(@.type=="Complete")].status`
	s := parallelTeam(t)
	s.policy("all", allJobs, "clusterNames: [region-a], onDeletion: Keep")
	job := s.job("migrate", firstImage, "")
	job.awaitField(hub, complete, "True")
	assertSame := s.pin(job)
	s.kubectl(hub, "delete", "job/migrate")
	s.awaitGone(hub, job.bindingStub())

	s.job("migrate", firstImage, "")
	job.awaitReason(string(v1alpha1.CopyConflict), a, "earlier run")
	job.awaitField(hub, `.status.conditions[?(@.type=="Stalled")].reason`, string(v1alpha1.CopyConflict))
	job.assertField(hub, complete, "")
	assertSame()

	s.kubectl(a, "delete", "job/migrate")
	job.awaitField(hub, complete, "True")
	job.assertIn(a)
	job.assertChanges(a, 2)
}

func TestDeletingAHubNamespaceRemovesOnlyItsCopies(t *testing.T) {
	s := parallelTeam(t)
	namespace := s.own("v1", "Namespace", "", s.namespace)
	s.clusterPolicy(namespace.selector(), "clusterNames: [region-a]")
	s.policy("all", allDeployments+allConfigMaps, "clusterNames: [region-a]")
	namespace.awaitIn(a)
	data := s.claim("data", a)
	application := []teamObject{
		s.configMap("settings"), s.service("web", ""),
		s.deployment("web", "", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"),
	}
	s.awaitAllIn(append(application, data), a)
	assertSame := s.pin(namespace, data, s.in(a).configMap("theirs"), s.in(a).deployment("theirs", "", ""))

	namespace.remove()
	s.awaitGone(hub, data.bindingStub())
	for _, o := range application {
		s.awaitGone(hub, o.bindingStub())
		o.assertIn()
	}
	assertSame()
}

func TestWhatHoldsDataGoesOnlyUnderRemoveAll(t *testing.T) {
	t.Parallel()
	for onDeletion, stays := range map[string]bool{"Remove": true, "RemoveAll": false} {
		t.Run(onDeletion, func(t *testing.T) {
			s := parallelTeam(t)
			objects := []teamObject{s.claim("data", a, b), s.definition("Widget", "v1"), s.submit("v1", "Namespace", s.namespace+"-more", "")}
			selectors := objects[0].wideSelector() + objects[1].wideSelector() + objects[2].wideSelector()
			policy := s.clusterPolicy(selectors, "clusterNames: [region-a, region-b], onDeletion: "+onDeletion)
			s.awaitAllIn(objects, a, b)
			assertSame := s.pin(objects...)

			policy.edit(hub, "spec: {clusterNames: [region-a]}")
			for _, o := range objects {
				o.awaitBinding("has left region-b", func(binding *v1alpha1.ResourceBinding) error {
					return expect(len(binding.Spec.Clusters) == 1, "it has %+v", binding.Spec.Clusters)
				})
				s.delete(hub, o.stub())
			}
			for _, o := range objects {
				if s.awaitGone(hub, o.bindingStub()); !stays {
					o.assertIn()
				}
			}
			if stays {
				assertSame()
			}
		})
	}
}

func TestDeletingACRDOnTheHubLeavesItsObjectsInMembers(t *testing.T) {
	s := parallelTeam(t)
	definition := s.definition("Database", "v1")
	objects := []teamObject{definition}
	for i := range 5 {
		objects = append(objects, s.submit(s.group()+"/v1", "Database", fmt.Sprint("db-", i), "spec: {size: 1}"))
	}
	policy := s.clusterPolicy(fmt.Sprintf("{apiVersion: %s/v1, kind: Database}, %s", s.group(), definition.selector()), "clusterNames: [region-a]")
	s.awaitAllIn(objects, a)
	assertSame := s.pin(objects...)

	s.delete(hub, definition.stub())
	for _, o := range objects {
		s.awaitGone(hub, o.bindingStub())
	}
	policy.awaitPolicyReason(v1alpha1.ReasonKindNotFound, "Database")
	assertSame()
}
