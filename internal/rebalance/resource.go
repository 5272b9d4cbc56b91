// Package rebalance is the rebalancer's planner: a pure function from what is seen of
// one member to transfers of requests, from idle workloads to starved ones.
package rebalance

import (
	"math"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Resource is one of the two that can be moved.
type Resource int

// CPU is counted in thousandths, and Memory in bytes.
const (
	CPU Resource = iota
	Memory
	resources
)

// Resources lists both.
var Resources = [resources]Resource{CPU, Memory}

const (
	mebibyte = 1 << 20
	// most caps an amount, so that no product of one overflows.
	most = 1 << 50
	// marginPercent is what a donor keeps above its usage.
	marginPercent = 15
)

// ResourceOf returns the resource of a name, which is cpu or memory.
func ResourceOf(name corev1.ResourceName) Resource {
	if name == corev1.ResourceMemory {
		return Memory
	}
	return CPU
}

// Name returns the resource's name in Kubernetes.
func (r Resource) Name() corev1.ResourceName {
	return [...]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}[r]
}

// Amount reads a quantity.
func (r Resource) Amount(q resource.Quantity) int64 {
	scale := [...]resource.Scale{resource.Milli, 0}[r]
	if q.Cmp(*resource.NewScaledQuantity(most, scale)) > 0 {
		return most
	}
	return q.ScaledValue(scale)
}

// Quantity undoes Amount.
func (r Resource) Quantity(amount int64) resource.Quantity {
	if r == CPU {
		return *resource.NewMilliQuantity(amount, resource.DecimalSI)
	}
	return *resource.NewQuantity(amount, resource.BinarySI)
}

// Format writes an amount for people, in thousandths or in mebibytes.
func (r Resource) Format(amount int64) string {
	return strconv.FormatInt((amount+r.unit()/2)/r.unit(), 10) + [...]string{"m", "Mi"}[r]
}

// unit is the least by which a request is changed.
func (r Resource) unit() int64 { return [...]int64{1, mebibyte}[r] }

func (r Resource) down(amount float64) int64 {
	return int64(math.Floor(min(amount, most)/float64(r.unit())+epsilon)) * r.unit()
}

func (r Resource) up(amount float64) int64 {
	return int64(math.Ceil(min(amount, most)/float64(r.unit())-epsilon)) * r.unit()
}

// epsilon absorbs the error of a division that should come out even.
const epsilon = 1e-7

// round keeps the noise of a measurement out of a request, by rounding to a power of ten of at most a twentieth of it.
func (r Resource) round(amount float64) int64 {
	grain := r.unit()
	for float64(grain)*10*20 <= amount {
		grain *= 10
	}
	return int64(math.Round(min(amount, most)/float64(grain))) * grain
}

// Sized returns the least request that a history of usage justifies: P95 for CPU and the peak for memory, with a margin.
func (r Resource) Sized(s Series) int64 {
	return r.up(withMargin(r.high(s)))
}

func (r Resource) high(s Series) int64 { return [...]int64{s.P95, s.Peak}[r] }

func withMargin(usage int64) float64 { return float64(usage) * (100 + marginPercent) / 100 }

// Amounts is some of each resource.
type Amounts [resources]int64

// AmountsOf reads a list. What it lacks is zero.
func AmountsOf(list corev1.ResourceList) (a Amounts) {
	for _, r := range Resources {
		a[r] = r.Amount(list[r.Name()])
	}
	return a
}

// List undoes AmountsOf, and leaves out zeros.
func (a Amounts) List() corev1.ResourceList {
	list := corev1.ResourceList{}
	for _, r := range Resources {
		if a[r] != 0 {
			list[r.Name()] = r.Quantity(a[r])
		}
	}
	return list
}

// Plus returns the sum with a multiple of some others.
func (a Amounts) Plus(times int64, other Amounts) Amounts {
	for _, r := range Resources {
		a[r] += times * other[r]
	}
	return a
}

// Covers reports whether there is at least as much of each.
func (a Amounts) Covers(other Amounts) bool {
	return a[CPU] >= other[CPU] && a[Memory] >= other[Memory]
}
