package rebalance

import (
	"maps"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
)

// A pool is something that growth draws on and that cuts refill: the room on a node, a
// quota, or the cluster's total. The last starts empty, which is why the total never rises.
// It is an index into the books, in which the nodes come first.
type pool int

type poolName struct {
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

// shortage says that a pool has run dry.
func (p poolName) shortage() Reason {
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
	pool   pool
	weight float64
}

// accounts is what each pool holds before any trial.
type accounts struct {
	pools     map[poolName]pool
	names     []poolName
	opening   []float64
	vacancies []capacity.Vacancy
	// nodes has each one's index in vacancies.
	nodes map[string]int
}

// books is the accounts, and what a trial has changed.
type books struct {
	*accounts
	changes map[pool]float64
}

// books counts the room that is held for the plan in question as free.
func (c *Cluster) books(held []v1alpha1.Seat) books {
	b := books{&accounts{pools: map[poolName]pool{}, vacancies: c.Nodes, nodes: map[string]int{}}, map[pool]float64{}}
	for i := range c.Nodes {
		n := &c.Nodes[i]
		b.nodes[n.Name()] = i
		for _, r := range Resources {
			b.open(poolName{kind: ofNode, name: n.Name(), resource: r}, float64(n.Free(r.Name())))
		}
	}
	for _, seat := range held {
		for r, amount := range AmountsOf(seat.Requests) {
			p := b.node(seat.Node, Resource(r))
			b.opening[p] += float64(amount)
		}
	}
	return b
}

// open returns a pool, which holds some amount if it is new.
func (a *accounts) open(name poolName, amount float64) pool {
	p, known := a.pools[name]
	if !known {
		p = pool(len(a.names))
		a.pools[name], a.names, a.opening = p, append(a.names, name), append(a.opening, amount)
	}
	return p
}

func (a *accounts) node(name string, r Resource) pool {
	return a.open(poolName{kind: ofNode, name: name, resource: r}, 0)
}

func (a *accounts) total(r Resource) pool { return a.open(poolName{kind: ofTotal, resource: r}, 0) }

func (a *accounts) allowance(w *Workload, of Allowance) pool {
	return a.open(poolName{kind: ofAllowance, namespace: w.Namespace, name: of.Name}, of.Left)
}

// sharesOf lists the narrowest pools first. Where pods will be after a rollout is not known, so those have no share in a node.
func (a *accounts) sharesOf(w *Workload, r Resource) (shares []share) {
	at := map[string]int{}
	for _, p := range w.Pods {
		if !w.InPlace {
			break
		}
		if _, listed := at[p.Node]; !listed {
			at[p.Node], shares = len(shares), append(shares, share{pool: a.node(p.Node, r)})
		}
		shares[at[p.Node]].weight++
	}
	for _, allowance := range w.Allowances {
		if allowance.Per[r] > 0 && (w.Guaranteed || !allowance.OfLimits) {
			shares = append(shares, share{a.allowance(w, allowance), allowance.Per[r] * float64(w.Replicas)})
		}
	}
	return append(shares, share{a.total(r), float64(w.Replicas)})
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

// freeOn returns the room on one of the vacancies.
func (b books) freeOn(node int) (free Amounts) {
	for _, r := range Resources {
		free[r] = int64(b.free(pool(node*len(Resources) + int(r))))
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
func (b books) affordable(shares []share, r Resource, amount int64) (_ int64, dry poolName) {
	for _, s := range shares {
		if free := b.free(s.pool); s.weight*float64(amount) > free+epsilon && amount > 0 {
			amount, dry = max(0, r.down(free/s.weight)), b.names[s.pool]
		}
	}
	return amount, dry
}

// vacate credits the room of a pod that leaves the cluster.
func (b books) vacate(w *Workload, p Pod) {
	for _, r := range Resources {
		b.spend([]share{{b.node(p.Node, r), 1}, {b.total(r), 1}}, -w.Footprint[r])
	}
}
