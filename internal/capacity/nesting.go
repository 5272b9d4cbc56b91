package capacity

import (
	"math"
	"slices"
)

// A nesting is the domains of several rules, each within the next, as hosts are within zones.
//
// How many replicas it holds depends on kube-scheduler's choices: it may fill a zone and
// leave one of its hosts empty, which then holds back the hosts of every other zone. But
// given each rule's floor, all orders bind as many. So a nesting raises each floor only as
// far as every order must, and counts what fits above those.
type nesting struct {
	rules tally
	// branches has the whole cluster first, and each domain after the one around it.
	branches []branch
	// pinned is set for the rules whose floor cannot rise.
	pinned []bool
	// partial is set if some room has been left out. Nothing is then assured, and the count may be too low.
	partial bool
	// branchOf is by rule and domain, and 0 for none.
	branchOf [][]int32
}

type branch struct {
	rule, parent int
	// room is that of its nodes which are in no smaller domain.
	room int64
	// within sums what its parts hold at the present floors. most does the same for the floors that could be.
	within, most int64
	// assured is the fewest replicas that it has if a domain around it is full.
	assured int64
}

// sample reports whether a few of a large cluster's nodes show that there is enough, as they mostly do.
func (s *search) sample(w *workspace, rows int, enough int64) bool {
	step := int(int64(rows) / (4*enough + 32))
	if step <= 3 {
		return false
	}
	w.vacancies = w.vacancies[:0]
	for i := range rows / step {
		row := i*step + i*i%251%step // Unevenly, since zones may take turns.
		if room := s.roomOn(row); room > 0 {
			w.vacancies = append(w.vacancies, vacancy{row, room})
		}
	}
	if !s.nest(&w.nesting, rows, w.vacancies) {
		return false
	}
	w.nesting.partial = true
	count, _ := w.nesting.count(enough)
	return count >= enough
}

// nest makes n the nesting of some vacancies, unless their domains cross.
func (s *search) nest(n *nesting, rows int, vacancies []vacancy) (nested bool) {
	n.rules, n.pinned, n.partial = s.tally(n.rules, rows), zeros(n.pinned, len(s.rules)), false
	n.branches, n.branchOf = append(n.branches[:0], branch{rule: -1}), slices.Grow(n.branchOf[:0], len(s.rules))[:len(s.rules)]
	for i := range n.rules {
		r := &n.rules[i] // Its counters serve to count nodes.
		n.branchOf[i] = zeros(n.branchOf[i], len(r.replicas))
		for _, v := range vacancies {
			if domain := r.domain[v.row]; domain >= 0 {
				r.replicas[domain]++
			}
		}
		n.pinned[i] = len(r.replicas) < r.minDomains || slices.Contains(r.replicas, 0)
	}
	type level struct {
		rule         int
		domain, size int32
	}
	path := make([]level, 0, 8) // the largest domain first
	for _, v := range vacancies {
		path = path[:0]
		for i := range n.rules {
			domain := n.rules[i].domain[v.row]
			if domain < 0 {
				continue
			}
			path = append(path, level{i, domain, n.rules[i].replicas[domain]})
			for at := len(path) - 1; at > 0 && path[at].size > path[at-1].size; at-- {
				path[at], path[at-1] = path[at-1], path[at]
			}
		}
		parent := 0
		for _, l := range path {
			at := &n.branchOf[l.rule][l.domain]
			if *at == 0 {
				*at, n.branches = int32(len(n.branches)), append(n.branches, branch{rule: l.rule, parent: parent})
			}
			if n.branches[*at].parent != parent {
				return false
			}
			parent = int(*at)
		}
		n.branches[parent].room += int64(v.room)
	}
	return true
}

// count returns the replicas that any order binds, until it has enough, and a rule that keeps them from some room.
func (n *nesting) count(enough int64) (count int64, by *rule) {
	for risen := true; risen; {
		if n.sum(-1); n.branches[0].within >= enough {
			break
		}
		risen = false
		for rule := range n.rules {
			risen = !n.pinned[rule] && n.raise(rule) || risen
		}
	}
	for _, b := range n.branches[1:] {
		if b.within > n.bound(b.rule) {
			return n.branches[0].within, n.rules[b.rule].rule
		}
	}
	return n.branches[0].within, nil
}

func (n *nesting) bound(rule int) int64 {
	return int64(n.rules[rule].floor) + int64(n.rules[rule].skew)
}

// most returns the most that a branch could hold if one rule's floor were final.
func (n *nesting) most(b *branch, final int) int64 {
	if b.rule == final || n.pinned[b.rule] {
		return min(b.most, n.bound(b.rule))
	}
	return b.most
}

func (n *nesting) sum(final int) {
	for i := range n.branches {
		b := &n.branches[i]
		b.within, b.most = b.room, b.room
	}
	for i := len(n.branches) - 1; i > 0; i-- {
		b := &n.branches[i]
		n.branches[b.parent].within += min(b.within, n.bound(b.rule))
		n.branches[b.parent].most += n.most(b, final)
	}
}

// raise lifts a rule's floor if no order could end with it where it is: if each of its domains would have more.
func (n *nesting) raise(rule int) bool {
	n.sum(rule)
	floor := int64(n.rules[rule].floor)
	lowest := int64(math.MaxInt32)
	for i := 1; i < len(n.branches); i++ {
		b := &n.branches[i]
		if b.assured = math.MaxInt64; b.parent > 0 {
			around := &n.branches[b.parent]
			b.assured = min(around.assured, n.bound(around.rule)) - (around.most - n.most(b, rule))
		}
		if b.rule != rule {
			continue
		}
		if n.partial && b.parent > 0 {
			return false
		}
		if lowest = min(lowest, b.within); b.parent > 0 {
			lowest = min(lowest, b.assured, floor+1) // What is assured holds only for this floor.
		}
	}
	n.rules[rule].floor = int32(max(floor, lowest))
	return lowest > floor
}
