// Package whatif answers questions about a snapshot of a fleet. It rebuilds the
// manager's state in memory and has the scheduler's own arbiter rule on it, with
// a clock and members of its own. It never changes a snapshot that it is given.
package whatif

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/arbiter"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/snapshot"
	"github.com/atoll-fleet/atoll/internal/source"
)

// key names a binding.
type key = types.NamespacedName

// world is a hub, its manager and its members.
type world struct {
	origin  *snapshot.Snapshot
	now     time.Time
	hub     *hub.Hub
	fleet   *fleet
	ledger  *capacity.Ledger
	tables  map[string]*capacity.Table
	copies  copies
	demands demands
	// catalog is nil if the demands are fixed.
	catalog *catalog
	arbiter *arbiter.Arbiter
	writes  int

	// due await a ruling, and undelivered their members, which have seen the spec that is given.
	due         queue
	undelivered map[key]*v1alpha1.ResourceBindingSpec
	verdicts    map[key]verdict
	histories   map[key]*history
	// ruled have had a ruling, and observed a word from their member.
	ruled    sets.Set[key]
	observed []copyKey
}

// verdict is what is kept of a ruling beside its spec.
type verdict struct {
	wait    decision.Wait
	parked  bool
	revisit time.Time
}

// demands has nil for an object that nothing asks for.
type demands map[key]*source.Demand

func (d demands) Demand(k key) (*source.Demand, bool) {
	demand, known := d[k]
	return demand, known
}

type copyKey struct {
	binding key
	cluster string
}

type copies map[copyKey]delivery.Observation

func (c copies) Get(k key, cluster string) delivery.Observation { return c[copyKey{k, cluster}] }

// restore makes a world of a snapshot. With nil for fixed, it reads its demands from the snapshot's objects.
func restore(s *snapshot.Snapshot, fixed demands) (*world, error) {
	w := &world{
		origin: s, now: s.Time.Time, ledger: capacity.NewLedger(), tables: map[string]*capacity.Table{}, copies: copies{}, demands: fixed,
		undelivered: map[key]*v1alpha1.ResourceBindingSpec{}, verdicts: map[key]verdict{}, histories: map[key]*history{}, ruled: sets.New[key](),
		hub: &hub.Hub{
			ID: s.Hub.ID, Hosted: s.Hub.Hosted,
			Registrations:   hub.NewStore[*v1alpha1.ClusterRegistration](),
			Bindings:        hub.NewStore[*v1alpha1.ResourceBinding](),
			PriorityClasses: storeOf[*schedulingv1.PriorityClass](s.PriorityClasses),
			Quotas:          storeOf[*v1alpha1.FleetQuota](s.FleetQuotas),
			Budgets:         storeOf[*policyv1.PodDisruptionBudget](s.DisruptionBudgets),
		},
	}
	if err := w.restoreMembers(); err != nil {
		return nil, err
	}
	if fixed == nil {
		w.demands, w.catalog = demands{}, newCatalog(s, w.hub, w.fleet.states)
	}
	w.arbiter = arbiter.New(arbiter.Inputs{Hub: w.hub, Catalog: w.demands, Fleet: w.fleet, Ledger: w.ledger, Copies: w.copies})
	w.arbiter.Terse = true
	for i := range s.Bindings {
		w.restoreBinding(&s.Bindings[i])
	}
	return w, nil
}

func (w *world) restoreBinding(saved *snapshot.Binding) {
	k := render.BindingKey(saved.Spec.Source)
	binding := w.store(k, saved.Created, saved.Generation, saved.Spec)
	for _, c := range saved.Copies {
		w.copies[copyKey{k, c.Cluster}] = c.Observation(binding.UID)
	}
	w.arbiter.Charge(k, &binding.Spec)
}

func storeOf[P interface {
	hub.Object
	*T
}, T any](objects []T) *hub.Store[P] {
	store := hub.NewStore[P]()
	for _, object := range objects {
		store.Wrote(&object)
	}
	return store
}

