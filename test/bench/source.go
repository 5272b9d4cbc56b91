package main

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	appsv1apply "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	metav1apply "k8s.io/client-go/applyconfigurations/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const image = "nginx:1.27"

// A source is a way to ask the hub for workloads.
type source interface {
	name() string
	// shared returns what a namespace needs once, before its workloads.
	shared() []object
	// workload returns the object that puts one replica in each member, as a Deployment of that name.
	workload(namespace, name string) object
}

// parseSources takes a list of sources' names, with commas between.
func parseSources(list string) (chosen []source, _ error) {
	all := []source{globalWorkloads{}, deployments{}}
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(all, func(s source) bool { return strings.EqualFold(s.name(), name) })
		if i < 0 || slices.Contains(chosen, all[i]) {
			return nil, fmt.Errorf("-sources takes %s, %s or both, once each, and not %q", all[0].name(), all[1].name(), list)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// An object is something to apply.
type object struct {
	resource schema.GroupVersionResource
	name     string
	// manifest is sent as JSON.
	manifest any
}

type globalWorkloads struct{}

func (globalWorkloads) name() string { return "GlobalWorkload" }

// shared is empty: a GlobalWorkload carries its own placement.
func (globalWorkloads) shared() []object { return nil }

func (globalWorkloads) workload(_, name string) object {
	return object{v1alpha1.GroupVersion.WithResource("globalworkloads"), name, v1alpha1.GlobalWorkload{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "GlobalWorkload"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.GlobalWorkloadSpec{Image: image, Resources: requests(), Replicas: new(int32(memberCount))},
	}}
}

// deployments are plain ones, which one policy in each namespace places.
type deployments struct {
	// hasty ones fail over with no grace.
	hasty bool
}

func (deployments) name() string { return "Deployment" }

func (d deployments) shared() []object {
	const name = "deployments"
	spec := v1alpha1.PropagationPolicySpec{ResourceSelectors: []v1alpha1.ResourceSelector{{APIVersion: "apps/v1", Kind: "Deployment"}}}
	if d.hasty {
		spec.Failover = &v1alpha1.Failover{Trigger: v1alpha1.Trigger{After: &metav1.Duration{}}}
	}
	return []object{{v1alpha1.GroupVersion.WithResource("propagationpolicies"), name, v1alpha1.PropagationPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "PropagationPolicy"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       spec,
	}}}
}

func (deployments) workload(namespace, name string) object {
	return deployment(namespace, name, memberCount)
}

// deployment returns what Atoll would deliver, less its stamp.
func deployment(namespace, name string, replicas int32) object {
	labels := map[string]string{"app": name}
	container := corev1apply.Container().WithName("main").WithImage(image).
		WithResources(corev1apply.ResourceRequirements().WithRequests(requests()))
	spec := appsv1apply.DeploymentSpec().WithReplicas(replicas).
		WithSelector(metav1apply.LabelSelector().WithMatchLabels(labels)).
		WithTemplate(corev1apply.PodTemplateSpec().WithLabels(labels).WithSpec(corev1apply.PodSpec().WithContainers(container)))
	return object{
		schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}, name,
		appsv1apply.Deployment(name, namespace).WithLabels(labels).WithSpec(spec),
	}
}

func requests() corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("16Mi")}
}
