package placement

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// arena is a model of nodes with two resources, and of a demand that wants room on them.
// The columns are CPU, memory, a host port and quota.
type arena struct {
	rules    v1alpha1.Placement
	replicas int32
	pods     int32 // in a replica
	request  []int64
	// free is by node. A node's first letter is its cluster.
	free    map[string][]int64
	victims []*Victim
	names   map[*Victim]string
	// ports are victims that close their nodes to the demand, whatever is free there.
	ports []*Victim
	// quota, if set, is the CPU that the demand may have in each cluster, with what its neighbours free there.
	quota      *int64
	neighbours []*Victim
	// opaque keeps from the search that the pods are alike.
	opaque bool
	// asked counts the calls of the estimator.
	asked int
}

func newArena(replicas int32, cpu int64, nodes ...string) *arena {
	a := &arena{replicas: replicas, pods: 1, request: []int64{cpu, 0, 0, 0}, free: map[string][]int64{}, names: map[*Victim]string{}}
	for _, node := range nodes {
		a.free[node] = []int64{0, 0}
	}
	return a
}

// add makes a victim that has a replica on each of some nodes of one cluster.
func (a *arena) add(name string, priority int32, cpu int64, nodes ...string) *Victim {
	v := &Victim{Priority: priority, Replicas: int32(len(nodes)), Disrupts: int32(len(nodes)), Frees: map[string][]int64{}}
	for _, node := range nodes {
		v.Frees[node] = []int64{cpu, 0, 0, 0}
	}
	a.victims, a.names[v] = append(a.victims, v), name
	return v
}

func clusterOf(v *Victim) string {
	for node := range v.Frees {
		if node != Anywhere {
			return node[:1]
		}
	}
	return ""
}

func (a *arena) clusters() (names []string) {
	for node := range a.free {
		if !slices.Contains(names, node[:1]) {
			names = append(names, node[:1])
		}
	}
	slices.Sort(names)
	return names
}

func (a *arena) fit(cluster string, without []*Victim) Fit {
	a.asked++
	fit, freed := Fit{Next: a.request, Lacks: map[string][]int64{}, Alike: !a.opaque}, map[string][]*Victim{}
	for _, v := range without {
		for node := range v.Frees {
			freed[node] = append(freed[node], v)
		}
	}
	placed := map[string]int64{}
	for node, free := range a.free {
		if node[:1] != cluster {
			continue
		}
		lack, here := remainder([]int64{-free[0], -free[1], 0, 0}, node, freed[node]), int64(math.MaxInt32)
		for column, request := range a.request {
			if request > 0 {
				here = min(here, -lack[column]/request)
			}
		}
		if slices.ContainsFunc(a.ports, func(v *Victim) bool { return v.Frees[node] != nil && !slices.Contains(without, v) }) {
			here = 0
		}
		for column, request := range a.request {
			lack[column] += (here + 1) * request
		}
		fit.Pods, fit.Lacks[node], placed[node] = fit.Pods+int32(here), lack, here
	}
	if a.quota != nil {
		left := *a.quota
		for _, v := range without {
			if clusterOf(v) == cluster && slices.Contains(a.neighbours, v) {
				left += v.Frees[Anywhere][3]
			}
		}
		// The pods that the quota keeps out leave their room on the nodes.
		kept := max(0, int64(fit.Pods)-left/a.request[0])
		fit.Pods, fit.Next = fit.Pods-int32(kept), []int64{a.request[0], a.request[1], 0, a.request[0]}
		for _, node := range slices.Sorted(maps.Keys(fit.Lacks)) {
			back := min(kept, placed[node])
			fit.Lacks[node], kept = shifted(fit.Lacks[node], a.request, -back), kept-back
			fit.Lacks[node][3] = int64(fit.Pods+1)*a.request[0] - left
		}
	}
	if fit.Pods >= a.replicas*a.pods {
		return Fit{Pods: a.replicas * a.pods}
	}
	return fit
}

func (a *arena) trial(t interface{ Fatal(...any) }) Trial {
	rules := compile(t, a.rules)
	return func(room Shares) (Shares, bool) {
		var fleet []Cluster
		for name, n := range room {
			fleet = append(fleet, cluster(name, fits(n)))
		}
		plan := Place(fleet, Demand{Replicas: a.replicas, Rules: rules})
		return plan.Shares, plan.Unplaced == 0
	}
}

func (a *arena) roomWithout(victims []*Victim) Shares {
	room := Shares{}
	for _, name := range a.clusters() {
		room[name] = a.fit(name, victims).Pods / a.pods
	}
	return room
}

