package cli_test

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestTaintEditsLoseNoConcurrentChange(t *testing.T) {
	const rounds = 20
	r := handWritten("paris", "paris")
	r.Spec.Taints = []v1alpha1.Taint{{Key: "first", Effect: v1alpha1.TaintNoSchedule}}
	create(t, hub, r)
	c := clientOf(t, hub)
	for i := range rounds {
		var other errgroup.Group
		other.Go(func() error {
			patch := fmt.Appendf(nil, `[{"op": "add", "path": "/spec/taints/-", "value": {"key": "k%d", "effect": "NoSchedule"}}]`, i)
			return c.Patch(t.Context(), r, client.RawPatch(types.JSONPatchType, patch))
		})
		run(t.Context(), "drain", "paris", "--wait=false").expect(t, 0, "paris draining")
		run(t.Context(), "cordon", "paris").expect(t, 0, "paris already cordoned")
		run(t.Context(), "uncordon", "paris").expect(t, 0, "paris uncordoned")
		must(t, other.Wait())
	}
	if taints := registration(t, "paris").Spec.Taints; len(taints) != 1+rounds {
		t.Errorf("want the %d taints of others and none of Atoll's, got %v", 1+rounds, taints)
	}
	run(t.Context(), "cordon", "lyon").expect(t, 1, "the members are paris")
}

func TestDrainWaitsForWhatMustMoveAndNamesWhatStays(t *testing.T) {
	create(t, hub, handWritten("paris", "paris"))
	moving := placeInParis(t, workload("shop"))
	pinned := workload("pinned")
	pinned.Spec.Tolerations = []v1alpha1.Toleration{{Key: v1alpha1.DrainedTaint, Operator: v1alpha1.TolerationExists}}
	placeInParis(t, pinned)

	drain := start(t.Context(), "drain", "paris")
	eventuallyShows(t, &drain.stderr, "2 replicas of 1 workload to go")
	moving.Spec.Clusters = []v1alpha1.Assignment{{Name: "lyon", Replicas: 2}}
	must(t, clientOf(t, hub).Update(t.Context(), moving))
	drain.wait().expect(t, 0, "paris drained", "GlobalWorkload default/pinned", "tolerates")
}

func TestADrainThatCannotFinishSaysWhy(t *testing.T) {
	create(t, hub, handWritten("paris", "paris"))
	stuck := placeInParis(t, workload("shop"))
	stuck.Status.Conditions = []metav1.Condition{{
		Type: v1alpha1.ConditionScheduled, Status: metav1.ConditionFalse, LastTransitionTime: metav1.Now(),
		Reason: v1alpha1.ReasonInsufficientCapacity, Message: "lyon lacks 2 cpu",
	}}
	must(t, clientOf(t, hub).Status().Update(t.Context(), stuck))
	run(t.Context(), "drain", "paris", "--timeout", "1ms").expect(t, 3, "default/shop", "InsufficientCapacity: lyon lacks 2 cpu")

	drain := start(t.Context(), "drain", "paris")
	eventuallyShows(t, &drain.stderr, "to go")
	run(t.Context(), "uncordon", "paris").expect(t, 0)
	drain.wait().expect(t, 1, "called off")
}
