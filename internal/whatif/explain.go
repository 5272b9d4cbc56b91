package whatif

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/arbiter"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// mostReplicas is the most that a workload can ask for.
const mostReplicas = 1_000_000

// Explanation is how the planner sees one object.
type Explanation struct {
	Basis `json:",inline"`

	Object   v1alpha1.ObjectReference   `json:"object"`
	Policy   *v1alpha1.PolicyReference  `json:"policy,omitempty"`
	Strategy v1alpha1.PlacementStrategy `json:"strategy,omitempty"`
	Priority int32                      `json:"priority"`
	Replicas int32                      `json:"replicas"`
	// Requests are those of one replica, before overrides and members' defaults.
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// Reason and Message say why replicas wait, if any do.
	Reason   string         `json:"reason,omitempty"`
	Message  string         `json:"message,omitempty"`
	LastMove *v1alpha1.Move `json:"lastMove,omitempty"`
	// Clusters has those that could take replicas first, by rank.
	Clusters []Candidate `json:"clusters"`
}

// Candidate is one cluster, as the planner sees it for one object.
type Candidate struct {
	Name    string           `json:"name"`
	Region  string           `json:"region,omitempty"`
	Verdict placement.Reason `json:"verdict"`
	// Replicas is its share, and Planned what the next decision would make that.
	Replicas int32 `json:"replicas"`
	Planned  int32 `json:"planned"`
	// Room is how many replicas it could hold, with those that it has. It is nil if that is not known, or if there are no pods.
	Room *int32 `json:"room,omitempty"`
	// Limit is what keeps further replicas out.
	Limit string `json:"limit,omitempty"`
	// Scores is nil for a cluster that is filtered out.
	Scores *Scores `json:"scores,omitempty"`
}

// Scores decide a cluster's Rank, each what those before it leave tied. Ranks count from 1.
type Scores struct {
	Rank     int  `json:"rank"`
	Headroom bool `json:"headroom"`
	// RegionRank is 0 without a regionPreference.
	RegionRank int  `json:"regionRank,omitempty"`
	Familiar   bool `json:"familiar"`
	// Score weighs the two below. Higher is better.
	Score       float64  `json:"score"`
	Utilization float64  `json:"utilization"`
	HourlyPrice *float64 `json:"hourlyPrice,omitempty"`
}

// Explain has one object ruled on, as things stand. Its kind is given as to kubectl.
func Explain(ctx context.Context, s *snapshot.Snapshot, kind, namespace, name string) (*Explanation, error) {
	ref, err := find(s, kind, namespace, name)
	if err != nil {
		return nil, err
	}
	w, err := restore(s, nil)
	if err != nil {
		return nil, err
	}
	w.refresh(ctx, false)
	k := render.BindingKey(ref)
	d := w.demands[k]
	if d == nil {
		return nil, fmt.Errorf("no policy selects %s, and nothing that is placed needs it", ref)
	}
	w.arbiter.Terse = false
	r := w.arbiter.Rule(k, d, w.hub.Bindings.Get(k), w.now)
	wait := cmp.Or(r.Wait, r.Snag)
	e := &Explanation{
		Basis: w.basis(), Object: d.Source, Policy: d.Policy, Priority: r.Spec.Priority, Replicas: w.wanted(k),
		Reason: wait.Reason, Message: wait.Message, LastMove: w.spec(k).LastMove, Clusters: []Candidate{},
	}
	if r.Note != "" && r.Note != wait.Message {
		e.Notes = append(e.Notes, r.Note)
	}
	if d.Invalid != nil {
		return e, nil
	}
	if e.Strategy = d.Rules.PlacementStrategy; d.FollowsOnly {
		e.Notes = append(e.Notes, "it goes wherever the objects that need it are")
	}
	for _, pods := range d.PerReplica("") {
		e.Requests = plus(e.Requests, pods.Requirements.Requests, int64(pods.Replicas))
	}
	for _, v := range slices.SortedFunc(slices.Values(r.Plan.Verdicts), func(a, b placement.Verdict) int {
		return cmp.Or(cmp.Compare(rankOf(a), rankOf(b)), cmp.Compare(a.Cluster, b.Cluster))
	}) {
		c := w.candidate(r, v)
		if c.Scores != nil {
			c.Scores.Rank = len(e.Clusters) + 1
		}
		e.Clusters = append(e.Clusters, c)
	}
	return e, nil
}

func open(v placement.Verdict) bool {
	return v.Reason == placement.Eligible || v.Reason == placement.NoRoom
}