func (a *arena) sites() (sites []Site) {
	for _, name := range a.clusters() {
		sites = append(sites, Site{
			Cluster: name, PodsPerReplica: a.pods,
			Victims: slices.DeleteFunc(slices.Clone(a.victims), func(v *Victim) bool { return clusterOf(v) != name }),
			Fit:     func(without []*Victim) Fit { return a.fit(name, without) },
		})
	}
	return sites
}

func (a *arena) preempt(try Trial) (p Preemption, victims []*Victim, found bool) {
	p, found = Preempt(a.sites(), int64(a.replicas), try)
	return p, slices.Concat(slices.Collect(maps.Values(p.Victims))...), found
}

func (a *arena) list(victims []*Victim) string {
	var names []string
	for _, v := range victims {
		names = append(names, a.names[v])
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestPreempt(t *testing.T) {
	const impossible = "impossible"
	budgeted := func(allowed int32, victims ...*Victim) {
		budgets := []*Budget{{Allowed: allowed}}
		for _, v := range victims {
			v.Budgets = budgets
		}
	}
	for name, e := range map[string]struct {
		replicas int32
		setup    func(a *arena)
		want     string
	}{
		"room that is free needs nobody": {1, func(a *arena) { a.free["a1"][0] = 4; a.add("x", 0, 4, "a2") }, ""},
		"room on two nodes is no room":   {1, func(a *arena) { a.add("x", 0, 3, "a1"); a.add("y", 0, 3, "a2") }, impossible},
		"half of what is wanted is none": {2, func(a *arena) { a.add("x", 0, 4, "a1") }, impossible},
		"equals go in the site's order":  {1, func(a *arena) { a.add("x", 0, 4, "a2"); a.add("y", 0, 4, "a1") }, "x"},
		"one large before two small": {1, func(a *arena) {
			a.add("x", 0, 2, "a1")
			a.add("y", 0, 2, "a1")
			a.add("z", 0, 4, "b1")
		}, "z"},
		"two low before one high": {1, func(a *arena) {
			a.add("x", -5, 2, "a1")
			a.add("y", -5, 2, "a1")
			a.add("z", 0, 4, "b1")
		}, "x y"},
		"the low make up what one high leaves": {1, func(a *arena) {
			a.add("w", 9, 2, "a1")
			a.add("x", 9, 2, "a1")
			a.add("y", 0, 1, "a1")
			a.add("z", 0, 1, "a1")
		}, "w y z"},
		"a high one that must go spares the low": {2, func(a *arena) { a.add("x", 0, 4, "a1"); a.add("y", 9, 8, "b1") }, "y"},
		"one that makes room for several": {3, func(a *arena) {
			a.add("x", 0, 4, "a1")
			a.add("y", 0, 4, "a1")
			a.add("z", 0, 12, "a1")
		}, "z"},
		"a bargain that leaves a dear rest is passed over": {4, func(a *arena) {
			a.add("v", 0, 12, "a1")
			a.add("w", 0, 16, "a2").Replicas = 2
			a.add("x", 0, 4, "b1").Replicas = 2
		}, "w"},
		"what goes together counts in full": {1, func(a *arena) {
			a.add("x", 0, 4, "a1", "a2").Replicas = 3
			a.add("y", 0, 2, "b1")
			a.add("z", 0, 2, "b1")
		}, "y z"},
		"a spent budget sends it higher": {1, func(a *arena) { budgeted(0, a.add("x", 0, 4, "a1")); a.add("y", 9, 4, "a2") }, "y"},
		"a budget spans clusters":        {2, func(a *arena) { budgeted(1, a.add("x", 0, 4, "a1"), a.add("y", 0, 4, "b1")) }, impossible},
		"what is not ready costs no budget": {1, func(a *arena) {
			v := a.add("x", 0, 4, "a1")
			budgeted(0, v)
			v.Disrupts = 0
		}, "x"},
		"the holder of a host port": {1, func(a *arena) {
			a.free["a1"][0] = 4
			a.add("x", 0, 1, "a1")
			a.ports = append(a.ports, a.add("y", 0, 1, "a1"))
			a.add("z", 0, 4, "a2").Replicas = 2
		}, "y"},
		"a whole object needs one cluster": {1, func(a *arena) {
			a.pods = 2
			a.add("x", 0, 4, "b1")
			a.add("y", 5, 4, "a1")
			a.add("z", 5, 4, "a2")
		}, "y z"},
		"so does maxClusters 1": {2, func(a *arena) {
			a.rules.MaxClusters = new(int32(1))
			a.free["b1"][0] = 4
			a.add("y", 0, 4, "a1")
			a.add("z", 0, 4, "a2")
		}, "y z"},
		"room that is plenty in the wrong group": {2, func(a *arena) {
			a.rules.SpreadConstraints = []v1alpha1.SpreadConstraint{over(region, 2, 0, 0)}
			a.free["a1"][0] = 8
			a.add("x", 0, 4, "a2")
			a.add("y", 5, 4, "b1")
		}, "y"},
	} {
		t.Run(name, func(t *testing.T) {
			a := newArena(e.replicas, 4, "a1", "a2", "b1")
			e.setup(a)
			_, victims, found := a.preempt(a.trial(t))
			got := a.list(victims)
			if !found {
				got += impossible
			}
			if got != e.want {
				t.Errorf("got %q, want %q", got, e.want)
			}
		})
	}
}

func drawArena(t *rapid.T, budgets bool) *arena {
	nodes := []string{"a1", "b1", "a2", "c1", "b2"}[:rapid.IntRange(1, 5).Draw(t, "nodes")]
	a := newArena(rapid.Int32Range(1, 4).Draw(t, "replicas"), rapid.Int64Range(1, 4).Draw(t, "cpu"), nodes...)
	a.request[1] = rapid.Int64Range(0, 3).Draw(t, "memory")
	for _, node := range nodes {
		a.free[node] = []int64{rapid.Int64Range(0, a.request[0]-1).Draw(t, "free cpu"), rapid.Int64Range(0, 3).Draw(t, "free memory")}
	}
	switch rapid.IntRange(0, 6).Draw(t, "confinement") {
	case 3:
		a.replicas, a.pods = 1, a.replicas
	case 4:
		a.rules.MaxClusters = new(rapid.Int32Range(1, 2).Draw(t, "maxClusters"))
	case 5:
		a.rules.SpreadConstraints = []v1alpha1.SpreadConstraint{over(region, 2, 0, rapid.Int32Range(0, 1).Draw(t, "maxSkew"))}
	}
	shared := []*Budget{{Allowed: rapid.Int32Range(0, 2).Draw(t, "allowed")}, {Allowed: 1}}
	if a.opaque = sometimes(t, "opaque"); sometimes(t, "quota") {
		a.quota = new(rapid.Int64Range(0, 8).Draw(t, "left"))
	}
	for i := range rapid.IntRange(4, 9).Draw(t, "victims") {
		on := []string{rapid.SampledFrom(nodes).Draw(t, "node")}
		if twin := on[0][:1] + "2"; twin != on[0] && a.free[twin] != nil && sometimes(t, "whole") {
			on = append(on, twin)
		}
		v := a.add(fmt.Sprint(i), rapid.Int32Range(0, 2).Draw(t, "priority"), rapid.Int64Range(1, 6).Draw(t, "frees cpu"), on...)
		for _, node := range on {
			v.Frees[node][1] = rapid.Int64Range(0, 5).Draw(t, "frees memory")
		}
		if budgets && rapid.Bool().Draw(t, "budgeted") {
			v.Budgets = rapid.SampledFrom([][]*Budget{shared[:1], shared[1:], shared}).Draw(t, "budget")
		}
		if rapid.IntRange(0, 19).Draw(t, "port") == 13 {
			a.ports = append(a.ports, v)
			for _, node := range on {
				v.Frees[node][2] = 1
			}
		}
		if a.quota != nil && rapid.Bool().Draw(t, "neighbour") {
			a.neighbours, v.Frees[Anywhere] = append(a.neighbours, v), make([]int64, 4)
			for _, frees := range v.Frees {
				frees[3] = v.Frees[on[0]][0] * int64(len(on))
			}
		}
	}
	return a
}

func (a *arena) suffice(try Trial, victims []*Victim) bool {
	_, satisfied := try(a.roomWithout(victims))
	return satisfied
}

func withinBudgets(victims []*Victim) bool {
	left := map[*Budget]int32{}
	for _, v := range victims {
		for _, b := range v.Budgets {
			if left[b] += v.Disrupts; left[b] > b.Allowed {
				return false
			}
		}
	}
	return true
}

func without(victims []*Victim, spared *Victim) []*Victim {
	return slices.DeleteFunc(slices.Clone(victims), func(v *Victim) bool { return v == spared })
}

func TestVictimsSufficeAndNoneIsNeedless(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawArena(t, true)
		try := a.trial(t)
		p, victims, found := a.preempt(try)
		if !found {
			if len(victims) > 0 {
				t.Fatalf("%s go for nothing", a.list(victims))
			}
			return
		}
		if shares, satisfied := try(a.roomWithout(victims)); !satisfied || !maps.Equal(shares, p.Shares) {
			t.Fatalf("without %s it gets %v, and was promised %v", a.list(victims), shares, p.Shares)
		}
		if !withinBudgets(victims) {
			t.Fatalf("%s exceed a budget", a.list(victims))
		}
		for _, v := range victims {
			if a.suffice(try, without(victims, v)) {
				t.Fatalf("of %s, %s is needless", a.list(victims), a.names[v])
			}
		}
		if _, again, _ := a.preempt(try); a.list(again) != a.list(victims) {
			t.Fatalf("first %s, and then %s", a.list(victims), a.list(again))
		}
	})
}

