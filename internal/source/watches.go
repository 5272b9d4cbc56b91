package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/work"
)

const (
	workersPerKind = 2
	// resolveInterval is how often a kind that the hub does not serve is looked for again.
	resolveInterval = 5 * time.Second
)

var (
	errSyncing   = errors.New("not listed yet")
	errNotServed = errors.New("the hub does not serve it")
)

// watch is the hub's objects of one kind in one version. It is replaced, never changed.
type watch struct {
	kind       schema.GroupVersionKind
	namespaced bool
	store      *hub.Untyped
	stop       context.CancelFunc
	// err is nil once the store has caught up.
	err error
}

// watches is the kinds that are watched, and a queue of objects for each. A kind
// has workers of its own, so that a slow script holds up no other.
type watches struct {
	changed chan struct{}

	mu     sync.RWMutex
	wanted sets.Set[schema.GroupVersionKind] // for companions, beside what policies select
	// released counts the released bindings of each kind. Their sources must be seen to go:
	// the garbage collector does nothing for an orphaning, or once the kind's CRD has gone.
	released map[schema.GroupVersionKind]int
	open     map[schema.GroupVersionKind]*watch
	queues   map[schema.GroupKind]*work.Queue[objectID]
	// swaps counts the watches of each kind that are being replaced, and whose objects are thus yet to be queued.
	swaps map[schema.GroupKind]int
}

func newWatches() watches {
	return watches{
		changed:  make(chan struct{}, 1),
		wanted:   sets.New(workloadKind, serviceKind),
		released: map[schema.GroupVersionKind]int{},
		open:     map[schema.GroupVersionKind]*watch{},
		queues:   map[schema.GroupKind]*work.Queue[objectID]{},
		swaps:    map[schema.GroupKind]int{},
	}
}

// retry has the watches arranged again.
func (w *watches) retry() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// want has a kind watched from now on, and returns its watch as it stands.
func (w *watches) want(kind schema.GroupVersionKind) *watch {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.wanted.Has(kind) {
		w.wanted.Insert(kind)
		w.retry()
	}
	return cmp.Or(w.open[kind], &watch{kind: kind, err: errSyncing})
}

