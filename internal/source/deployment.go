package source

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
)

// containerName is the name of the short form's one container.
const containerName = "main"

// workloadDemand reads a GlobalWorkload.
func workloadDemand(object *unstructured.Unstructured) *Demand {
	d := &Demand{Object: object, Source: referenceTo(object), Version: workloadVersion(object)}
	d.Target = v1alpha1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: object.GetNamespace(), Name: object.GetName()}
	valid := *d
	if d.Invalid = readWorkload(&valid); d.Invalid != nil {
		return d
	}
	return &valid
}

func workloadVersion(object *unstructured.Unstructured) string {
	return fmt.Sprintf("%s/%d", object.GetUID(), object.GetGeneration())
}

func readWorkload(d *Demand) error {
	var workload v1alpha1.GlobalWorkload
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object.Object, &workload); err != nil {
		return fmt.Errorf("spec: %w", err)
	}
	spec := workload.Spec
	d.Replicas, d.PriorityClassName = ptr.Deref(spec.Replicas, 1), spec.PriorityClassName

	// The template is sent as it was written. A trip through Go types would add
	// empty fields, which Atoll would then own.
	template, _, err := unstructured.NestedMap(d.Object.Object, "spec", "template")
	if spec.Template == nil {
		resources := shortFormResources(spec.Resources)
		spec.Template = &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Resources: resources}}}}
		template, err = runtime.DefaultUnstructuredConverter.ToUnstructured(shortFormTemplate(spec.Image, resources))
	}
	if err != nil {
		return fmt.Errorf("spec.template: %w", err)
	}
	d.Requirements = capacity.RequirementsOf(&spec.Template.Spec)
	if d.Rules, err = placement.Compile(spec.Placement); err != nil {
		return fmt.Errorf("spec.%w", err)
	}
	d.Manifest, err = deploymentOf(d.Target, template)
	return err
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

func deploymentOf(target v1alpha1.ObjectReference, template map[string]any) (render.Manifest, error) {
	deployment := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"template": template}}}
	deployment.SetGroupVersionKind(target.GroupVersionKind())
	deployment.SetNamespace(target.Namespace)
	deployment.SetName(target.Name)
	for _, labels := range [][]string{{"metadata", "labels"}, {"spec", "selector", "matchLabels"}, {"spec", "template", "metadata", "labels"}} {
		if err := unstructured.SetNestedField(deployment.Object, target.Name, append(labels, v1alpha1.WorkloadLabel)...); err != nil {
			return render.Manifest{}, err
		}
	}
	return render.NewManifest(deployment)
}
