package suspension

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func parse[T any](t *testing.T, fields string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte("{"+fields+"}"), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func object(apiVersion, kind string) func(annotations, spec string) string {
	return func(annotations, spec string) string {
		return fmt.Sprintf("apiVersion: %s, kind: %s, metadata: {annotations: {%s}}, spec: {%s}", apiVersion, kind, annotations, spec)
	}
}

func TestEdits(t *testing.T) {
	const all = "scheduling: true, delivery: true"
	workload, policy, job := object("atoll.io/v1alpha1", "GlobalWorkload"), object("atoll.io/v1alpha1", "ClusterPropagationPolicy"), object("batch/v1", "Job")
	for name, e := range map[string]struct {
		edit                       func(*unstructured.Unstructured, v1alpha1.Suspend) (v1alpha1.Suspend, error)
		scope, before, after, says string
	}{
		"a workload": {Suspend, all, workload("", ""), workload("", "suspend: {"+all+"}"), "scheduling and delivery are suspended"},
		"one more member": {
			Suspend, "deliveryTo: [a, b]", policy("", "suspend: {deliveryTo: [b]}"), policy("", "suspend: {deliveryTo: [b, a]}"), "delivery to b, a is suspended",
		},
		"a kind whose spec.suspend is its own": {
			Suspend, "scheduling: true, deliveryTo: [a]", job("", "suspend: true"),
			job("atoll.io/hold: atoll suspend, atoll.io/hold-delivery: a", "suspend: true"), "scheduling and delivery to a are suspended",
		},
		"a hold stays its holder's": {Suspend, all, job("atoll.io/hold: kueue", ""), job("atoll.io/hold: kueue, atoll.io/hold-delivery: '*'", ""), "scheduling and delivery"},
		"all is resumed": {
			Resume, all, workload("atoll.io/hold: kueue, atoll.io/hold-delivery: 'not a name', other: x", "suspend: {scheduling: true, deliveryTo: [a]}"),
			workload("other: x", ""), "nothing is suspended",
		},
		"one member is resumed": {
			Resume, "deliveryTo: [a]", workload("atoll.io/hold-delivery: 'a,b'", "suspend: {scheduling: true, deliveryTo: [a]}"),
			workload("atoll.io/hold-delivery: b", "suspend: {scheduling: true}"), "scheduling and delivery to b are suspended",
		},
		"delivery is resumed":       {Resume, "delivery: true", policy("", "suspend: {"+all+"}"), policy("", "suspend: {scheduling: true}"), "scheduling is suspended"},
		"one of all is not":         {Resume, "deliveryTo: [a]", job("atoll.io/hold-delivery: '*'", ""), job("atoll.io/hold-delivery: '*'", ""), "edit the annotation"},
		"a kind that is not placed": {Suspend, all, object("atoll.io/v1alpha1", "OverridePolicy")("", ""), object("atoll.io/v1alpha1", "OverridePolicy")("", ""), "only a GlobalWorkload"},
	} {
		edited := parse[*unstructured.Unstructured](t, e.before)
		now, err := e.edit(edited, parse[v1alpha1.Suspend](t, e.scope))
		said := Describe(now)
		if err != nil {
			said = err.Error()
		}
		if diff := cmp.Diff(parse[*unstructured.Unstructured](t, e.after), edited); diff != "" || !strings.Contains(said, e.says) {
			t.Errorf("%s: it says %q (-want +got):\n%s", name, said, diff)
		}
	}
}

func TestOverlap(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"scheduling: true", "scheduling: true"}:  true,
		{"scheduling: true", "delivery: true"}:    false,
		{"delivery: true", "delivery: true"}:      true,
		{"delivery: true", "deliveryTo: [a]"}:     true,
		{"deliveryTo: [a, b]", "deliveryTo: [b]"}: true,
		{"deliveryTo: [a, b]", "deliveryTo: [c]"}: false,
		{"", "scheduling: true, delivery: true"}:  false,
	} {
		a, b := parse[v1alpha1.Suspend](t, pair[0]), parse[v1alpha1.Suspend](t, pair[1])
		if Overlap(a, b) != want || Overlap(b, a) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}
