package interpreter

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

type pod struct{ plain }

// Manifest undoes admission, which does far more to a pod than to a template.
func (pod) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	author, err := authorshipOf(source)
	if err != nil {
		return nil, err
	}
	manifest := portable(source)
	// A member works out the first three from its own classes, and refuses other values.
	dropKeys(manifest.Object, "spec", "priority", "preemptionPolicy", "overhead", "ephemeralContainers")
	spec := objectAt(manifest.Object, "spec")
	if !author.byUser("spec", "nodeName") {
		delete(spec, "nodeName")
	}
	if author.byHub("spec", "priorityClassName") {
		delete(spec, "priorityClassName")
	}
	// Binding a pod to a node gives it these labels of the node's.
	for _, label := range []string{corev1.LabelTopologyRegion, corev1.LabelTopologyZone} {
		if author.byHub("metadata", "labels", label) {
			dropLabels(manifest, label)
		}
	}
	dropItems(spec, "imagePullSecrets", func(secret map[string]any) bool {
		return author.byHub("spec", "imagePullSecrets", keyed(secret, "name"))
	})
	dropItems(spec, "tolerations", isDefaultToleration)
	dropTokenVolume(spec, author)
	walk(spec, dropMergedLabelKeys)
	return manifest, nil
}

// isDefaultToleration goes by value, since the list has one manager for all its items.
func isDefaultToleration(toleration map[string]any) bool {
	return slices.ContainsFunc([]string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable}, func(key string) bool {
		return reflect.DeepEqual(toleration, map[string]any{"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": int64(300)})
	})
}

func dropTokenVolume(spec map[string]any, author authorship) {
	injected := func(item map[string]any) bool {
		return strings.HasPrefix(at[string](item, "name"), "kube-api-access-") && !author.byUser("spec", "volumes", keyed(item, "name"))
	}
	dropItems(spec, "volumes", injected)
	for _, container := range slices.Concat(itemsAt(spec, "initContainers"), itemsAt(spec, "containers")) {
		dropItems(container, "volumeMounts", injected)
	}
}

// dropMergedLabelKeys removes from an affinity term or a spread constraint the
// keys that the hub has merged into its selector. A member would merge them
// again, and then refuse the pod for naming them twice.
func dropMergedLabelKeys(term map[string]any) {
	merged := func(key any) bool {
		return slices.ContainsFunc(itemsAt(term, "labelSelector", "matchExpressions"), func(e map[string]any) bool { return e["key"] == key })
	}
	for _, name := range []string{"matchLabelKeys", "mismatchLabelKeys"} {
		if slices.ContainsFunc(at[[]any](term, name), merged) {
			delete(term, name)
		}
	}
}

func (pod) Needs(manifest *unstructured.Unstructured) (Needs, error) {
	spec, err := read[corev1.PodSpec](manifest.Object, "spec")
	template := corev1.PodTemplateSpec{Spec: spec}
	template.Labels = manifest.GetLabels()
	needs := podNeeds(manifest, Indivisible, 1, &template)
	needs.Stateful, needs.Once = true, runsOnce(spec.RestartPolicy)
	return needs, err
}

func runsOnce(policy corev1.RestartPolicy) bool {
	return policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure
}

func (pod) Dependencies(manifest *unstructured.Unstructured) ([]Dependency, error) {
	return podDependencies(manifest, "spec")
}
