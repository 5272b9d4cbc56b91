package delivery

import (
	"encoding/json"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
)

// Survey is what the members run of one object, whatever its binding says.
type Survey struct {
	// Sightings has an entry for each member whose answer is known. It is nil for one that has no copy.
	Sightings map[string]*Sighting
	// Claimed is set if a copy bears the mark of a recovery.
	Claimed bool
	// Pending is set while a member's answer is on its way.
	Pending bool
}

// Sighting is one copy.
type Sighting struct {
	// Replicas is 1 for a whole object.
	Replicas int32
	// Uncounted is set if that says nothing of the member's share, as when an override gives the count.
	Uncounted  bool
	Adjustment *v1alpha1.Adjustment
	// Finish is set once an object that runs once has ended.
	Finish *v1alpha1.Finish
}

// Survey looks for a binding's copies in every member. The binding need not exist. manifest is its source's.
func (d *Dispatcher) Survey(key types.NamespacedName, target v1alpha1.ObjectReference, manifest render.Manifest) Survey {
	s, kind := Survey{Sightings: map[string]*Sighting{}}, d.kinds.Get(target.GroupVersionKind())
	for _, state := range d.fleet.States() {
		if state.Session == nil {
			s.Pending = s.Pending || !state.Judged
			continue
		}
		copies, err := state.Session.Copies(target.GroupVersionKind())
		if err == nil {
			err = copies.Err()
		}
		if err != nil {
			s.Pending = s.Pending || errors.Is(err, members.ErrNotSynced)
			if state.Session.Lacks(target.GroupVersionKind().GroupKind()) {
				s.Sightings[state.Name] = nil
			}
			continue
		}
		found, _ := copies.Get(target, "")
		if found == nil || found.Deleting || found.Stamp.Binding != key {
			s.Sightings[state.Name] = nil
			continue
		}
		if s.Claimed = s.Claimed || found.Stamp.RecoveredFrom != ""; kind.Err == nil {
			s.Sightings[state.Name] = sight(found, kind, manifest, state)
		}
	}
	return s
}

// sight leaves out what it cannot read. The copy then fails its comparison with the hub, which names the cause.
func sight(found *members.Copy, kind interpreter.Interpreter, manifest render.Manifest, state *members.State) *Sighting {
	var needs interpreter.Needs
	live, err := found.Object()
	if err == nil {
		needs, err = kind.Needs(live)
	}
	if err != nil {
		return &Sighting{Uncounted: true}
	}
	s := &Sighting{Replicas: 1}
	if needs.Division == interpreter.Divisible {
		s.Replicas = needs.Components[0].Replicas
		s.Uncounted = overridesCount(kind, manifest, state, s.Replicas+1) || overridesCount(kind, manifest, state, s.Replicas)
	}
	if json.Unmarshal([]byte(live.GetAnnotations()[v1alpha1.AdjustmentAnnotation]), &s.Adjustment) != nil {
		s.Adjustment = nil
	}
	if !needs.Once {
		return s
	}
	if seen, err := kind.Observe(found.JSON); err == nil && seen.Finished {
		s.Finish = &v1alpha1.Finish{Cluster: state.Name, Failed: seen.State == v1alpha1.CopyFailed, Message: seen.Message, Status: seen.Status}
	}
	return s
}

// overridesCount reports whether a member that is given a share would run another count.
func overridesCount(kind interpreter.Interpreter, manifest render.Manifest, state *members.State, share int32) bool {
	spec := &v1alpha1.ResourceBindingSpec{Clusters: []v1alpha1.Assignment{{Name: state.Name, Replicas: share}}}
	work, err := render.For(manifest, kind, spec, state.Variables())
	if err != nil {
		return false
	}
	needs, err := kind.Needs(work.Object)
	return err == nil && len(needs.Components) == 1 && needs.Components[0].Replicas != share
}
