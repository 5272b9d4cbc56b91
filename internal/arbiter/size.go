package arbiter

import (
	"reflect"
	"slices"

	quotav1 "k8s.io/apiserver/pkg/quota/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/source"
)

// size is the pods that one replica runs: one, unless the object is whole.
type size struct {
	whole      bool
	base       []v1alpha1.Component
	overridden map[string][]v1alpha1.Component
	basePods   []capacity.Pods
}

// newSize takes its shapes from a known size, if one has the same components.
func newSize(whole bool, base []v1alpha1.Component, overridden map[string][]v1alpha1.Component, known ...size) size {
	for _, z := range known {
		if reflect.DeepEqual(z.base, base) {
			return size{whole, base, overridden, z.basePods}
		}
	}
	return size{whole, base, overridden, capacity.NewPods(base)}
}

// sizeOf returns the size that a demand asks for, with the rebalancer's adjustments.
func sizeOf(demand *source.Demand, adjustments []v1alpha1.ClusterAdjustment, known ...size) size {
	return newSize(demand.Whole(), demand.PerReplica(""), adjustedSizes(demand, adjustments), known...)
}

// sizeIn returns the size that a spec records.
func sizeIn(spec *v1alpha1.ResourceBindingSpec, known ...size) size {
	base, overridden := spec.Components, map[string][]v1alpha1.Component{}
	if !spec.Whole {
		base = []v1alpha1.Component{{Replicas: 1, Requirements: spec.Requirements}}
	}
	for _, a := range spec.Clusters {
		if len(a.Overridden) > 0 {
			overridden[a.Name] = a.Overridden
		}
	}
	return newSize(spec.Whole, base, overridden, known...)
}

func (z size) record(spec *v1alpha1.ResourceBindingSpec) {
	spec.Whole, spec.Components, spec.Requirements = z.whole, z.base, v1alpha1.Requirements{}
	if !z.whole {
		spec.Components, spec.Requirements = nil, z.base[0].Requirements
	}
	for i, a := range spec.Clusters {
		spec.Clusters[i].Overridden = z.overridden[a.Name]
	}
}

func (z size) in(cluster string) []capacity.Pods {
	if own, overridden := z.overridden[cluster]; overridden {
		return capacity.NewPods(own)
	}
	return z.basePods
}

func (z size) components(cluster string) []v1alpha1.Component {
	if own, overridden := z.overridden[cluster]; overridden {
		return own
	}
	return z.base
}

// times returns the pods of some replicas.
func (z size) times(cluster string, replicas int32) []capacity.Pods {
	pods := slices.Clone(z.in(cluster))
	for i := range pods {
		pods[i].Count *= replicas
	}
	return pods
}

// pods counts those of one replica.
func (z size) pods(cluster string) (count int32) {
	for _, c := range z.components(cluster) {
		count += c.Replicas
	}
	return count
}

// atLeast returns the size with each request raised to another's.
func (z size) atLeast(other size) size {
	if z.whole || other.whole {
		return z
	}
	larger := func(cluster string) []v1alpha1.Component {
		c := *z.components(cluster)[0].DeepCopy()
		if requests := other.components(cluster)[0].Requirements.Requests; len(requests) > 0 {
			c.Requirements.Requests = quotav1.Max(c.Requirements.Requests, requests)
		}
		return []v1alpha1.Component{c}
	}
	overridden := map[string][]v1alpha1.Component{}
	for _, clusters := range []map[string][]v1alpha1.Component{z.overridden, other.overridden} {
		for cluster := range clusters {
			overridden[cluster] = larger(cluster)
		}
	}
	return newSize(false, larger(""), overridden)
}

// outgrows reports whether a replica may no longer fit where it is. A whole
// object is left to its member, since it cannot move in part.
func (z size) outgrows(before size, assignments []v1alpha1.Assignment) bool {
	return !z.whole && !before.whole && slices.ContainsFunc(assignments, func(a v1alpha1.Assignment) bool {
		return z.in(a.Name)[0].Shape.Exceeds(before.in(a.Name)[0].Shape)
	})
}
