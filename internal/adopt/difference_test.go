package adopt

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, kind, fields string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: v1, kind: %s, %s}", kind, fields), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestOnlyWhatDeliveryWouldChangeIsAConflict(t *testing.T) {
	for _, c := range []struct{ manifest, existing, path string }{
		{"data: {a: x}", "data: {a: x}", ""},
		{"data: {a: x}", "data: {a: z}", ".data.a"},
		{"data: {a: x}", "data: {a: x, b: ''}", ".data.b"},
		{"metadata: {annotations: {a: x}}", "metadata: {annotations: {a: z}}", ""},
		{"metadata: {labels: {a: x}}", "metadata: {labels: {b: x}}", ""},
		{"metadata: {labels: {a: x}}", "metadata: {labels: {a: z}}", ".metadata.labels.a"},
	} {
		if d, _ := conflict(parse(t, "ConfigMap", c.manifest), parse(t, "ConfigMap", c.existing)); d.path != c.path {
			t.Errorf("%s over %s conflicts at %q, want %q", c.manifest, c.existing, d.path, c.path)
		}
	}
}

func TestASecretsValuesAreNeverShown(t *testing.T) {
	secret := parse(t, "Secret", "metadata: {annotations: {original: c2VzYW1l}}, data: {key: c2VzYW1l}")
	var shown strings.Builder
	if err := (&plan{source: step{Unstructured: secret}}).print(&shown); err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(&shown, differences(secret, parse(t, "Secret", "data: {key: eA==}")))
	if text := shown.String(); strings.Contains(text, "c2VzYW1l") || !strings.Contains(text, "key: (withheld)") || !strings.Contains(text, ".data.key") {
		t.Errorf("got %s", text)
	}
}
