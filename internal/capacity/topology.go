package capacity

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A rule bounds a workload's replicas in each domain, which is the nodes with one value of
// a label: to skew more than the emptiest has, or to skew alone with fewer than minDomains.
type rule struct {
	cause      string
	skew       int32
	minDomains int
	// domain is by row, and negative for a node that is in none. Those with a node that exists come first.
	domain            []int32
	existing, domains int
	// shared is set if a domain has several nodes.
	shared bool
}

func (t *Table) rulesOf(shape *Shape) (rules []rule) {
	for _, key := range shape.requirements.AntiAffinity {
		r := t.divide(key, func(*node) bool { return true })
		r.cause, r.skew, r.minDomains = fmt.Sprintf("its pod anti-affinity allows one replica for each %s", key), 1, math.MaxInt
		rules = append(rules, r)
	}
	for _, c := range shape.requirements.TopologySpread {
		if c.MaxSkew <= 0 {
			continue
		}
		// A domain counts even if its nodes are full, cordoned or not ready, and then holds back all others.
		r := t.divide(c.TopologyKey, func(n *node) bool {
			return shape.spreadsOver(n) && (c.IgnoresNodeAffinity || shape.selects(n)) && (!c.HonorsTaints || shape.toleratesAll(n))
		})
		r.cause, r.skew, r.minDomains = fmt.Sprintf("its topology spread by %s allows no more", c.TopologyKey), c.MaxSkew, int(c.MinDomains)
		rules = append(rules, r)
	}
	return rules
}

func (t *Table) divide(key string, counts func(*node) bool) rule {
	r, numbers := rule{domain: make([]int32, len(t.rows))}, map[string]int32{}
	for row, n := range t.rows {
		value, labelled := n.label(key)
		if !labelled || !counts(n) {
			r.domain[row] = -1
			continue
		}
		if _, known := numbers[value]; known {
			r.shared = true
		} else {
			numbers[value] = int32(len(numbers))
		}
		if r.domain[row], r.domains = numbers[value], len(numbers); row < t.existing {
			r.existing = r.domains
		}
	}
	return r
}

// A tally is one workload's replicas in the domains of each of its rules.
type tally []ruleTally

type ruleTally struct {
	*rule
	replicas []int32
	// floor is the fewest in any domain, and atFloor how many domains have so few.
	floor   int32
	atFloor int
}

// domainsOf counts a rule's domains in the first rows: all, or those that exist.
func (s *search) domainsOf(r *rule, rows int) int {
	if rows > s.existing {
		return r.domains
	}
	return r.existing
}

// tally begins an empty one over the first rows, in the memory of another, which may be nil.
func (s *search) tally(t tally, rows int) tally {
	t = slices.Grow(t[:0], len(s.rules))[:len(s.rules)]
	for i := range s.rules {
		domains := s.domainsOf(&s.rules[i], rows)
		t[i] = ruleTally{rule: &s.rules[i], replicas: zeros(t[i].replicas, domains), atFloor: domains}
	}
	return t
}

// allows returns how many more replicas a row may have for now, and the rule that says so.
func (t tally) allows(row int) (count int32, by *rule) {
	count = math.MaxInt32
	for i := range t {
		if c := &t[i]; c.domain[row] >= 0 {
			if left := max(0, c.skew-(c.replicas[c.domain[row]]-c.floor)); left < count {
				count, by = left, c.rule
			}
		}
	}
	return count, by
}

// add counts replicas on a row.
func (t tally) add(row int, count int32) {
	for i := range t {
		c := &t[i]
		domain := int(c.domain[row])
		if count == 0 || domain < 0 || domain >= len(c.replicas) {
			continue
		}
		if c.replicas[domain] == c.floor {
			c.atFloor--
		}
		if c.replicas[domain] += count; c.atFloor > 0 || len(c.replicas) < c.minDomains {
			continue
		}
		c.floor = slices.Min(c.replicas)
		for _, replicas := range c.replicas {
			if replicas == c.floor {
				c.atFloor++
			}
		}
	}
}

// vacancy is the room that is left on a row.
type vacancy struct {
	row  int
	room int32
}

func roomiestFirst(a, b vacancy) int { return cmp.Compare(b.room, a.room) }
