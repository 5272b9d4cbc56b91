// Package delivery makes members match bindings: it applies, repairs, removes
// and observes copies. Each member has a lane of its own, with its own queue,
// workers and deadlines.
package delivery

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/revisions"
	"github.com/atoll-fleet/atoll/internal/work"
)

const (
	workersPerMember = 8
	finalizerWorkers = 4
)

// Dispatcher routes bindings to the lanes of their members.
type Dispatcher struct {
	// Board shows what the lanes have found.
	Board *Board

	hub       *hub.Hub
	fleet     *members.Fleet
	kinds     *kinds.Registry
	revisions *revisions.Store
	removals  removalIndex

	stale      chan struct{}
	finalizers *work.Queue[types.NamespacedName]
	writes     *prometheus.CounterVec
	repairs    *prometheus.CounterVec
	latency    *prometheus.HistogramVec

	mu    sync.RWMutex
	lanes map[string]*lane
}

// NewDispatcher returns a dispatcher, subscribed to its inputs.
func NewDispatcher(h *hub.Hub, fleet *members.Fleet, known *kinds.Registry, store *revisions.Store, registry prometheus.Registerer) *Dispatcher {
	factory := promauto.With(registry)
	d := &Dispatcher{
		Board: &Board{posts: map[post]Observation{}},
		hub:   h, fleet: fleet, kinds: known, revisions: store, lanes: map[string]*lane{},
		stale:      make(chan struct{}, 1),
		finalizers: work.NewQueue[types.NamespacedName]("finalizers"),
		writes: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "atoll_delivery_writes_total", Help: "Writes sent to members.",
		}, []string{"cluster", "verb", "result"}),
		repairs: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "atoll_delivery_drift_repairs_total", Help: "Copies written again after someone else changed or deleted them.",
		}, []string{"cluster"}),
		latency: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "atoll_delivery_latency_seconds", Help: "Time from a stored decision until the member has accepted the copy.",
			Buckets: prometheus.ExponentialBuckets(0.005, 2, 15),
		}, []string{"cluster"}),
	}
	registry.MustRegister(newDepths(d))
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "atoll_delivery_pending_removals", Help: "Copies that wait to be deleted from members that could not be reached.",
	}, func() float64 { return float64(len(h.Removals.List())) })

	h.Bindings.OnChange(func(before, after *v1alpha1.ResourceBinding) {
		if after != nil && (before == nil || before.Generation != after.Generation) {
			d.hurry(after)
		}
		if before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation || before.Status.HeldBy != after.Status.HeldBy {
			d.dispatch(before)
			d.dispatch(after)
		}
		// A class that a policy no longer sends to a member needs a stand-in there.
		if before != nil && before.Spec.Target.GroupVersionKind() == classKind && (after == nil || before.Generation != after.Generation) {
			d.startOver()
		}
	})
	h.Removals.OnChange(func(before, after *v1alpha1.PendingRemoval) {
		d.removals.update(before, after)
		at := postOf(cmp.Or(after, before))
		d.enqueue(at.cluster, at.binding)
	})
	store.OnArrival(func(key types.NamespacedName) { d.dispatch(h.Bindings.Get(key)) })
	d.Board.OnChange(func(key types.NamespacedName) {
		if binding := h.Bindings.Get(key); binding != nil && binding.DeletionTimestamp != nil {
			d.finalizers.Add(key)
		}
	})
	h.PriorityClasses.OnChange(func(_, _ *schedulingv1.PriorityClass) { d.startOver() })
	h.Recovery.OnChange(func(_, _ *corev1.ConfigMap) { d.startOver() })
	fleet.OnCopy(d.copyChanged)
	fleet.OnChange(func(string) { d.startOver() })
	known.OnChange(func(schema.GroupKind) { d.startOver() })
	return d
}

// startOver has every binding queued again for all of its members.
func (d *Dispatcher) startOver() {
	select {
	case d.stale <- struct{}{}:
	default:
	}
}

