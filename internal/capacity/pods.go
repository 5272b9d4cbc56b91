package capacity

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
)

// tenant is one owner's pods, and the reservations that they can fulfil.
type tenant struct {
	pods   map[*Pod]struct{}
	claims []*reservation
}

// A roll counts a table's tenants by a quick hash of their names. A workload has nothing
// in most members, and one look at the roll says so for much less than a map takes.
type roll [1024]uint32

func (r *roll) of(name string) *uint32 {
	hash := uint32(len(name))
	for i := range len(name) {
		hash = 31*hash + uint32(name[i])
	}
	return &r[hash%uint32(len(r))]
}

func (t *Table) tenant(owner Owner) *tenant {
	if t.tenants[owner] == nil {
		*t.roll.of(owner.Name)++
		t.tenants[owner] = &tenant{pods: map[*Pod]struct{}{}}
	}
	return t.tenants[owner]
}

func (t *Table) tidyTenant(owner Owner) {
	if tn := t.tenants[owner]; len(tn.pods) == 0 && len(tn.claims) == 0 {
		*t.roll.of(owner.Name)--
		delete(t.tenants, owner)
		delete(t.uncredited, tn)
	}
}

func (t *Table) podsOf(owner Owner) map[*Pod]struct{} {
	if tn := t.tenants[owner]; tn != nil {
		return tn.pods
	}
	return nil
}

// SetPod adds or updates a pod.
func (t *Table) SetPod(p Pod) { t.update(func() bool { return t.setPod(&p) }) }

// RemovePod removes a pod.
func (t *Table) RemovePod(p Pod) { t.update(func() bool { return t.removePod(t.pods[p.key]) }) }

// ReplacePods makes these the only pods.
func (t *Table) ReplacePods(pods []Pod) {
	t.update(func() bool {
		listed := make(map[types.NamespacedName]bool, len(pods))
		for _, p := range pods {
			listed[p.key] = true
			t.setPod(&p)
		}
		for key, p := range t.pods {
			if !listed[key] {
				t.removePod(p)
			}
		}
		return true
	})
}

func (t *Table) setPod(p *Pod) (freed bool) {
	if old := t.pods[p.key]; old != nil {
		if old.uid == p.uid && old.node == p.node && old.owner == p.owner && old.terminating == p.terminating &&
			old.equal(&p.load) && equality.Semantic.DeepEqual(old.stuck, p.stuck) {
			return false
		}
		freed = old.node != "" && old.node != p.node || p.terminating && !old.terminating ||
			!covers(p.requests, old.requests) || !covers(p.limits, old.limits) || !p.takes(old.ports) || p.scope != old.scope
		t.removePod(old)
	}
	if t.pods[p.key] = p; p.terminating {
		t.terminating[p] = struct{}{}
	}
	t.tenant(p.owner).pods[p] = struct{}{}
	p.on, p.footprint = t.node(p.node), t.footprint(&p.load)
	t.countPod(p, +1)
	if p.stuck != nil {
		for _, r := range t.tenants[p.owner].claims {
			t.stuck(bindingOf(r.key))
		}
	}
	return freed
}

func (t *Table) removePod(p *Pod) (freed bool) {
	if p == nil {
		return false
	}
	delete(t.pods, p.key)
	delete(t.terminating, p)
	delete(t.tenants[p.owner].pods, p)
	t.countPod(p, -1)
	t.release(p.footprint.entries)
	t.tidyTenant(p.owner)
	t.tidyNode(p.on)
	return true
}

func (t *Table) countPod(p *Pod, sign int32) {
	n, tn := p.on, t.tenants[p.owner]
	n.pods += int(sign)
	t.occupy(n, p.footprint, sign)
	t.usage.add(p.key.Namespace, &p.load, sign)
	if _, uncredited := t.uncredited[tn]; uncredited || len(tn.claims) > 1 {
		insert(&t.uncredited, tn, struct{}{})
	} else if len(tn.claims) == 1 && tn.claims[0].fulfilledBy(p) {
		r := tn.claims[0]
		if r.made += sign; p.node != "" {
			r.seen += sign
		}
		t.rebook(r, n)
	}
	// kube-scheduler has put a pod where a reservation was expected to go.
	t.unsound = t.unsound || n.seats > 0 && (len(p.ports) > 0 || slices.ContainsFunc(n.free, func(v int64) bool { return v < 0 }))
}
