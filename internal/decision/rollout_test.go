package decision

import (
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/selection"
)

// soak is the time that a stage takes, with the second that it is rounded up by.
const soak = time.Minute + time.Second

// inStages makes a stage of each group of members, named for it.
func (w *world) inStages(soak time.Duration, groups ...string) {
	for _, group := range groups {
		var match v1alpha1.ClusterMatch
		for _, name := range group {
			match.ClusterNames = append(match.ClusterNames, v1alpha1.ClusterName(name))
		}
		clusters, err := selection.Clusters(match)
		if err != nil {
			w.t.Fatalf("%v", err)
		}
		w.Rollout.Stages = append(w.Rollout.Stages, Stage{Name: group, Clusters: clusters, Soak: soak})
	}
}

// rollingOut has v2 soaking in a, which b and then the rest are to follow.
func rollingOut(t *testing.T, replicas int32, p v1alpha1.Placement) *world {
	w := newWorld(t, "abc", replicas, p)
	w.inStages(time.Minute, "a", "b")
	w.Revision = "v2"
	w.settle()
	return w
}

// halted has v2 failing in a.
func halted(t *testing.T) *world {
	w := rollingOut(t, 6, v1alpha1.Placement{})
	w.broken = "v2"
	w.pass(time.Second)
	return w
}

// pass lets time go by, with members that keep up.
func (w *world) pass(d time.Duration) {
	w.t.Helper()
	w.settle()
	w.wait(d)
	w.settle()
}

func (w *world) haltedIn(want string) {
	w.t.Helper()
	if progress := w.Previous.Rollout; progress == nil || progress.FailedIn != want {
		w.t.Fatalf("got %+v, want a halt in %q", progress, want)
	}
}

func TestStagesFollowOneAnother(t *testing.T) {
	duplicate := v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate}
	for name, e := range map[string]struct {
		replicas int32
		rules    v1alpha1.Placement
		steps    []string
	}{
		"divided":         {6, v1alpha1.Placement{}, []string{"a=2 b=2@v1 c=2@v1", "a=2 b=2 c=2@v1", "a=2 b=2 c=2"}},
		"duplicated":      {3, duplicate, []string{"a=3 b=3@v1 c=3@v1", "a=3 b=3 c=3@v1", "a=3 b=3 c=3"}},
		"whole, in each":  {1, duplicate, []string{"a=1 b=1@v1 c=1@v1", "a=1 b=1 c=1@v1", "a=1 b=1 c=1"}},
		"whole, in one":   {1, only("b"), []string{"b=1", "b=1"}},
		"an unused stage": {4, only("a", "c"), []string{"a=2 c=2@v1", "a=2 c=2"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := rollingOut(t, e.replicas, e.rules)
			last := len(e.steps) - 1
			for _, step := range e.steps[:last] {
				w.has(step)
				w.due(soak)
				w.settle()
			}
			w.rests(e.steps[last])
		})
	}
}

func TestWhatIsNotStaged(t *testing.T) {
	t.Run("the first delivery", func(t *testing.T) {
		w := newWorld(t, "ab", 4, v1alpha1.Placement{})
		w.inStages(time.Minute, "a")
		w.Previous = v1alpha1.ResourceBindingSpec{}
		w.decide()
		w.rests("a=2 b=2")
	})
	t.Run("scaling", func(t *testing.T) {
		w := rollingOut(t, 6, v1alpha1.Placement{})
		w.Demand.Replicas = 9
		w.next("a=3 b=3@v1 c=3@v1", "")
		w.Demand.Replicas = 3
		w.next("a=1 b=1@v1 c=1@v1", "")
	})
	t.Run("the way back", func(t *testing.T) {
		w := halted(t)
		w.Revision, w.Rollout.Paused = "v1", true
		w.decide()
		if w.rests("a=2 b=2 c=2"); w.Previous.Revision != "v1" {
			t.Fatalf("all run %s", w.Previous.Revision)
		}
	})
}

func TestTheSoakStartsAgainAfterARelapse(t *testing.T) {
	for state, left := range map[v1alpha1.CopyState]time.Duration{v1alpha1.CopyProgressing: soak, "": soak - 30*time.Second} {
		w := rollingOut(t, 6, v1alpha1.Placement{})
		w.wait(30 * time.Second)
		w.member("a").State = state
		w.decide()
		w.settle()
		w.due(left)
		w.next("a=2 b=2 c=2@v1", "")
	}
}

