package source

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/work"
)

// Watched returns the hub's objects of each kind that is wanted. They are shared.
// unlisted are the kinds whose watches have not caught up.
func (c *Catalog) Watched() (objects map[schema.GroupVersionKind][]*unstructured.Unstructured, unlisted []schema.GroupVersionKind) {
	objects = map[schema.GroupVersionKind][]*unstructured.Unstructured{}
	for kind := range c.wantedKinds() {
		if w := c.watches.get(kind); w.err == nil {
			objects[kind] = w.store.List()
		} else {
			unlisted = append(unlisted, kind)
		}
	}
	return objects, unlisted
}

// Refusal returns why no policy can select a kind on this hub, or nil.
func (c *Catalog) Refusal(kind schema.GroupKind) error { return c.refusal(kind) }

// Autoscalers returns the kinds that stay on the hub if they are labelled to scale centrally.
func (c *Catalog) Autoscalers() []schema.GroupKind { return c.autoscalers }

// Offline is a catalog of objects that are given to it. It watches nothing, and
// works only within Refresh. Of its hub it uses the ID, Hosted and the bindings.
type Offline struct {
	catalog *Catalog
	// stale objects are to be looked at, and lonely ones wait for a user.
	stale, lonely sets.Set[objectID]
}

// NewOffline returns one that has no objects or policies yet. The hub must have no bindings yet either.
func NewOffline(h *hub.Hub, registry *kinds.Registry, states []*members.State, autoscalers []schema.GroupKind) *Offline {
	o := &Offline{stale: sets.New[objectID](), lonely: sets.New[objectID](), catalog: &Catalog{
		hub: h, kinds: registry, fleet: members.Fixed(states), autoscalers: autoscalers,
		entries: map[types.NamespacedName]*entry{}, watches: newWatches(), policies: newPolicies(func(_, _ *policy) {}),
		statuses: work.NewQueue[policyID](""),
	}}
	o.catalog.statuses.ShutDown() // There is nobody to report to.
	o.catalog.users.alone = map[objectID]time.Time{}
	h.Bindings.OnChange(func(before, after *v1alpha1.ResourceBinding) {
		for _, companion := range o.catalog.users.update(before, after) {
			o.stale.Insert(idOf(companion))
		}
	})
	return o
}

// Add gives it an object. All objects and policies come before the first Refresh.
func (o *Offline) Add(object *unstructured.Unstructured) {
	o.store(object.GroupVersionKind()).Wrote(object)
	o.stale.Insert(idOf(referenceTo(object)))
}

// AddPolicy gives it a policy of any of the four kinds, which has one of the two specs.
func (o *Offline) AddPolicy(kind string, key types.NamespacedName, propagation *v1alpha1.PropagationPolicySpec, override *v1alpha1.OverridePolicySpec) {
	p, meta := &policy{id: policyID{v1alpha1.PolicyReference{Kind: kind, Name: key.Name}, key.Namespace}}, &metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}
	if propagation != nil {
		readPropagation(p, meta, *propagation)
	} else {
		readOverride(p, meta, *override)
	}
	o.catalog.policies.swap(p.id, func(*policy) *policy { return p })
}

// Refusal is as the catalog's.
func (o *Offline) Refusal(kind schema.GroupKind) error { return o.catalog.refusal(kind) }

// Refresh looks at the objects that are new, or whose users have changed, and returns their
// demands: nil for one that nothing asks for. A possible companion that has no
// user is put off for as long as the caller is patient.
func (o *Offline) Refresh(ctx context.Context, patient bool) map[types.NamespacedName]*Demand {
	if !patient {
		o.stale, o.lonely = o.stale.Union(o.lonely), sets.New[objectID]()
	}
	c, demands := o.catalog, map[types.NamespacedName]*Demand{}
	for _, id := range slices.SortedFunc(maps.Keys(o.stale), compareIDs) {
		if !o.has(id) {
			continue
		}
		// A look that finds a dependency of a new kind is taken again.
		for opened := true; opened; opened = o.openWanted() {
			if delete(c.users.alone, id); !patient {
				c.users.alone[id] = time.Now().Add(-userDelay)
			}
			_, _ = c.evaluate(ctx, id) // It never fails.
		}
		if _, waits := c.users.alone[id]; waits && patient {
			o.lonely.Insert(id)
		} else {
			demands[id.key()], _ = c.Demand(id.key())
		}
	}
	clear(o.stale)
	return demands
}

func compareIDs(a, b objectID) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
}

func (o *Offline) has(id objectID) bool {
	for kind, w := range o.catalog.watches.open {
		if kind.GroupKind() == id.GroupKind && w.store.Get(id.NamespacedName) != nil {
			return true
		}
	}
	return false
}

func (o *Offline) store(kind schema.GroupVersionKind) *hub.Untyped {
	w := &o.catalog.watches
	if w.open[kind] == nil {
		w.open[kind] = &watch{kind: kind, store: hub.NewStore[*unstructured.Unstructured]()}
		w.wanted.Insert(kind)
	}
	return w.open[kind].store
}

// openWanted has each kind of which it was given no object count as having none.
func (o *Offline) openWanted() (opened bool) {
	before := len(o.catalog.watches.open)
	for kind := range o.catalog.wantedKinds() {
		o.store(kind)
	}
	return len(o.catalog.watches.open) > before
}
