package placement

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// forAllBound checks a property through a history of scales and troubles, under
// spread constraints, allOrNothing, caps and allowances. It begins with nothing placed.
func forAllBound(t *testing.T, property func(s scene)) {
	rapid.Check(t, func(t *rapid.T) {
		s := scene{T: t, fleet: drawFleet(t), demand: Demand{Key: "k", Rules: drawBoundRules(t)}}
		if sometimes(t, "quota") || sometimes(t, "budget") {
			s.demand.Allowances = allowances(rapid.Int64Range(0, 20).Draw(t, "quota"), rapid.Int64Range(0, 40).Draw(t, "budget"))
		}
		for i := range s.fleet {
			label(zone, rapid.SampledFrom([]string{"1", "2", "3", "4"}).Draw(t, "zone"))(&s.fleet[i])
			charges(1, rapid.SampledFrom([]int64{1, 2, 0, 3, math.MaxInt64}).Draw(t, "charge"))(&s.fleet[i])
		}
		for range 4 {
			if s.demand.Replicas == 0 || rapid.Bool().Draw(t, "scale") {
				s.demand.Replicas = rapid.Int32Range(0, 20).Draw(t, "replicas")
			}
			s.plan = Place(s.fleet, s.demand)
			t.Logf("%v and %d replicas give %v, %d unplaced, %d stranded, unmet %q", s.demand.Current, s.demand.Replicas, s.plan.Shares, s.plan.Unplaced, s.plan.Stranded, s.plan.Unmet)
			property(s)
			s.demand, s.fleet = s.fedBack(), slices.Clone(s.fleet)
			well := func(c *Cluster) { c.Health, c.Taints, c.Cap, c.Room = Healthy, nil, nil, Room{Fits: 9, Comfortable: 9} }
			events := []trait{well, lost, drained, silent, cordoned, capped(1), capped(0)}
			events[rapid.IntRange(0, len(events)-1).Draw(t, "event")](&s.fleet[rapid.IntRange(0, len(s.fleet)-1).Draw(t, "cluster")])
			if len(s.demand.Allowances) > 0 && sometimes(t, "lowered") {
				s.demand.Allowances = allowances(0, 0)
			}
		}
	})
}

func drawBoundRules(t *rapid.T) *Rules {
	p := drawRules(t).Placement
	p.AllOrNothing = sometimes(t, "allOrNothing")
	skewed := p.PlacementStrategy == v1alpha1.Duplicate
	for _, key := range []string{region, zone} {
		if !rapid.Bool().Draw(t, key) {
			continue
		}
		least, most, skew := rapid.Int32Range(0, 3).Draw(t, "minGroups"), rapid.Int32Range(0, 3).Draw(t, "maxGroups"), int32(0)
		if most > 0 {
			least = min(least, most)
		}
		if p.MaxClusters != nil {
			least = min(least, *p.MaxClusters)
		}
		if !skewed {
			skew = rapid.Int32Range(0, 2).Draw(t, "maxSkew")
		}
		p.SpreadConstraints, skewed = append(p.SpreadConstraints, over(key, least, most, skew)), skewed || skew > 0
	}
	return compile(t, p)
}

// groups sums the shares of some clusters by a label.
func (s scene) groups(shares Shares, key string, counts func(Cluster) bool) map[string]int32 {
	sums := map[string]int32{}
	for _, c := range s.fleet {
		if shares[c.Name] > 0 && counts(c) {
			sums[c.Labels[key]] += shares[c.Name]
		}
	}
	return sums
}

func anyCluster(Cluster) bool { return true }
func notLost(c Cluster) bool  { return c.Health != Lost }
func (s scene) complete() bool {
	return s.plan.Unplaced == 0 && s.plan.Stranded == 0 && !s.plan.Deferred
}

func (s scene) cost(shares Shares, allowance int) *big.Int {
	sum := new(big.Int)
	for _, c := range s.fleet {
		sum.Add(sum, new(big.Int).Mul(big.NewInt(c.Charge[allowance]), big.NewInt(int64(shares[c.Name]))))
	}
	return sum
}

func TestBoundsLoseNoReplicaAndGiveNoneWithoutRoom(t *testing.T) {
	forAllBound(t, func(s scene) {
		total := s.plan.Shares.Total()
		if s.divides() && (total+int64(s.plan.Unplaced) != int64(s.demand.Replicas) || total < min(s.demand.Current.Total(), int64(s.demand.Replicas))) {
			s.Fatalf("%d replicas are placed", total)
		}
		for _, c := range s.fleet {
			share := s.plan.Shares[c.Name]
			if share > s.demand.Current[c.Name] && (!s.welcomes(c) || share > c.Room.Fits || c.Cap != nil && share > *c.Cap) {
				s.Fatalf("%+v rose to %d", c, share)
			}
			if c.Cap != nil && share > *c.Cap && s.complete() && c.Health != Lost {
				s.Fatalf("%s is beyond its cap, and the plan does not say so", c.Name)
			}
		}
	})
}

