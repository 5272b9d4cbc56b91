package adopt

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/render"
)

// workloadOf returns a GlobalWorkload that gives a Deployment's pod template, to the letter.
func workloadOf(deployment *unstructured.Unstructured, rules v1alpha1.Placement, replicas int32) (*unstructured.Unstructured, error) {
	workload := newObject(fleet.WorkloadRef(deployment.GetNamespace(), deployment.GetName()))
	spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&v1alpha1.GlobalWorkloadSpec{Replicas: &replicas, Placement: rules})
	if err != nil {
		return nil, err
	}
	workload.Object["spec"] = spec
	return withTemplate(workload, deployment)
}

// withTemplate returns a GlobalWorkload with a Deployment's pod template in place of its own.
func withTemplate(workload, deployment *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	template, _, err := unstructured.NestedMap(deployment.Object, "spec", "template")
	if err != nil {
		return nil, err
	}
	workload = workload.DeepCopy()
	unstructured.RemoveNestedField(workload.Object, "spec", "image")
	unstructured.RemoveNestedField(workload.Object, "spec", "resources")
	return workload, unstructured.SetNestedMap(workload.Object, template, "spec", "template")
}

// inShortForm returns a GlobalWorkload with the image and requests of a
// Deployment's first container. Whether that is all of its template is for the caller to find out.
func inShortForm(workload, deployment *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	fields, _, err := unstructured.NestedMap(deployment.Object, "spec", "template")
	if err != nil {
		return nil, err
	}
	var template corev1.PodTemplateSpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &template); err != nil {
		return nil, err
	}
	container := template.Spec.Containers[0]
	workload = workload.DeepCopy()
	unstructured.RemoveNestedField(workload.Object, "spec", "resources")
	for name, quantity := range container.Resources.Requests {
		if err := unstructured.SetNestedField(workload.Object, quantity.String(), "spec", "resources", string(name)); err != nil {
			return nil, err
		}
	}
	return workload, unstructured.SetNestedField(workload.Object, container.Image, "spec", "image")
}

// deploymentOf returns the Deployment that the manager makes of a GlobalWorkload, without a replica count.
func deploymentOf(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	_, deployment, err := render.ReadWorkload(object)
	return deployment, err
}
