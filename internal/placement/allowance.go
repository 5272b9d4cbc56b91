package placement

import (
	"cmp"
	"math/bits"
	"slices"
)

// afford keeps the allowances. A plan may take as much as they leave, or as much as the present shares take.
func (d *draft) afford() *draft {
	free := d.confine()
	over := free.overspent()
	if over < 0 {
		return free
	}
	best := d.ration(free)
	if best.OverQuota == "" {
		return best
	}
	// The strategy's choice has used it up. The cheapest clusters may do with it.
	f := d.fork(func(c *candidate) { c.soft = c.hard })
	f.prefer = func(a, b *candidate) int { return cmp.Compare(a.charge(over), b.charge(over)) }
	f.thrifty = true
	cheap := f.confine()
	if cheap.overspent() >= 0 {
		cheap = f.ration(cheap)
	}
	if !cheap.Deferred && (cheap.waiting() == 0 || cheap.Stranded < best.Stranded && cheap.waiting() <= best.waiting()) {
		return cheap
	}
	return best
}

// ration plans again, given the plan that would be made if all were free.
func (d *draft) ration(free *draft) *draft {
	if d.duplicates() {
		return d.rationCopies(free)
	}
	f := d.fork(nil)
	f.rationed = true
	return f.confine()
}

// rationCopies pays first for the copies that replace others, and then for growth.
func (d *draft) rationCopies(free *draft) *draft {
	kept := func(c *candidate) int32 { return min(c.share, c.held) }
	p, grants := free.newPurse(kept), make([]int32, len(d.ranked))
	moving := int64(0)
	for i, c := range free.ranked {
		moving += int64(min(c.held, d.Replicas) - kept(c))
		grants[i] = kept(c)
	}
	grant := func(c *candidate, most int64) int32 {
		n := p.affords(c, int32(min(most, int64(c.share-grants[c.rank]))))
		if d.Rules.AllOrNothing && grants[c.rank]+n < c.share {
			return 0
		}
		grants[c.rank] += n
		p.pay(c, n)
		return n
	}
	for _, c := range free.ranked {
		if c.held == 0 {
			moving -= int64(grant(c, moving))
		}
	}
	for _, c := range free.ranked {
		grant(c, int64(c.share))
	}

	rationed := d.fork(func(c *candidate) { c.limit(max(c.held, grants[c.rank])) }).confine()
	if rationed.overspent() >= 0 {
		// A copy that was to go has stayed, since only a part of its replacement was paid for.
		rationed = d.fork(func(c *candidate) { c.limit(c.held) }).confine()
	}
	var denied int32
	for i, c := range free.ranked {
		if now := rationed.ranked[i]; now.share < c.share {
			now.bound, denied = ByQuota, denied+c.share-now.share
		}
	}
	if denied > 0 {
		rationed.OverQuota, rationed.Cramped = d.Allowances[free.overspent()].Name, true
		rationed.Unplaced = max(rationed.Unplaced, free.Unplaced+int32(free.total()-rationed.total()))
		if rationed.waiting() == 0 {
			rationed.Stranded = denied
		}
	}
	return rationed
}

// overspent returns the index of an allowance of which the shares take too much, or -1.
func (d *draft) overspent() int {
	for i := range d.Allowances {
		if d.cost(i, shareOf).exceeds(d.ceiling(i)) {
			return i
		}
	}
	return -1
}

func (d *draft) ceiling(allowance int) wide {
	amount, before := widen(d.Allowances[allowance].Amount), d.cost(allowance, func(c *candidate) int32 { return c.held })
	if before.exceeds(amount) {
		return before
	}
	return amount
}

func (d *draft) cost(allowance int, replicas func(*candidate) int32) (sum wide) {
	for _, c := range d.ranked {
		sum = sum.plus(times(c.charge(allowance), replicas(c)))
	}
	return sum
}

func shareOf(c *candidate) int32 { return c.share }

