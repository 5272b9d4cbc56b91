package placement

import (
	"maps"
	"math"
	"slices"
)

// effort bounds the exact search, in steps. One is a choice that is weighed, or a
// node, victim or cluster in a question to the estimator or the planner.
const effort = 100_000

// proof is a search of every choice of victims, by branch and bound. It goes site by site and node
// by node, and leaves a branch when the outlook or the estimator shows that it has nothing better.
// It takes it that one more victim never makes room for fewer pods, nor more room a worse plan.
type proof struct {
	*contest
	outlook
	claims []claim
	// room has what the choice gives in the sites that it is done with, and in the others the most that any could.
	room  Shares
	taken choice
	// fates are those of the victims that have been decided on: whether they go.
	fates map[*Victim]bool
	spent spending

	best     choice
	bestHarm harm
}

// claim is what a proof knows of a site.
type claim struct {
	victims []*Victim
	nodes   int
	// Without victims, least replicas fit, and the demand is sure of credit.
	least, credit int32
	// blind is set when the outlook misses what keeps pods out, so that the estimator must be asked at each step.
	blind bool
}

// improve returns a choice that does less harm than a known one, which may be nil, or nil if it finds none.
// If it is sure, there is no better.
func (c *contest) improve(known choice) (better choice, sure bool) {
	ceiling := int64(math.MaxInt64)
	if known != nil {
		ceiling = nobody
		for _, v := range slices.Concat(known...) {
			ceiling = max(ceiling, int64(v.Priority))
		}
	}
	p := &proof{contest: c, room: Shares{}, taken: make(choice, len(c.sites)), fates: map[*Victim]bool{}, spent: spending{}}
	p.steps, p.covers, p.onward = effort, map[string]harm{}, map[[2]int64]harm{}
	for _, priority := range slices.Backward(c.priorities[1:]) {
		if priority <= ceiling {
			p.levels = append(p.levels, int32(priority))
		}
	}
	if len(p.levels) == 0 {
		return nil, true
	}
	if p.harmless = make(harm, len(p.levels)); known != nil {
		p.bestHarm = p.harmless
		for _, v := range slices.Concat(known...) {
			p.bestHarm = p.bestHarm.plus(p.harmOf(v.Priority, int64(v.Replicas)*partsOfReplica))
		}
	}
	for _, site := range c.sites {
		victims := slices.DeleteFunc(between(site.Victims, nobody, ceiling), func(v *Victim) bool { return !p.spent.affords(v) })
		if p.claims = append(p.claims, claim{victims: victims}); !p.spend(len(victims)) {
			return nil, false
		}
	}
	p.begin()
	return p.best, p.steps >= 0
}

func (p *proof) begin() {
	for i := range p.sites {
		site, cl, first := &p.sites[i], &p.claims[i], len(p.plots)
		fit := site.Fit(nil)
		if cl.nodes, cl.least = len(fit.Lacks)+len(fit.Barred), fit.Pods/site.PodsPerReplica; !p.spend(cl.nodes) {
			return
		}
		p.survey(i, site, fit, cl.victims)
		cl.blind = slices.ContainsFunc(p.plots[first:], func(at plot) bool { return !short(at.lack) })
		p.room[site.Cluster] = cl.least
	}
	// A share that is there already stays, even beyond the room.
	shares, _ := p.try(p.room)
	missing := p.wanted
	for i, site := range p.sites {
		p.claims[i].credit = max(p.claims[i].least, shares[site.Cluster])
		missing -= int64(p.claims[i].credit)
	}
	if first := &p.plots[0]; !p.least(0, 0, first.lack, first.podsFor(missing)).less(p.bestHarm) {
		return
	}
	for i, site := range p.sites {
		p.room[site.Cluster] = p.ask(i, p.claims[i].victims)
	}
	if p.possible() {
		p.enter(0, missing, p.harmless)
	}
}

// ask counts the replicas that fit in a site without some victims.
func (p *proof) ask(site int, without []*Victim) int32 {
	if cl := &p.claims[site]; len(without) == 0 || !p.spend(1+cl.nodes+len(without)) {
		return cl.least
	}
	return p.sites[site].replicas(without)
}

