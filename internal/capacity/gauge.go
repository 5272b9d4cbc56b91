package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// A gauge is one thing that a survey's pods may lack and its victims may free:
// a resource of a node, some ports of a node, or an allowance of their namespace.
type gauge struct {
	resource  corev1.ResourceName
	ports     []v1alpha1.HostPort
	allowance *allowance
}

// gauges returns those for some pods. It leaves out the allowances that have enough for them all.
func (tr *trial) gauges(parts []Pods) (gauges []gauge) {
	add := func(g gauge) {
		if !slices.ContainsFunc(gauges, g.same) {
			gauges = append(gauges, g)
		}
	}
	parts = slices.Clone(parts)
	for i := range parts {
		parts[i].Shape = tr.admit(tr.namespace, parts[i].Shape)
	}
	for _, pods := range parts {
		for _, a := range pods.Shape.requests {
			add(gauge{resource: a.name})
		}
		if len(pods.Shape.ports) > 0 {
			add(gauge{ports: pods.Shape.ports})
		}
		for _, a := range tr.allowances(pods.Shape) {
			left := a.left
			for _, other := range parts {
				left -= a.takenBy(&other.Shape.load) * int64(other.Count)
			}
			if left < 0 {
				add(gauge{allowance: &a})
			}
		}
	}
	return gauges
}

func (g gauge) same(other gauge) bool {
	if g.allowance != nil && other.allowance != nil {
		return g.allowance.cause == other.allowance.cause
	}
	return g.resource == other.resource && slices.Equal(g.ports, other.ports) && g.allowance == other.allowance
}

// read returns what a pod takes, if it is in the survey's namespace or the gauge is a node's.
func (g gauge) read(l *load) (value int64) {
	if g.allowance != nil {
		return g.allowance.takenBy(l)
	}
	for _, port := range l.ports {
		if clashes(port, g.ports) {
			value++
		}
	}
	return value + valueOf(l.requests, g.resource)
}

// lack returns what one more of a batch's pods lacks, on a node and with some allowances. It is not positive if there is enough.
func (g gauge) lack(b *batch, n *node, allowances []allowance) int64 {
	for i, a := range allowances {
		if g.same(gauge{allowance: &allowances[i]}) {
			return a.each - a.left
		}
	}
	for _, e := range b.footprint.entries {
		if b.columns[e.column].name == g.resource {
			return e.value - n.free.at(e.column)
		}
	}
	if slices.Equal(g.ports, b.shape.ports) {
		return int64(n.clashes(g.ports))
	}
	return 0
}
