package capacity

import (
	"math"
	"slices"
	"sync"
)

// A workspace is the memory that a count under topology rules needs. It would cost more to allocate than to count.
type workspace struct {
	vacancies []vacancy
	holds     []int64 // by bin
	left      []int32 // by row
	tally     tally
	nesting   nesting
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// zeros returns some, in the memory of a slice if that has enough.
func zeros[T any](memory []T, count int) []T {
	memory = slices.Grow(memory[:0], count)[:count]
	clear(memory)
	return memory
}

// A pattern is what a view's rules come to.
type pattern struct {
	// orderMatters is set if several rules do more than bound each node by itself.
	orderMatters bool
	// simple is set if no rule has domains of several nodes, other than wide, which may be nil.
	simple bool
	wide   *rule
	// loosest is the greatest skew of the others.
	loosest int32
	cells   []cell // by row
	// strays is set if some row is in none of the wide rule's domains.
	strays bool
}

// A cell is a row under simple rules.
type cell struct {
	// bin is 0 outside the wide rule's domains, and otherwise one more than its own.
	bin int32
	// most is the least skew of the other rules that it comes under.
	most int32
}

func patternOf(rules []rule, rows int) (p pattern) {
	var shared, rising int
	p.cells = slices.Repeat([]cell{{most: math.MaxInt32}}, rows)
	for i := range rules {
		r := &rules[i]
		if r.shared || r.minDomains <= r.domains {
			rising++
		}
		if r.shared {
			p.wide, shared = r, shared+1
		} else {
			p.loosest = max(p.loosest, r.skew)
		}
		for row, domain := range r.domain {
			if c := &p.cells[row]; r.shared {
				c.bin, p.strays = domain+1, p.strays || domain < 0
			} else if domain >= 0 {
				c.most = min(c.most, r.skew)
			}
		}
	}
	p.orderMatters, p.simple = rising > 1, shared <= 1
	return p
}

// countApart counts the replicas that the first rows hold under the rules, until it has enough.
// Failing that, it returns the rule that keeps them from some room, if one does.
func (s *search) countApart(w *workspace, rows int, enough int64) (count int64, by *rule) {
	if s.simple {
		if count = s.gather(w, rows, enough); count >= enough || count == 0 {
			return count, nil
		}
		if s.wide != nil && s.wideDecides(w.holds, rows) {
			return count, s.wide
		}
	}
	switch {
	case !s.orderMatters:
		return s.fill(w, rows, enough)
	case s.simple:
		s.thin(w, rows, enough)
	case s.sample(w, rows, enough):
		return enough, nil
	default:
		w.vacancies = s.appendVacancies(w.vacancies[:0], rows)
	}
	if s.nest(&w.nesting, rows, w.vacancies) {
		return w.nesting.count(enough)
	}
	return s.fill(w, rows, enough)
}

// bins empties a workspace's, and returns what is plenty for one: more than a count below enough could use. Such a
// domain can be full with a node left empty, so that no node's floor rises, and its other nodes need not be looked at.
func (s *search) bins(w *workspace, rows int, enough int64) (plenty int64) {
	if s.wide == nil {
		w.holds = zeros(w.holds, 1)
		return enough
	}
	domains := s.domainsOf(s.wide, rows)
	w.holds, plenty = zeros(w.holds, 1+domains), int64(s.wide.skew)+int64(s.loosest)
	if domains < s.wide.minDomains && !s.strays {
		return plenty + 1 // Its floor cannot rise.
	}
	return plenty + enough
}

// gather returns some replicas that every order binds under simple rules: those that fit while only
// the wide rule's floor rises. It stops when they are enough, which mostly takes a few rows.
func (s *search) gather(w *workspace, rows int, enough int64) int64 {
	plenty := s.bins(w, rows, enough)
	holds, cells, due := w.holds, s.cells[:rows], enough
	for row := 0; ; row++ {
		if row, due = s.sweep(cells, holds, plenty, row, due); due > 0 && row < rows {
			room := int64(min(cells[row].most, s.roomOn(row)))
			holds[cells[row].bin] += room
			due -= room
		}
		if due > 0 && row < rows {
			continue
		}
		count := holds[0] + s.wide.binds(holds[1:])
		if count >= enough || row >= rows {
			return count
		}
		due = enough - count + int64(len(holds)/8) // To sum many domains each time would take quadratic work.
	}
}

// sweep puts rows' room in their bins, until as much as is due has been added or a row needs a closer look.
// It returns the row that it stops at, and what is still due. It is the inner loop, and calls nothing.
func (s *search) sweep(cells []cell, holds []int64, plenty int64, row int, due int64) (int, int64) {
	grid, stride, first := s.grid, s.stride, s.footprint.entries[0] // Every pod requests its slot.
	for at := row * stride; row < len(cells); row, at = row+1, at+stride {
		c := cells[row]
		if holds[c.bin] >= plenty || grid[at+first.column] < first.value || s.verdicts[row] == rejected {
			continue
		}
		if s.verdicts[row] == unasked || len(s.footprint.ports) > 0 {
			break
		}
		room := int64(c.most)
		for _, e := range s.footprint.entries {
			if free := grid[at+e.column]; room > 1 || free < e.value {
				room = e.within(free, room)
			}
		}
		holds[c.bin] += room
		if due -= room; due <= 0 {
			break
		}
	}
	return row, due
}

// thin lists the vacancies that matter under simple rules.
func (s *search) thin(w *workspace, rows int, enough int64) {
	plenty := s.bins(w, rows, enough)
	w.vacancies = w.vacancies[:0]
	for row, c := range s.cells[:rows] {
		if w.holds[c.bin] >= plenty {
			continue
		}
		if room := s.roomOn(row); room > 0 {
			w.vacancies = append(w.vacancies, vacancy{row, room})
			w.holds[c.bin] += int64(min(room, c.most))
		}
	}
}

// wideDecides reports whether the replicas that gather has counted are all, and the wide rule the one that a longer count would name.
func (s *search) wideDecides(holds []int64, rows int) bool {
	bound := s.wide.bound(holds[1:])
	// A nesting names the rule of the first domain that overflows.
	row, step := 0, 1
	switch {
	case len(s.rules) == 1:
		return slices.ContainsFunc(holds[1:], func(here int64) bool { return here > bound })
	case s.orderMatters:
	case bound > int64(s.wide.skew):
		return false
	default:
		// With no floor to rise, fill goes round once, and names what keeps replicas from the last node with room.
		row, step = rows-1, -1
	}
	for s.roomOn(row) == 0 {
		row += step
	}
	bin := s.cells[row].bin
	return bin > 0 && holds[bin] >= bound+int64(s.loosest)
}

// bound is the most replicas that a rule lets into one domain, if they could hold so many each.
func (r *rule) bound(holds []int64) int64 {
	if len(holds) == 0 || len(holds) < r.minDomains {
		return int64(r.skew)
	}
	return int64(r.skew) + slices.Min(holds)
}

// binds counts those in all the domains. A nil rule has none.
func (r *rule) binds(holds []int64) (count int64) {
	if r == nil {
		return 0
	}
	bound := r.bound(holds)
	for _, here := range holds {
		count += min(here, bound)
	}
	return count
}

// fill goes round the rows as long as any takes more. Every order binds as many, unless domains cross. Then this one is a guess.
func (s *search) fill(w *workspace, rows int, enough int64) (count int64, by *rule) {
	const spent = -1 // and 0 is for a row that has not been looked at
	w.tally, w.left = s.tally(w.tally, rows), zeros(w.left, rows)
	placed, left := w.tally, w.left
	roomOn := func(row int) int32 {
		if left[row] == 0 {
			return s.roomOn(row)
		}
		return max(0, left[row])
	}
	// A wide rule closes the most rows, so it is asked first.
	wide := &ruleTally{rule: &rule{}}
	for i := range placed {
		if placed[i].rule == s.wide {
			wide = &placed[i]
		}
	}
	for before := int64(-1); before < count; {
		before = count
		for row, domains := 0, wide.domain; row < len(left); row++ {
			if left[row] == spent || domains != nil && domains[row] >= 0 && wide.replicas[domains[row]]-wide.floor >= wide.skew {
				continue
			}
			allowed, _ := placed.allows(row)
			if allowed == 0 {
				continue
			}
			room := roomOn(row)
			here := min(allowed, room)
			if count += int64(here); count >= enough {
				return count, nil
			}
			placed.add(row, here)
			if left[row] = room - here; here == room {
				left[row] = spent
			}
		}
	}
	for row := rows - 1; row >= 0 && by == nil; row-- {
		if roomOn(row) > 0 {
			_, by = placed.allows(row)
		}
	}
	return count, by
}
