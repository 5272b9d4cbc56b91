package placement

import (
	"cmp"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

type trait func(*Cluster)

// cluster is healthy, roomy and alone in its region, unless traits say otherwise.
func cluster(name string, traits ...trait) Cluster {
	c := Cluster{Name: name, Region: name, Room: Room{Fits: 100, Comfortable: 100}}
	for _, apply := range traits {
		apply(&c)
	}
	label(region, c.Region)(&c)
	return c
}

const region, zone = corev1.LabelTopologyRegion, corev1.LabelTopologyZone

func label(key, value string) trait {
	return func(c *Cluster) { c.Labels = labels.Merge(c.Labels, labels.Set{key: value}) }
}

func in(region string) trait    { return func(c *Cluster) { c.Region = region } }
func fits(n int32) trait        { return func(c *Cluster) { c.Room.Fits, c.Room.Comfortable = n, n } }
func comfortable(n int32) trait { return func(c *Cluster) { c.Room.Comfortable = n } }
func used(part float64) trait   { return func(c *Cluster) { c.Room.Utilization = part } }
func costs(price float64) trait { return func(c *Cluster) { c.Price = &price } }
func silent(c *Cluster)         { c.Health, c.Room = Silent, Room{} }
func lost(c *Cluster)           { c.Health, c.Room = Lost, Room{} }
func cordoned(c *Cluster) {
	c.Taints = []v1alpha1.Taint{{Key: "k", Value: "v", Effect: v1alpha1.TaintNoSchedule}}
}
func drained(c *Cluster) {
	c.Taints = []v1alpha1.Taint{{Key: "k", Value: "v", Effect: v1alpha1.TaintNoExecute}}
}

func compile(t interface{ Fatal(...any) }, p v1alpha1.Placement) *Rules {
	rules, err := Compile(p)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func weight(w int32, names ...string) v1alpha1.Weight {
	return v1alpha1.Weight{ClusterNames: names, Weight: w}
}

type example struct {
	name     string
	rules    v1alpha1.Placement
	fleet    []Cluster
	current  Shares
	replicas int32
	fresh    bool
	resized  bool
	home     Shares // the division to start from, as in a failback
	anchor   Anchor
	quota    []int64
	want     Plan
}

func check(t *testing.T, strategy v1alpha1.PlacementStrategy, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			e.rules.PlacementStrategy = strategy
			demand := Demand{Key: "shop/web", Namespace: "shop", Replicas: e.replicas, Rules: compile(t, e.rules), Current: e.current, Resized: e.resized}
			if !e.fresh {
				demand.Start = e.current
			}
			if e.home != nil {
				demand.Start = e.home
			}
			demand.Anchor, demand.Allowances = e.anchor, allowances(e.quota...)
			if diff := gocmp.Diff(e.want, Place(e.fleet, demand), cmpopts.IgnoreFields(Plan{}, "Verdicts"), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("plan (-want +got):\n%s", diff)
			}
		})
	}
}

