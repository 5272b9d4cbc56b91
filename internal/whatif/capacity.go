package whatif

import (
	"context"
	"maps"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// Capacity is the fleet's room, and what the loss of each part would do.
type Capacity struct {
	Basis `json:",inline"`

	Clusters []Part `json:"clusters"`
	Regions  []Part `json:"regions"`
	Total    Usage  `json:"total"`
	// Typical is, for each resource, the requests of the median pod among those placed that ask for it.
	Typical map[corev1.ResourceName]corev1.ResourceList `json:"typical,omitempty"`
}

// Part is a cluster or a region.
type Part struct {
	Name string `json:"name"`
	// Region is set for a cluster.
	Region string `json:"region,omitempty"`
	Usage  `json:",inline"`

	// Loss is nil if none of it is healthy.
	Loss *Survival `json:"loss,omitempty"`
}

// Usage is of the ready, uncordoned nodes of healthy clusters.
type Usage struct {
	Nodes       int                 `json:"nodes"`
	Allocatable corev1.ResourceList `json:"allocatable,omitempty"`
	// Requested is by anyone's pods.
	Requested corev1.ResourceList `json:"requested,omitempty"`
	// Stranded is, of each resource, what is free on nodes that cannot take its typical pod.
	Stranded corev1.ResourceList `json:"stranded,omitempty"`
	// Used is by anyone's containers, and Reclaimable is what the rebalancer finds spare. Both are of the clusters whose usage is known.
	Used        corev1.ResourceList `json:"used,omitempty"`
	Reclaimable corev1.ResourceList `json:"reclaimable,omitempty"`
	// HourlyCost is nil if no cluster has prices.
	HourlyCost *Cost `json:"hourlyCost,omitempty"`
}

// Cost is the price of a Usage's three figures.
type Cost struct {
	Allocatable float64 `json:"allocatable"`
	Requested   float64 `json:"requested"`
	Stranded    float64 `json:"stranded"`
}

// Measure adds up the room as it is, and plays the loss of each cluster and region.
func Measure(ctx context.Context, s *snapshot.Snapshot) (*Capacity, error) {
	before, err := settled(ctx, s)
	if err != nil {
		return nil, err
	}
	c := &Capacity{Basis: before.basis(), Clusters: []Part{}, Regions: []Part{}, Typical: typicalPods(s)}
	regions, healthy := map[string]*Usage{}, map[string][]string{}
	for _, m := range s.Members {
		part := Part{Name: m.Name, Region: m.Spec.Region}
		if regions[part.Region] == nil {
			regions[part.Region] = &Usage{}
		}
		if m.Healthy && m.Inventory != nil {
			part.Usage, healthy[part.Region] = usageOf(m, c.Typical), append(healthy[part.Region], m.Name)
			regions[part.Region].add(part.Usage)
			c.Total.add(part.Usage)
		}
		c.Clusters = append(c.Clusters, part)
	}
	for _, name := range slices.Sorted(maps.Keys(regions)) {
		c.Regions = append(c.Regions, Part{Name: name, Usage: *regions[name]})
	}
	if priced := func(p Part) bool { return p.HourlyCost != nil }; slices.ContainsFunc(c.Clusters, priced) &&
		slices.ContainsFunc(c.Clusters, func(p Part) bool { return p.Nodes > 0 && !priced(p) }) {
		c.Notes = append(c.Notes, "the sums of cost leave out the clusters that have no prices")
	}
	if len(c.Total.Used) > 0 && slices.ContainsFunc(c.Clusters, func(p Part) bool { return p.Nodes > 0 && len(p.Used) == 0 }) {
		c.Notes = append(c.Notes, "the sums of usage leave out the clusters where it is not known")
	}

	var losses []loss
	alone := map[string]*Survival{}
	play := func(lost ...string) *Survival {
		if len(lost) == 1 && alone[lost[0]] != nil {
			return alone[lost[0]]
		}
		losses = append(losses, loss{lost, &Survival{}})
		return losses[len(losses)-1].survival
	}
	for i, p := range c.Clusters {
		if slices.Contains(healthy[p.Region], p.Name) {
			alone[p.Name] = play(p.Name)
			c.Clusters[i].Loss = alone[p.Name]
		}
	}
	for i, p := range c.Regions {
		if len(healthy[p.Name]) > 0 {
			c.Regions[i].Loss = play(healthy[p.Name]...)
		}
	}
	return c, atRest(before).survive(ctx, losses)
}

// loss is an outage, and where to put its result.
type loss struct {
	members  []string
	survival *Survival
}

// survive plays some losses on every core.
func (r *rest) survive(ctx context.Context, losses []loss) error {
	queue := make(chan loss, len(losses))
	for _, l := range slices.Backward(losses) { // The regions take longest.
		queue <- l
	}
	close(queue)
	playing, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), len(losses)) {
		playing.Go(func() error {
			p := &replay{before: r}
			for l := range queue {
				result, err := p.lose(ctx, l.members)
				if err != nil {
					return err
				}
				*l.survival = result.Survival
			}
			return nil
		})
	}
	return playing.Wait()
}

