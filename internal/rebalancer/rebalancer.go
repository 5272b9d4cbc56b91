// Package rebalancer gathers what the planner in package rebalance needs, records its
// transfers as RebalancePlans, and carries them out. Each member has a lane of its own.
package rebalancer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/rebalance"
	"github.com/atoll-fleet/atoll/internal/source"
	"github.com/atoll-fleet/atoll/internal/work"
)

// Placer is as scheduler.Scheduler.
type Placer interface {
	Elsewhere(key types.NamespacedName, cluster string, replicas int32, now time.Time) map[string]int32
}

// Inputs is all that the rebalancer reads.
type Inputs struct {
	Hub     *hub.Hub
	HPAs    *hub.Store[*autoscalingv2.HorizontalPodAutoscaler]
	Fleet   *members.Fleet
	Catalog *source.Catalog
	Placer  Placer
}

// Rebalancer is the only writer of RebalancePlans, but for what operators say of them.
type Rebalancer struct {
	Inputs
	members  *work.Queue[string]
	policies *work.Queue[string]
	phases   *prometheus.CounterVec

	// proposing keeps two members from making room for the same waiting replicas.
	proposing sync.Mutex
	running   sync.WaitGroup

	mu    sync.RWMutex
	lanes map[string]*lane
}

// New returns a rebalancer, subscribed to its inputs.
func New(in Inputs, registry prometheus.Registerer) *Rebalancer {
	r := &Rebalancer{
		Inputs: in, members: work.NewQueue[string]("rebalancer"), policies: work.NewQueue[string]("rebalancepolicies"), lanes: map[string]*lane{},
		phases: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: "atoll_rebalance_phases_total", Help: "Times that a RebalancePlan has entered a phase.",
		}, []string{"phase"}),
	}
	for _, phase := range []v1alpha1.RebalancePhase{
		v1alpha1.RebalanceShrinking, v1alpha1.RebalanceGrowing, v1alpha1.RebalanceObserving, v1alpha1.RebalanceRollingBack, v1alpha1.RebalanceUndoing,
		v1alpha1.RebalanceCompleted, v1alpha1.RebalanceAbandoned, v1alpha1.RebalanceRolledBack, v1alpha1.RebalanceReverted, v1alpha1.RebalanceUndone,
	} {
		r.phases.WithLabelValues(string(phase)) // A series that begins at 1 shows no increase.
	}
	in.Fleet.OnChange(func(name string) {
		r.members.Add(name)
		r.reviewPolicies()
	})
	addAll := func() {
		for _, state := range in.Fleet.States() {
			r.members.Add(state.Name)
		}
	}
	in.Hub.Recovery.OnChange(func(_, _ *corev1.ConfigMap) { addAll() })
	in.Hub.RebalancePolicies.OnChange(func(before, after *v1alpha1.RebalancePolicy) {
		r.policies.Add(cmp.Or(after, before).Name)
		if before == nil || after == nil || before.Generation != after.Generation {
			addAll()
		}
	})
	in.Hub.RebalancePlans.OnChange(func(before, after *v1alpha1.RebalancePlan) {
		if before == nil || after == nil || before.Generation != after.Generation {
			r.members.Add(cmp.Or(after, before).Spec.Transfer.Cluster)
		}
	})
	return r
}

// Run works until ctx ends. The hub and the catalog must be synced.
func (r *Rebalancer) Run(ctx context.Context) {
	r.running.Go(func() { r.policies.Run(ctx, 1, r.reconcilePolicy) })
	r.members.Run(ctx, 1, r.reconcileMember)
	r.running.Wait()
}

// reconcileMember gives a member a lane for as long as it has a Prometheus or plans, and has the lane look afresh.
func (r *Rebalancer) reconcileMember(ctx context.Context, name string) (time.Duration, error) {
	state := r.Fleet.State(name)
	wanted := state != nil && (state.Registration.Spec.Prometheus != nil || len(r.plansIn(name)) > 0)

	r.mu.Lock()
	l := r.lanes[name]
	switch {
	case wanted && l == nil:
		l = newLane(r, name)
		r.lanes[name] = l
		laneCtx, stop := context.WithCancel(ctx)
		l.stop = stop
		r.running.Go(func() { l.run(laneCtx) })
	case wanted:
		l.doubt()
	case l != nil:
		l.stop()
		delete(r.lanes, name)
	}
	r.mu.Unlock()

	if state == nil {
		return 0, r.abandonAll(ctx, name)
	}
	return 0, nil
}

// plansIn returns a member's plans, the oldest first.
func (r *Rebalancer) plansIn(cluster string) []*v1alpha1.RebalancePlan {
	plans := slices.DeleteFunc(r.Hub.RebalancePlans.List(), func(p *v1alpha1.RebalancePlan) bool { return p.Spec.Transfer.Cluster != cluster })
	slices.SortFunc(plans, func(a, b *v1alpha1.RebalancePlan) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return plans
}

// abandonAll ends the plans of a member that has left the fleet.
func (r *Rebalancer) abandonAll(ctx context.Context, cluster string) error {
	for _, plan := range r.plansIn(cluster) {
		c := r.courseOf(plan, time.Now())
		if plan.Status.Phase.Open() {
			message := []string{"the member is not registered"}
			for _, order := range plan.Status.Orders {
				if order.Held {
					message = append(message, "the rollouts of "+order.String()+" may be left paused or partitioned")
				}
			}
			c.end(v1alpha1.RebalanceAbandoned, strings.Join(message, "; "))
		}
		if err := c.save(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rebalancer) lane(name string) *lane {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.lanes[name]
}

// Report returns the outcome of the latest pass over a member, or nil if it has no Prometheus. It is shared.
func (r *Rebalancer) Report(cluster string) *rebalance.Report {
	l := r.lane(cluster)
	if l == nil {
		return nil
	}
	if o := l.outcome.Load(); o != nil {
		return &o.Report
	}
	return &rebalance.Report{Problem: rebalance.Reason{Code: v1alpha1.ReasonProgressing, Message: "its usage is being read for the first time"}}
}
