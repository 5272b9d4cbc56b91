package capacity

import (
	"cmp"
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

// countNested is countApart for rules whose domains do not cross. It reports whether they are such.
func (s *search) countNested(rows int, enough int64) (count int64, by *rule, nested bool) {
	// On a large cluster a sample of the nodes mostly shows that there is enough.
	if step := int(int64(rows) / (4*enough + 32)); step > 3 {
		var sample []vacancy
		for i := range rows / step {
			row := i*step + i*i%251%step // Unevenly, since zones may take turns.
			if room := s.roomOn(row); room > 0 {
				sample = append(sample, vacancy{row, room})
			}
		}
		if n, nested := s.nest(rows, sample); nested {
			n.partial = true
			if count, _ := n.count(enough); count >= enough {
				return count, nil, true
			}
		}
	}
	n, nested := s.nest(rows, s.vacancies(rows))
	if nested {
		count, by = n.count(enough)
	}
	return count, by, nested
}

func (s *search) nest(rows int, vacancies []vacancy) (_ *nesting, nested bool) {
	n := &nesting{rules: s.tally(rows), pinned: make([]bool, len(s.rules))}
	n.branches = append(make([]branch, 0, 2*len(vacancies)), branch{rule: -1})
	sizes, branchOf := n.rules, make([][]int32, len(n.rules)) // The tally's counters serve to count nodes.
	for i, r := range sizes {
		branchOf[i] = make([]int32, len(r.replicas))
		for _, v := range vacancies {
			if domain := r.domain[v.row]; domain >= 0 {
				r.replicas[domain]++
			}
		}
		n.pinned[i] = len(r.replicas) < r.minDomains || slices.Contains(r.replicas, 0)
	}
	var path []int
	for _, v := range vacancies {
		path = path[:0]
		for i := range s.rules {
			if s.rules[i].domain[v.row] >= 0 {
				path = append(path, i)
			}
		}
		size := func(rule int) int32 { return sizes[rule].replicas[sizes[rule].domain[v.row]] }
		slices.SortStableFunc(path, func(a, b int) int { return cmp.Compare(size(b), size(a)) })
		parent := 0
		for _, rule := range path {
			at := &branchOf[rule][s.rules[rule].domain[v.row]]
			if *at == 0 {
				*at, n.branches = int32(len(n.branches)), append(n.branches, branch{rule: rule, parent: parent})
			}
			if n.branches[*at].parent != parent {
				return nil, false
			}
			parent = int(*at)
		}
		n.branches[parent].room += int64(v.room)
	}
	return n, true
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
