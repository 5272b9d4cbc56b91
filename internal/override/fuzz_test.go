package override

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// FuzzRule applies rules as they might come from storage, checked or not. The object
// is never changed, and its copy keeps its identity and Atoll's own keys.
func FuzzRule(f *testing.F) {
	for _, seed := range []string{
		`{"images": [{"container": "main", "registry": "${cluster.region}.example", "tag": "2"}, {"path": "/spec/extra/0", "digest": "` + digest + `"}]}`,
		`{"env": [{"name": "A", "value": "${cluster.labels.odd}"}, {"name": "B", "remove": true}], "args": [{"remove": ["-v"], "append": ["$${x}"]}]}`,
		`{"labels": {"set": {"a": "b"}, "remove": ["app"]}, "annotations": {"set": {"atoll.io/x": ""}}, "command": [{"set": []}]}`,
		`{"mergePatch": {"metadata": {"labels": null}, "spec": {"template": {"spec": {"containers": [{"name": "main", "$patch": "delete"}]}}}}}`,
		`{"jsonPatch": [{"op": "copy", "from": "/spec", "path": "/spec/extra/-"}, {"op": "replace", "path": "/spec/template", "value": null}], "env": [{"name": "A", "value": ""}]}`,
		`{"jsonPatch": [{"op": "move", "from": "/metadata/name", "path": "/spec/~1"}, {"op": "test", "path": "", "value": [1]}]}`,
		`{"jsonPatch": [{"op": "test"}]}`,
		`{"jsonPatch": [{"op": "test", "path": "/spec/extra", "value": [null]}]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		rules := stored(t, "clusterNames: []")
		if json.Unmarshal(text, &rules[0].OverrideRule) != nil {
			return
		}
		_ = Validate(rules[0].OverrideRule) // It must not panic either.
		before := object(t, deployments, `spec: {extra: ["app:1"], template: {metadata: {labels: {atoll.io/workload: web}},
			spec: {containers: [{name: main, image: "app:1", args: ["-v"], env: [{name: B, value: b}]}]}}}`)
		original := before.DeepCopy()
		after, err := Apply(before, rules, paris)
		if diff := cmp.Diff(original, before); diff != "" {
			t.Errorf("the object was changed: %s", diff)
		}
		if err != nil {
			return
		}
		if _, err := after.MarshalJSON(); err != nil || after.GroupVersionKind() != before.GroupVersionKind() || after.GetName() != "web" || after.GetNamespace() != "shop" {
			t.Errorf("it became %v: %v", after, err)
		}
		if label := fixedPart(after.Object)["spec.template.metadata.labels."+v1alpha1.WorkloadLabel]; label != "web" {
			t.Errorf("its pods' label became %v", label)
		}
	})
}
