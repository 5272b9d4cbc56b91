package e2e_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

func TestHigherPriorityWinsInEveryOrder(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"web low high", "web high low", "low web high", "low high web", "high web low", "high low web"} {
		t.Run(order, func(t *testing.T) {
			s := parallelTeam(t)
			var web, low, high teamObject
			for step := range strings.FieldsSeq(order) {
				switch step {
				case "web":
					web = s.deployment("web", "", "")
				case "low":
					low = s.policy("low", "{apiVersion: apps/v1, kind: Deployment, name: web}", "clusterNames: [region-a]")
					low.awaitPolicyReason(v1alpha1.ReasonActive)
				case "high":
					high = s.policy("high", allDeployments, "priority: 1, clusterNames: [region-b]")
					high.awaitPolicyReason(v1alpha1.ReasonActive)
				}
			}
			web.awaitIn(b)
			high.awaitMatched(web)
			low.awaitLost(web, high)
		})
	}
}

func TestTakeoverByAnotherPolicyTouchesNoCopy(t *testing.T) {
	s := parallelTeam(t)
	const here = "placementStrategy: Duplicate, clusterNames: [region-a, region-b]"
	low := s.policy("low", allDeployments+allConfigMaps, here)
	settings, web := s.configMap("settings"), s.deployment("web", "", s.mounting("settings"))
	s.awaitAllIn([]teamObject{web, settings}, a, b)
	assertSame, since := s.pin(web, settings), time.Now()

	high := s.policy("high", allDeployments+allConfigMaps, "priority: 1, placementStrategy: Duplicate")
	web.awaitPlacedBy(high)
	s.awaitAllIn([]teamObject{web, settings}, a, b, c)

	high.remove()
	web.awaitPlacedBy(low)
	s.awaitAllIn([]teamObject{web, settings}, a, b)
	low.awaitMatched(web, settings)
	assertSame()
	s.assertNoWrites(since, a, b)
}

func TestTiesBetweenPoliciesFollowOneRule(t *testing.T) {
	s := parallelTeam(t)
	const here = "clusterNames: [region-a]"
	web := s.deployment("web", "", "")
	// Each beats all before it, though its name may sort later.
	ladder := []teamObject{
		s.clusterPolicy(fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, namespace: %s}", s.namespace), here),
		s.policy("n", allDeployments, here),
		s.policy("m", allDeployments, here),
		s.policy("x-labels", "{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {app: web}}}", here),
		s.policy("y-name", web.selector(), here),
		s.policy("z-priority", allDeployments, "priority: 1, "+here),
	}
	for i, winner := range slices.Backward(ladder) {
		web.awaitPlacedBy(winner)
		if i > 0 {
			ladder[0].awaitLost(web, winner)
			winner.remove()
		}
	}
	web.awaitIn(a)
	web.assertChanges(a, 1)
}

func TestPlainDeploymentCostsOneWritePerCopy(t *testing.T) {
	s := parallelTeam(t)
	s.policy("all", allDeployments, "")
	web := s.deployment("web", "replicas: 3", "")
	web.awaitIn(a, b, c)
	web.awaitField(hub, ".status.readyReplicas", "3")
	decisions := slices.DeleteFunc(s.writes(hub, time.Time{}), func(w sandbox.Write) bool { return !isDecision(w) })
	s.assert(len(decisions) == 1, "the binding's spec was written %d times", len(decisions))

	web.edit(hub, "spec: {%s}", s.template("web", secondImage, ""))
	s.kubectl(hub, "rollout", "status", "deployment/web")
	for _, member := range members {
		writes := s.writes(member, time.Time{})
		s.assert(len(writes) == 2, "a delivery and an edit took these writes in %s: %+v", member, writes)
	}
	web.assertField(hub, ".metadata.generation", "2")
	web.assertField(hub, ".metadata.finalizers", "")
}

func TestClusterScopedObjectsNeedAClusterWidePolicy(t *testing.T) {
	s := parallelTeam(t)
	role := s.submit("rbac.authorization.k8s.io/v1", "ClusterRole", s.namespace+":reader", `rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`)
	local := s.policy("local", role.selector(), "priority: 1")
	local.awaitPolicyReason(v1alpha1.ReasonKindNotAllowed, "ClusterPropagationPolicy")
	role.assertIn()

	s.clusterPolicy(role.selector(), "clusterNames: [region-a, region-c]").awaitMatched(role)
	role.awaitIn(a, c)
	role.edit(hub, `rules: [{apiGroups: [""], resources: [pods], verbs: [list]}]`)
	role.awaitField(c, ".rules[0].verbs[0]", "list")
	role.remove()
	role.assertIn()
}

