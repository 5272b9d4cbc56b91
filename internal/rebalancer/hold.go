package rebalancer

import (
	"maps"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// toHold returns the room that the receiver is to get in a step, or with replicas leaving all that it is still to get.
func (s *stepper) toHold(step int32) []v1alpha1.Seat {
	if len(s.Seats) > 0 {
		return s.Seats
	}
	last := min(step, s.Steps)
	if s.departs() {
		last = s.Steps
	}
	return s.seatsOf(s.Receiver.WorkloadReference, rebalance.Change(s.Receiver, step-1, last))
}

func (s *stepper) departs() bool {
	return slices.ContainsFunc(s.Donors, func(p v1alpha1.Party) bool { return p.Departure != nil })
}

// seatsOf returns the room that a workload's pods need on their nodes to grow.
func (s *stepper) seatsOf(ref v1alpha1.WorkloadReference, growth rebalance.Amounts) (seats []v1alpha1.Seat) {
	w := s.Find(ref)
	if growth = (rebalance.Amounts{max(0, growth[0]), max(0, growth[1])}); w == nil || !w.InPlace || growth == (rebalance.Amounts{}) {
		return nil
	}
	pods := map[string]int64{}
	for _, p := range w.Pods {
		pods[p.Node]++
	}
	for _, node := range slices.Sorted(maps.Keys(pods)) {
		seats = append(seats, v1alpha1.Seat{Cluster: s.name, Node: node, Requests: rebalance.Amounts{}.Plus(pods[node], growth).List()})
	}
	return seats
}
