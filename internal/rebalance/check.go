package rebalance

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// driftPercent is how far usage may drift before a proposal is replaced. A step itself is held to the exact bounds.
const driftPercent = 2

// Objection is why a transfer may not go on. The zero value is none.
type Objection struct {
	Workload v1alpha1.WorkloadReference
	Reason
}

// Holds reports whether there is an objection.
func (o Objection) Holds() bool { return o.holds() }

// Passes reports whether it may end by itself soon.
func (o Objection) Passes() bool {
	return o.Code == Unsettled || o.Code == NoMetrics || o.Code == Suspended
}

func (o Objection) String() string { return o.Workload.String() + ": " + o.Message }

func object(ref v1alpha1.WorkloadReference, why Reason) Objection {
	if !why.holds() {
		return Objection{}
	}
	return Objection{ref, why}
}

// Outdated says why a transfer that has not begun is no longer the right one.
func (c *Cluster) Outdated(t *v1alpha1.Transfer) Objection {
	if o := c.check(t, 0, t.Steps, driftPercent, nil); o.Holds() {
		return o
	}
	w := c.Find(t.Receiver.WorkloadReference)
	h := w.hunger(c.Now)
	switch {
	case h.cause == "" && w.Usage == nil && t.Cause != v1alpha1.SaturationUnschedulable:
		return object(w.WorkloadReference, Reason{NoMetrics, "its usage is not known"})
	case h.cause == "" && h.pangs != "":
		return object(w.WorkloadReference, Reason{Unsettled, "it has not been starved for all of the last " + span(w.Policy.SustainedFor)})
	case h.cause == "" || (h.cause == v1alpha1.SaturationUnschedulable) != (len(t.Seats) > 0) || int(w.Unschedulable) < len(t.Seats):
		return object(w.WorkloadReference, Reason{NoSpare, "it is no longer starved in that way"})
	}
	appetite, _ := w.appetite(h)
	for r, growth := range Change(t.Receiver, 0, t.Steps) {
		if growth > 0 && growth > appetite[r].total()+w.requested(Resource(r))*worthwhilePercent/100 {
			return object(w.WorkloadReference, Reason{NoSpare, "it now needs less"})
		}
	}
	return Objection{}
}

// Check says why a step may not begin. The plan may hold some room already.
func (c *Cluster) Check(t *v1alpha1.Transfer, step int32, held []v1alpha1.Seat) Objection {
	return c.check(t, step-1, step, 0, held)
}

// check applies every rule again, to what is seen now, for the way from after one step to after another.
func (c *Cluster) check(t *v1alpha1.Transfer, from, to int32, drift int64, held []v1alpha1.Seat) Objection {
	parties, b := t.Parties(), c.books(held)
	for _, party := range parties {
		if o := object(party.WorkloadReference, c.recognize(t, party, from)); o.Holds() {
			return o
		}
	}
	receiver := c.Find(t.Receiver.WorkloadReference)
	for _, party := range t.Donors {
		w := c.Find(party.WorkloadReference)
		var why Reason
		switch {
		case party.Departure != nil && from > 0:
		case w.Priority > receiver.Priority:
			why = Reason{Unsupported, "its priority is above the receiver's"}
		case party.Departure != nil:
			why = c.checkDeparture(w, party, b)
		case Change(party, from, to) != Amounts{}:
			why = c.checkCuts(w, party, from, to, drift, b)
		}
		if why.holds() {
			return object(party.WorkloadReference, why)
		}
	}
	if len(t.Receiver.Changes) > 0 {
		raises := [resources]leeway{receiver.raises(CPU), receiver.raises(Memory)}
		if why := cmp.Or(receiver.unsettled(), receiver.within(raises, t.Receiver, from, to, 0)); why.holds() {
			return object(receiver.WorkloadReference, why)
		}
	}
	return object(receiver.WorkloadReference, c.afford(t, from, to, b))
}

