package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/override"
)

var deployments = interpreter.For(appsv1.SchemeGroupVersion.WithKind("Deployment"), interpreter.Custom{})

func sharing(clusters ...v1alpha1.Assignment) *v1alpha1.ResourceBindingSpec {
	return &v1alpha1.ResourceBindingSpec{Clusters: clusters}
}

// Bindings and members store these hashes. If one changes, an upgrade rewrites every copy.
func TestHashesArePinned(t *testing.T) {
	manifest, err := NewManifest(&unstructured.Unstructured{Object: map[string]any{
		"kind": "Deployment", "apiVersion": "apps/v1",
		"metadata": map[string]any{"name": "web", "annotations": map[string]any{"note": "<é&>"}},
		"spec":     map[string]any{"minReadySeconds": int64(1<<53 + 1)},
	}})
	if want := "96d26ba3056ab996747a0fec"; err != nil || manifest.Revision != want {
		t.Errorf("revision %s, %v; want %s", manifest.Revision, err, want)
	}
	work, err := For(manifest, deployments, sharing(v1alpha1.Assignment{Name: "a", Replicas: 3}), override.Cluster{Name: "a"})
	if want := "b20e99e5cb5a1bffa67a1d0e"; err != nil || work.Digest != want {
		t.Fatalf("digest %s, %v; want %s", work.Digest, err, want)
	}
	for field, want := range map[string]int64{"replicas": 3, "minReadySeconds": 1<<53 + 1} {
		if got, _, _ := unstructured.NestedInt64(work.Object.Object, "spec", field); got != want {
			t.Errorf("%s is %d, want %d", field, got, want)
		}
	}
}

const web = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop},
  spec: {replicas: 0, template: {spec: {containers: [{name: main, image: nginx}]}}}}`

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func manifestOf(t *testing.T, object, rules string) Manifest {
	t.Helper()
	manifest, err := NewManifest(parse[*unstructured.Unstructured](t, object), parse[[]override.Rule](t, rules)...)
	if err != nil {
		t.Fatal(err)
	}
	return manifest
}

const inTheWest = `[{policy: {kind: OverridePolicy, name: west}, namespace: shop, index: 0, regions: [west], labels: {set: {tier: edge}}}]`

func TestWorks(t *testing.T) {
	plain, overridden := manifestOf(t, web, ""), manifestOf(t, web, inTheWest)
	shared := sharing(v1alpha1.Assignment{Name: "a", Replicas: 2, Leaving: 1})
	accompanied := shared.DeepCopy()
	accompanied.Companions = []v1alpha1.ObjectReference{reference("v1", "ConfigMap", "shop", "web"), reference("v1", "Secret", "shop", "tls")}
	digests := map[string]string{}
	for name, e := range map[string]struct {
		manifest     Manifest
		spec         *v1alpha1.ResourceBindingSpec
		region, want string
	}{
		"the share, and what is leaving": {plain, shared, "west", "3 map[] map[]"},
		"a whole object":                 {plain, &v1alpha1.ResourceBindingSpec{Whole: true, Clusters: shared.Clusters}, "west", "0 map[] map[]"},
		"an override":                    {overridden, shared, "west", "3 map[tier:edge] map[]"},
		"another cluster's override":     {overridden, shared, "east", "3 map[] map[]"},
		"companions":                     {plain, accompanied, "west", "3 map[] map[" + v1alpha1.CompanionsAnnotation + ":shop/web-configmap,shop/tls-secret]"},
	} {
		work, err := For(e.manifest, deployments, e.spec, override.Cluster{Name: "a", Region: e.region})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		replicas, _, _ := unstructured.NestedInt64(work.Object.Object, "spec", "replicas")
		if got := fmt.Sprint(replicas, work.Object.GetLabels(), work.Object.GetAnnotations()); got != e.want || len(work.Object.Object) != 4 {
			t.Errorf("%s: got %v, want %s", name, work.Object, e.want)
		}
		if content, seen := digests[work.Digest]; seen && content != e.want {
			t.Errorf("%s: has the digest of %s", name, content)
		}
		digests[work.Digest] = e.want
	}
	if len(digests) != 4 {
		t.Errorf("four different works have %d digests", len(digests))
	}
}

func TestARevisionCoversItsOverridesAndSurvivesStorage(t *testing.T) {
	manifest := manifestOf(t, web, inTheWest)
	if manifest.Revision == manifestOf(t, web, "").Revision || manifest.Revision == manifestOf(t, web, strings.Replace(inTheWest, "edge", "core", 1)).Revision {
		t.Error("an edit of the overrides makes no new revision")
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, manifest.JSON, "", "  "); err != nil {
		t.Fatal(err)
	}
	if read, err := ReadManifest(indented.Bytes()); err != nil || read.Revision != manifest.Revision {
		t.Errorf("read back as %s, %v; want %s", read.Revision, err, manifest.Revision)
	}
}

func TestAnObjectCannotBringOverridesOfItsOwn(t *testing.T) {
	_, err := NewManifest(parse[*unstructured.Unstructured](t, "{apiVersion: example.com/v1, kind: Widget, atoll.io/overrides: []}"))
	if err == nil || !strings.Contains(err.Error(), overridesKey) {
		t.Errorf("got %v", err)
	}
}

func TestAConcealedRevisionTellsNothingOfTheContent(t *testing.T) {
	revision := func(password, version, rules string) string {
		manifest := manifestOf(t, "{apiVersion: v1, kind: Secret, data: {password: "+password+"}}", rules)
		concealed, err := manifest.Concealed(version, parse[[]override.Rule](t, rules))
		if err != nil || !bytes.Equal(concealed.JSON, manifest.JSON) {
			t.Fatalf("got %s, %v", concealed.JSON, err)
		}
		return concealed.Revision
	}
	first := revision("YQ==", "uid/1", "")
	if want := "c1c519e1fce2dd31a105ef48"; first != want || revision("Yg==", "uid/1", "") != want {
		t.Errorf("got %s, want %s for any content", first, want)
	}
	if revision("YQ==", "uid/2", "") == first || revision("YQ==", "uid/1", inTheWest) == first {
		t.Error("an edit makes no new revision")
	}
}