func TestPlacedNamespaceEnforcesPodSecurity(t *testing.T) {
	s := parallelTeam(t)
	namespace := s.submit("v1", "Namespace", s.namespace+"-placed", "metadata: {labels: {team: shop}}")
	s.clusterPolicy(namespace.selector(), "clusterNames: [region-a]")
	namespace.awaitIn(a)
	const labels = `.metadata.labels.team}:{.metadata.labels.pod-security\.kubernetes\.io/enforce`
	namespace.assertField(a, labels, "shop:baseline")

	namespace.edit(hub, "metadata: {labels: {team: bank}}")
	namespace.awaitField(a, labels, "bank:baseline")
	namespace.awaitIn(a)
	since := time.Now()
	s.awaitProbes(a)
	writes := append(namespace.changes(hub, since), namespace.changes(a, since)...)
	s.assert(len(writes) == 0, "at rest, Atoll wrote %+v", writes)
}

func TestWhatEachClusterHasOfItsOwnIsNotSelected(t *testing.T) {
	s := parallelTeam(t)
	s.configMap("kube-root-ca.crt")
	s.submit("v1", "Secret", "sh.helm.release.v1.shop.v1", "type: helm.sh/release.v1")
	settings := s.configMap("settings")
	s.policy("all", allConfigMaps+allSecrets+"{apiVersion: v1, kind: ServiceAccount}", "").awaitMatched(settings)
	s.policy("leases", "{apiVersion: coordination.k8s.io/v1, kind: Lease}", "").awaitPolicyReason(v1alpha1.ReasonKindNotAllowed, "Lease")
}

// countListings returns a function that reports whether the manager has listed or
// watched a resource of the scene's group. The hub counts requests by FlowSchema.
func (s team) countListings(resource string) (listed func() bool) {
	s.Helper()
	schema := s.submit("flowcontrol.apiserver.k8s.io/v1", "FlowSchema", s.namespace+"-"+resource, `spec: {
		matchingPrecedence: 500, priorityLevelConfiguration: {name: workload-high}, rules: [{
			subjects: [{kind: ServiceAccount, serviceAccount: {namespace: atoll-system, name: atoll-manager}}],
			resourceRules: [{apiGroups: [%s], resources: [%s], verbs: [list, watch], clusterScope: true, namespaces: ["*"]}]}]}`, s.group(), resource)
	schema.awaitField(hub, ".status.conditions[0].status", "False") // It is not dangling.
	return func() bool {
		return strings.Contains(s.kubectl(hub, "get", "--raw", "/metrics"), fmt.Sprintf("flow_schema=%q", schema.ref.Name))
	}
}

func TestKindIsWatchedOnceItIsSelectedAndInstalled(t *testing.T) {
	s := parallelTeam(t)
	widgetsListed, gadgetsListed := s.countListings("widgets"), s.countListings("gadgets")
	s.definition("Gadget", "v1")
	s.submit(s.group()+"/v1", "Gadget", "unselected", "spec: {size: 1}")

	settings := s.configMap("settings")
	policy := s.policy("all", fmt.Sprintf("{apiVersion: %s/v1, kind: Widget}, %s", s.group(), allConfigMaps), "clusterNames: [region-a, region-b]")
	policy.awaitPolicyReason(v1alpha1.ReasonKindNotFound, "Widget")
	settings.awaitIn(a, b)

	definition := s.definition("Widget", "v1")
	widget := s.submit(s.group()+"/v1", "Widget", "first", "spec: {size: 1}")
	policy.awaitPolicyReason(v1alpha1.ReasonActive)
	widget.awaitReason(v1alpha1.ReasonNoAvailableCluster, "not served", a, b)

	s.clusterPolicy(definition.selector(), "clusterNames: [region-a, region-b]")
	s.awaitAllIn([]teamObject{definition, widget}, a, b)
	widget.assertField(b, ".spec.size", "1")
	s.assert(widgetsListed() && !gadgetsListed(), "the manager watches widgets: %t, and gadgets: %t", widgetsListed(), gadgetsListed())
}

func TestMemberWithAnotherVersionGetsNothingAndLosesNothing(t *testing.T) {
	s := parallelTeam(t)
	definition := s.definition("Widget", "v1", "v2")
	s.in(a).definition("Widget", "v1")
	s.in(b).definition("Widget", "v2")
	both, lacking := s.submit(s.group()+"/v1", "Widget", "both", "spec: {size: 1}"), s.submit(s.group()+"/v1", "Widget", "lacking", "spec: {size: 1}")
	s.policy("both", both.selector(), "clusterNames: [region-a, region-b]")
	s.policy("lacking", lacking.selector(), "clusterNames: [region-b]")
	both.awaitIn(a)
	lacking.awaitReason(v1alpha1.ReasonNoAvailableCluster, s.group()+"/v1 Widget not served (region-b)")

	assertSame := s.pin(both)
	serve := func(served bool) {
		s.kubectl(a, "patch", "crd", definition.ref.Name, "--type=json", fmt.Sprintf(`--patch=[{"op": "replace", "path": "/spec/versions/0/served", "value": %t}]`, served))
	}
	serve(false)
	both.edit(hub, "spec: {size: 2}")
	both.awaitReason(v1alpha1.ReasonProgressing, a, s.group()+"/v1")
	serve(true)
	both.awaitField(a, ".spec.size", "2")
	both.awaitIn(a)
	assertSame()
}