// countReleased takes a binding, which may be nil, into the count or out of it.
func (w *watches) countReleased(binding *v1alpha1.ResourceBinding, delta int) {
	if binding == nil || !binding.Spec.Released {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	kind := binding.Spec.Source.GroupVersionKind()
	if w.released[kind] += delta; w.released[kind] <= 0 {
		delete(w.released, kind)
	}
	w.retry()
}

func (w *watches) get(kind schema.GroupVersionKind) *watch {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return cmp.Or(w.open[kind], &watch{kind: kind, err: errSyncing})
}

func (w *watches) queue(kind schema.GroupKind) *work.Queue[objectID] {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.queues[kind] == nil {
		w.queues[kind] = work.NewQueue[objectID]("source/" + kind.String())
		w.retry()
	}
	return w.queues[kind]
}

func (w *watches) enqueue(id objectID, after time.Duration) {
	w.queue(id.GroupKind).AddAfter(id, after)
}

// busy reports whether objects of a kind wait to be looked at.
func (w *watches) busy(kind schema.GroupKind) bool {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.swaps[kind] > 0 || w.queues[kind] != nil && w.queues[kind].Len() > 0
}

func (w *watches) countSwap(kind schema.GroupKind, delta int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.swaps[kind] += delta
}

// versions returns the watches that a kind's objects are read from. It reports
// false if one that is wanted has not caught up, since an object is then unknown.
func (c *Catalog) versions(kind schema.GroupKind) (synced []*watch, complete bool) {
	wanted := c.wantedKinds()
	for version := range wanted {
		if version.GroupKind() != kind {
			continue
		}
		if w := c.watches.get(version); w.err == nil {
			synced = append(synced, w)
		} else if !errors.Is(w.err, errNotServed) {
			return nil, false
		}
	}
	slices.SortFunc(synced, func(a, b *watch) int { return cmp.Compare(a.kind.Version, b.kind.Version) })
	return synced, true
}

func (c *Catalog) wantedKinds() sets.Set[schema.GroupVersionKind] {
	wanted := c.policies.selectedKinds()
	maps.DeleteFunc(wanted, func(kind schema.GroupVersionKind, _ sets.Empty) bool { return c.refusal(kind.GroupKind()) != nil })
	c.watches.mu.RLock()
	defer c.watches.mu.RUnlock()
	maps.Copy(wanted, c.watches.wanted)
	maps.Copy(wanted, sets.KeySet(c.watches.released))
	return wanted
}

// Unlisted counts the wanted kinds whose first list has neither ended nor failed.
func (c *Catalog) Unlisted() (count int) {
	for kind := range c.wantedKinds() {
		if errors.Is(c.watches.get(kind).err, errSyncing) {
			count++
		}
	}
	return count
}

// keepWatches opens and closes watches as kinds are wanted, until ctx ends.
func (c *Catalog) keepWatches(ctx context.Context, running *sync.WaitGroup) {
	started := sets.New[schema.GroupKind]()
	for {
		wanted := c.wantedKinds()
		c.watches.mu.RLock()
		open, queues := maps.Clone(c.watches.open), maps.Clone(c.watches.queues)
		c.watches.mu.RUnlock()

		for kind, queue := range queues {
			if !started.Has(kind) {
				started.Insert(kind)
				running.Go(func() { queue.Run(ctx, workersPerKind, c.evaluate) })
			}
		}
		for kind, w := range open {
			if !wanted.Has(kind) {
				c.replaceWatch(w, nil)
			}
		}
		for kind := range wanted {
			if w := open[kind]; w == nil || w.store == nil {
				c.openWatch(ctx, running, kind, w)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-c.watches.changed:
		case <-time.After(resolveInterval):
		}
	}
}

func (c *Catalog) openWatch(ctx context.Context, running *sync.WaitGroup, kind schema.GroupVersionKind, previous *watch) {
	mapping, err := c.hub.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) || err == nil && kind.Kind == strings.ToLower(kind.Kind) {
		// The mapper also knows each kind in lower case, which would make it two kinds with one binding.
		err = errNotServed
	}
	if err != nil {
		if previous == nil || previous.err.Error() != err.Error() {
			c.replaceWatch(previous, &watch{kind: kind, err: err})
		}
		return
	}

	ctx, stop := context.WithCancel(ctx)
	store := hub.NewStore[*unstructured.Unstructured]()
	store.OnChange(c.objectChanged)
	c.replaceWatch(previous, &watch{kind: kind, namespaced: mapping.Scope.Name() == meta.RESTScopeNameNamespace, store: store, stop: stop, err: errSyncing})
	settle := func(err error) {
		if w := c.watches.get(kind); w.store == store && w.err != nil && ctx.Err() == nil {
			next := *w
			next.err = err
			c.replaceWatch(w, &next)
		}
	}
	failed := func(err error) {
		if w := c.watches.get(kind); w.store == store && client.IgnoreNotFound(err) == nil {
			c.replaceWatch(w, &watch{kind: kind, err: errNotServed}) // Its CRD has gone.
		} else {
			settle(fmt.Errorf("it cannot be watched: %w", err))
		}
	}
	trim := func(object *unstructured.Unstructured) {
		c.trimSource(object)
		shareContent(object, store.Get(client.ObjectKeyFromObject(object)))
	}
	running.Go(func() {
		settle(c.hub.FollowUntyped(ctx, store, hub.Watch{Resource: mapping.Resource, Trim: trim, Failed: failed}))
	})
}

// replaceWatch swaps one watch for another, either of which may be nil, and has
// everything that hung on it looked at again.
func (c *Catalog) replaceWatch(previous, next *watch) {
	kind := cmp.Or(next, previous).kind
	c.watches.countSwap(kind.GroupKind(), +1)
	defer c.watches.countSwap(kind.GroupKind(), -1)
	c.watches.mu.Lock()
	current := c.watches.open[kind] == previous
	if current && next == nil {
		delete(c.watches.open, kind)
	} else if current {
		c.watches.open[kind] = next
	}
	c.watches.mu.Unlock()
	if !current {
		return
	}
	if previous != nil && previous.stop != nil && (next == nil || next.store != previous.store) {
		previous.stop()
	}
	if next != nil && errors.Is(next.err, errSyncing) || previous != nil && next != nil && errors.Is(previous.err, errNotServed) && errors.Is(next.err, errNotServed) {
		return
	}
	if next != nil && next.err == nil {
		c.hurryUnplaced(next)
	}
	c.reconsider(func(id objectID) bool { return id.GroupKind == kind.GroupKind() }, 0)
	c.reconsiderEntries(func(e *entry) bool { return e.dependsOn(kind.GroupKind()) })
	for _, policy := range c.policies.selecting(kind) {
		c.statuses.Add(policy)
	}
}

// hurryUnplaced lets a watch's new, edited and waiting objects go before the many that a restart finds as they should be.
func (c *Catalog) hurryUnplaced(w *watch) {
	for _, object := range w.store.List() {
		if id := idOf(referenceTo(object)); !Placed(object, c.hub.Bindings.Get(id.key())) {
			c.watches.queue(id.GroupKind).Hurry(id)
		}
	}
}

// reconsider has some objects evaluated again after a delay: those that are
// watched, and those that are known only by an entry or a binding.
func (c *Catalog) reconsider(concerned func(objectID) bool, after time.Duration) {
	ids := sets.New[objectID]()
	c.watches.mu.RLock()
	open := slices.Collect(maps.Values(c.watches.open))
	c.watches.mu.RUnlock()
	for _, w := range open {
		if w.store != nil {
			for _, object := range w.store.List() {
				ids.Insert(objectID{w.kind.GroupKind(), client.ObjectKeyFromObject(object)})
			}
		}
	}
	for _, binding := range c.hub.Bindings.List() {
		ids.Insert(idOf(binding.Spec.Source))
	}
	c.mu.RLock()
	for _, e := range c.entries {
		ids.Insert(e.id)
	}
	c.mu.RUnlock()
	for id := range ids {
		if concerned(id) {
			c.watches.enqueue(id, after)
		}
	}
}

func (c *Catalog) objectChanged(before, after *unstructured.Unstructured) {
	id := idOf(referenceTo(cmp.Or(after, before)))
	if before != nil && after != nil && asksTheSame(before, after) {
		if key := id.key(); c.entry(key) != nil {
			c.announce(key)
		}
		return
	}
	// Until its watch has caught up, an object is part of a list, and no news.
	if c.watches.get(cmp.Or(after, before).GroupVersionKind()).err == nil {
		c.watches.queue(id.GroupKind).Hurry(id)
	}
	if c.mayBeCompanion(id.GroupKind) && (before == nil || after == nil || findsDifferently(before, after)) {
		c.reconsiderEntries(func(e *entry) bool { return e.mayDependOn(id) })
	}
}

// mayBeCompanion spares each new workload a look at all the others.
func (c *Catalog) mayBeCompanion(kind schema.GroupKind) bool {
	c.watches.mu.RLock()
	defer c.watches.mu.RUnlock()
	for wanted := range c.watches.wanted {
		if wanted.GroupKind() == kind {
			return c.refusal(kind) == nil
		}
	}
	return false
}
