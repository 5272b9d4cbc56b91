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

// Overstay is how long past its deadline a terminating pod is still expected to go.
const Overstay = time.Minute

// Occupant is one replica that takes room: a pod, or a seat that waits for one.
type Occupant struct {
	// Pod is zero for a seat.
	Pod v1alpha1.PodReference

	pod  *Pod
	seat *reservation
	node *node
}

func (o Occupant) load() (namespace string, l *load) {
	if o.pod != nil {
		return o.pod.key.Namespace, &o.pod.load
	}
	return o.seat.owner.Namespace, &o.seat.shape.load
}

// Survey asks what would fit in one member if some of its occupants were gone.
// Pods that are on their way out count as gone already.
type Survey struct {
	table *Table
	key   types.NamespacedName
	owner Owner
	// parts are the pods of all the replicas that are wanted.
	parts   []Pods
	gauges  []gauge
	leaving []Occupant
	doomed  func(types.UID) bool
	victims map[*placement.Victim][]Occupant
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

	var tr trial
	tr.begin(t, key, owner)
	defer tr.end()
	s.gauges = tr.gauges(s.parts)
	leaving := map[*Pod]bool{}
	for p := range t.terminating {
		leaving[p] = now.Before(p.goneBy.Add(Overstay))
	}
	losers := map[Owner]struct{}{}
	for _, theirs := range doomed {
		losers[theirs] = struct{}{}
	}
	for theirs := range losers {
		for p := range t.podsOf(theirs) {
			if named, is := doomed[p.uid]; is && named == theirs && !p.terminating {
				leaving[p] = true
			}
		}
	}
	for p, soon := range leaving {
		if soon && p.owner != owner {
			s.leaving = append(s.leaving, Occupant{pod: p, node: p.on})
		}
	}
	return s
}

// Emptying reports whether any pod is on its way out.
func (s *Survey) Emptying() bool { return len(s.leaving) > 0 }

// Occupants returns a binding's replicas that are here to stay: its seats, then its pods.
func (s *Survey) Occupants(key types.NamespacedName, owner Owner) (occupants []Occupant) {
	t := s.table
	t.mu.Lock()
	defer t.mu.Unlock()
	t.settle()
	tn := cmp.Or(t.tenants[owner], &tenant{})
	for _, r := range tn.claims {
		if bindingOf(r.key) != key {
			continue
		}
		for n, count := range r.seats {
			occupants = append(occupants, slices.Repeat([]Occupant{{seat: r, node: n}}, int(count))...)
		}
	}
	for p := range tn.pods {
		if p.node != "" && !p.terminating && !s.doomed(p.uid) {
			occupants = append(occupants, Occupant{Pod: v1alpha1.PodReference{Name: p.key.Name, UID: p.uid}, pod: p, node: p.on})
		}
	}
	slices.SortStableFunc(occupants, func(a, b Occupant) int {
		return cmp.Or(cmp.Compare(a.Pod.Name, b.Pod.Name), cmp.Compare(a.node.name, b.node.name))
	})
	return occupants
}

// Enlist makes a victim stand for some occupants, and fills in what it frees.
func (s *Survey) Enlist(victim *placement.Victim, occupants ...Occupant) {
	s.victims[victim], victim.Frees = occupants, map[string][]int64{}
	anywhere := make([]int64, len(s.gauges))
	for _, o := range occupants {
		if victim.Frees[o.node.name] == nil {
			victim.Frees[o.node.name] = make([]int64, len(s.gauges))
		}
		namespace, l := o.load()
		for column, g := range s.gauges {
			if g.allowance == nil {
				victim.Frees[o.node.name][column] += g.read(l)
			} else if namespace == s.owner.Namespace {
				anywhere[column] += g.read(l)
			}
		}
	}
	if !slices.ContainsFunc(anywhere, func(value int64) bool { return value > 0 }) {
		return
	}
	for _, frees := range victim.Frees {
		for column, value := range anywhere {
			frees[column] += value
		}
	}
	victim.Frees[placement.Anywhere] = anywhere
}

// Behind returns the occupants that a victim stands for.
func (s *Survey) Behind(victim *placement.Victim) []Occupant { return s.victims[victim] }

