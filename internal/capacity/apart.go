package capacity

import (
	"math"
	"slices"
	"sync"
)

// A workspace is the memory that a count under topology rules needs. It would cost more to allocate than to count.
type workspace struct {
	vacancies []vacancy
	holds     []int64 // by domain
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
	// most is by row: the least skew of the others that it comes under. loosest is their greatest.
	most    []int32
	loosest int32
}

func patternOf(rules []rule, rows int) (p pattern) {
	var shared, rising int
	p.most = slices.Repeat([]int32{math.MaxInt32}, rows)
	for i := range rules {
		r := &rules[i]
		if r.shared || r.minDomains <= r.domains {
			rising++
		}
		if r.shared {
			p.wide, shared = r, shared+1
			continue
		}
		p.loosest = max(p.loosest, r.skew)
		for row, domain := range r.domain {
			if domain >= 0 {
				p.most[row] = min(p.most[row], r.skew)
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
		if count = s.gather(w, rows, enough); count >= enough || len(w.vacancies) == 0 {
			return count, nil
		}
		if s.wide != nil && s.wideDecides(w, rows) {
			return count, s.wide
		}
	}
	switch {
	case !s.orderMatters:
		return s.fill(w, rows, enough)
	case s.simple:
		for i, v := range w.vacancies {
			w.vacancies[i].room = s.roomOn(v.row)
		}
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

// gather returns some replicas that every order binds under simple rules: those that fit while only the wide rule's
// floor rises. It stops when they are enough, which mostly takes a few rows. It lists the rows that it has used.
//
// It passes over the rest of a domain that holds more than a count below enough could use. Such a
// domain can be full with a node left empty, so that no node's floor rises, whatever else is in it.
func (s *search) gather(w *workspace, rows int, enough int64) int64 {
	var domains []int32
	var plenty, outside, total int64
	if w.holds = w.holds[:0]; s.wide != nil {
		domains, w.holds = s.wide.domain, zeros(w.holds, s.domainsOf(s.wide, rows))
		plenty = enough + int64(s.wide.skew) + int64(s.loosest)
	}
	holds, used, due := w.holds, w.vacancies[:0], enough
	grid, stride, requests := s.grid, s.stride, s.footprint.entries
next:
	for row, verdict := range s.verdicts[:rows] {
		domain := int32(-1)
		if domains != nil {
			domain = domains[row]
		}
		if verdict == rejected || domain >= 0 && holds[domain] >= plenty {
			continue
		}
		for _, e := range requests {
			if grid[row*stride+e.column] < e.value {
				continue next
			}
		}
		room := s.most[row]
		if room > 1 || verdict == unasked || len(s.footprint.ports) > 0 {
			if room = min(room, s.roomOn(row)); room == 0 {
				continue
			}
		}
		if used = append(used, vacancy{row, room}); domain >= 0 {
			holds[domain] += int64(room)
		} else {
			outside += int64(room)
		}
		if total += int64(room); total >= due {
			if outside+s.wide.binds(holds) >= enough {
				break
			}
			due = total + 1 + int64(len(holds)/8) // To sum many domains each time would take quadratic work.
		}
	}
	w.vacancies = used
	return outside + s.wide.binds(holds)
}

// wideDecides reports whether what gather has counted is all, and the wide rule the one that a longer count would name.
func (s *search) wideDecides(w *workspace, rows int) bool {
	bound := s.wide.bound(w.holds)
	overflows := func(row int) bool {
		domain := s.wide.domain[row]
		return domain >= 0 && w.holds[domain] >= bound+int64(s.loosest)
	}
	switch {
	case len(s.rules) == 1:
		return slices.ContainsFunc(w.holds, func(here int64) bool { return here > bound })
	case s.orderMatters:
		return overflows(w.vacancies[0].row) // A nesting names the first domain that does.
	case bound > int64(s.wide.skew):
		return false
	}
	// With no floor to rise, fill goes round once, and names what keeps replicas from the last node with room.
	last := rows - 1
	for s.roomOn(last) == 0 {
		last--
	}
	return overflows(last)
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