// recognize says how a party differs from what the plan expects after some steps.
func (c *Cluster) recognize(t *v1alpha1.Transfer, party v1alpha1.Party, steps int32) Reason {
	w := c.Find(party.WorkloadReference)
	switch {
	case party.Departure != nil && steps > 0:
		return Reason{}
	case w == nil || party.UID != "" && w.UID != party.UID:
		return Reason{NotSelected, "it has been deleted"}
	case !ptr.Equal(w.Source, party.Source):
		return Reason{Unsupported, "it is not placed from the source that the plan names"}
	case w.Excluded.holds():
		return w.Excluded
	case w.Policy == nil || w.Policy.Name != t.Policy:
		return Reason{NotSelected, "the RebalancePolicy " + t.Policy + " does not select it"}
	case len(party.Changes) > 0 && w.Unsettled == "" && w.Method() != party.Method:
		return Reason{Unsupported, "its pods can no longer be resized in the same way"}
	}
	for _, change := range party.Changes {
		r, at := ResourceOf(change.Resource), w.index(change.Container)
		if at < 0 || w.Containers[at].Position != change.Position || w.Containers[at].Declared[r] != r.Amount(change.Declared) ||
			w.Containers[at].Request[r] != r.Amount(change.After(steps)) || w.Unsettled == "" && w.Guaranteed != change.WithLimit {
			return Reason{Unsupported, "the resources of container " + change.Container + " have been changed"}
		}
	}
	return Reason{}
}

func (w *Workload) index(container string) int {
	return slices.IndexFunc(w.Containers, func(c Container) bool { return c.Name == container })
}

func (c *Cluster) checkDeparture(w *Workload, party v1alpha1.Party, b books) Reason {
	leaving := party.Departure
	if w.Replicas != party.Replicas || !w.Footprint.Covers(AmountsOf(leaving.Requests)) {
		return Reason{Unsupported, "it has been scaled or resized"}
	}
	if why := w.frail(c.Now, w.hunger(c.Now)); why.holds() {
		return why
	}
	if !w.Movable || c.Relocate(w, int32(len(leaving.Pods))) == nil {
		return Reason{NoRoom, "its replicas have nowhere to go"}
	}
	for _, name := range leaving.Pods {
		at := slices.IndexFunc(w.Pods, func(p Pod) bool { return p.Name == name })
		if at < 0 {
			return Reason{NotSelected, "its pod " + name + " has gone"}
		}
		b.vacate(w, w.Pods[at])
	}
	return Reason{}
}

func (c *Cluster) checkCuts(w *Workload, party v1alpha1.Party, from, to int32, drift int64, b books) Reason {
	if why := w.frail(c.Now, w.hunger(c.Now)); why.holds() {
		return why
	}
	spare, why := w.spare(c.Now)
	if why.Code == NoMetrics && w.Usage == nil || why.Code == RecentlyGrown {
		return why
	}
	change := Change(party, from, to)
	for _, r := range Resources {
		if gap := w.gap(r); change[r] != 0 && gap.holds() {
			return gap
		}
	}
	if why := cmp.Or(w.within(spare, party, from, to, drift), b.stuck(w, w.Footprint)); why.holds() {
		return why
	}
	for _, r := range Resources {
		b.spend(b.sharesOf(w, r), change[r])
	}
	return Reason{}
}

// within says how a party's changes pass its leeway, or a step the policy's bound.
func (w *Workload) within(leeways [resources]leeway, party v1alpha1.Party, from, to int32, drift int64) Reason {
	whole := Change(party, from, to)
	for _, change := range party.Changes {
		r := ResourceOf(change.Resource)
		after := func(step int32) int64 { return r.Amount(change.After(step)) }
		l, slack := leeways[r], after(from)*drift/100
		if distance(after(to)-after(from)) > l.each[w.index(change.Container)]+slack || distance(whole[r]) > l.pod+slack {
			return Reason{Capped, fmt.Sprintf("its %s request is now held by %s", r.Name(), l.bound)}
		}
		for step := from; step < to; step++ {
			if distance(after(step+1)-after(step)) > w.Policy.stride(r, after(step)) {
				return Reason{Capped, "a step is larger than maxStepPercent allows"}
			}
		}
	}
	return Reason{}
}

func distance(amount int64) int64 { return max(amount, -amount) }

// Change returns by how much each of a party's pods grows from after one step to after another.
func Change(party v1alpha1.Party, from, to int32) (change Amounts) {
	for _, c := range party.Changes {
		r := ResourceOf(c.Resource)
		change[r] += r.Amount(c.After(to)) - r.Amount(c.After(from))
	}
	return change
}

