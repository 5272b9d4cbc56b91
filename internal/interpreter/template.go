package interpreter

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/interpreter/podspec"
)

// templated is a kind with a pod template at spec.template.
type templated struct{ plain }

func (templated) Dependencies(manifest *unstructured.Unstructured) ([]Dependency, error) {
	return podDependencies(manifest, "spec", "template", "spec")
}

func podDependencies(manifest *unstructured.Unstructured, specPath ...string) ([]Dependency, error) {
	spec, err := read[corev1.PodSpec](manifest.Object, specPath...)
	if err != nil {
		return nil, err
	}
	var dependencies []Dependency
	for _, ref := range podspec.Dependencies(&spec, manifest.GetNamespace()) {
		dependencies = append(dependencies, Dependency{ObjectReference: ref})
	}
	return dependencies, nil
}

// podNeeds is what some pods of one template need.
func podNeeds(manifest *unstructured.Unstructured, division Division, replicas int32, template *corev1.PodTemplateSpec) Needs {
	needs := Needs{
		Division:          division,
		Components:        []v1alpha1.Component{{Replicas: replicas, Requirements: capacity.RequirementsOf(manifest.GetNamespace(), template)}},
		PriorityClassName: template.Spec.PriorityClassName,
		// An ephemeral volume's claim ends with its pod, and so holds nothing that a move would lose.
		Stateful: slices.ContainsFunc(template.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil }),
	}
	if len(template.Labels) > 0 {
		needs.PodLabels = []map[string]string{template.Labels}
	}
	return needs
}
