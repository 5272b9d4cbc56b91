package rebalancer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/rebalance"
	"github.com/atoll-fleet/atoll/internal/rebalancer/seen"
)

// stepper takes one plan as far as it can go in one turn.
type stepper struct {
	*view
	*course
	// rules are the policy's, or the defaults once that no longer selects the member.
	rules *rebalance.Policy
	// crowded is set while another plan is changing requests here. Steps take turns, so that each sees the room as it is.
	crowded bool
}

// advance looks after each plan, and reports whether any is changing requests.
func (v *view) advance(ctx context.Context) (busy bool, err error) {
	for _, plan := range v.plansIn(v.name) {
		s := v.stepperOf(plan)
		if !plan.Status.Phase.Acting() && (plan.Status.Phase.Open() || plan.Spec.Undo) {
			s.crowded = slices.ContainsFunc(v.plansIn(v.name), func(other *v1alpha1.RebalancePlan) bool { return v.stepperOf(other).busy() })
		}
		err = errors.Join(err, s.step(ctx), s.save(ctx))
		busy = busy || s.busy()
	}
	return busy, err
}

func (v *view) stepperOf(plan *v1alpha1.RebalancePlan) *stepper {
	s := &stepper{view: v, course: v.courseOf(plan, v.Now), rules: rebalance.NewPolicy("", &v1alpha1.RebalancePolicySpec{})}
	if p := v.policy(plan.Spec.Transfer.Policy); p != nil {
		s.rules = p.Policy
	}
	return s
}

func (s *stepper) busy() bool { return s.status.Phase.Acting() && !s.overdue() }

// overdue counts only the time in which the member could be seen.
func (s *stepper) overdue() bool {
	return s.status.Since != nil && s.Now.Sub(later(s.status.Since.Time, s.current)) > s.rules.StepTimeout
}

func (s *stepper) step(ctx context.Context) error {
	phase, deleted := s.status.Phase, s.plan.DeletionTimestamp != nil
	switch {
	case deleted && !phase.Acting():
	case s.plan.Spec.Undo && phase != v1alpha1.RebalanceUndoing && phase != v1alpha1.RebalanceUndone:
		s.beginUndo()
	case deleted && (phase == v1alpha1.RebalanceShrinking || phase == v1alpha1.RebalanceGrowing):
		s.rollBack(s.Receiver.WorkloadReference, v1alpha1.FaultDeleted, "the plan was deleted")
	case phase == v1alpha1.RebalanceShrinking:
		return s.shrink(ctx)
	case phase == v1alpha1.RebalanceGrowing:
		return s.grow(ctx)
	case phase.Acting():
		return s.retreat(ctx)
	case phase == v1alpha1.RebalanceObserving:
		s.observe()
	case phase.Open():
		s.consider()
	default:
		s.tidy()
	}
	return nil
}

// decidable reports whether there is fresh and whole evidence. Where there is a problem instead, it says so.
func (s *stepper) decidable() bool {
	r := s.reading(s.policy(s.Policy))
	if r.problem != (rebalance.Reason{}) {
		s.say(conditions.Reconciling, "it waits for metrics: "+r.problem.Message)
	}
	return r.sound()
}

func (s *stepper) approved() bool { return s.plan.Spec.Approved || s.rules.Auto }

func (s *stepper) awaitApproval() {
	s.say(conditions.Stalled, "it waits for `atoll rebalance approve "+s.plan.Name+"`")
}

// consider keeps a proposal for as long as it is right, so that noise in the usage has nothing rewritten.
func (s *stepper) consider() {
	if s.status.Phase = v1alpha1.RebalanceProposed; len(s.status.Conditions) == 0 && !s.approved() {
		s.awaitApproval()
	}
	switch {
	case s.policy(s.Policy) == nil:
		s.giveUp("its policy has gone, or no longer selects the member")
	case s.decidable():
		if o := s.Outdated(s.Transfer); o.Holds() && !o.Passes() {
			s.giveUp(o.String())
		} else if !o.Holds() || !s.approved() {
			s.begin()
		} else {
			s.say(conditions.Reconciling, "it waits for "+o.String())
		}
	}
}

// giveUp ends a plan between steps. One that nobody has acted on makes way for the next.
func (s *stepper) giveUp(why string) {
	s.discard = s.status.Step == 0 && !s.plan.Spec.Approved
	s.end(v1alpha1.RebalanceAbandoned, why)
}

// begin starts the next step, if every rule still allows it.
func (s *stepper) begin() {
	if !s.approved() {
		s.awaitApproval()
		return
	}
	if s.crowded {
		s.say(conditions.Reconciling, "it waits for another plan's step in the member to end")
		return
	}
	if o := s.Check(s.Transfer, s.status.Step+1, s.status.Held); o.Passes() && !s.heldTooLong() {
		s.say(conditions.Reconciling, "it waits for "+o.String())
		return
	} else if o.Holds() {
		s.giveUp(o.String())
		return
	}
	s.status.Step++
	s.enter(v1alpha1.RebalanceShrinking, s.progress("the donors give"))
	for _, donor := range s.Donors {
		s.orderStep(donor)
	}
	s.status.Held = s.toHold(s.status.Step)
}

