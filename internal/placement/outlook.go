package placement

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

// harm is the replicas lost at each priority, the highest first, so that slices.Compare orders it.
// It counts in parts of a replica, since a victim's is shared among its nodes. nil stands for what cannot be done.
type harm []int64

const partsOfReplica = 840

func (h harm) plus(other harm) harm {
	if h == nil || other == nil {
		return nil
	}
	sum := slices.Clone(h)
	for level, parts := range other {
		sum[level] += parts
	}
	return sum
}

func (h harm) less(other harm) bool {
	return h != nil && (other == nil || slices.Compare(h, other) < 0)
}

// An outlook is the least harm that some more pods could cost, if nothing but each node's own
// resources stood in their way. Quota, budgets and rules can only make it more.
type outlook struct {
	// plots are site by site. Each site has one at least.
	plots []plot
	// levels are the priorities in a harm.
	levels   []int32
	harmless harm
	// steps is the work that may still be done.
	steps int

	covers map[string]harm
	onward map[[2]int64]harm
}

// A plot is a node, or all those of a site on which no pod can be gained or of which nothing is known.
type plot struct {
	site int
	// A replica has perReplica pods, and the site has room for odd ones beside its whole replicas.
	perReplica, odd int64
	node            string
	next, lack      []int64
	stakes          []stake // the most urgent first
}

// A stake is a victim's part in a plot.
type stake struct {
	*Victim
	harm  harm
	frees []int64
	// rest is what it and the later ones free together.
	rest []int64
}

func (o *outlook) harmOf(priority int32, parts int64) harm {
	h := make(harm, len(o.levels))
	h[slices.Index(o.levels, priority)] = parts
	return h
}

// spend reports whether some work may be done.
func (o *outlook) spend(steps int) bool {
	o.steps -= steps
	return o.steps >= 0
}

// survey adds the plots of a site, in the order of their first victims.
func (o *outlook) survey(index int, site *Site, fit Fit, victims []*Victim) {
	rest := plot{site: index, perReplica: int64(site.PodsPerReplica), odd: int64(fit.Pods % site.PodsPerReplica), node: Anywhere}
	lacks := map[string][]int64{}
	if fit.Alike {
		maps.Copy(lacks, fit.Lacks)
		maps.Copy(lacks, fit.Barred)
	}
	if fit.Alike || fit.Next == nil {
		rest.lack = []int64{1} // Nobody frees that.
	}
	// What victims on other nodes free too is taken to be there.
	pooled := make([]bool, len(fit.Next))
	for _, v := range victims {
		for column, amount := range v.Frees[Anywhere][:min(len(pooled), len(v.Frees[Anywhere]))] {
			pooled[column] = pooled[column] || amount > 0
		}
	}
	local := func(amounts []int64) []int64 {
		amounts = slices.Clone(amounts)
		for column, is := range pooled {
			if is {
				amounts[column] = 0
			}
		}
		return amounts
	}
	first, next, plotOf := len(o.plots), local(fit.Next), map[string]int{}
	open := func(node string) *plot {
		if _, there := plotOf[node]; !there {
			p := rest
			p.node, p.next, p.lack, p.stakes = node, next, local(lacks[node]), nil
			plotOf[node], o.plots = len(o.plots), append(o.plots, p)
		}
		return &o.plots[plotOf[node]]
	}
	for _, v := range victims {
		nodes := slices.DeleteFunc(slices.Sorted(maps.Keys(v.Frees)), func(node string) bool { return lacks[node] == nil })
		parts := int64(v.Replicas) * partsOfReplica
		if len(nodes) == 0 {
			rest.stakes = append(rest.stakes, stake{Victim: v, harm: o.harmOf(v.Priority, parts)})
		}
		for i, node := range nodes {
			p, share := open(node), parts/int64(len(nodes)-i)
			p.stakes, parts = append(p.stakes, stake{Victim: v, harm: o.harmOf(v.Priority, share), frees: v.Frees[node]}), parts-share
		}
	}
	for _, node := range slices.Sorted(maps.Keys(lacks)) {
		if !short(local(lacks[node])) {
			open(node)
		}
	}
	o.plots = append(o.plots, rest)
	for _, p := range o.plots[first:] {
		slices.SortStableFunc(p.stakes, func(a, b stake) int { return cmp.Compare(b.Priority, a.Priority) })
		sum := make([]int64, len(p.lack))
		for i := range slices.Backward(p.stakes) {
			sum = shifted(sum, p.stakes[i].frees, +1)
			p.stakes[i].rest = sum
		}
	}
}

// shifted returns some amounts with a multiple of others added.
func shifted(amounts, by []int64, times int64) []int64 {
	amounts = slices.Clone(amounts)
	for column, amount := range by {
		amounts[column] += times * amount
	}
	return amounts
}

// gain counts the pods that a plot has room for, when the first lacks so much.
func (p *plot) gain(lack []int64) int64 {
	if short(lack) {
		return 0
	}
	pods := int64(math.MaxInt32)
	for column, request := range p.next {
		if request > 0 {
			pods = min(pods, 1-lack[column]/request)
		}
	}
	return pods
}

// podsFor counts the pods that the plot's site must gain for some more replicas.
func (p *plot) podsFor(replicas int64) int64 { return replicas*p.perReplica - p.odd }

// least is the harm of gaining some pods from a plot's later stakes, and from later plots.
func (o *outlook) least(at, from int, lack []int64, pods int64) harm {
	p := &o.plots[at]
	free := p.gain(lack)
	best := o.beyond(at, pods-free)
	for gain := free + 1; gain <= pods && o.spend(1); gain++ {
		here := o.cover(at, from, shifted(lack, p.next, gain-1))
		if !here.less(best) {
			break
		}
		if sum := here.plus(o.beyond(at, pods-gain)); sum.less(best) {
			best = sum
		}
	}
	return best
}

// beyond is the harm of gaining from later plots some pods that a plot's site still needs.
func (o *outlook) beyond(at int, pods int64) harm {
	if pods <= 0 {
		return o.harmless
	}
	key := [2]int64{int64(at), pods}
	h, known := o.onward[key]
	if known || at+1 == len(o.plots) || !o.spend(1) {
		return h
	}
	p, next := &o.plots[at], &o.plots[at+1]
	if next.site != p.site {
		pods = next.podsFor((pods-1)/p.perReplica + 1)
	}
	h = o.least(at+1, 0, next.lack, pods)
	o.onward[key] = h
	return h
}

// cover is the harm of making up a lack from a plot's later stakes.
func (o *outlook) cover(at, from int, lack []int64) harm {
	stakes := o.plots[at].stakes
	if !short(lack) {
		return o.harmless
	}
	if from == len(stakes) {
		return nil
	}
	s := &stakes[from]
	key := binary.AppendVarint(binary.AppendVarint(make([]byte, 0, 64), int64(at)), int64(from))
	for column, amount := range lack {
		if amount > s.rest[column] {
			return nil
		}
		key = binary.AppendVarint(key, max(0, amount))
	}
	best, known := o.covers[string(key)]
	if known || !o.spend(1) {
		return best
	}
	if best = o.cover(at, from+1, lack); s.harm.less(best) {
		if with := s.harm.plus(o.cover(at, from+1, shifted(lack, s.frees, -1))); with.less(best) {
			best = with
		}
	}
	o.covers[string(key)] = best
	return best
}
