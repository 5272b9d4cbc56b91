package render

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
