package placement

import (
	"cmp"
	"maps"
	"slices"
)

// Victim is some replicas of a less urgent workload that can only go together.
type Victim struct {
	Priority int32
	// Replicas is how many the workload would lose.
	Replicas int32
	// Frees is what they take on each node, in the columns of their site's Fit.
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

// cost orders preemptions: by the highest priority that is hurt, then by how many replicas.
func (p Preemption) cost() (highest, replicas int64) {
	highest = -1 << 32
	for _, victims := range p.Victims {
		for _, v := range victims {
			highest, replicas = max(highest, int64(v.Priority)), replicas+int64(v.Replicas)
		}
	}
	return highest, replicas
}

func (p Preemption) compare(other Preemption) int {
	highest, replicas := p.cost()
	otherHighest, otherReplicas := other.cost()
	return cmp.Or(cmp.Compare(highest, otherHighest), cmp.Compare(replicas, otherReplicas))
}

// Preempt chooses victims that satisfy a demand, or reports that none would. wanted
// is how many replicas it must fit in all the sites together, with those that it has there.
//
// It hurts no priority that it can do without, and spares each victim that it can.
// Finding the very fewest is as hard as bin packing, so it takes the cheapest step each time.
func Preempt(sites []Site, wanted int64, try Trial) (Preemption, bool) {
	ceilings := []int64{-1 << 32} // At first nobody, since room may be on its way already.
	for _, site := range sites {
		for _, v := range site.Victims {
			ceilings = append(ceilings, int64(v.Priority))
		}
	}
	slices.Sort(ceilings)
	for _, ceiling := range slices.Compact(ceilings) {
		if found := preemptUpTo(ceiling, sites, wanted, try); len(found) > 0 {
			return slices.MinFunc(found, Preemption.compare), true
		}
	}
	return Preemption{}, false
}

// preemptUpTo returns the ways that it finds to satisfy a demand with victims of at most some priority.
func preemptUpTo(ceiling int64, sites []Site, wanted int64, try Trial) (found []Preemption) {
	least, most := Shares{}, Shares{}
	for _, site := range sites {
		least[site.Cluster] = site.Fit(nil).Pods / site.PodsPerReplica
		most[site.Cluster] = site.Fit(site.upTo(ceiling)).Pods / site.PodsPerReplica
	}
	shares, possible := try(most)
	if !possible {
		return nil
	}

	// Take each replica's room wherever it is cheapest. The rules may not let it be used there.
	if !slices.ContainsFunc(sites, func(site Site) bool { return site.PodsPerReplica > 1 }) {
		s := newSearch(sites, ceiling)
		for s.fits().Total() < wanted && s.step(func(*dig) int64 { return wanted - s.fits().Total() }) {
		}
		if shares, satisfied := try(s.fits()); satisfied {
			return []Preemption{s.settle(shares)}
		}
	}

	// Then let the planner choose: among all clusters, and with each by itself.
	plans := []Shares{shares}
	for _, site := range sites {
		if alone := maps.Clone(least); most[site.Cluster] > least[site.Cluster] {
			alone[site.Cluster] = most[site.Cluster]
			if shares, satisfied := try(alone); satisfied {
				plans = append(plans, shares)
			}
		}
	}
	for _, shares := range plans {
		s := newSearch(sites, ceiling)
		lacking := func(d *dig) int64 {
			return int64(min(shares[d.Cluster], most[d.Cluster]))*int64(d.PodsPerReplica) - int64(d.fit.Pods)
		}
		for s.step(lacking) {
		}
		if shares, satisfied := try(s.fits()); satisfied {
			found = append(found, s.settle(shares))
		}
	}
	return found
}

func (s Site) upTo(ceiling int64) []*Victim {
	return slices.DeleteFunc(slices.Clone(s.Victims), func(v *Victim) bool { return int64(v.Priority) > ceiling })
}
