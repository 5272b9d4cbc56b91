package placement

import (
	"cmp"
	"slices"
)

// division is a draft on its way to the demand's count.
type division struct {
	*draft
	missing int64 // replicas without a share, or too many if negative
	spread  spread
	purse   *purse // nil unless the draft is rationed
}

func (v *division) add(c *candidate, n int32) {
	if n != 0 {
		c.share += n
		v.missing -= int64(n)
		v.spread.add(c, n)
	}
}

// grow hands out replicas by the Sainte-Laguë method, which keeps the shares of a
// tier in proportion to weights at every count. No tier spends headroom while another has some.
func (v *division) grow(admitted []*candidate) {
	if v.missing == 0 {
		return
	}
	q := newQueue(v.needed(admitted), func(c *candidate) bool { return c.share < c.hard }, func(a, b *candidate) int {
		switch wishes, comfortable := a.share < a.wish, a.share < a.soft; {
		case wishes != (b.share < b.wish):
			return first(wishes, !wishes)
		case wishes:
		case comfortable != (b.share < b.soft):
			return first(comfortable, !comfortable)
		case a.grows() != b.grows():
			return first(b.grows(), a.grows())
		case a.tier != b.tier:
			return a.tier - b.tier
		}
		return deserving(a, b, +1)
	})
	for served := true; served && v.missing > 0; {
		served = q.serve(v.allows, func(c *candidate) { v.purse.buy(c); v.add(c, 1) })
	}
	if v.missing == 0 {
		return
	}
	for _, c := range q.waiting {
		if c.breach = v.spread.bars(c, v.Replicas, v.missing); c.breach != "" {
			c.bound = BySpread
		} else {
			c.bound, v.OverQuota = ByQuota, cmp.Or(v.OverQuota, v.Allowances[v.purse.lacks(c)].Name)
		}
	}
}

// needed leaves out the later tiers, when the earlier ones are sure to take every replica.
func (v *division) needed(admitted []*candidate) []*candidate {
	if len(v.spread) > 0 || v.purse != nil {
		return admitted
	}
	var room int64
	for i, c := range admitted {
		if i > 0 && room >= v.missing && c.tier > admitted[i-1].tier {
			return admitted[:i]
		}
		room += int64(max(0, min(c.soft, c.built())-c.share))
	}
	return admitted
}

func (v *division) allows(c *candidate) bool {
	return v.spread.bars(c, v.Replicas, v.missing) == "" && v.purse.lacks(c) < 0
}

// shrink takes replicas back in the reverse of the order in which they were
// handed out, but first from clusters that take nothing new.
func (v *division) shrink(admitted []*candidate) {
	q := newQueue(admitted, func(c *candidate) bool { return c.share > 0 }, func(a, b *candidate) int {
		return cmp.Or(first(!a.open(), !b.open()), b.tier-a.tier, deserving(b, a, -1))
	})
	take := func(c *candidate) { v.add(c, -1) }
	for v.missing < 0 {
		if !q.serve(func(c *candidate) bool { return v.spread.spares(c, v.Replicas) }, take) {
			q.serve(func(*candidate) bool { return true }, take)
		}
	}
}

// rewind takes back what has not been paid for, and with all set every replica
// that could move. Each is handed out again, to the same cluster if it may be.
func (v *division) rewind(all bool) {
	for _, c := range v.ranked {
		c.wish = c.share
		if all && c.open() {
			v.add(c, -c.share)
		} else {
			v.add(c, min(0, c.held-c.share))
		}
	}
	if v.rationed {
		v.purse = v.newPurse(shareOf)
		v.purse.owe(v.ranked, min(int64(v.Replicas), v.Current.Total())-v.total())
	}
}

// giveBack leaves replicas that have found no destination where they are. As
// many stay as ran before, whatever the rules say, and more if those allow it.
func (v *division) giveBack() {
	if v.missing == 0 {
		return
	}
	var losers []*candidate
	for _, c := range v.ranked {
		v.Stranded += c.owed
		v.add(c, c.owed)
		if c.owed = 0; c.share < c.held {
			losers = append(losers, c)
		}
	}
	for growth := int64(v.Replicas) - v.Current.Total(); v.missing > 0; v.Stranded++ {
		var best *candidate
		for _, c := range losers {
			if c.share < c.held && (best == nil || v.needier(c, best) < 0) && (v.missing > growth && v.purse == nil || v.allows(c)) {
				best = c
			}
		}
		if best == nil {
			return
		}
		v.purse.buy(best)
		v.add(best, 1)
	}
}

// needier orders clusters by how much good a replica does that stays there.
func (v *division) needier(a, b *candidate) int {
	return cmp.Or(
		cmp.Compare(v.spread.helps(b, v.Replicas), v.spread.helps(a, v.Replicas)),
		fitter(a, b),
		cmp.Compare(v.spread.height(a), v.spread.height(b)),
	)
}

// fitter orders clusters by how fit they are to keep a replica.
func fitter(a, b *candidate) int {
	return cmp.Or(first(a.Health != Lost, b.Health != Lost), first(!a.evicting, !b.evicting), first(!a.capped, !b.capped))
}

// deserving orders candidates by their claim on their next replica (side +1) or
// on their last (side -1), strongest first.
func deserving(a, b *candidate, side int64) int {
	weightA, weightB := int64(max(a.weight, 1)), int64(max(b.weight, 1))
	return cmp.Or(
		cmp.Compare((2*int64(a.share)+side)*weightB, (2*int64(b.share)+side)*weightA),
		cmp.Compare(a.rank, b.rank),
	)
}

// A queue keeps in order the candidates that can take a step. A step only ever moves one back.
type queue struct {
	waiting []*candidate
	can     func(*candidate) bool
	order   func(a, b *candidate) int
}

func newQueue(candidates []*candidate, can func(*candidate) bool, order func(a, b *candidate) int) queue {
	q := queue{slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return !can(c) }), can, order}
	slices.SortFunc(q.waiting, order)
	return q
}

// serve has the first that is allowed to take a step, and reports whether any was.
func (q *queue) serve(allowed func(*candidate) bool, step func(*candidate)) bool {
	at := slices.IndexFunc(q.waiting, allowed)
	if at < 0 {
		return false
	}
	c := q.waiting[at]
	if step(c); !q.can(c) {
		copy(q.waiting[1:], q.waiting[:at])
		q.waiting = q.waiting[1:]
		return true
	}
	behind := q.waiting[at+1:]
	passed, _ := slices.BinarySearchFunc(behind, c, q.order)
	copy(q.waiting[at:], behind[:passed])
	q.waiting[at+passed] = c
	return true
}
