// Package members owns the connections to member clusters: their credentials,
// clients, trimmed caches and health. Each member has a loop of its own, so
// that one which is dead, hung or slow holds up no other.
package members

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/tunnel"
)

// ConnectGrace is how long work that may concern a member waits for its first
// probe. Without it the first member to connect would get everything.
const ConnectGrace = 2 * time.Second

// Fleet is all registered members.
type Fleet struct {
	hub            *hub.Hub
	ledger         *capacity.Ledger
	tunnels        *tunnel.Server
	allowedPlugins []string
	log            logr.Logger
	probes         *prometheus.HistogramVec
	failures       *prometheus.CounterVec

	listeners     []func(name string)
	probeHandlers []func(name string)
	copyHandlers  []func(name string, c *Copy)

	ctx   context.Context
	loops sync.WaitGroup

	mu          sync.RWMutex
	members     map[string]*member
	states      map[string]*State
	sorted      []*State
	started     time.Time
	departed    map[string]time.Time
	reconnected time.Time
}

// NewFleet returns a fleet that connects to each registration as the hub's
// stores show it, until ctx ends. allowedPlugins lists the commands that a
// stored kubeconfig may run. tunnels is nil if no agent can reach this manager.
func NewFleet(ctx context.Context, h *hub.Hub, ledger *capacity.Ledger, tunnels *tunnel.Server, allowedPlugins []string, metrics prometheus.Registerer) *Fleet {
	f := &Fleet{
		hub: h, ledger: ledger, tunnels: tunnels, allowedPlugins: allowedPlugins, ctx: ctx, log: logr.FromContextOrDiscard(ctx),
		members: map[string]*member{}, states: map[string]*State{}, departed: map[string]time.Time{}, started: time.Now(),
		probes: promauto.With(metrics).NewHistogramVec(prometheus.HistogramOpts{
			Name: "atoll_member_probe_duration_seconds", Help: "Time taken to probe a member, or to connect to it.",
		}, []string{"cluster"}),
		failures: promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "atoll_member_probe_failures_total", Help: "Probes of a member, and attempts to connect to it, that failed.",
		}, []string{"cluster"}),
	}
	h.Registrations.OnChange(func(before, after *v1alpha1.ClusterRegistration) {
		if before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation || !maps.Equal(before.Labels, after.Labels) {
			f.register(cmp.Or(after, before).Name)
		}
	})
	h.Kubeconfigs.OnChange(func(before, after *corev1.Secret) {
		f.pokeIf(func(s *State) bool { return s.Registration.Spec.KubeconfigSecretRef.Name == cmp.Or(after, before).Name })
	})
	if tunnels != nil {
		tunnels.OnChange(f.reroute)
	}
	return f
}

// OnChange has listen called when a member comes or goes, or its registration,
// health, session or kinds change. Listeners of all three sorts are added
// before the hub is synced, and must not block.
func (f *Fleet) OnChange(listen func(name string)) { f.listeners = append(f.listeners, listen) }

// OnProbe has listen called after every verdict on a member, changed or not.
func (f *Fleet) OnProbe(listen func(name string)) { f.probeHandlers = append(f.probeHandlers, listen) }

// OnCopy has listen called with each copy that appears, changes or goes.
func (f *Fleet) OnCopy(listen func(name string, c *Copy)) {
	f.copyHandlers = append(f.copyHandlers, listen)
}

// Wait returns once the fleet's context has ended and every connection is closed.
func (f *Fleet) Wait() {
	<-f.ctx.Done()
	f.loops.Wait()
}

// State returns a member's state, or nil if it is not registered.
func (f *Fleet) State(name string) *State {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.states[name]
}

// States returns every member's state, in the order of their names. It is shared.
func (f *Fleet) States() []*State {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.sorted
}

// Serves reports whether a healthy member has an API for a kind.
func (*Fleet) Serves(state *State, kind schema.GroupVersionKind) bool {
	return state.Session.Serves(kind)
}

// Departed returns since when a name is known to have no registration.
func (f *Fleet) Departed(name string) time.Time {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return cmp.Or(f.departed[name], f.started)
}

// Reconnected returns when the hub last went from no healthy member to one.
func (f *Fleet) Reconnected() time.Time {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.reconnected
}

