package capacity

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// overstay is how long past its deadline a terminating pod is still expected to go.
const overstay = time.Minute

// Occupant is one replica that takes room: a pod, or a seat that waits for one.
type Occupant struct {
	// Pod is zero for a seat.
	Pod v1alpha1.PodReference

	pod  *Pod
	seat *reservation
	node string
}

func (o Occupant) requests() []amount {
	if o.pod != nil {
		return o.pod.requests
	}
	return o.seat.shape.requests
}

// Survey asks what would fit in one member if some of its occupants were gone.
// Pods that are on their way out count as gone already.
type Survey struct {
	table *Table
	key   types.NamespacedName
	owner Owner
	// parts are the pods of all the replicas that are wanted.
	parts     []Pods
	resources []corev1.ResourceName
	leaving   []Occupant
	doomed    func(types.UID) bool
	victims   map[*placement.Victim][]Occupant
}

// Survey begins one for a binding, or returns nil while the member has no table.
// doomed are pods, by their owner, that have been chosen to go and may not know it yet.
func (l *Ledger) Survey(cluster string, key types.NamespacedName, owner Owner, parts []Pods, doomed map[types.UID]Owner, now time.Time) *Survey {
	t := l.table(cluster)
	if t == nil {
		return nil
	}
	s := &Survey{table: t, key: key, owner: owner, victims: map[*placement.Victim][]Occupant{}}
	s.doomed = func(uid types.UID) bool { _, is := doomed[uid]; return is }
	s.parts = slices.DeleteFunc(slices.Clone(parts), func(pods Pods) bool { return pods.Count == 0 })
	for _, pods := range s.parts {
		for _, a := range pods.Shape.requests {
			if !slices.Contains(s.resources, a.name) {
				s.resources = append(s.resources, a.name)
			}
		}
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	leaving := map[*Pod]bool{}
	for p := range t.terminating {
		leaving[p] = now.Before(p.goneBy.Add(overstay))
	}
	for uid, theirs := range doomed {
		for p := range cmp.Or(t.tenants[theirs], &tenant{}).pods {
			leaving[p] = leaving[p] || p.uid == uid && !p.terminating
		}
	}
	for p, soon := range leaving {
		if soon && p.owner != owner {
			s.leaving = append(s.leaving, Occupant{pod: p, node: p.node})
		}
	}
	return s
}

// Emptying reports whether any pod is on its way out.
func (s *Survey) Emptying() bool { return len(s.leaving) > 0 }

// Occupants returns a binding's replicas that are here to stay: its seats, then its pods.
// unseated counts those that have neither.
func (s *Survey) Occupants(key types.NamespacedName, owner Owner) (occupants []Occupant, unseated int32) {
	t := s.table
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reseat()
	tn := cmp.Or(t.tenants[owner], &tenant{})
	for _, r := range tn.claims {
		if bindingOf(r.key) != key {
			continue
		}
		unseated += r.unseated
		for n, count := range r.seats {
			occupants = append(occupants, slices.Repeat([]Occupant{{seat: r, node: n.name}}, int(count))...)
		}
	}
	for p := range tn.pods {
		if p.node != "" && !p.terminating && !s.doomed(p.uid) {
			occupants = append(occupants, Occupant{Pod: v1alpha1.PodReference{Name: p.key.Name, UID: p.uid}, pod: p, node: p.node})
		}
	}
	slices.SortStableFunc(occupants, func(a, b Occupant) int {
		return cmp.Or(cmp.Compare(a.Pod.Name, b.Pod.Name), cmp.Compare(a.node, b.node))
	})
	return occupants, unseated
}

// Enlist makes a victim stand for some occupants, and fills in what it frees.
func (s *Survey) Enlist(victim *placement.Victim, occupants ...Occupant) {
	s.victims[victim], victim.Frees = occupants, map[string][]int64{}
	for _, o := range occupants {
		frees := s.columns(o.requests())
		for column, earlier := range victim.Frees[o.node] {
			frees[column] += earlier
		}
		victim.Frees[o.node] = frees
	}
}

// Behind returns the occupants that a victim stands for.
func (s *Survey) Behind(victim *placement.Victim) []Occupant { return s.victims[victim] }

func (s *Survey) columns(amounts []amount) []int64 {
	columns := make([]int64, len(s.resources))
	for _, a := range amounts {
		if at := slices.Index(s.resources, a.name); at >= 0 {
			columns[at] = a.value
		}
	}
	return columns
}

// vacate adds to the binding's own holding the room of all that would be gone, and returns the nodes that this touches.
func (s *Survey) vacate(own *holding, without []*placement.Victim) map[*node]bool {
	t, touched := s.table, map[*node]bool{}
	occupants := slices.Clone(s.leaving)
	for _, victim := range without {
		occupants = append(occupants, s.victims[victim]...)
	}
	for _, o := range occupants {
		n := t.nodes[o.node]
		// What has really gone since the survey began is free already.
		if n != nil && n.schedulable && (o.pod != nil && t.pods[o.pod.key] == o.pod || o.pod == nil && o.seat.seats[n] > 0) {
			own.add(n, t.entries(o.requests(), 0), 1)
			touched[n] = true
		}
	}
	return touched
}

// Fit counts the pods that would fit without some victims.
func (s *Survey) Fit(without []*placement.Victim) (fit placement.Fit) {
	t := s.table
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reseat()
	own := t.holding(s.key, s.owner)
	s.vacate(&own, without)
	t.pack(s.parts, &own, func(pods Pods, requests []entry, room placement.Room) {
		if fit.Pods += room.Fits; room.Fits == pods.Count {
			return
		}
		fit.Next, fit.Lacks = s.columns(pods.Shape.requests), map[string][]int64{}
		for _, n := range t.rows {
			if !pods.Shape.admits(n) {
				continue
			}
			lack, here := make([]int64, len(s.resources)), int64(fits(n.free, own.byNode[n], requests))
			for _, e := range requests {
				lack[slices.Index(s.resources, t.columns[e.column].name)] = (here+1)*e.value - n.free.at(e.column) - own.byNode[n].at(e.column)
			}
			fit.Lacks[n.name] = lack
		}
	}, nil)
	return fit
}

// Seats returns the room that some pods would take on the nodes that are to be
// freed, beyond what the binding's own replicas have there.
func (s *Survey) Seats(cluster string, parts []Pods, without []*placement.Victim) (seats []v1alpha1.Seat) {
	t := s.table
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reseat()
	own, present := t.holding(s.key, s.owner), t.replicasOf(s.key, s.owner)
	touched, taken := s.vacate(&own, without), map[*node]map[corev1.ResourceName]int64{}
	for _, h := range t.holds[s.key] {
		touched[h.node] = true
	}
	t.pack(parts, &own, func(Pods, []entry, placement.Room) {}, func(pods Pods, n *node, count int32) {
		if !touched[n] {
			return
		}
		if taken[n] == nil {
			taken[n] = map[corev1.ResourceName]int64{}
			for column, value := range present.byNode[n] {
				taken[n][t.columns[column].name] -= value
			}
		}
		for _, a := range pods.Shape.requests {
			taken[n][a.name] += a.value * int64(count)
		}
	})
	for _, n := range slices.SortedFunc(maps.Keys(taken), func(a, b *node) int { return cmp.Compare(a.name, b.name) }) {
		seat := v1alpha1.Seat{Cluster: cluster, Node: n.name, Requests: corev1.ResourceList{}}
		for name, value := range taken[n] {
			if value > 0 {
				seat.Requests[name] = amount{name, value}.quantity()
			}
		}
		if len(seat.Requests) > 0 {
			seats = append(seats, seat)
		}
	}
	return seats
}