func TestNoVictimGoesWhereLessUrgentOnesWouldDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawArena(t, false)
		try := a.trial(t)
		_, victims, found := a.preempt(try)
		if found != a.suffice(try, a.victims) {
			t.Fatalf("found is %t", found)
		}
		for _, v := range victims {
			instead := slices.Concat(between(without(victims, v), int64(v.Priority), math.MaxInt64), between(a.victims, nobody, int64(v.Priority)-1))
			if a.suffice(try, instead) {
				t.Fatalf("of %s, %s has stand-ins", a.list(victims), a.names[v])
			}
		}
	})
}

// fewest tries every set of victims.
func (a *arena) fewest(try Trial) (best []*Victim, found bool) {
	for set := 1<<len(a.victims) - 1; set >= 0; set-- {
		var victims []*Victim
		for i, v := range a.victims {
			if set>>i&1 == 1 {
				victims = append(victims, v)
			}
		}
		if withinBudgets(victims) && (!found || compareHarm(victims, best) < 0) && a.suffice(try, victims) {
			best, found = victims, true
		}
	}
	return best, found
}

func TestTheHarmIsThatOfBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawArena(t, rapid.Bool().Draw(t, "budgets"))
		try := a.trial(t)
		best, exists := a.fewest(try)
		if _, victims, found := a.preempt(try); found != exists || compareHarm(victims, best) != 0 {
			t.Fatalf("it takes %q (%t), and the best is %q (%t)", a.list(victims), found, a.list(best), exists)
		}
		// By itself too, since the greedy answer is mostly the best already.
		chosen, sure := newContest(a.sites(), int64(a.replicas), try).improve(nil)
		if victims := slices.Concat(chosen...); !sure || (chosen != nil) != exists || compareHarm(victims, best) != 0 {
			t.Fatalf("the exact search takes %q (sure: %t), and the best is %q (%t)", a.list(victims), sure, a.list(best), exists)
		}
	})
}