func TestSpread(t *testing.T) {
	four := []Cluster{cluster("a", used(.1)), cluster("b", used(.2)), cluster("c", used(.3)), cluster("d", used(.4))}
	one := v1alpha1.Placement{SpreadClusters: new(int32(1))}
	check(t, v1alpha1.Spread, []example{
		{name: "the three emptiest share evenly", fleet: four, replicas: 7, want: Plan{Shares: Shares{"a": 3, "b": 2, "c": 2}}},
		{name: "fewer replicas than clusters", fleet: four, replicas: 2, want: Plan{Shares: Shares{"a": 1, "b": 1}}},
		{name: "no replicas", fleet: four, current: Shares{"a": 2}},
		{name: "no clusters", replicas: 2, want: Plan{Unplaced: 2, Cramped: true}},
		{
			name: "spreadClusters", rules: v1alpha1.Placement{SpreadClusters: new(int32(4))}, fleet: four, replicas: 8,
			want: Plan{Shares: Shares{"a": 2, "b": 2, "c": 2, "d": 2}},
		},
		{
			name: "distinct regions come first", rules: v1alpha1.Placement{SpreadClusters: new(int32(2))}, replicas: 4,
			fleet: []Cluster{cluster("a", in("west")), cluster("b", in("west"), used(.1)), cluster("c", in("east"), used(.7))},
			want:  Plan{Shares: Shares{"a": 2, "c": 2}},
		},
		{
			name: "the preferred region gets the odd replica", rules: v1alpha1.Placement{RegionPreference: []string{"d", "a"}}, fleet: four, replicas: 3,
			want: Plan{Shares: Shares{"d": 2, "a": 1}},
		},
		{
			name: "a small cluster's part goes to its peers", replicas: 9,
			fleet: []Cluster{cluster("a", fits(1)), cluster("b"), cluster("c"), cluster("d", used(.5))},
			want:  Plan{Shares: Shares{"a": 1, "b": 4, "c": 4}},
		},
		{
			name: "what the first cannot hold spills, and the rest waits", rules: one, replicas: 9,
			fleet: []Cluster{cluster("a", fits(4)), cluster("b", fits(3))},
			want:  Plan{Shares: Shares{"a": 4, "b": 3}, Unplaced: 2, Cramped: true},
		},
		{
			name: "half the price outweighs a fifth fuller", rules: one, replicas: 1,
			fleet: []Cluster{cluster("a", costs(2)), cluster("b", costs(1), used(.2))},
			want:  Plan{Shares: Shares{"b": 1}},
		},
		{
			name: "half the price does not outweigh a third fuller", rules: one, replicas: 1,
			fleet: []Cluster{cluster("a", costs(2)), cluster("b", costs(1), used(.33))},
			want:  Plan{Shares: Shares{"a": 1}},
		},
		{
			name: "an unknown price is not free", rules: one, replicas: 1,
			fleet: []Cluster{cluster("a"), cluster("b", costs(1), used(.1)), cluster("c", costs(2))},
			want:  Plan{Shares: Shares{"b": 1}},
		},
		{name: "a better cluster draws nothing away", fleet: four, current: Shares{"d": 6}, replicas: 6, want: Plan{Shares: Shares{"d": 6}}},
		{name: "growth evens out", fleet: four, current: Shares{"d": 4}, replicas: 8, want: Plan{Shares: Shares{"d": 4, "a": 2, "b": 2}}},
		{name: "the largest share shrinks first", fleet: four, current: Shares{"a": 5, "b": 2}, replicas: 4, want: Plan{Shares: Shares{"a": 2, "b": 2}}},
		{name: "a fresh plan prefers holders", fleet: four, current: Shares{"d": 6}, fresh: true, replicas: 6, want: Plan{Shares: Shares{"a": 2, "b": 2, "d": 2}}},
	})
}

func TestBinPack(t *testing.T) {
	regions := v1alpha1.Placement{RegionPreference: []string{"a", "b"}}
	check(t, v1alpha1.BinPack, []example{
		{
			name: "the fullest fills, then the next", replicas: 5,
			fleet: []Cluster{cluster("a"), cluster("b", used(.6), fits(3)), cluster("c", used(.3))},
			want:  Plan{Shares: Shares{"b": 3, "c": 2}},
		},
		{
			name: "region outweighs utilization and cost", rules: regions, replicas: 5,
			fleet: []Cluster{cluster("a", costs(9)), cluster("b", used(.7), costs(1))},
			want:  Plan{Shares: Shares{"a": 5}},
		},
		{
			name: "headroom outweighs region", rules: regions, replicas: 5,
			fleet: []Cluster{cluster("a", comfortable(2)), cluster("b")},
			want:  Plan{Shares: Shares{"a": 2, "b": 3}},
		},
		{
			name: "headroom is spent last, in the best region first", rules: regions, replicas: 6,
			fleet: []Cluster{cluster("a", comfortable(2)), cluster("b", comfortable(1))},
			want:  Plan{Shares: Shares{"a": 5, "b": 1}},
		},
		{
			name: "the last to fill is the first to empty", rules: regions, current: Shares{"a": 3, "b": 4}, replicas: 4,
			fleet: []Cluster{cluster("a", fits(3)), cluster("b")},
			want:  Plan{Shares: Shares{"a": 3, "b": 1}},
		},
	})
}

