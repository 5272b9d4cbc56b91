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
		if w.Update == Surge && a.Surge > 0 && a.Surge > b.free(w.allowancePool(a)) {
			return Reason{NoRoomToRollOut, "its pods cannot be resized in place, and an extra one would pass " + a.Name}
		}
	}

	taken, homes, vacated := map[string]Amounts{}, w.homes(), map[string]int{}
	for i, old := range w.Pods {
		leave := func() {
			taken[old.Node] = taken[old.Node].Plus(-1, w.Footprint)
			vacated[old.Node]++
			homes[i] = ""
		}
		if w.Update != Surge {
			leave()
		}
		takes := func(n *capacity.Vacancy) bool {
			room := Amounts{n.Free(CPU.Name()), n.Free(Memory.Name())}
			if len(b.changes) > 0 {
				room = b.freeOn(n.Name())
			}
			return room.Plus(-1, taken[n.Name()]).Covers(size) && (w.Update != ReplaceOnNode || n.Name() == old.Node) &&
				(vacated[n.Name()] > 0 && n.Admits(w.Shape) || n.Suits(w.Shape)) && !b.shuns(w, n, homes)
		}
		at := 0
		for at < len(b.vacancies) && !takes(&b.vacancies[at]) {
			at++
		}
		if at == len(b.vacancies) {
			return Reason{NoRoomToRollOut, "its pods cannot be resized in place, and no node has room for a new one during a rollout"}
		}
		if w.Update == Surge {
			leave()
		}
		home := b.vacancies[at].Name()
		taken[home], vacated[home], homes[i] = taken[home].Plus(1, size), max(0, vacated[home]-1), home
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
			if b.nodes[home] == nil {
				return false
			}
			theirs, labelled := b.nodes[home].Label(key)
			return labelled && theirs == domain
		})
	})
}
