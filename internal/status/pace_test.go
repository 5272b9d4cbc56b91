package status

import (
	"testing"
	"time"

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
