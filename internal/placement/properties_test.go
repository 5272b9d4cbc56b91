package placement

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// scene is a random fleet and demand, and the plan for them.
type scene struct {
	*rapid.T
	fleet  []Cluster
	demand Demand
	plan   Plan
}

func sometimes(t *rapid.T, label string) bool { return rapid.IntRange(0, 4).Draw(t, label) == 3 }

func drawFleet(t *rapid.T) (fleet []Cluster) {
	for i := range rapid.IntRange(1, 6).Draw(t, "clusters") {
		c := cluster(string(rune('a'+i)),
			in(rapid.SampledFrom([]string{"west", "east", "north"}).Draw(t, "region")),
			fits(rapid.Int32Range(0, 12).Draw(t, "fits")),
			used(rapid.SampledFrom([]float64{0, .3, .6}).Draw(t, "utilization")))
		c.Room.Comfortable -= rapid.Int32Range(0, c.Room.Fits).Draw(t, "past headroom")
		if sometimes(t, "priced") {
			costs(float64(rapid.IntRange(0, 3).Draw(t, "price")))(&c)
		}
		if !sometimes(t, "unlabelled") {
			label("env", "prod")(&c)
		}
		if sometimes(t, "troubled") {
			rapid.SampledFrom([]trait{silent, lost, cordoned, drained}).Draw(t, "trouble")(&c)
		}
		fleet = append(fleet, c)
	}
	return fleet
}

func drawRules(t *rapid.T) *Rules {
	strategies := []v1alpha1.PlacementStrategy{v1alpha1.Spread, v1alpha1.BinPack, v1alpha1.Weighted, v1alpha1.Duplicate}
	p := v1alpha1.Placement{PlacementStrategy: rapid.SampledFrom(strategies).Draw(t, "strategy")}
	if p.PlacementStrategy == v1alpha1.Weighted {
		p.Weights = []v1alpha1.Weight{weight(rapid.Int32Range(1, 5).Draw(t, "weight"), "a", "c"), weight(2, "b")}
	}
	if p.PlacementStrategy == v1alpha1.Spread {
		p.SpreadClusters = new(rapid.Int32Range(1, 3).Draw(t, "spreadClusters"))
	}
	if rapid.Bool().Draw(t, "bounded") {
		p.MaxClusters = new(rapid.Int32Range(1, 3).Draw(t, "maxClusters"))
	}
	if sometimes(t, "regions") {
		p.RegionPreference = []string{"east", "west"}
	}
	if sometimes(t, "names") {
		p.ClusterNames = []string{"a", "b", "d", "f"}
	}
	if sometimes(t, "selector") {
		p.ClusterSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"env": "prod"}}
	}
	return compile(t, p)
}

// forAll checks a property of a plan from any earlier division, and of the plans for two further scales.
func forAll(t *testing.T, property func(s scene)) {
	rapid.Check(t, func(t *rapid.T) {
		s := scene{T: t, fleet: drawFleet(t)}
		s.demand = Demand{Key: rapid.StringMatching("[a-z]").Draw(t, "key"), Rules: drawRules(t), Current: Shares{}, Resized: sometimes(t, "resized")}
		for _, c := range s.fleet {
			if rapid.Bool().Draw(t, "holds") {
				s.demand.Current[c.Name] = rapid.Int32Range(1, 8).Draw(t, "held")
			}
		}
		if !sometimes(t, "fresh") {
			s.demand.Start = s.demand.Current
		}
		for range 3 {
			s.demand.Replicas = rapid.Int32Range(0, 30).Draw(t, "replicas")
			s.plan = Place(s.fleet, s.demand)
			t.Logf("%v and %d replicas give %v", s.demand.Current, s.demand.Replicas, s.plan.Shares)
			property(s)
			s.demand = s.fedBack()
		}
	})
}

func (s scene) fedBack() Demand {
	demand := s.demand
	demand.Current, demand.Start, demand.Resized = s.plan.Shares, s.plan.Shares, false
	return demand
}

func (s scene) divides() bool { return s.demand.Rules.PlacementStrategy != v1alpha1.Duplicate }

// welcomes restates the filter for the rules that drawRules makes.
func (s scene) welcomes(c Cluster) bool {
	p := s.demand.Rules.Placement
	return c.Health == Healthy && len(c.Taints) == 0 &&
		(p.ClusterNames == nil || slices.Contains(p.ClusterNames, c.Name)) &&
		(p.RegionPreference == nil || slices.Contains(p.RegionPreference, c.Region)) &&
		(p.ClusterSelector == nil || c.Labels["env"] != "")
}

func (s scene) holders(shares Shares) (count int) {
	for _, c := range s.fleet {
		if shares[c.Name] > 0 && c.Health != Lost {
			count++
		}
	}
	return count
}

// couldGrow reports whether the plan could have given the cluster more, room aside.
func (s scene) couldGrow(c Cluster) bool {
	return s.welcomes(c) && (s.plan.Shares[c.Name] > 0 || s.holders(s.plan.Shares) < s.demand.Rules.maxClusters)
}

func TestReplicasAreConserved(t *testing.T) {
	forAll(t, func(s scene) {
		if total := s.plan.Shares.Total() + int64(s.plan.Unplaced); s.divides() && total != int64(s.demand.Replicas) {
			s.Fatalf("%d replicas are placed or waiting", total)
		}
		held := s.demand.Current.Total()
		for _, c := range s.fleet {
			if !s.divides() && c.Health == Lost {
				held -= int64(s.demand.Current[c.Name]) // A part of a duplicate may stand in for a lost one.
			}
		}
		if s.plan.Shares.Total() < min(held, int64(s.demand.Replicas)) {
			s.Fatal("replicas were evicted without a destination")
		}
		for name, share := range s.plan.Shares {
			if share < 1 || share > s.demand.Replicas {
				s.Fatalf("%s has %d", name, share)
			}
		}
	})
}

