package scheduler

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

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

func newSize(whole bool, base []v1alpha1.Component, overridden map[string][]v1alpha1.Component) size {
	return size{whole, base, overridden, podsOf(base)}
}

// sizeOf returns the size that a demand asks for.
func sizeOf(demand *source.Demand) size {
	return newSize(demand.Whole(), demand.PerReplica(""), demand.Overridden)
}

// sizeIn returns the size that a spec records.
func sizeIn(spec *v1alpha1.ResourceBindingSpec) size {
	base, overridden := spec.Components, map[string][]v1alpha1.Component{}
	if !spec.Whole {
		base = []v1alpha1.Component{{Replicas: 1, Requirements: spec.Requirements}}
	}
	for _, a := range spec.Clusters {
		if len(a.Overridden) > 0 {
			overridden[a.Name] = a.Overridden
		}
	}
	return newSize(spec.Whole, base, overridden)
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
		return podsOf(own)
	}
	return z.basePods
}

// outgrows reports whether a replica may no longer fit where it is. A whole
// object is left to its member, since it cannot move in part.
func (z size) outgrows(before size, assignments []v1alpha1.Assignment) bool {
	return !z.whole && !before.whole && slices.ContainsFunc(assignments, func(a v1alpha1.Assignment) bool {
		return z.in(a.Name)[0].Shape.Exceeds(before.in(a.Name)[0].Shape)
	})
}

func podsOf(components []v1alpha1.Component) []capacity.Pods {
	pods := make([]capacity.Pods, len(components))
	for i, c := range components {
		pods[i] = capacity.Pods{Shape: capacity.NewShape(c.Requirements), Count: c.Replicas}
	}
	return pods
}

func ownerOf(target v1alpha1.ObjectReference) capacity.Owner {
	return capacity.Owner{Kind: target.Kind, Namespace: target.Namespace, Name: target.Name}
}

// podsAreTraceable reports whether the ledger can always tell a kind's pods from others'.
func podsAreTraceable(target v1alpha1.ObjectReference) bool {
	return slices.Contains([]string{"Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "Job.batch", "Pod"}, target.GroupVersionKind().GroupKind().String())
}

// untraced counts the replicas that a member reports as serving, and whose pods
// the ledger takes for someone else's. They need no reservation any more.
func (s *Scheduler) untraced(key types.NamespacedName, target v1alpha1.ObjectReference, cluster string) int32 {
	if podsAreTraceable(target) || s.Ledger.Sees(cluster, ownerOf(target)) {
		return 0
	}
	return s.Copies.Get(key, cluster).Ready
}

// charge gives a binding the room that a spec takes, and at least that of some other assignments.
func (s *Scheduler) charge(key types.NamespacedName, spec *v1alpha1.ResourceBindingSpec, others []v1alpha1.Assignment) {
	claim, z := capacity.Claim{Owner: ownerOf(spec.Target), Pods: map[string][]capacity.Pods{}}, sizeIn(spec)
	running := map[string]int32{}
	for _, a := range slices.Concat(spec.Clusters, others) {
		running[a.Name] = max(running[a.Name], a.Running())
	}
	for cluster, replicas := range running {
		if spec.Finished != nil || len(z.in(cluster)) == 0 {
			continue
		}
		replicas = max(0, replicas-s.untraced(key, spec.Target, cluster))
		for _, pods := range z.in(cluster) {
			claim.Pods[cluster] = append(claim.Pods[cluster], capacity.Pods{Shape: pods.Shape, Count: pods.Count * replicas})
		}
	}
	s.Ledger.Set(key, claim)
}
