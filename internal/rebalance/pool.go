package rebalance

import (
	"maps"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
)

// A pool is something that growth draws on and that cuts refill: the room on a node, a
// quota, or the cluster's total. The last starts empty, which is why the total never rises.
type pool struct {
	kind poolKind
	// An allowance has a namespace, and the others a resource.
	namespace, name string
	resource        Resource
}

type poolKind int

const (
	ofNode poolKind = iota
	ofAllowance
	ofTotal
)

func nodePool(name string, r Resource) pool { return pool{kind: ofNode, name: name, resource: r} }

func totalPool(r Resource) pool { return pool{kind: ofTotal, resource: r} }

func (w *Workload) allowancePool(a Allowance) pool {
	return pool{kind: ofAllowance, namespace: w.Namespace, name: a.Name}
}

// shortage says that a pool has run dry.
func (p pool) shortage() Reason {
	switch p.kind {
	case ofNode:
		return Reason{NoRoom, "node " + p.name + " has too little " + string(p.resource.Name())}
	case ofAllowance:
		return Reason{OverQuota, "too little is left of " + p.name}
	}
	return Reason{NoDonors, "no workload of its priority or lower can spare enough " + string(p.resource.Name())}
}

// A share is how much of a pool one more unit in each of a workload's pods takes.
type share struct {
	pool
	weight float64
}

// sharesOf lists the narrowest pools first. Where pods will be after a rollout is not known, so those have no share in a node.
func (w *Workload) sharesOf(r Resource) (shares []share) {
	at := map[string]int{}
	for _, p := range w.Pods {
		if _, listed := at[p.Node]; w.InPlace && !listed {
			at[p.Node], shares = len(shares), append(shares, share{pool: nodePool(p.Node, r)})
		}
		if w.InPlace {
			shares[at[p.Node]].weight++
		}
	}
	for _, a := range w.Allowances {
		if a.Per[r] > 0 && (w.Guaranteed || !a.OfLimits) {
			shares = append(shares, share{w.allowancePool(a), a.Per[r] * float64(w.Replicas)})
		}
	}
	return append(shares, share{totalPool(r), float64(w.Replicas)})
}

// books is what each pool holds: as the cluster has it, and as a trial has changed it.
type books struct {
	opening, changes map[pool]float64
	vacancies        []capacity.Vacancy
	nodes            map[string]*capacity.Vacancy
}

// books counts the room that is held for the plan in question as free.
func (c *Cluster) books(held []v1alpha1.Seat) books {
	b := books{opening: map[pool]float64{}, changes: map[pool]float64{}, vacancies: c.Nodes, nodes: map[string]*capacity.Vacancy{}}
	for i := range c.Nodes {
		n := &c.Nodes[i]
		b.nodes[n.Name()] = n
		for _, r := range Resources {
			b.opening[nodePool(n.Name(), r)] = float64(n.Free(r.Name()))
		}
	}
	for _, w := range c.Workloads {
		for _, a := range w.Allowances {
			b.opening[w.allowancePool(a)] = a.Left
		}
	}
	for _, seat := range held {
		for r, amount := range AmountsOf(seat.Requests) {
			b.opening[nodePool(seat.Node, Resource(r))] += float64(amount)
		}
	}
	return b
}

// trial returns books whose changes are their own.
func (b books) trial() books {
	b.changes = maps.Clone(b.changes)
	return b
}

// commit makes a trial's spending count for later plans. What it would free does not, since it may never be carried out.
func (b books) commit() {
	for p, change := range b.changes {
		b.opening[p] += min(0, change)
	}
}

func (b books) free(p pool) float64 { return b.opening[p] + b.changes[p] }

func (b books) freeOn(node string) (free Amounts) {
	for _, r := range Resources {
		free[r] = int64(b.free(nodePool(node, r)))
	}
	return free
}

// spend draws on some pools, or with a negative amount refills them.
func (b books) spend(shares []share, amount int64) {
	for _, s := range shares {
		b.changes[s.pool] -= s.weight * float64(amount)
	}
}

// affordable returns how much of an amount the pools allow, and the one that stops more.
func (b books) affordable(shares []share, r Resource, amount int64) (_ int64, dry pool) {
	for _, s := range shares {
		if free := b.free(s.pool); s.weight*float64(amount) > free+epsilon && amount > 0 {
			amount, dry = max(0, r.down(free/s.weight)), s.pool
		}
	}
	return amount, dry
}

// vacate credits the room of a pod that leaves the cluster.
func (b books) vacate(w *Workload, p Pod) {
	for _, r := range Resources {
		b.spend([]share{{nodePool(p.Node, r), 1}, {totalPool(r), 1}}, -w.Footprint[r])
	}
}