func rankOf(v placement.Verdict) int {
	if open(v) {
		return v.Rank
	}
	return mostReplicas
}

func (w *world) candidate(r *arbiter.Ruling, v placement.Verdict) Candidate {
	d, name := r.Demand, v.Cluster
	c := Candidate{Name: name, Verdict: v.Reason, Replicas: w.shares(r.Key)[name], Planned: decision.SharesOf(&r.Spec)[name]}
	pods := capacity.NewPods(d.PerReplica(name))
	if w.fleet.healthy(name) && len(pods) > 0 {
		// The planner counts no further than it needs to.
		if !d.Whole() && v.Room.Fits >= d.Replicas {
			room, _ := w.ledger.Room(name, r.Key, arbiter.OwnerOf(d.Target), pods[0].Shape, mostReplicas)
			if !w.ledger.Sees(name, arbiter.OwnerOf(d.Target)) {
				room.Fits += w.copies.Get(r.Key, name).Ready
			}
			v.Room.Fits, v.Room.Shortfall = max(v.Room.Fits, room.Fits), room.Shortfall
		}
		c.Room = &v.Room.Fits
	}
	if state := w.fleet.State(name); state != nil {
		c.Region = state.Registration.Spec.Region
	}
	if !open(v) {
		if c.Limit = decision.Cause(v, d.Rules, d.Target); d.FollowsOnly && v.Reason == placement.NotNamed {
			c.Limit = "nothing there needs it"
		}
		return c
	}
	c.Scores = &Scores{Headroom: v.Headroom, RegionRank: v.RegionRank + 1, Familiar: v.Familiar, Score: rounded(v.Score), Utilization: rounded(v.Room.Utilization)}
	if price := capacity.Price(pods, w.hub.Cost(name)); price != nil {
		c.Scores.HourlyPrice = new(rounded(*price))
	}
	switch lack := v.Room.Shortfall; {
	case v.Bound == "" && (len(pods) == 0 || d.Whole() && v.Room.Fits > 0):
	case v.Bound == "" && lack.Cause == "" && lack.Resource != "":
		c.Limit = fmt.Sprintf("not enough %s: one more lacks %s", lack.Resource, &lack.Amount)
	case v.Bound != "" || lack.Cause != "" || v.Room.Fits == 0:
		c.Limit = decision.Cause(v, d.Rules, d.Target)
	}
	return c
}

// find takes a kind as deploy, Deployment, deployments.apps or deployments.v1.apps.
func find(s *snapshot.Snapshot, kind, namespace, name string) (ref v1alpha1.ObjectReference, _ error) {
	kinds := kindsNamed(s, kind)
	if len(kinds) == 0 {
		return ref, fmt.Errorf("the hub has no kind %q: `kubectl api-resources` lists those that it has", kind)
	}
	for _, k := range slices.Backward(kinds) {
		if ref = (v1alpha1.ObjectReference{APIVersion: k.APIVersion, Kind: k.Kind, Name: name}); k.Namespaced {
			ref.Namespace = namespace
		}
		if slices.ContainsFunc(s.Objects, func(o snapshot.Object) bool { return o.Reference() == ref }) {
			return ref, nil
		}
	}
	switch {
	case slices.ContainsFunc(kinds, func(k snapshot.Kind) bool { return k.Unreadable }):
		return ref, fmt.Errorf("the hub could not list the kind of %s: the manager's log says why", ref)
	case !slices.ContainsFunc(kinds, func(k snapshot.Kind) bool { return k.Listed }):
		return ref, fmt.Errorf("no policy selects %s, or any other %s", ref, ref.Kind)
	case s.Partial:
		return ref, fmt.Errorf("%s does not exist, or you may not list it", ref)
	}
	return ref, fmt.Errorf("%s does not exist", ref)
}

// kindsNamed returns those of the hub's kinds that kubectl could mean by a name.
func kindsNamed(s *snapshot.Snapshot, name string) (kinds []snapshot.Kind) {
	short, qualifier, _ := strings.Cut(strings.ToLower(name), ".")
	for _, k := range s.Kinds {
		kind := k.GroupVersionKind()
		named := short == strings.ToLower(k.Kind) || short == k.Plural || slices.Contains(k.ShortNames, short)
		if named && slices.Contains([]string{"", kind.Group, kind.Version + "." + kind.Group}, qualifier) {
			kinds = append(kinds, k)
		}
	}
	return kinds
}