func (p *proof) possible() bool {
	if !p.spend(10 + 2*len(p.sites)) {
		return false
	}
	_, satisfied := p.try(p.room)
	return satisfied
}

// A branch is a choice that has come as far as one stake.
type branch struct {
	plot, stake int
	lack        []int64
	// missing is the replicas that this site and the later ones must gain, and pods what that still asks of this one.
	missing, pods int64
	harm          harm
}

// enter begins on the site of a plot, or with none left takes the choice.
func (p *proof) enter(at int, missing int64, done harm) {
	if at < len(p.plots) {
		p.follow(branch{plot: at, lack: p.plots[at].lack, missing: missing, pods: p.plots[at].podsFor(missing), harm: done})
		return
	}
	p.best, p.bestHarm = make(choice, len(p.taken)), done
	for i, victims := range p.taken {
		p.best[i] = slices.Clone(victims)
	}
}

func (p *proof) bound(b branch) harm { return b.harm.plus(p.least(b.plot, b.stake, b.lack, b.pods)) }

func (p *proof) follow(b branch) {
	if !p.bound(b).less(p.bestHarm) || !p.spend(1) {
		return
	}
	switch at := &p.plots[b.plot]; {
	case b.stake < len(at.stakes):
		p.split(b)
	case at.node != Anywhere:
		b.plot, b.stake, b.lack, b.pods = b.plot+1, 0, p.plots[b.plot+1].lack, b.pods-at.gain(b.lack)
		p.follow(b)
	default:
		fits := p.ask(at.site, p.taken[at.site])
		p.suppose(at.site, fits, func() { p.enter(b.plot+1, b.missing-int64(max(0, fits-p.claims[at.site].credit)), b.harm) })
	}
}

// suppose goes on if the demand can do with some room in a site.
func (p *proof) suppose(site int, fits int32, then func()) {
	name := p.sites[site].Cluster
	before := p.room[name]
	if p.room[name] = fits; fits == before || p.possible() {
		then()
	}
	p.room[name] = before
}

// split follows a branch with its next victim and without, the more promising way first.
func (p *proof) split(b branch) {
	at := &p.plots[b.plot]
	s, earlier := &at.stakes[b.stake], at.stakes[:b.stake]
	b.stake++
	with := b
	with.lack, with.harm = shifted(b.lack, s.frees, -1), b.harm.plus(s.harm)
	if goes, decided := p.fates[s.Victim]; decided {
		if goes {
			b = with
		}
		p.follow(b)
		return
	}
	defer delete(p.fates, s.Victim)
	// Of victims that are alike, only the first few need be tried.
	outranked := slices.ContainsFunc(earlier, func(e stake) bool { return e.like(s.Victim) && !p.fates[e.Victim] })
	switch {
	case outranked || !p.spent.affords(s.Victim):
		p.pass(b, s.Victim)
	case p.bound(b).less(p.bound(with)):
		p.pass(b, s.Victim)
		p.take(with, s.Victim)
	default:
		p.take(with, s.Victim)
		p.pass(b, s.Victim)
	}
}

func (p *proof) take(b branch, v *Victim) {
	site := p.plots[b.plot].site
	p.fates[v], p.taken[site] = true, append(p.taken[site], v)
	p.spent.charge(v)
	p.follow(b)
	for _, budget := range v.Budgets {
		p.spent[budget] -= v.Disrupts
	}
	p.taken[site] = p.taken[site][:len(p.taken[site])-1]
}

func (p *proof) pass(b branch, v *Victim) {
	site := p.plots[b.plot].site
	if p.fates[v] = false; !p.claims[site].blind || !p.bound(b).less(p.bestHarm) {
		p.follow(b)
		return
	}
	all := slices.DeleteFunc(slices.Clone(p.claims[site].victims), func(other *Victim) bool {
		goes, decided := p.fates[other]
		return decided && !goes
	})
	p.suppose(site, p.ask(site, all), func() { p.follow(b) })
}

// like reports whether one victim can stand in for another.
func (v *Victim) like(other *Victim) bool {
	return v.Priority == other.Priority && v.Replicas == other.Replicas && v.Disrupts == other.Disrupts &&
		slices.Equal(v.Budgets, other.Budgets) && maps.EqualFunc(v.Frees, other.Frees, slices.Equal)
}
