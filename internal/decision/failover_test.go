package decision

import (
	"cmp"
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	failedOver = v1alpha1.ReasonFailedOver
	failedBack = v1alpha1.ReasonFailedBack
	evicted    = v1alpha1.ReasonEvicted
	replanned  = v1alpha1.ReasonPlacementChanged
)

func TestFailoverTiming(t *testing.T) {
	for name, e := range map[string]struct {
		trigger *v1alpha1.Trigger
		// silent is how long ago the outage began, and reconnected when the hub's did end.
		silent, reconnected time.Duration
		want                time.Duration
	}{
		"by default":                   {reconnected: time.Hour, want: 15 * time.Second},
		"enabled, with no time":        {trigger: &v1alpha1.Trigger{Enabled: new(true)}, reconnected: time.Hour, want: 15 * time.Second},
		"from the start of the outage": {trigger: after(time.Minute), silent: 20 * time.Second, reconnected: time.Hour, want: 40 * time.Second},
		"grace after a reconnection":   {silent: time.Hour, reconnected: 3 * time.Second, want: 7 * time.Second},
		"grace shortens no wait":       {trigger: after(time.Minute), silent: time.Second, want: 59 * time.Second},
		"no grace for a later outage":  {trigger: after(time.Second), reconnected: time.Second, want: time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "abc", 6, v1alpha1.Placement{Failover: &v1alpha1.Failover{Trigger: *cmp.Or(e.trigger, &v1alpha1.Trigger{})}})
			w.fail("a")
			w.member("a").Since, w.Reconnected = w.Now.Add(-e.silent), w.Now.Add(-e.reconnected)
			w.due(e.want)
			w.next("a=0+2 b=3 c=3", failedOver)
			if got, want := w.Previous.LastMove.Message, "replicas moved from a (2 to 0) to b (2 to 3), c (2 to 3)"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestNoFailover(t *testing.T) {
	t.Run("when it is off", func(t *testing.T) {
		w := newWorld(t, "ab", 4, v1alpha1.Placement{Failover: &v1alpha1.Failover{Trigger: *never()}})
		w.lose("a")
		w.rests("a=2 b=2")
	})
	t.Run("before the member is judged", func(t *testing.T) {
		w := newWorld(t, "ab", 4, v1alpha1.Placement{})
		w.fail("a")
		w.member("a").Since = time.Time{}
		w.settle()
		w.rests("a=2 b=2")
	})
	t.Run("until there is room", func(t *testing.T) {
		w := newWorld(t, "ab", 4, v1alpha1.Placement{})
		w.fit("b", 2)
		w.lose("a")
		if w.has("a=2 b=2"); !w.last.AwaitsRoom {
			t.Fatal("it does not await room")
		}
		w.fit("b", 3)
		w.next("a=1+1 b=3", failedOver)
	})
}

func TestFailbackRestoresTheDivision(t *testing.T) {
	w := newWorld(t, "abcd", 7, v1alpha1.Placement{})
	w.lose("a")
	w.has("a=0+3 b=3 c=2 d=2")
	w.heal("a")
	w.member("a").Ready, w.member("a").Room.Utilization = 0, .7
	w.due(2 * time.Minute)
	w.next("a=3 b=2+1 c=2 d=0+2", failedBack)
	w.settle()
	w.rests("a=3 b=2 c=2")
}

func TestFlapsDelayFailback(t *testing.T) {
	for name, e := range map[string]struct {
		// earlier are the ages of earlier outages, and age is the workload's.
		earlier []time.Duration
		age     time.Duration
		want    time.Duration
	}{
		"one":                 {[]time.Duration{time.Minute}, time.Hour, 4 * time.Minute},
		"two":                 {[]time.Duration{2 * time.Minute, time.Minute}, time.Hour, 8 * time.Minute},
		"many":                {[]time.Duration{7, 6, 5, 4, 3, 2, 1}, time.Hour, 32 * time.Minute},
		"long ago":            {[]time.Duration{31 * time.Minute}, time.Hour, 2 * time.Minute},
		"before the workload": {[]time.Duration{2 * time.Minute}, time.Minute, 2 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "ab", 4, v1alpha1.Placement{})
			w.Created = w.Now.Add(-e.age)
			for _, age := range e.earlier {
				w.member("a").Outages = append(w.member("a").Outages, w.Now.Add(-age))
			}
			w.lose("a")
			w.heal("a")
			w.due(e.want)
			w.next("a=2 b=2", failedBack)
		})
	}
}

