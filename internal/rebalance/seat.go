package rebalance

import (
	"cmp"
	"slices"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// nodesTried bounds the search for each seat to the nodes that lack least.
const nodesTried = 64

// seat makes room for as many of the receiver's unschedulable replicas as it can, each on one node.
func (d *draft) seat() Reason {
	w := d.receiver.Workload
	type candidate struct {
		at   int
		lack float64
	}
	var nodes []candidate
	for i := range d.Nodes {
		if d.Nodes[i].Suits(w.Shape) {
			nodes = append(nodes, candidate{at: i})
		}
	}
	homes := w.homes()
	for int32(len(d.seats)) < min(w.Unschedulable, maxSeats) {
		nodes = slices.DeleteFunc(nodes, func(n candidate) bool { return d.books.shuns(w, &d.Nodes[n.at], homes) })
		for i, n := range nodes {
			nodes[i].lack = shortOf(w.Footprint, d.books.freeOn(n.at))
		}
		slices.SortFunc(nodes, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.lack, b.lack), a.at-b.at) })
		if len(d.seats) == 0 && (len(nodes) == 0 || nodes[0].lack == 0) {
			return Reason{Capped, "what keeps its replicas from the nodes is not CPU or memory"}
		}
		best := slices.IndexFunc(nodes[:min(len(nodes), nodesTried)], func(n candidate) bool { return d.clear(d.Nodes[n.at].Name()) })
		if best < 0 {
			break
		}
		node := d.Nodes[nodes[best].at].Name()
		homes, d.seats = append(homes, node), append(d.seats, v1alpha1.Seat{Cluster: d.Name, Node: node, Requests: w.Footprint.List()})
	}
	if len(d.seats) == 0 {
		return Reason{NoDonors, "on no one node can workloads of its priority or lower spare enough"}
	}
	return d.schedule(Amounts{})
}

// shortOf returns what some room lacks, as a share of what is wanted.
func shortOf(wanted, room Amounts) (lack float64) {
	for _, r := range Resources {
		if wanted[r] > 0 {
			lack += float64(max(0, wanted[r]-room[r])) / float64(wanted[r])
		}
	}
	return lack
}

// clear frees a replica's room on a node, or takes nothing.
func (d *draft) clear(node string) bool {
	before, size := d.takings, d.receiver.Footprint
	d.takings = before.trial()
	for _, r := range Resources {
		s := share{d.books.node(node, r), 1}
		if size[r] == 0 {
			continue
		}
		if d.receiver.Policy.Moves[r] {
			d.gather([]share{s}, r, size[r])
		}
		if d.lack(s, size[r]) > epsilon {
			d.takings = before
			return false
		}
		d.books.spend([]share{s}, size[r])
	}
	return true
}

// seatShares returns all that the seats take of a resource, as shares of one unit.
func (d *draft) seatShares(r Resource) (shares []share) {
	for _, seat := range d.seats {
		p, amount := d.books.node(seat.Node, r), float64(AmountsOf(seat.Requests)[r])
		if at := slices.IndexFunc(shares, func(s share) bool { return s.pool == p }); at >= 0 {
			shares[at].weight += amount
		} else if amount > 0 {
			shares = append(shares, share{p, amount})
		}
	}
	return shares
}
