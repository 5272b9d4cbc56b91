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

func drawPlacement(t *rapid.T) v1alpha1.Placement {
	p := rapid.SampledFrom([]v1alpha1.Placement{
		{},
		{PlacementStrategy: v1alpha1.BinPack},
		{PlacementStrategy: v1alpha1.Duplicate},
		{PlacementStrategy: v1alpha1.Weighted, Weights: []v1alpha1.Weight{{ClusterNames: []string{"b"}, Weight: 3}, {ClusterNames: []string{"d"}, Weight: 1}}},
	}).Draw(t, "strategy")
	p.RegionPreference = rapid.SampledFrom([][]string{nil, {"d", "c", "b", "a"}, {"a", "b"}, {"c"}}).Draw(t, "regions")
	if limit := rapid.Int32Range(0, 2).Draw(t, "maxClusters"); limit > 0 {
		p.MaxClusters = &limit
	}
	if rapid.IntRange(0, 4).Draw(t, "failback") == 3 {
		p.Failback = never()
	}
	return p
}

func someone(t *rapid.T) string {
	return rapid.SampledFrom([]string{"a", "b", "c", "d"}).Draw(t, "member")
}

// TestHistories audits every decision of a random history, and then lets all be well.
func TestHistories(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, "abcd", rapid.Int32Range(1, 9).Draw(t, "replicas"), drawPlacement(t))
		w.audit = func(in Input, out Outcome) {
			auditShares(t, in, out)
			auditService(t, in, out)
			auditReason(t, in, out)
		}
		t.Repeat(map[string]func(*rapid.T){
			"scale":    func(t *rapid.T) { w.Demand.Replicas = rapid.Int32Range(0, 9).Draw(t, "replicas") },
			"edit":     func(t *rapid.T) { w.edit(drawPlacement(t)) },
			"fail":     func(t *rapid.T) { w.fail(someone(t)) },
			"heal":     func(t *rapid.T) { w.heal(someone(t)) },
			"drain":    func(t *rapid.T) { w.drain(someone(t)) },
			"cordon":   func(t *rapid.T) { w.cordon(someone(t)) },
			"uncordon": func(t *rapid.T) { w.member(someone(t)).Taints = nil },
			"room":     func(t *rapid.T) { w.fit(someone(t), rapid.Int32Range(0, 9).Draw(t, "fits")) },
			"ready":    func(t *rapid.T) { w.catchUp(someone(t)) },
			"crash":    func(t *rapid.T) { w.member(someone(t)).Ready /= 2 },
			"preempt":  func(t *rapid.T) { w.preempt(someone(t), 1) },
			"turn":     func(t *rapid.T) { w.MayFailBack = rapid.Bool().Draw(t, "open") },
			"settle":   func(*rapid.T) { w.settle() },
			"wait": func(t *rapid.T) {
				w.wait(rapid.SampledFrom([]time.Duration{20 * time.Second, time.Hour}).Draw(t, "time"))
			},
			"": func(*rapid.T) { auditRest(t, w) },
		})

		w.mendAll()
		w.wait(time.Hour)
		w.settle()
		auditConvergence(t, w)
	})
}

func (w *world) mendAll() {
	for _, m := range w.Members {
		w.heal(m.Name)
		w.fit(m.Name, 100)
		w.member(m.Name).Taints = nil
	}
	w.MayFailBack = true
}

func sharesOf(spec v1alpha1.ResourceBindingSpec) placement.Shares {
	shares := placement.Shares{}
	for _, a := range spec.Clusters {
		shares[a.Name] = a.Replicas
	}
	return shares
}

func auditShares(t *rapid.T, in Input, out Outcome) {
	total := sharesOf(out.Spec).Total() + int64(out.Plan.Unplaced)
	if in.Demand.Rules.PlacementStrategy != v1alpha1.Duplicate && total != int64(in.Demand.Replicas) {
		t.Fatalf("%d replicas of %d are accounted for", total, in.Demand.Replicas)
	}
	for _, m := range in.Members {
		was, _ := in.Previous.Assignment(m.Name)
		is, listed := out.Spec.Assignment(m.Name)
		switch {
		case is.Running() > was.Running() && (len(m.Taints) > 0 || is.Running() > m.Room.Fits):
			t.Fatalf("%s was given more than it can take", m.Name)
		case m.Health != placement.Healthy && is.Running() < min(was.Running(), in.Demand.Replicas):
			t.Fatalf("the copy in %s was shrunk unseen", m.Name)
		case was.Name != "" && !listed && !m.Removed:
			t.Fatalf("the copy in %s was forgotten", m.Name)
		}
	}
}

