package placement

import (
	"cmp"
	"maps"
	"slices"
	"sort"
)

// probes bounds the options that one step puts to the estimator. If so many
// are refused, it is not the nodes' resources that stand in the way.
const probes = 16

// search frees room a node at a time.
type search struct {
	digs     []*dig
	spent    spending
	replicas int64 // that fit in all the sites
	// shortcut is the cheapest choice seen that would have ended the search in one step.
	// The best price for each pod can leave a dear one for last.
	shortcut choice
}

// ground is what searches have in common in one site.
type ground struct {
	*Site
	index  int
	nodes  []string
	onNode map[string][]*Victim
	// order is each eligible victim's place in eligible, which has the least urgent first.
	order    map[*Victim]int
	eligible []*Victim
}

// dig is a search's progress in one site.
type dig struct {
	*ground
	taken  []*Victim
	gone   map[*Victim]bool
	fit    Fit
	offers map[string]offer
	best   *option
}

// spending is what has been charged to each budget.
type spending map[*Budget]int32

// affords reports whether some victims could be charged together.
func (s spending) affords(victims ...*Victim) bool {
	for i, v := range victims {
		for _, b := range v.Budgets {
			total := int64(s[b])
			for _, earlier := range victims[:i+1] {
				if slices.Contains(earlier.Budgets, b) {
					total += int64(earlier.Disrupts)
				}
			}
			if v.Disrupts > 0 && total > int64(b.Allowed) {
				return false
			}
		}
	}
	return true
}

func (s spending) charge(victims ...*Victim) {
	for _, v := range victims {
		for _, b := range v.Budgets {
			s[b] += v.Disrupts
		}
	}
}

func (c *contest) newSearch(given choice, ceiling int64) *search {
	s := &search{spent: spending{}}
	for i := range c.sites {
		g := &ground{Site: &c.sites[i], index: i, onNode: map[string][]*Victim{}, order: map[*Victim]int{}}
		g.eligible = between(g.Victims, nobody, ceiling)
		slices.SortStableFunc(g.eligible, func(a, b *Victim) int { return cmp.Compare(a.Priority, b.Priority) })
		for at, v := range g.eligible {
			g.order[v] = at
			for node := range v.Frees {
				g.onNode[node] = append(g.onNode[node], v)
			}
		}
		g.nodes = slices.Sorted(maps.Keys(g.onNode))
		d := &dig{ground: g, taken: given[i], fit: g.Fit(given[i])}
		s.digs, s.replicas = append(s.digs, d), s.replicas+int64(d.fit.Pods/d.PodsPerReplica)
		s.spent.charge(given[i]...)
	}
	return s
}

// fork starts from a search that has taken no step.
func (s *search) fork() *search {
	f := &search{spent: maps.Clone(s.spent), replicas: s.replicas}
	for _, d := range s.digs {
		f.digs = append(f.digs, &dig{ground: d.ground, taken: d.taken, fit: d.fit, gone: map[*Victim]bool{}, offers: map[string]offer{}})
	}
	return f
}

func (s *search) chosen() choice {
	chosen := make(choice, len(s.digs))
	for i, d := range s.digs {
		chosen[i] = d.taken
	}
	return chosen
}

func (s *search) results() []choice {
	if s.shortcut == nil || s.shortcut.compare(s.chosen()) == 0 {
		return []choice{s.chosen()}
	}
	return []choice{s.chosen(), s.shortcut}
}

func (s *search) fits() Shares { return s.fitsWith(s.chosen()) }

// fitsWith counts the room that a choice gives, which has at least the victims that the search has.
func (s *search) fitsWith(chosen choice) Shares {
	fits := Shares{}
	for i, d := range s.digs {
		if fits[d.Cluster] = d.fit.Pods / d.PodsPerReplica; len(chosen[i]) > len(d.taken) {
			fits[d.Cluster] = d.replicas(chosen[i])
		}
	}
	return fits
}

func (s *search) satisfies(try Trial) bool {
	_, satisfied := try(s.fits())
	return satisfied
}

// reach returns how many of some replicas the budgets let one site fit.
func (s *search) reach(site int, replicas int32) int32 {
	f := s.fork()
	f.dig(func(d *dig) int64 {
		if d.index != site {
			return 0
		}
		return d.lacks(replicas)
	})
	return f.digs[site].fit.Pods / f.digs[site].PodsPerReplica
}

