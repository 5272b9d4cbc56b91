package override

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	deployments = "apiVersion: apps/v1, kind: Deployment"
	digest      = "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
)

var paris = Cluster{Name: "paris", Region: "eu", Labels: map[string]string{"example.com/tier": "1", "odd": `"${cluster.name}`}}

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func object(t *testing.T, kind, rest string) *unstructured.Unstructured {
	t.Helper()
	return parse[*unstructured.Unstructured](t, "{"+kind+", metadata: {namespace: shop, name: web}, "+rest+"}")
}

// stored returns a rule as it would come from storage, unchecked.
func stored(t *testing.T, rule string) []Rule {
	t.Helper()
	return []Rule{parse[Rule](t, "{policy: {kind: OverridePolicy, name: p}, namespace: shop, "+rule+"}")}
}

func compile(t *testing.T, kind, name, spec string) (*Policy, error) {
	t.Helper()
	return Compile(kind, &metav1.ObjectMeta{Namespace: "shop", Name: name}, parse[v1alpha1.OverridePolicySpec](t, "{"+spec+"}"))
}

func mustCompile(t *testing.T, kind, name, spec string) *Policy {
	t.Helper()
	p, err := compile(t, kind, name, spec)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func expectApplied(t *testing.T, before *unstructured.Unstructured, rule string, want *unstructured.Unstructured) {
	t.Helper()
	rules, original := stored(t, rule), before.DeepCopy()
	if err := Validate(rules[0].OverrideRule); err != nil {
		t.Fatalf("%s: %v", rule, err)
	}
	got, err := Apply(before, rules, paris)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%s: %v\n%s", rule, err, diff)
	}
	if !cmp.Equal(original, before) || !cmp.Equal(stored(t, rule), rules) {
		t.Errorf("%s: an input was changed", rule)
	}
}

func TestImages(t *testing.T) {
	for _, c := range []struct{ before, change, want string }{
		{"nginx", "registry: m.io", "m.io/nginx"},
		{"team/app:1", "registry: '${cluster.region}.m.io/proxy/'", "eu.m.io/proxy/team/app:1"},
		{"localhost:5000/app", "tag: v2", "localhost:5000/app:v2"},
		{"localhost/app:1", "registry: ''", "app:1"},
		{"a.io/team/app:1", "repository: other", "a.io/other:1"},
		{"a.io/app:1@" + digest, "registry: m.io", "m.io/app:1@" + digest},
		{"app:1@" + digest, "tag: v2", "app:v2"},
		{"app:1@" + digest, "tag: ''", "app@" + digest},
		{"app:1@" + digest, "digest: ''", "app:1"},
		{"app:1", "tag: v2, digest: '" + digest + "'", "app:v2@" + digest},
	} {
		pod := func(image string) *unstructured.Unstructured {
			return object(t, deployments, "spec: {containers: [{name: a, image: '"+image+"'}]}")
		}
		expectApplied(t, pod(c.before), "images: [{"+c.change+"}]", pod(c.want))
	}
}

