package placement

import (
	"cmp"
	"math"
	"slices"
)

// regroupings bounds the search for clusters that meet several constraints at once, which is a hard problem.
const regroupings = 32

// roster is the clusters that may have a share. Any shares among them keep maxClusters and maxGroups.
type roster struct {
	groups   spread
	places   int
	admitted []*candidate
}

// enlist admits the holders, then clusters that bring the groups which minGroups
// and maxSkew ask for, and then the earliest of the rest. A cluster without
// room gets in only as a group that maxSkew compares.
func (d *draft) enlist(ordered []*candidate, roomy func(*candidate) bool) []*candidate {
	r := roster{groups: d.newSpread(), places: d.Rules.maxClusters, admitted: make([]*candidate, 0, len(ordered))}
	for _, c := range ordered {
		if c.share > 0 {
			r.admit(c)
		}
	}
	for wanted := len(r.groups); wanted > 0; wanted-- {
		r.admitEach(ordered, func(c *candidate) bool { return r.groups.helps(c, math.MaxInt32) >= wanted && roomy(c) })
	}
	d.narrow, d.outsider = 0, nil
	for i := range r.groups {
		if t := &r.groups[i]; t.maxSkew > 0 {
			r.admitEach(ordered, func(c *candidate) bool { return t.opens(c) && c.open() && roomy(c) })
			r.admitEach(ordered, func(c *candidate) bool { return t.opens(c) && c.open() })
			// Beside other constraints, it may be they that ask for two clusters of one group.
			at := slices.IndexFunc(ordered, func(c *candidate) bool { return t.opens(c) && c.open() && !c.Recovering })
			if at >= 0 && len(r.groups) == 1 && t.ungrouped == 0 && t.used < min(d.Rules.maxClusters, t.maxGroups) {
				d.outsider = ordered[at]
			}
		}
		d.narrow += int(r.groups[i].lack(math.MaxInt32))
	}
	r.admitEach(ordered, roomy)
	for _, c := range ordered {
		if !c.enlisted && roomy(c) {
			c.bound, c.breach = r.bars(c)
		}
	}
	if slices.ContainsFunc(r.groups, func(t tally) bool { return t.maxSkew > 0 }) {
		r.admitEach(ordered, (*candidate).open)
	}
	return r.admitted
}

func (r *roster) admit(c *candidate) {
	r.admitted, c.enlisted = append(r.admitted, c), true
	r.groups.add(c, 1)
	r.places--
}

func (r *roster) admitEach(ordered []*candidate, wanted func(*candidate) bool) {
	for _, c := range ordered {
		if c.enlisted || !wanted(c) {
			continue
		}
		if bound, _ := r.bars(c); bound == "" {
			r.admit(c)
		}
	}
}

// bars says what keeps a cluster out. A place is kept for each group that minGroups lacks.
func (r *roster) bars(c *candidate) (bound Bound, breach string) {
	if r.places <= 0 {
		return ByMaxClusters, ""
	}
	for i := range r.groups {
		switch t := &r.groups[i]; {
		case t.opens(c) && t.used >= t.maxGroups:
			return BySpread, t.tooMany
		case !t.opens(c) && int64(r.places) <= t.lack(math.MaxInt32):
			return BySpread, t.tooFew
		}
	}
	return "", ""
}

// regroup tries other clusters, when those that come first cannot meet the spread
// constraints: first the roomiest, and then each time without the least useful.
func (d *draft) regroup() *draft {
	d.distribute()
	chooses := len(d.groupings) > 1 || len(d.groupings) == 1 && d.Rules.Bounded()
	if !chooses || d.waiting() == 0 && d.narrow == 0 {
		return d
	}
	demoted, roomier := make([]bool, len(d.ranked)), d.roomier()
	best := d
	for range regroupings {
		f := d.fork(nil)
		f.prefer = func(a, b *candidate) int {
			order := first(!demoted[a.rank], !demoted[b.rank])
			if order == 0 && d.prefer != nil {
				order = d.prefer(a, b)
			}
			return cmp.Or(order, roomier(a, b))
		}
		f.distribute()
		if cmp.Or(cmp.Compare(f.waiting(), best.waiting()), cmp.Compare(f.narrow, best.narrow)) < 0 {
			best = f
		}
		if best.waiting() == 0 && best.narrow == 0 || !f.demote(demoted) {
			break
		}
	}
	return best
}

// roomier orders groups, and then clusters, by their room as far as an even part of the replicas needs it.
func (d *draft) roomier() func(a, b *candidate) int {
	part := func(room int64, places int) int64 { return min(room, (int64(d.Replicas)-1)/int64(places)+1) }
	room := d.newSpread()
	for _, c := range d.ranked {
		if c.hard > 0 {
			room.add(c, c.hard)
		}
	}
	return func(a, b *candidate) int {
		for i := range room {
			if order := cmp.Compare(part(room[i].at(b), room[i].maxGroups), part(room[i].at(a), room[i].maxGroups)); order != 0 {
				return order
			}
		}
		return cmp.Compare(part(int64(b.hard), d.Rules.maxClusters), part(int64(a.hard), d.Rules.maxClusters))
	}
}

// demote marks the newcomers that have done least for this draft, and reports whether
// there were any: a whole group if maxGroups has kept others out, and else single clusters.
func (d *draft) demote(demoted []bool) bool {
	admitted := func(c *candidate) bool { return c.enlisted && c.start == 0 && c.hard > 0 && !demoted[c.rank] }
	mark := func(chosen func(*candidate) bool) bool {
		for _, c := range d.ranked {
			demoted[c.rank] = demoted[c.rank] || chosen(c)
		}
		return true
	}
	newcomers := slices.DeleteFunc(slices.Clone(d.ranked), func(c *candidate) bool { return !admitted(c) })
	if len(newcomers) == 0 {
		return false
	}
	shares := d.spreadOf(nil)
	for i := range shares {
		t := &shares[i]
		if !slices.ContainsFunc(d.ranked, func(c *candidate) bool { return c.breach == t.tooMany }) {
			continue
		}
		held := make([]bool, t.groups)
		for _, c := range d.ranked {
			if c.start > 0 && t.of[c.rank] != noGroup {
				held[t.of[c.rank]] = true
			}
		}
		if free := slices.DeleteFunc(slices.Clone(newcomers), func(c *candidate) bool { return t.of[c.rank] == noGroup || held[t.of[c.rank]] }); len(free) > 0 {
			least := slices.MinFunc(free, func(a, b *candidate) int { return cmp.Compare(t.at(a), t.at(b)) })
			return mark(func(c *candidate) bool { return t.of[c.rank] == t.of[least.rank] })
		}
	}
	least := slices.MinFunc(newcomers, func(a, b *candidate) int { return cmp.Compare(a.share, b.share) })
	if d.Rules.MaxClusters == nil {
		// Every cluster has a place, so it is one that took replicas which stands in the way.
		least = slices.MaxFunc(newcomers, func(a, b *candidate) int { return cmp.Compare(a.share, b.share) })
	}
	return mark(func(c *candidate) bool { return c == least || least.share == 0 && c.share == 0 && admitted(c) })
}
