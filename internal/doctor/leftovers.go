package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/inventory"
)

const (
	strayMessage = "it runs copies of which the hub has no record"
	strayRemedy  = "apply their manifests again, take them up with `atoll adopt`, or delete them in the member"
)

// checkStrays looks at every kind. The manager's own list has only those that it watches.
func (p *patient) checkStrays(ctx context.Context) Finding {
	if ready := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Reason == v1alpha1.ReasonDuplicateCluster {
		return skipped("its copies are on record under another name")
	}
	if p.way == nil {
		return p.lastSeenStrays()
	}
	hubID, err := p.hubID()
	if err != nil {
		return unread("the hub's ID", err)
	}
	held, err := inventory.Take(ctx, p.way)
	if err != nil {
		return unread("its copies", err)
	}
	var own []inventory.Item
	others := map[string]int{}
	for _, item := range held.Items {
		if item.IsCopy() && item.Stamp.Hub == hubID {
			own = append(own, item)
		} else if item.IsCopy() {
			others[item.Stamp.Hub]++
		}
	}
	strays, err := p.unrecorded(ctx, own)
	var f Finding
	switch {
	case err != nil:
		return unlisted("the hub's records", err)
	case len(strays) > 0:
		f = warning(strayMessage, strayRemedy)
		for _, stray := range strays {
			f.Items = append(f.Items, stray.Ref.String())
		}
	case len(held.Gaps) > 0:
		f = unknown("none was found, but some kinds could not be listed", "allow the listing of those, or mend their API")
		for _, gap := range held.Gaps {
			f.Items = append(f.Items, gap.String())
		}
	default:
		f = passed("none")
	}
	for _, id := range slices.Sorted(maps.Keys(others)) {
		f.Items = append(f.Items, fmt.Sprintf("copies of another hub, %s: %d", id, others[id]))
	}
	return f
}

// unrecorded returns the copies that neither a binding nor a removal stands for.
func (p *patient) unrecorded(ctx context.Context, copies []inventory.Item) ([]inventory.Item, error) {
	removals, err := p.removals()
	if err != nil {
		return nil, err
	}
	recorded := sets.New[types.NamespacedName]()
	for _, removal := range removals {
		if b := removal.Spec.Binding; removal.Spec.ClusterName == p.Name {
			recorded.Insert(types.NamespacedName{Namespace: b.Namespace, Name: b.Name})
		}
	}
	// A copy may be younger than the shared list of bindings, so what that leaves is held against a new one.
	for _, list := range []func() ([]v1alpha1.ResourceBinding, error){p.bindings, func() ([]v1alpha1.ResourceBinding, error) { return p.listBindings(ctx) }} {
		if len(copies) == 0 {
			break
		}
		bindings, err := list()
		if err != nil {
			return nil, err
		}
		for i := range bindings {
			if _, listed := bindings[i].Spec.Assignment(p.Name); listed {
				recorded.Insert(client.ObjectKeyFromObject(&bindings[i]))
			}
		}
		copies = slices.DeleteFunc(copies, func(item inventory.Item) bool { return recorded.Has(item.Stamp.Binding) })
	}
	return copies, nil
}

func (p *patient) lastSeenStrays() Finding {
	if p.Status.StrayCount == 0 {
		return skipped("it was not reached")
	}
	f := warning(fmt.Sprintf("%s, when the manager last saw it: %d", strayMessage, p.Status.StrayCount), strayRemedy)
	for _, stray := range p.Status.Strays {
		f.Items = append(f.Items, stray.String())
	}
	return f
}

func (p *patient) checkRemovals(context.Context) Finding {
	removals, err := p.removals()
	if err != nil {
		return unlisted("PendingRemovals", err)
	}
	var waiting []string
	for _, removal := range removals {
		if removal.Spec.ClusterName == p.Name {
			waiting = append(waiting, fmt.Sprintf("%s, for %s", removal.Spec.Target, age(removal.CreationTimestamp.Time)))
		}
	}
	if len(waiting) == 0 {
		return passed("none is pending")
	}
	slices.Sort(waiting)
	return warning("copies of what has been deleted wait to be removed from it",
		"the manager removes them once it reaches the member; to keep one, delete its PendingRemoval", waiting...)
}
