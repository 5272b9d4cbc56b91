package decision

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// inspector follows a rollout from the outside, and knows what each stage has proved.
type inspector struct {
	*rapid.T
	stages map[string]int // by member
	soaks  []time.Duration

	stable, target, resumed, failedIn string
	readySince                        map[int]time.Time
	proved                            map[int]bool
}

func lost(in Input, m Member) bool {
	return m.Health != placement.Healthy && !m.Since.IsZero() && in.Now.Sub(m.Since) >= defaultFailoverAfter
}

// runs returns the revision of a member's copy, or nothing.
func runs(spec v1alpha1.ResourceBindingSpec, name string) string {
	if a, listed := spec.Assignment(name); listed && !a.Remove {
		return spec.RevisionOf(a)
	}
	return ""
}

func (x *inspector) holders(in Input, out Outcome, stage int) []Member {
	return slices.DeleteFunc(slices.Clone(in.Members), func(m Member) bool {
		return x.stages[m.Name] != stage || out.Plan.Shares[m.Name] == 0 || lost(in, m)
	})
}

func (x *inspector) learn(in Input, out Outcome) {
	if in.Revision != x.target {
		x.target, x.failedIn, x.readySince, x.proved = in.Revision, "", map[int]time.Time{}, map[int]bool{}
	}
	if in.Rollout.Resumed != x.resumed {
		x.resumed, x.failedIn = in.Rollout.Resumed, ""
	}
	reports := func(m Member, state v1alpha1.CopyState) bool {
		return runs(in.Previous, m.Name) == x.target && m.State == state
	}
	for _, m := range in.Members {
		was, _ := in.Previous.Assignment(m.Name)
		is, _ := out.Spec.Assignment(m.Name)
		if m.Name == x.failedIn && reports(m, v1alpha1.CopyReady) && is.Replicas > 0 && is.Running() == was.Running() {
			x.failedIn = ""
		}
	}
	for _, m := range in.Members {
		if x.failedIn == "" && reports(m, v1alpha1.CopyFailed) && sharesOf(in.Previous)[m.Name] > 0 {
			x.failedIn = m.Name
		}
	}
	for stage, soak := range x.soaks {
		holders := x.holders(in, out, stage)
		switch {
		case slices.ContainsFunc(holders, func(m Member) bool { return m.State != "" && !reports(m, v1alpha1.CopyReady) }):
			delete(x.readySince, stage)
		case len(holders) > 0 && !slices.ContainsFunc(holders, func(m Member) bool { return m.State == "" }):
			if x.readySince[stage].IsZero() {
				x.readySince[stage] = in.Now
			}
			x.proved[stage] = x.proved[stage] || in.Now.Sub(x.readySince[stage]) >= soak
		}
	}
}

// cleared checks that nothing stands in the way of the stages from this one on.
func (x *inspector) cleared(in Input, out Outcome, stage int) {
	if x.failedIn != "" {
		x.Fatalf("it goes on, though it failed in %s", x.failedIn)
	}
	for earlier := range stage {
		for _, m := range x.holders(in, out, earlier) {
			if !x.proved[earlier] || runs(out.Spec, m.Name) != x.target {
				x.Fatalf("it goes on, though %s has proved nothing", m.Name)
			}
		}
	}
}

func (x *inspector) audit(in Input, out Outcome) {
	x.learn(in, out)
	if unstaged := x.target == x.stable || sharesOf(in.Previous).Total() == 0 && x.failedIn == ""; unstaged || out.Spec.Rollout == nil {
		if !unstaged {
			x.cleared(in, out, len(x.soaks))
		}
		if slices.ContainsFunc(out.Spec.Clusters, func(a v1alpha1.Assignment) bool { return a.Replicas > 0 && a.Revision != "" }) || out.Spec.Rollout != nil {
			x.Fatalf("%s is held back", x.target)
		}
		x.stable, x.failedIn = x.target, ""
		return
	}
	for _, m := range in.Members {
		was, is := runs(in.Previous, m.Name), runs(out.Spec, m.Name)
		failover := out.Moved && out.Spec.LastMove.Reason == failedOver && out.Plan.Shares[m.Name] > sharesOf(in.Previous)[m.Name]
		// Replicas that were leaving are up already, and need not be waited for.
		before, _ := in.Previous.Assignment(m.Name)
		after, _ := out.Spec.Assignment(m.Name)
		switch {
		case failover && after.Running() != before.Running() && is != x.stable:
			x.Fatalf("replicas fail over to %s in %s", is, m.Name)
		case is == was || is == "" || is == x.stable:
		case is != x.target || in.Rollout.Paused:
			x.Fatalf("%s gets %s", m.Name, is)
		default:
			x.cleared(in, out, x.stages[m.Name])
		}
	}
}

