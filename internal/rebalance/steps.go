package rebalance

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// course is how one workload's requests for one resource move, step by step.
type course struct {
	*Workload
	resource Resource
	// sign is +1 for a receiver and -1 for a donor.
	sign int64
	// left is how far they may still move.
	left leeway
	// values has the containers' requests before the first step, and after each.
	values [][]int64
}

func newCourse(w *Workload, r Resource, sign int64, l leeway, amount int64) course {
	first := make([]int64, len(w.Containers))
	for i, c := range w.Containers {
		first[i] = c.Request[r]
	}
	// Each container has its part of the amount, in proportion to its leeway.
	left, whole := leeway{each: slices.Clone(l.each), pod: amount}, (&leeway{each: l.each, pod: most}).total()
	for i, each := range left.each {
		left.each[i] = min(each, r.up(float64(each)*float64(amount)/float64(max(1, whole))))
	}
	return course{w, r, sign, left, [][]int64{first}}
}

// stride returns how far the next step can go.
func (c *course) stride() leeway {
	l := leeway{each: make([]int64, len(c.left.each)), pod: c.left.pod}
	for i, left := range c.left.each {
		l.each[i] = min(left, c.Policy.stride(c.resource, c.values[len(c.values)-1][i]))
	}
	return l
}

func (c *course) step(amount int64) {
	next := slices.Clone(c.values[len(c.values)-1])
	for i, most := range c.stride().each {
		part := min(amount, most)
		next[i] += c.sign * part
		amount, c.left.each[i], c.left.pod = amount-part, c.left.each[i]-part, c.left.pod-part
	}
	c.values = append(c.values, next)
}

func (c *course) changes() (changes []v1alpha1.RequestChange) {
	r := c.resource
	for i, container := range c.Containers {
		if c.values[0][i] == c.values[len(c.values)-1][i] {
			continue
		}
		change := v1alpha1.RequestChange{From: r.Quantity(c.values[0][i]), Steps: make([]resource.Quantity, len(c.values)-1)}
		change.RequestReference = v1alpha1.RequestReference{
			Container: container.Name, Position: container.Position, Resource: r.Name(), Declared: r.Quantity(container.Declared[r]), WithLimit: c.Guaranteed,
		}
		for step, values := range c.values[1:] {
			change.Steps[step] = r.Quantity(values[i])
		}
		changes = append(changes, change)
	}
	return changes
}

// schedule plays the transfer again from the start, within each step's bounds. Donors give
// no sooner than the receiver can take, so that little room lies free between steps.
func (d *draft) schedule(growth Amounts) Reason {
	d.courses = map[*Workload]*[resources]course{}
	plot := func(w *Workload, sign int64, l [resources]leeway, amounts Amounts) {
		d.courses[w] = &[resources]course{newCourse(w, CPU, sign, l[CPU], amounts[CPU]), newCourse(w, Memory, sign, l[Memory], amounts[Memory])}
	}
	plot(d.receiver.Workload, +1, d.receiver.appetite, growth)
	for _, giver := range d.givers {
		plot(giver.Workload, -1, giver.spare, d.cuts[giver])
	}
	d.books = d.opening.trial()
	for _, leaving := range d.departures {
		for _, p := range leaving.pods {
			d.books.vacate(leaving.Workload, p)
		}
	}

	var grown Amounts
	for done := false; !done; {
		gained, moved := d.step()
		if grown = grown.Plus(1, gained); gained != (Amounts{}) {
			if why := d.books.stuck(d.receiver.Workload, d.receiver.Footprint.Plus(1, grown)); why.holds() {
				return why
			}
		}
		if done = grown == growth && d.seated(); !done && (!moved || d.steps == maxSteps) {
			if grown == (Amounts{}) {
				return Reason{NoDonors, "its donors would take too many steps to give enough: raise maxStepPercent"}
			}
			break
		}
	}
	for _, r := range Resources {
		d.books.spend(d.seatShares(r), 1)
	}
	d.givers = slices.DeleteFunc(d.givers, func(giver *donor) bool {
		return len(d.courses[giver.Workload][CPU].changes())+len(d.courses[giver.Workload][Memory].changes()) == 0
	})
	return Reason{}
}

// step adds one to every course, and returns what the receiver gains in it.
func (d *draft) step() (gained Amounts, moved bool) {
	for _, giver := range d.givers {
		d.cuts[giver] = Amounts{}
	}
	for _, r := range Resources {
		own := &d.courses[d.receiver.Workload][r]
		stride := own.stride()
		want, shares := stride.total(), d.books.sharesOf(d.receiver.Workload, r)
		offer := func(giver *donor) int64 {
			stride := d.courses[giver.Workload][r].stride()
			return stride.total() - d.cuts[giver][r]
		}
		for _, s := range d.seatShares(r) {
			d.ask(d.givers, s, r, 1, offer)
		}
		if want > 0 {
			for _, s := range shares {
				d.ask(d.givers, s, r, want, offer)
			}
		}
		gained[r], _ = d.books.affordable(shares, r, want)
		d.books.spend(shares, gained[r])
		own.step(gained[r])
		for _, giver := range d.givers {
			d.courses[giver.Workload][r].step(d.cuts[giver][r])
			moved = moved || d.cuts[giver][r] > 0
		}
	}
	d.steps++
	return gained, moved || gained != Amounts{}
}

func (d *draft) seated() bool {
	for _, r := range Resources {
		if slices.ContainsFunc(d.seatShares(r), func(s share) bool { return d.lack(s, 1) > epsilon }) {
			return false
		}
	}
	return true
}