func TestWeighted(t *testing.T) {
	rules := v1alpha1.Placement{Weights: []v1alpha1.Weight{weight(2, "a"), weight(1, "b", "a")}}
	three := []Cluster{cluster("a"), cluster("b"), cluster("c")}
	check(t, v1alpha1.Weighted, []example{
		{name: "the first entry to name a cluster counts", rules: rules, fleet: three, replicas: 9, want: Plan{Shares: Shares{"a": 6, "b": 3}}},
		{name: "shares are rounded to the nearest", rules: rules, fleet: three, replicas: 4, want: Plan{Shares: Shares{"a": 3, "b": 1}}},
		{name: "shrinking keeps the proportion", rules: rules, fleet: three, current: Shares{"a": 6, "b": 3}, replicas: 3, want: Plan{Shares: Shares{"a": 2, "b": 1}}},
		{
			name: "an unnamed cluster takes only the overflow", rules: rules, replicas: 9,
			fleet: []Cluster{cluster("a", fits(2)), cluster("b", fits(5)), cluster("c")},
			want:  Plan{Shares: Shares{"a": 2, "b": 5, "c": 2}},
		},
		{
			name: "headroom outweighs weight", rules: rules, replicas: 6,
			fleet: []Cluster{cluster("a", comfortable(1)), cluster("b")},
			want:  Plan{Shares: Shares{"a": 1, "b": 5}},
		},
		{
			name: "the largest weights and counts", rules: v1alpha1.Placement{Weights: []v1alpha1.Weight{weight(1e6, "a"), weight(250e3, "b")}}, replicas: 1e6,
			fleet: []Cluster{cluster("a", fits(1e6)), cluster("b", fits(1e6))},
			want:  Plan{Shares: Shares{"a": 800e3, "b": 200e3}},
		},
	})
}

func TestDuplicate(t *testing.T) {
	two := v1alpha1.Placement{MaxClusters: new(int32(2))}
	both := Shares{"a": 3, "b": 3}
	check(t, v1alpha1.Duplicate, []example{
		{name: "all get the full count", fleet: []Cluster{cluster("a"), cluster("b"), cluster("c", cordoned)}, replicas: 3, want: Plan{Shares: both}},
		{
			name: "a small cluster gets what fits", fleet: []Cluster{cluster("a"), cluster("b", fits(1))}, replicas: 3,
			want: Plan{Shares: Shares{"a": 3, "b": 1}, Unplaced: 2, Cramped: true},
		},
		{name: "nowhere to go", fleet: []Cluster{cluster("a", fits(0))}, replicas: 3, want: Plan{Unplaced: 3, Cramped: true}},
		{
			name: "maxClusters prefers those that hold it all", rules: two, replicas: 3,
			fleet: []Cluster{cluster("a", used(.5)), cluster("b", used(.5)), cluster("c", fits(2))},
			want:  Plan{Shares: both},
		},
		{name: "a lost copy has no stand-in", fleet: []Cluster{cluster("a", lost), cluster("b")}, current: both, replicas: 3, want: Plan{Shares: both}},
		{
			name: "unless maxClusters kept one waiting", rules: two, current: both, replicas: 3,
			fleet: []Cluster{cluster("a", lost), cluster("b"), cluster("c")},
			want:  Plan{Shares: Shares{"b": 3, "c": 3}},
		},
		{name: "a drained copy goes", fleet: []Cluster{cluster("a", drained), cluster("b")}, current: both, replicas: 3, want: Plan{Shares: Shares{"b": 3}}},
		{
			name: "unless it is the last that answers", fleet: []Cluster{cluster("a", drained), cluster("b", silent)}, current: both, replicas: 3,
			want: Plan{Shares: both, Stranded: 3, Cramped: true},
		},
	})
}

