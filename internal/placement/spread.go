package placement

import (
	"fmt"
	"math"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// constraint is a SpreadConstraint with its defaults.
type constraint struct {
	key                  string
	minGroups, maxGroups int
	maxSkew              int64 // 0 for none
	// The names of its three parts, for Plan.Unmet.
	tooFew, tooMany, tooUneven string
}

func compileConstraint(c v1alpha1.SpreadConstraint) constraint {
	k := constraint{
		key:       c.TopologyKey,
		minGroups: int(ptr.Deref(c.MinGroups, 0)),
		maxGroups: int(ptr.Deref(c.MaxGroups, math.MaxInt32)),
		maxSkew:   int64(ptr.Deref(c.MaxSkew, 0)),
	}
	k.tooFew = fmt.Sprintf("minGroups %d by %s", k.minGroups, k.key)
	k.tooMany = fmt.Sprintf("maxGroups %d by %s", k.maxGroups, k.key)
	k.tooUneven = fmt.Sprintf("maxSkew %d by %s", k.maxSkew, k.key)
	return k
}

// noGroup is that of a cluster without the label.
const noGroup = -1

// grouping is a constraint applied to a fleet.
type grouping struct {
	*constraint
	groups int
	of     []int // each candidate's group, by its rank
}

func group(ranked []*candidate, rules *Rules) []grouping {
	groupings := make([]grouping, len(rules.constraints))
	for i := range groupings {
		g, numbers := grouping{constraint: &rules.constraints[i], of: make([]int, len(ranked))}, map[string]int{}
		for rank, c := range ranked {
			value, labelled := c.Labels[g.key]
			number, known := numbers[value]
			switch {
			case !labelled:
				number = noGroup
			case !known:
				number, numbers[value] = g.groups, g.groups
				g.groups++
			}
			g.of[rank] = number
		}
		groupings[i] = g
	}
	return groupings
}

// tally counts replicas, or clusters, in the groups of one constraint.
type tally struct {
	grouping
	count []int64
	used  int // groups with a count
	// ungrouped may be in any group, for all that is known.
	ungrouped int64
	// compared are the groups that maxSkew holds for, and floor and peak their least and greatest counts.
	compared    []int
	floor, peak int64
}

// spread has a tally for each constraint.
type spread []tally

func (d *draft) newSpread() spread {
	s := make(spread, len(d.groupings))
	for i, g := range d.groupings {
		s[i] = tally{grouping: g, count: make([]int64, g.groups)}
	}
	return s
}

// spreadOf counts the shares. It compares the groups in which an admitted cluster could gain.
func (d *draft) spreadOf(admitted []*candidate) spread {
	s := d.newSpread()
	for i := range s {
		t := &s[i]
		if t.maxSkew == 0 {
			continue
		}
		compared := make([]bool, t.groups)
		for _, c := range admitted {
			if g := t.of[c.rank]; g != noGroup && c.open() && !c.Recovering {
				compared[g] = true
			}
		}
		if d.outsider != nil {
			compared[t.of[d.outsider.rank]] = true
		}
		for g, is := range compared {
			if is {
				t.compared = append(t.compared, g)
			}
		}
	}
	for _, c := range d.ranked {
		if c.share > 0 {
			s.add(c, c.share)
		}
	}
	return s
}

func (s spread) add(c *candidate, n int32) {
	for i := range s {
		t := &s[i]
		g := t.of[c.rank]
		if g == noGroup {
			t.ungrouped += int64(n)
			continue
		}
		if t.count[g] == 0 {
			t.used++
		}
		if t.count[g] += int64(n); t.count[g] == 0 {
			t.used--
		}
		t.floor, t.peak = math.MaxInt64, 0
		for _, g := range t.compared {
			t.floor, t.peak = min(t.floor, t.count[g]), max(t.peak, t.count[g])
		}
	}
}

// at returns the count of a candidate's group.
func (t *tally) at(c *candidate) int64 {
	if g := t.of[c.rank]; g != noGroup {
		return t.count[g]
	}
	return 0
}

// opens reports whether a candidate would add a group.
func (t *tally) opens(c *candidate) bool { return t.of[c.rank] != noGroup && t.at(c) == 0 }

// lack counts the groups that some replicas are still to reach.
func (t *tally) lack(replicas int32) int64 {
	return max(0, int64(min(t.minGroups, int(replicas))-t.used)-t.ungrouped)
}

// helps counts the constraints that lack a group which a candidate would add.
func (s spread) helps(c *candidate, replicas int32) (n int) {
	for i := range s {
		if s[i].lack(replicas) > 0 && s[i].opens(c) {
			n++
		}
	}
	return n
}

// height returns the count of a candidate's group under maxSkew.
func (s spread) height(c *candidate) (count int64) {
	for i := range s {
		if s[i].maxSkew > 0 {
			count += s[i].at(c)
		}
	}
	return count
}

// bars names the constraint, if any, that keeps the next of the missing replicas from a candidate.
func (s spread) bars(c *candidate, replicas int32, missing int64) string {
	for i := range s {
		switch t := &s[i]; {
		case missing <= t.lack(replicas) && !t.opens(c):
			return t.tooFew
		case len(t.compared) > 0 && t.at(c)-t.floor >= t.maxSkew:
			return t.tooUneven
		}
	}
	return ""
}

// spares reports whether a candidate may lose a replica on the way down to a count.
func (s spread) spares(c *candidate, replicas int32) bool {
	for i := range s {
		t := &s[i]
		if t.at(c) == 1 && t.used <= min(t.minGroups, int(replicas)) {
			return false
		}
		if _, compared := slices.BinarySearch(t.compared, t.of[c.rank]); compared && t.peak-t.at(c) >= t.maxSkew {
			return false
		}
	}
	return true
}

// broken names a constraint, if any, that the shares break, though some replicas are still to come.
func (s spread) broken(replicas int32, missing int64) string {
	for i := range s {
		switch t := &s[i]; {
		case t.used > 0 && t.lack(replicas) > missing:
			return t.tooFew
		case len(t.compared) > 0 && t.peak-t.floor > t.maxSkew:
			return t.tooUneven
		}
	}
	return ""
}
