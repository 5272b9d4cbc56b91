package decision

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

const (
	defaultFailoverAfter = 15 * time.Second
	defaultFailbackAfter = 2 * time.Minute

	// reconnectGrace is how long the other members have to follow the first one
	// back, after the hub could reach none. The fault was probably the hub's.
	reconnectGrace = 10 * time.Second

	// Each further outage within flapWindow doubles the wait before failback.
	flapWindow   = 30 * time.Minute
	maxDoublings = 4
)

// Timing reads a trigger, which may be nil.
func Timing(t *v1alpha1.Trigger, fallback time.Duration) (after time.Duration, enabled bool) {
	if t == nil {
		return fallback, true
	}
	if t.After != nil {
		fallback = t.After.Duration
	}
	return fallback, t.Enabled == nil || *t.Enabled
}

// judgeHealth tells the members that are merely silent from those that are lost.
func (d *decider) judgeHealth() {
	for i := range d.Members {
		m := &d.Members[i]
		d.fleet[i] = m.Cluster
		if m.Health == placement.Healthy || m.Since.IsZero() {
			continue
		}
		after, enabled := Timing(&cmp.Or(d.Demand.Rules.Failover, &v1alpha1.Failover{}).Trigger, defaultFailoverAfter)
		if m.Unregistered {
			// An unjoined member is not coming back, so the workload's own setting has no say.
			after, enabled = defaultFailoverAfter, true
		}
		if !enabled {
			continue
		}
		deadline := m.Since.Add(after)
		if grace := d.Reconnected.Add(reconnectGrace); m.Since.Before(d.Reconnected) && grace.After(deadline) {
			deadline = grace
		}
		if !d.Now.Before(deadline) {
			d.fleet[i].Health = placement.Lost
		} else if m.Unregistered || d.Demand.Current[m.Name] > 0 {
			d.revisitAt(deadline)
		}
	}
}

// excuse keeps maxClusters from moving replicas on account of those that a
// failover left behind: they wait for failback. A member that has not been judged
// yet may be such a one too.
func (d *decider) excuse() {
	for i := range d.Members {
		m := &d.Members[i]
		d.fleet[i].Excused = d.Demand.Current[m.Name] > 0 && (d.displaced(m.Name) || m.Since.IsZero())
		d.fleet[i].Recovering = d.displaced(m.Name)
	}
}

func (d *decider) displaced(name string) bool {
	return d.Spec.Displaced != nil && slices.Contains(d.Spec.Displaced.From, name)
}

// cordoned reports whether a healthy member may keep what it has, and take no more.
func (d *decider) cordoned(name string) bool {
	verdict := d.Plan.Verdict(name)
	return verdict.Reason == placement.Tainted && !verdict.Evicting
}

// recordDisplacement notes who lost replicas to an outage, and forgets those
// that are not to have them back.
func (d *decider) recordDisplacement(replan bool) {
	displaced := d.Spec.Displaced
	if displaced == nil {
		displaced = &v1alpha1.Displacement{Home: maps.Clone(d.Demand.Current)}
	}
	if replan {
		// The old division answered other rules: failback will divide afresh.
		displaced.Home = map[string]int32{}
	}
	for _, c := range d.fleet {
		belongs := displaced.Home[c.Name] > 0 || len(displaced.Home) == 0
		if c.Health == placement.Lost && belongs && d.Plan.Shares[c.Name] < d.Demand.Current[c.Name] {
			displaced.From = append(displaced.From, c.Name)
		}
	}
	_, enabled := Timing(d.Demand.Rules.Failback, defaultFailbackAfter)
	slices.Sort(displaced.From)
	d.Spec.Displaced = displaced
	d.forget(func(name string) bool { return !enabled || d.Anchored || d.Demand.Replicas == 0 || !d.mayReturn(name) })
}

func (d *decider) mayReturn(name string) bool {
	i := d.index(name)
	if i < 0 || d.fleet[i].Unregistered && d.fleet[i].Health == placement.Lost {
		return false
	}
	returnable := []placement.Reason{placement.Eligible, placement.NoRoom, placement.Unhealthy, placement.MissingAPI}
	return slices.Contains(returnable, d.Plan.Verdict(name).Reason) || d.cordoned(name)
}

func (d *decider) forget(settled func(name string) bool) {
	d.Spec.Displaced.From = slices.DeleteFunc(slices.Compact(d.Spec.Displaced.From), settled)
	if len(d.Spec.Displaced.From) == 0 {
		d.Spec.Displaced = nil
	}
}

// failBack plans again from the division before the outage, once a displaced
// member has been healthy for long enough. It reports whether replicas return.
func (d *decider) failBack() bool {
	healthy := func(name string) bool { return d.fleet[d.index(name)].Health == placement.Healthy }
	if d.Spec.Displaced == nil || !slices.ContainsFunc(d.Spec.Displaced.From, healthy) {
		return false
	}
	fleet, home := slices.Clone(d.fleet), d.Spec.Displaced.Home
	var due []string
	for _, name := range d.Spec.Displaced.From {
		i := d.index(name)
		if fleet[i].Health != placement.Healthy || fleet[i].LacksAPI || d.cordoned(name) {
			continue
		}
		if at := d.failbackTime(d.Members[i]); d.Now.Before(at) {
			d.revisitAt(at)
			fleet[i].Health = placement.Silent
			continue
		}
		due, fleet[i].Excused, fleet[i].Recovering = append(due, name), false, false
	}
	if len(due) == 0 {
		return false
	}

	demand := d.Demand
	demand.Current, demand.Start = d.Plan.Shares, home
	plan := placement.Place(fleet, demand)
	if plan.Unplaced > d.Plan.Unplaced {
		// A whole duplicate is not given up for a part of one.
		d.AwaitsRoom = true
		return false
	}
	gains := slices.ContainsFunc(due, func(name string) bool { return plan.Shares[name] > d.Plan.Shares[name] })
	if gains && !d.MayFailBack {
		d.AwaitsTurn = true
		return false
	}
	d.forget(func(name string) bool {
		if !slices.Contains(due, name) {
			return false
		}
		share := plan.Shares[name]
		cramped := share < min(home[name], demand.Replicas) && (plan.Deferred || share >= fleet[d.index(name)].Room.Fits)
		d.AwaitsRoom = d.AwaitsRoom || cramped
		return !cramped
	})
	if gains {
		plan.Verdicts = d.Plan.Verdicts
		d.Plan = plan
	}
	return gains
}

// failbackTime counts only the flaps that the workload has lived through.
func (d *decider) failbackTime(m Member) time.Time {
	after, _ := Timing(d.Demand.Rules.Failback, defaultFailbackAfter)
	outages := 0
	for _, start := range m.Outages {
		if !start.Before(d.Created) && m.Since.Sub(start) < flapWindow {
			outages++
		}
	}
	return m.Since.Add(after << min(max(outages-1, 0), maxDoublings))
}