func TestOverriders(t *testing.T) {
	for _, c := range []struct{ before, rule, want string }{
		{
			"groups: [{name: g, pod: {initContainers: [{name: i, image: x}], containers: [{name: a, image: x}, {name: b}]}}]",
			"images: [{tag: v}]",
			"groups: [{name: g, pod: {initContainers: [{name: i, image: 'x:v'}], containers: [{name: a, image: 'x:v'}, {name: b}]}}]",
		},
		{
			"containers: [{name: a, image: x}, {name: b, image: x}]",
			"images: [{container: b, tag: v}, {container: absent, tag: w}]",
			"containers: [{name: a, image: x}, {name: b, image: 'x:v'}]",
		},
		{"jobs: [{a/b: x}]", "images: [{path: /spec/jobs/0/a~1b, tag: v}]", "jobs: [{a/b: 'x:v'}]"},
		{
			"containers: [{name: a, env: [{name: A, valueFrom: {}}, {name: B}, {name: C}, {name: A}]}]",
			"env: [{name: A, value: '${cluster.name}'}, {name: B, remove: true}, {name: D, valueFrom: {secretKeyRef: {name: '${cluster.region}', key: k}}}]",
			"containers: [{name: a, env: [{name: A, value: paris}, {name: C}, {name: D, valueFrom: {secretKeyRef: {name: eu, key: k}}}]}]",
		},
		{
			"containers: [{name: a, command: [sh], args: [-v, -q, -v]}]",
			"command: [{set: []}], args: [{remove: [-v], append: ['--in=${cluster.region}']}]",
			"containers: [{name: a, args: [-q, --in=eu]}]",
		},
		{
			"a: 1, b: [1], big: 9007199254740993",
			"mergePatch: {spec: {a: null, b: ['${cluster.labels.example.com/tier}'], '${cluster.name}': 1}}",
			"b: ['1'], '${cluster.name}': 1, big: 9007199254740993",
		},
		{
			"a: 1, b: [1]",
			"jsonPatch: [{op: test, path: /kind, value: Deployment}, {op: add, path: /spec/b/-, value: {c: '${cluster.labels.odd}'}}, " +
				"{op: move, from: /spec/a, path: /spec/m}, {op: copy, from: /metadata/name, path: /spec/c}, {op: remove, path: /spec/b/0}]",
			`m: 1, b: [{c: '"${cluster.name}'}], c: web`,
		},
		{"a: 1", "jsonPatch: [{op: replace, path: /spec/a, value: 0}], mergePatch: {spec: {a: 2}}", "a: 0"},
		{"a: 1", "mergePatch: {spec: {a: '$(A) ${A} $$ $${cluster.name} $$${cluster.name}'}}", "a: '$(A) ${A} $$ ${cluster.name} $paris'"},
	} {
		expectApplied(t, object(t, deployments, "spec: {"+c.before+"}"), c.rule, object(t, deployments, "spec: {"+c.want+"}"))
	}
}

func TestLabelsAndAnnotations(t *testing.T) {
	before, want := object(t, deployments, ""), object(t, deployments, "")
	before.SetLabels(map[string]string{"old": "x", "atoll.io/workload": "web"})
	want.SetLabels(map[string]string{"in": "eu", "atoll.io/workload": "web"})
	want.SetAnnotations(map[string]string{"a/b": "c d"})
	expectApplied(t, before, "labels: {set: {in: '${cluster.region}'}, remove: [old, absent]}, annotations: {set: {a/b: c d}}", want)
}

func TestASecretTakesTextThroughStringData(t *testing.T) {
	const secret = "apiVersion: v1, kind: Secret"
	expectApplied(t, object(t, secret, "data: {a: YQ==}"), "mergePatch: {stringData: {b: '${cluster.region}'}}", object(t, secret, "data: {a: YQ==, b: ZXU=}"))
}