func typicalPods(s *snapshot.Snapshot) map[corev1.ResourceName]corev1.ResourceList {
	asking := map[corev1.ResourceName][]v1alpha1.Component{}
	for _, b := range s.Bindings {
		for _, a := range b.Spec.Clusters {
			for _, pods := range b.Spec.ReplicaIn(a) {
				pods.Replicas = int32(min(math.MaxInt32, int64(pods.Replicas)*int64(a.Replicas)))
				for name, q := range pods.Requirements.Requests {
					if q.Sign() > 0 && pods.Replicas > 0 && b.Spec.Finished == nil {
						asking[name] = append(asking[name], pods)
					}
				}
			}
		}
	}
	typical := map[corev1.ResourceName]corev1.ResourceList{}
	for name, all := range asking {
		slices.SortStableFunc(all, func(a, b v1alpha1.Component) int {
			return new(a.Requirements.Requests[name]).Cmp(b.Requirements.Requests[name])
		})
		var count, passed int64
		for _, pods := range all {
			count += int64(pods.Replicas)
		}
		for _, pods := range all {
			if passed += int64(pods.Replicas); 2*passed >= count {
				typical[name] = pods.Requirements.Requests
				break
			}
		}
	}
	return typical
}

func usageOf(m snapshot.Member, typical map[corev1.ResourceName]corev1.ResourceList) Usage {
	slot := corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(1, resource.DecimalSI)}
	taken := map[string]corev1.ResourceList{}
	for _, group := range m.Inventory.PodGroups {
		for _, pod := range group.Pods {
			taken[pod.Node] = plus(plus(taken[pod.Node], group.Requests, 1), slot, 1)
		}
	}
	var u Usage
	for _, n := range m.Inventory.Nodes {
		if n.NotReady || n.Cordoned {
			continue
		}
		free, stranded := plus(plus(nil, n.Allocatable, 1), taken[n.Name], -1), corev1.ResourceList{}
		for name, left := range free {
			if pod := typical[name]; pod != nil && left.Sign() > 0 && (!covers(free, pod) || !covers(free, slot)) {
				stranded[name] = left
			}
		}
		u.add(Usage{Nodes: 1, Allocatable: n.Allocatable, Requested: taken[n.Name], Stranded: stranded})
	}
	if report := m.Rebalancing; report != nil && len(report.Used) > 0 {
		u.Used, u.Reclaimable = report.Used, report.Reclaimable().List()
	}
	if cost := m.Spec.Cost; cost != nil {
		price := func(list corev1.ResourceList) float64 {
			list = maps.Clone(list)
			delete(list, corev1.ResourcePods)
			return rounded(*capacity.NewShape(v1alpha1.Requirements{Requests: list}).Price(cost))
		}
		u.HourlyCost = &Cost{price(u.Allocatable), price(u.Requested), price(u.Stranded)}
	}
	return u
}

func covers(free, requests corev1.ResourceList) bool {
	for name, q := range requests {
		if q.Cmp(free[name]) > 0 {
			return false
		}
	}
	return true
}

func (u *Usage) add(more Usage) {
	u.Nodes += more.Nodes
	u.Allocatable, u.Requested, u.Stranded = plus(u.Allocatable, more.Allocatable, 1), plus(u.Requested, more.Requested, 1), plus(u.Stranded, more.Stranded, 1)
	if len(more.Used) > 0 {
		u.Used, u.Reclaimable = plus(u.Used, more.Used, 1), plus(u.Reclaimable, more.Reclaimable, 1)
	}
	if c := more.HourlyCost; c != nil {
		if u.HourlyCost == nil {
			u.HourlyCost = &Cost{}
		}
		sum := u.HourlyCost
		*sum = Cost{rounded(sum.Allocatable + c.Allocatable), rounded(sum.Requested + c.Requested), rounded(sum.Stranded + c.Stranded)}
	}
}

// rounded keeps the noise of binary fractions out of JSON.
func rounded(value float64) float64 { return math.Round(value*1e6) / 1e6 }
