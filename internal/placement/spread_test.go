package placement

import (
	"testing"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// over makes a constraint, in which 0 is unset.
func over(key string, minGroups, maxGroups, maxSkew int32) v1alpha1.SpreadConstraint {
	set := func(n int32) *int32 {
		if n == 0 {
			return nil
		}
		return &n
	}
	return v1alpha1.SpreadConstraint{TopologyKey: key, MinGroups: set(minGroups), MaxGroups: set(maxGroups), MaxSkew: set(maxSkew)}
}

func under(p v1alpha1.Placement, constraints ...v1alpha1.SpreadConstraint) v1alpha1.Placement {
	p.SpreadConstraints = constraints
	return p
}

// zoned has a cluster for each name, the emptiest first. Its first letter is its region, and the whole its zone.
func zoned(traits map[string]trait, names ...string) (fleet []Cluster) {
	for i, name := range names {
		c := cluster(name, in(name[:1]), label(zone, name), used(float64(i)/100))
		if apply := traits[name]; apply != nil {
			apply(&c)
		}
		fleet = append(fleet, c)
	}
	return fleet
}

type troubles = map[string]trait

var plain v1alpha1.Placement

func TestMinGroups(t *testing.T) {
	const unmet = "minGroups 2 by " + region
	two := under(plain, over(region, 2, 0, 0))
	check(t, v1alpha1.BinPack, []example{
		{name: "one replica makes a group", rules: two, fleet: zoned(nil, "b1", "a1", "a2"), replicas: 5, want: Plan{Shares: Shares{"a2": 4, "b1": 1}}},
		{name: "a single replica needs one group", rules: two, fleet: zoned(nil, "a1"), replicas: 1, want: Plan{Shares: Shares{"a1": 1}}},
		{
			name: "one waits for the missing group", rules: two, fleet: zoned(nil, "a1"), replicas: 5,
			want: Plan{Shares: Shares{"a1": 4}, Unplaced: 1, Cramped: true, Unmet: unmet},
		},
		{name: "scaling down keeps the groups", rules: two, fleet: zoned(nil, "a1", "b1"), current: Shares{"a1": 4, "b1": 1}, replicas: 2, want: Plan{Shares: Shares{"a1": 1, "b1": 1}}},
		{
			name: "a third region stands in for a lost one", rules: two, current: Shares{"a1": 4, "b1": 1}, replicas: 5,
			fleet: zoned(troubles{"b1": lost}, "c1", "b1", "a1"), want: Plan{Shares: Shares{"a1": 4, "c1": 1}},
		},
		{
			name: "without one, all but one fail over", rules: two, current: Shares{"a1": 4, "b1": 1}, replicas: 5,
			fleet: zoned(troubles{"a1": lost}, "a1", "b1"), want: Plan{Shares: Shares{"a1": 1, "b1": 4}, Stranded: 1, Cramped: true, Unmet: unmet},
		},
		{
			name: "a breach is mended with one move", rules: two, fleet: zoned(nil, "a1", "b1"), current: Shares{"a1": 5}, replicas: 5,
			want: Plan{Shares: Shares{"a1": 4, "b1": 1}, Respread: true},
		},
		{
			name: "unless the replicas are fixed", rules: two, fleet: zoned(nil, "a1", "b1"), current: Shares{"a1": 5}, anchor: Fixed, replicas: 5,
			want: Plan{Shares: Shares{"a1": 5}, Unmet: unmet},
		},
		{
			name: "an unknown holder may be in any group", rules: two, fleet: zoned(nil, "a1", "b1"), current: Shares{"a1": 4, "x": 1}, replicas: 5,
			want: Plan{Shares: Shares{"a1": 4, "x": 1}},
		},
	})
	check(t, v1alpha1.Spread, []example{
		{
			name: "Spread widens to it", rules: under(plain, over(zone, 4, 0, 0)), fleet: zoned(nil, "a1", "a2", "a3", "a4", "a5"), replicas: 8,
			want: Plan{Shares: Shares{"a1": 2, "a2": 2, "a3": 2, "a4": 2}},
		},
		{
			name: "a place is kept for the missing group", rules: under(atMost(2), over(region, 2, 0, 0)), fleet: zoned(nil, "a1", "a2"), replicas: 4,
			want: Plan{Shares: Shares{"a1": 3}, Unplaced: 1, Cramped: true, Unmet: unmet},
		},
		{
			name: "holders give up a place for it", rules: under(atMost(2), over(region, 2, 0, 0)), current: Shares{"a1": 2, "a2": 2}, replicas: 4,
			fleet: zoned(nil, "a1", "a2", "b1"), want: Plan{Shares: Shares{"a1": 2, "b1": 2}, Respread: true},
		},
	})
	check(t, v1alpha1.Duplicate, []example{
		{name: "the copies are in two", rules: under(atMost(2), over(region, 2, 0, 0)), fleet: zoned(nil, "a1", "a2", "b1"), replicas: 3, want: Plan{Shares: Shares{"a1": 3, "b1": 3}}},
		{name: "a copy waits", rules: two, fleet: zoned(nil, "a1"), replicas: 3, want: Plan{Shares: Shares{"a1": 3}, Unplaced: 3, Cramped: true, Unmet: unmet}},
		{
			name: "or all do", rules: under(v1alpha1.Placement{AllOrNothing: true}, over(region, 2, 0, 0)), fleet: zoned(nil, "a1"), replicas: 3,
			want: Plan{Unplaced: 6, Cramped: true, Withheld: true, Unmet: unmet},
		},
		{
			name: "a drain takes no group away", rules: two, fleet: zoned(troubles{"a1": drained}, "a1", "b1"), current: Shares{"a1": 3, "b1": 3}, replicas: 3,
			want: Plan{Shares: Shares{"a1": 3, "b1": 3}, Stranded: 3, Cramped: true, Unmet: unmet},
		},
	})
}

func TestMaxGroups(t *testing.T) {
	one := under(plain, over(region, 0, 1, 0))
	check(t, v1alpha1.Spread, []example{
		{name: "the best region has all", rules: one, fleet: zoned(nil, "a1", "b1", "a2"), replicas: 4, want: Plan{Shares: Shares{"a1": 2, "a2": 2}}},
		{name: "unless it is too small", rules: one, fleet: zoned(troubles{"a1": fits(3)}, "a1", "b1"), replicas: 4, want: Plan{Shares: Shares{"b1": 4}}},
		{
			name: "growth waits for it", rules: one, fleet: zoned(troubles{"a1": fits(3)}, "a1", "b1"), current: Shares{"a1": 3}, replicas: 4,
			want: Plan{Shares: Shares{"a1": 3}, Unplaced: 1, Cramped: true, Unmet: "maxGroups 1 by " + region},
		},
		{name: "a lost region gives up its place", rules: one, fleet: zoned(troubles{"a1": lost}, "a1", "b1"), current: Shares{"a1": 4}, replicas: 4, want: Plan{Shares: Shares{"b1": 4}}},
		{
			name: "so does one that cannot take its own failover", rules: one, current: Shares{"a1": 2, "a2": 2}, replicas: 4,
			fleet: zoned(troubles{"a1": lost, "a2": fits(2)}, "a1", "a2", "b1"), want: Plan{Shares: Shares{"b1": 4}, Respread: true},
		},
		{
			name: "a drain of which only a part fits is skipped", rules: one, current: Shares{"a1": 4}, replicas: 4,
			fleet: zoned(troubles{"a1": drained, "b1": fits(3)}, "a1", "b1"), want: Plan{Shares: Shares{"a1": 4}, Deferred: true, Cramped: true},
		},
		{
			name: "the region is one that has the zones", rules: under(plain, over(region, 0, 1, 0), over(zone, 3, 0, 0)), replicas: 3,
			fleet: zoned(nil, "a1", "b1", "b2", "c1", "c2", "c3"), want: Plan{Shares: Shares{"c1": 1, "c2": 1, "c3": 1}},
		},
		{
			name: "even before they are needed", rules: under(plain, over(region, 0, 1, 0), over(zone, 2, 0, 0)), replicas: 1,
			fleet: zoned(nil, "a1", "b1", "b2"), want: Plan{Shares: Shares{"b1": 1}},
		},
	})
	check(t, v1alpha1.Duplicate, []example{
		{name: "every cluster of one region", rules: one, fleet: zoned(nil, "a1", "b1", "a2"), replicas: 2, want: Plan{Shares: Shares{"a1": 2, "a2": 2}}},
		{name: "another stands in", rules: one, fleet: zoned(troubles{"a1": lost}, "a1", "b1"), current: Shares{"a1": 2}, replicas: 2, want: Plan{Shares: Shares{"b1": 2}}},
	})
}

func TestMaxSkew(t *testing.T) {
	const unmet = "maxSkew 1 by " + region
	even, three := under(plain, over(region, 0, 0, 1)), Shares{"a1": 2, "b1": 2, "c1": 2}
	check(t, v1alpha1.BinPack, []example{
		{name: "it outweighs packing", rules: even, fleet: zoned(nil, "b1", "a1", "a2"), replicas: 7, want: Plan{Shares: Shares{"a2": 4, "b1": 3}}},
		{
			name: "a full region holds the others back", rules: even, fleet: zoned(troubles{"b1": fits(1)}, "a1", "b1"), replicas: 6,
			want: Plan{Shares: Shares{"a1": 2, "b1": 1}, Unplaced: 3, Cramped: true, Unmet: unmet},
		},
		{name: "a cordoned one does not", rules: even, fleet: zoned(troubles{"b1": cordoned}, "a1", "b1"), replicas: 6, want: Plan{Shares: Shares{"a1": 6}}},
		{name: "nor does a lost one", rules: even, fleet: zoned(troubles{"a1": lost}, "a1", "b1", "c1"), current: three, replicas: 6, want: Plan{Shares: Shares{"b1": 3, "c1": 3}}},
		{
			name: "nor one that waits for failback", rules: even, current: Shares{"b1": 6}, replicas: 6,
			fleet: zoned(troubles{"a1": func(c *Cluster) { c.Recovering = true }}, "a1", "b1"), want: Plan{Shares: Shares{"b1": 6}},
		},
		{name: "scaling down keeps it", rules: even, fleet: zoned(nil, "a1", "b1", "c1"), current: three, replicas: 3, want: Plan{Shares: Shares{"a1": 1, "b1": 1, "c1": 1}}},
		{
			name: "a new region draws no more than it must", rules: under(plain, over(region, 0, 0, 2)), fleet: zoned(nil, "a1", "b1"), current: Shares{"a1": 6}, replicas: 6,
			want: Plan{Shares: Shares{"a1": 4, "b1": 2}, Respread: true},
		},
		{
			name: "and takes nothing for which it has no room", rules: even, fleet: zoned(troubles{"b1": fits(0)}, "a1", "b1"), current: Shares{"a1": 6}, replicas: 6,
			want: Plan{Shares: Shares{"a1": 6}, Stranded: 5, Cramped: true, Respread: true, Unmet: unmet},
		},
		{
			name: "maxClusters chooses those that can keep it", rules: under(atMost(2), over(region, 0, 0, 1)), replicas: 6,
			fleet: zoned(troubles{"c1": fits(1)}, "a1", "b1", "c1"), want: Plan{Shares: Shares{"a1": 3, "b1": 3}},
		},
		{
			name: "holders of one region give up a place for it", rules: under(atMost(2), over(region, 0, 0, 1)), current: Shares{"a1": 3, "a2": 3}, replicas: 6,
			fleet: zoned(nil, "a1", "a2", "b1"), want: Plan{Shares: Shares{"a2": 3, "b1": 3}, Respread: true},
		},
	})
	weights := v1alpha1.Placement{Weights: []v1alpha1.Weight{weight(8, "a1"), weight(2, "b1")}}
	check(t, v1alpha1.Weighted, []example{
		{name: "it outweighs weights", rules: under(weights, over(region, 0, 0, 2)), fleet: zoned(nil, "a1", "b1"), replicas: 10, want: Plan{Shares: Shares{"a1": 6, "b1": 4}}},
	})
}
