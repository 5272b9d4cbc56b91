package rebalance

import (
	"cmp"
	"maps"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
)

// draft is a transfer in the making. First it settles who gives how much in all, and then in which steps.
type draft struct {
	*pass
	receiver *receiver
	// moving is set if replicas are to leave, and no requests to be cut.
	moving bool
	takings

	seats   []v1alpha1.Seat
	courses map[*Workload]*[resources]course
	steps   int32
}

// takings is what a draft has taken so far, and from whom.
type takings struct {
	books books
	// givers are the keys of cuts, in the order in which they were asked.
	givers     []*donor
	cuts       map[*donor]Amounts
	departures []departure
}

type departure struct {
	*Workload
	pods []Pod
	to   map[string]int32
}

func (l takings) trial() takings {
	return takings{l.books.trial(), slices.Clone(l.givers), maps.Clone(l.cuts), slices.Clone(l.departures)}
}

func (p *pass) newDraft(r *receiver, moving bool) *draft {
	return &draft{pass: p, receiver: r, moving: moving, takings: takings{books: p.opening.trial(), cuts: map[*donor]Amounts{}}}
}

func (d *draft) lack(s share, amount int64) float64 {
	return s.weight*float64(amount) - d.books.free(s.pool)
}

// gather fills some pools until each holds its share of an amount, or nobody has more to give.
func (d *draft) gather(shares []share, r Resource, amount int64) {
	for _, s := range shares {
		if d.moving {
			d.sendAway(s, r, amount)
			continue
		}
		whole := func(giver *donor) int64 { return giver.spare[r].total() - d.cuts[giver][r] }
		d.ask(d.givers, s, r, amount, whole)
		d.ask(d.donors[supply{d.receiver.Policy, s.pool, r}], s, r, amount, whole)
	}
}

// ask takes from each of some donors in turn, up to its offer.
func (d *draft) ask(donors []*donor, s share, r Resource, amount int64, offer func(*donor) int64) {
	lack := d.lack(s, amount)
	for _, giver := range donors {
		if lack <= epsilon || giver.Priority > d.receiver.Priority {
			return
		}
		if d.engaged[giver.Workload] {
			continue
		}
		given, known := d.cuts[giver]
		weight := giver.shares[r][s.pool]
		if weight == 0 || offer(giver) <= 0 {
			continue
		}
		if !known && len(d.givers) == maxDonors {
			return
		} else if !known {
			d.givers = append(d.givers, giver)
		}
		cut := min(offer(giver), max(r.unit(), r.up(lack/weight)))
		given[r] += cut
		d.cuts[giver] = given
		for pool, weight := range giver.shares[r] {
			d.books.changes[pool] += weight * float64(cut)
		}
		lack = d.lack(s, amount)
	}
}

// sendAway finds pods that other members have room for. That refills no quota: a FleetQuota counts them wherever they are.
func (d *draft) sendAway(s share, r Resource, amount int64) {
	name := d.books.names[s.pool]
	for _, w := range d.movers[name.name] {
		if name.kind == ofAllowance || d.lack(s, amount) <= epsilon || w.Priority > d.receiver.Priority {
			return
		}
		if w.Policy != d.receiver.Policy || w.Footprint[r] == 0 || d.engaged[w] {
			continue
		}
		for _, p := range w.Pods {
			if d.lack(s, amount) > epsilon && (name.kind == ofTotal || p.Node == name.name) && !d.depart(w, p) {
				break
			}
		}
	}
}

// depart reports whether the workload may have more to give.
func (d *draft) depart(w *Workload, p Pod) bool {
	at := slices.IndexFunc(d.departures, func(other departure) bool { return other.Workload == w })
	next := departure{Workload: w, pods: []Pod{p}}
	if at >= 0 {
		if slices.Contains(d.departures[at].pods, p) {
			return true
		}
		next.pods = slices.Concat(d.departures[at].pods, next.pods)
	}
	if len(next.pods) > maxDeparting || at < 0 && len(d.departures) == maxDonors {
		return false
	}
	if next.to = d.relocate(w, int32(len(next.pods))); next.to == nil {
		return false
	}
	if at >= 0 {
		d.departures[at] = next
	} else {
		d.departures = append(d.departures, next)
	}
	d.books.vacate(w, p)
	return true
}

// grow finds as much as it can of what the receiver may have, and the steps that lead there.
func (d *draft) grow() (why Reason) {
	var growth Amounts
	for _, r := range Resources {
		appetite, shares, before := d.receiver.appetite[r], d.books.sharesOf(d.receiver.Workload, r), d.takings
		// What cannot be had in one pool is not taken for the others.
		for want := appetite.total(); want > 0; {
			d.takings = before.trial()
			d.gather(shares, r, want)
			had, dry := d.books.affordable(shares, r, want)
			if had == want {
				growth[r] = want
				d.books.spend(shares, want)
				break
			}
			if want, why, d.takings = had, cmp.Or(why, dry.shortage()), before; !d.receiver.worthwhile(r, appetite, had) {
				break
			}
		}
	}
	if growth == (Amounts{}) {
		return why
	}
	return d.schedule(growth)
}

// commit closes the draft.
func (d *draft) commit() v1alpha1.Transfer {
	d.books.commit()
	t := v1alpha1.Transfer{
		Policy: d.receiver.Policy.Name, Cluster: d.Name, Cause: d.receiver.hunger.cause, Steps: d.steps, Seats: d.seats,
		Receiver: d.party(d.receiver.Workload, d.receiver.hunger.String()),
	}
	for _, giver := range d.givers {
		t.Donors = append(t.Donors, d.party(giver.Workload, giver.evidence()))
	}
	for _, leaving := range d.departures {
		party := d.party(leaving.Workload, "other members have room for its replicas")
		party.Departure = &v1alpha1.Departure{Requests: leaving.Footprint.List(), To: leaving.to}
		for _, p := range leaving.pods {
			party.Departure.Pods = append(party.Departure.Pods, p.Name)
		}
		t.Donors = append(t.Donors, party)
	}
	return t
}

func (d *draft) party(w *Workload, evidence string) v1alpha1.Party {
	d.engaged[w] = true
	party := v1alpha1.Party{WorkloadReference: w.WorkloadReference, UID: w.UID, Source: w.Source, Replicas: w.Replicas, Evidence: conditions.Clip(evidence)}
	if courses := d.courses[w]; courses != nil {
		party.Changes = slices.Concat(courses[CPU].changes(), courses[Memory].changes())
	}
	if len(party.Changes) > 0 {
		party.Method = w.Method()
	}
	return party
}
