package snapshot

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/override"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// released returns a file that a release has written. It is never to be changed.
func released(t *testing.T) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/v1alpha1.json")
	must(t, err)
	return data
}

func written(t *testing.T, s *Snapshot) string {
	t.Helper()
	var out strings.Builder
	must(t, s.Write(&out))
	return out.String()
}

func TestAReleasedFileIsReadWithoutLossHoweverItIsSaved(t *testing.T) {
	plain := released(t)
	var indented, zipped bytes.Buffer
	must(t, json.Indent(&indented, plain, "", "  "))
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write(plain)
	must(t, err)
	must(t, zipper.Close())
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(plain)
	must(t, err)

	for name, data := range map[string][]byte{
		"plain": plain, "gzip": zipped.Bytes(), "UTF-16": wide, "a byte order mark": append([]byte("\ufeff"), plain...),
		"CRLF":            bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte("\r\n")),
		"a later release": append([]byte(`{"weather":"fine",`), plain[1:]...),
	} {
		t.Run(name, func(t *testing.T) {
			s, err := Read(bytes.NewReader(data))
			must(t, err)
			var want, got any
			must(t, json.Unmarshal(plain, &want))
			must(t, json.Unmarshal([]byte(written(t, s)), &got))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
	if _, err := Read(bytes.NewReader(zipped.Bytes()[:zipped.Len()/2])); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("half of a gzip file gave %v", err)
	}
}

func TestWhatIsWrongWithAFileIsNamed(t *testing.T) {
	const head = `{"apiVersion":"cluster.atoll.io/v1alpha1","kind":"Snapshot","time":"2026-01-01T00:00:00Z",`
	const object = `"objects":[{"content":{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}},`
	for _, c := range [][2]string{
		{"", "not a snapshot"},
		{"apiVersion: v1\nkind: Pod", "not a snapshot"},
		{`{"apiVersion":"v1","kind":"Pod"}`, "not a snapshot"},
		{`{"apiVersion":"cluster.atoll.io/v2","kind":"Snapshot","members":{}}`, `the version "cluster.atoll.io/v2"`},
		{string(released(t)[:1000]), "cut short, after 1000 bytes"},
		{head + "\n\n oops }", "line 3"},
		{head + `"members":{}}`, "damaged"},
		{head + `"time":null}`, "no time"},
		{head + `"members":[{"name":"a"},{"name":"a"}]}`, "the member a is listed twice"},
		{head + `"objects":[null]}`, "objects[0] has no name"},
		{head + object + `"reading":{"division":"Divisible"}}]}`, "needs one component"},
		{head + object + `"reading":{"division":"Halved"}}]}`, "unknown division"},
		{head + `"policies":[{}]}`, "policies[0] needs"},
		{head + `"bindings":[{"spec":{"replicas":-1}}]}`, "negative"},
		{head + strings.Repeat(" ", 1<<20), "larger than the limit of 1 MiB"},
	} {
		if _, err := read(strings.NewReader(c[0]), 1<<20); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.200q gave %v, want %q", c[0], err, c[1])
		}
	}
}

const (
	metadata = `metadata: {name: a, namespace: shop, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2, atoll.io/hold: queue}}`
	pod      = `{
		priorityClassName: high, runtimeClassName: vm, activeDeadlineSeconds: 9, hostNetwork: true, restartPolicy: Never, serviceAccountName: robot,
		nodeSelector: {example.com/disk: ssd}, tolerations: [{key: gpu, operator: Exists}], overhead: {cpu: 10m}, imagePullSecrets: [{name: pull}],
		resources: {limits: {memory: 1Gi}}, hostAliases: [{ip: hunter2}], securityContext: {runAsUser: 7654321},
		affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
			{matchExpressions: [{key: disk, operator: In, values: [ssd]}], matchFields: [{key: metadata.name, operator: NotIn, values: [old]}]}]}},
			podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack, labelSelector: {matchLabels: {app: a}}}]}},
		topologySpreadConstraints: [{topologyKey: zone, maxSkew: 2, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}}],
		initContainers: [{name: side, restartPolicy: Always, command: [hunter2], resources: {requests: {cpu: 1}}}],
		containers: [{
			name: main, image: "web:1", args: [hunter2], ports: [{containerPort: 80}], resources: {limits: {example.com/gpu: 1}},
			env: [{name: A, value: hunter2}, {name: M, valueFrom: {resourceFieldRef: {divisor: 1Mi}}}, {name: B, valueFrom: {secretKeyRef: {name: db, key: k}}}], envFrom: [{configMapRef: {name: settings}}],
			livenessProbe: {httpGet: {port: http, path: hunter2, httpHeaders: [{name: Authorization, value: hunter2}]}},
			lifecycle: {preStop: {exec: {command: [hunter2]}}}}],
		volumes: [{name: a, persistentVolumeClaim: {claimName: data}}, {name: b, emptyDir: {sizeLimit: 1Gi}}, {name: c, gitRepo: {repository: hunter2}},
			{name: e, projected: {sources: [{secret: {name: tls}}, {downwardAPI: {items: [{resourceFieldRef: {divisor: 1m}}]}}]}},
			{name: f, configMap: {name: files}}, {name: g, secret: {secretName: keys}},
			{name: d, csi: {driver: d, volumeAttributes: {password: hunter2}, nodePublishSecretRef: {name: csi}}}]}`
	template = `template: {metadata: {labels: {app: a}, annotations: {token: hunter2}}, spec: ` + pod + `}`
)

