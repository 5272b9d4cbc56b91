package placement

import (
	"fmt"
	"math"
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func capped(n int32) trait           { return func(c *Cluster) { c.Cap = &n } }
func charges(amounts ...int64) trait { return func(c *Cluster) { c.Charge = amounts } }

// allowances are named q0, q1 and so on.
func allowances(amounts ...int64) (all []Allowance) {
	for i, amount := range amounts {
		all = append(all, Allowance{Name: fmt.Sprint("q", i), Amount: amount})
	}
	return all
}

func atMost(clusters int32) v1alpha1.Placement { return v1alpha1.Placement{MaxClusters: &clusters} }

func TestCaps(t *testing.T) {
	both, roomy := Shares{"a": 3, "b": 3}, []Cluster{cluster("a", capped(1)), cluster("b")}
	check(t, v1alpha1.Spread, []example{
		{name: "growth stops at it", fleet: roomy, replicas: 6, want: Plan{Shares: Shares{"a": 1, "b": 5}}},
		{name: "the excess moves", fleet: roomy, current: both, replicas: 6, want: Plan{Shares: Shares{"a": 1, "b": 5}}},
		{name: "the excess is the first to shrink", fleet: roomy, current: both, replicas: 4, want: Plan{Shares: Shares{"a": 1, "b": 3}}},
		{
			name: "or stays for want of a destination", fleet: []Cluster{cluster("a", capped(1)), cluster("b", fits(4))}, current: both, replicas: 6,
			want: Plan{Shares: Shares{"a": 2, "b": 4}, Stranded: 1, Cramped: true},
		},
		{name: "it binds a failback", fleet: roomy, current: Shares{"b": 6}, home: both, replicas: 6, want: Plan{Shares: Shares{"a": 1, "b": 5}}},
		{name: "fixed replicas stay", fleet: roomy, current: both, anchor: Fixed, replicas: 7, want: Plan{Shares: Shares{"a": 3, "b": 4}, Anchored: 2}},
		{name: "so do anchored ones", fleet: roomy, current: both, anchor: Anchored, replicas: 6, want: Plan{Shares: both, Anchored: 2}},
		{name: "the only place goes to one that runs all", rules: atMost(1), fleet: roomy, current: Shares{"a": 3}, replicas: 3, want: Plan{Shares: Shares{"b": 3}}},
		{
			name: "and not to one that runs a part", rules: atMost(1), current: Shares{"a": 3}, replicas: 3,
			fleet: []Cluster{cluster("a", capped(1)), cluster("b", fits(2))},
			want:  Plan{Shares: Shares{"a": 3}, Stranded: 2, Cramped: true},
		},
	})
	check(t, v1alpha1.Duplicate, []example{
		{name: "a new copy stops at it", fleet: roomy, replicas: 3, want: Plan{Shares: Shares{"a": 1, "b": 3}, Unplaced: 2, Cramped: true}},
		{name: "a copy has no stand-in", fleet: roomy, current: both, replicas: 3, want: Plan{Shares: both, Stranded: 2, Cramped: true}},
		{
			name: "unless maxClusters kept one waiting", rules: atMost(2), fleet: append(roomy, cluster("c")), current: both, replicas: 3,
			want: Plan{Shares: Shares{"b": 3, "c": 3}},
		},
		{
			name: "that holds it all", rules: atMost(2), fleet: append(roomy, cluster("c", fits(2))), current: both, replicas: 3,
			want: Plan{Shares: both, Stranded: 2, Cramped: true},
		},
	})
}

func TestAllowances(t *testing.T) {
	one, two := charges(1), charges(2)
	alike, dearFirst := []Cluster{cluster("a", one), cluster("b", one, used(.1))}, []Cluster{cluster("a", two), cluster("b", one, used(.1))}
	huge := []Cluster{cluster("a", charges(math.MaxInt64), drained), cluster("b", charges(math.MaxInt64))}
	over := func(p Plan) Plan { p.OverQuota, p.Cramped = "q0", true; return p }
	check(t, v1alpha1.Spread, []example{
		{name: "enough changes nothing", fleet: dearFirst, quota: []int64{6}, replicas: 4, want: Plan{Shares: Shares{"a": 2, "b": 2}}},
		{name: "growth stops", fleet: alike, quota: []int64{3}, replicas: 5, want: over(Plan{Shares: Shares{"a": 2, "b": 1}, Unplaced: 2})},
		{name: "growth spills to the cheaper", fleet: dearFirst, quota: []int64{4}, replicas: 3, want: Plan{Shares: Shares{"a": 1, "b": 2}}},
		{name: "all go there if only that will do", fleet: dearFirst, quota: []int64{4}, replicas: 4, want: Plan{Shares: Shares{"b": 4}}},
		{
			name: "the one that is used up is named", fleet: []Cluster{cluster("a", charges(1, 3))}, quota: []int64{9, 7}, replicas: 3,
			want: Plan{Shares: Shares{"a": 2}, Unplaced: 1, Cramped: true, OverQuota: "q1"},
		},
		{
			name: "it is not named where there is no room", fleet: []Cluster{cluster("a", one, fits(2))}, quota: []int64{2}, replicas: 3,
			want: Plan{Shares: Shares{"a": 2}, Unplaced: 1, Cramped: true},
		},
		{name: "what is free needs none", fleet: []Cluster{cluster("a", charges(0))}, quota: []int64{-1}, replicas: 2, want: Plan{Shares: Shares{"a": 2}}},
		{name: "shares stay beyond it", fleet: alike, quota: []int64{0}, current: Shares{"a": 4}, replicas: 5, want: over(Plan{Shares: Shares{"a": 4}, Unplaced: 1})},
		{name: "new rules move them", fleet: alike, quota: []int64{0}, current: Shares{"a": 4}, fresh: true, replicas: 4, want: Plan{Shares: Shares{"a": 2, "b": 2}}},
		{
			name: "a drain goes ahead while growth waits", quota: []int64{0}, current: Shares{"a": 4}, replicas: 8,
			fleet: []Cluster{cluster("a", one, drained), cluster("b", one)},
			want:  over(Plan{Shares: Shares{"b": 4}, Unplaced: 4}),
		},
		{
			name: "what cannot move is still paid for", quota: []int64{5}, current: Shares{"a": 4}, replicas: 4,
			fleet: []Cluster{cluster("a", one, lost), cluster("b", two)},
			want:  over(Plan{Shares: Shares{"a": 3, "b": 1}, Stranded: 3}),
		},
		{
			name: "it binds a failback", fleet: dearFirst, quota: []int64{5}, current: Shares{"b": 4}, home: Shares{"a": 2, "b": 2}, replicas: 4,
			want: Plan{Shares: Shares{"a": 1, "b": 3}},
		},
		{name: "the largest amount", fleet: huge, quota: []int64{math.MaxInt64}, replicas: 3, want: over(Plan{Shares: Shares{"b": 1}, Unplaced: 2})},
		{name: "the largest move", fleet: huge, quota: []int64{math.MaxInt64}, current: Shares{"a": 5}, replicas: 6, want: over(Plan{Shares: Shares{"b": 5}, Unplaced: 1})},
	})
	failing := []Cluster{cluster("a", one, lost), cluster("b", one), cluster("c", one)}
	check(t, v1alpha1.Duplicate, []example{
		{name: "a copy gets what is left", fleet: alike, quota: []int64{4}, replicas: 3, want: over(Plan{Shares: Shares{"a": 3, "b": 1}, Unplaced: 2})},
		{
			name: "or nothing", rules: v1alpha1.Placement{AllOrNothing: true}, fleet: alike, quota: []int64{4}, replicas: 3,
			want: over(Plan{Shares: Shares{"a": 3}, Unplaced: 3}),
		},
		{name: "the cheaper gets the place", rules: atMost(1), fleet: dearFirst, quota: []int64{4}, replicas: 3, want: Plan{Shares: Shares{"b": 3}}},
		{
			name: "a stand-in comes before growth", rules: atMost(2), fleet: failing, quota: []int64{0}, current: Shares{"a": 3, "b": 3}, replicas: 5,
			want: over(Plan{Shares: Shares{"b": 3, "c": 3}, Unplaced: 4}),
		},
		{
			name: "a lost copy is still paid for", fleet: failing, quota: []int64{6}, current: Shares{"a": 3, "b": 3}, replicas: 3,
			want: over(Plan{Shares: Shares{"a": 3, "b": 3}, Unplaced: 3}),
		},
		{name: "the largest copy moves", fleet: huge, quota: []int64{1}, current: Shares{"a": 5}, replicas: 5, want: Plan{Shares: Shares{"b": 5}}},
	})
}

func TestAllOrNothing(t *testing.T) {
	all, small := v1alpha1.Placement{AllOrNothing: true}, []Cluster{cluster("a", fits(3)), cluster("b", fits(2))}
	failing := []Cluster{cluster("a", lost), cluster("b", fits(5))}
	withheld := func(p Plan) Plan { p.Withheld, p.Cramped = true, true; return p }
	check(t, v1alpha1.Spread, []example{
		{name: "all", rules: all, fleet: small, replicas: 5, want: Plan{Shares: Shares{"a": 3, "b": 2}}},
		{name: "nothing", rules: all, fleet: small, replicas: 6, want: withheld(Plan{Unplaced: 6})},
		{name: "what runs stays", rules: all, fleet: small, current: Shares{"a": 2}, replicas: 6, want: withheld(Plan{Shares: Shares{"a": 2}, Unplaced: 4})},
		{
			name: "a part does not fail over", rules: all, fleet: failing, current: Shares{"a": 3, "b": 3}, replicas: 6,
			want: withheld(Plan{Shares: Shares{"a": 3, "b": 3}, Stranded: 3}),
		},
		{
			name: "but scales down first", rules: all, fleet: failing, current: Shares{"a": 4, "b": 3}, replicas: 6,
			want: withheld(Plan{Shares: Shares{"a": 3, "b": 3}, Stranded: 3}),
		},
		{
			name: "growth that waits holds up no failover", rules: all, fleet: failing, current: Shares{"a": 2, "b": 2}, replicas: 9,
			want: withheld(Plan{Shares: Shares{"b": 4}, Unplaced: 5}),
		},
		{
			name: "a quota is named", rules: all, fleet: []Cluster{cluster("a", charges(1))}, quota: []int64{2}, replicas: 3,
			want: withheld(Plan{Unplaced: 3, OverQuota: "q0"}),
		},
	})
	check(t, v1alpha1.Duplicate, []example{
		{name: "whole copies only", rules: all, fleet: small, replicas: 3, want: Plan{Shares: Shares{"a": 3}, Cramped: true}},
		{
			name: "a copy grows whole or not at all", rules: all, fleet: small, current: Shares{"a": 1, "b": 1}, replicas: 3,
			want: Plan{Shares: Shares{"a": 3, "b": 1}, Unplaced: 2, Cramped: true},
		},
	})
}