func TestAdoptionIsOptIn(t *testing.T) {
	s := parallelTeam(t)
	theirs := s.in(a).deployment("web", "replicas: 2, minReadySeconds: 1", "")
	theirs.awaitField(a, ".status.readyReplicas", "2")
	assertSame, pods := s.pin(theirs), s.podsIn(a)

	policy := s.policy("all", allDeployments, "clusterNames: [region-a]")
	web := s.deployment("web", "replicas: 2, minReadySeconds: 2", "")
	web.awaitReason(string(v1alpha1.CopyConflict), a, "adopt")
	policy.edit(hub, "spec: {adopt: IfIdentical}")
	web.awaitReason(string(v1alpha1.CopyConflict), "differs at .spec.minReadySeconds")
	web.remove()
	web.assertChanges(a, 0)

	web = s.deployment("web", "replicas: 2, minReadySeconds: 1", "")
	web.awaitIn(a)
	web.edit(hub, "spec: {minReadySeconds: null}")
	web.awaitField(a, ".spec.minReadySeconds", "")
	assertSame()
	s.assert(slices.Equal(s.podsIn(a), pods), "the pods were restarted")
	web.remove()
	web.assertIn()
}

func TestAdoptingAlwaysOverwritesAndRestartsNoPod(t *testing.T) {
	s := parallelTeam(t)
	theirs := s.in(a).deployment("web", "replicas: 2, minReadySeconds: 1", "")
	theirService := s.in(a).service("web", "type: NodePort")
	s.in(a).submit("v1", "ConfigMap", "settings", "data: {color: red, stale: x}")
	theirs.awaitField(a, ".status.readyReplicas", "2")
	const addresses = ".spec.clusterIP}:{.spec.ports[0].nodePort"
	assertSame, pods, address := s.pin(theirs, theirService), s.podsIn(a), theirService.field(a, addresses)

	s.policy("all", allDeployments+allConfigMaps+allServices, "adopt: Always, clusterNames: [region-a]")
	settings, service := s.configMap("settings"), s.service("web", "type: NodePort")
	web := s.deployment("web", "replicas: 2, minReadySeconds: 2", "")
	s.awaitAllIn([]teamObject{web, service, settings}, a)
	web.assertField(a, ".spec.minReadySeconds", "2")
	settings.assertField(a, ".data.color", "blue")
	service.assertField(a, addresses, address)
	assertSame()
	s.assert(slices.Equal(s.podsIn(a), pods), "the pods were restarted")
}

func TestMembersAutoscalerOwnsTheCountOnlyIfThePolicySaysSo(t *testing.T) {
	s := parallelTeam(t)
	policy := s.policy("all", allDeployments, "clusterNames: [region-a]")
	web := s.deployment("web", "replicas: 1", "")
	web.awaitIn(a)
	s.in(a).submit("autoscaling/v2", "HorizontalPodAutoscaler", "web",
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 5, maxReplicas: 5}")
	web.awaitReason(string(v1alpha1.CopyContested), "kube-controller-manager", ".spec.replicas", "replicaOwner: Member")

	policy.edit(hub, "spec: {replicaOwner: Member}")
	web.awaitReason(v1alpha1.ReasonAvailable)
	web.awaitField(a, ".status.readyReplicas", "5")
	web.awaitField(a, ".spec.replicas", "5")
	generation := web.get(a).GetGeneration()

	web.edit(hub, "spec: {%s}", s.template("web", secondImage, ""))
	s.kubectl(hub, "rollout", "status", "deployment/web")
	web.assertField(a, ".spec.template.spec.containers[0].image", secondImage)
	web.assertField(a, ".spec.replicas", "5")
	web.assertField(hub, ".spec.replicas", "1")
	s.assert(web.get(a).GetGeneration() == generation+1, "the edit took the copy from generation %d to %d", generation, web.get(a).GetGeneration())
}

func TestPolicyExamplesRun(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("../../examples/policies/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			s := parallel(t)
			objects := strings.Fields(s.kubectl(hub, "apply", "-f", file, "-o", "name"))
			objects = slices.DeleteFunc(objects, func(name string) bool { return strings.Contains(name, "."+v1alpha1.GroupVersion.Group+"/") })
			awaitBindings := func(count int) {
				s.eventually(fmt.Sprintf("there are %d bindings, all Ready", count), func() error {
					var list v1alpha1.ResourceBindingList
					err := fleet.clients[hub].List(s.ctx, &list, s.inNamespace())
					unready := slices.ContainsFunc(list.Items, func(binding v1alpha1.ResourceBinding) bool {
						return !meta.IsStatusConditionTrue(binding.Status.Conditions, v1alpha1.ConditionReady)
					})
					return errors.Join(err, expect(len(list.Items) == count && !unready, "there are %d, and some are unready: %t", len(list.Items), unready))
				})
			}
			awaitBindings(len(objects))
			s.kubectl(hub, "delete", "-f", file)
			awaitBindings(0)
			for _, member := range members {
				left := s.kubectl(member, append([]string{"get", "--ignore-not-found", "-o", "name"}, objects...)...)
				s.assert(left == "", "%s is left with %s", member, left)
			}
		})
	}
}
