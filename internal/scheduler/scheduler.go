// Package scheduler turns demands into bindings.
//
// One goroutine makes all decisions, in order of priority, and charges each to
// the ledger before it makes the next: that is why no room is spent twice.
// Only the writes that record decisions run side by side.
package scheduler

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/arbiter"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/revisions"
	"github.com/atoll-fleet/atoll/internal/source"
	"github.com/atoll-fleet/atoll/internal/work"
)

const (
	concurrentWrites = 16
	writeTimeout     = 30 * time.Second
)

// Inputs is all that the scheduler reads.
type Inputs struct {
	Hub       *hub.Hub
	Catalog   *source.Catalog
	Fleet     *members.Fleet
	Ledger    *capacity.Ledger
	Revisions *revisions.Store
	Copies    *delivery.Board
	// Survey is as delivery.Dispatcher's.
	Survey func(key types.NamespacedName, target v1alpha1.ObjectReference, manifest render.Manifest) delivery.Survey
}

// Scheduler is the only writer of bindings' specs.
type Scheduler struct {
	Inputs
	// Verdicts says how far each demand has been decided on.
	Verdicts *Verdicts

	queue   *queue
	backoff workqueue.TypedRateLimiter[types.NamespacedName]
	arbiter *arbiter.Arbiter
	metrics metrics
	pulse   pulse
	herald  herald
}

// write is the part of a step that talks to the hub.
type write func(ctx context.Context) error

// New returns a scheduler, subscribed to its inputs.
func New(in Inputs, registry prometheus.Registerer) *Scheduler {
	s := &Scheduler{
		Inputs:   in,
		Verdicts: newVerdicts(),
		backoff:  workqueue.NewTypedItemExponentialFailureRateLimiter[types.NamespacedName](20*time.Millisecond, 15*time.Second),
		arbiter:  arbiter.New(arbiter.Inputs{Hub: in.Hub, Catalog: in.Catalog, Fleet: in.Fleet, Ledger: in.Ledger, Copies: in.Copies}),
	}
	s.queue, s.herald.swamped = newQueue(s.ticket), s.Swamped
	s.metrics = newMetrics(registry, s.Verdicts, s.queue)

	in.Catalog.OnChange(s.queue.addChanged)
	in.Hub.Bindings.OnChange(func(before, after *v1alpha1.ResourceBinding) {
		if before == nil || after == nil || before.UID != after.UID || before.Generation != after.Generation ||
			len(before.OwnerReferences) != len(after.OwnerReferences) || len(before.Finalizers) != len(after.Finalizers) {
			s.queue.add(client.ObjectKeyFromObject(cmp.Or(after, before)))
			s.tellOthers(before, after)
		}
	})
	in.Copies.OnChange(s.copyChanged)
	in.Ledger.OnChange(func(_ string, freed bool) {
		if freed {
			s.queue.sweep()
		}
	})
	in.Ledger.OnUnschedulable(s.recheck)
	in.Fleet.OnChange(func(string) { s.addAll() })
	in.Hub.PriorityClasses.OnChange(func(_, _ *schedulingv1.PriorityClass) { s.addAll() })
	in.Hub.Quotas.OnChange(func(before, after *v1alpha1.FleetQuota) {
		if before == nil || after == nil || before.Generation != after.Generation {
			s.queue.sweep()
		}
	})
	in.Hub.Budgets.OnChange(func(_, _ *policyv1.PodDisruptionBudget) { s.queue.sweep() })
	in.Hub.RebalancePlans.OnChange(func(before, after *v1alpha1.RebalancePlan) { s.queue.add(s.arbiter.Heed(before, after)...) })
	s.heedRecovery()
	return s
}

// Elsewhere is as arbiter.Arbiter's.
func (s *Scheduler) Elsewhere(key types.NamespacedName, cluster string, replicas int32, now time.Time) map[string]int32 {
	return s.arbiter.Elsewhere(key, cluster, replicas, now)
}

