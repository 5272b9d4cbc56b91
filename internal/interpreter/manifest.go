package interpreter

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// hubMarks are labels and annotations that record who manages an object on the
// hub. The same tool in a member would take a copy that bore them for its own,
// and prune it. Labels under app.kubernetes.io stay, since people select by them.
var hubMarks = []string{
	corev1.LastAppliedConfigAnnotation,
	"deployment.kubernetes.io/revision",
	"applyset.kubernetes.io/part-of",
	"config.k8s.io/owning-inventory",
	"meta.helm.sh/release-name",
	"meta.helm.sh/release-namespace",
	"argocd.argoproj.io/installation-id",
	"argocd.argoproj.io/instance",
	"argocd.argoproj.io/tracking-id",
	"helm.toolkit.fluxcd.io/name",
	"helm.toolkit.fluxcd.io/namespace",
	"kustomize.toolkit.fluxcd.io/name",
	"kustomize.toolkit.fluxcd.io/namespace",
}

// portable returns a copy of a hub object without what no kind takes to a member.
func portable(source *unstructured.Unstructured) *unstructured.Unstructured {
	manifest := &unstructured.Unstructured{Object: map[string]any{}}
	for name, value := range source.Object {
		if name != "metadata" && name != "status" {
			manifest.Object[name] = runtime.DeepCopyJSONValue(value)
		}
	}
	// In a custom kind a null can have a meaning, as among a Helm release's values.
	builtIn := scheme.Scheme.Recognizes(source.GroupVersionKind())
	walk(manifest.Object, func(fields map[string]any) {
		maps.DeleteFunc(fields, func(name string, value any) bool {
			return value == nil && (builtIn || name == "creationTimestamp")
		})
	})
	manifest.SetName(source.GetName())
	manifest.SetNamespace(source.GetNamespace())
	manifest.SetLabels(withoutHubMarks(source.GetLabels()))
	manifest.SetAnnotations(withoutHubMarks(source.GetAnnotations()))
	return manifest
}

func withoutHubMarks(marks map[string]string) map[string]string {
	maps.DeleteFunc(marks, func(key, _ string) bool {
		return strings.HasPrefix(key, "atoll.io/") || slices.Contains(hubMarks, key)
	})
	if len(marks) == 0 {
		return nil
	}
	return marks
}

// annotated reports whether an object has any of some annotations.
func annotated(object *unstructured.Unstructured, keys ...string) bool {
	annotations := objectAt(object.Object, "metadata", "annotations")
	return slices.ContainsFunc(keys, func(key string) bool { return annotations[key] != nil })
}

func dropLabels(manifest *unstructured.Unstructured, keys ...string) {
	dropKeys(objectAt(manifest.Object, "metadata"), "labels", keys...)
}

func dropAnnotations(manifest *unstructured.Unstructured, keys ...string) {
	dropKeys(objectAt(manifest.Object, "metadata"), "annotations", keys...)
}

// hubManagers are field managers that do not speak for a user. The last stands
// for whatever an object held when the API server began to keep track of it.
var hubManagers = []string{"kube-controller-manager", "kube-scheduler", "before-first-apply"}

// authorship tells the fields that users wrote from those that the hub filled
// in. The API server records managers before admission and allocation run, so
// what those add has none.
type authorship struct{ written *fieldpath.Set }

func authorshipOf(source *unstructured.Unstructured) (authorship, error) {
	written := fieldpath.NewSet()
	for _, entry := range source.GetManagedFields() {
		if entry.FieldsV1 == nil || entry.Subresource == "status" || slices.Contains(hubManagers, entry.Manager) {
			continue
		}
		fields := fieldpath.NewSet()
		if err := fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())); err != nil {
			return authorship{}, fmt.Errorf("reading the fields managed by %s: %w", entry.Manager, err)
		}
		written = written.Union(fields)
	}
	return authorship{written}, nil
}

// byUser reports whether a user is known to have written a field. A path is made
// of field names, and of keys from keyed.
func (a authorship) byUser(path ...any) bool { return a.written.Has(fieldpath.MakePathOrDie(path...)) }

// byHub reports whether the hub is known to have filled in a field. Of an object
// whose managed fields were cleared, neither is known.
func (a authorship) byHub(path ...any) bool { return !a.written.Empty() && !a.byUser(path...) }

// keyed names an item of a list by the fields that are its key.
func keyed(item map[string]any, keys ...string) fieldpath.PathElement {
	var pairs []any
	for _, key := range keys {
		pairs = append(pairs, key, item[key])
	}
	return fieldpath.PathElement{Key: fieldpath.KeyByFields(pairs...)}
}
