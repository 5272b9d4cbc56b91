package whatif

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// workers are a custom kind in two versions, the policies for it, and last an object.
var workers = []string{
	object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "workers.example.com", `spec: {group: example.com, scope: Namespaced,
		names: {kind: Worker, plural: workers}, versions: [{name: v1, served: true, subresources: {scale: {specReplicasPath: .spec.count}}}, {name: v2, served: true}]}`),
	ours("ClusterPropagationPolicy", "crds", "resourceSelectors: [{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}]"),
	policy("example.com/v1", "Worker", "clusterNames: [a]"), object("example.com/v1", "Worker", "w", "spec: {count: 3, "+template("")+"}"),
}

func TestPlan(t *testing.T) {
	const inA, mounting = "clusterNames: [a]", "volumes: [{name: v, configMap: {name: settings}}]"
	overriding := func(rule string) string {
		return ours("OverridePolicy", "o", "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], rules: [{"+rule+"}]")
	}
	const cpu = "jsonPatch: [{op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 2}]"
	shop := []string{
		policy("apps/v1", "Deployment", "rollout: {stages: [{name: first, clusterNames: [a], soak: 1h}]}"), overriding("env: [{name: A, value: secret}]"),
		object("v1", "ConfigMap", "settings", "data: {a: secret}"), deployment("web", "replicas: 2", mounting), workload("api", 2, 1, ""),
	}
	annotated := strings.Replace(deployment("web", "replicas: 2", ""), "name: web", "name: web, annotations: {team: secret}", 1)
	meek := object("example.com/v1", "Worker", "w", "spec: {count: 1, "+template("priorityClassName: high, preemptionPolicy: Never")+"}")
	for _, c := range []struct {
		name             string
		hub, files, want []string
	}{
		{"the same files change nothing, though their values are blanked", shop, shop, nil},
		{"a file without a count keeps the hub's", shop, []string{deployment("web", "", mounting)}, nil},
		{"a new workload gets the defaults", nil, []string{ours("GlobalWorkload", "web", "image: web, "+inA)}, []string{"web [Placed] [] -> [a:1]"}},
		{"scaling", shop, []string{workload("api", 4, 1, "")}, []string{"api [Scaled] [a:1 b:1] -> [a:2 b:2]"}},
		{"totals do not hide fragments", nil, []string{workload("big", 1, 5, "")}, []string{"big [Waiting] [] -> [], 1 missing: InsufficientCapacity"}},
		{"room is spent once, by priority", []string{mayPreempt}, []string{workload("batch", 2, 4, inA), workload("web", 1, 4, inA+", priorityClassName: high")}, []string{
			"batch [Placed Waiting] [] -> [a:1], 1 missing: InsufficientCapacity", "web [Placed] [] -> [a:1]",
		}},
		{"preemption frees one node", []string{mayPreempt, workload("batch", 4, 2, inA)}, []string{workload("web", 1, 4, inA+", priorityClassName: high")}, []string{
			"batch [Preempted Waiting] [a:4] -> [a:2], 2 in a to web, 2 missing: InsufficientCapacity", "web [Placed] [] -> [a:1]",
		}},
		{"a victim recovers elsewhere", []string{mayPreempt, workload("batch", 1, 3, "regionPreference: [a, b]")}, []string{workload("web", 2, 4, inA+", priorityClassName: high")}, []string{
			"batch [Preempted Moved] [a:1] -> [b:1], 1 in a to web", "web [Placed] [] -> [a:2]",
		}},
		{"room that one gives up goes to another", []string{workload("old", 2, 4, inA), workload("waiting", 1, 4, inA)}, []string{workload("old", 2, 4, "clusterNames: [b]")}, []string{
			"old [Moved] [a:2] -> [b:2]", "waiting [Placed] [] -> [a:1]",
		}},
		{"a quota", nil, []string{ours("FleetQuota", "q", "hard: {cpu: 2}"), workload("web", 3, 1, inA)}, []string{"web [Placed Waiting] [] -> [a:2], 1 missing: QuotaExceeded"}},
		{"a revision that is too large is not let in", shop, []string{workload("api", 2, 5, "")}, []string{"api [Waiting] [a:1 b:1] -> [a:1 b:1], 0 missing: InsufficientCapacity"}},
		{"a new policy finds what is on the hub, and companions follow", shop[2:4], []string{policy("apps/v1", "Deployment", inA)}, []string{
			"settings [Placed] [] -> [a:1]", "web [Placed] [] -> [a:2]",
		}},
		{"an edit of a policy", shop, []string{policy("apps/v1", "Deployment", inA)}, []string{"settings [Removed] [a:1 b:1] -> [a:1]", "web [Moved] [a:1 b:1] -> [a:2]"}},
		{"a policy that lets go leaves copies", []string{shop[0], deployment("web", "replicas: 2", "")}, []string{strings.Replace(shop[0], "kind: Deployment", "kind: Deployment, name: other", 1)},
			[]string{"web [Released] [a:1 b:1] -> [a:1 b:1]"}},
		{"an override changes the size", []string{policy("apps/v1", "Deployment", ""), deployment("web", "replicas: 2", "")}, []string{overriding("clusterNames: [b], " + cpu)},
			[]string{"web [Resized Overridden] [a:1 b:1] -> [a:1 b:1] in [b]"}},
		{"suspension", shop, []string{workload("api", 2, 1, "suspend: {delivery: true}")}, []string{"api [Suspended] [a:1 b:1] -> [a:1 b:1]"}},
		{"a taint", shop[4:], []string{ours("ClusterRegistration", "a", "region: a, kubeconfigSecretRef: {name: a}, taints: [{key: k, effect: NoExecute}]")},
			[]string{"api [Moved] [a:1 b:1] -> [b:2]"}},
		{"a new kind", nil, workers, []string{"workers.example.com [Placed] [] -> [a:1 b:1]", "w [Placed] [] -> [a:3]"}},
		{"a custom kind without a count keeps the hub's", workers, []string{strings.Replace(workers[3], "count: 3, ", "", 1)}, nil},
		{"a custom kind can forgo preemption", slices.Concat(workers[:2], []string{mayPreempt, workload("batch", 8, 1, inA), meek}), workers[2:3],
			[]string{"w [Waiting] [] -> [], 1 missing: InsufficientCapacity"}},
		{"a patch finds the annotations", []string{policy("apps/v1", "Deployment", ""), annotated},
			[]string{overriding("clusterNames: [b], " + strings.Replace(cpu, "[", "[{op: add, path: /metadata/annotations/x, value: z}, ", 1))},
			[]string{"web [Resized Overridden] [a:1 b:1] -> [a:1 b:1] in [b]"}},
		{"a file can resume", []string{shop[4], workload("api", 2, 1, "suspend: {delivery: true}")}, []string{workload("api", 2, 1, "suspend: {delivery: false}")},
			[]string{"api [Resumed] [a:1 b:1] -> [a:1 b:1]"}},
		{"a custom kind moves without its spec", workers, []string{policy("example.com/v1", "Worker", "clusterNames: [b]")}, []string{"w [Moved] [a:3] -> [b:3]"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			forecast, err := Plan(t.Context(), fleetOf(t, nodes{"a": {4, 4}, "b": {4, 4}}, c.hub...), documents(t, c.files...), "shop")
			must(t, err)
			assertChanges(t, forecast.Changes, c.want...)
		})
	}
}