func TestTheSearchIsExactFarBeyondBruteForce(t *testing.T) {
	for _, e := range []struct {
		nodes    int
		replicas int32
	}{{10, 20}, {100, 20}, {500, 5}} {
		a := crowdedArena(e.nodes, e.replicas)
		if chosen, sure := newContest(a.sites(), int64(a.replicas), a.trial(t)).choose(); chosen == nil || !sure {
			t.Errorf("for %d replicas on %d nodes, found is %t and sure is %t", e.replicas, e.nodes, chosen != nil, sure)
		}
	}
}

func TestASearchThatRunsOutOfEffortKeepsWhatItHas(t *testing.T) {
	a := crowdedArena(60, 12)
	a.opaque = true
	try := a.trial(t)
	chosen, sure := newContest(a.sites(), int64(a.replicas), try).choose()
	victims := slices.Concat(chosen...)
	if sure || !a.suffice(try, victims) || slices.ContainsFunc(victims, func(v *Victim) bool { return a.suffice(try, without(victims, v)) }) {
		t.Errorf("sure is %t, and %d victims are too few or too many", sure, len(victims))
	}
}

// crowdedArena has nodes that are each full of ten victims of three priorities.
func crowdedArena(nodes int, replicas int32) *arena {
	a := newArena(replicas, 4)
	for i := range nodes {
		node := fmt.Sprintf("%c%d", 'a'+i%10, i)
		a.free[node] = []int64{0, 0}
		for j := range 10 {
			a.add("", int32((i+j)%3), int64(1+(i*j)%3), node)
		}
	}
	return a
}

func TestTheEstimatorIsNotAskedAboutEveryNode(t *testing.T) {
	a := crowdedArena(500, 5)
	a.ports = slices.DeleteFunc(slices.Clone(a.victims[:10]), func(v *Victim) bool { return v.Priority < 2 })
	if _, _, found := a.preempt(a.trial(t)); !found || a.asked > 200 {
		t.Errorf("found is %t after %d questions", found, a.asked)
	}
}

func BenchmarkPreempt(b *testing.B) {
	a := crowdedArena(1000, 20)
	try := a.trial(b)
	for b.Loop() {
		if _, _, found := a.preempt(try); !found {
			b.Fatal("no room was found")
		}
	}
}
