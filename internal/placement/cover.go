package placement

import (
	"cmp"
	"math"
	"slices"
)

// option is a way to fit more pods in one site.
type option struct {
	dig     *dig
	victims []*Victim
	gain    int64 // in pods
	fit     Fit   // once the estimator has been asked

	highest int32
	// urgent counts the replicas lost at the highest priority, and lost all of them.
	urgent, lost int64
	// first is the place of its earliest victim in the site's order.
	first int
}

func (d *dig) option(victims []*Victim, gain int64) option {
	o := option{dig: d, victims: victims, gain: gain, highest: math.MinInt32, first: math.MaxInt}
	for _, v := range victims {
		o.highest, o.lost, o.first = max(o.highest, v.Priority), o.lost+int64(v.Replicas), min(o.first, d.order[v])
	}
	for _, v := range victims {
		if v.Priority == o.highest {
			o.urgent += int64(v.Replicas)
		}
	}
	return o
}

// compare puts first the option that hurts the lowest priority, and then the fewest replicas for each pod gained.
func (o option) compare(other option) int {
	return cmp.Or(
		cmp.Compare(o.highest, other.highest),
		cmp.Compare(o.urgent*other.gain, other.urgent*o.gain),
		cmp.Compare(o.lost*other.gain, other.lost*o.gain),
		cmp.Compare(other.gain, o.gain),
		cmp.Compare(o.first, other.first),
	)
}

// offer is one node's options, for as long as it lacks the same.
type offer struct {
	next, lack []int64
	options    []option
}

// options returns the ways to fit more pods on each node, as far as resources tell.
func (d *dig) options(spent spending, lacking int64) (options []option) {
	for _, node := range d.nodes {
		lack := d.fit.Lacks[node]
		if !short(lack) {
			continue
		}
		of := d.offers[node]
		if !slices.Equal(of.lack, lack) || !slices.Equal(of.next, d.fit.Next) ||
			slices.ContainsFunc(of.options, func(o option) bool { return !spent.affords(o.victims...) }) {
			of = offer{d.fit.Next, lack, d.optionsOn(node, spent, lacking)}
			d.offers[node] = of
		}
		for _, o := range of.options {
			o.gain = min(o.gain, lacking)
			options = append(options, o)
		}
	}
	return options
}

// optionsOn makes room for one pod and for more, since a large victim may do for several.
func (d *dig) optionsOn(node string, spent spending, lacking int64) (options []option) {
	standing := slices.DeleteFunc(slices.Clone(d.onNode[node]), func(v *Victim) bool { return d.gone[v] || !spent.affords(v) })
	for pods := int64(1); ; {
		lack := slices.Clone(d.fit.Lacks[node])
		for column, request := range d.fit.Next {
			if request > 0 && pods-1 > (math.MaxInt64-max(0, lack[column]))/request {
				return options
			}
			lack[column] += (pods - 1) * request
		}
		victims := cover(lack, node, standing, spent)
		if victims == nil {
			return options
		}
		gain, left := lacking, remainder(lack, node, victims)
		for column, request := range d.fit.Next {
			if request > 0 {
				gain = min(gain, pods-left[column]/request)
			}
		}
		if options = append(options, d.option(victims, gain)); gain >= lacking {
			return options
		}
		pods = min(lacking, gain+1+gain/4)
	}
}

// cover returns few victims, of priorities as low as will do, that make up what a
// node lacks, or nil. standing has the least urgent first.
func cover(lack []int64, node string, standing []*Victim, spent spending) []*Victim {
	if short(remainder(lack, node, standing)) {
		return nil
	}
	// Each priority gives only what all below it could not.
	var chosen []*Victim
	for rest := standing; len(rest) > 0; {
		from := slices.IndexFunc(rest, func(v *Victim) bool { return v.Priority == rest[len(rest)-1].Priority })
		chosen, rest = extend(chosen, remainder(lack, node, rest[:from]), node, rest[from:], spent), rest[:from]
	}
	// That counts on all of those below, which their budgets may not allow.
	for n := 1; short(remainder(lack, node, chosen)); n++ {
		if n > len(standing) {
			return nil
		}
		if n == len(standing) || standing[n].Priority > standing[n-1].Priority {
			chosen = extend(nil, lack, node, standing[:n], spent)
		}
	}
	for i := range slices.Backward(chosen) {
		if others := slices.Delete(slices.Clone(chosen), i, i+1); !short(remainder(lack, node, others)) {
			chosen = others
		}
	}
	return chosen
}

// extend adds victims until a lack is made up or none helps. It takes, each time, the one that
// makes up the most of what is left for each replica that it costs. One that ends it may be cheaper still.
func extend(chosen []*Victim, lack []int64, node string, eligible []*Victim, spent spending) []*Victim {
	var shortcut []*Victim
	for left := remainder(lack, node, chosen); short(left); left = remainder(lack, node, chosen) {
		var best, last *Victim
		var most float64
		for _, v := range eligible {
			part, ends, frees := 0.0, true, v.frees(node)
			for column, amount := range left {
				if amount > 0 {
					part += float64(min(amount, frees[column])) / float64(lack[column]) / float64(v.Replicas)
					ends = ends && frees[column] >= amount
				}
			}
			better, cheaper := part > most, ends && (last == nil || v.Replicas < last.Replicas)
			if !better && !cheaper || slices.Contains(chosen, v) || len(v.Budgets) > 0 && !spent.affords(append(slices.Clip(chosen), v)...) {
				continue
			}
			if better {
				best, most = v, part
			}
			if cheaper {
				last = v
			}
		}
		if best == nil {
			break
		}
		if last != nil {
			if ended := append(slices.Clip(chosen), last); shortcut == nil || compareHarm(ended, shortcut) < 0 {
				shortcut = ended
			}
		}
		chosen = append(slices.Clip(chosen), best)
	}
	if shortcut != nil {
		return shortcut
	}
	return chosen
}

// remainder returns what a node still lacks without some victims.
func remainder(lack []int64, node string, without []*Victim) []int64 {
	left := slices.Clone(lack)
	for _, v := range without {
		for column, amount := range v.frees(node) {
			left[column] -= amount
		}
	}
	return left
}

func short(lack []int64) bool {
	return slices.ContainsFunc(lack, func(amount int64) bool { return amount > 0 })
}
