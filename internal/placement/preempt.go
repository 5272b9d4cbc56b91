package placement

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Victim is some replicas of a less urgent workload that can only go together.
type Victim struct {
	Priority int32
	// Replicas is how many the workload would lose.
	Replicas int32
	// Frees is what they take on each node, in the columns of their site's Fit.
	// Victims that free the same make the same room.
	Frees map[string][]int64
	// Budgets are each charged with Disrupts.
	Budgets  []*Budget
	Disrupts int32
}

// Anywhere stands in Frees for every other node. It has what is not a node's, such as quota.
const Anywhere = ""

func (v *Victim) frees(node string) []int64 {
	if frees, there := v.Frees[node]; there {
		return frees
	}
	return v.Frees[Anywhere]
}

// Budget is how many more pods of some set may be disrupted.
type Budget struct{ Allowed int32 }

// Fit is how a demand would fare in one cluster.
type Fit struct {
	// Pods counts those of its pods that fit.
	Pods int32
	// Next is what one more requests, and Lacks what each node that could take it lacks of that.
	Next  []int64
	Lacks map[string][]int64
	// Barred is the same for the nodes that its topology rules close to the next pod.
	Barred map[string][]int64
	// Alike is set when every further pod requests Next, and no other node could take one.
	Alike bool
}

// Site is a cluster in which a demand may preempt.
type Site struct {
	Cluster string
	// PodsPerReplica is more than one for a whole object.
	PodsPerReplica int32
	// Victims are in the order in which equals are to be taken.
	Victims []*Victim
	// Fit asks the estimator what would fit without some victims.
	Fit func(without []*Victim) Fit
}

// Trial plans a demand with more room in some clusters. It returns the shares, and whether those satisfy the demand.
type Trial func(fits Shares) (Shares, bool)

// Preemption is the room that a demand is to have, and who must go for it.
type Preemption struct {
	Shares  Shares
	Victims map[string][]*Victim
}

// Preempt chooses victims that satisfy a demand, or reports that it finds none that would.
// wanted is how many replicas it must fit in all the sites together, with those that it has there.
//
// It takes the fewest replicas of the highest priority, then of the next, and so on. That is as hard
// as bin packing, so a greedy search comes first, and an exact one improves on it within a fixed effort.
// Where that runs out, it still takes no victim that it can spare.
func Preempt(sites []Site, wanted int64, try Trial) (Preemption, bool) {
	c := newContest(sites, wanted, try)
	chosen, _ := c.choose()
	if chosen == nil {
		return Preemption{}, false
	}
	shares, satisfied := try(c.fits(chosen))
	if !satisfied {
		return Preemption{}, false // The estimator has changed its mind meanwhile.
	}
	p := Preemption{Shares: shares, Victims: map[string][]*Victim{}}
	for i, victims := range chosen {
		if len(victims) > 0 {
			p.Victims[sites[i].Cluster] = victims
		}
	}
	return p, true
}

func newContest(sites []Site, wanted int64, try Trial) *contest {
	c := &contest{sites: sites, wanted: wanted, try: try}
	for _, site := range sites {
		for _, v := range site.Victims {
			c.priorities = append(c.priorities, int64(v.Priority))
		}
	}
	c.priorities = append(c.priorities, nobody)
	slices.Sort(c.priorities)
	c.priorities = slices.Compact(c.priorities)
	return c
}

// choose returns the best choice that it finds, or nil, and whether it is sure that there is no better.
func (c *contest) choose() (chosen choice, sure bool) {
	if greedy, found := c.solve(make(choice, len(c.sites)), math.MaxInt64); found {
		chosen = c.demote(greedy)
	}
	better, sure := c.improve(chosen)
	switch {
	case better == nil:
		return chosen, sure
	case sure:
		return better, true
	}
	if fewer, satisfies := c.spare(better, c.fits(better), func(*Victim) bool { return true }); satisfies {
		chosen = c.demote(fewer)
	}
	return chosen, false
}

// nobody is below every priority. It is tried first, since room may be on its way already.
const nobody = math.MinInt64

// A choice has the victims of each site.
type choice [][]*Victim

func (c choice) compare(other choice) int {
	return compareHarm(slices.Concat(c...), slices.Concat(other...))
}

// compareHarm orders sets of victims by the replicas lost at the highest priority, then at the next.
func compareHarm(a, b []*Victim) int {
	balance := map[int32]int64{}
	for _, v := range a {
		balance[v.Priority] += int64(v.Replicas)
	}
	for _, v := range b {
		balance[v.Priority] -= int64(v.Replicas)
	}
	for _, priority := range slices.Backward(slices.Sorted(maps.Keys(balance))) {
		if order := cmp.Compare(balance[priority], 0); order != 0 {
			return order
		}
	}
	return 0
}

// contest is one call of Preempt.
type contest struct {
	sites      []Site
	wanted     int64
	try        Trial
	priorities []int64 // ascending
}

func (s *Site) replicas(without []*Victim) int32 { return s.Fit(without).Pods / s.PodsPerReplica }

func (c *contest) fits(chosen choice) Shares {
	fits := Shares{}
	for i := range c.sites {
		fits[c.sites[i].Cluster] = c.sites[i].replicas(chosen[i])
	}
	return fits
}