func TestMaxClusters(t *testing.T) {
	one := v1alpha1.Placement{MaxClusters: new(int32(1))}
	check(t, v1alpha1.Spread, []example{
		{
			name: "the best is passed over for one that holds it all", rules: one, replicas: 5,
			fleet: []Cluster{cluster("a", fits(4)), cluster("b", used(.5))},
			want:  Plan{Shares: Shares{"b": 5}},
		},
		{
			name: "or for one that keeps its headroom", rules: one, replicas: 5,
			fleet: []Cluster{cluster("a", comfortable(4)), cluster("b", used(.5))},
			want:  Plan{Shares: Shares{"b": 5}},
		},
		{
			name: "growth waits for the holder", rules: one, current: Shares{"a": 4}, replicas: 5,
			fleet: []Cluster{cluster("a", fits(4)), cluster("b")},
			want:  Plan{Shares: Shares{"a": 4}, Unplaced: 1, Cramped: true},
		},
		{
			name: "a move of which only a part fits is skipped", rules: one, current: Shares{"a": 5}, replicas: 5,
			fleet: []Cluster{cluster("a", drained), cluster("b", fits(3))},
			want:  Plan{Shares: Shares{"a": 5}, Deferred: true, Cramped: true},
		},
		{
			name: "but not from a lost cluster", rules: one, current: Shares{"a": 5}, replicas: 5,
			fleet: []Cluster{cluster("a", lost), cluster("b", fits(3))},
			want:  Plan{Shares: Shares{"a": 2, "b": 3}, Stranded: 2, Cramped: true},
		},
	})
}

func TestHoldersInTrouble(t *testing.T) {
	both := Shares{"a": 2, "b": 2}
	with := func(a trait, b ...trait) []Cluster { return []Cluster{cluster("a", a), cluster("b", b...)} }
	check(t, v1alpha1.Spread, []example{
		{name: "silent keeps its share and gets no more", fleet: with(silent), current: both, replicas: 6, want: Plan{Shares: Shares{"a": 2, "b": 4}}},
		{name: "so does cordoned", fleet: with(cordoned), current: both, replicas: 6, want: Plan{Shares: Shares{"a": 2, "b": 4}}},
		{name: "so does overcommitted", fleet: with(fits(0)), current: both, replicas: 6, want: Plan{Shares: Shares{"a": 2, "b": 4}}},
		{name: "so does one missing from the snapshot", fleet: []Cluster{cluster("b")}, current: both, replicas: 6, want: Plan{Shares: Shares{"a": 2, "b": 4}}},
		{name: "cordoned is the first to shrink", fleet: with(cordoned), current: both, replicas: 2, want: Plan{Shares: Shares{"b": 2}}},
		{name: "lost gives up its share", fleet: with(lost), current: both, replicas: 4, want: Plan{Shares: Shares{"b": 4}}},
		{name: "drained gives up its share", fleet: with(drained), current: both, replicas: 4, want: Plan{Shares: Shares{"b": 4}}},
		{
			name: "nothing is evicted without a destination", fleet: with(drained, fits(3)), current: both, replicas: 4,
			want: Plan{Shares: Shares{"a": 1, "b": 3}, Stranded: 1, Cramped: true},
		},
		{name: "larger replicas move to where they fit", fleet: with(fits(1)), current: both, resized: true, replicas: 4, want: Plan{Shares: Shares{"a": 1, "b": 3}}},
		{
			name: "or make the plan overfull", fleet: with(fits(1), fits(2)), current: both, resized: true, replicas: 4,
			want: Plan{Shares: both, Stranded: 1, Cramped: true, Overfull: true},
		},
	})
}

func TestVerdictsShowTheScores(t *testing.T) {
	fleet := []Cluster{cluster("a", comfortable(0)), cluster("b", used(.5), costs(2)), cluster("c", in("b"), used(.25), costs(1)), cluster("d", in("a"), capped(1))}
	rules := compile(t, v1alpha1.Placement{RegionPreference: []string{"a", "b"}, MaxClusters: new(int32(1))})
	got := Place(fleet, Demand{Replicas: 2, Rules: rules, Familiar: []string{"b"}}).Verdicts
	want := []Verdict{
		{Cluster: "a", Rank: 3, Score: .5, Bound: ByMaxClusters},
		{Cluster: "b", Rank: 1, Headroom: true, RegionRank: 1, Familiar: true},
		{Cluster: "c", Rank: 2, Headroom: true, RegionRank: 1, Score: .5, Bound: ByMaxClusters},
		{Cluster: "d", Rank: 0, Headroom: true, Score: .5, Bound: ByMaxClusters},
	}
	if diff := gocmp.Diff(want, got, cmpopts.IgnoreFields(Verdict{}, "Reason", "Room")); diff != "" {
		t.Errorf("verdicts (-want +got):\n%s", diff)
	}
}

