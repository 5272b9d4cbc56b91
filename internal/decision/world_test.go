package decision

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// reporter is what testing.T and rapid.T have in common.
type reporter interface {
	Helper()
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// world is one workload in a fleet, as the scheduler would show it to Decide.
type world struct {
	t reporter
	Input
	last Outcome
	// broken is the revision that fails wherever it runs, if any.
	broken string
	// audit, if set, sees every decision.
	audit func(Input, Outcome)
}

// newWorld has a roomy member for each letter, alone in a region of that name.
// The earlier letters are the emptier.
func newWorld(t reporter, letters string, replicas int32, p v1alpha1.Placement) *world {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	w := &world{t: t, Input: Input{
		Now: start, Created: start, MayFailBack: true, Revision: "v1",
		Demand: placement.Demand{Key: "shop/web", Namespace: "shop", Replicas: replicas},
	}}
	for i, name := range strings.Split(letters, "") {
		room := placement.Room{Fits: 100, Comfortable: 100, Utilization: float64(i) / 10}
		w.Members = append(w.Members, Member{Cluster: placement.Cluster{Name: name, Region: name, Room: room}, Since: start.Add(-time.Hour)})
	}
	w.edit(p)
	w.settle()
	return w
}

func after(d time.Duration) *v1alpha1.Trigger {
	return &v1alpha1.Trigger{After: &metav1.Duration{Duration: d}}
}
func never() *v1alpha1.Trigger { return &v1alpha1.Trigger{Enabled: new(false)} }

func (w *world) member(name string) *Member {
	return &w.Members[slices.IndexFunc(w.Members, func(m Member) bool { return m.Name == name })]
}

func (w *world) edit(p v1alpha1.Placement) {
	rules, err := placement.Compile(p)
	if err != nil {
		w.t.Fatalf("%v", err)
	}
	w.Demand.Rules = rules
}

func (w *world) wait(d time.Duration) { w.Now = w.Now.Add(d) }

func (w *world) fail(name string) {
	if m := w.member(name); m.Health == placement.Healthy {
		m.Health, m.Since, m.Outages = placement.Silent, w.Now, append(m.Outages, w.Now)
	}
}

func (w *world) heal(name string) {
	if m := w.member(name); m.Health != placement.Healthy {
		m.Health, m.Since = placement.Healthy, w.Now
	}
}

// lose fails a member, and lets the failover run its course.
func (w *world) lose(name string) {
	w.fail(name)
	w.wait(defaultFailoverAfter)
	w.settle()
}

// regain heals a member, and lets the failback run its course.
func (w *world) regain(name string) {
	w.heal(name)
	w.wait(defaultFailbackAfter)
	w.settle()
}

func (w *world) drain(name string) {
	w.member(name).Taints = []v1alpha1.Taint{{Key: v1alpha1.DrainedTaint, Effect: v1alpha1.TaintNoExecute}}
}

func (w *world) cordon(name string) {
	w.member(name).Taints = []v1alpha1.Taint{{Key: "cordoned", Effect: v1alpha1.TaintNoSchedule}}
}

func (w *world) unjoin(name string) {
	*w.member(name) = Member{Cluster: placement.Cluster{Name: name, Health: placement.Silent, Unregistered: true}, Since: w.Now}
}

func (w *world) fit(name string, replicas int32) {
	room := &w.member(name).Room
	room.Fits, room.Comfortable = replicas, replicas
}

// preempt takes some of a member's share, and the room for it.
func (w *world) preempt(name string, replicas int32) {
	w.Previous = *w.Previous.DeepCopy()
	for i := range w.Previous.Clusters {
		if a := &w.Previous.Clusters[i]; a.Name == name && a.Leaving == 0 && a.Replicas >= replicas {
			a.Replicas -= replicas
			w.Previous.Evictions = append(w.Previous.Evictions, v1alpha1.Eviction{Cluster: name, Replicas: replicas})
			w.member(name).Ready = min(w.member(name).Ready, a.Replicas)
			w.fit(name, a.Replicas)
		}
	}
}

// catchUp has a member do all that it was last told.
func (w *world) catchUp(name string) {
	if m := w.member(name); m.Health == placement.Healthy {
		a, _ := w.Previous.Assignment(name)
		m.Ready, m.Removed, m.State = a.Running(), a.Remove, v1alpha1.CopyReady
		if a.Running() > 0 && w.Previous.RevisionOf(a) == w.broken {
			m.State = v1alpha1.CopyFailed
		}
	}
}

// decide makes one decision, hiding what cannot be known of silent members, and carries it out.
func (w *world) decide() (changed bool) {
	in := w.Input
	in.Members = slices.Clone(w.Members)
	for i := range in.Members {
		if m := &in.Members[i]; m.Health != placement.Healthy {
			m.Room, m.Ready, m.Removed, m.State = placement.Room{}, 0, false, ""
		}
	}
	w.last = Decide(in)
	if changed = !equality.Semantic.DeepEqual(w.Previous, w.last.Spec); changed {
		w.t.Logf("%s, displaced %v, %s by way of %+v", layout(w.last.Spec), w.last.Spec.Displaced, w.Revision, w.last.Spec.Rollout)
	}
	if w.audit != nil {
		w.audit(in, w.last)
	}
	w.Previous = w.last.Spec
	for i := range w.Members {
		m := &w.Members[i]
		a, _ := w.Previous.Assignment(m.Name)
		m.Ready, m.Removed = min(m.Ready, a.Running()), m.Removed && a.Remove
		if changed {
			m.State = "" // It was that of an earlier generation.
		}
	}
	w.Demand.Resized = false
	return changed
}

// settle decides, with members that keep up, until nothing changes.
func (w *world) settle() {
	w.t.Helper()
	for round := range 15 {
		changed := w.decide()
		for _, m := range w.Members {
			w.catchUp(m.Name)
		}
		if !changed && round > 0 {
			return
		}
	}
	w.t.Fatalf("the decision does not come to rest")
}

// layout writes "a=2 b=1+1 c=removing d=2@v1" for shares, replicas that are
// leaving, removals, and members that are kept on an earlier revision.
func layout(spec v1alpha1.ResourceBindingSpec) string {
	var parts []string
	for _, a := range spec.Clusters {
		switch {
		case a.Remove:
			parts = append(parts, a.Name+"=removing")
		case a.Leaving > 0:
			parts = append(parts, fmt.Sprintf("%s=%d+%d", a.Name, a.Replicas, a.Leaving))
		default:
			parts = append(parts, fmt.Sprintf("%s=%d", a.Name, a.Replicas))
		}
		if a.Revision != "" {
			parts[len(parts)-1] += "@" + a.Revision
		}
	}
	return strings.Join(parts, " ")
}

// next makes one decision, and checks its layout and the reason of the move that it makes, if any.
func (w *world) next(want, reason string) {
	w.t.Helper()
	w.decide()
	w.has(want)
	var got string
	if w.last.Moved {
		got = w.Previous.LastMove.Reason
	}
	if got != reason {
		w.t.Fatalf("moved for the reason %q, want %q", got, reason)
	}
}

func (w *world) has(want string) {
	w.t.Helper()
	if got := layout(w.Previous); got != want {
		w.t.Fatalf("got %s, want %s", got, want)
	}
}

// rests checks that no failback or rollout is pending, and that nothing is awaited.
func (w *world) rests(want string) {
	w.t.Helper()
	w.has(want)
	if w.Previous.Displaced != nil || w.Previous.Rollout != nil || !w.last.Revisit.IsZero() || w.last.AwaitsRoom || w.last.AwaitsTurn {
		w.t.Fatalf("not at rest: %+v", w.last)
	}
}

// due checks that the decision asks to be revisited after d and holds until then, and goes there.
func (w *world) due(d time.Duration) {
	w.t.Helper()
	w.decide()
	if got := w.last.Revisit.Sub(w.Now); got != d {
		w.t.Fatalf("due in %s, want %s", got, d)
	}
	if w.wait(d - 1); w.decide() {
		w.t.Fatalf("changed before it was due")
	}
	w.wait(1)
}
