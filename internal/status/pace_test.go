package status

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
)

func TestUrgency(t *testing.T) {
	phase := func(generation int64, reason string) v1alpha1.ResourceBindingStatus {
		return v1alpha1.ResourceBindingStatus{ObservedGeneration: generation, Conditions: conditions.Reconciling(reason, "")}
	}
	rolling, silent := phase(1, v1alpha1.ReasonProgressing), phase(1, v1alpha1.ReasonClusterSilent)
	for name, e := range map[string]struct {
		before, after v1alpha1.ResourceBindingStatus
		want          urgency
	}{
		"a first status":             {after: rolling, want: news},
		"more of the same":           {rolling, rolling, progress},
		"a new generation":           {rolling, phase(2, v1alpha1.ReasonProgressing), news},
		"ready":                      {rolling, phase(1, v1alpha1.ReasonAvailable), outcome},
		"an outage":                  {rolling, silent, outcome},
		"a change within an outcome": {silent, silent, news},
		"a member is yet to speak":   {rolling, silent, unheard},
	} {
		if got := urgencyOf(e.before, e.after, e.want != unheard); got != e.want {
			t.Errorf("%s: got %d, want %d", name, got, e.want)
		}
	}
}

func TestOnlyGoodProgressYieldsForLong(t *testing.T) {
	status := func(generation int64, ready metav1.ConditionStatus, replicas int32, stale *metav1.Time) v1alpha1.ResourceBindingStatus {
		return v1alpha1.ResourceBindingStatus{
			ObservedGeneration: generation, Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: ready}},
			Clusters: []v1alpha1.CopyStatus{{Name: "a", ReadyReplicas: replicas, StaleSince: stale}},
		}
	}
	const yes, no = metav1.ConditionTrue, metav1.ConditionFalse
	for name, e := range map[string]struct {
		before, after v1alpha1.ResourceBindingStatus
		urgency       urgency
		want          time.Duration
	}{
		"a first status":       {after: status(1, no, 0, nil), urgency: news, want: longYield},
		"more are ready":       {status(1, no, 1, nil), status(1, no, 2, nil), progress, longYield},
		"an edit is under way": {status(1, yes, 2, nil), status(2, no, 2, nil), news, longYield},
		"all are ready":        {status(1, no, 1, nil), status(1, yes, 2, nil), outcome, briefYield},
		"it is ready no more":  {status(1, yes, 2, nil), status(1, no, 2, nil), news, briefYield},
		"fewer are ready":      {status(1, no, 2, nil), status(1, no, 1, nil), progress, briefYield},
		"a member goes silent": {status(1, no, 2, nil), status(1, no, 2, &metav1.Time{}), news, briefYield},
	} {
		if got := patience(e.before, e.after, e.urgency); got != e.want {
			t.Errorf("%s: it yields for %s, want %s", name, got, e.want)
		}
	}
}

func TestPacer(t *testing.T) {
	p, key, now := &pacer{keys: map[types.NamespacedName]pace{}}, types.NamespacedName{Name: "web"}, time.Unix(0, 0)
	expect := func(u urgency, want time.Duration) {
		t.Helper()
		if got := p.delay(key, u, now); got != want {
			t.Fatalf("it waits %s, want %s", got, want)
		}
	}

	expect(unheard, 10*time.Second)
	now = now.Add(4 * time.Second)
	expect(unheard, 6*time.Second)
	expect(news, 500*time.Millisecond)
	now = now.Add(200 * time.Millisecond)
	expect(news, 300*time.Millisecond)
	p.wrote(key, news)

	for _, want := range []time.Duration{3 * time.Second, 12 * time.Second, 30 * time.Second, 30 * time.Second} {
		expect(progress, want)
		p.wrote(key, progress)
		p.clean(key)
	}
	expect(outcome, 0)
	p.wrote(key, outcome)
	expect(progress, 3*time.Second)
	if p.clean(key); len(p.keys) > 0 {
		t.Errorf("a key at rest is remembered: %v", p.keys)
	}
}
