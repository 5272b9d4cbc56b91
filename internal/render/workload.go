package render

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// containerName is the name of the short form's one container.
const containerName = "main"

// ReadWorkload returns a GlobalWorkload's spec, and its Deployment without a replica count.
func ReadWorkload(object *unstructured.Unstructured) (spec v1alpha1.GlobalWorkloadSpec, deployment *unstructured.Unstructured, err error) {
	var workload v1alpha1.GlobalWorkload
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &workload); err != nil {
		return spec, nil, fmt.Errorf("spec: %w", err)
	}
	spec = workload.Spec
	spec.Replicas = new(ptr.Deref(spec.Replicas, 1))

	// The template is sent as it was written. A trip through Go types would add
	// empty fields, which Atoll would then own.
	template, _, err := unstructured.NestedMap(object.Object, "spec", "template")
	if spec.Template == nil {
		template, err = runtime.DefaultUnstructuredConverter.ToUnstructured(shortFormTemplate(spec.Image, shortFormResources(spec.Resources)))
	}
	if err != nil {
		return spec, nil, fmt.Errorf("spec.template: %w", err)
	}
	deployment, err = deploymentOf(object, template)
	return spec, deployment, err
}

// shortFormResources sets limits too where Kubernetes requires them to equal requests.
func shortFormResources(requests corev1.ResourceList) corev1.ResourceRequirements {
	resources := corev1.ResourceRequirements{Requests: requests, Limits: corev1.ResourceList{}}
	for name, quantity := range requests {
		if strings.Contains(string(name), "/") || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			resources.Limits[name] = quantity
		}
	}
	return resources
}

func shortFormTemplate(image string, resources corev1.ResourceRequirements) *corev1apply.PodTemplateSpecApplyConfiguration {
	container := corev1apply.Container().WithName(containerName).WithImage(image)
	if len(resources.Requests) > 0 {
		container.WithResources(corev1apply.ResourceRequirements().WithRequests(resources.Requests))
	}
	if len(resources.Limits) > 0 {
		container.Resources.WithLimits(resources.Limits)
	}
	return corev1apply.PodTemplateSpec().WithSpec(corev1apply.PodSpec().WithContainers(container))
}

func deploymentOf(workload *unstructured.Unstructured, template map[string]any) (*unstructured.Unstructured, error) {
	deployment := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"template": template}}}
	deployment.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("Deployment"))
	deployment.SetNamespace(workload.GetNamespace())
	deployment.SetName(workload.GetName())
	for _, labels := range [][]string{{"metadata", "labels"}, {"spec", "selector", "matchLabels"}, {"spec", "template", "metadata", "labels"}} {
		if err := unstructured.SetNestedField(deployment.Object, workload.GetName(), append(labels, v1alpha1.WorkloadLabel)...); err != nil {
			return nil, err
		}
	}
	return deployment, nil
}
