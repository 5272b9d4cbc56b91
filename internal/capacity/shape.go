package capacity

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// maxAmount caps a quantity at a pebibyte's worth, so that sums cannot overflow.
const maxAmount = 1 << 50

// amount is some of a resource: thousandths for CPU, units for all else.
type amount struct {
	name  corev1.ResourceName
	value int64
}

// amounts returns the positive entries of a list, in the order of their names.
func amounts(list corev1.ResourceList) []amount {
	out := make([]amount, 0, len(list)+1)
	for name, q := range list {
		scale, limit := resource.Scale(0), int64(maxAmount)
		if name == corev1.ResourceCPU {
			scale, limit = resource.Milli, maxAmount/1000
		}
		if q.CmpInt64(limit) > 0 {
			out = append(out, amount{name, maxAmount})
		} else if q.Sign() > 0 {
			out = append(out, amount{name, q.ScaledValue(scale)})
		}
	}
	slices.SortFunc(out, func(a, b amount) int { return cmp.Compare(a.name, b.name) })
	return out
}

// podAmounts adds the slot that every pod takes on its node.
func podAmounts(requests corev1.ResourceList) []amount {
	return append(amounts(requests), amount{corev1.ResourcePods, 1})
}

func inBytes(name corev1.ResourceName) bool {
	return name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage ||
		strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func (a amount) quantity() resource.Quantity {
	switch {
	case a.name == corev1.ResourceCPU:
		return *resource.NewMilliQuantity(a.value, resource.DecimalSI)
	case inBytes(a.name):
		return *resource.NewQuantity(a.value, resource.BinarySI)
	}
	return *resource.NewQuantity(a.value, resource.DecimalSI)
}

func listOf(amounts []amount) corev1.ResourceList {
	list := make(corev1.ResourceList, len(amounts))
	for _, a := range amounts {
		list[a.name] = a.quantity()
	}
	return list
}

// covers reports whether have is at least want in every resource.
func covers(have, want []amount) bool {
	for _, w := range want {
		if !slices.ContainsFunc(have, func(h amount) bool { return h.name == w.name && h.value >= w.value }) {
			return false
		}
	}
	return true
}

// Shape is what one replica needs, made ready for counting.
type Shape struct {
	requirements v1alpha1.Requirements
	requests     []amount
	affinity     nodeaffinity.RequiredNodeAffinity
	constrained  bool
}

// NewShape compiles requirements.
func NewShape(r v1alpha1.Requirements) *Shape {
	affinity := &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: r.NodeAffinity}}
	return &Shape{
		requirements: r,
		requests:     podAmounts(r.Requests),
		affinity:     nodeaffinity.NewRequiredNodeAffinity(r.NodeSelector, affinity),
		constrained:  len(r.NodeSelector) > 0 || r.NodeAffinity != nil,
	}
}

// Requests returns what one replica requests, with its pod slot and without any member's defaults.
func (s *Shape) Requests() corev1.ResourceList { return listOf(s.requests) }

// Exceeds reports whether a replica of this shape might not fit where one of the other does.
func (s *Shape) Exceeds(other *Shape) bool {
	mine, theirs := s.requirements, other.requirements
	mine.Requests, theirs.Requests = nil, nil
	return !covers(other.requests, s.requests) || !equality.Semantic.DeepEqual(mine, theirs)
}

// Price returns the hourly cost of one replica, or nil when none is declared.
func (s *Shape) Price(cost *v1alpha1.Cost) *float64 {
	if cost == nil {
		return nil
	}
	total := 0.0
	for _, a := range s.requests {
		price, err := strconv.ParseFloat(string(cost.Hourly[a.name]), 64)
		if err != nil {
			continue // The schema admits only numbers, so this resource has no price.
		}
		switch {
		case a.name == corev1.ResourceCPU:
			price /= 1000
		case inBytes(a.name):
			price /= 1 << 30
		}
		total += price * float64(a.value)
	}
	return &total
}

// Price returns the hourly cost of some pods, or nil when none is declared.
func Price(all []Pods, cost *v1alpha1.Cost) *float64 {
	if cost == nil {
		return nil
	}
	total := 0.0
	for _, pods := range all {
		total += float64(pods.Count) * *pods.Shape.Price(cost)
	}
	return &total
}

// admits reports whether kube-scheduler would consider the node, room aside.
func (s *Shape) admits(n *node) bool {
	if !n.schedulable {
		return false
	}
	for i := range n.object.Spec.Taints {
		if !schedulinghelper.TolerationsTolerateTaint(logr.Discard(), s.requirements.Tolerations, &n.object.Spec.Taints[i], true) {
			return false
		}
	}
	if !s.constrained {
		return true
	}
	matches, err := s.affinity.Match(n.object)
	return err == nil && matches
}

// RequirementsOf returns what a pod of this spec will need of a node.
func RequirementsOf(spec *corev1.PodSpec) v1alpha1.Requirements {
	pod := &corev1.Pod{Spec: *spec.DeepCopy()}
	// The API server lets limits stand in for missing requests, but only once there is a pod.
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			containers[i].Resources.Requests = withDefaults(containers[i].Resources.Requests, containers[i].Resources.Limits)
		}
	}
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	if pod.Spec.Resources != nil {
		requests = withDefaults(requests, pod.Spec.Resources.Limits)
	}

	r := v1alpha1.Requirements{Requests: requests, NodeSelector: pod.Spec.NodeSelector, Tolerations: pod.Spec.Tolerations}
	if len(requests) == 0 {
		r.Requests = nil
	}
	if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil {
		r.NodeAffinity = a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return r
}

func withDefaults(list, defaults corev1.ResourceList) corev1.ResourceList {
	for name, q := range defaults {
		if _, set := list[name]; !set {
			if list == nil {
				list = corev1.ResourceList{}
			}
			list[name] = q
		}
	}
	return list
}