func TestPlanNamesMistakesAsTheHubWould(t *testing.T) {
	s := fleetOf(t, nodes{"a": {4}})
	for _, c := range [][2]string{
		{"", "no object"},
		{"a: b", "file:1: not a Kubernetes object"},
		{object("v2", "Pod", "a", ""), "does not serve v2 Pod"},
		{"{apiVersion: v1, kind: ConfigMap}", "needs a valid metadata.name"},
		{deployment("web", "\n replica: 2", ""), `file:2: unknown field "spec.replica"`},
		{workload("web", 1, 1, "\n\n region: a"), `file:3: unknown field "spec.region"`},
		{workload("web", -1, 1, ""), "spec.replicas"},
		{workload("web", 1, 1, "placementStrategy: Weighted"), "weights"},
		{policy("v1", "Pod", ""), "--kind pods.v1"},
		{ours("OverridePolicy", "o", `resourceSelectors: [{apiVersion: v1, kind: Pod}], rules: [{labels: {set: {a: "${cluster.mood}"}}}]`), "unknown variable"},
		{ours("ClusterRegistration", "z", "region: z, kubeconfigSecretRef: {name: z}"), "until it has joined"},
	} {
		if _, err := Plan(t.Context(), s, documents(t, c[0]), "shop"); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q gave %v, want %q", c[0], err, c[1])
		}
	}
}

func TestPlanKeepsASuspensionThatTheFileLacks(t *testing.T) {
	const suspend = "suspend: {scheduling: true}"
	api, web, placing := workload("api", 2, 1, ""), deployment("web", "", ""), policy("apps/v1", "Deployment", "")
	for _, c := range []struct{ file, suspended, note string }{
		{api, workload("api", 2, 1, suspend), "GlobalWorkload api is taken to keep the hub's spec.suspend"},
		{placing, policy("apps/v1", "Deployment", suspend), "PropagationPolicy deployment is taken to keep the hub's spec.suspend"},
		{web, strings.Replace(web, "name: web", "name: web, annotations: {atoll.io/hold: queue}", 1), "Deployment web is taken to keep the hub's annotation atoll.io/hold"},
	} {
		forecast, err := Plan(t.Context(), fleetOf(t, nodes{"a": {4}}, api, placing, web, c.suspended), documents(t, c.file), "shop")
		must(t, err)
		if assertChanges(t, forecast.Changes); !strings.Contains(fmt.Sprint(forecast.Notes), c.note) {
			t.Errorf("the notes are %q, want %q", forecast.Notes, c.note)
		}
	}
}

func TestPlanNamesTheVersionToWrite(t *testing.T) {
	other := strings.Replace(workers[3], "example.com/v1", "example.com/v2", 1)
	for _, c := range []struct{ hub, files []string }{{workers, []string{other}}, {workers[:2], []string{other, workers[2]}}} {
		_, err := Plan(t.Context(), fleetOf(t, nodes{"a": {4}}, c.hub...), documents(t, c.files...), "shop")
		if err == nil || !strings.Contains(err.Error(), "Worker w is placed as example.com/v1") {
			t.Errorf("%q gave %v", c.files, err)
		}
	}
}