// heldTooLong keeps a plan that cannot go on from holding room for ever.
func (s *stepper) heldTooLong() bool {
	return len(s.status.Held) > 0 && s.Now.Sub(s.status.Since.Time) > s.rules.Cooldown+s.rules.StepTimeout
}

func (s *stepper) progress(what string) string {
	return fmt.Sprintf("step %d of %d: %s", s.status.Step, s.Steps, what)
}

func (s *stepper) orderStep(party v1alpha1.Party) {
	if rebalance.Change(party, s.status.Step-1, s.status.Step) != (rebalance.Amounts{}) {
		s.issue(party, s.requestsAfter(party, s.status.Step), party.Method == v1alpha1.ResizeInPlace)
	}
}

func (s *stepper) shrink(ctx context.Context) error {
	lag, err := s.driveAll(ctx, s.Donors)
	if lag == nil {
		if o := s.Confirm(s.Transfer, s.status.Step, s.status.Held); o.Holds() {
			lag = &delay{workload: o.Workload, what: o.Message}
		}
	}
	if lag != nil {
		s.wait(lag)
		return err
	}
	s.enter(v1alpha1.RebalanceGrowing, s.progress("the room is there, and the receiver takes it"))
	s.orderStep(s.Receiver)
	if len(s.Seats) > 0 && s.status.Step == s.Steps {
		s.status.Held = nil // Schedulers hand it out.
	}
	return err
}

func (s *stepper) grow(ctx context.Context) error {
	lag, err := s.drive(ctx, s.Receiver)
	if len(s.Seats) > 0 && s.status.Step == s.Steps && !s.seated() {
		lag = &delay{workload: s.Receiver.WorkloadReference, what: "none of its replicas has been scheduled"}
	}
	if lag != nil {
		s.wait(lag)
		return err
	}
	s.enter(v1alpha1.RebalanceObserving, s.progress("made; the donors are watched until the cooldown ends"))
	if s.status.Held = nil; s.status.Step < s.Steps && (len(s.Seats) > 0 || s.departs()) {
		s.status.Held = s.toHold(s.status.Step + 1)
	}
	return err
}

// seated reports whether the receiver has got room for a replica since the plan was made, here or elsewhere.
func (s *stepper) seated() bool {
	w, object := s.Find(s.Receiver.WorkloadReference), s.objects[s.Receiver.WorkloadReference]
	return w == nil || w.Unschedulable == 0 ||
		object != nil && slices.ContainsFunc(object.Pods, func(p *seen.Pod) bool { return p.Bound.After(s.plan.CreationTimestamp.Time) })
}

// wait lets a step lag until its deadline.
func (s *stepper) wait(lag *delay) {
	switch {
	case lag.fault != "":
		s.rollBack(lag.workload, lag.fault, lag.what)
	case s.overdue():
		s.rollBack(lag.workload, v1alpha1.FaultStalled, fmt.Sprintf("%s after %s", lag.what, s.rules.StepTimeout))
	case s.Now.Sub(s.status.Since.Time) > min(quietFor, s.rules.StepTimeout/2):
		s.say(conditions.Reconciling, s.progress("it waits for "+lag.workload.String()+": "+lag.what))
	}
}

// quietFor keeps the usual course of a step out of its status.
const quietFor = 10 * time.Second

func (s *stepper) observe() {
	if s.noticeRevert() {
		return
	}
	if s.policy(s.Policy) == nil {
		s.giveUp("its policy has gone, or no longer selects the member")
		return
	}
	if !s.decidable() {
		return
	}
	if o := s.Harm(s.Transfer, s.status.Step, s.stepBegan()); o.Holds() {
		s.rollBack(o.Workload, v1alpha1.FaultHarmed, o.Message)
		return
	}
	unready := slices.IndexFunc(s.Donors, func(p v1alpha1.Party) bool {
		return len(p.Changes) > 0 && s.object(p) != nil && s.Find(p.WorkloadReference).Unready
	})
	// The phase's time is cut to the second.
	switch over := s.status.Since.Add(s.rules.Cooldown + time.Second); {
	case s.reading(s.policy(s.Policy)).taken.Before(over):
		s.say(conditions.Reconciling, s.progress("made; the donors are watched until the cooldown ends"))
	case unready >= 0 && s.Now.Sub(over) > s.rules.StepTimeout:
		s.rollBack(s.Donors[unready].WorkloadReference, v1alpha1.FaultHarmed, "some of its pods are not ready")
	case unready >= 0:
		s.say(conditions.Reconciling, "it waits for the pods of "+s.Donors[unready].String()+" to be ready")
	case s.status.Step == s.Steps:
		s.end(v1alpha1.RebalanceCompleted, "every step is made, and no donor has suffered")
	case len(s.Seats) > 0 && (s.Find(s.Receiver.WorkloadReference) == nil || s.Find(s.Receiver.WorkloadReference).Unschedulable == 0):
		s.end(v1alpha1.RebalanceCompleted, "no replica waits any longer, so the remaining steps are left out")
	default:
		s.begin()
	}
}

// stepBegan returns when the first order that is still in force was issued.
func (s *stepper) stepBegan() time.Time {
	began := s.status.Since.Time
	for _, o := range s.status.Orders {
		if o.Time.Time.Before(began) {
			began = o.Time.Time
		}
	}
	return began
}
