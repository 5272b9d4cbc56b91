package decision

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// assignments turns the plan's shares into what each member runs. A replica
// that lost its place keeps running for as long as one that gained a place is
// not ready, so a move proceeds step by step. A plain scale-down gains nothing,
// and so takes effect at once.
func (d *decider) assignments() []v1alpha1.Assignment {
	previous := map[string]v1alpha1.Assignment{}
	for name := range d.Plan.Shares {
		previous[name] = v1alpha1.Assignment{Name: name}
	}
	for _, a := range d.Previous.Clusters {
		previous[a.Name] = a
	}

	names := slices.Sorted(maps.Keys(previous))
	leaving := d.leaving(names, previous)
	var next []v1alpha1.Assignment
	for _, name := range names {
		was, i := previous[name], d.index(name)
		a := v1alpha1.Assignment{Name: name, Replicas: d.Plan.Shares[name], Leaving: leaving[name]}
		a.Remove = a.Running() == 0 && (was.Remove || !d.keepsEmptyCopy(was))

		orphaned := a.Replicas == 0 && d.fleet[i].Unregistered && d.fleet[i].Health == placement.Lost
		if gone := a.Remove && was.Remove && d.Members[i].Removed; !gone && !orphaned {
			next = append(next, a)
		}
	}
	return next
}

// recall gives leaving replicas their place back, where a preemption or a scale-up in
// the midst of their move has left the workload short: they have a destination no more.
// Those that are pinned stay anyway, and are recalled once they no longer are.
func (d *decider) recall() {
	if d.Plan.Unplaced == 0 || d.Demand.Rules.PlacementStrategy == v1alpha1.Duplicate || d.Demand.Rules.AllOrNothing {
		return
	}
	for _, a := range d.Previous.Clusters {
		n := d.affordable(a.Name, min(a.Leaving, a.Running()-d.Plan.Shares[a.Name], d.Plan.Unplaced))
		if n <= 0 || d.pinned(a.Name) || d.outgrown(a) || d.Plan.Verdict(a.Name).Bound == placement.BySpread {
			continue
		}
		shares := placement.Shares{}
		maps.Copy(shares, d.Plan.Shares) // They may be the current ones.
		shares[a.Name] += n
		d.Plan.Shares, d.Plan.Unplaced = shares, d.Plan.Unplaced-n
	}
}

// outgrown reports whether a member lacks the room to run a copy on the new revision, which a share would bring.
func (d *decider) outgrown(a v1alpha1.Assignment) bool {
	was, _ := d.was(a.Name)
	return a.Running() > d.fleet[d.index(a.Name)].Room.Fits && (d.Demand.Resized || was.Revision != "")
}

// affordable returns how many of n more replicas in a member the allowances leave room for, beside the plan's shares.
func (d *decider) affordable(name string, n int32) int32 {
	for i, allowance := range d.Demand.Allowances {
		charge := func(name string) int64 {
			if charges := d.fleet[d.index(name)].Charge; i < len(charges) {
				return charges[i]
			}
			return 0
		}
		left := max(0, allowance.Amount)
		for holder, share := range d.Plan.Shares {
			if each := charge(holder); each > 0 && int64(share) > left/each {
				left = 0
			} else if each > 0 {
				left -= int64(share) * each
			}
		}
		if each := charge(name); each > 0 {
			n = int32(min(int64(n), left/each))
		}
	}
	return n
}

// keepsEmptyCopy reports whether a copy outlives its share: for its volumes, or
// at zero replicas for the addresses of its Services. An outage is no reason to remove it.
func (d *decider) keepsEmptyCopy(was v1alpha1.Assignment) bool {
	verdict := d.Plan.Verdict(was.Name)
	idle := d.Demand.Replicas == 0 && (was.Replicas > 0 || was.Leaving == 0)
	return (d.Stateful || idle) && !d.Previous.Whole && (!verdict.Evicting || verdict.Reason == placement.Unhealthy)
}

// spareLeavers keeps a copy that has lost its whole share on the revision that it
// runs, for as long as a larger one is not known to fit there.
func (d *decider) spareLeavers() {
	for i, a := range d.Spec.Clusters {
		if a.Replicas > 0 || !d.outgrown(a) {
			continue
		}
		was, _ := d.was(a.Name)
		if revision := d.Previous.RevisionOf(was); revision != d.Revision {
			d.Spec.Clusters[i].Revision = revision
		}
	}
}

