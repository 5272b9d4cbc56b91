package capacity

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Vacancy is the room on one node at one moment: what no pod, reservation or hold takes.
type Vacancy struct {
	node node
	free []amount
}

// Name returns the node's name.
func (v *Vacancy) Name() string { return v.node.name }

// Label returns one of the node's labels.
func (v *Vacancy) Label(key string) (value string, labelled bool) { return v.node.label(key) }

// Free returns the room for a resource, in thousandths for CPU and otherwise in units. It may be negative.
func (v *Vacancy) Free(name corev1.ResourceName) int64 { return valueOf(v.free, name) }

// Admits reports whether kube-scheduler would consider the node for a replica, room and other pods aside.
func (v *Vacancy) Admits(s *Shape) bool { return s.admits(&v.node) }

// Suits reports whether the node could take a replica, if it had the CPU and memory.
func (v *Vacancy) Suits(s *Shape) bool {
	return v.Admits(s) && v.node.clashes(s.ports) == 0 && !slices.ContainsFunc(s.requests, func(a amount) bool {
		return a.name != corev1.ResourceCPU && a.name != corev1.ResourceMemory && v.Free(a.name) < a.value
	})
}

// Vacancies returns those of a member's nodes, in a fixed order.
func (t *Table) Vacancies() []Vacancy {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.settle()
	vacancies := make([]Vacancy, t.existing)
	for i, n := range t.rows[:t.existing] {
		v := Vacancy{node: node{Node: n.Node, name: n.name}}
		for port, count := range n.ports {
			insert(&v.node.ports, port, count)
		}
		for at, value := range n.free {
			if value != 0 {
				v.free = append(v.free, amount{t.columns[at].name, value})
			}
		}
		vacancies[i] = v
	}
	return vacancies
}

// Ranges returns all that a namespace's LimitRanges lay down.
func (t *Table) Ranges(namespace string) (items []corev1.LimitRangeItem) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.LimitRanges.items[namespace] {
		items = append(items, r.Limits...)
	}
	return items
}

// Remainder is what is left of one key of a ResourceQuota. Its amounts are those of Vacancy.Free.
type Remainder struct {
	Quota    string
	Key      corev1.ResourceName
	Resource corev1.ResourceName
	// OfLimits is set if the key bounds limits, and not requests.
	OfLimits bool
	// Each is what one replica takes.
	Left, Each int64
}

// Remainders returns what is left of every quota that a replica counts towards.
func (t *Table) Remainders(namespace string, shape *Shape) (all []Remainder) {
	t.mu.Lock()
	defer t.mu.Unlock()
	limiter := quotaLimiter{t.Quotas, t.usage}
	if !limiter.governs(namespace) {
		return nil
	}
	t.settle()
	shape = t.admit(namespace, shape)
	for _, q := range t.Quotas.items[namespace] {
		for key := range q.Hard {
			if m := meterOf(key); q.covers(shape.scope) && m.read(&shape.load) > 0 {
				a := limiter.allowance(&q, key, m, shape)
				all = append(all, Remainder{Quota: q.Name, Key: key, Resource: m.resource, OfLimits: m.limits, Left: a.left, Each: a.each})
			}
		}
	}
	slices.SortFunc(all, func(a, b Remainder) int { return cmp.Or(cmp.Compare(a.Quota, b.Quota), cmp.Compare(a.Key, b.Key)) })
	return all
}
