package script

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// compileFunction compiles a script whose second line is the body of an operation's function.
func compileFunction(t testing.TB, op Operation, body string) *Set {
	t.Helper()
	define := func(head string) *v1alpha1.Script {
		return &v1alpha1.Script{LuaScript: `local kube = require("kube") function ` + head + "\n" + body + "\nend"}
	}
	set, err := Compile("test", v1alpha1.ResourceInterpreterSpec{Customizations: map[Operation]v1alpha1.Customizations{
		Retain:              {Retention: define("Retain(obj, live)")},
		InterpretReplica:    {ReplicaResource: define("GetReplicas(obj)")},
		InterpretComponent:  {ComponentResource: define("GetComponents(obj)")},
		ReviseReplica:       {ReplicaRevision: define("ReviseReplica(obj, n)")},
		InterpretStatus:     {StatusReflection: define("ReflectStatus(obj)")},
		AggregateStatus:     {StatusAggregation: define("AggregateStatus(obj, items)")},
		InterpretHealth:     {HealthInterpretation: define("InterpretHealth(obj)")},
		InterpretDependency: {DependencyInterpretation: define("GetDependencies(obj)")},
	}[op]})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func parseYAML[T any](t testing.TB, text string) T {
	t.Helper()
	var value T
	if err := utilyaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func widget(t testing.TB, spec string) *unstructured.Unstructured {
	t.Helper()
	return &unstructured.Unstructured{Object: parseYAML[map[string]any](t,
		`{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: shop}, spec: `+spec+`}`)}
}

func invoke(set *Set, op Operation, obj *unstructured.Unstructured) (err error) {
	switch op {
	case Retain:
		_, err = set.Retain(obj, obj)
	case InterpretReplica:
		_, _, err = set.Replicas(obj)
	case InterpretComponent:
		_, err = set.Components(obj)
	case ReviseReplica:
		_, err = set.Revise(obj, 1)
	case InterpretStatus:
		_, err = set.ReflectStatus(obj)
	case AggregateStatus:
		_, err = set.AggregateStatus(obj, nil)
	case InterpretHealth:
		_, err = set.Healthy(obj)
	case InterpretDependency:
		_, err = set.Dependencies(obj)
	}
	return err
}

func wantError(t *testing.T, err error, line int, message string) Error {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Line != line || !strings.Contains(e.Message, message) {
		t.Fatalf("got error %v, want one at line %d that says %q", err, line, message)
	}
	return *e
}

func TestCompileErrors(t *testing.T) {
	for name, tc := range map[string]struct {
		source  string
		line    int
		message string
	}{
		"syntax":           {"local a\nlocal = 1", 2, "syntax error"},
		"no end":           {"function Retain()\nreturn 1\n", 2, "at the end of the script"},
		"stray break":      {"local a\nbreak", 2, "no loop to break"},
		"another function": {"function retain() end", 0, "does not define the function Retain"},
		"top level fails":  {"\nrequire('io')", 2, "the modules are"},
		"top level loops":  {"\nwhile true do end", 2, "steps"},
		"too deep":         {"\nx = " + strings.Repeat("{", 300) + strings.Repeat("}", 300), 2, "nest more than 200 deep"},
		"too long":         {strings.Repeat(" ", v1alpha1.MaxScriptLength+1), 0, "has 65537 characters"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Compile("test", v1alpha1.ResourceInterpreterSpec{Customizations: v1alpha1.Customizations{Retention: &v1alpha1.Script{LuaScript: tc.source}}})
			if e := wantError(t, err, tc.line, tc.message); !strings.HasPrefix(e.Error(), "interpreter test, script retention") {
				t.Errorf("%q does not name the interpreter and script", e.Error())
			}
		})
	}
}

func TestMissingOperation(t *testing.T) {
	set := compileFunction(t, Retain, "return obj")
	if !set.Has(Retain) || set.Has(InterpretHealth) || (*Set)(nil).Has(Retain) {
		t.Error("Has is not true of just the operation that has a script")
	}
	if _, err := set.Healthy(widget(t, "{}")); err == nil {
		t.Error("an operation without a script succeeded")
	}
}

func TestNonsense(t *testing.T) {
	for _, tc := range []struct {
		op            Operation
		body, message string
	}{
		{InterpretHealth, `return "yes"`, "returned a string, not true or false"},
		{InterpretHealth, `return obj.status.ready`, "attempt to index"},
		{InterpretHealth, `return "a" .. nil`, "cannot concatenate nil"},
		{InterpretHealth, `error("no luck")`, "no luck"},
		{InterpretHealth, `error({})`, "raised an error that is a table"},
		{InterpretHealth, `error(("x"):rep(9999))`, "xxx..."},
		{InterpretReplica, `return obj.spec.replicas`, "returned nil, not a number"},
		{InterpretReplica, `return "3"`, "returned a string"},
		{InterpretReplica, `return -1`, "returned -1 replicas"},
		{InterpretReplica, `return 1.5`, "returned 1.5 replicas"},
		{InterpretReplica, `return 0/0`, "returned NaN replicas"},
		{InterpretReplica, `return 2^31`, "returned 2147483648 replicas"},
		{InterpretReplica, `return 1, "cpu"`, "requirements is not valid"},
		{InterpretReplica, `return 1, {resourceRequests = {cpu = "1"}}`, `unknown field "resourceRequests"`},
		{InterpretReplica, `return 1, {resourceRequest = {cpu = "lots"}}`, "requirements.resourceRequest.cpu is not a quantity"},
		{InterpretReplica, `return 1, {resourceRequest = {cpu = -1}}`, "is not a quantity"},
		{InterpretReplica, `return 1, {resourceRequest = {cpu = "1e-999999999"}}`, "is not a quantity"},
		{InterpretReplica, `return kube.getResourceQuantity("1e999999999")`, "argument 1 is not a quantity"},
		{InterpretReplica, `return 1, kube.accuratePodRequirements({spec = {containers = {{resources = {limits = {cpu = "1e-999999999"}}}}}})`,
			"template.spec.containers.1.resources.limits.cpu is not a quantity"},
		{InterpretReplica, `return 1, kube.accuratePodRequirements({spec = {containers = "app"}})`, "template.spec is not valid"},
		{InterpretComponent, `return {name = "a"}`, "returned a map, not a list"},
		{InterpretComponent, `return {{name = "a", replicas = -1}}`, "components.1.replicas is negative"},
		{InterpretComponent, `return {{name = "a", replicas = 0.5}}`, "components.1 is not valid"},
		{InterpretComponent, `return {{name = "a"}, {name = "a"}}`, "components.2 needs a name of its own"},
		{InterpretComponent, `local t = {} for i = 1, 257 do t[i] = {name = "c" .. i} end return t`, "returned 257 components"},
		{InterpretDependency, `return nil`, "returned nil, not a list"},
		{InterpretDependency, `return {{kind = "Secret", name = "a"}}`, "needs an apiVersion"},
		{InterpretDependency, `return {{apiVersion = "v1", kind = "Secret"}}`, "needs a name or a labelSelector"},
		{InterpretDependency, `return {{apiVersion = "v1", kind = "Secret", labelSelector = {matchLabels = {["a b"] = "c"}}}}`, "bad labelSelector"},
		{InterpretDependency, `local t = {} for i = 1, 1025 do t[i] = {apiVersion = "v1", kind = "Secret", name = "s" .. i} end return t`, "returned 1025 dependencies"},
		{ReviseReplica, `return n`, "returned a number, not the object"},
		{ReviseReplica, `obj.metadata.name = "x" return obj`, "changed the object's metadata.name"},
		{ReviseReplica, `obj.metadata.namespace = nil return obj`, "changed the object's metadata.namespace"},
		{Retain, `obj.kind = "Secret" return obj`, "changed the object's kind"},
		{Retain, `return {}`, "changed the object's apiVersion"},
		{Retain, `obj.metadata.labels = {a = 1} return obj`, "labels is not a map of strings"},
		{AggregateStatus, `obj.status = "fine" return obj`, "object.status is not a map"},
		{InterpretStatus, `return {1}`, "returned a list, not the status"},
		{InterpretStatus, `return {a = {b = 1/0}}`, "status.a.b is not a finite number"},
		{InterpretStatus, `return {a = print}`, "status.a is a function"},
		{InterpretStatus, `return {a = "\255"}`, "not UTF-8"},
		{InterpretStatus, `return {a = {1, b = 2}}`, "status.a is neither a list nor a map"},
		{InterpretStatus, `return {a = {1, nil, 3}}`, "status.a is a list that lacks item 2"},
		{InterpretStatus, `local t = {} t.t = t return t`, "status contains itself"},
	} {
		t.Run(tc.body, func(t *testing.T) {
			wantError(t, invoke(compileFunction(t, tc.op, tc.body), tc.op, widget(t, "{}")), 2, tc.message)
		})
	}
}

func TestBadResultIsLaidAtItsReturn(t *testing.T) {
	set := compileFunction(t, InterpretHealth, "local function helper() return 1 end\nif obj.spec.early then\nreturn helper()\nend")
	wantError(t, invoke(set, InterpretHealth, widget(t, "{early: true}")), 4, "returned a number")
	wantError(t, invoke(set, InterpretHealth, widget(t, "{}")), 6, "returned nil")
}

func TestSecretsAreNotQuoted(t *testing.T) {
	secret := &unstructured.Unstructured{Object: parseYAML[map[string]any](t, `{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {key: aHVudGVyMg}}`)}
	for _, body := range []string{`error(obj.data.key)`, `return obj.none[obj.data.key]`, `return {[obj.data.key] = print}`} {
		err := invoke(compileFunction(t, InterpretStatus, body), InterpretStatus, secret)
		if e := wantError(t, err, 2, "withheld"); strings.Contains(e.Error(), "aHVudGVyMg") {
			t.Errorf("%s: %v", body, err)
		}
	}
}

func jsonValues(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{
		rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.String().AsAny(), rapid.Int64().AsAny(), rapid.Float64Range(0.1, 0.9).AsAny(),
	}
	if depth > 0 {
		inner := jsonValues(depth - 1)
		kinds = append(kinds, rapid.SliceOfN(inner, 0, 4).AsAny(), rapid.MapOfN(rapid.String(), inner, 0, 4).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func TestWhatIsNotTouchedStaysAsItWas(t *testing.T) {
	set, obj := compileFunction(t, ReviseReplica, "obj.spec.replicas = n return obj"), widget(t, "{}")
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(jsonValues(3), 0, 8).Draw(t, "values")
		obj.Object["spec"] = map[string]any{"values": values}
		before := obj.DeepCopy()
		got, err := set.Revise(obj, 3)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(map[string]any{"values": values, "replicas": int64(3)}, got.Object["spec"]); diff != "" {
			t.Error(diff)
		}
		if diff := cmp.Diff(before, obj); diff != "" {
			t.Errorf("the input changed: %s", diff)
		}
	})
}

func TestResults(t *testing.T) {
	obj := widget(t, `{list: [], map: {}, one: [1], big: 9007199254740993, template: {spec: {
		priorityClassName: high, nodeSelector: {disk: ssd}, serviceAccountName: web, newField: 1,
		containers: [{resources: {limits: {cpu: 1}}}, {resources: {requests: {cpu: 500m}}}]}}}`)
	for body, want := range map[string]string{
		`return {a = obj.spec.list, b = obj.spec.map, c = {}}`:                                                                      `{a: [], b: {}}`,
		`table.remove(obj.spec.one) return {a = obj.spec.one}`:                                                                      `{a: []}`,
		`local s = obj.spec s.list, s.map, s.one, s.template = {}, {} return s`:                                                     `{list: [], map: {}, big: 9007199254740993}`,
		`return {a = obj.spec.big, b = 6 / 2, c = 1 / 2}`:                                                                           `{a: 9007199254740993, b: 3, c: 0.5}`,
		`return {a = kube.resourceAdd("1Gi", nil, "512Mi"), b = kube.getResourceQuantity("250m"), c = kube.getResourceQuantity(2)}`: `{a: 1536Mi, b: 0.25, c: 2}`,
		`return kube.accuratePodRequirements(obj.spec.template)`:                                                                    `{resourceRequest: {cpu: 1500m}, nodeClaim: {nodeSelector: {disk: ssd}}, priorityClassName: high}`,
		`return kube.getPodDependencies(obj.spec.template)[1]`:                                                                      `{apiVersion: v1, kind: ServiceAccount, namespace: default, name: web}`,
		`local t = {} for k in pairs(obj) do t[#t + 1] = k end return {keys = t}`:                                                   `{keys: [apiVersion, kind, metadata, spec]}`,
		`return {a = os.date("%Y-%m-%dT%H:%M:%SZ", 86400), b = tostring(obj)}`:                                                      `{a: "1970-01-02T00:00:00Z", b: table}`,
	} {
		got, err := compileFunction(t, InterpretStatus, body).ReflectStatus(obj)
		if diff := cmp.Diff(parseYAML[map[string]any](t, want), got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", body, err, diff)
		}
	}
}

func TestClockAloneChangesNoStatus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		set := compileFunction(t, AggregateStatus, `obj.status = {conditions = {{status = items[1].health, at = os.date("!%X")}}} return obj`)
		aggregate := func(obj *unstructured.Unstructured, health Health) *unstructured.Unstructured {
			time.Sleep(time.Minute)
			out, err := set.AggregateStatus(obj, []StatusItem{{ClusterName: "a", Health: health}})
			if err != nil {
				t.Fatal(err)
			}
			return out
		}
		first := aggregate(widget(t, "{}"), Healthy)
		if diff := cmp.Diff(first, aggregate(first, Healthy)); diff != "" {
			t.Errorf("the status changed at rest: %s", diff)
		}
		want := parseYAML[map[string]any](t, `{conditions: [{status: Unhealthy, at: "00:03:00"}]}`)
		if diff := cmp.Diff(want, aggregate(first, Unhealthy).Object["status"]); diff != "" {
			t.Error(diff)
		}
	})
}

func TestCallsShareNothing(t *testing.T) {
	set := compileFunction(t, InterpretHealth, `
		local clean = not (seen or kube.seen or string.seen or ("").seen or obj.seen) and math.floor and pairs
		seen, kube.seen, string.seen, obj.seen, math.floor, pairs = true, true, true, true, nil, nil
		return clean ~= nil and clean ~= false`)
	obj := widget(t, "{}")
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			for range 50 {
				if clean, err := set.Healthy(obj); !clean || err != nil {
					t.Errorf("a call saw what another left: %v", err)
				}
			}
		})
	}
	calls.Wait()
}

func BenchmarkHealthy(b *testing.B) {
	set := compileFunction(b, InterpretHealth, `for _, c in ipairs(obj.spec.items) do if c.name == "c9" then return true end end`)
	var items []string
	for i := range 10 {
		items = append(items, fmt.Sprintf("{name: c%d, a: 1, b: 2, c: 3, d: 4}", i))
	}
	obj := widget(b, "{items: ["+strings.Join(items, ",")+"]}")
	for b.Loop() {
		if _, err := set.Healthy(obj); err != nil {
			b.Fatal(err)
		}
	}
}
