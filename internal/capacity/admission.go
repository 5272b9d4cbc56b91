package capacity

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// RuntimeClass is what the ledger keeps of one: what it adds to a pod.
type RuntimeClass struct {
	Identity
	Overhead     corev1.ResourceList `json:"overhead,omitempty"`
	NodeSelector map[string]string   `json:"nodeSelector,omitempty"`
	Tolerations  []corev1.Toleration `json:"tolerations,omitempty"`
}

// TrimRuntimeClass reduces a RuntimeClass to what the ledger keeps.
func TrimRuntimeClass(c *nodev1.RuntimeClass) RuntimeClass {
	kept := RuntimeClass{Identity: Identity{Name: c.Name}}
	if c.Overhead != nil {
		kept.Overhead = c.Overhead.PodFixed
	}
	if c.Scheduling != nil {
		kept.NodeSelector, kept.Tolerations = c.Scheduling.NodeSelector, c.Scheduling.Tolerations
	}
	return kept
}

// admit returns a shape as this member's API server would complete it.
func (t *Table) admit(namespace string, shape *Shape) *Shape {
	stated := shape.requirements.Stated
	if _, governed := t.governed[namespace]; stated == nil || !governed && stated.RuntimeClassName == "" {
		return shape
	}
	if at, found := t.RuntimeClasses.find(Identity{Name: stated.RuntimeClassName}); found {
		class, r := t.RuntimeClasses.items[""][at], shape.requirements
		r.Stated, r.Tolerations = new(*stated), slices.Concat(r.Tolerations, class.Tolerations)
		r.Stated.Overhead, r.NodeSelector = class.Overhead, withDefaults(r.NodeSelector, class.NodeSelector)
		shape = NewShape(r)
	}
	if ranges := t.LimitRanges.items[namespace]; len(ranges) > 0 {
		shape = new(*shape)
		shape.create(ranges)
	}
	return shape
}

// podOf makes a pod of what a template states, with the defaults that an API server adds, in their order.
func podOf(stated *v1alpha1.StatedResources, ranges []LimitRange) *corev1.Pod {
	complete := func(all []v1alpha1.ContainerResources) []corev1.Container {
		containers := make([]corev1.Container, len(all))
		for i, c := range all {
			r := corev1.ResourceRequirements{Requests: withDefaults(c.Requests, c.Limits), Limits: c.Limits}
			for _, limitRange := range ranges {
				for _, item := range slices.Backward(limitRange.Limits) {
					if item.Type == corev1.LimitTypeContainer {
						r.Requests, r.Limits = withDefaults(r.Requests, item.DefaultRequest), withDefaults(r.Limits, item.Default)
					}
				}
			}
			if containers[i].Resources = r; c.Sidecar {
				containers[i].RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
			}
		}
		return containers
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Containers: complete(stated.Containers), InitContainers: complete(stated.InitContainers), Overhead: stated.Overhead,
	}}
	if len(stated.Requests)+len(stated.Limits) > 0 {
		pod.Spec.Resources = podLevel(pod, stated)
	}
	return pod
}

// podLevel completes pod-level resources from the containers'.
func podLevel(pod *corev1.Pod, stated *v1alpha1.StatedResources) *corev1.ResourceRequirements {
	requests := resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{})
	maps.DeleteFunc(requests, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return name != corev1.ResourceCPU && name != corev1.ResourceMemory
	})
	r := &corev1.ResourceRequirements{Requests: withDefaults(withDefaults(stated.Requests, requests), stated.Limits), Limits: stated.Limits}
	for name, limit := range resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{}) {
		if request := r.Requests[name]; request.Cmp(limit) > 0 && !omitted(pod, name, limitsOf) {
			r.Limits = withDefaults(r.Limits, corev1.ResourceList{name: request})
		}
	}
	return r
}

func requestsOf(r corev1.ResourceRequirements) corev1.ResourceList { return r.Requests }
func limitsOf(r corev1.ResourceRequirements) corev1.ResourceList   { return r.Limits }

// omitted reports whether any of a pod's containers leaves a resource out of its requests or its limits.
func omitted(pod *corev1.Pod, name corev1.ResourceName, side func(corev1.ResourceRequirements) corev1.ResourceList) bool {
	for c := range containersOf(&pod.Spec) {
		if !has(side(c.Resources), name) {
			return true
		}
	}
	return false
}

func has(list corev1.ResourceList, name corev1.ResourceName) bool {
	_, set := list[name]
	return set
}

// withDefaults changes neither of its arguments, and may return one.
func withDefaults[M ~map[K]V, K comparable, V any](stated, defaults M) M {
	if len(defaults) == 0 {
		return stated
	}
	all := maps.Clone(defaults)
	maps.Copy(all, stated)
	return all
}
