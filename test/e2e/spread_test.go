package e2e_test

import (
	"fmt"
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestSpreadByALabelHoldsAfterEveryScale(t *testing.T) {
	s := parallel(t)
	label := func(member, value string) {
		s.patch(hub, registrationNamed(member), fmt.Sprintf("metadata: {labels: {%s: %s}}", s.namespace, value))
	}
	defer label(a, "null")
	defer label(b, "null")
	label(a, "left")
	w := s.workload("web", "replicas: 4, %s, allOrNothing: true, spreadConstraints: [{topologyKey: %s, minGroups: 2, maxSkew: 1}]", primary, s.namespace)
	w.awaitReason(v1alpha1.ReasonSpreadUnsatisfied, "4 replicas have no cluster", "minGroups 2 by "+s.namespace)
	w.assertNoCopyIn(a)

	label(b, "right")
	w.awaitSettled(shares{a: 2, b: 2})
	for _, want := range []shares{{a: 4, b: 3}, {a: 1, b: 1}} {
		w.edit("replicas: %d", want[a]+want[b])
		w.awaitSettled(want)
		w.assertLastMove(v1alpha1.ReasonPlaced)
	}
}

func (o *outage) spread(s *scene) {
	w := s.workload("web", "replicas: 6, placementStrategy: BinPack, failover: {after: 1s}, failback: {after: 1s}, "+
		"spreadConstraints: [{topologyKey: topology.kubernetes.io/region, minGroups: 2, maxSkew: 1}]")
	w.awaitSettled(shares{a: 2, b: 2, c: 2})
	s.await(o.lost)
	w.awaitReady(shares{b: 3, c: 3})
	s.await(o.back)
	w.awaitSettled(shares{a: 2, b: 2, c: 2})
	w.assertLastMove(v1alpha1.ReasonFailedBack, a)
}