func TestNoPlanTakesMoreThanIsAllowedOrWasTaken(t *testing.T) {
	forAllBound(t, func(s scene) {
		unbound := s.demand
		unbound.Allowances = nil
		free, affordable := Place(s.fleet, unbound), true
		for i, allowance := range s.demand.Allowances {
			exceeds := func(shares Shares) bool {
				cost := s.cost(shares, i)
				return cost.Cmp(big.NewInt(allowance.Amount)) > 0 && cost.Cmp(s.cost(s.demand.Current, i)) > 0
			}
			if exceeds(s.plan.Shares) {
				s.Fatalf("it takes too much of %s", allowance.Name)
			}
			affordable = affordable && !exceeds(free.Shares)
		}
		if affordable && !s.demand.Rules.AllOrNothing && !s.demand.Rules.Bounded() && !maps.Equal(free.Shares, s.plan.Shares) {
			s.Fatalf("%v was affordable", free.Shares)
		}
		if affordable && free.Unplaced+free.Stranded == 0 && !free.Deferred && !s.complete() {
			s.Fatalf("%v was affordable and complete", free.Shares)
		}
	})
}

func TestSpreadConstraintsHoldOrAreNamed(t *testing.T) {
	forAllBound(t, func(s scene) {
		if limit := max(s.demand.Rules.maxClusters, s.holders(s.demand.Current)); s.holders(s.plan.Shares) > limit {
			s.Fatal("maxClusters is exceeded")
		}
		for _, k := range s.demand.Rules.constraints {
			live := s.groups(s.plan.Shares, k.key, notLost)
			if len(live) > k.maxGroups && (!s.plan.Deferred || len(live) > len(s.groups(s.demand.Current, k.key, notLost))) {
				s.Fatalf("%s is exceeded", k.tooMany)
			}
			all, wanted := s.groups(s.plan.Shares, k.key, anyCluster), min(k.minGroups, int(s.demand.Replicas))
			if len(all) < wanted && s.plan.Unmet == "" && s.complete() {
				s.Fatalf("%s is broken in silence", k.tooFew)
			}
			if len(s.demand.Current) == 0 && s.divides() && wanted-len(all) > int(s.plan.Unplaced) {
				s.Fatalf("too few replicas wait for %s", k.tooFew)
			}
			if k.maxSkew > 0 && (len(s.demand.Current) == 0 || s.plan.Unmet == "" && s.complete()) && s.skew(k) > k.maxSkew {
				s.Fatalf("%s is broken", k.tooUneven)
			}
		}
	})
}

// skew compares the groups that could grow. Under a bound, only those that hold a share are sure to count.
func (s scene) skew(k constraint) int64 {
	sums, counts := s.groups(s.plan.Shares, k.key, notLost), []int32(nil)
	for _, c := range s.fleet {
		if s.welcomes(c) && (!s.demand.Rules.Bounded() || s.plan.Shares[c.Name] > 0) {
			counts = append(counts, sums[c.Labels[k.key]])
		}
	}
	if counts == nil {
		return 0
	}
	return int64(slices.Max(counts) - slices.Min(counts))
}

func TestAllOrNothingPlacesNoPart(t *testing.T) {
	forAllBound(t, func(s scene) {
		if !s.demand.Rules.AllOrNothing {
			return
		}
		if total := s.plan.Shares.Total(); s.divides() && s.plan.Unplaced > 0 && total != s.demand.Current.Total() {
			s.Fatalf("%d are placed", total)
		}
		for name, share := range s.plan.Shares {
			if share > s.demand.Current[name] && (s.divides() && s.plan.Stranded > 0 || !s.divides() && share < s.demand.Replicas) {
				s.Fatalf("%s took a part", name)
			}
		}
	})
}

func TestBoundPlansComeToRest(t *testing.T) {
	forAllBound(t, func(s scene) {
		if diff := cmp.Diff(s.plan, Place(rapid.Permutation(s.fleet).Draw(s.T, "order"), s.demand)); diff != "" {
			s.Fatalf("the order of the fleet matters:\n%s", diff)
		}
		for round := 0; ; round++ {
			again := Place(s.fleet, s.fedBack())
			if maps.Equal(again.Shares, s.plan.Shares) {
				return
			}
			// What has been left waiting may get on once the first step is taken.
			if s.complete() && s.plan.Unmet == "" && s.plan.OverQuota == "" || round == 3 {
				s.Fatalf("fed back, %v gives %v", s.plan.Shares, again.Shares)
			}
			s.plan = again
		}
	})
}

func TestScalingUnderOneConstraintMovesSharesOneWay(t *testing.T) {
	forAllBound(t, func(s scene) {
		troubled := slices.ContainsFunc(s.fleet, func(c Cluster) bool { return !s.welcomes(c) && s.plan.Shares[c.Name] > 0 })
		if !s.complete() || s.plan.Unmet != "" || len(s.demand.Rules.constraints) > 1 || troubled {
			return
		}
		demand := s.fedBack()
		demand.Replicas = rapid.Int32Range(0, 20).Draw(s.T, "scale to")
		scaled := Place(s.fleet, demand)
		if scaled.Respread && s.holders(s.plan.Shares) == s.demand.Rules.maxClusters {
			return // A group that had no place needs one now.
		}
		for _, c := range s.fleet {
			if s.divides() && (scaled.Shares[c.Name]-s.plan.Shares[c.Name])*(demand.Replicas-s.demand.Replicas) < 0 {
				s.Fatalf("scaled to %d, it gives %v", demand.Replicas, scaled.Shares)
			}
		}
	})
}
