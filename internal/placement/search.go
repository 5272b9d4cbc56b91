package placement

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// search frees room a node at a time.
type search struct {
	digs  []*dig
	spent spending
}

// dig is a search's progress in one site.
type dig struct {
	Site
	// standing are the victims that are left on each node.
	standing map[string][]*Victim
	order    map[*Victim]int
	taken    []*Victim
	fit      Fit
}

// helpful returns the victims that are left and free something for a node, in the site's order.
func (d *dig) helpful(node string) []*Victim {
	victims := slices.Concat(d.standing[node], d.standing[Anywhere])
	slices.SortFunc(victims, func(a, b *Victim) int { return cmp.Compare(d.order[a], d.order[b]) })
	return slices.Compact(victims)
}

// spending is what has been charged to each budget.
type spending map[*Budget]int32

func (s spending) affords(v *Victim) bool {
	return v.Disrupts == 0 || !slices.ContainsFunc(v.Budgets, func(b *Budget) bool { return s[b]+v.Disrupts > b.Allowed })
}

func (s spending) charge(v *Victim) {
	for _, b := range v.Budgets {
		s[b] += v.Disrupts
	}
}

func newSearch(sites []Site, ceiling int64) *search {
	s := &search{spent: spending{}}
	for _, site := range sites {
		d := &dig{Site: site, standing: map[string][]*Victim{}, order: map[*Victim]int{}, fit: site.Fit(nil)}
		for i, v := range site.upTo(ceiling) {
			d.order[v] = i
			for node := range v.Frees {
				d.standing[node] = append(d.standing[node], v)
			}
		}
		s.digs = append(s.digs, d)
	}
	return s
}

func (s *search) fits() Shares {
	fits := Shares{}
	for _, d := range s.digs {
		fits[d.Cluster] = d.fit.Pods / d.PodsPerReplica
	}
	return fits
}

// option is a way to fit more pods on one node.
type option struct {
	dig     *dig
	node    string
	victims []*Victim
	highest int32
	// price is replicas lost for each pod gained.
	price float64
	// first is the place of its earliest victim in the site's order.
	first int
}

// step takes the cheapest option that the estimator confirms, in a site that lacks pods.
// Where resources are not what stands in the way, it clears the node, and settle spares the rest.
func (s *search) step(lacking func(*dig) int64) bool {
	for _, choose := range []func(*dig, string) []*Victim{s.fewest, s.all} {
		var options []option
		for _, d := range s.digs {
			if lack := lacking(d); lack > 0 {
				options = append(options, d.options(choose, lack)...)
			}
		}
		slices.SortStableFunc(options, func(a, b option) int {
			return cmp.Or(cmp.Compare(a.highest, b.highest), cmp.Compare(a.price, b.price), cmp.Compare(a.first, b.first))
		})
		for _, o := range options {
			if fit := o.dig.Fit(slices.Concat(o.dig.taken, o.victims)); fit.Pods > o.dig.fit.Pods {
				s.take(o, fit)
				return true
			}
		}
	}
	return false
}

func (d *dig) options(choose func(*dig, string) []*Victim, lacking int64) (options []option) {
	for _, node := range slices.Sorted(maps.Keys(d.fit.Lacks)) {
		o := option{dig: d, node: node, victims: choose(d, node), highest: math.MinInt32, first: math.MaxInt}
		if len(o.victims) == 0 {
			continue
		}
		left := slices.Clone(d.fit.Lacks[node])
		for _, v := range o.victims {
			o.highest, o.price, o.first = max(o.highest, v.Priority), o.price+float64(v.Replicas), min(o.first, d.order[v])
			subtract(left, v.frees(node))
		}
		gain := lacking
		for column, request := range d.fit.Next {
			if request > 0 {
				gain = min(gain, 1+max(0, -left[column])/request)
			}
		}
		o.price /= float64(gain)
		options = append(options, o)
	}
	return options
}

func (s *search) take(o option, fit Fit) {
	d := o.dig
	d.taken, d.fit = append(d.taken, o.victims...), fit
	for _, v := range o.victims {
		s.spent.charge(v)
		for node := range v.Frees {
			d.standing[node] = slices.DeleteFunc(d.standing[node], func(other *Victim) bool { return other == v })
		}
	}
}

// fewest returns few victims, of a priority as low as will do, that make up what a node lacks.
func (s *search) fewest(d *dig, node string) []*Victim {
	var priorities []int32
	for _, v := range d.helpful(node) {
		priorities = append(priorities, v.Priority)
	}
	slices.Sort(priorities)
	for _, ceiling := range slices.Compact(priorities) {
		eligible := slices.DeleteFunc(d.helpful(node), func(v *Victim) bool { return v.Priority > ceiling })
		if chosen, enough := cover(d.fit.Lacks[node], node, eligible, maps.Clone(s.spent)); enough {
			return chosen
		}
	}
	return nil
}

// cover takes, each time, the victim that makes up the most of what is left for each replica that it costs.
func cover(lack []int64, node string, eligible []*Victim, spent spending) (chosen []*Victim, enough bool) {
	left := slices.Clone(lack)
	for slices.Max(left) > 0 {
		best, most := -1, 0.0
		for i, v := range eligible {
			var part float64
			for column, amount := range left {
				if amount > 0 {
					part += float64(min(amount, v.frees(node)[column])) / float64(lack[column]) / float64(v.Replicas)
				}
			}
			if spent.affords(v) && (part > most || part == most && best >= 0 && v.Priority < eligible[best].Priority) {
				best, most = i, part
			}
		}
		if best < 0 {
			return nil, false
		}
		v := eligible[best]
		subtract(left, v.frees(node))
		spent.charge(v)
		chosen, eligible = append(chosen, v), slices.Delete(eligible, best, best+1)
	}
	return chosen, true
}

func (s *search) all(d *dig, node string) (chosen []*Victim) {
	spent := maps.Clone(s.spent)
	for _, v := range d.helpful(node) {
		if spent.affords(v) {
			spent.charge(v)
			chosen = append(chosen, v)
		}
	}
	return chosen
}

// settle spares each victim that the shares can do without, the most urgent and the largest first.
func (s *search) settle(shares Shares) Preemption {
	p := Preemption{Shares: shares, Victims: map[string][]*Victim{}}
	for _, d := range s.digs {
		needed := min(int64(shares[d.Cluster])*int64(d.PodsPerReplica), int64(d.fit.Pods))
		victims := slices.Clone(d.taken)
		slices.SortFunc(d.taken, func(a, b *Victim) int {
			return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(b.Replicas, a.Replicas), cmp.Compare(d.order[b], d.order[a]))
		})
		for _, v := range d.taken {
			if others := slices.DeleteFunc(slices.Clone(victims), func(other *Victim) bool { return other == v }); int64(d.Fit(others).Pods) >= needed {
				victims = others
			}
		}
		if len(victims) > 0 {
			p.Victims[d.Cluster] = victims
		}
	}
	return p
}

func subtract(from, amounts []int64) {
	for column, amount := range amounts {
		from[column] -= amount
	}
}