func TestChangesDuringAnOutage(t *testing.T) {
	for name, e := range map[string]struct {
		change func(*world)
		want   string
	}{
		"scaled up":       {func(w *world) { w.Demand.Replicas = 9 }, "a=3 b=3 c=3"},
		"scaled down":     {func(w *world) { w.Demand.Replicas = 3 }, "a=1 b=1 c=1"},
		"scaled to zero":  {func(w *world) { w.Demand.Replicas = 0 }, "b=0 c=0"},
		"drained":         {func(w *world) { w.drain("a") }, "b=3 c=3"},
		"failback is off": {func(w *world) { w.edit(v1alpha1.Placement{Failback: never()}) }, "b=3 c=3"},
		"ruled out":       {func(w *world) { w.edit(v1alpha1.Placement{ClusterNames: []string{"b", "c"}}) }, "b=3 c=3"},
		"weighted anew": {func(w *world) {
			w.edit(v1alpha1.Placement{PlacementStrategy: v1alpha1.Weighted, Weights: []v1alpha1.Weight{
				{ClusterNames: []string{"a"}, Weight: 2}, {ClusterNames: []string{"b"}, Weight: 1},
			}})
		}, "a=4 b=2"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "abc", 6, v1alpha1.Placement{})
			w.lose("a")
			e.change(w)
			w.settle()
			w.regain("a")
			w.rests(e.want)
		})
	}
}

func TestSeveralFailures(t *testing.T) {
	for _, order := range [][2]string{{"a", "b"}, {"b", "a"}} {
		w := newWorld(t, "abc", 6, v1alpha1.Placement{})
		w.lose("a")
		w.lose("b")
		w.has("a=0+2 b=0+3 c=6")
		w.regain(order[0])
		if a, _ := w.Previous.Assignment(order[0]); a.Replicas != 3 {
			t.Fatalf("%s came back to %s", order[0], layout(w.Previous))
		}
		w.regain(order[1])
		w.rests("a=2 b=2 c=2")
	}
}

func TestFailbackWaitsForRoom(t *testing.T) {
	for name, e := range map[string]struct {
		rules               v1alpha1.Placement
		cramped, afterwards string
	}{
		"stepwise":           {v1alpha1.Placement{SpreadClusters: new(int32(1))}, "a=1+3 b=3", "a=4"},
		"within maxClusters": {v1alpha1.Placement{MaxClusters: new(int32(1))}, "a=0+4 b=4", "a=4"},
		"duplicated":         {v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate, MaxClusters: new(int32(2))}, "a=0+4 b=4 c=4", "a=4 b=4"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "abc", 4, e.rules)
			w.lose("a")
			w.fit("a", 1)
			w.regain("a")
			if w.has(e.cramped); !w.last.AwaitsRoom {
				t.Fatal("it does not await room")
			}
			w.fit("a", 4)
			w.settle()
			w.rests(e.afterwards)
		})
	}
}

func TestFailbackWaitsOutACordon(t *testing.T) {
	w := newWorld(t, "ab", 4, v1alpha1.Placement{})
	w.lose("a")
	w.cordon("a")
	w.heal("a")
	w.next("a=removing b=4", "")
	w.regain("a")
	w.has("b=4")
	w.member("a").Taints = nil
	w.next("a=2 b=2+2", failedBack)
	w.settle()
	w.rests("a=2 b=2")
}

func TestStrandedReplicasDoNotHastenFailback(t *testing.T) {
	w := newWorld(t, "ab", 4, v1alpha1.Placement{MaxClusters: new(int32(1))})
	w.fit("b", 3)
	w.lose("a")
	w.has("a=1+3 b=3")
	w.heal("a")
	w.due(2 * time.Minute)
	w.next("a=4 b=removing", failedBack)
	w.settle()
	w.rests("a=4")
}

func TestFailbackWaitsItsTurn(t *testing.T) {
	w := newWorld(t, "ab", 4, v1alpha1.Placement{})
	w.lose("a")
	w.MayFailBack = false
	w.regain("a")
	if w.has("a=0+2 b=4"); !w.last.AwaitsTurn {
		t.Fatal("it does not await its turn")
	}
	w.MayFailBack = true
	w.next("a=2 b=2", failedBack)
}

func TestAnUnjoinedMemberIsReplacedAndItsCopyLeftRunning(t *testing.T) {
	w := newWorld(t, "ab", 4, v1alpha1.Placement{Failover: &v1alpha1.Failover{Trigger: *never()}})
	w.unjoin("a")
	w.due(15 * time.Second)
	w.next("b=4", failedOver)
	w.rests("b=4")
}

func TestADuplicateOutlastsAnOutageInPlace(t *testing.T) {
	w := newWorld(t, "ab", 3, v1alpha1.Placement{PlacementStrategy: v1alpha1.Duplicate})
	w.lose("a")
	w.rests("a=3 b=3")
}
