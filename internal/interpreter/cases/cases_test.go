package cases_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/atoll-fleet/atoll/internal/interpreter/cases"
)

const scripts = `apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata: {name: widget}
spec:
  target: {apiVersion: example.com/v1, kind: Widget}
  customizations:
    healthInterpretation:
      luaScript: |
        function InterpretHealth(obj)
          return obj.status.ready
        end
    replicaResource:
      luaScript: |
        function GetReplicas() return 2, {resourceRequest = {memory = "1Gi"}} end
    componentResource:
      luaScript: |
        function GetComponents() return {{name = "b", replicas = 1}, {name = "a", replicas = 2}} end
    statusReflection:
      luaScript: |
        function ReflectStatus(obj) return obj.status end
    retention:
      luaScript: |
        function Retain(_, live) return live end
`

const (
	head   = "apiVersion: example.com/v1, kind: Widget"
	widget = "{" + head + "}"
)

func run(t *testing.T, files map[string]string) string {
	t.Helper()
	tree, dir := fstest.MapFS{}, t.TempDir()
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	results, err := cases.Run(dir)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for _, r := range results {
		fmt.Fprintf(&out, "%s:%d [%s]\n", filepath.Base(r.File), r.Line, r.Failure)
	}
	return out.String()
}

func TestCases(t *testing.T) {
	operation := func(name, object string) string { return "operation: " + name + "\nobservedObj: " + object + "\n" }
	retain := operation("Retain", "{"+head+", spec: {list: [], items: [{at: now}]}}") + "desiredObj: " + widget + "\n"
	for name, tc := range map[string]struct{ file, want string }{
		"quantities by value": {operation("InterpretReplica", widget) + "output: {replica: 2, requires: {resourceRequest: {memory: 1073741824}}}", ":1 []"},
		"lists in any order":  {operation("InterpretComponent", widget) + "output: {components: [{name: a, replicas: 2}, {name: b, replicas: 1}]}", ":1 []"},
		"excluded field":      {retain + "output: {retained: {" + head + ", spec: {list: [], items: [{at: '{{EXCLUDE}}'}]}}}", ":1 []"},
		"empty in a status":   {operation("InterpretStatus", "{"+head+", status: {a: {b: []}}}") + "output: {status: {}}", ":1 []"},
		"empty in an object":  {retain + "output: {retained: {" + head + ", spec: {items: [{at: now}]}}}", "+  list: []"},
		"as Windows saves it": {"\ufeff# comment\r\n---\r\n---\r\noperation: InterpretReplica\r\ndesiredObj: " + widget + "\r\noutput: {replica: 2}\r\n", ":4 []"},
		"another count":       {operation("InterpretReplica", widget) + "output: {replica: 3}", "output.replica differs (- expected, + got):\n@@ -1 +1 @@\n-3\n+2]"},
		"another status":      {operation("InterpretStatus", "{"+head+", status: {a: 1}}") + "output: {status: {a: '1'}}", "-a: \"1\"\n+a: 1]"},
		"a missing component": {operation("InterpretComponent", widget) + "output: {components: [{name: a, replicas: 2}]}", "+- name: b"},
		"a failing script":    {operation("InterpretHealth", widget) + "output: {}", "customizations.yaml:10: interpreter widget, script healthInterpretation, line 2: "},
		"an unknown output":   {operation("InterpretReplica", widget) + "output: {replicas: 2}", `has no output "replicas", only replica and requires`},
		"a misspelt output":   {operation("InterpretReplica", widget) + "output: {requires: {requests: {}}}", `output.requires: unknown field "requests"`},
		"no output":           {operation("InterpretReplica", widget), "the case has no output"},
		"an unknown field":    {operation("InterpretReplica", widget) + "outputs: {}", `:3 [unknown field "outputs"]`},
		"no such operation":   {operation("Prune", widget), `the operation is "Prune"`},
		"no object":           {"operation: Retain", "neither desiredObj nor observedObj"},
		"one object of two":   {operation("Retain", widget), "needs both"},
		"no script":           {operation("ReviseReplica", widget) + "output: {}", "has no script for ReviseReplica"},
		"another kind":        {operation("InterpretReplica", "{apiVersion: v1, kind: Pod}") + "output: {}", `kind "Pod"`},
		"not YAML":            {"name: a\nname: b: c", "a-test.yaml:2 ["},
	} {
		t.Run(name, func(t *testing.T) {
			got := run(t, map[string]string{"example.com/v1/Widget/customizations.yaml": scripts, "example.com/v1/Widget/testdata/a-test.yaml": tc.file})
			if !strings.Contains(got, tc.want) {
				t.Errorf("got\n%s\nwant it to contain\n%s", got, tc.want)
			}
		})
	}
}

func TestUnusableFolders(t *testing.T) {
	got := run(t, map[string]string{
		"a/customizations.yaml":       strings.Replace(scripts, "obj.status.ready", "obj..", 1),
		"b/testdata/a-test.yaml":      "name: orphan",
		"c/customizations.yaml":       "kind: ConfigMap",
		".hidden/customizations.yaml": "kind: ConfigMap",
	})
	lines := strings.Split(strings.TrimSpace(got), "\n")
	want := []string{"customizations.yaml:11 [interpreter widget", "customizations.yaml:0 [no such file", `customizations.yaml:1 [the kind is "ConfigMap"`}
	if len(lines) != len(want) {
		t.Fatalf("got\n%s", got)
	}
	for i := range want {
		if !strings.HasPrefix(lines[i], want[i]) {
			t.Errorf("got %q, want it to start with %q", lines[i], want[i])
		}
	}
}