// tellOthers passes on what a binding's change means to others, and the ledger does not tell them.
func (s *Scheduler) tellOthers(before, after *v1alpha1.ResourceBinding) {
	if after != nil && after.Spec.Nomination != nil {
		for _, victim := range after.Spec.Nomination.Victims {
			s.queue.add(render.BindingKey(victim.Source))
		}
	}
	if before != nil && (before.Spec.Nomination != nil || after != nil && len(after.Spec.Evictions) > 0 || len(s.Hub.Quotas.In(before.Namespace)) > 0) {
		s.queue.sweep()
	}
}

// copyChanged spares most bindings a ruling for each step of their rollouts: they need one only if a copy stays unready.
func (s *Scheduler) copyChanged(key types.NamespacedName) {
	binding := s.Hub.Bindings.Get(key)
	if binding == nil {
		return
	}
	unready := func(a v1alpha1.Assignment) bool { return s.Copies.Get(key, a.Name).State != v1alpha1.CopyReady }
	if arbiter.HangsOnCopies(&binding.Spec) || s.Verdicts.Get(key).Snag.Reason != "" {
		s.queue.add(key)
	} else if slices.ContainsFunc(binding.Spec.Clusters, unready) {
		s.recheck(key)
	}
}

func (s *Scheduler) recheck(key types.NamespacedName) {
	s.queue.addAt(key, time.Now().Add(arbiter.Recheck))
}

func (s *Scheduler) addAll() {
	bindings := s.Hub.Bindings.List()
	keys := make([]types.NamespacedName, len(bindings))
	for i, binding := range bindings {
		keys[i] = client.ObjectKeyFromObject(binding)
	}
	s.queue.add(keys...)
	s.queue.sweep()
}

// Run decides until ctx ends. The hub and the catalog must be synced.
func (s *Scheduler) Run(ctx context.Context) {
	for _, binding := range s.Hub.Bindings.List() {
		s.arbiter.Charge(client.ObjectKeyFromObject(binding), &binding.Spec)
	}

	defer s.herald.flush()
	var writes sync.WaitGroup
	defer writes.Wait()
	slots := make(chan struct{}, concurrentWrites)
	for {
		// The slot comes first, so that a decision is fresh when it is written.
		slots <- struct{}{}
		key, now, ok := s.queue.next(ctx)
		if !ok {
			return
		}
		changed := s.queue.currentChange
		finish := func(err error) {
			if err != nil {
				work.LogRetry(ctx, err, s.backoff.NumRequeues(key), "queue", "scheduler", "key", key)
				s.queue.unanswered(key, changed)
				s.queue.unpark(key) // Or the room that it has just given back would wake it.
				s.queue.addAt(key, time.Now().Add(s.backoff.When(key)))
			} else {
				s.backoff.Forget(key)
			}
			s.queue.done(key)
			<-slots
		}
		if commit := s.step(key, now); commit == nil {
			finish(nil)
		} else {
			writes.Go(func() {
				ctx, cancel := context.WithTimeout(ctx, writeTimeout)
				defer cancel()
				finish(commit(ctx))
			})
		}
	}
}

// Swamped reports a burst: decisions come fast, or more demands wait than can be written at once.
func (s *Scheduler) Swamped() bool {
	return s.pulse.racing(time.Now()) || s.queue.backlog() > concurrentWrites
}

// step works out what a key needs, and returns the write for it, if any.
func (s *Scheduler) step(key types.NamespacedName, now time.Time) write {
	demand, known := s.Catalog.Demand(key)
	binding := s.Hub.Bindings.Get(key)
	if s.arbiter.Review(key, binding) {
		s.queue.sweep()
	}
	wanted := demand != nil && demand.Object.GetDeletionTimestamp() == nil

	switch {
	case binding != nil && (binding.DeletionTimestamp != nil || !known || demand == nil && binding.Spec.Released && s.Catalog.Idle(key) != nil):
		return nil
	case binding != nil && (!wanted || outlived(binding, demand)):
		return func(ctx context.Context) error { return s.retire(ctx, binding, demand == nil) }
	case wanted:
		return s.place(key, demand, binding, now)
	}
	s.Revisions.Forget(key)
	s.Verdicts.forget(key)
	if demand == nil || s.Catalog.Held(demand, false) {
		return nil
	}
	return func(ctx context.Context) error { return s.Catalog.Hold(ctx, demand, false) }
}
