package source

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestStatesOfAnObjectShareWhatIsUnchanged(t *testing.T) {
	spec := map[string]any{"replicas": int64(2)}
	last := &unstructured.Unstructured{Object: map[string]any{"spec": spec, "status": map[string]any{"ready": int64(1)}, "gone": nil}}
	next := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"replicas": int64(2)}, "status": map[string]any{"ready": int64(2)}}}
	want := next.DeepCopy()

	shareContent(next, nil)
	shareContent(next, last)
	if diff := cmp.Diff(want, next); diff != "" {
		t.Errorf("the object has changed (-want +got):\n%s", diff)
	}
	spec["shared"] = true
	if shared, _, _ := unstructured.NestedBool(next.Object, "spec", "shared"); !shared {
		t.Error("the spec is held twice")
	}
}