// Confirm says why the receiver may not have a step, now that the donors have made it.
func (c *Cluster) Confirm(t *v1alpha1.Transfer, step int32, held []v1alpha1.Seat) Objection {
	if o := object(t.Receiver.WorkloadReference, c.recognize(t, t.Receiver, step-1)); o.Holds() {
		return o
	}
	for _, donor := range t.Donors {
		if o := object(donor.WorkloadReference, c.recognize(t, donor, step)); o.Holds() {
			return o
		}
	}
	return object(t.Receiver.WorkloadReference, c.afford(t, step-1, step, c.books(held)))
}

// afford checks the receiver's growth against books that have the donors' cuts. The
// total is counted over the whole plan, with the replicas that each workload has now.
func (c *Cluster) afford(t *v1alpha1.Transfer, from, to int32, b books) Reason {
	var total Amounts
	for _, party := range t.Parties() {
		if w := c.Find(party.WorkloadReference); party.Departure != nil {
			total = total.Plus(-int64(len(party.Departure.Pods)), AmountsOf(party.Departure.Requests))
		} else if w != nil {
			total = total.Plus(int64(w.Replicas), Change(party, 0, to))
		}
	}
	w, growth := c.Find(t.Receiver.WorkloadReference), Change(t.Receiver, from, to)
	for _, r := range Resources {
		if total[r] > 0 {
			return Reason{NoDonors, "with the replicas that its workloads have now, the plan would raise the cluster's total"}
		}
		b.changes[b.total(r)] = float64(growth[r]) * float64(w.Replicas)
	}
	return b.grow(w, growth, func(poolName) bool { return true })
}

// Fit says why a workload's pods cannot grow by some amounts, on their nodes and within quotas. Returning to what was there is not bound by the total.
func (c *Cluster) Fit(w *Workload, growth Amounts, held []v1alpha1.Seat) Objection {
	return object(w.WorkloadReference, c.books(held).grow(w, growth, func(p poolName) bool { return p.kind != ofTotal }))
}

func (b books) grow(w *Workload, growth Amounts, binds func(poolName) bool) Reason {
	if growth == (Amounts{}) {
		return Reason{}
	}
	if why := b.stuck(w, w.Footprint.Plus(1, growth)); why.holds() {
		return why
	}
	for _, r := range Resources {
		shares := slices.DeleteFunc(b.sharesOf(w, r), func(s share) bool { return !binds(b.names[s.pool]) })
		if had, dry := b.affordable(shares, r, growth[r]); had < growth[r] {
			return dry.shortage()
		}
		b.spend(shares, growth[r])
	}
	return Reason{}
}

// Harm says how a donor has suffered since a step, and in what would follow from a lower request.
func (c *Cluster) Harm(t *v1alpha1.Transfer, step int32, since time.Time) Objection {
	for _, party := range t.Donors {
		w := c.Find(party.WorkloadReference)
		if w == nil || w.UID != party.UID || w.Policy == nil || Change(party, 0, step) == (Amounts{}) {
			continue
		}
		if what := w.harm(party, step, since, c.Now); what != "" {
			return Objection{party.WorkloadReference, Reason{Unhealthy, what}}
		}
	}
	return Objection{}
}

func (w *Workload) harm(party v1alpha1.Party, step int32, since, now time.Time) string {
	if w.Failure.What != "" && !w.Failure.Time.Before(since) {
		return w.Failure.What
	}
	if h := w.hunger(now); h.cause != "" && h.cause != v1alpha1.SaturationUnschedulable {
		return h.String()
	}
	if w.Usage != nil && len(w.Usage.Breaching) > 0 {
		return "it is in breach of the SLO " + w.Usage.Breaching[0]
	}
	for _, change := range party.Changes {
		r, at := ResourceOf(change.Resource), w.index(change.Container)
		if len(w.targets(r)) > 0 && w.Replicas > party.Replicas {
			return "its HPA has added replicas"
		}
		if r == Memory && at >= 0 && w.series(w.Containers[at], r).Latest > r.Amount(change.After(step)) {
			return "container " + change.Container + " uses more memory than it now requests"
		}
	}
	return ""
}
