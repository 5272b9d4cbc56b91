package script

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// FuzzIntoLuaAndBack wants any JSON to pass through a script unchanged, or to be refused.
func FuzzIntoLuaAndBack(f *testing.F) {
	for _, seed := range []string{`{"a": [], "b": {}, "c": [null, 1, [{}]], "1": 2}`, `[9007199254740993, -9223372036854775808, 1e300, 0.1]`, `[70000000000000010.0, -0.0, 9007199254740992.0, 9007199254740993]`, `"\u0000\ud83d"`, `null`} {
		f.Add([]byte(seed))
	}
	set := compileFunction(f, ReviseReplica, "obj.spec.replicas = n return obj")
	f.Fuzz(func(t *testing.T, text []byte) {
		var value any
		if utiljson.Unmarshal(text, &value) != nil {
			return
		}
		obj := widget(t, "{}")
		obj.Object["spec"] = map[string]any{"value": value, "replicas": int64(1)}
		got, err := set.Revise(obj, 1)
		if err != nil {
			return
		}
		before, _ := json.Marshal(obj) // It came from JSON.
		after, err := json.Marshal(got)
		if diff := cmp.Diff(string(before), string(after)); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	})
}

// FuzzResults has a script return anything to every operation. Each must take it or give an error.
func FuzzResults(f *testing.F) {
	for _, seed := range []string{
		`obj`, `1, {resourceRequest = {cpu = "1"}, nodeClaim = {tolerations = {{key = "a"}}}}`, `{{name = "a", replicas = 2^31}}`, `{[1] = 1, [3] = 0/0, a = {}}`,
		`{{apiVersion = "v1", kind = "Secret", labelSelector = {matchLabels = {a = 1}}}}`, `kube.accuratePodRequirements(obj.spec)`, `setmetatable({}, {__index = obj})`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, result string) {
		define := func(head string) *v1alpha1.Script {
			return &v1alpha1.Script{LuaScript: `local kube = require("kube") function ` + head + "(obj) return " + result + "\nend"}
		}
		set, err := Compile("fuzz", v1alpha1.ResourceInterpreterSpec{Customizations: v1alpha1.Customizations{
			Retention: define("Retain"), ReplicaResource: define("GetReplicas"), ComponentResource: define("GetComponents"),
			StatusReflection: define("ReflectStatus"), HealthInterpretation: define("InterpretHealth"), DependencyInterpretation: define("GetDependencies"),
		}})
		if err != nil {
			return
		}
		obj := widget(t, "{spec: {containers: [{resources: {requests: {cpu: 1}}}]}, list: [1, {}]}")
		original := obj.DeepCopy()
		for _, op := range []Operation{Retain, InterpretReplica, InterpretComponent, InterpretStatus, InterpretHealth, InterpretDependency} {
			if err := invoke(set, op, obj); !cmp.Equal(original, obj) {
				t.Errorf("%s changed the object: %v", op, err)
			}
		}
	})
}
