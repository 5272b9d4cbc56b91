package selection

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	text = strings.ReplaceAll(text, "DEPLOYMENT", "apiVersion: apps/v1, kind: Deployment")
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestObjects(t *testing.T) {
	web := &metav1.ObjectMeta{Namespace: "shop", Name: "web", Labels: map[string]string{"tier": "front"}}
	for _, c := range []struct {
		namespace, selectors string
		want                 Specificity
	}{
		{"shop", "[]", None},
		{"shop", "[{DEPLOYMENT}]", ByKind},
		{"other", "[{DEPLOYMENT}]", None},
		{"", "[{DEPLOYMENT}]", ByKind},
		{"", "[{DEPLOYMENT, namespace: shop}]", ByKind},
		{"", "[{DEPLOYMENT, namespace: other}]", None},
		{"shop", "[{apiVersion: apps/v2, kind: Deployment}]", None},
		{"shop", "[{apiVersion: apps/v1, kind: deployment}]", None},
		{"shop", "[{DEPLOYMENT, labelSelector: {}}]", ByKind},
		{"shop", "[{DEPLOYMENT, labelSelector: {matchLabels: {tier: front}}}]", ByLabels},
		{"shop", "[{DEPLOYMENT, labelSelector: {matchLabels: {tier: back}}}]", None},
		{"shop", "[{DEPLOYMENT, name: db}]", None},
		{"shop", "[{DEPLOYMENT, name: web}, {DEPLOYMENT}]", ByName},
	} {
		selector, err := Objects(c.namespace, parse[[]v1alpha1.ResourceSelector](t, c.selectors))
		if got := selector.Match(appsv1.SchemeGroupVersion.WithKind("Deployment"), web); err != nil || got != c.want {
			t.Errorf("%s in %q: got %d and %v, want %d", c.selectors, c.namespace, got, err, c.want)
		}
	}
}

// Admission checks rights in the namespace alone, which would not do for such an object.
func TestANamespaceKeepsClusterScopedObjectsOut(t *testing.T) {
	for namespace, text := range map[string]string{"shop": "[{DEPLOYMENT}]", "": "[{DEPLOYMENT, namespace: shop}]"} {
		selector, err := Objects(namespace, parse[[]v1alpha1.ResourceSelector](t, text))
		if got := selector.Match(appsv1.SchemeGroupVersion.WithKind("Deployment"), &metav1.ObjectMeta{Name: "shop"}); err != nil || got != None {
			t.Errorf("%s: got %d and %v", text, got, err)
		}
	}
}

func TestBadSelectorsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[{DEPLOYMENT}, {DEPLOYMENT, namespace: other}]":                              "resourceSelectors[1].namespace",
		"[{apiVersion: a/b/c, kind: K}]":                                              "resourceSelectors[0].apiVersion",
		"[{DEPLOYMENT, labelSelector: {matchExpressions: [{key: k, operator: In}]}}]": "resourceSelectors[0].labelSelector",
	} {
		if _, err := Objects("shop", parse[[]v1alpha1.ResourceSelector](t, text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestClusters(t *testing.T) {
	for text, want := range map[string]bool{
		"{}":                                     true,
		"{clusterNames: [rome, paris]}":          true,
		"{clusterNames: [rome]}":                 false,
		"{regions: [eu]}":                        true,
		"{clusterNames: [paris], regions: [us]}": false,
		"{clusterSelector: {matchLabels: {env: prod}}}":   true,
		"{clusterSelector: {matchLabels: {env: canary}}}": false,
	} {
		selector, err := Clusters(parse[v1alpha1.ClusterMatch](t, text))
		if got := selector.Matches("paris", "eu", map[string]string{"env": "prod"}); err != nil || got != want {
			t.Errorf("%s: got %t and %v", text, got, err)
		}
	}
}
