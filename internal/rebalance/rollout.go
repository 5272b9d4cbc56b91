package rebalance

import (
	"slices"

	"github.com/atoll-fleet/atoll/internal/capacity"
)

// stuck plays a rolling update to pods of some size, and says why it would not end. On a full
// cluster even smaller pods may have nowhere to start, while the workload looks ready all along.
func (b books) stuck(w *Workload, size Amounts) Reason {
	switch {
	case w.InPlace:
		return Reason{}
	case w.Update == NoRollingUpdate:
		return Reason{NoRoomToRollOut, "its pods cannot be resized in place, and it has no rolling update"}
	}
	for _, a := range w.Allowances {
		if w.Update == Surge && a.Surge > 0 && a.Surge > b.free(b.allowance(w, a)) {
			return Reason{NoRoomToRollOut, "its pods cannot be resized in place, and an extra one would pass " + a.Name}
		}
	}

	b = b.trial()
	homes, vacated := w.homes(), map[string]int{}
	occupy := func(node string, size Amounts, count int64) {
		for _, r := range Resources {
			b.spend([]share{{b.node(node, r), float64(count)}}, size[r])
		}
	}
	for i, old := range w.Pods {
		leave := func() {
			occupy(old.Node, w.Footprint, -1)
			vacated[old.Node]++
			homes[i] = ""
		}
		if w.Update != Surge {
			leave()
		}
		takes := func(at int) bool {
			n := &b.vacancies[at]
			return (w.Update != ReplaceOnNode || n.Name() == old.Node) && b.freeOn(at).Covers(size) &&
				(vacated[n.Name()] > 0 && n.Admits(w.Shape) || n.Suits(w.Shape)) && !b.shuns(w, n, homes)
		}
		at, known := b.nodes[old.Node]
		if !known || !takes(at) {
			for at = 0; at < len(b.vacancies) && !takes(at); {
				at++
			}
		}
		if at == len(b.vacancies) {
			return Reason{NoRoomToRollOut, "its pods cannot be resized in place, and no node has room for a new one during a rollout"}
		}
		if w.Update == Surge {
			leave()
		}
		homes[i] = b.vacancies[at].Name()
		vacated[homes[i]] = max(0, vacated[homes[i]]-1)
		occupy(homes[i], size, 1)
	}
	return Reason{}
}

func (w *Workload) homes() []string {
	homes := make([]string, len(w.Pods))
	for i, p := range w.Pods {
		homes[i] = p.Node
	}
	return homes
}

// shuns reports whether a workload's replicas on some nodes keep a further one off another.
func (b books) shuns(w *Workload, n *capacity.Vacancy, homes []string) bool {
	needs := w.Shape.Requirements()
	if len(needs.HostPorts) > 0 && slices.Contains(homes, n.Name()) {
		return true
	}
	return slices.ContainsFunc(needs.AntiAffinity, func(key string) bool {
		domain, labelled := n.Label(key)
		return labelled && slices.ContainsFunc(homes, func(home string) bool {
			at, known := b.nodes[home]
			if !known {
				return false
			}
			theirs, labelled := b.vacancies[at].Label(key)
			return labelled && theirs == domain
		})
	})
}
