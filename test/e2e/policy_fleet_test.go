package e2e_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// aThenB puts an object in region-a, with region-b as its stand-in.
const aThenB = "placementStrategy: BinPack, regionPreference: [us-west, us-east]"

// ordeal is all that can befall a fleet, one thing after another.
type ordeal struct {
	*play
	// The manager stops and starts.
	stopped, started *event
	// region-a is lost and comes back, then is drained and uncordoned.
	lost, back, drained, uncordoned *event
	// The registration of region-c is deleted, and made again.
	departed, rejoined *event
}

func TestPoliciesOutlastRestartsOutagesAndDrains(t *testing.T) {
	o := &ordeal{play: newPlay(t)}
	o.rejoinAtEnd(c)
	o.Cleanup(func() { o.atoll(0, "uncordon", a) })
	o.stopped, o.started = o.event(o.stopManager), o.event(o.startManager)
	o.lost, o.back = o.event(func() { o.kill(a) }), o.event(func() { o.revive(a) })
	o.drained = o.event(func() { o.atoll(0, "drain", a, "--wait=false") })
	o.uncordoned = o.event(func() { o.atoll(0, "uncordon", a) })
	o.departed = o.event(func() {
		o.delete(hub, registrationNamed(c))
		o.awaitGone(hub, registrationNamed(c))
	})
	o.rejoined = o.event(func() { o.join(c) })

	for name, tell := range map[string]func(team){
		"every built-in kind is written once":             o.builtInKinds,
		"a bound claim is enlarged, and never made again": o.boundClaim,
		"a Job runs once":                                      o.jobRunsOnce,
		"a Job whose edit was refused runs once":               o.refusedJobRunsOnce,
		"what is deleted while the manager is away is removed": o.deletedMeanwhile,
		"what is pinned to a lost member is there on return":   o.pinned,
		"companions fail over with their workload":             o.companionsFailOver,
		"companions reach a new member first":                  o.companionsReachNewMember,
		"what is stateful stays":                               o.statefulStays,
		"what is stateful fails over if it may":                o.statefulFailsOver,
		"what is stateful is drained if it may":                o.statefulIsDrained,
		"a missing registration removes nothing":               o.missingRegistration,
	} {
		o.story(name, func(s *scene) { tell(newTeam(s)) })
	}
	o.run()
}

func (o *ordeal) builtInKinds(s team) {
	const rbac = "rbac.authorization.k8s.io"
	const rules = `rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`
	grant := func(kind, name string) string {
		return fmt.Sprintf("roleRef: {apiGroup: %s, kind: %s, name: %s}, subjects: [{kind: ServiceAccount, namespace: %s, name: web}]", rbac, kind, name, s.namespace)
	}
	s.in(b).volume("disk-store-0", "manual")
	budget := s.submit("policy/v1", "PodDisruptionBudget", "web", "spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}")
	objects := []teamObject{
		budget, s.configMap("web"), s.service("web", "type: LoadBalancer, externalTrafficPolicy: Local"),
		s.claim("data", b), s.definition("Widget", "v1"),
		s.submit("v1", "Secret", "web", "stringData: {password: x}"),
		s.submit("v1", "ServiceAccount", "web", ""),
		s.deployment("web", "replicas: 2", "serviceAccountName: web, "+s.mounting("web")),
		s.controller("StatefulSet", "store", "volumeClaimTemplates: [{metadata: {name: disk}, spec: {"+manualClaim+"}}]", ""),
		s.controller("DaemonSet", "agent", "", "volumes: [{name: scratch, emptyDir: {}}]"),
		s.job("migrate", firstImage, ""), s.cronJob("report"),
		s.submit("v1", "Pod", "shell", "spec: {containers: [{name: main, image: %q}]}", firstImage),
		s.submit("networking.k8s.io/v1", "Ingress", "web", "spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}"),
		s.submit(rbac+"/v1", "Role", "web", rules), s.submit(rbac+"/v1", "RoleBinding", "web", "%s", grant("Role", "web")),
		s.submit(rbac+"/v1", "ClusterRole", s.namespace+"-aggregated", `aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}`),
		s.submit(rbac+"/v1", "ClusterRole", s.namespace, rules), s.submit(rbac+"/v1", "ClusterRoleBinding", s.namespace, "%s", grant("ClusterRole", s.namespace)),
	}
	var selectors string
	for _, object := range objects {
		selectors += object.wideSelector()
	}
	policy := s.clusterPolicy(selectors, "clusterNames: [region-b]")
	s.awaitAllIn(objects, b)
	policy.awaitMatched(objects...)
	budget.awaitField(hub, ".status.currentHealthy", "2")
	for _, object := range objects {
		s.eventually(object.ref.String()+" is current on the hub", func() error {
			result, err := kstatus.Compute(object.get(hub))
			s.must(err)
			return expect(result.Status == kstatus.CurrentStatus, "kstatus reads %+v", result)
		})
	}

	s.await(o.stopped)
	since := time.Now()
	s.await(o.started)
	s.awaitProbes(b)
	s.assertNoWrites(since, hub, a, b, c)
	for _, object := range append(objects, policy) {
		writes := object.changes(hub, since)
		s.assert(len(writes) == 0, "after the restart, Atoll wrote to the hub: %+v", writes)
	}
	for _, object := range objects {
		object.assertChanges(b, 1)
	}
}