func parse(t *testing.T, apiVersion, kind, fields string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	must(t, yaml.Unmarshal([]byte("{apiVersion: "+apiVersion+", kind: "+kind+", "+metadata+", status: {message: hunter2}, "+fields+"}"), object))
	return object
}

func assertNoSecret[T any](t *testing.T, saved T) {
	t.Helper()
	data, err := json.Marshal(saved)
	must(t, err)
	if text := string(data); strings.Contains(text, "hunter2") || strings.Contains(text, "7654321") {
		t.Errorf("a secret is left in %s", text)
	}
}

func TestAnObjectLosesItsSecretsAndKeepsItsMeaning(t *testing.T) {
	for _, c := range [][3]string{
		{"apps/v1", "Deployment", "spec: {replicas: 3, strategy: {type: Recreate}, " + template + "}"},
		{"apps/v1", "StatefulSet", "spec: {replicas: 3, volumeClaimTemplates: [{metadata: {name: v, annotations: {a: hunter2}}, spec: {resources: {requests: {storage: 1Gi}}}}], " + template + "}"},
		{"apps/v1", "DaemonSet", "spec: {" + template + "}"},
		{"batch/v1", "Job", "spec: {parallelism: 4, completions: 3, " + template + "}"},
		{"batch/v1", "CronJob", "spec: {jobTemplate: {spec: {parallelism: 2, " + template + "}}}"},
		{"v1", "Pod", "spec: " + pod},
		{"v1", "Secret", "type: Opaque, data: {name: hunter2}"},
		{"v1", "ConfigMap", "data: {replicas: hunter2}"},
		{"v1", "Service", "spec: {selector: {app: a}, externalName: hunter2}"},
		{"example.com/v1", "Database", "spec: {pin: 7654321, hunter2: true, " + template + "}"},
	} {
		t.Run(c[1], func(t *testing.T) {
			object := parse(t, c[0], c[1], c[2])
			kind := interpreter.For(object.GroupVersionKind(), interpreter.Custom{})
			meaning := func(object *unstructured.Unstructured) (interpreter.Needs, []interpreter.Dependency) {
				manifest, err := kind.Manifest(object)
				must(t, err)
				needs, err := kind.Needs(manifest)
				must(t, err)
				dependencies, err := kind.Dependencies(manifest)
				must(t, err)
				return needs, dependencies
			}
			saved := NewObject(object, kind, false, nil)
			assertNoSecret(t, saved)
			needs, dependencies := meaning(saved.Content)
			if r := saved.Reading; r != nil {
				needs, _ = r.Needs()
				for _, d := range r.Dependencies {
					dependencies = append(dependencies, interpreter.Dependency(d))
				}
			}
			wantNeeds, wantDependencies := meaning(object)
			if diff := cmp.Diff(wantNeeds, needs) + cmp.Diff(wantDependencies, dependencies); diff != "" {
				t.Error(diff)
			}
			if saved.Content.GetAnnotations()[v1alpha1.HoldAnnotation] != "queue" {
				t.Error("it is no longer held")
			}
		})
	}
	assertNoSecret(t, NewObject(parse(t, "atoll.io/v1alpha1", "GlobalWorkload", "spec: {"+template+"}"), nil, false, nil))
}

