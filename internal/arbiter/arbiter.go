// Package arbiter rules on one demand at a time, against the whole fleet: it takes
// a snapshot, has it decided on, and charges the result to the ledger. It also
// settles what lies between demands: quota, who may preempt whom, and whose turn it is.
//
// It does no I/O and has no clock, so the scheduler and what-if run the very same code.
package arbiter

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/source"
)

// Catalog is as source.Catalog.
type Catalog interface {
	Demand(key types.NamespacedName) (demand *source.Demand, known bool)
}

// Fleet is as members.Fleet. The sessions in its states are never used.
type Fleet interface {
	States() []*members.State
	State(name string) *members.State
	Departed(name string) time.Time
	Reconnected() time.Time
	Serves(state *members.State, kind schema.GroupVersionKind) bool
}

// Copies is as delivery.Board.
type Copies interface {
	Get(key types.NamespacedName, cluster string) delivery.Observation
}

// Inputs is all that the arbiter reads. Of the hub, that is only the stores.
type Inputs struct {
	Hub     *hub.Hub
	Catalog Catalog
	Fleet   Fleet
	Ledger  *capacity.Ledger
	Copies  Copies
}

// Arbiter serves one goroutine. Only Charge, Priority, Ticket, Heed and Elsewhere may be called from others.
type Arbiter struct {
	Inputs
	// Terse lets a ruling that changes no share leave other members out of its Plan and its Note, which is far less work.
	Terse bool

	// members is the memory of the latest snapshot, which ends the one before.
	members   []decision.Member
	books     books
	orders    orders
	returning turnstile
	memos     map[types.NamespacedName]*memo
}

// memo is what is remembered of a demand between rulings. A restart may lose it.
type memo struct {
	// troubles is since when each member has had its present trouble.
	troubles map[string]trouble
	// searched is when victims were last looked for in vain.
	searched time.Time
}

// New returns an arbiter. Every stored binding must be charged before the first ruling.
func New(in Inputs) *Arbiter {
	return &Arbiter{Inputs: in, books: newBooks(), orders: orders{byBinding: map[types.NamespacedName][]order{}}, returning: turnstile{}, memos: map[types.NamespacedName]*memo{}}
}

// Ruling is a binding's next spec, and all that there is to say of it.
type Ruling struct {
	Key    types.NamespacedName
	Demand *source.Demand
	// Binding is nil before the first ruling.
	Binding *v1alpha1.ResourceBinding
	Spec    v1alpha1.ResourceBindingSpec
	// Plan is the planner's answer for the demand as it is, even where that is not let in.
	Plan placement.Plan

	// Wait is why replicas have no cluster, and Snag why some that have one do not run.
	Wait, Snag decision.Wait
	// Note is what else there is to know.
	Note string
	// Moved is set when Spec.LastMove is new.
	Moved bool
	// Parked is set when room, quota or a turn that another gives up could change the ruling.
	Parked bool
	// Revisit is when time alone could, or zero.
	Revisit time.Time

	now time.Time
	// size is the one that Spec records, if the ruling has come so far.
	size size
	// troubles are those that this very ruling has seen.
	troubles map[string]trouble
	// ordered are the rebalancer's orders for replicas to leave.
	ordered []order
}

func (r *Ruling) revisitAt(t time.Time) { r.Revisit = decision.Sooner(r.Revisit, t) }

// newRuling begins with the binding's spec, and what a demand says even if it is invalid.
func newRuling(key types.NamespacedName, demand *source.Demand, binding *v1alpha1.ResourceBinding, now time.Time) *Ruling {
	r := &Ruling{Key: key, Demand: demand, Binding: binding, now: now}
	if binding != nil {
		r.Spec = binding.Spec
	}
	r.Spec.Source, r.Spec.SourceUID, r.Spec.Target = demand.Source, demand.Object.GetUID(), demand.Target
	r.Spec.SourceGeneration = demand.Object.GetGeneration()
	r.Spec.Policy, r.Spec.Handling, r.Spec.Released = demand.Policy, demand.Handling, false
	r.Spec.Suspended = demand.Suspend.DeliverySuspension
	return r
}

// Rule decides on a live demand, and charges the decision. Until the next ruling
// it also stays charged for the binding as it is, since the write may fail.
func (a *Arbiter) Rule(key types.NamespacedName, demand *source.Demand, binding *v1alpha1.ResourceBinding, now time.Time) *Ruling {
	r := newRuling(key, demand, binding, now)
	previous := r.Spec
	priority, known := a.Priority(demand, binding)
	var classless decision.Wait
	if !known {
		classless = decision.Wait{
			Reason:  v1alpha1.ReasonPriorityClassMissing,
			Message: fmt.Sprintf("the hub has no PriorityClass %q: create it, or name another", demand.PriorityClassName),
		}
	}
	a.giveWay(r, priority)
	a.takeOrders(r)
	switch {
	case demand.Invalid != nil:
		r.Wait, r.Spec.Nomination = decision.Wait{Reason: v1alpha1.ReasonInvalidSpec, Message: demand.Invalid.Error()}, nil
	case !known && previous.Revision == "":
		r.Wait, r.Spec.Replicas = classless, demand.Replicas
	default:
		r.Spec.Priority = priority
		a.recordFinish(r)
		a.decide(r)
		dropLapsed(r)
		r.Wait = cmp.Or(r.Wait, classless)
	}
	a.charge(key, &r.Spec, previous.Clusters, r.size)
	return r
}

// Priority lets a binding keep its priority when its class is deleted, as a pod does.
func (a *Arbiter) Priority(demand *source.Demand, binding *v1alpha1.ResourceBinding) (priority int32, known bool) {
	if demand.PriorityClassName == "" {
		return 0, true
	}
	if class := a.Hub.PriorityClasses.Get(types.NamespacedName{Name: demand.PriorityClassName}); class != nil {
		return class.Value, true
	}
	if binding != nil {
		priority = binding.Spec.Priority
	}
	return priority, !demand.RequiresClass
}

// Review takes in a binding as it is stored, or with nil that there is none. It
// reports whether a parked demand may now have its turn.
func (a *Arbiter) Review(key types.NamespacedName, binding *v1alpha1.ResourceBinding) (turn bool) {
	booked := cmp.Or(a.books.get(key), &v1alpha1.ResourceBindingSpec{})
	switch {
	case binding == nil:
		turn = len(booked.Clusters) > 0 || booked.Nomination != nil // The ledger knows nothing of quota and bars.
		a.Ledger.Set(key, capacity.Claim{})
		a.books.set(key, nil, size{})
		delete(a.memos, key)
	case booked.Nomination != nil && (binding.Spec.Released || binding.DeletionTimestamp != nil):
		// No ruling is to come that would end its nomination.
		spec := binding.Spec
		spec.Nomination, turn = nil, true
		a.Charge(key, &spec)
	}
	return a.returning.leave(key, binding) || turn
}

// Forget drops what is remembered of a demand between rulings, as a restart would. Its charge stays.
func (a *Arbiter) Forget(key types.NamespacedName) {
	delete(a.memos, key)
	delete(a.returning, key)
}

func (a *Arbiter) memo(key types.NamespacedName) *memo {
	if a.memos[key] == nil {
		a.memos[key] = &memo{}
	}
	return a.memos[key]
}
