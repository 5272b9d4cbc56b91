package rebalance

import (
	"cmp"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// The bounds of one transfer, which are those of the schema.
const (
	maxSteps     = 32
	maxDonors    = 128
	maxSeats     = 32
	maxDeparting = 256
)

// Outcome is the planner's answer.
type Outcome struct {
	// Findings has an entry for each workload, in their order.
	Findings []Finding
	// Transfers name no workload twice.
	Transfers []v1alpha1.Transfer
}

// pass is one look at a cluster.
type pass struct {
	*Cluster
	// opening is the books before each draft.
	opening books
	// donors are by the pools that their cuts refill, in the order in which they are asked.
	donors map[supply][]*donor
	// movers could give replicas, in that order too. They are by the nodes of their pods, and all are under "".
	movers map[string][]*Workload
	// engaged are the workloads that a transfer names already.
	engaged     map[*Workload]bool
	relocations map[relocation]map[string]int32
}

type relocation struct {
	workload *Workload
	replicas int32
}

// relocate asks each question once, since it takes a placement over the whole fleet.
func (p *pass) relocate(w *Workload, replicas int32) map[string]int32 {
	key := relocation{w, replicas}
	if _, asked := p.relocations[key]; !asked {
		p.relocations[key] = p.Relocate(w, replicas)
	}
	return p.relocations[key]
}

// supply keeps the donors of each policy and resource apart.
type supply struct {
	policy *Policy
	pool   pool
	of     Resource
}

// receiver is a starved workload that may be helped.
type receiver struct {
	*Workload
	hunger   *hunger
	appetite [resources]leeway
	finding  *Finding
}

// Plan judges every workload, and finds donors for those that starve, the most urgent first.
func Plan(c *Cluster) Outcome {
	p := &pass{Cluster: c, opening: c.books(nil), relocations: map[relocation]map[string]int32{}, donors: map[supply][]*donor{}, movers: map[string][]*Workload{}, engaged: map[*Workload]bool{}}
	out := Outcome{Findings: make([]Finding, len(c.Workloads))}
	var receivers []*receiver
	var donors []*donor
	for i, w := range c.Workloads {
		out.Findings[i] = w.finding()
		r, d := p.judge(w, &out.Findings[i])
		if r != nil {
			receivers = append(receivers, r)
		}
		if d != nil {
			donors = append(donors, d)
		}
	}
	p.line(donors)
	for _, movers := range p.movers {
		slices.SortStableFunc(movers, func(a, b *Workload) int { return cmp.Compare(a.Priority, b.Priority) })
	}
	slices.SortStableFunc(receivers, func(a, b *receiver) int { return cmp.Compare(b.Priority, a.Priority) })

	for _, r := range receivers {
		var d *draft
		if d, r.finding.Reason = p.help(r); d != nil {
			out.Transfers = append(out.Transfers, d.commit())
		}
	}
	return out
}

// judge fills in a finding, and returns the workload in the part that it can play now, if any.
func (p *pass) judge(w *Workload, f *Finding) (*receiver, *donor) {
	if w.Policy == nil {
		f.Reason = Reason{NotSelected, "no RebalancePolicy selects it"}
	}
	if f.Reason = cmp.Or(w.Excluded, f.Reason); f.Reason.holds() {
		return nil, nil
	}
	h := w.hunger(p.Now)
	if h.cause != "" {
		return p.judgeStarved(w, h, f), nil
	}
	resting := w.resting(p.Now)
	if f.Reason = w.frail(p.Now, h); f.Reason.holds() {
		f.Reason = cmp.Or(w.Barred, f.Reason)
		return nil, nil
	}
	if w.Movable && w.Usage != nil && !resting.holds() {
		for _, node := range append(w.homes(), "") {
			p.movers[node] = append(p.movers[node], w)
		}
	}
	spare, why := w.spare(p.Now)
	d := w.asDonor(spare)
	if d == nil {
		f.Reason = cmp.Or(w.Barred, why)
		return nil, nil
	}
	f.Role, f.Evidence, f.Spare = Spare, d.evidence(), d.amounts().List()
	if f.Reason = cmp.Or(resting, p.opening.stuck(w, w.Footprint)); f.Reason.holds() {
		return nil, nil
	}
	return nil, d
}

func (p *pass) judgeStarved(w *Workload, h *hunger, f *Finding) *receiver {
	r := &receiver{Workload: w, hunger: h, finding: f}
	f.Role, f.Cause, f.Evidence, f.Reason = Starved, h.cause, h.String(), w.resting(p.Now)
	if h.cause != v1alpha1.SaturationUnschedulable {
		var capped Reason
		r.appetite, capped = w.appetite(h)
		f.Need = Amounts{r.appetite[CPU].total(), r.appetite[Memory].total()}.List()
		f.Reason = cmp.Or(f.Reason, capped, w.unsettled())
	}
	if f.Reason.holds() {
		return nil
	}
	return r
}

// line puts the least urgent donors first, and among equals those with most to give, so that few are touched.
func (p *pass) line(donors []*donor) {
	for _, r := range Resources {
		plenty := func(d *donor) int64 { return d.spare[r].total() * int64(d.Replicas) }
		able := slices.DeleteFunc(slices.Clone(donors), func(d *donor) bool { return plenty(d) == 0 })
		slices.SortStableFunc(able, func(a, b *donor) int {
			return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(plenty(b), plenty(a)))
		})
		for _, d := range able {
			d.shares[r] = map[pool]float64{}
			for _, s := range p.opening.sharesOf(d.Workload, r) {
				key := supply{d.Policy, s.pool, r}
				p.donors[key], d.shares[r][s.pool] = append(p.donors[key], d), s.weight
			}
		}
	}
}

// help asks donors first, and moves replicas away only where there are none.
func (p *pass) help(r *receiver) (d *draft, why Reason) {
	for _, moving := range []bool{false, true} {
		d = p.newDraft(r, moving)
		cure := d.grow
		if r.hunger.cause == v1alpha1.SaturationUnschedulable {
			cure = d.seat
		}
		failure := cure()
		if !failure.holds() {
			return d, failure
		}
		why = cmp.Or(why, failure)
	}
	return nil, why
}
