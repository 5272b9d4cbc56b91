package rebalancer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// keptFor is how long a plan stays once it has ended, and none of its adjustments is in force.
const keptFor = 7 * 24 * time.Hour

func (s *stepper) rollBack(blamed v1alpha1.WorkloadReference, reason, what string) {
	s.status.Fault = &v1alpha1.RebalanceFault{WorkloadReference: blamed, Reason: reason, Message: conditions.Clip(what)}
	s.enter(v1alpha1.RebalanceRollingBack, s.progress("it is being undone, for "+blamed.String()+": "+what))
	s.status.Step--
}

func (s *stepper) beginUndo() {
	if s.status.Step == 0 && len(s.status.Orders) == 0 {
		s.end(v1alpha1.RebalanceUndone, "it had changed nothing")
		return
	}
	for _, party := range s.Parties() {
		// What that plan's receiver has was partly this one's to give back, so the total would rise.
		if _, later := s.neighbours(party); later != nil && later.Spec.Undo {
			s.say(conditions.Reconciling, "it waits for the later plan "+later.Name+" to be undone")
			return
		} else if later != nil {
			s.say(conditions.Stalled, "the later plan "+later.Name+" has changed "+party.String()+" too: undo that first")
			return
		}
	}
	if !s.crowded {
		s.enter(v1alpha1.RebalanceUndoing, "its changes are being undone")
	}
}

// neighbours returns an earlier and a later plan that have changed a party and are not undone, where there are any.
func (s *stepper) neighbours(party v1alpha1.Party) (earlier, later *v1alpha1.RebalancePlan) {
	passed := false
	for _, plan := range s.plansIn(s.name) {
		shares := plan.Status.Step > 0 && plan.Status.Phase != v1alpha1.RebalanceUndone &&
			slices.ContainsFunc(plan.Spec.Transfer.Parties(), func(p v1alpha1.Party) bool { return p.UID == party.UID && len(p.Changes) > 0 })
		switch {
		case plan.UID == s.plan.UID:
			passed = true
		case shares && passed:
			later = plan
		case shares:
			earlier = plan
		}
	}
	return earlier, later
}

// retreat takes the workloads back: by one step, or by all. What shrinks goes first, and makes the room for the rest.
func (s *stepper) retreat(ctx context.Context) error {
	var shrinking, growing []v1alpha1.Party
	s.status.Held = nil
	for _, party := range s.Parties() {
		if len(party.Changes) == 0 || s.object(party) == nil {
			continue
		}
		if growth := s.growthTo(party, s.haven(party)); growth[rebalance.CPU] > 0 || growth[rebalance.Memory] > 0 {
			growing, s.status.Held = append(growing, party), append(s.status.Held, s.seatsOf(party.WorkloadReference, growth)...)
		} else {
			shrinking = append(shrinking, party)
		}
	}
	// Growers take turns, since each must find the room as the last has left it.
	groups := append([][]v1alpha1.Party{shrinking}, slices.Collect(slices.Chunk(growing, 1))...)
	var first *delay
	var failures error
	for _, group := range groups {
		var lag *delay
		var err error
		if first != nil && !s.overdue() {
			// Their turn has not come, but none of them stays paused for that.
			_, err = s.driveAll(ctx, slices.DeleteFunc(slices.Clone(group), func(p v1alpha1.Party) bool {
				return s.order(p.WorkloadReference) == nil || !s.order(p.WorkloadReference).Held && !s.object(p).Held()
			}))
		} else if cramped := s.orderBack(group); cramped != nil {
			lag = cramped
		} else {
			lag, err = s.driveAll(ctx, group)
		}
		first, failures = cmp.Or(first, lag), errors.Join(failures, err)
	}
	if first != nil {
		s.linger(first)
	} else {
		s.endRetreat()
	}
	return failures
}

// haven returns the requests that a party returns to. A revert voids the whole transfer, and what it has put back stays so.
func (s *stepper) haven(party v1alpha1.Party) []v1alpha1.AdjustedRequest {
	undoing := s.status.Phase == v1alpha1.RebalanceUndoing
	if !undoing && s.status.Fault.Reason != v1alpha1.FaultReverted {
		return s.requestsAfter(party, s.status.Step)
	}
	requests := s.requestsAfter(party, 0)
	earlier, _ := s.neighbours(party)
	for i, entry := range requests {
		entry.Request = entry.Declared
		if undoing && earlier == nil || party.Source == nil && bornBy(s.object(party).Object)(entry) {
			requests[i] = entry
		}
	}
	return requests
}

// growthTo returns what each pod would gain over the template as it is.
func (s *stepper) growthTo(party v1alpha1.Party, requests []v1alpha1.AdjustedRequest) (growth rebalance.Amounts) {
	for _, entry := range requests {
		if now, current := s.object(party).Request(entry.RequestReference); current {
			r := rebalance.ResourceOf(entry.Resource)
			growth[r] += r.Amount(entry.Request) - now
		}
	}
	return growth
}

