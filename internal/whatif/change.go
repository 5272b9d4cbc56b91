package whatif

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/placement"
)

// Basis is what every answer says of the snapshot behind it.
type Basis struct {
	Time metav1.Time `json:"time"`
	// Partial is set when others' workloads were only load on the nodes, or the hub could not list a kind.
	Partial bool `json:"partial"`
	// Notes are what else the reader must know.
	Notes []string `json:"notes,omitempty"`
}

// basis is that of a world which has come from a snapshot.
func (w *world) basis() Basis {
	b := Basis{Time: w.origin.Time, Notes: w.origin.Gaps()}
	if b.Partial = w.origin.Partial || len(b.Notes) > 0; w.origin.Partial {
		b.Notes = append(b.Notes, "workloads that you may not read were not simulated: they count as load that neither moves nor gives way")
	}
	moving := 0
	for _, h := range w.histories {
		if !h.changed.IsZero() {
			moving++
		}
	}
	if moving > 0 {
		b.Notes = append(b.Notes, fmt.Sprintf("the fleet is not at rest: this starts from where %d of its objects are about to go anyway", moving))
	}
	return b
}

// Effect is one thing that would happen to an object.
type Effect string

// The effects.
const (
	// Placed is for an object that had no cluster, and Removed for one that has none left to need it.
	Placed  Effect = "Placed"
	Removed Effect = "Removed"
	// Moved replicas leave one cluster for another. Scaled ones only come, or only go.
	Moved  Effect = "Moved"
	Scaled Effect = "Scaled"
	// Resized replicas need something else of their nodes.
	Resized   Effect = "Resized"
	Preempted Effect = "Preempted"
	// Overridden copies get other overrides.
	Overridden Effect = "Overridden"
	// Reassigned objects pass to another policy. Released ones have none, and their copies stay as they are.
	Reassigned Effect = "Reassigned"
	Released   Effect = "Released"
	Suspended  Effect = "Suspended"
	Resumed    Effect = "Resumed"
	// Waiting is for what would not fit, or not be let in.
	Waiting Effect = "Waiting"
	// Pinned replicas are down with a lost cluster because they may not move, or may not be delivered.
	Pinned Effect = "Pinned"
	// LosesCopy is for a duplicate that has others.
	LosesCopy Effect = "LosesCopy"
)

// Change is what would happen to one object.
type Change struct {
	Object  v1alpha1.ObjectReference `json:"object"`
	Effects []Effect                 `json:"effects"`
	// Replicas is the count that it asks for. Before and After are its shares.
	Replicas int32            `json:"replicas"`
	Before   placement.Shares `json:"before"`
	After    placement.Shares `json:"after"`
	// Missing is how many more of its replicas would have no healthy cluster.
	Missing int32 `json:"missing,omitempty"`
	// Delay is how long the timers let it wait before its shares first change.
	Delay       *metav1.Duration `json:"delay,omitempty"`
	Preemptions []Preemption     `json:"preemptions,omitempty"`
	// Policy is the one that it is Reassigned to, and OverriddenIn where it is Overridden.
	Policy       *v1alpha1.PolicyReference `json:"policy,omitempty"`
	OverriddenIn []string                  `json:"overriddenIn,omitempty"`
	// Reason and Message say why it is Waiting or Pinned.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// Preemption is the loss of some replicas to more urgent work.
type Preemption struct {
	Cluster  string                   `json:"cluster"`
	Replicas int32                    `json:"replicas"`
	By       v1alpha1.ObjectReference `json:"by"`
}

func (c *Change) add(effect Effect, applies bool) {
	if applies {
		c.Effects = append(c.Effects, effect)
	}
}

// Has reports whether an effect is among its own.
func (c *Change) Has(effect Effect) bool { return slices.Contains(c.Effects, effect) }

// compare begins the change of a binding from one world to the next, with the shares that shares gives.
func compare(k key, before, after *world, shares func(*world, key) placement.Shares) Change {
	c := Change{Object: cmp.Or(after.spec(k).Source, before.spec(k).Source), Replicas: after.wanted(k), Before: shares(before, k), After: shares(after, k)}
	c.Missing = max(0, after.missing(k)-before.missing(k))
	if h := after.histories[k]; h != nil {
		c.Preemptions = h.preemptions
		if h.changed.After(before.now) {
			c.Delay = &metav1.Duration{Duration: h.changed.Sub(before.now)}
		}
	}
	c.add(Preempted, len(c.Preemptions) > 0)
	c.add(Moved, grows(c.Before, c.After) && grows(c.After, c.Before))
	return c
}

func grows(from, to placement.Shares) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(to)), func(cluster string) bool { return to[cluster] > from[cluster] })
}

func (w *world) shares(k key) placement.Shares { return decision.SharesOf(w.spec(k)) }

func (w *world) healthyShares(k key) placement.Shares {
	shares := w.shares(k)
	maps.DeleteFunc(shares, func(cluster string, _ int32) bool { return !w.fleet.healthy(cluster) })
	return shares
}

func (w *world) wanted(k key) int32 {
	if d := w.demands[k]; valid(d) {
		return d.Replicas
	}
	return w.spec(k).Replicas
}

// missing counts the replicas that no healthy cluster has. One whole duplicate is enough.
func (w *world) missing(k key) int32 { return w.shortfall(k, w.healthyShares(k)) }

func (w *world) shortfall(k key, shares placement.Shares) int32 {
	if d := w.demands[k]; w.spec(k).Finished != nil || valid(d) && d.FollowsOnly {
		return 0
	}
	return int32(max(0, int64(w.wanted(k))-shares.Total()))
}

func runsPods(spec *v1alpha1.ResourceBindingSpec) bool {
	return spec.Revision != "" && spec.Finished == nil && (!spec.Whole || len(spec.Components) > 0)
}

func sortChanges(changes []Change) {
	slices.SortFunc(changes, func(a, b Change) int {
		x, y := a.Object, b.Object
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Name, y.Name), cmp.Compare(x.APIVersion, y.APIVersion))
	})
}