// lacks counts the pods of some replicas that do not fit yet.
func (d *dig) lacks(replicas int32) int64 {
	return int64(replicas)*int64(d.PodsPerReplica) - int64(d.fit.Pods)
}

// dig steps until no site that lacks pods can be helped.
func (s *search) dig(lacking func(*dig) int64) {
	for s.step(lacking) {
	}
}

// step takes the cheapest option that the estimator confirms, in a site that lacks pods.
func (s *search) step(lacking func(*dig) int64) bool {
	var options []option
	for _, d := range s.digs {
		lack := lacking(d)
		if lack <= 0 {
			continue
		}
		// A site in which nothing was taken has the same best option, until less is lacking than that gains.
		if d.best == nil || d.best.gain > lack || !s.spent.affords(d.best.victims...) {
			all := d.options(s.spent, lack)
			s.noteShortcut(all, lack)
			d.best = new(d.confirm(all, s.spent, lack))
		}
		if d.best.gain > 0 {
			options = append(options, *d.best)
		}
	}
	if len(options) == 0 {
		return false
	}
	o := slices.MinFunc(options, option.compare)
	d := o.dig
	s.replicas += int64(o.fit.Pods/d.PodsPerReplica - d.fit.Pods/d.PodsPerReplica)
	s.spent.charge(o.victims...)
	d.taken, d.fit, d.best = slices.Concat(d.taken, o.victims), o.fit, nil
	for _, v := range o.victims {
		d.gone[v] = true
		for node := range v.Frees {
			delete(d.offers, node)
		}
	}
	return true
}

func (s *search) noteShortcut(options []option, lacking int64) {
	var best *option
	for i := range options {
		if o := &options[i]; o.gain >= lacking && (best == nil || o.compare(*best) < 0) {
			best = o
		}
	}
	if best == nil {
		return
	}
	chosen := s.chosen()
	chosen[best.dig.index] = slices.Concat(best.dig.taken, best.victims)
	if s.shortcut == nil || chosen.compare(s.shortcut) < 0 {
		s.shortcut = chosen
	}
}

// confirm returns the site's cheapest option that does fit more pods, or one that gains nothing.
func (d *dig) confirm(options []option, spent spending, lacking int64) (o option) {
	// A node that lacks nothing is closed by something else, such as a host port.
	hindered := len(options) == 0
	for _, lack := range d.fit.Lacks {
		hindered = hindered || !short(lack)
	}
	for tries := 0; o.gain <= 0 && tries < probes && len(options) > 0; tries++ {
		at := 0
		for i := range options {
			if options[i].compare(options[at]) < 0 {
				at = i
			}
		}
		o = d.check(options[at], lacking)
		options, hindered = slices.Delete(options, at, at+1), hindered || o.gain <= 0
	}
	if !hindered {
		return o
	}
	if victims := d.isolate(spent); len(victims) > 0 {
		if other := d.check(d.option(victims, 1), lacking); other.gain > 0 && (o.gain <= 0 || other.compare(o) < 0) {
			return other
		}
	}
	return o
}

// check has the estimator say what an option gains.
func (d *dig) check(o option, lacking int64) option {
	o.fit = d.Fit(slices.Concat(d.taken, o.victims))
	o.gain = min(lacking, int64(o.fit.Pods-d.fit.Pods))
	return o
}

// isolate finds victims that make room for one more pod, whatever it is that they
// free and on however many nodes. It bisects for one necessary victim after another.
func (d *dig) isolate(spent spending) (needed []*Victim) {
	suspects := slices.Clone(d.eligible)
	helps := func(n int) bool { return d.Fit(slices.Concat(d.taken, needed, suspects[:n])).Pods > d.fit.Pods }
	for {
		suspects = slices.DeleteFunc(suspects, func(v *Victim) bool { return d.gone[v] || !spent.affords(append(slices.Clip(needed), v)...) })
		if !helps(len(suspects)) {
			return nil
		}
		n := sort.Search(len(suspects), helps)
		if n == 0 {
			return needed
		}
		needed, suspects = append(needed, suspects[n-1]), suspects[:n-1]
	}
}