// boundClaim is in the play because a default class would reach other tests' claims.
func (o *ordeal) boundClaim(s team) {
	s.in(b).submit("storage.k8s.io/v1", "StorageClass", s.namespace,
		`metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: example.com, allowVolumeExpansion: true`)
	volume := s.in(b).volume("data", s.namespace)
	s.policy("all", allClaims, "clusterNames: [region-b]")
	data := s.submit("v1", "PersistentVolumeClaim", "data", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
	data.awaitIn(b)
	data.awaitField(hub, ".status.phase", "Bound")
	assertSame := s.pin(data)

	data.edit(hub, "spec: {resources: {requests: {storage: 2Gi}}}")
	data.awaitField(b, ".spec.resources.requests.storage", "2Gi")
	data.assertField(b, ".spec.volumeName", volume.ref.Name)
	data.assertField(b, ".spec.storageClassName", s.namespace)

	data.edit(hub, "spec: {storageClassName: other}")
	data.awaitReason(string(v1alpha1.CopyRefused), b, "immutable", "StorageClassName")
	s.kubectl(b, "patch", "pvc/data", "--subresource=status", `--patch={"status": {"capacity": {"storage": "2Gi"}}}`)
	data.awaitField(hub, ".status.capacity.storage", "2Gi")
	data.assertField(hub, ".status.phase", "Bound")

	s.await(o.lost)
	data.awaitReason(string(v1alpha1.CopyRefused), "StorageClassName")
	s.await(o.back)
	assertSame()
}

func (o *ordeal) jobRunsOnce(s team) {
	s.policy("all", allJobs, aThenB+", failover: {enabled: true, after: 1s}")
	finished, vanished := s.job("finished", firstImage, "ttlSecondsAfterFinished: 0"), s.job("vanished", "nginx:broken", "")
	finished.awaitReason(v1alpha1.ReasonFinished, a)
	s.awaitGone(a, finished.stub())
	vanished.awaitField(hub, ".status.active", "1")

	s.await(o.stopped)
	s.kubectl(a, "delete", "job/vanished")
	s.await(o.started)
	vanished.awaitReason(v1alpha1.ReasonFailed, "not run again")

	s.await(o.rejoined)
	finished.awaitReason(v1alpha1.ReasonFinished, a)
	finished.assertField(hub, `.status.conditions[?(@.type=="Complete")].status`, "True")
	for _, job := range []teamObject{finished, vanished} {
		job.assertIn()
		job.assertChanges(a, 1)
		job.assertChanges(b, 0)
	}
}

func (o *ordeal) refusedJobRunsOnce(s team) {
	s.policy("all", allJobs, aThenB)
	job := s.job("migrate", neverReadyImage, "")
	job.awaitField(hub, ".status.active", "1")
	override := job.override("env: [{name: MODE, value: fast}]")
	job.awaitReason(string(v1alpha1.CopyRefused), a, "immutable")
	job.awaitBinding("records its start", func(binding *v1alpha1.ResourceBinding) error {
		return expect(slices.Equal(binding.Spec.StartedIn, []string{a}), "it started in %v", binding.Spec.StartedIn)
	})

	s.await(o.stopped)
	s.kubectl(a, "delete", "job/migrate")
	s.await(o.started)
	job.awaitReason(v1alpha1.ReasonFailed, "not run again")
	s.delete(hub, override.stub())

	s.await(o.rejoined)
	job.awaitReason(v1alpha1.ReasonFailed, "not run again")
	job.assertIn()
	job.assertChanges(a, 1)
}

func (o *ordeal) deletedMeanwhile(s team) {
	// Nothing else selects these kinds, so only their bindings tell the new manager of them.
	limits := s.submit("v1", "LimitRange", "limits", "spec: {limits: []}")
	template := s.submit("v1", "PodTemplate", "kept", "%s", s.template("kept", firstImage, ""))
	policy := s.policy("all", limits.selector()+template.selector(), "clusterNames: [region-b]")
	s.awaitAllIn([]teamObject{limits, template}, b)
	assertSame := s.pin(template)

	s.await(o.stopped)
	s.delete(hub, policy.stub())
	s.delete(hub, limits.stub())
	s.await(o.started)
	s.awaitGone(hub, limits.bindingStub())
	limits.assertIn()
	template.awaitReason(v1alpha1.ReasonNotSelected)
	assertSame()
}

func (o *ordeal) pinned(s team) {
	s.policy("all", allDeployments+allConfigMaps, "clusterNames: [region-a], failover: {after: 1s}")
	web, used, unused := s.deployment("web", "", s.mounting("used")), s.configMap("used"), s.configMap("unused")
	deleted, remade := s.configMap("deleted"), s.configMap("remade")
	s.awaitAllIn([]teamObject{web, used, unused, deleted, remade}, a)
	assertSame, since := s.pin(web, used, unused, remade), time.Now()

	s.await(o.lost)
	unused.awaitReason(v1alpha1.ReasonClusterSilent, a)
	deleted.remove()
	remade.remove()
	s.configMap("remade")
	remade.awaitReason(v1alpha1.ReasonNoAvailableCluster)

	s.await(o.back)
	s.awaitGone(a, deleted.stub())
	s.awaitAllIn([]teamObject{web, used, unused, remade}, a)
	assertSame()
	for _, object := range []teamObject{web, used, unused} {
		s.assert(len(object.changes(a, since)) == 0, "%s was written again", object.ref)
	}
}

func (o *ordeal) companionsFailOver(s team) {
	s.policy("all", allDeployments+allServices+allConfigMaps, aThenB+", failover: {after: 1s}, failback: {enabled: false}")
	companions := []teamObject{s.configMap("settings"), s.service("web", "")}
	web := s.deployment("web", "", s.mounting("settings"))
	s.awaitAllIn(append(companions, web), a)

	s.await(o.lost)
	web.awaitHolder(b)
	s.await(o.back)
	s.awaitAllIn(append(companions, web), b)
	for _, companion := range companions {
		companion.assertBefore(web, b, "patch")
		web.assertBefore(companion, a, "delete")
	}
}

func (o *ordeal) companionsReachNewMember(s team) {
	s.await(o.departed)
	s.policy("all", allDeployments+allServices+allConfigMaps, "clusterNames: [region-b, region-c]")
	web := s.deployment("web", "", s.mounting("settings"))
	companions := []teamObject{s.configMap("settings"), s.service("web", "")}
	s.awaitAllIn(append(companions, web), b)

	s.await(o.rejoined)
	web.edit(hub, "spec: {replicas: 2}")
	s.awaitAllIn(append(companions, web), b, c)
	for _, companion := range companions {
		companion.assertBefore(web, c, "patch")
	}
}

// stateful puts one object of each stateful sort in region-a.
func (s team) stateful(failover string) []teamObject {
	s.Helper()
	s.policy("all", allDeployments+allStatefulSets+allCronJobs+allJobs, aThenB+", failover: "+failover)
	s.claim("data", a, b)
	objects := []teamObject{
		s.controller("StatefulSet", "store", "", ""),
		s.deployment("claiming", "", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"),
		s.deployment("recreating", "strategy: {type: Recreate}", ""),
		s.cronJob("report"),
	}
	s.awaitAllIn(objects, a)
	running := s.job("running", "nginx:broken", "")
	running.awaitField(a, ".status.active", "1")
	return append(objects, running)
}

func (o *ordeal) statefulStays(s team) {
	objects := s.stateful("{after: 1s}")
	assertSame := s.pin(objects...)
	witness := s.deployment("stateless", "", "")
	witness.awaitIn(a)

	s.await(o.lost)
	witness.awaitHolder(b)
	for _, object := range objects {
		object.awaitReason(v1alpha1.ReasonClusterSilent, a)
	}
	s.await(o.drained)
	for _, object := range objects {
		object.awaitBinding("says why it stays", func(binding *v1alpha1.ResourceBinding) error {
			return hasReason(binding.Status.Conditions, v1alpha1.ConditionScheduled, v1alpha1.ReasonStateful, "failover.enabled")
		})
	}
	s.await(o.uncordoned)
	assertSame()
	for _, object := range objects {
		object.assertChanges(a, 1)
		object.assertChanges(b, 0)
	}
}

func (o *ordeal) statefulFailsOver(s team) {
	objects := s.stateful("{enabled: true, after: 1s}")
	s.await(o.lost)
	for _, object := range objects {
		object.awaitHolder(b)
	}
	s.await(o.back)
	objects[1].awaitReason(v1alpha1.ReasonAvailable)
	s.own("v1", "PersistentVolumeClaim", s.namespace, "data").assertIn(a, b)
}

func (o *ordeal) statefulIsDrained(s team) {
	objects := s.stateful("{enabled: true, after: 1h}")
	s.await(o.drained)
	for _, object := range objects {
		object.awaitHolder(b)
	}
}

func (o *ordeal) missingRegistration(s team) {
	definition := s.definition("Database", "v1")
	objects := []teamObject{definition, s.submit(s.group()+"/v1", "Database", "orders", "spec: {size: 1}"), s.claim("orders", c)}
	const handling = "clusterNames: [region-c], onDeletion: RemoveAll"
	s.clusterPolicy(definition.selector(), handling)
	s.policy("all", objects[1].selector()+allClaims, handling)
	s.awaitAllIn(objects, c)
	assertSame := s.pin(objects...)

	s.await(o.departed)
	for _, object := range objects {
		object.awaitReason(v1alpha1.ReasonClusterSilent, c)
	}
	s.await(o.rejoined)
	s.awaitAllIn(objects, c)
	assertSame()
	for _, object := range objects {
		object.assertChanges(c, 1)
	}
}

// hostingScene is [alone] on a hub that has a node, and has joined its own fleet under a name.
func hostingScene(t *testing.T, self string) *scene {
	s := alone(t)
	restart := func() {
		s.must(fleet.manager.stop())
		s.startManager()
	}
	s.Cleanup(restart)
	node := sandbox.Node(s.namespace, fleet.Members()[0].Allocatable)
	s.borrow(hub, node)
	s.patch(hub, node, "spec: {taints: null}") // The hub has no controller to lift the taint of a new node.
	restart()
	s.atoll(0, "join", self, "--region", "home", "--member-kubeconfig", fleet.Kubeconfig(hub))
	s.Cleanup(func() {
		if s.read(hub, registrationNamed(self)) == nil {
			s.atoll(0, "unjoin", self, "--orphan")
		}
	})
	s.awaitHealth(self, v1alpha1.ReasonHealthy)
	return s
}

func TestHostedHubTakesOnlyInertKindsAndKeepsItsSources(t *testing.T) {
	const self = "self"
	s := newTeam(hostingScene(t, self))
	web, settings := s.deployment("web", "", ""), s.configMap("settings")
	version := settings.get(hub).GetResourceVersion()
	policy := s.policy("all", allDeployments+allConfigMaps, "clusterNames: [self, region-a], adopt: Always")
	policy.awaitPolicyReason(v1alpha1.ReasonKindNotAllowed, "Deployment", "dedicated hub")
	awaitListed := func(want ...string) {
		settings.awaitBinding(fmt.Sprint("is Ready in ", want), func(binding *v1alpha1.ResourceBinding) error {
			listed := slices.EqualFunc(binding.Spec.Clusters, want, func(a v1alpha1.Assignment, name string) bool { return a.Name == name })
			return cmp.Or(expect(listed, "it has %+v", binding.Spec.Clusters), hasReason(binding.Status.Conditions, v1alpha1.ConditionReady, v1alpha1.ReasonAvailable))
		})
	}
	awaitListed(a, self)
	policy.edit(hub, "spec: {clusterNames: [region-a]}")
	awaitListed(a)
	policy.edit(hub, "spec: {clusterNames: [self, region-a]}")
	awaitListed(a, self)
	s.delete(hub, settings.bindingStub())
	s.eventually("the copy has been removed and made again", func() error { return expect(len(settings.changes(a, time.Time{})) == 3, "it has not") })
	awaitListed(a, self)
	s.atoll(0, "unjoin", self)

	settings.assertField(hub, ".metadata.resourceVersion", version)
	settings.assertIn(a)
	web.assertIn()
}