func TestAnUnmatchedClusterGetsTheInputItself(t *testing.T) {
	in := object(t, deployments, "")
	if got, err := Apply(in, stored(t, "regions: [us], labels: {set: {a: b}}"), paris); got != in || err != nil {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestFailuresNameThePolicyRulePathAndClusterAndNoValue(t *testing.T) {
	const password = "hunter2"
	in := object(t, "apiVersion: v1, kind: Secret", "data: {key: '"+password+" '}, list: [1], template: {metadata: {labels: {atoll.io/workload: web}}}")
	var doubling []string
	for i := range 40 {
		doubling = append(doubling, fmt.Sprintf("{op: copy, from: /data, path: /data/%d}", i))
	}
	for rule, want := range map[string]string{
		"jsonPatch: [{op: replace, path: /spec/paused, value: true}]":        "jsonPatch[0]: replace /spec/paused: the object has no such path",
		"jsonPatch: [{op: replace, path: /data/absent, value: true}]":        "replace /data/absent: the object has no such path",
		"jsonPatch: [{op: remove, path: /list/-1}]":                          "remove /list/-1: the object has no such path",
		"jsonPatch: [{op: add, path: /data/key/in, value: hunter2}]":         "add /data/key/in",
		"jsonPatch: [{op: test, path: /data/key, value: hunter2}]":           "another value",
		"jsonPatch: [{op: replace, path: /metadata/namespace, value: bank}]": "metadata.namespace: an override cannot",
		"jsonPatch: [{op: remove, path: /metadata}]":                         "metadata.name: an override cannot",
		"jsonPatch: [{op: remove, path: /template/metadata}]":                "atoll.io/workload: keys under",
		"jsonPatch: [" + strings.Join(doubling, ",") + "]":                   "larger than the limit",
		"mergePatch: {kind: Role}":                                           "mergePatch: kind: an override cannot",
		"mergePatch: {status: {}}":                                           "status: an override cannot",
		"mergePatch: {metadata: {finalizers: [a]}}":                          "metadata.finalizers",
		"mergePatch: {metadata: {annotations: {a: 1}}}":                      "metadata.annotations[a]: the value is not text",
		"mergePatch: {stringData: {a: [hunter2]}}":                           "stringData must be a map of text",
		"annotations: {set: {atoll.io/digest: x}}":                           "keys under atoll.io/",
		"labels: {set: {a: hunter2 hunter2}}":                                "metadata.labels[a]: a label's value",
		"labels: {set: {a: '${cluster.labels.zone}'}}":                       "the cluster has no label zone",
		"images: [{path: /data/key, tag: v}]":                                "/data/key: the result is not a valid image",
		"images: [{path: /list/3/image, tag: v}]":                            "no image there",
	} {
		got, err := Apply(in, stored(t, "index: 2, "+rule), paris)
		if got != nil || err == nil || !strings.HasPrefix(err.Error(), "OverridePolicy p, in cluster paris: rules[2]: ") ||
			!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), password) {
			t.Errorf("%.80s: got %v, want %s", rule, err, want)
		}
	}
}

func TestANamespacedRuleKeepsToItsReach(t *testing.T) {
	elsewhere, clusterScoped := object(t, deployments, ""), object(t, deployments, "")
	elsewhere.SetNamespace("bank")
	clusterScoped.SetNamespace("")
	for _, in := range []*unstructured.Unstructured{
		elsewhere, clusterScoped,
		object(t, "apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding", ""),
		object(t, "apiVersion: v1, kind: ResourceQuota", ""),
		object(t, "apiVersion: v1, kind: LimitRange", ""),
		object(t, "apiVersion: atoll.io/v1alpha1, kind: FleetQuota", ""),
	} {
		rules := stored(t, "labels: {set: {a: b}}")
		if _, err := Apply(in, rules, paris); err == nil {
			t.Errorf("an OverridePolicy changed %v", in)
		}
		rules[0].Policy.Kind = v1alpha1.ClusterOverridePolicyKind
		if _, err := Apply(in, rules, paris); err != nil {
			t.Error(err)
		}
	}
}

func TestCompileNamesTheField(t *testing.T) {
	for rule, want := range map[string]string{
		"clusterSelector: {matchLabels: {a: 'b c'}}":                    "clusterSelector",
		"images: [{tag: 'a b'}]":                                        "images[0]: the result is not",
		"images: [{path: /metadata/name, tag: a}]":                      "images[0]: /metadata/name",
		"env: [{name: A, value: '${cluster.zone}'}]":                    "env[0]: unknown variable ${cluster.zone}",
		"args: [{append: ['${cluster.name']}]":                          "args[0]: a variable that starts",
		"labels: {remove: [atoll.io/hub]}":                              "labels: atoll.io/hub",
		"annotations: {set: {'a b': c}}":                                `annotations: "a b" is not`,
		"mergePatch: {metadata: null}":                                  "mergePatch: metadata:",
		"mergePatch: {metadata: {labels: null}}":                        "mergePatch: metadata.labels:",
		"mergePatch: {status: null}":                                    "mergePatch: status:",
		"jsonPatch: [{op: remove, path: ''}]":                           `jsonPatch[0]: "" is not a path`,
		"jsonPatch: [{op: add, path: /spec/a}]":                         "jsonPatch[0]: add, replace and test need",
		"jsonPatch: [{op: move, from: /metadata/name, path: /spec/a}]":  "jsonPatch[0]: /metadata/name",
		"jsonPatch: [{op: remove, path: /metadata/labels/atoll.io~1a}]": "jsonPatch[0]: atoll.io/a",
	} {
		_, err := compile(t, v1alpha1.OverridePolicyKind, "p", "resourceSelectors: [{"+deployments+"}], rules: [{}, {"+rule+"}]")
		if err == nil || !strings.HasPrefix(err.Error(), "rules[1]."+want) {
			t.Errorf("%s: got %v, want %s", rule, err, want)
		}
	}
	_, err := compile(t, v1alpha1.OverridePolicyKind, "p", "resourceSelectors: [{apiVersion: v1, kind: LimitRange}]")
	if err == nil || !strings.HasPrefix(err.Error(), "resourceSelectors[0]") {
		t.Errorf("got %v", err)
	}
}

