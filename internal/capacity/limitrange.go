package capacity

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// LimitRange is what the ledger keeps of one.
type LimitRange struct {
	Identity
	Limits []corev1.LimitRangeItem `json:"limits,omitempty"`
}

// TrimLimitRange reduces a LimitRange to what the ledger keeps.
func TrimLimitRange(r *corev1.LimitRange) LimitRange {
	return LimitRange{Identity{r.Namespace, r.Name}, r.Spec.Limits}
}

// rangeLimiter allows no replica of a pod that a LimitRange would refuse.
type rangeLimiter struct{ ranges *Shelf[LimitRange] }

func (l rangeLimiter) governs(namespace string) bool { return len(l.ranges.items[namespace]) > 0 }

func (l rangeLimiter) allowances(namespace string, shape *Shape) []allowance {
	if shape.pod == nil {
		return nil
	}
	for _, r := range l.ranges.items[namespace] {
		for _, item := range r.Limits {
			if name := refusedBy(item, shape.pod); name != "" {
				return []allowance{refusal(fmt.Sprintf("LimitRange %s does not allow the pod's %s", r.Name, name))}
			}
		}
	}
	return nil
}

// refusedBy returns a resource for which an item refuses a pod, if there is one.
func refusedBy(item corev1.LimitRangeItem, pod *corev1.Pod) corev1.ResourceName {
	switch item.Type {
	case corev1.LimitTypePod:
		options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
		return outOfRange(item, resourcehelper.PodRequests(pod, options), resourcehelper.PodLimits(pod, options))
	case corev1.LimitTypeContainer:
		for c := range containersOf(&pod.Spec) {
			if name := outOfRange(item, c.Resources.Requests, c.Resources.Limits); name != "" {
				return name
			}
		}
	}
	return ""
}

func outOfRange(item corev1.LimitRangeItem, requests, limits corev1.ResourceList) corev1.ResourceName {
	for _, bounds := range []corev1.ResourceList{item.Min, item.Max, item.MaxLimitRequestRatio, item.Default} {
		for _, name := range slices.Sorted(maps.Keys(bounds)) {
			value := func(list corev1.ResourceList) int64 { return amountOf(name, list[name]).value }
			request, limit, ratio := value(requests), value(limits), item.MaxLimitRequestRatio[name]
			switch {
			case has(item.Min, name) && (!has(requests, name) || request < value(item.Min) || has(limits, name) && limit < value(item.Min)),
				has(item.Max, name) && (!has(limits, name) || max(request, limit) > value(item.Max)),
				!ratio.IsZero() && (request == 0 || limit == 0 || float64(limit)/float64(request)*1000 > float64(ratio.MilliValue())),
				has(item.Default, name) && request > limit: // The default limit makes the pod invalid.
				return name
			}
		}
	}
	return ""
}