// auditRestart checks that a manager which has yet to hear from some members changes nothing.
func auditRestart(t *rapid.T, w *world) {
	restarted := *w
	restarted.audit, restarted.Members = nil, slices.Clone(w.Members)
	everyone := rapid.Bool().Draw(t, "no member is judged")
	for i := range restarted.Members {
		m := &restarted.Members[i]
		if m.State, m.Ready = "", 0; everyone {
			m.Health, m.Since = placement.Silent, time.Time{}
		}
	}
	if restarted.decide(); !equality.Semantic.DeepEqual(restarted.Previous, w.Previous) {
		t.Fatal("a restart changed the decision")
	}
}

// TestRolloutHistories audits every decision of a random history, and then lets all be well.
func TestRolloutHistories(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, "abcd", rapid.SampledFrom([]int32{1, 4, 9}).Draw(t, "replicas"), drawPlacement(t))
		soak := rapid.SampledFrom([]time.Duration{0, time.Minute}).Draw(t, "soak")
		w.inStages(soak, "a", "bc")
		w.Stateful = rapid.Bool().Draw(t, "stateful")
		x := &inspector{T: t, stable: "v1", stages: map[string]int{"a": 0, "b": 1, "c": 1, "d": 2}, soaks: []time.Duration{soak, soak, 0}}
		w.audit = func(in Input, out Outcome) {
			x.audit(in, out)
			auditShares(t, in, out)
			auditService(t, in, out)
		}
		revisions := rapid.SampledFrom([]string{"v2", "v3", "v1"})
		w.Revision = "v2"
		t.Repeat(map[string]func(*rapid.T){
			"apply":    func(t *rapid.T) { w.Revision = revisions.Draw(t, "revision") },
			"break":    func(t *rapid.T) { w.broken = revisions.Draw(t, "revision") },
			"pause":    func(*rapid.T) { w.Rollout.Paused = true },
			"resume":   func(*rapid.T) { w.Rollout.Paused, w.Rollout.Resumed = false, w.Rollout.Resumed+"+" },
			"scale":    func(t *rapid.T) { w.Demand.Replicas = rapid.Int32Range(0, 9).Draw(t, "replicas") },
			"fail":     func(t *rapid.T) { w.fail(someone(t)) },
			"lose":     func(t *rapid.T) { w.lose(someone(t)) },
			"heal":     func(t *rapid.T) { w.heal(someone(t)) },
			"drain":    func(t *rapid.T) { w.drain(someone(t)) },
			"uncordon": func(t *rapid.T) { w.member(someone(t)).Taints = nil },
			"room":     func(t *rapid.T) { w.fit(someone(t), rapid.Int32Range(0, 9).Draw(t, "fits")) },
			"ready":    func(t *rapid.T) { w.catchUp(someone(t)) },
			"relapse":  func(t *rapid.T) { w.member(someone(t)).State = v1alpha1.CopyProgressing },
			"wait": func(t *rapid.T) {
				w.pass(rapid.SampledFrom([]time.Duration{0, 40 * time.Second, time.Hour}).Draw(t, "time"))
			},
			"": func(t *rapid.T) {
				auditRest(t, w)
				auditRestart(t, w)
			},
		})

		w.mendAll()
		w.broken, w.Rollout.Paused, w.Rollout.Resumed = "", false, "at last"
		for range x.soaks {
			w.pass(time.Hour)
		}
		auditConvergence(t, w)
		if w.Previous.Revision != w.Revision || slices.ContainsFunc(w.Previous.Clusters, func(a v1alpha1.Assignment) bool { return a.Revision != "" }) {
			t.Fatalf("%s is not everywhere", w.Revision)
		}
	})
}
