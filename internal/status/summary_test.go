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
	const unhealthy = "Reconciling ClusterSilent: b: unhealthy since 1970-01-01T00:00:00Z, so its replicas count as unready until it recovers or they fail over"

	for name, e := range map[string]struct {
		picture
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
		"silent replicas are not ready":     {picture: picture{parts: []part{ready, silent(rolling)}}, want: "2/4 " + unhealthy},
		"a stale conflict stalls nothing":   {picture: picture{parts: []part{ready, silent(conflict)}}, want: "2/4 " + unhealthy},
		"a conflict stalls":                 {picture: picture{parts: []part{ready, conflict}}, want: "2/4 Stalled Conflict: b: the name is taken"},
		"failed over is ready":              {picture: picture{parts: []part{ready, silent(copyIn("b", 0, 2, 2, v1alpha1.CopyReady))}}, want: "2/2 Ready Available: every replica is ready"},
		"duplicates count the worst":        {picture: picture{parts: []part{ready, rolling}, duplicate: true}, want: "1/2 Reconciling Progressing: b: rolling out, 1 of 2 ready"},
		"room may come by itself":           {picture: picture{wait: decision.Wait{Reason: v1alpha1.ReasonInsufficientCapacity, Message: "m"}}, want: "0/0 Reconciling InsufficientCapacity: m"},
		"a matching cluster needs a person": {picture: picture{wait: decision.Wait{Reason: v1alpha1.ReasonNoMatchingCluster, Message: "m"}}, want: "0/0 Stalled NoMatchingCluster: m"},
		"deleting": {
			picture: picture{parts: []part{ready, copyIn("b", 2, 0, 0, v1alpha1.CopyRemoved)}}, deleting: true,
			want: "2/4 Reconciling Deleting: a: removing the copy",
		},
	} {
		e.binding = &v1alpha1.ResourceBinding{}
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