func (f *Fleet) register(name string) {
	registration := f.hub.Registrations.Get(types.NamespacedName{Name: name})
	f.mu.Lock()
	m := f.members[name]
	if m != nil && (registration == nil || registration.UID != m.uid) {
		m.stop()
		delete(f.members, name)
		f.departed[name] = time.Now()
		f.probes.DeleteLabelValues(name)
		f.failures.DeleteLabelValues(name)
		f.publish(name, nil)
		m = nil
	}
	switch {
	case m != nil:
		f.publish(name, new(f.states[name].with(registration)))
		m.poke()
	case registration != nil && f.ctx.Err() == nil:
		ctx, stop := context.WithCancel(f.ctx)
		m = &member{fleet: f, name: name, uid: registration.UID, poked: make(chan struct{}, 1), rerouted: make(chan struct{}, 1), stop: stop}
		m.probes, m.failures = f.probes.WithLabelValues(name), f.failures.WithLabelValues(name)
		f.members[name] = m
		delete(f.departed, name)
		f.publish(name, new(newState(registration, time.Now())))
		f.loops.Go(func() { m.run(ctx) })
	}
	f.mu.Unlock()
	f.announce(name)
}

func (f *Fleet) publish(name string, state *State) {
	if f.states[name] = state; state == nil {
		delete(f.states, name)
	}
	f.sorted = slices.SortedFunc(maps.Values(f.states), func(a, b *State) int { return cmp.Compare(a.Name, b.Name) })
}

func (f *Fleet) judge(m *member, v verdict) {
	f.mu.Lock()
	if f.members[m.name] != m {
		f.mu.Unlock()
		return
	}
	before := f.states[m.name]
	after := before.after(v)
	if after.Healthy && !slices.ContainsFunc(f.sorted, func(s *State) bool { return s.Healthy }) {
		f.reconnected = time.Now()
	}
	f.publish(m.name, &after)
	f.mu.Unlock()

	if before.ClusterID != after.ClusterID {
		f.pokeIf(func(s *State) bool { return s.Name != m.name && s.ClusterID == after.ClusterID })
	}
	if !after.Healthy && before.Reason != after.Reason {
		f.log.Info("Member is unhealthy", "cluster", m.name, "reason", after.Reason, "cause", after.Message)
		f.hub.Events.Eventf(after.Registration, nil, corev1.EventTypeWarning, after.Reason, "Probe", "%.900s", after.Message)
	} else if after.Healthy && before.Judged && !before.Healthy {
		f.log.Info("Member has recovered", "cluster", m.name)
		f.hub.Events.Eventf(after.Registration, nil, corev1.EventTypeNormal, "Recovered", "Probe", "The member is healthy again")
	}
	if before.Reason != after.Reason || before.Session != after.Session {
		f.announce(m.name)
	}
	for _, listen := range f.probeHandlers {
		listen(m.name)
	}
}

func (f *Fleet) announce(name string) {
	for _, listen := range f.listeners {
		listen(name)
	}
}

func (f *Fleet) announceCopy(name string, c *Copy) {
	for _, listen := range f.copyHandlers {
		listen(name, c)
	}
}

func (f *Fleet) pokeIf(concerned func(*State) bool) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	for name, state := range f.states {
		if concerned(state) {
			f.members[name].poke()
		}
	}
}

// reroute has a member probed at once, even in an outage: its tunnel has opened or ended.
func (f *Fleet) reroute(name string) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if m := f.members[name]; m != nil {
		signal(m.rerouted)
	}
}

// kindsIn returns the kinds that the hub knows a member to hold. A stray's must
// be among them, or it would be forgotten, and its companions taken from under it.
func (f *Fleet) kindsIn(name string) sets.Set[schema.GroupVersionKind] {
	kinds := sets.New[schema.GroupVersionKind]()
	if registration := f.hub.Registrations.Get(types.NamespacedName{Name: name}); registration != nil {
		for _, stray := range registration.Status.Strays {
			kinds.Insert(stray.GroupVersionKind())
		}
	}
	for _, removal := range f.hub.Removals.List() {
		if removal.Spec.ClusterName == name {
			kinds.Insert(removal.Spec.Target.GroupVersionKind())
		}
	}
	return kinds
}

// vouch checks that a registration leads to the cluster that it means, and is
// the first to. A cluster under two names would have its room spent twice.
func (f *Fleet) vouch(registration *v1alpha1.ClusterRegistration, clusterID string) error {
	if want := registration.Spec.ClusterID; want != "" && want != clusterID {
		return fault{v1alpha1.ReasonWrongCluster, fmt.Errorf("its credentials lead to cluster %s, and spec.clusterID is %s", clusterID, want)}
	}
	for _, other := range f.States() {
		order := cmp.Or(other.Registration.CreationTimestamp.Compare(registration.CreationTimestamp.Time), cmp.Compare(other.Name, registration.Name))
		if other.ClusterID == clusterID && other.Name != registration.Name && order < 0 {
			return fault{v1alpha1.ReasonDuplicateCluster, fmt.Errorf("this cluster is already registered as %s: delete one of the two", other.Name)}
		}
	}
	return nil
}