func TestVerdicts(t *testing.T) {
	tolerating := func(t v1alpha1.Toleration) v1alpha1.Placement {
		return v1alpha1.Placement{Tolerations: []v1alpha1.Toleration{t}}
	}
	prod := v1alpha1.Placement{ClusterSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"env": "prod"}}}
	for name, e := range map[string]struct {
		rules    v1alpha1.Placement
		cluster  Cluster
		want     Reason
		evicting bool
	}{
		"full":               {cluster: cluster("a", fits(0)), want: NoRoom},
		"silent":             {cluster: cluster("a", silent), want: Unhealthy},
		"lost":               {cluster: cluster("a", lost), want: Unhealthy, evicting: true},
		"without the kind":   {cluster: Cluster{LacksAPI: true}, want: MissingAPI},
		"cordoned":           {cluster: cluster("a", cordoned), want: Tainted},
		"drained and silent": {cluster: cluster("a", drained, silent), want: Tainted, evicting: true},
		"tolerated by value": {rules: tolerating(v1alpha1.Toleration{Key: "k", Value: "v"}), cluster: cluster("a", drained)},
		"all tolerated":      {rules: tolerating(v1alpha1.Toleration{Operator: v1alpha1.TolerationExists}), cluster: cluster("a", drained)},
		"another value":      {rules: tolerating(v1alpha1.Toleration{Key: "k", Value: "w"}), cluster: cluster("a", cordoned), want: Tainted},
		"another key":        {rules: tolerating(v1alpha1.Toleration{Key: "j", Value: "v"}), cluster: cluster("a", cordoned), want: Tainted},
		"another effect": {
			rules:   tolerating(v1alpha1.Toleration{Key: "k", Value: "v", Effect: v1alpha1.TaintNoSchedule}),
			cluster: cluster("a", drained), want: Tainted, evicting: true,
		},
		"named":             {rules: v1alpha1.Placement{ClusterNames: []string{"a"}}, cluster: cluster("a")},
		"not named":         {rules: v1alpha1.Placement{ClusterNames: []string{"b"}}, cluster: cluster("a"), want: NotNamed, evicting: true},
		"in another region": {rules: v1alpha1.Placement{RegionPreference: []string{"b"}}, cluster: cluster("a"), want: OutsideRegions, evicting: true},
		"selected":          {rules: prod, cluster: Cluster{Labels: map[string]string{"env": "prod"}, Room: Room{Fits: 1}}},
		"not selected":      {rules: prod, cluster: cluster("a"), want: NotSelected, evicting: true},
		"labels unknown":    {rules: prod, cluster: Cluster{Unregistered: true, Health: Silent}, want: Unhealthy},
		"in no group": {
			rules:   v1alpha1.Placement{SpreadConstraints: []v1alpha1.SpreadConstraint{over(zone, 1, 0, 0)}},
			cluster: cluster("a"), want: MissingLabel, evicting: true,
		},
		"closed namespace": {cluster: Cluster{AllowedNamespaces: []string{"bank"}}, want: NamespaceNotAllowed, evicting: true},
	} {
		got := Place([]Cluster{e.cluster}, Demand{Namespace: "shop", Replicas: 1, Rules: compile(t, e.rules)}).Verdicts[0]
		if want := cmp.Or(e.want, Eligible); got.Reason != want || got.Evicting != e.evicting {
			t.Errorf("%s: got %s, evicting %t; want %s, evicting %t", name, got.Reason, got.Evicting, want, e.evicting)
		}
	}
}