// auditService checks that only a scale-down takes away replicas that are needed and serve.
func auditService(t *rapid.T, in Input, out Outcome) {
	var before, after int32
	for _, m := range in.Members {
		is, _ := out.Spec.Assignment(m.Name)
		before, after = before+m.Ready, after+min(m.Ready, is.Running())
	}
	needed := in.Demand.Replicas
	if in.Demand.Rules.PlacementStrategy == v1alpha1.Duplicate || len(in.Demand.Rules.SpreadConstraints) > 0 {
		needed = min(needed, int32(out.Plan.Shares.Total()))
	}
	if in.Demand.Replicas >= in.Previous.Replicas && after < min(before, needed) {
		t.Fatalf("of %d ready replicas %d are left, and %d are needed", before, after, needed)
	}
}

func auditReason(t *rapid.T, in Input, out Outcome) {
	before, after := sharesOf(in.Previous), sharesOf(out.Spec)
	fell := slices.ContainsFunc(in.Members, func(m Member) bool { return after[m.Name] < before[m.Name] })
	rose := slices.ContainsFunc(in.Members, func(m Member) bool { return after[m.Name] > before[m.Name] })
	if !out.Moved {
		if fell && (rose || in.Demand.Replicas >= in.Previous.Replicas) {
			t.Fatal("replicas moved, and no reason is given")
		}
		return
	}
	barred := func(m Member) bool {
		return len(m.Taints) > 0 || in.Demand.Rules.Exclusion(&m.Cluster, "") != placement.Eligible
	}
	anyLoser := func(test func(Member) bool) bool {
		return slices.ContainsFunc(in.Members, func(m Member) bool { return after[m.Name] < before[m.Name] && test(m) })
	}
	holders := len(slices.DeleteFunc(slices.Clone(in.Previous.Clusters), func(a v1alpha1.Assignment) bool {
		return a.Replicas == 0 || in.Previous.Displaced != nil && slices.Contains(in.Previous.Displaced.From, a.Name)
	}))
	limit := in.Demand.Rules.MaxClusters
	truth := map[string]bool{
		failedOver: anyLoser(func(m Member) bool { return lost(in, m) }),
		failedBack: in.Previous.Displaced != nil && in.MayFailBack,
		evicted:    anyLoser(barred),
		replanned:  in.Previous.PlacementHash != in.Demand.Rules.Hash || limit != nil && holders > int(*limit),
	}
	if move := out.Spec.LastMove; !truth[move.Reason] {
		t.Fatalf("the reason is untrue: %+v", move)
	}
}

// auditRest checks that the scheduler, which decides again after each write, stops
// writing, and that time changes nothing before the decision asks to be revisited.
func auditRest(t *rapid.T, w *world) {
	for writes := 1; w.decide(); writes++ {
		if writes > 3 {
			t.Fatal("the decision keeps changing")
		}
	}
	later := *w
	later.t, later.audit, later.Members = t, nil, slices.Clone(w.Members)
	if later.Now = w.last.Revisit.Add(-1); w.last.Revisit.IsZero() {
		later.Now = w.Now.Add(24 * time.Hour)
	}
	if later.decide(); !equality.Semantic.DeepEqual(later.Previous, w.Previous) {
		t.Fatalf("time alone changed it, though it is due at %s", w.last.Revisit)
	}
}

func auditConvergence(t *rapid.T, w *world) {
	w.rests(layout(w.Previous))
	if wait := Explain(w.last.Plan, w.Demand.Rules, w.last.Spec.Target); wait != (Wait{}) {
		t.Fatalf("it still waits: %v", wait)
	}
	rules := w.Demand.Rules
	copies := slices.DeleteFunc(slices.Clone(w.Previous.Clusters), func(a v1alpha1.Assignment) bool { return (w.Stateful || w.Demand.Replicas == 0) && a.Replicas == 0 })
	if rules.MaxClusters != nil && len(copies) > int(*rules.MaxClusters) {
		t.Fatal("maxClusters is exceeded")
	}
	for _, a := range w.Previous.Clusters {
		if a.Leaving > 0 || a.Remove || rules.Exclusion(&w.member(a.Name).Cluster, "") != placement.Eligible {
			t.Fatalf("%+v is left over", a)
		}
	}
}
