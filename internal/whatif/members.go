package whatif

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/arbiter"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// parcel is a copy that its member is about to bring in line.
type parcel struct {
	copyKey
	assignment v1alpha1.Assignment
	// owner is whose its pods will be known to be.
	owner capacity.Owner
}

// deliver plays the members: pods that are to go do, and then all that are wanted get their nodes and become ready.
func (w *world) deliver() {
	keys := slices.SortedFunc(maps.Keys(w.undelivered), compareKeys)
	var parcels []parcel
	for _, k := range keys {
		binding, observed := w.hub.Bindings.Get(k), len(w.observed)
		news := w.histories[k] != nil || !w.ruled.Has(k)
		for _, a := range binding.Spec.Clusters {
			if p, changes := w.receive(binding, a, w.undelivered[k]); changes {
				parcels, news = append(parcels, p), true
			}
		}
		if news || len(w.observed) > observed {
			w.enqueue(k)
		}
	}
	for i, p := range parcels {
		binding := w.hub.Bindings.Get(p.binding)
		w.ledger.Bind(p.cluster, p.binding, p.owner, binding.Generation)
		seen := interpreter.Observation{State: v1alpha1.CopyReady, Ready: p.assignment.Running(), Serving: p.assignment.Running()}
		if p.assignment.Remove {
			seen.State = v1alpha1.CopyRemoved
		} else {
			w.learnKinds(p.cluster, binding.Spec.Target)
		}
		w.observe(p.copyKey, delivery.Observation{Binding: binding.UID, Generation: binding.Generation, Started: true, Observation: seen})
		if i+1 == len(parcels) || parcels[i+1].binding != p.binding {
			w.arbiter.Charge(p.binding, &binding.Spec)
		}
	}
	clear(w.undelivered)
	w.wakeParked()
}

func (w *world) observe(c copyKey, seen delivery.Observation) {
	if w.copies[c] != seen {
		w.copies[c], w.observed = seen, append(w.observed, c)
	}
}

// receive has a member take in a binding that it last saw with another spec. If its
// copy changes, the pods that it no longer wants are gone on return.
func (w *world) receive(binding *v1alpha1.ResourceBinding, a v1alpha1.Assignment, before *v1alpha1.ResourceBindingSpec) (_ parcel, changes bool) {
	spec := &binding.Spec
	p := parcel{copyKey{key{Namespace: binding.Namespace, Name: binding.Name}, a.Name}, a, arbiter.OwnerOf(spec.Target)}
	if !w.fleet.healthy(a.Name) || spec.Released || spec.Suspended.Covers(a.Name) {
		return p, false
	}
	seen := w.copies[p.copyKey]
	was, _ := before.Assignment(a.Name)
	same := was.Running() == a.Running() && was.Remove == a.Remove && before.RevisionOf(was) == spec.RevisionOf(a) && !evicts(spec, before)
	blocked := !a.Remove && (seen.State == v1alpha1.CopyConflict || seen.State == v1alpha1.CopyHeld || spec.Finished != nil)
	if blocked || same && !w.underWay(p, binding, seen) {
		seen.Binding, seen.Generation = binding.UID, binding.Generation
		w.observe(p.copyKey, seen)
		return p, false
	}

	if seen.Ready > 0 && !w.ledger.Sees(a.Name, p.owner) {
		p.owner = capacity.Owner{} // Its pods look like anyone's, so none can be freed either.
		return p, true
	}
	replaced := before.RevisionOf(was) != spec.RevisionOf(a) && !equality.Semantic.DeepEqual(before.ReplicaIn(was), spec.ReplicaIn(a))
	doomed := map[types.UID]bool{}
	for _, e := range spec.Evictions {
		for _, pod := range e.Pods {
			doomed[pod.UID] = true
		}
	}
	w.ledger.Vacate(a.Name, p.owner, func(uid types.UID) bool { return replaced || doomed[uid] })
	return p, true
}

// evicts reports whether a spec has an eviction that an earlier one lacks.
func evicts(spec, before *v1alpha1.ResourceBindingSpec) bool {
	return slices.ContainsFunc(spec.Evictions, func(e v1alpha1.Eviction) bool { return !has(before.Evictions, e) })
}

func has(evictions []v1alpha1.Eviction, e v1alpha1.Eviction) bool {
	return slices.ContainsFunc(evictions, func(other v1alpha1.Eviction) bool { return other.ID == e.ID })
}

// underWay reports whether a copy has yet to catch up, and nothing says that it will not.
func (w *world) underWay(p parcel, binding *v1alpha1.ResourceBinding, seen delivery.Observation) bool {
	if seen.State.NeedsAttention() && seen.State != v1alpha1.CopySuspended || seen.Refusing || seen.Finished || w.ledger.Census(p.cluster, p.owner).Unschedulable > 0 {
		return false
	}
	if p.assignment.Remove {
		return seen.State != v1alpha1.CopyRemoved
	}
	return seen.State != v1alpha1.CopyReady || !seen.Describes(binding) && seen.Ready != p.assignment.Running()
}

// learnKinds has a member serve those of a CRD that it has been given.
func (w *world) learnKinds(cluster string, target v1alpha1.ObjectReference) {
	if target.Kind != "CustomResourceDefinition" {
		return
	}
	for _, k := range w.origin.Kinds {
		if kind := k.GroupVersionKind(); k.Plural+"."+kind.Group == target.Name && w.fleet.lacks[cluster].Has(snapshot.KindID(kind)) {
			w.fleet.lacks[cluster].Delete(snapshot.KindID(kind))
			for waiting := range w.verdicts {
				w.enqueue(waiting)
			}
		}
	}
}