func TestOnlyEligibleClustersWithRoomGain(t *testing.T) {
	forAll(t, func(s scene) {
		for _, c := range s.fleet {
			share := s.plan.Shares[c.Name]
			if share > s.demand.Current[c.Name] && (!s.welcomes(c) || share > c.Room.Fits) {
				s.Fatalf("%+v rose to %d", c, share)
			}
			if s.demand.Resized && !s.plan.Overfull && c.Health == Healthy && share > c.Room.Fits {
				s.Fatalf("%+v is overfull, and the plan does not say so", c)
			}
		}
	})
}

func TestMaxClustersHolds(t *testing.T) {
	forAll(t, func(s scene) {
		limit := s.demand.Rules.maxClusters
		if s.plan.Deferred {
			limit = max(limit, s.holders(s.demand.Current))
		}
		if count := s.holders(s.plan.Shares); count > limit {
			s.Fatalf("%d clusters hold a share, of %d allowed", count, limit)
		}
	})
}

func TestNothingWaitsBesideRoom(t *testing.T) {
	forAll(t, func(s scene) {
		waits := !s.divides() || s.plan.Unplaced > 0 || s.plan.Stranded > 0
		for _, c := range s.fleet {
			if waits && s.couldGrow(c) && s.plan.Shares[c.Name] < min(c.Room.Fits, s.demand.Replicas) {
				s.Fatalf("%+v has room", c)
			}
		}
	})
}

func TestHeadroomIsSpentLast(t *testing.T) {
	forAll(t, func(s scene) {
		spent := slices.ContainsFunc(s.fleet, func(c Cluster) bool {
			return s.plan.Shares[c.Name] > max(c.Room.Comfortable, s.demand.Current[c.Name])
		})
		for _, c := range s.fleet {
			if spent && s.divides() && s.couldGrow(c) && s.plan.Shares[c.Name] < c.Room.Comfortable {
				s.Fatalf("headroom was spent while %+v has room below it", c)
			}
		}
	})
}

func TestSameInputsInAnyOrderGiveTheSamePlan(t *testing.T) {
	forAll(t, func(s scene) {
		if diff := cmp.Diff(s.plan, Place(rapid.Permutation(s.fleet).Draw(s.T, "order"), s.demand)); diff != "" {
			s.Fatalf("the plans differ:\n%s", diff)
		}
	})
}

func TestAPlanIsAFixedPoint(t *testing.T) {
	forAll(t, func(s scene) {
		if s.plan.Overfull || s.plan.Deferred && s.holders(s.plan.Shares) < s.holders(s.demand.Current) {
			return // It is not carried out, or it has freed a place for the move that it skipped.
		}
		if again := Place(s.fleet, s.fedBack()); !maps.Equal(again.Shares, s.plan.Shares) {
			s.Fatalf("fed back, it gives %v", again.Shares)
		}
	})
}

func TestScalingMovesSharesOneWay(t *testing.T) {
	forAll(t, func(s scene) {
		if s.plan.Deferred || s.plan.Overfull {
			return // A move is outstanding, and another count may let it go ahead.
		}
		demand := s.fedBack()
		demand.Replicas = rapid.Int32Range(0, 30).Draw(s.T, "scale")
		scaled := Place(s.fleet, demand)
		for _, c := range s.fleet {
			if (scaled.Shares[c.Name]-s.plan.Shares[c.Name])*(demand.Replicas-s.demand.Replicas) < 0 {
				s.Fatalf("scaled to %d, it gives %v", demand.Replicas, scaled.Shares)
			}
		}
	})
}

func TestASilentClusterKeepsItsShare(t *testing.T) {
	forAll(t, func(s scene) {
		if s.plan.Deferred || s.plan.Overfull {
			return
		}
		demand, fleet := s.fedBack(), slices.Clone(s.fleet)
		demand.Replicas += rapid.Int32Range(0, 5).Draw(s.T, "growth")
		c := &fleet[rapid.IntRange(0, len(fleet)-1).Draw(s.T, "victim")]
		if !s.welcomes(*c) {
			return
		}
		silent(c)
		if after := Place(fleet, demand); after.Shares[c.Name] != s.plan.Shares[c.Name] {
			s.Fatalf("once %s is silent, it gives %v", c.Name, after.Shares)
		}
	})
}

func TestTiesSpreadEvenly(t *testing.T) {
	const clusters, workloads = 10, 5000
	var fleet []Cluster
	var names []string
	for i := range clusters {
		names = append(names, fmt.Sprintf("region-%d", i))
		fleet = append(fleet, cluster(names[i]))
	}
	for _, p := range []v1alpha1.Placement{
		{PlacementStrategy: v1alpha1.Spread},
		{PlacementStrategy: v1alpha1.BinPack},
		{PlacementStrategy: v1alpha1.Weighted, Weights: []v1alpha1.Weight{weight(1, names...)}},
		{PlacementStrategy: v1alpha1.Duplicate, MaxClusters: new(int32(1))},
	} {
		rules, totals := compile(t, p), Shares{}
		for i := range workloads {
			for name := range Place(fleet, Demand{Key: fmt.Sprintf("shop/web-%d", i), Replicas: 1, Rules: rules}).Shares {
				totals[name]++
			}
		}
		const mean = workloads / clusters
		for _, name := range names {
			if math.Abs(float64(totals[name]-mean)) > 4*math.Sqrt(mean) {
				t.Errorf("%s: %s is over four standard deviations from the mean: %v", p.PlacementStrategy, name, totals)
			}
		}
	}
}