func TestTheOrderDoesNotDependOnArrival(t *testing.T) {
	const local, wide = v1alpha1.OverridePolicyKind, v1alpha1.ClusterOverridePolicyKind
	var policies []*Policy
	var want []string
	for _, p := range []struct {
		kind, name string
		priority   int
		selector   string
	}{
		{local, "z", -1, deployments + ", name: web"},
		{wide, "y", 0, deployments + ", name: web"},
		{local, "w", 0, deployments},
		{local, "x", 0, "apiVersion: atoll.io/v1alpha1, kind: GlobalWorkload"},
		{local, "c", 0, deployments + ", labelSelector: {matchLabels: {a: b}}"},
		{local, "b", 0, deployments + ", name: web"},
		{wide, "a", 1, deployments},
	} {
		policies = append(policies, mustCompile(t, p.kind, p.name, fmt.Sprintf("priority: %d, resourceSelectors: [{%s}], rules: [{}, {}]", p.priority, p.selector)))
		want = append(want, p.name+"0", p.name+"1")
	}
	policies = append(policies, mustCompile(t, local, "other", "resourceSelectors: [{"+deployments+", name: db}], rules: [{}]"))
	web := &metav1.ObjectMeta{Namespace: "shop", Name: "web", Labels: map[string]string{"a": "b"}}
	rapid.Check(t, func(t *rapid.T) {
		var got []string
		shuffled := rapid.Permutation(policies).Draw(t, "policies")
		for _, rule := range Select(shuffled, web, v1alpha1.GroupVersion.WithKind("GlobalWorkload"), appsv1.SchemeGroupVersion.WithKind("Deployment")) {
			got = append(got, fmt.Sprint(rule.Policy.Name, rule.Index))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// A change to this form would give every overridden object a new revision.
func TestTheStoredFormIsFixed(t *testing.T) {
	const want = `[{"policy":{"kind":"OverridePolicy","name":"p"},"namespace":"shop","index":0,"regions":["eu"],"images":[{"registry":""}],` +
		`"env":[{"name":"A","value":""}],"command":[{"set":[]}],"args":[{"append":["a"]}],"labels":{"set":{"a":"b"}},"annotations":{"remove":["a"]},` +
		`"mergePatch":{"a":null,"b":9007199254740993},"jsonPatch":[{"op":"add","path":"/c","value":{"a":1,"b":2}}]}]`
	var rules []Rule
	if err := json.Unmarshal([]byte(want), &rules); err != nil {
		t.Fatal(err)
	}
	rules[0].JSONPatch[0].Value.Raw = []byte(`{ "b": 2.0, "a": 1 }`)
	in := object(t, deployments, "")
	p, err := Compile(v1alpha1.OverridePolicyKind, &metav1.ObjectMeta{Namespace: "shop", Name: "p", Generation: 7}, v1alpha1.OverridePolicySpec{
		ResourceSelectors: []v1alpha1.ResourceSelector{{APIVersion: "apps/v1", Kind: "Deployment"}},
		Rules:             []v1alpha1.OverrideRule{rules[0].OverrideRule},
	})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(Select([]*Policy{p}, in, in.GroupVersionKind())); err != nil || string(got) != want {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestEscapedTextStandsForItself(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"$", "${cluster.", "{cluster.", "name", "labels.", "}", " ", "${A}"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		if got, err := variables(paris.lookUp).inText(Escape(text)); err != nil || got != text {
			t.Fatalf("%q came back as %q: %v", text, got, err)
		}
	})
}