// Run delivers until ctx ends. The hub must be synced.
func (d *Dispatcher) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { d.finalizers.Run(ctx, finalizerWorkers, d.finalize) })
	for {
		d.arrangeLanes(ctx, &running)
		for _, binding := range d.hub.Bindings.List() {
			d.dispatch(binding)
		}
		for _, removal := range d.hub.Removals.List() {
			d.enqueue(removal.Spec.ClusterName, postOf(removal).binding)
		}
		select {
		case <-ctx.Done():
			return
		case <-d.stale:
		}
	}
}

func (d *Dispatcher) arrangeLanes(ctx context.Context, running *sync.WaitGroup) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for name, l := range d.lanes {
		if d.fleet.State(name) == nil {
			l.stop()
			delete(d.lanes, name)
			d.Board.clear(name)
		}
	}
	for _, state := range d.fleet.States() {
		if d.lanes[state.Name] == nil {
			ctx, stop := context.WithCancel(ctx)
			l := newLane(d, state.Name, stop)
			d.lanes[state.Name] = l
			d.openSeries(state.Name)
			running.Go(func() {
				l.queue.Run(ctx, workersPerMember, l.reconcile)
				d.closeSeries(l.cluster)
			})
		}
	}
}

// dispatch queues a binding, which may be nil, for all of its members.
func (d *Dispatcher) dispatch(binding *v1alpha1.ResourceBinding) {
	if binding == nil {
		return
	}
	key := client.ObjectKeyFromObject(binding)
	for _, a := range binding.Spec.Clusters {
		d.enqueue(a.Name, key)
	}
	if binding.DeletionTimestamp != nil {
		d.finalizers.Add(key)
	}
}

func (d *Dispatcher) enqueue(cluster string, key types.NamespacedName) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if l := d.lanes[cluster]; l != nil {
		l.queue.Add(key)
	}
}

func (d *Dispatcher) copyChanged(cluster string, c *members.Copy) {
	if d.isStandIn(c) {
		d.startOver()
		return
	}
	binding := d.hub.Bindings.Get(c.Stamp.Binding)
	d.mu.RLock()
	l := d.lanes[cluster]
	d.mu.RUnlock()
	if l != nil && binding != nil && binding.Spec.Once {
		l.noteLast(c)
	}
	d.enqueue(cluster, c.Stamp.Binding)
	// A stamp can hold, or release, the binding's other members too.
	if binding != nil && (binding.Status.HeldBy != "" || d.stampOf(binding).Before(c.Stamp)) {
		d.dispatch(binding)
	}
}

// Strays returns the copies in a member of which the hub has no record, in order.
func (d *Dispatcher) Strays(cluster string, session *members.Session) (strays []v1alpha1.ObjectReference) {
	for _, copies := range session.Watched() {
		for _, c := range copies.List() {
			if !c.Deleting && !d.isStandIn(c) && !d.claims(c.Stamp.Binding, cluster, c.Ref) && len(d.removals.get(post{c.Stamp.Binding, cluster})) == 0 {
				strays = append(strays, c.Ref)
			}
		}
	}
	slices.SortFunc(strays, func(a, b v1alpha1.ObjectReference) int { return cmp.Compare(a.String(), b.String()) })
	return slices.CompactFunc(strays, func(a, b v1alpha1.ObjectReference) bool { return a.String() == b.String() })
}

// claims reports whether a binding has an entry for an object in a member.
func (d *Dispatcher) claims(key types.NamespacedName, cluster string, target v1alpha1.ObjectReference) bool {
	binding := d.hub.Bindings.Get(key)
	if binding == nil {
		return false
	}
	_, listed := binding.Spec.Assignment(cluster)
	// Keys are dear to make, and needed only for an object that is known in another version.
	return listed && (binding.Spec.Target == target || render.BindingKey(binding.Spec.Target) == render.BindingKey(target))
}
