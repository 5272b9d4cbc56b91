package status

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
)

func TestSummaries(t *testing.T) {
	copyIn := func(name string, replicas, leaving, ready int32, state v1alpha1.CopyState) part {
		return part{
			Assignment: v1alpha1.Assignment{Name: name, Replicas: replicas, Leaving: leaving},
			status:     v1alpha1.CopyStatus{State: state, ReadyReplicas: ready},
		}
	}
	silent := func(p part) part {
		p.status.StaleSince = new(metav1.Unix(0, 0))
		return p
	}
	ready, rolling := copyIn("a", 2, 0, 2, v1alpha1.CopyReady), copyIn("b", 2, 0, 1, v1alpha1.CopyProgressing)
	conflict := copyIn("b", 2, 0, 0, v1alpha1.CopyConflict)
	conflict.status.Message = "the name is taken"
	const unhealthy = "Reconciling ClusterSilent: b: unhealthy since 1970-01-01T00:00:00Z, so its replicas count as unready until it recovers"
	failed := copyIn("b", 2, 0, 0, v1alpha1.CopyFailed)
	failed.status.Message = "timed out"
	whole := copyIn("a", 1, 0, 1, v1alpha1.CopyReady)
	staged := func(progress v1alpha1.RolloutProgress) v1alpha1.ResourceBindingSpec {
		return v1alpha1.ResourceBindingSpec{Rollout: &progress}
	}
	finished := func(finish v1alpha1.Finish) v1alpha1.ResourceBindingSpec {
		return v1alpha1.ResourceBindingSpec{Whole: true, Once: true, Finished: &finish}
	}
	const remedy = ", so no further cluster gets it: apply the old manifest or a mended one, or run `atoll rollout resume`"

	for name, e := range map[string]struct {
		picture
		spec     v1alpha1.ResourceBindingSpec
		deleting bool
		want     string
	}{
		"no replicas": {want: "0/0 Ready Available: every replica is ready"},
		"ready":       {picture: picture{parts: []part{ready}}, want: "2/2 Ready Available: every replica is ready"},
		"rolling out": {
			picture: picture{parts: []part{ready, rolling, copyIn("c", 1, 0, 0, v1alpha1.CopyPending), copyIn("d", 1, 0, 0, v1alpha1.CopyPending)}},
			want:    "3/6 Reconciling Progressing: b: rolling out, 1 of 2 ready; c, d: not delivered yet",
		},
		"replicas that are leaving still serve": {
			picture: picture{parts: []part{copyIn("a", 0, 2, 2, v1alpha1.CopyReady), rolling}},
			want:    "2/2 Reconciling Moving: b: rolling out, 1 of 2 ready",
		},
		"silent replicas are not ready":     {picture: picture{parts: []part{ready, silent(rolling)}, failsOver: true}, want: "2/4 " + unhealthy + " or they fail over"},
		"a stale conflict stalls nothing":   {picture: picture{parts: []part{ready, silent(conflict)}}, want: "2/4 " + unhealthy},
		"a conflict stalls":                 {picture: picture{parts: []part{ready, conflict}}, want: "2/4 Stalled Conflict: b: the name is taken"},
		"failed over is ready":              {picture: picture{parts: []part{ready, silent(copyIn("b", 0, 2, 2, v1alpha1.CopyReady))}}, want: "2/2 Ready Available: every replica is ready"},
		"duplicates count the worst":        {picture: picture{parts: []part{ready, rolling}, duplicate: true}, want: "1/2 Reconciling Progressing: b: rolling out, 1 of 2 ready"},
		"room may come by itself":           {picture: picture{wait: decision.Wait{Reason: v1alpha1.ReasonInsufficientCapacity, Message: "m"}}, want: "0/0 Reconciling InsufficientCapacity: m"},
		"a matching cluster needs a person": {picture: picture{wait: decision.Wait{Reason: v1alpha1.ReasonNoMatchingCluster, Message: "m"}}, want: "0/0 Stalled NoMatchingCluster: m"},
		"a stage in hand": {
			picture: picture{parts: []part{ready, rolling}}, spec: staged(v1alpha1.RolloutProgress{Stage: "canary"}),
			want: `3/4 Reconciling RollingOut: stage "canary": b: rolling out, 1 of 2 ready`,
		},
		"soaking is not ready": {
			picture: picture{parts: []part{ready}}, spec: staged(v1alpha1.RolloutProgress{Stage: "canary", ReadySince: new(metav1.Unix(0, 0))}),
			want: `2/2 Reconciling RollingOut: stage "canary" is soaking since 1970-01-01T00:00:00Z`,
		},
		"paused": {
			picture: picture{parts: []part{ready}, paused: true}, spec: staged(v1alpha1.RolloutProgress{}),
			want: "2/2 Reconciling RolloutPaused: paused at the last stage: run `atoll rollout resume` to go on",
		},
		"paused, with nothing to roll out": {picture: picture{parts: []part{ready}, paused: true}, want: "2/2 Ready Available: every replica is ready"},
		"halted": {
			picture: picture{parts: []part{ready, failed}, paused: true}, spec: staged(v1alpha1.RolloutProgress{FailedIn: "b"}),
			want: "2/4 Stalled RolloutHalted: the new revision failed in b (timed out)" + remedy,
		},
		"halted by a cluster that has gone": {
			picture: picture{parts: []part{ready}}, spec: staged(v1alpha1.RolloutProgress{FailedIn: "b"}),
			want: "2/2 Stalled RolloutHalted: the new revision failed in b" + remedy,
		},
		"a whole object": {picture: picture{parts: []part{whole}}, spec: v1alpha1.ResourceBindingSpec{Whole: true}, want: "1/1 Ready Available: every copy is ready"},
		"an anchor holds up nothing": {
			picture: picture{parts: []part{ready}, wait: decision.Wait{Reason: v1alpha1.ReasonStateful, Message: "m"}},
			want:    "2/2 Ready Available: every replica is ready",
		},
		"finished, wherever it ran": {
			picture: picture{parts: []part{silent(whole)}}, spec: finished(v1alpha1.Finish{Cluster: "a"}),
			want: "0/1 Ready Finished: it has run to its end in a",
		},
		"finished badly": {spec: finished(v1alpha1.Finish{Cluster: "a", Failed: true, Message: "exit 1"}), want: "0/0 Stalled Failed: a: exit 1"},
		"finished, and deleting": {
			picture: picture{parts: []part{whole}}, spec: finished(v1alpha1.Finish{Cluster: "a"}), deleting: true,
			want: "1/1 Reconciling Deleting: a: removing the copy",
		},
		"released in a halt": {
			picture: picture{parts: []part{ready}, wait: decision.Wait{Reason: v1alpha1.ReasonNotSelected, Message: "m"}},
			spec:    v1alpha1.ResourceBindingSpec{Released: true, Rollout: &v1alpha1.RolloutProgress{FailedIn: "a"}},
			want:    "2/2 Stalled NotSelected: m",
		},
		"deleting": {
			picture: picture{parts: []part{ready, copyIn("b", 2, 0, 0, v1alpha1.CopyRemoved)}}, deleting: true,
			want: "2/4 Reconciling Deleting: a: removing the copy",
		},
	} {
		e.binding = &v1alpha1.ResourceBinding{Spec: e.spec}
		if e.deleting {
			e.binding.DeletionTimestamp = &metav1.Time{}
		}
		s := e.summarize()
		got := fmt.Sprintf("%d/%d", s.ReadyReplicas, s.Replicas)
		for _, c := range s.Conditions {
			if c.Status == metav1.ConditionTrue && c.Type != v1alpha1.ConditionScheduled {
				got += fmt.Sprintf(" %s %s: %s", c.Type, c.Reason, c.Message)
			}
		}
		if got != e.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, e.want)
		}
		if scheduled := meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionScheduled); scheduled != (e.wait.Reason == "") {
			t.Errorf("%s: scheduled is %t", name, scheduled)
		}
	}
}