func (w *world) store(k key, created metav1.Time, generation int64, spec v1alpha1.ResourceBindingSpec) *v1alpha1.ResourceBinding {
	w.writes++
	binding := &v1alpha1.ResourceBinding{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: k.Namespace, Name: k.Name, UID: types.UID(k.String()), CreationTimestamp: created, Generation: generation, ResourceVersion: strconv.Itoa(w.writes),
	}}
	w.hub.Bindings.Wrote(binding)
	return binding
}

func (w *world) restoreMembers() error {
	w.fleet = &fleet{origin: w.origin, byName: map[string]*members.State{}, lacks: map[string]sets.Set[string]{}}
	for _, m := range w.origin.Members {
		registration := &v1alpha1.ClusterRegistration{ObjectMeta: metav1.ObjectMeta{Name: m.Name, Labels: m.Labels}, Spec: m.Spec}
		w.hub.Registrations.Wrote(registration)
		state := &members.State{
			Name: m.Name, Registration: registration, Labels: registration.SelectorLabels(), Judged: !m.Since.IsZero(), Healthy: m.Healthy, Since: m.Since.Time,
		}
		for _, start := range m.Outages {
			state.Outages = append(state.Outages, start.Time)
		}
		w.fleet.byName[m.Name], w.fleet.lacks[m.Name] = state, sets.New(m.Lacks...)
		if m.Inventory == nil {
			continue
		}
		table, err := capacity.Restore(*m.Inventory)
		if err != nil {
			return fmt.Errorf("the snapshot is damaged: in %s, %w", m.Name, err)
		}
		table.SetCeiling(m.Spec.CapacityCeiling)
		w.ledger.Attach(m.Name, table)
		w.tables[m.Name] = table
	}
	w.fleet.states = slices.SortedFunc(maps.Values(w.fleet.byName), func(a, b *members.State) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}

// save returns the world as it is now. It shares with its origin all that no ruling changes.
func (w *world) save() *snapshot.Snapshot {
	s := *w.origin
	s.Time, s.Members, s.Bindings = metav1.NewTime(w.now), slices.Clone(s.Members), nil
	for i, m := range s.Members {
		if inventory, known := w.ledger.Inventory(m.Name); known {
			s.Members[i].Inventory, s.Members[i].Lacks = &inventory, sets.List(w.fleet.lacks[m.Name])
		}
	}
	for _, k := range w.bound() {
		s.Bindings = append(s.Bindings, snapshot.NewBinding(w.hub.Bindings.Get(k), func(cluster string) delivery.Observation { return w.copies.Get(k, cluster) }))
	}
	return &s
}

// bound returns the keys of all bindings, in order.
func (w *world) bound() (keys []key) {
	for _, b := range w.hub.Bindings.List() {
		keys = append(keys, key{Namespace: b.Namespace, Name: b.Name})
	}
	slices.SortFunc(keys, compareKeys)
	return keys
}

func compareKeys(a, b key) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// spec returns a binding's, or an empty one.
func (w *world) spec(k key) *v1alpha1.ResourceBindingSpec {
	if binding := w.hub.Bindings.Get(k); binding != nil {
		return &binding.Spec
	}
	return &v1alpha1.ResourceBindingSpec{}
}

// fleet is the members, whose health never changes.
type fleet struct {
	origin *snapshot.Snapshot
	states []*members.State
	byName map[string]*members.State
	lacks  map[string]sets.Set[string]
}

func (f *fleet) States() []*members.State         { return f.states }
func (f *fleet) State(name string) *members.State { return f.byName[name] }
func (f *fleet) Departed(string) time.Time        { return f.origin.Time.Time }
func (f *fleet) Reconnected() time.Time           { return f.origin.Hub.Reconnected.Time }

func (f *fleet) Serves(state *members.State, kind schema.GroupVersionKind) bool {
	lacks := f.lacks[state.Name]
	return len(lacks) == 0 || !lacks.Has(snapshot.KindID(kind))
}

func (f *fleet) healthy(name string) bool { return f.byName[name] != nil && f.byName[name].Healthy }
