package whatif

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAnOutageLeavesNoTraceOnTheNext(t *testing.T) {
	s := fleetOf(t, nodes{"a1": {4, 4}, "a2": {3, 3}, "b": {4, 2}, "c": {5}, "d": {2}}, mayPreempt,
		workload("urgent", 3, 2, "priorityClassName: high"), workload("large", 1, 4, "priorityClassName: high"),
		workload("copies", 1, 1, "placementStrategy: Duplicate, maxClusters: 2"), workload("pinned", 1, 1, "failover: {enabled: false}"),
		workload("batch", 9, 1, ""), workload("gang", 2, 1, "allOrNothing: true"), workload("waiting", 2, 3, ""),
	)
	w, err := settled(t.Context(), s)
	must(t, err)
	before, outages := atRest(w), [][]string{{"a1"}, {"a2"}, {"b"}, {"c"}, {"d"}, {"a1", "a2"}, {"a1", "b", "c"}}
	used := &replay{before: before}
	var preempted int64
	for _, lost := range outages {
		want, err := (&replay{before: before}).lose(t.Context(), lost)
		must(t, err)
		preempted += want.Survival.PreemptedReplicas
		for _, earlier := range outages {
			_, err := used.lose(t.Context(), earlier)
			must(t, err)
			got, err := used.lose(t.Context(), lost)
			must(t, err)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("the loss of %v after that of %v (-alone +after):\n%s", lost, earlier, diff)
			}
		}
	}
	if preempted == 0 {
		t.Error("no outage leads to a preemption")
	}
}
