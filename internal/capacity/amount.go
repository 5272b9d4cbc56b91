package capacity

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// maxAmount caps a quantity at a pebibyte's worth, so that sums cannot overflow.
const maxAmount = 1 << 50

// commonResources are kept as one string each, which makes them quick to compare.
var commonResources = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, corev1.ResourcePods}

// amount is some of a resource: thousandths for CPU, units for all else.
type amount struct {
	name  corev1.ResourceName
	value int64
}

func amountOf(name corev1.ResourceName, q resource.Quantity) amount {
	scale, limit := resource.Scale(0), int64(maxAmount)
	if name == corev1.ResourceCPU {
		scale, limit = resource.Milli, maxAmount/1000
	}
	switch {
	case q.Sign() <= 0:
		return amount{name, 0}
	case q.CmpInt64(limit) > 0:
		return amount{name, maxAmount}
	}
	return amount{name, q.ScaledValue(scale)}
}

// amounts returns the positive entries of a list, in the order of their names.
func amounts(list corev1.ResourceList) []amount {
	out := make([]amount, 0, len(list)+1)
	for name, q := range list {
		if at := slices.Index(commonResources, name); at >= 0 {
			name = commonResources[at]
		}
		if a := amountOf(name, q); a.value > 0 {
			out = append(out, a)
		}
	}
	slices.SortFunc(out, func(a, b amount) int { return cmp.Compare(a.name, b.name) })
	return out
}

// podAmounts adds the slot that every pod takes on its node.
func podAmounts(requests corev1.ResourceList) []amount {
	others := slices.DeleteFunc(amounts(requests), func(a amount) bool { return a.name == corev1.ResourcePods })
	return append(others, amount{corev1.ResourcePods, 1})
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

func valueOf(amounts []amount, name corev1.ResourceName) int64 {
	for _, a := range amounts {
		if a.name == name {
			return a.value
		}
	}
	return 0
}

// covers reports whether have is at least want in every resource.
func covers(have, want []amount) bool {
	return !slices.ContainsFunc(want, func(w amount) bool { return valueOf(have, w.name) < w.value })
}
