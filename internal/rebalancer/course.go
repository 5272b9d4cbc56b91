package rebalancer

import (
	"context"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/hub"
)

// course is a plan's next status in the making. All that is to be done to a member is
// first written here as an order, so that whoever leads next can carry on.
type course struct {
	rebalancer *Rebalancer
	plan       *v1alpha1.RebalancePlan
	*v1alpha1.Transfer
	status v1alpha1.RebalancePlanStatus
	now    metav1.Time
	// discard is set for a plan that has nothing more to tell.
	discard bool
}

func (r *Rebalancer) courseOf(plan *v1alpha1.RebalancePlan, now time.Time) *course {
	return &course{rebalancer: r, plan: plan, Transfer: &plan.Spec.Transfer, status: *plan.Status.DeepCopy(), now: metav1.NewTime(now).Rfc3339Copy()}
}

// enter begins a phase.
func (c *course) enter(phase v1alpha1.RebalancePhase, message string) {
	c.status.Phase, c.status.Since = phase, new(c.now)
	c.say(conditions.Reconciling, message)
}

// say sets the conditions, whose reason is always the phase.
func (c *course) say(as func(reason, message string) []metav1.Condition, message string) {
	c.status.Conditions = as(string(c.status.Phase), message)
}

func (c *course) end(phase v1alpha1.RebalancePhase, message string) {
	c.enter(phase, message)
	c.status.Held = nil
	if phase == v1alpha1.RebalanceCompleted || phase == v1alpha1.RebalanceUndone {
		c.say(conditions.Ready, message)
	} else {
		c.say(conditions.Stalled, message)
	}
}

func (c *course) order(ref v1alpha1.WorkloadReference) *v1alpha1.Order {
	if at := slices.IndexFunc(c.status.Orders, func(o v1alpha1.Order) bool { return o.WorkloadReference == ref }); at >= 0 {
		return &c.status.Orders[at]
	}
	return nil
}

// issue replaces a workload's order.
func (c *course) issue(party v1alpha1.Party, requests []v1alpha1.AdjustedRequest, held bool) {
	next := v1alpha1.Order{WorkloadReference: party.WorkloadReference, Adjustment: v1alpha1.Adjustment{Requests: requests, Time: c.now, Held: held}}
	if order := c.order(party.WorkloadReference); order != nil {
		*order = next
	} else {
		c.status.Orders = append(c.status.Orders, next)
	}
}

func (c *course) holdsRollouts() bool {
	return slices.ContainsFunc(c.status.Orders, func(o v1alpha1.Order) bool { return o.Held })
}

// save writes what has changed. The finalizer is there for as long as deleting the plan would leave a step half made.
func (c *course) save(ctx context.Context) (err error) {
	h, plan := c.rebalancer.Hub, c.plan
	if c.discard {
		if err = client.IgnoreNotFound(h.Client.Delete(ctx, plan, client.Preconditions{UID: &plan.UID, ResourceVersion: &plan.ResourceVersion})); err == nil {
			h.RebalancePlans.Gone(plan)
		}
		return err
	}
	acting := c.status.Phase.Acting()
	if acting && plan.DeletionTimestamp == nil {
		if plan, err = h.RebalancePlans.SetFinalizer(ctx, h.Client, plan, true); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	c.status.ObservedGeneration = c.plan.Generation
	c.status.Conditions = conditions.Succeed(plan.Status.Conditions, c.status.Conditions, c.plan.Generation, c.now)
	if !equality.Semantic.DeepEqual(plan.Status, c.status) {
		// An approval may have been withdrawn meanwhile.
		ops := []hub.Op{hub.Expect("/metadata/generation", c.plan.Generation), hub.Set("/status", c.status)}
		if plan, err = h.RebalancePlans.PatchStatus(ctx, h.Client, plan, ops...); err != nil {
			return client.IgnoreNotFound(err)
		}
		c.announce(ctx)
	}
	if !acting {
		_, err = h.RebalancePlans.SetFinalizer(ctx, h.Client, plan, false)
	}
	return err
}

func (c *course) announce(ctx context.Context) {
	phase := c.status.Phase
	if phase == c.plan.Status.Phase || phase == v1alpha1.RebalanceProposed {
		return
	}
	eventType, message := corev1.EventTypeNormal, c.status.Conditions[0].Message
	if c.status.Fault != nil && !c.plan.Spec.Undo {
		eventType = corev1.EventTypeWarning
	}
	c.rebalancer.phases.WithLabelValues(string(phase)).Inc()
	c.rebalancer.Hub.Events.Eventf(c.plan, nil, eventType, string(phase), "Rebalance", "%.900s", message)
	logr.FromContextOrDiscard(ctx).Info("Rebalancing", "plan", c.plan.Name, "phase", phase, "step", c.status.Step, "detail", message)
}