func (c *candidate) charge(allowance int) uint64 {
	if allowance >= len(c.Charge) {
		return 0
	}
	return uint64(max(0, c.Charge[allowance]))
}

// A purse is what is left of each allowance.
type purse struct {
	left []wide
	// creditors are owed replicas that have lost their place. Each of those is
	// paid for where it is until it has another, so that it can always stay.
	creditors []*candidate
}

// newPurse has paid for some replicas, which are no more than the clusters hold.
func (d *draft) newPurse(paid func(*candidate) int32) *purse {
	p := &purse{left: make([]wide, len(d.Allowances))}
	for i := range p.left {
		p.left[i] = d.ceiling(i).minus(d.cost(i, paid))
	}
	return p
}

// owe pays for up to n replicas that have lost their place: those that would best stay.
func (p *purse) owe(candidates []*candidate, n int64) {
	losers := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.share >= c.held })
	slices.SortStableFunc(losers, func(a, b *candidate) int { return cmp.Or(fitter(a, b), slices.Compare(a.Charge, b.Charge)) })
	for _, c := range losers {
		if c.owed = int32(min(n, int64(c.held-c.share))); c.owed > 0 {
			n -= int64(c.owed)
			p.pay(c, c.owed)
			p.creditors = append(p.creditors, c)
		}
	}
}

// origin returns the cluster from which a further replica in c would come, or nil for a new replica.
func (p *purse) origin(c *candidate) *candidate {
	if c.owed > 0 {
		return c
	}
	for ; len(p.creditors) > 0; p.creditors = p.creditors[:len(p.creditors)-1] {
		if last := p.creditors[len(p.creditors)-1]; last.owed > 0 {
			return last
		}
	}
	return nil
}

// lacks returns the index of an allowance that does not cover a further replica in c, or -1. A nil purse covers all.
func (p *purse) lacks(c *candidate) int {
	if p == nil {
		return -1
	}
	from := p.origin(c)
	for i, left := range p.left {
		if from != nil {
			left = left.plus(times(from.charge(i), 1))
		}
		if times(c.charge(i), 1).exceeds(left) {
			return i
		}
	}
	return -1
}

// buy pays for a further replica in c.
func (p *purse) buy(c *candidate) {
	if p == nil {
		return
	}
	if from := p.origin(c); from != nil {
		from.owed--
		for i := range p.left {
			p.left[i] = p.left[i].plus(times(from.charge(i), 1))
		}
	}
	p.pay(c, 1)
}

func (p *purse) pay(c *candidate, replicas int32) {
	for i := range p.left {
		p.left[i] = p.left[i].minus(times(c.charge(i), replicas))
	}
}

// affords returns how many of some replicas in c can be paid for.
func (p *purse) affords(c *candidate, replicas int32) int32 {
	for i, left := range p.left {
		if times(c.charge(i), replicas).exceeds(left) {
			whole, _ := bits.Div64(left.hi, left.lo, c.charge(i))
			replicas = int32(whole)
		}
	}
	return replicas
}

// wide is an unsigned sum of 128 bits, which holds any fleet's shares at any charge.
type wide struct{ hi, lo uint64 }

func widen(amount int64) wide { return wide{lo: uint64(max(0, amount))} }

func times(charge uint64, replicas int32) (product wide) {
	product.hi, product.lo = bits.Mul64(charge, uint64(replicas))
	return product
}

func (w wide) plus(other wide) wide {
	lo, carry := bits.Add64(w.lo, other.lo, 0)
	return wide{w.hi + other.hi + carry, lo}
}

func (w wide) minus(other wide) wide {
	lo, borrow := bits.Sub64(w.lo, other.lo, 0)
	return wide{w.hi - other.hi - borrow, lo}
}

func (w wide) exceeds(other wide) bool { return w.hi > other.hi || w.hi == other.hi && w.lo > other.lo }