func TestAHaltOutlasts(t *testing.T) {
	for name, e := range map[string]struct {
		event func(*world)
		want  string
	}{
		"time":                    {func(*world) {}, "a=2 b=2@v1 c=2@v1"},
		"the loss of its cluster": {func(w *world) { w.lose("a") }, "a=0+2 b=3@v1 c=3@v1"},
		"a drain":                 {func(w *world) { w.drain("a") }, "b=3@v1 c=3@v1"},
		"a resume that is early":  {func(w *world) { w.Rollout.Resumed = "1" }, "a=2 b=2@v1 c=2@v1"},
		"a scale to zero": {func(w *world) {
			w.Demand.Replicas = 0
			w.settle()
			w.Demand.Replicas = 6
		}, "a=2 b=2@v1 c=2@v1"},
		"a stateful copy's last replica": {func(w *world) {
			w.Stateful, w.Demand.Replicas = true, 2
			w.cordon("a")
		}, "a=0 b=1@v1 c=1@v1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := halted(t)
			e.event(w)
			w.pass(time.Hour)
			w.has(e.want)
			w.haltedIn("a")
		})
	}
}

func TestAFailureCountsThoughItsClusterIsDrainedAtOnce(t *testing.T) {
	w := rollingOut(t, 6, v1alpha1.Placement{})
	w.member("a").State = v1alpha1.CopyRefused
	w.drain("a")
	w.next("a=0+2 b=3@v1 c=3@v1", evicted)
	w.haltedIn("a")
}

func TestAHaltEnds(t *testing.T) {
	for name, e := range map[string]struct {
		event func(*world)
		want  string
	}{
		"when the copy recovers": {func(w *world) { w.broken = "" }, "a=2 b=2@v1 c=2@v1"},
		"with a mended manifest": {func(w *world) { w.Revision = "v3" }, "a=2 b=2@v1 c=2@v1"},
		"on resuming without it": {func(w *world) {
			w.lose("a")
			w.broken, w.Rollout.Resumed = "", "1"
		}, "a=0+2 b=3 c=3@v1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := halted(t)
			e.event(w)
			w.settle()
			w.has(e.want)
			w.haltedIn("")
			w.due(soak)
		})
	}
}

func TestAPauseHoldsTheNextStage(t *testing.T) {
	w := rollingOut(t, 6, v1alpha1.Placement{})
	w.Rollout.Paused = true
	w.pass(time.Hour)
	w.has("a=2 b=2@v1 c=2@v1")
	w.Rollout.Paused = false
	w.next("a=2 b=2 c=2@v1", "")
}

func TestAFurtherEditStartsFromTheFirstStage(t *testing.T) {
	w := rollingOut(t, 6, v1alpha1.Placement{})
	w.pass(soak)
	w.Revision = "v3"
	w.next("a=2 b=2@v2 c=2@v1", "")
	if progress := w.Previous.Rollout; progress.Stable != "v1" || len(progress.Passed) > 0 {
		t.Fatalf("got %+v", progress)
	}
	w.pass(soak)
	w.has("a=2 b=2 c=2@v1")
	w.pass(soak)
	w.rests("a=2 b=2 c=2")
}

func TestFailoverUsesTheStableRevision(t *testing.T) {
	t.Run("where that runs", func(t *testing.T) {
		w := rollingOut(t, 6, v1alpha1.Placement{})
		w.lose("c")
		w.has("a=2 b=4@v1 c=0+2@v1")
	})
	t.Run("in place of the new one, until it is up", func(t *testing.T) {
		w := rollingOut(t, 6, v1alpha1.Placement{})
		w.fit("b", 2)
		w.fail("c")
		w.wait(defaultFailoverAfter)
		w.next("a=4@v1 b=2@v1 c=0+2@v1", failedOver)
		w.next("a=4@v1 b=2@v1 c=0+2@v1", "")
		w.catchUp("a")
		w.next("a=4 b=2@v1 c=0+2@v1", "")
	})
	t.Run("but not for ever", func(t *testing.T) {
		w := rollingOut(t, 6, v1alpha1.Placement{})
		w.fail("a")
		w.wait(defaultFailoverAfter)
		w.next("a=0+2 b=3@v1 c=3@v1", failedOver)
		w.due(recoveryLimit)
		w.next("a=0+2 b=3 c=3@v1", "")
	})
	t.Run("and overlooks no cluster that a larger one outgrows", func(t *testing.T) {
		w := rollingOut(t, 6, v1alpha1.Placement{})
		w.fail("c")
		w.wait(defaultFailoverAfter)
		w.fit("a", 1)
		w.Revision, w.Demand.Resized = "v3", true
		w.next("a=1+1 b=5@v1 c=0+2@v1", failedOver)
	})
}