// leaving shares out the overlap, first to replicas that are known to serve.
// What they leave of it is open to every member, since any of those that have
// not reported may be the one that serves.
func (d *decider) leaving(names []string, previous map[string]v1alpha1.Assignment) map[string]int32 {
	surplus := func(name string) int32 {
		return max(0, min(previous[name].Running(), d.Demand.Replicas)-d.Plan.Shares[name])
	}
	overlap, leaving := d.overlap(previous), map[string]int32{}
	for _, name := range names {
		if !d.pinned(name) {
			serving := max(0, d.Members[d.index(name)].Ready-d.Plan.Shares[name])
			leaving[name] = int32(min(int64(min(surplus(name), serving)), overlap))
			overlap -= int64(leaving[name])
		}
	}
	for _, name := range names {
		if d.pinned(name) {
			leaving[name] = surplus(name)
		} else {
			leaving[name] = int32(min(int64(surplus(name)), int64(leaving[name])+overlap))
		}
	}
	return leaving
}

// pinned reports whether a member's copy is to stay as it is: because failback
// will want it, or because the member is silent and the matter is better
// decided on what is known when it returns. A cordon may last, so no copy waits behind one.
func (d *decider) pinned(name string) bool {
	return d.fleet[d.index(name)].Health != placement.Healthy || d.displaced(name) && !d.cordoned(name)
}

// overlap is how many replicas may run on top of the shares.
func (d *decider) overlap(previous map[string]v1alpha1.Assignment) int64 {
	if d.Demand.FollowsOnly {
		return 0 // Its users have made before they broke.
	}
	duplicate := d.Demand.Rules.PlacementStrategy == v1alpha1.Duplicate
	gathering := !duplicate && d.Demand.Current.Total() > int64(d.Previous.Replicas) // It was duplicated until now.
	var moving, ready, unready int64
	for name, was := range previous {
		share, m := d.Plan.Shares[name], d.Members[d.index(name)]
		moving += int64(max(0, share-was.Replicas))
		if !d.pinned(name) {
			moving += int64(was.Leaving)
		}
		if duplicate && share == 0 || gathering {
			moving += int64(max(0, was.Replicas-share))
		}
		serving := min(share, m.Ready, was.Running())
		ready += int64(serving)
		// One silent duplicate among several must not hold up the removal of another.
		if !duplicate || m.Health == placement.Healthy {
			unready += int64(share - serving)
		}
	}
	if duplicate {
		unready = max(unready, int64(d.Demand.Replicas)-ready)
	}
	return min(moving, unready)
}

// recordMove names the reason when replicas go from one cluster to another.
func (d *decider) recordMove(returned, replan bool) {
	var from, to []string
	var lost, evicted, vacated bool
	for _, v := range d.Plan.Verdicts {
		switch was, is := d.Demand.Current[v.Cluster], d.Plan.Shares[v.Cluster]; {
		case is > was:
			to = append(to, fmt.Sprintf("%s (%d to %d)", v.Cluster, was, is))
		case is < was:
			from = append(from, fmt.Sprintf("%s (%d to %d)", v.Cluster, was, is))
			lost = lost || v.Evicting && v.Reason == placement.Unhealthy
			evicted = evicted || v.Evicting
			vacated = vacated || is == 0 && v.Evicting && d.Demand.Replicas > 0
		}
	}
	if scaledDown := d.Demand.Replicas < d.Previous.Replicas; len(from) == 0 || scaledDown && len(to) == 0 && !vacated {
		return
	}

	var reason string
	switch {
	case returned:
		reason = v1alpha1.ReasonFailedBack
	case lost:
		reason = v1alpha1.ReasonFailedOver
	case evicted && !replan:
		reason = v1alpha1.ReasonEvicted
	case d.Demand.Resized && !replan:
		reason = v1alpha1.ReasonRequirementsChanged
	case d.Plan.Respread && !replan:
		reason = v1alpha1.ReasonRespread
	}
	message := "replicas moved from " + strings.Join(from, ", ")
	if len(to) > 0 {
		message += " to " + strings.Join(to, ", ")
	}
	d.Moved = true
	d.Spec.LastMove = &v1alpha1.Move{
		Reason:  cmp.Or(reason, v1alpha1.ReasonPlacementChanged),
		Message: message,
		Time:    metav1.NewTime(d.Now).Rfc3339Copy(),
	}
}
