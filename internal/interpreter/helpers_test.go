package interpreter

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
)

// tester is a plain test or a property's.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

var (
	noon = metav1.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

	isReady     = conditions.Ready(v1alpha1.ReasonAvailable, "all is well")
	isFinished  = conditions.Ready(v1alpha1.ReasonFinished, "it ran")
	isUnderWay  = conditions.Reconciling(v1alpha1.ReasonProgressing, "under way")
	isHalted    = conditions.Stalled(v1alpha1.ReasonRolloutHalted, "halted")
	hasFailed   = conditions.Stalled(v1alpha1.ReasonFailed, "it failed")
	wontRollOut = conditions.Stalled(string(v1alpha1.CopyFailed), "bad image")
)

var apiVersions = map[string]string{
	"Deployment": "apps/v1", "StatefulSet": "apps/v1", "ReplicaSet": "apps/v1", "DaemonSet": "apps/v1",
	"Job": "batch/v1", "CronJob": "batch/v1", "Ingress": "networking.k8s.io/v1", "PodDisruptionBudget": "policy/v1",
	"ClusterRole": "rbac.authorization.k8s.io/v1", "CustomResourceDefinition": "apiextensions.k8s.io/v1",
	"HorizontalPodAutoscaler": "autoscaling/v2", "Widget": "example.com/v1",
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func same[T any](t tester, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t tester, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one that says %q", err, text)
	}
}

// fields reads the inside of a YAML flow mapping.
func fields(t tester, text string) map[string]any {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte("{" + strings.ReplaceAll(text, "\t", " ") + "}"))
	must(t, err)
	var out map[string]any
	must(t, utiljson.Unmarshal(data, &out))
	return out
}

// object returns an object named shop/web.
func object(t tester, kind, text string) *unstructured.Unstructured {
	t.Helper()
	o := &unstructured.Unstructured{Object: fields(t, text)}
	o.SetAPIVersion("v1")
	if version, ok := apiVersions[kind]; ok {
		o.SetAPIVersion(version)
	}
	o.SetKind(kind)
	o.SetNamespace("shop")
	o.SetName("web")
	return o
}

func interpreterOf(o *unstructured.Unstructured) Interpreter {
	return For(o.GroupVersionKind(), Custom{})
}

func observe(t tester, in Interpreter, live *unstructured.Unstructured) Observation {
	t.Helper()
	data, err := json.Marshal(live.Object)
	must(t, err)
	o, err := in.Observe(data)
	must(t, err)
	return o
}

// aggregate returns the source with its new status, having checked that a later
// look at the same fleet leaves that alone.
func aggregate(t tester, in Interpreter, source *unstructured.Unstructured, fleet Fleet) *unstructured.Unstructured {
	t.Helper()
	if fleet.Now.IsZero() {
		fleet.Now = noon
	}
	before := source.DeepCopy()
	status, err := in.Aggregate(source, fleet)
	must(t, err)
	same(t, "the source after Aggregate", before.Object, source.Object)
	if status != nil {
		before.Object["status"] = status
	}
	fleet.Now.Time = fleet.Now.Add(time.Hour)
	again, err := in.Aggregate(before, fleet)
	must(t, err)
	if again != nil {
		same(t, "the status an hour later", status, again)
	}
	return before
}

// brief returns a status with its conditions as one line, for tables to compare.
func brief(o *unstructured.Unstructured) map[string]any {
	status := objectAt(o.DeepCopy().Object, "status")
	var words []string
	for _, c := range itemsAt(status, "conditions") {
		words = append(words, at[string](c, "type")+"="+at[string](c, "status"))
	}
	if words != nil {
		status["conditions"] = strings.Join(words, " ")
	}
	return status
}

// member is a copy in a table. It is current and answers unless it says otherwise.
type member struct {
	share         int32
	stale, silent bool
	// live is empty for a copy that has not been seen.
	live string
}

func copiesOf(t tester, in Interpreter, kind string, members []member) []Copy {
	t.Helper()
	var copies []Copy
	for i, m := range members {
		c := Copy{Cluster: string(rune('a' + i)), Share: m.share, Current: !m.stale, Silent: m.silent}
		if m.live != "" {
			c.Observation = observe(t, in, object(t, kind, m.live))
		}
		copies = append(copies, c)
	}
	return copies
}

type aggregateCase struct {
	name, kind, source string
	members            []member
	duplicate          bool
	readiness          []metav1.Condition
	// want is the brief status.
	want string
}

func (c aggregateCase) check(t tester, custom Custom) {
	t.Helper()
	source := object(t, c.kind, c.source)
	in := For(source.GroupVersionKind(), custom)
	got := brief(aggregate(t, in, source, Fleet{Copies: copiesOf(t, in, c.kind, c.members), Duplicate: c.duplicate, Readiness: c.readiness}))
	if got == nil {
		got = map[string]any{}
	}
	same(t, "status", fields(t, c.want), got)
}
