package e2e_test

import (
	"fmt"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const firstContainer = ".spec.template.spec.containers[0]"

func TestEachOverriderReachesItsOwnMembers(t *testing.T) {
	throughBothDoors(t, func(s *scene, open stagedDoor) {
		override := s.submitOverride("regional", `
			{images: [{registry: "${cluster.region}.example"}], env: [{name: CLUSTER, value: "${cluster.name}"}], args: [{set: [--one, --two]}]},
			{clusterNames: [region-a], images: [{repository: web/server, tag: next}], command: [{container: main, set: [serve]}], labels: {set: {side: west}}},
			{regions: [us-east], args: [{remove: [--one], append: [--three]}], annotations: {set: {note: "$${cluster.name}"}}, mergePatch: {spec: {revisionHistoryLimit: 3}}},
			{regions: [eu-central], env: [{name: CLUSTER, remove: true}], jsonPatch: [{op: add, path: /spec/revisionHistoryLimit, value: 4}]}`)
		web := open(s, 3, "placementStrategy: Spread")
		for template, want := range map[string]byCluster{
			containerImage:                          {a: "us-west.example/web/server:next", b: "us-east.example/nginx:1.27", c: "eu-central.example/nginx:1.27"},
			"{" + firstContainer + ".env[*].value}": {hub: "", a: a, b: b, c: ""},
			"{" + firstContainer + ".command[*]}":   {hub: "", a: "serve", b: "", c: ""},
			"{" + firstContainer + ".args[*]}":      {hub: "", a: "--one --two", b: "--two --three", c: "--one --two"},
			"{.metadata.labels.side}":               {hub: "", a: "west", b: "", c: ""},
			"{.metadata.annotations.note}":          {hub: "", a: "", b: "${cluster.name}", c: ""},
			"{.spec.revisionHistoryLimit}":          {a: "10", b: "3", c: "4"},
		} {
			web.assertFields(template, want)
		}
		for _, member := range members {
			s.assert(len(s.writes(member, time.Time{})) == 1, "%s got a copy without its overrides first", member)
		}

		s.delete(hub, override.in(hub))
		plain := firstImage + "[]"
		web.awaitFields(containerImage+"[{"+firstContainer+".args}{.metadata.labels.side}{.metadata.annotations.note}]", byCluster{a: plain, b: plain, c: plain})
	})
}

func TestOverridesFollowAClustersLabels(t *testing.T) {
	s := parallel(t)
	relabel := func(value string) {
		s.patch(hub, registrationNamed(a), fmt.Sprintf("metadata: {labels: {%s: %s}}", s.namespace, value))
	}
	s.Cleanup(func() { relabel("null") })
	relabel("silver")
	s.submitOverride("tier", fmt.Sprintf(`
		{clusterNames: [region-a], labels: {set: {tier: "${cluster.labels.%[1]s}"}}},
		{clusterSelector: {matchLabels: {%[1]s: gold}}, env: [{name: PERK, valueFrom: {configMapKeyRef: {name: perks, key: perk}}}]}`, s.namespace))
	perks := s.submit("v1", "ConfigMap", "perks", "data: {perk: lounge}")
	web := stagedWorkload(s, 2, "clusterNames: [region-a, region-b]")
	const tier = "{.metadata.labels.tier}/{" + firstContainer + ".env[*].name}"
	web.assertFields(tier, byCluster{a: "silver/", b: "/"})

	relabel("gold")
	web.awaitFields(tier, byCluster{a: "gold/PERK", b: "/"})
	perks.awaitFields("{.data.perk}", byCluster{a: "lounge"})

	relabel("null")
	web.awaitCondition(string(v1alpha1.CopyRenderFailed), "OverridePolicy", a, "no label "+s.namespace)
	web.assertFields(tier, byCluster{a: "gold/PERK"})
	perks.assertFields("{.data.perk}", byCluster{a: "lounge"})
	relabel("bronze")
	web.awaitFields(tier, byCluster{a: "bronze/"})
	web.awaitCondition(v1alpha1.ReasonAvailable)
}

func TestOverridesApplyInTheDocumentedOrder(t *testing.T) {
	s := parallel(t)
	const deployments, workloads = "apiVersion: apps/v1, kind: Deployment", "apiVersion: atoll.io/v1alpha1, kind: GlobalWorkload"
	add := func(kind, name string, priority int, selector, word string) {
		s.submitOwn(kind, name, "priority: %d, resourceSelectors: [{%s}], rules: [{args: [{append: [%s]}]}]", priority, selector, word)
	}
	// They arrive in reverse, and their names alone would put them so too.
	add(v1alpha1.ClusterOverridePolicyKind, "a-"+s.namespace, 1, deployments+", namespace: "+s.namespace, "urgent")
	add(v1alpha1.OverridePolicyKind, "b", 0, deployments+", name: web", "named")
	add(v1alpha1.OverridePolicyKind, "c", 0, workloads+", labelSelector: {matchLabels: {team: shop}}", "labelled")
	add(v1alpha1.OverridePolicyKind, "e", 0, workloads, "later")
	add(v1alpha1.OverridePolicyKind, "d", 0, deployments, "earlier")
	add(v1alpha1.ClusterOverridePolicyKind, "f-"+s.namespace, 0, deployments+", name: web, namespace: "+s.namespace, "wide")

	web := stagedWorkload(s, 1, "clusterNames: [region-a]")
	const args = "{" + firstContainer + ".args[*]}"
	web.assertFields(args, byCluster{a: "wide earlier later named urgent"})
	s.patch(hub, web.in(hub), "metadata: {labels: {team: shop}}")
	web.awaitFields(args, byCluster{a: "wide earlier later labelled named urgent"})
}

func TestTheLedgerSeesOverriddenRequests(t *testing.T) {
	s := parallel(t)
	s.addSlots(a, 4)
	s.addSlots(b, 3)
	rule := func(slots int) string {
		return fmt.Sprintf("{clusterNames: [region-a], jsonPatch: [{op: replace, path: /spec/template/spec/containers/0/resources, value: {limits: {%s: %d}}}]}", s.slots(), slots)
	}
	override := s.submitOverride("larger", rule(2))
	// As written, six would fit. No pod starts, so only the ledger can know what they take.
	w := s.workload("web", "replicas: 6, image: %q, resources: {%s: 1}", neverReadyImage, s.slots())
	w.awaitUnscheduled(v1alpha1.ReasonInsufficientCapacity, "1 replica has")
	web := trackWorkload(w)
	web.awaitFields("{.spec.replicas}", byCluster{a: "2", b: "3"})
	s.awaitSlotsTaken(a, 4)
	s.awaitSlotsTaken(b, 3)
	other := s.workload("other", "resources: {%s: 1}", s.slots())
	other.awaitUnscheduled(v1alpha1.ReasonInsufficientCapacity)
	other.remove()

	// What would outgrow the fleet is not let in, and what shrinks makes room.
	since := time.Now()
	override.edit("rules: [%s]", rule(4))
	w.awaitUnscheduled(v1alpha1.ReasonInsufficientCapacity, "the previous one keeps running")
	s.assertNoWrites(since, a, b)
	override.edit("rules: [%s]", rule(1))
	web.awaitFields("{.spec.replicas}", byCluster{a: "3", b: "3"})
}

func TestAConfigMapThatOnlyAnOverrideNamesFollows(t *testing.T) {
	throughBothDoors(t, func(s *scene, open stagedDoor) {
		settings := s.submit("v1", "ConfigMap", "settings", "data: {consent: strict}")
		override := s.submitOverride("consent", "{regions: [eu-central], env: [{name: CONSENT, valueFrom: {configMapKeyRef: {name: settings, key: consent}}}]}")
		open(s, 1, "clusterNames: [region-c]")
		settings.assertFields("{.data.consent}", byCluster{c: "strict"})
		writes := s.writes(c, time.Time{})
		s.assert(writes[0].Resource == "configmaps", "it did not come first: %+v", writes)

		override.edit("rules: [{env: [{name: CONSENT, value: none}]}]")
		s.awaitGone(c, settings.in(c))
	})
}

func TestAnOverridesStatusCountsItsObjectsAndNamesItsMistakes(t *testing.T) {
	s := parallel(t)
	const matched, colour = "{.status.matchedCount}", "{.metadata.labels.colour}"
	override := s.submitOverride("paint", "{labels: {set: {colour: red}}}")
	override.assertFields(matched, byCluster{hub: "0"})
	web := stagedDeployment(s, 1, "clusterNames: [region-a]")
	other := s.workload("other", "clusterNames: [region-a], replicas: 0")
	override.awaitFields(matched, byCluster{hub: "2"})
	other.remove()
	override.awaitFields(matched, byCluster{hub: "1"})

	override.edit(`resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}], rules: [{labels: {set: {colour: "${cluster.colour}"}}}]`)
	override.awaitCondition(v1alpha1.ReasonInvalidSpec, "rules[0]", "${cluster.colour}")
	web.awaitCondition(v1alpha1.ReasonInvalidSpec, "OverridePolicy paint")
	web.assertFields(colour, byCluster{a: "red"})
	s.workload("unselected", "clusterNames: [region-a]").awaitReady(shares{a: 1})
	override.edit("rules: [{labels: {set: {colour: blue}}}]")
	override.awaitCondition(v1alpha1.ReasonActive)
	web.awaitFields(colour, byCluster{a: "blue"})
	override.awaitFields(matched, byCluster{hub: "1"})
}

func TestAnOverrideCannotChangeIdentity(t *testing.T) {
	s := parallel(t)
	for _, rule := range []string{
		"jsonPatch: [{op: replace, path: /metadata/namespace, value: other}]",
		"jsonPatch: [{op: replace, path: /kind, value: StatefulSet}]",
		"mergePatch: {metadata: {namespace: other}}",
		"mergePatch: {metadata: {name: other}}",
	} {
		policy := &v1alpha1.OverridePolicy{ObjectMeta: s.meta("rename")}
		s.must(yaml.UnmarshalStrict([]byte("{resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], rules: [{"+rule+"}]}"), &policy.Spec))
		err := fleet.clients[hub].Create(s.ctx, policy)
		s.assert(apierrors.IsInvalid(err), "%s gives the error %v", rule, err)
		s.assertContains(err.Error(), "cannot change")
	}
}

func TestAFailingPatchKeepsTheLastGoodCopy(t *testing.T) {
	s := parallel(t)
	s.submitPolicy("v1", "ConfigMap", "clusterNames: [region-a, region-b]")
	settings := s.submit("v1", "ConfigMap", "settings", "data: {edition: first}")
	web := stagedDeployment(s, 1, "clusterNames: [region-a]")
	settings.binding().awaitCondition(v1alpha1.ReasonAvailable)

	override := s.submitOwn(v1alpha1.OverridePolicyKind, "history", `resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}, {apiVersion: v1, kind: ConfigMap}],
		rules: [{clusterNames: [region-a], jsonPatch: [{op: replace, path: /spec/revisionHistoryLimit, value: 1}]}]`)
	web.awaitFields("{.spec.revisionHistoryLimit}", byCluster{a: "1"})
	settings.binding().awaitCondition(string(v1alpha1.CopyRenderFailed), "OverridePolicy", "history", "/spec/revisionHistoryLimit", a)
	s.awaitEvent("settings", string(v1alpha1.CopyRenderFailed), "/spec/revisionHistoryLimit")
	s.patch(hub, settings.in(hub), "data: {edition: second}")
	settings.awaitFields("{.data.edition}", byCluster{a: "first", b: "second"})

	override.edit("resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]")
	settings.awaitFields("{.data.edition}", byCluster{a: "second"})
	settings.binding().awaitCondition(v1alpha1.ReasonAvailable)
	s.assertNoDeleteReached(a, b)
}

func TestDeletingAnOverrideWithItsPolicyStartsNoPods(t *testing.T) {
	t.Parallel()
	for name, order := range map[string][]int{"the policy first": {0, 1}, "the override first": {1, 0}} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			policies := []tracked{
				s.submitPolicy("apps/v1", "Deployment", "clusterNames: [region-a]"),
				s.submitOverride("standby", "{jsonPatch: [{op: replace, path: /spec/replicas, value: 0}]}"),
			}
			var all []tracked
			for i := range 10 {
				all = append(all, s.submitDeployment(fmt.Sprint("web-", i), 2))
			}
			// It stays placed, and so shows when the override has lapsed.
			s.submitOwn("PropagationPolicy", "witness", "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: witness}], clusterNames: [region-a]")
			witness := s.submitDeployment("witness", 1)
			for _, web := range append(all, witness) {
				web.awaitFields("{.spec.replicas}", byCluster{a: "0"})
			}

			since := time.Now()
			for _, i := range order {
				s.delete(hub, policies[i].in(hub))
			}
			witness.awaitFields("{.status.readyReplicas}", byCluster{a: "1"})
			for _, web := range all {
				web.binding().awaitCondition(v1alpha1.ReasonNotSelected)
				web.assertFields("{.spec.replicas}", byCluster{a: "0"})
			}
			for _, w := range s.writes(a, since) {
				s.assert(w.Name == witness.Name, "Atoll wrote to what nothing selects: %+v", w)
			}
		})
	}
}
