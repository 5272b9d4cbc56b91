package source

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/work"
)

// objectID identifies an object, in whichever version it is read.
type objectID struct {
	schema.GroupKind
	types.NamespacedName
}

func idOf(ref v1alpha1.ObjectReference) objectID {
	return objectID{ref.GroupVersionKind().GroupKind(), types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}}
}

// key returns the name of the object's binding.
func (id objectID) key() types.NamespacedName {
	return render.BindingKey(v1alpha1.ObjectReference{APIVersion: id.Group + "/", Kind: id.Kind, Namespace: id.Namespace, Name: id.Name})
}

// entry is the outcome of looking at one object.
type entry struct {
	id objectID
	// demand is nil when the object is gone, or nothing asks for it.
	demand *Demand
	// idle stands in for it while the object's binding is released, so that its status stays true.
	idle *Demand
	// store holds the object's latest state.
	store *hub.Untyped
	// contenders are the policies that select it, best first.
	contenders []policyID
	overrides  []policyID
	// dependencies are what it names, whether or not the hub has them.
	dependencies []interpreter.Dependency
}

// Catalog turns the hub's objects into demands, each known by the key of its binding.
type Catalog struct {
	hub      *hub.Hub
	kinds    *kinds.Registry
	fleet    *members.Fleet
	policies *policies
	users    users
	reports  reports
	watches  watches

	autoscalers []schema.GroupKind

	listeners []func(key types.NamespacedName)
	serial    atomic.Uint64
	statuses  *work.Queue[policyID]

	mu      sync.RWMutex
	entries map[types.NamespacedName]*entry
}

// NewCatalog returns a catalog, subscribed to its inputs. Objects of the
// autoscalers' kinds stay on the hub if they are labelled to scale centrally.
func NewCatalog(h *hub.Hub, registry *kinds.Registry, fleet *members.Fleet, autoscalers []schema.GroupKind) *Catalog {
	c := &Catalog{
		hub: h, kinds: registry, fleet: fleet, autoscalers: autoscalers,
		entries:  map[types.NamespacedName]*entry{},
		statuses: work.NewQueue[policyID]("policies"),
		watches:  newWatches(),
	}
	c.policies = newPolicies(c.policyChanged)
	h.Bindings.OnChange(c.bindingChanged)
	registry.OnChange(func(kind schema.GroupKind) {
		c.watches.retry()
		c.reconsider(func(id objectID) bool { return id.GroupKind == kind }, 0)
	})
	fleet.OnChange(func(string) {
		// Overrides take their variables from registrations.
		c.reconsiderEntries(func(e *entry) bool { return len(e.overrides) > 0 })
	})
	return c
}

// Sync waits until every policy is known. An object judged before then could be
// sent without its overrides.
func (c *Catalog) Sync(ctx context.Context) error { return c.policies.sync(ctx, c.hub) }

// Run watches the kinds that are wanted and evaluates their objects, until ctx ends.
func (c *Catalog) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { c.statuses.Run(ctx, 1, c.reportPolicy) })
	c.keepWatches(ctx, &running)
}

// OnChange has listen called when a demand, or its object's status, may have
// changed. Listeners are added before Sync, and must not block.
func (c *Catalog) OnChange(listen func(key types.NamespacedName)) {
	c.listeners = append(c.listeners, listen)
}

// Demand returns a binding's demand. It is nil and known when the object is gone
// or nothing asks for it, and not known until the object has been looked at.
func (c *Catalog) Demand(key types.NamespacedName) (demand *Demand, known bool) {
	if e := c.entry(key); e != nil {
		return e.demand, true
	}
	return nil, false
}

// Idle returns what can still be reported on of an object that nothing asks for, or nil.
func (c *Catalog) Idle(key types.NamespacedName) *Demand {
	if e := c.entry(key); e != nil {
		return e.idle
	}
	return nil
}

// Held reports whether a demand's object is held as it should be. Only a
// GlobalWorkload is ever held: other objects are not Atoll's to put finalizers on.
func (c *Catalog) Held(demand *Demand, hold bool) bool {
	object, _ := c.latest(demand)
	return object == nil || !isWorkload(demand.Source) || slices.Contains(object.GetFinalizers(), v1alpha1.Finalizer) == hold
}

// Hold keeps a demand's object from going before its copies have, or lets it go.
func (c *Catalog) Hold(ctx context.Context, demand *Demand, hold bool) error {
	object, store := c.latest(demand)
	if object == nil || !isWorkload(demand.Source) {
		return nil
	}
	_, err := store.SetFinalizer(ctx, c.hub.Client, object, hold)
	return err
}

// latest returns a demand's object as it is now, or nil if it is gone.
func (c *Catalog) latest(demand *Demand) (*unstructured.Unstructured, *hub.Untyped) {
	e := c.entry(render.BindingKey(demand.Source))
	if e == nil || e.store == nil {
		return nil, nil
	}
	if object := e.store.Get(e.id.NamespacedName); object != nil && object.GetUID() == demand.Object.GetUID() {
		return object, e.store
	}
	return nil, nil
}

func (c *Catalog) entry(key types.NamespacedName) *entry {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.entries[key]
}

// publish makes an entry current. One without a demand is kept only for as long
// as there is a binding or a policy to tell.
func (c *Catalog) publish(e *entry) {
	key := e.id.key()
	c.mu.Lock()
	previous := c.entries[key]
	if c.entries[key] = e; e.demand == nil && len(e.contenders) == 0 && c.hub.Bindings.Get(key) == nil {
		delete(c.entries, key)
	}
	c.mu.Unlock()

	if e.demand == nil {
		c.reports.forget(key)
	}
	for _, version := range []*entry{e, cmp.Or(previous, e)} {
		for _, policy := range slices.Concat(version.contenders, version.overrides) {
			c.statuses.AddAfter(policy, tallyDelay)
		}
	}
	if previous != nil || c.entry(key) != nil {
		c.announce(key)
	}
}

func (c *Catalog) announce(key types.NamespacedName) {
	for _, listen := range c.listeners {
		listen(key)
	}
}

// reconsiderEntries has the objects of some entries evaluated again.
func (c *Catalog) reconsiderEntries(concerned func(*entry) bool) {
	var ids []objectID
	c.mu.RLock()
	for _, e := range c.entries {
		if concerned(e) {
			ids = append(ids, e.id)
		}
	}
	c.mu.RUnlock()
	for _, id := range ids {
		c.watches.enqueue(id, 0)
	}
}

func (c *Catalog) bindingChanged(before, after *v1alpha1.ResourceBinding) {
	if before != nil && after != nil && before.UID == after.UID && before.Generation == after.Generation {
		return
	}
	c.watches.countReleased(after, +1)
	c.watches.countReleased(before, -1)
	for _, companion := range c.users.update(before, after) {
		c.watches.want(companion.GroupVersionKind())
		c.watches.enqueue(idOf(companion), 0)
	}
	source := cmp.Or(after, before).Spec.Source
	if after != nil && after.Spec.Policy == nil {
		c.watches.want(source.GroupVersionKind()) // No policy will, and it must be seen to lose its last user.
	}
	if e := c.entry(render.BindingKey(source)); e == nil || e.demand == nil || e.demand.FollowsOnly {
		c.watches.enqueue(idOf(source), 0)
	}
}
