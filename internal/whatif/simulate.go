package whatif

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// Outage names what is lost at once.
type Outage struct{ Clusters, Regions []string }

// Simulation is what an outage would do to the workloads that run pods. Its changes' shares are those in healthy clusters.
type Simulation struct {
	Basis `json:",inline"`

	Lost     []string `json:"lost"`
	Survival Survival `json:"survival"`
	Changes  []Change `json:"changes"`
}

// Survival sums up an outage.
type Survival struct {
	// Survives is set when every replica that may move finds a place, those that are preempted too.
	Survives bool `json:"survives"`
	// MissingReplicas find none, and Missing is what they request.
	MissingReplicas int64               `json:"missingReplicas"`
	Missing         corev1.ResourceList `json:"missing,omitempty"`
	// PinnedReplicas may not move or be delivered, and are down with their cluster.
	PinnedReplicas    int64 `json:"pinnedReplicas"`
	PreemptedReplicas int64 `json:"preemptedReplicas"`
}

// Simulate plays an outage that lasts.
func Simulate(ctx context.Context, s *snapshot.Snapshot, outage Outage) (*Simulation, error) {
	lost, err := outage.members(s)
	if err != nil {
		return nil, err
	}
	before, err := settled(ctx, s)
	if err != nil {
		return nil, err
	}
	result, err := (&replay{before: atRest(before)}).lose(ctx, lost)
	if err != nil {
		return nil, err
	}
	result.Basis = before.basis()
	for _, name := range lost {
		if !before.fleet.healthy(name) {
			result.Notes = append(result.Notes, name+" is unhealthy already, so losing it changes nothing")
		}
	}
	return result, nil
}

func (o Outage) members(s *snapshot.Snapshot) ([]string, error) {
	names, regions, lost := sets.New[string](), sets.New[string](), sets.New(o.Clusters...)
	for _, m := range s.Members {
		names.Insert(m.Name)
		if regions.Insert(m.Spec.Region); slices.Contains(o.Regions, m.Spec.Region) {
			lost.Insert(m.Name)
		}
	}
	check := func(what string, asked []string, known sets.Set[string]) error {
		if unknown := sets.List(sets.New(asked...).Difference(known)); len(unknown) > 0 {
			return fmt.Errorf("the fleet has no %s %q: it has %s", what, unknown[0], cmp.Or(strings.Join(sets.List(known), ", "), "none"))
		}
		return nil
	}
	return sets.List(lost), cmp.Or(check("cluster", o.Clusters, names), check("region", o.Regions, regions))
}

// lose says what an outage would do.
func (p *replay) lose(ctx context.Context, lost []string) (*Simulation, error) {
	workloads, err := p.play(ctx, lost)
	if err != nil {
		return nil, err
	}
	w, after := p.before.world, p.after
	result := &Simulation{Lost: lost, Changes: []Change{}}
	for _, k := range workloads {
		c := compare(k, w, after, w.deliveredShares)
		if maps.Equal(c.Before, c.After) && len(c.Effects) == 0 {
			continue
		}
		undelivered := max(0, after.shortfall(k, c.After)-w.missing(k)) - c.Missing
		if c.Missing > 0 || undelivered == 0 {
			after.explainLoss(k, &c)
		}
		result.Survival.count(c, after.spec(k))
		if undelivered > 0 {
			c.withhold(undelivered)
			result.Survival.PinnedReplicas += int64(undelivered)
		}
		result.Changes = append(result.Changes, c)
	}
	result.Survival.Survives = result.Survival.MissingReplicas == 0
	sortChanges(result.Changes)
	return result, nil
}

// deliveredShares returns the healthy shares of a later world. Where delivery is suspended, they cannot have grown.
func (w *world) deliveredShares(later *world, k key) placement.Shares {
	had, shares := w.shares(k), later.healthyShares(k)
	for cluster, share := range shares {
		if later.spec(k).Suspended.Covers(cluster) {
			shares[cluster] = min(share, had[cluster])
		}
	}
	maps.DeleteFunc(shares, func(_ string, share int32) bool { return share == 0 })
	return shares
}

// withhold pins some replicas that have a new cluster, but are not sent to it.
func (c *Change) withhold(replicas int32) {
	if c.Missing == 0 {
		c.Reason, c.Message = string(v1alpha1.CopySuspended), "delivery is suspended where its replicas would go"
	}
	if c.Missing += replicas; !grows(c.Before, c.After) {
		c.Delay = nil
	}
	c.add(Pinned, !c.Has(Pinned))
}

func (w *world) explainLoss(k key, c *Change) {
	if c.Missing == 0 {
		c.add(Placed, len(c.Effects) == 0 && grows(c.Before, c.After))
		c.add(LosesCopy, len(c.Effects) == 0)
		return
	}
	d, wait := w.demands[k], w.verdicts[k].wait
	c.Reason, c.Message = wait.Reason, wait.Message
	switch {
	case c.Has(Preempted):
		c.add(Waiting, true)
		return
	case d == nil:
		c.Reason, c.Message = string(Released), "no policy selects it"
	case d.Invalid != nil, d.Suspend.Scheduling:
		c.Reason, c.Message = cmp.Or(c.Reason, v1alpha1.ReasonSchedulingSuspended), cmp.Or(c.Message, "scheduling is suspended")
	case d.Anchored:
		c.Reason, c.Message = v1alpha1.ReasonStateful, "what is stateful moves only if its policy sets failover.enabled"
	case d.Rules.Failover != nil && d.Rules.Failover.Enabled != nil && !*d.Rules.Failover.Enabled:
		c.Reason, c.Message = "FailoverDisabled", "failover.enabled is false"
	default:
		c.Reason, c.Message = cmp.Or(c.Reason, v1alpha1.ReasonNoAvailableCluster), cmp.Or(c.Message, "no healthy cluster has a copy")
		c.add(Waiting, true)
		return
	}
	c.add(Pinned, true)
}

func (s *Survival) count(c Change, spec *v1alpha1.ResourceBindingSpec) {
	for _, p := range c.Preemptions {
		s.PreemptedReplicas += int64(p.Replicas)
	}
	if c.Has(Pinned) {
		s.PinnedReplicas += int64(c.Missing)
	} else if c.Missing > 0 {
		s.MissingReplicas += int64(c.Missing)
		for _, component := range spec.ReplicaIn(v1alpha1.Assignment{}) {
			s.Missing = plus(s.Missing, component.Requirements.Requests, int64(c.Missing)*int64(component.Replicas))
		}
	}
}

// plus adds a multiple of some resources to a sum, which may be nil.
func plus(sum, each corev1.ResourceList, times int64) corev1.ResourceList {
	if sum == nil {
		sum = corev1.ResourceList{}
	}
	for name, q := range each {
		q = q.DeepCopy()
		q.Mul(times)
		q.Add(sum[name])
		sum[name] = q
	}
	return sum
}