// orderBack issues the orders that some parties still lack, where there is room.
func (s *stepper) orderBack(parties []v1alpha1.Party) *delay {
	for _, party := range parties {
		requests, order := s.haven(party), s.order(party.WorkloadReference)
		growth, w := s.growthTo(party, requests), s.Find(party.WorkloadReference)
		switch {
		case order != nil && !order.Time.Before(s.status.Since) && includes(order.Requests, requests):
			continue
		case order == nil && growth == rebalance.Amounts{}:
			continue
		case w.Unsettled == "" && (growth[rebalance.CPU] > 0 || growth[rebalance.Memory] > 0):
			// One that is unsettled never finished giving its room away.
			if o := s.Fit(w, growth, s.plan.Status.Held); o.Holds() {
				return &delay{workload: o.Workload, what: o.Message}
			}
		}
		held := s.object(party).Held() || party.Method == v1alpha1.ResizeInPlace && growth != rebalance.Amounts{} && !s.object(party).Paused
		s.issue(party, requests, held)
	}
	return nil
}

func includes(all, some []v1alpha1.AdjustedRequest) bool {
	return !slices.ContainsFunc(some, func(a v1alpha1.AdjustedRequest) bool {
		return !slices.ContainsFunc(all, func(b v1alpha1.AdjustedRequest) bool { return equality.Semantic.DeepEqual(a, b) })
	})
}

// linger goes on trying, since there is nothing further to fall back on. Only a deletion ends that.
func (s *stepper) linger(lag *delay) {
	switch why := lag.workload.String() + " is not restored yet: " + lag.what; {
	case lag.fault == v1alpha1.FaultReverted:
		s.status.Fault = &v1alpha1.RebalanceFault{WorkloadReference: lag.workload, Reason: lag.fault, Message: lag.what}
	case !s.overdue():
	case s.plan.DeletionTimestamp != nil && !s.holdsRollouts():
		s.end(v1alpha1.RebalanceAbandoned, why)
	default:
		s.say(conditions.Stalled, why+"; Atoll keeps trying until the plan is deleted")
	}
}

func (s *stepper) endRetreat() {
	switch fault := s.status.Fault; {
	case s.status.Phase == v1alpha1.RebalanceUndoing:
		s.end(v1alpha1.RebalanceUndone, "its workloads have the requests that they had without it")
	case fault.Reason == v1alpha1.FaultReverted:
		s.end(v1alpha1.RebalanceReverted, fault.String()+": "+fault.Message)
	default:
		s.end(v1alpha1.RebalanceRolledBack, "its last step was undone, for "+fault.String()+": "+fault.Message)
	}
}

const revertedText = "something has put its declared requests back, as a GitOps sync would"

// noticeRevert drops the orders that are no longer in force, and stops the plan if something has taken one back.
func (s *stepper) noticeRevert() (reverted bool) {
	for _, party := range s.Parties() {
		order, object := s.order(party.WorkloadReference), s.object(party)
		if order == nil {
			continue
		}
		superseded := s.superseded(order)
		if !superseded && object != nil && party.Source == nil && reverts(object.Object, order) {
			s.status.Fault = &v1alpha1.RebalanceFault{WorkloadReference: party.WorkloadReference, Reason: v1alpha1.FaultReverted, Message: revertedText}
			s.end(v1alpha1.RebalanceReverted, party.String()+": "+revertedText)
			reverted = true
		}
		if superseded || object == nil || order.Void() || !slices.ContainsFunc(live(object.Object, order.Requests), bornBy(object.Object)) {
			s.status.Orders = slices.DeleteFunc(s.status.Orders, func(o v1alpha1.Order) bool { return o.WorkloadReference == party.WorkloadReference })
		}
	}
	return reverted
}

// superseded reports whether another plan has ordered something else of the workload since.
func (s *stepper) superseded(order *v1alpha1.Order) bool {
	return slices.ContainsFunc(s.orders()[order.WorkloadReference], func(other issued) bool {
		return other.plan != s.plan.UID && !other.time.Before(order.Time.Time) && other.time.After(s.status.Since.Add(-time.Second))
	})
}

// tidy looks after a plan that has ended. One that bars a workload stays until an operator deletes it.
func (s *stepper) tidy() {
	s.noticeRevert()
	bars := s.status.Phase == v1alpha1.RebalanceUndone || s.status.Phase == v1alpha1.RebalanceReverted
	s.discard = !bars && len(s.status.Orders) == 0 && s.status.Since != nil && s.Now.Sub(s.status.Since.Time) > max(keptFor, s.rules.History, s.rules.Cooldown)
}