// vacate takes out all that would be gone, and returns the nodes that this touches.
func (s *Survey) vacate(tr *trial, without []*placement.Victim) map[*node]bool {
	touched, occupants := map[*node]bool{}, slices.Clone(s.leaving)
	for _, victim := range without {
		occupants = append(occupants, s.victims[victim]...)
	}
	// What has really gone since the survey began is free already.
	stood := map[Occupant]int32{}
	for _, o := range occupants {
		stood[o]++
		switch {
		case o.pod != nil && tr.pods[o.pod.key] == o.pod && stood[o] == 1:
			tr.remove(o.pod)
		case o.seat != nil && stood[o] <= o.seat.seats[o.node]:
			tr.move(move{node: o.node, footprint: o.seat.footprint, count: -1})
			tr.spend(o.seat.owner.Namespace, &o.seat.shape.load, -1)
		default:
			continue
		}
		touched[o.node] = true
	}
	return touched
}

// Fit counts the pods that would fit without some victims.
func (s *Survey) Fit(without []*placement.Victim) (fit placement.Fit) {
	var tr trial
	tr.begin(s.table, s.key, s.owner)
	defer tr.end()
	s.vacate(&tr, without)
	tr.pack(s.parts, func(b *batch) {
		if fit.Pods += b.room.Fits; b.room.Fits < b.wanted {
			s.lacks(&fit, b, tr.allowances(b.shape))
		}
	})
	return fit
}

// lacks fills in what one more of a batch's pods takes, and what it lacks on each node where victims could help.
func (s *Survey) lacks(fit *placement.Fit, b *batch, allowances []allowance) {
	for _, g := range s.gauges {
		fit.Next = append(fit.Next, g.read(&b.shape.load))
	}
	rows := b.existing
	if b.room.Growth > 0 {
		rows = len(b.rows)
	}
	fit.Lacks, fit.Alike = map[string][]int64{}, len(s.parts) == 1
	placed := b.tallyOf(rows, b.nodes)
	for row, n := range b.rows {
		if !b.admits(row) || len(b.shape.ports) > 0 && b.nodes[n] > 0 {
			continue
		}
		lack, into := make([]int64, len(s.gauges)), &fit.Lacks
		for column, g := range s.gauges {
			lack[column] = g.lack(b, n, allowances)
		}
		if row < rows {
			if allowed, _ := placed.allows(row); allowed == 0 {
				into = &fit.Barred
			}
		}
		insert(into, n.name, lack)
	}
}

// Seats returns the room that some pods would take on the nodes that are to be
// freed, beyond what the binding's own replicas have there. Where a quota
// is to be freed, that is on every node.
func (s *Survey) Seats(cluster string, parts []Pods, without []*placement.Victim) (seats []v1alpha1.Seat) {
	var tr trial
	tr.begin(s.table, s.key, s.owner)
	defer tr.end()
	own := slices.DeleteFunc(slices.Clone(tr.moves), func(m move) bool { return m.held })
	touched := s.vacate(&tr, without)
	for _, h := range tr.holds[s.key] {
		touched[h.node] = true
	}
	vacated := len(tr.moves)
	tr.pack(parts, func(*batch) {})

	// The trial has taken the binding's replicas off the nodes, and put the pods on. The difference is to be held.
	balance := map[string]*node{}
	rationed := slices.ContainsFunc(s.gauges, func(g gauge) bool { return g.allowance != nil })
	for _, m := range slices.Concat(own, tr.moves[vacated:]) {
		if m.node != nil && m.node.tier != closed && (rationed || touched[m.node]) {
			balance[m.node.name] = cmp.Or(balance[m.node.name], &node{})
			balance[m.node.name].block(m.footprint, m.count)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(balance)) {
		seat := v1alpha1.Seat{Cluster: cluster, Node: name, Requests: corev1.ResourceList{}}
		for column, free := range balance[name].free {
			if resource := tr.columns[column].name; free < 0 {
				seat.Requests[resource] = amount{resource, -free}.quantity()
			}
		}
		for port, uses := range balance[name].ports {
			if uses > 0 {
				seat.HostPorts = append(seat.HostPorts, port)
			}
		}
		if slices.SortFunc(seat.HostPorts, comparePorts); len(seat.Requests)+len(seat.HostPorts) > 0 {
			seats = append(seats, seat)
		}
	}
	return seats
}