func TestAnOverrideLosesItsSecretsAndStillSetsTheSize(t *testing.T) {
	var spec v1alpha1.OverridePolicySpec
	must(t, yaml.UnmarshalStrict([]byte(`{resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], rules: [{
		env: [{name: C, value: hunter2}], command: [{set: [hunter2]}], args: [{remove: [hunter2], append: [hunter2]}], annotations: {set: {a: hunter2}},
		mergePatch: {stringData: {name: hunter2, replicas: hunter2}, spec: {pin: 7654321, resources: [hunter2], template: {spec: {nodeSelector: {zone: "${cluster.name}"}}}}},
		jsonPatch: [
			{op: replace, path: /spec/template/spec/containers/0/env/0/value, value: hunter2},
			{op: add, path: /spec/template/spec/containers/-, value: {name: proxy, args: [hunter2], resources: {requests: {cpu: 2}}}}]}]}`), &spec))
	object := parse(t, "apps/v1", "Deployment", "spec: {"+template+"}")
	kind := interpreter.For(object.GroupVersionKind(), interpreter.Custom{})
	size := func(object *unstructured.Unstructured, spec *v1alpha1.OverridePolicySpec) interpreter.Needs {
		policy, err := override.Compile(v1alpha1.OverridePolicyKind, object, *spec)
		must(t, err)
		fitted, err := override.Apply(object, override.Select([]*override.Policy{policy}, object, object.GroupVersionKind()), override.Cluster{Name: "paris"})
		must(t, err)
		needs, err := kind.Needs(fitted)
		must(t, err)
		return needs
	}
	redacted := Redact(&spec)
	assertNoSecret(t, redacted)
	if diff := cmp.Diff(size(object, &spec), size(NewObject(object, kind, false, nil).Content, redacted)); diff != "" {
		t.Error(diff)
	}
}

func TestNoFieldHidesASecretBelowIt(t *testing.T) {
	const secret = `{key: {password: hunter2}, list: [{password: hunter2}]}`
	var spec v1alpha1.OverridePolicySpec
	patches := []string{`{spec: {serviceAccount: hunter2, imagePullSecrets: [{password: hunter2}], values: {db: {replicas: {password: hunter2}, tolerations: [{password: hunter2}]}}}}`}
	for _, fields := range []string{
		"serviceAccount: %s", "imagePullSecrets: [%s]", "replicas: %s", "parallelism: %s", "nodeSelector: %s", "tolerations: [%s]", "resources: {limits: %s}",
		"affinity: %s", "topologySpreadConstraints: [%s]", "overhead: %s", "selector: {matchLabels: %s}", "volumeClaimTemplates: [{spec: %s}]",
		"containers: [{image: %s, ports: [%s], envFrom: [%s], env: [{valueFrom: %s}]}]", "volumes: [{secret: %s, configMap: %s, projected: %s, csi: {secretRef: %s}}]",
	} {
		fields = strings.ReplaceAll(fields, "%s", secret)
		patches = append(patches, "{spec: {"+fields+", template: {metadata: {labels: "+secret+"}, spec: {"+fields+"}}}}")
	}
	must(t, yaml.UnmarshalStrict([]byte("{resourceSelectors: [{apiVersion: example.com/v1, kind: Database}], rules: [{mergePatch: "+strings.Join(patches, "}, {mergePatch: ")+"}]}"), &spec))
	assertNoSecret(t, Redact(&spec))

	must(t, yaml.UnmarshalStrict([]byte("{resourceSelectors: [{apiVersion: v1, kind: Pod}], rules: [{mergePatch: {spec: {serviceAccount: robot}}}]}"), &spec))
	if got := string(Redact(&spec).Rules[0].MergePatch.Raw); !strings.Contains(got, "robot") {
		t.Errorf("a Pod's account is gone from %s", got)
	}
}

func TestATenantSeesOnlyItsOwn(t *testing.T) {
	s, err := Read(bytes.NewReader(released(t)))
	must(t, err)
	whole := written(t, s)
	if s.Restrict(func(schema.GroupVersionKind, string) bool { return true }); written(t, s) != whole {
		t.Error("something is hidden from an administrator")
	}

	s.Policies = append(s.Policies, Policy{Kind: "ClusterPropagationPolicy", Name: "all", Propagation: &v1alpha1.PropagationPolicySpec{
		ResourceSelectors: []v1alpha1.ResourceSelector{{Kind: "Job", Namespace: "shop"}, {Kind: "Job", Name: "checkout"}, {Kind: "Workflow"}, {Kind: "Job", Namespace: "lab", Name: "future"}},
	}})
	s.Restrict(func(_ schema.GroupVersionKind, namespace string) bool { return namespace == "lab" })
	seen := written(t, s)
	for _, theirs := range []string{"shop", "checkout", `"web`} {
		if strings.Contains(seen, theirs) {
			t.Errorf("the tenant sees %s", theirs)
		}
	}
	if !s.Partial || len(s.Bindings) != 1 || !strings.Contains(seen, `"name":"batch"`) || !strings.Contains(seen, `"kind":"Workflow"`) || !strings.Contains(seen, "future") {
		t.Errorf("the tenant lacks something: %s", seen)
	}
	if pods := func(text string) int { return strings.Count(text, `"node":`) }; pods(seen) != pods(whole) {
		t.Errorf("the tenant sees the room of %d pods, of %d", pods(seen), pods(whole))
	}
}
