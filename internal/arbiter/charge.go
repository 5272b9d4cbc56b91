package arbiter

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
)

// Charge gives a binding the room that a stored spec takes.
func (a *Arbiter) Charge(key types.NamespacedName, spec *v1alpha1.ResourceBindingSpec) {
	a.charge(key, spec, nil, size{})
}

// charge gives it at least the room of some other assignments too. The spec's size is likely to be the one given, or the last.
func (a *Arbiter) charge(key types.NamespacedName, spec *v1alpha1.ResourceBindingSpec, others []v1alpha1.Assignment, likely size) {
	claim, z := capacity.Claim{Owner: OwnerOf(spec.Target), Pods: map[string][]capacity.Pods{}}, sizeIn(spec, likely, a.books.size(key))
	a.books.set(key, spec, z)
	running := map[string]int32{}
	for _, assignment := range slices.Concat(spec.Clusters, others) {
		running[assignment.Name] = max(running[assignment.Name], assignment.Running())
	}
	for cluster, replicas := range running {
		if spec.Finished == nil && len(z.components(cluster)) > 0 {
			claim.Pods[cluster] = z.times(cluster, max(0, replicas-a.untraced(key, spec.Target, cluster)))
		}
	}
	if spec.Nomination != nil {
		claim.Seats = map[string][]v1alpha1.Seat{}
		for _, seat := range spec.Nomination.Seats {
			claim.Seats[seat.Cluster] = append(claim.Seats[seat.Cluster], seat)
		}
	}
	a.Ledger.Set(key, claim)
}

// OwnerOf returns how the ledger knows the pods of a binding's target.
func OwnerOf(target v1alpha1.ObjectReference) capacity.Owner {
	return capacity.Owner{Kind: target.Kind, Namespace: target.Namespace, Name: target.Name}
}

func isOneOf(target v1alpha1.ObjectReference, kinds ...string) bool {
	return slices.Contains(kinds, target.GroupVersionKind().GroupKind().String())
}

// podsAreTraceable reports whether the ledger can always tell a kind's pods from others'.
func podsAreTraceable(target v1alpha1.ObjectReference) bool {
	return isOneOf(target, "Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "Job.batch", "Pod")
}

// untraced counts the replicas that a member reports as serving, and whose pods
// the ledger takes for someone else's. They need no reservation any more.
func (a *Arbiter) untraced(key types.NamespacedName, target v1alpha1.ObjectReference, cluster string) int32 {
	if podsAreTraceable(target) || a.Ledger.Sees(cluster, OwnerOf(target)) {
		return 0
	}
	return a.Copies.Get(key, cluster).Ready
}
