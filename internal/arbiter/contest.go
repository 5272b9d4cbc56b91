package arbiter

import (
	"maps"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// contest is one search for room that others have.
type contest struct {
	*Arbiter
	r        *Ruling
	snapshot *snapshot
	// plan is what the free room gives.
	plan       placement.Plan
	outlasted  []string
	mayPreempt bool

	surveys map[string]*capacity.Survey
	rivals  *rivals
}

func (c *contest) duplicate() bool { return c.r.Demand.Rules.PlacementStrategy == v1alpha1.Duplicate }

// satisfied reports whether a plan leaves nothing that is worth a preemption. An optional move is not.
func (c *contest) satisfied(plan placement.Plan) bool {
	return !plan.Overfull && plan.Unplaced == 0 && (!c.duplicate() || !plan.Cramped) &&
		!slices.ContainsFunc(c.outlasted, func(name string) bool { return plan.Shares[name] > 0 })
}

// replan decides as if some members had other room.
func (c *contest) replan(fits placement.Shares) placement.Plan {
	in := c.snapshot.Input
	in.Members, in.MayFailBack = slices.Clone(in.Members), false
	for i, m := range in.Members {
		in.Members[i].Room.Fits = max(m.Room.Fits, fits[m.Name])
	}
	return decision.Decide(in).Plan
}

// search returns a nomination that would satisfy the demand, or nil if there is none.
func (c *contest) search() *v1alpha1.Nomination {
	sites := c.sites()
	if len(sites) == 0 {
		return nil
	}
	var found placement.Preemption
	var ok bool
	if c.duplicate() {
		found, ok = c.searchEach(sites)
	} else {
		wanted := int64(c.r.Demand.Replicas)
		for name, share := range c.plan.Shares {
			if c.surveys[name] == nil && !slices.Contains(c.outlasted, name) {
				wanted -= int64(share)
			}
		}
		found, ok = placement.Preempt(sites, wanted, func(fits placement.Shares) (placement.Shares, bool) {
			plan := c.replan(fits)
			defer plan.Release()
			return plan.Shares, c.satisfied(plan)
		})
	}
	if !ok {
		return nil
	}

	n := &v1alpha1.Nomination{Time: stamp(c.r.now)}
	for _, site := range sites {
		name := site.Cluster
		if found.Shares[name] > c.plan.Verdict(name).Room.Fits {
			n.Clusters = append(n.Clusters, name)
			n.Seats = append(n.Seats, c.surveys[name].Seats(name, c.snapshot.size.times(name, found.Shares[name]), found.Victims[name])...)
			n.Victims = c.rivals.ask(n.Victims, name, c.surveys[name], found.Victims[name])
		}
	}
	if len(n.Seats) == 0 {
		return nil
	}
	return n
}

// searchEach is for duplicates, where each member's copy stands by itself.
func (c *contest) searchEach(sites []placement.Site) (all placement.Preemption, ok bool) {
	full := c.r.Demand.Replicas
	all = placement.Preemption{Shares: placement.Shares{}, Victims: map[string][]*placement.Victim{}}
	for _, site := range sites {
		one, found := placement.Preempt([]placement.Site{site}, int64(full), func(fits placement.Shares) (placement.Shares, bool) {
			fits = maps.Clone(fits)
			maps.Copy(fits, all.Shares)
			plan := c.replan(fits)
			displaces := slices.ContainsFunc(c.plan.Verdicts, func(v placement.Verdict) bool {
				return !v.Evicting && plan.Shares[v.Cluster] < max(all.Shares[v.Cluster], c.plan.Shares[v.Cluster])
			})
			return plan.Shares, fits[site.Cluster] >= full && plan.Shares[site.Cluster] == full && !displaces
		})
		if found && c.plan.Verdict(site.Cluster).Room.Fits < full {
			all.Shares[site.Cluster], all.Victims[site.Cluster], ok = full, one.Victims[site.Cluster], true
			for _, victim := range all.Victims[site.Cluster] {
				for _, budget := range victim.Budgets {
					budget.Allowed -= victim.Disrupts
				}
			}
		}
	}
	return all, ok
}

// sites returns the members that could take more of the demand, or none if no room could be had in any.
func (c *contest) sites() (sites []placement.Site) {
	r, z := c.r, c.snapshot.size
	c.surveys, c.rivals = map[string]*capacity.Survey{}, newRivals(c.Arbiter, r, c.mayPreempt)
	doomed, hopeful := c.doomed(r.now), false
	for _, v := range c.plan.Verdicts {
		name := v.Cluster
		if v.Reason != placement.Eligible && v.Reason != placement.NoRoom || c.snapshot.barred[name] != "" || c.untraced(r.Key, r.Spec.Target, name) > 0 {
			continue
		}
		// More than is missing would only be used for moves that can wait.
		most := r.Demand.Replicas
		if !c.plan.Overfull && !c.duplicate() {
			most = int32(min(int64(most), int64(v.Room.Fits)+int64(c.plan.Unplaced)+int64(c.plan.Stranded)))
		}
		survey := c.Ledger.Survey(name, r.Key, OwnerOf(r.Spec.Target), z.times(name, most), doomed[name], r.now)
		if survey == nil || z.pods(name) == 0 {
			continue
		}
		site := placement.Site{Cluster: name, PodsPerReplica: z.pods(name), Victims: c.rivals.in(name, survey), Fit: survey.Fit}
		c.surveys[name], sites = survey, append(sites, site)
		hopeful = hopeful || len(site.Victims) > 0 || survey.Emptying()
	}
	if !hopeful {
		return nil
	}
	return sites
}