// with adds to a choice every victim up to a priority.
func (c *contest) with(given choice, ceiling int64) choice {
	all := make(choice, len(given))
	for i, site := range c.sites {
		all[i] = slices.Concat(given[i], between(site.Victims, nobody, ceiling))
	}
	return all
}

func between(victims []*Victim, floor, ceiling int64) []*Victim {
	return slices.DeleteFunc(slices.Clone(victims), func(v *Victim) bool { return int64(v.Priority) < floor || int64(v.Priority) > ceiling })
}

// solve adds victims below some priority, and no higher than it must, to those that are given.
func (c *contest) solve(given choice, below int64) (choice, bool) {
	for _, ceiling := range c.priorities {
		if ceiling >= below {
			break
		}
		if found := c.solveUpTo(given, ceiling); len(found) > 0 {
			return slices.MinFunc(found, choice.compare), true
		}
	}
	return nil, false
}

// solveUpTo returns the ways that it finds with victims of at most some priority.
func (c *contest) solveUpTo(given choice, ceiling int64) (found []choice) {
	most := c.fits(c.with(given, ceiling))
	if _, possible := c.try(most); !possible {
		return nil
	}
	base := c.newSearch(given, ceiling)
	keep := func(s *search) {
		for _, chosen := range s.results() {
			if chosen, satisfies := c.spare(chosen, base.fitsWith(chosen), func(*Victim) bool { return true }); satisfies {
				found = append(found, chosen)
			}
		}
	}

	// Take each replica's room wherever it is cheapest. The rules may not let it be used there.
	if !slices.ContainsFunc(c.sites, func(site Site) bool { return site.PodsPerReplica > 1 }) {
		s := base.fork()
		s.dig(func(*dig) int64 { return c.wanted - s.replicas })
		if keep(s); len(found) > 0 && s.satisfies(c.try) {
			return found
		}
		for stepped := true; stepped && !s.satisfies(c.try); {
			stepped = s.step(func(d *dig) int64 { return min(1, d.lacks(most[d.Cluster])) })
		}
		keep(s)
	}

	// Then let the planner choose: with each cluster by itself, and among all.
	least := base.fits()
	follow := func(room Shares) {
		if shares, satisfied := c.try(room); satisfied {
			s := base.fork()
			s.dig(func(d *dig) int64 { return d.lacks(min(shares[d.Cluster], room[d.Cluster])) })
			keep(s)
		}
	}
	for i, site := range c.sites {
		name := site.Cluster
		if slices.ContainsFunc(site.Victims, func(v *Victim) bool { return v.Disrupts > 0 && len(v.Budgets) > 0 }) {
			most[name] = base.reach(i, most[name])
		}
		if most[name] > least[name] {
			alone := maps.Clone(least)
			alone[name] = most[name]
			follow(alone)
		}
	}
	follow(most)
	return found
}

// spare lets off each eligible victim that the demand can do without, the most urgent
// and the largest first. It reports whether the choice, which gives fits, satisfies it at all.
func (c *contest) spare(chosen choice, fits Shares, eligible func(*Victim) bool) (choice, bool) {
	if _, satisfied := c.try(fits); !satisfied {
		return nil, false
	}
	type plea struct {
		*Victim
		site int
	}
	var pleas []plea
	for i, victims := range chosen {
		if len(victims) == 0 {
			continue
		}
		for _, v := range slices.Backward(c.sites[i].Victims) {
			if eligible(v) && slices.Contains(victims, v) {
				pleas = append(pleas, plea{v, i})
			}
		}
	}
	slices.SortStableFunc(pleas, func(a, b plea) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(b.Replicas, a.Replicas))
	})
	chosen = slices.Clone(chosen)
	for _, p := range pleas {
		site := &c.sites[p.site]
		others := slices.DeleteFunc(slices.Clone(chosen[p.site]), func(v *Victim) bool { return v == p.Victim })
		before := fits[site.Cluster]
		if fits[site.Cluster] = site.replicas(others); fits[site.Cluster] != before {
			if _, satisfied := c.try(fits); !satisfied {
				fits[site.Cluster] = before
				continue
			}
		}
		chosen[p.site] = others
	}
	return chosen, true
}

// demote replaces victims, from the most urgent down, by less urgent ones that would do instead.
func (c *contest) demote(chosen choice) choice {
	from := func(all choice, floor int64) choice {
		kept := make(choice, len(all))
		for i, victims := range all {
			kept[i] = between(victims, floor, math.MaxInt64)
		}
		return kept
	}
	// The first two are nobody and the lowest, for whom none can stand in.
	for at := len(c.priorities) - 1; at >= 2; at-- {
		priority := c.priorities[at]
		has := func(v *Victim) bool { return int64(v.Priority) == priority }
		if !slices.ContainsFunc(slices.Concat(chosen...), has) {
			continue
		}
		kept := from(chosen, priority)
		generous := c.with(kept, priority-1)
		if fewer, satisfies := c.spare(generous, c.fits(generous), has); satisfies && from(fewer, priority).compare(kept) < 0 {
			if better, found := c.solve(from(fewer, priority), priority); found {
				chosen = better
			}
		}
	}
	return chosen
}
