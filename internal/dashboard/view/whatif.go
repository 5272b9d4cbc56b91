package view

import (
	"maps"
	"net/url"
	"slices"

	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/forecast"
	"github.com/atoll-fleet/atoll/internal/snapshot"
	"github.com/atoll-fleet/atoll/internal/whatif"
)

// WhatIf is the page on which clusters are switched off.
type WhatIf struct {
	Regions    []Region `json:"regions"`
	RegionsGap *Gap     `json:"regionsGap,omitempty"`
	// Outcome has neither a value nor a gap while nothing is switched off.
	Outcome Answer[Outcome] `json:"outcome"`
}

// An Outcome is what an outage or an action would do.
type Outcome struct {
	whatif.Basis
	// Lost and Verdict are those of an outage.
	Lost    []string            `json:"lost,omitempty"`
	Verdict *Verdict            `json:"verdict,omitempty"`
	Shifts  []Shift             `json:"shifts"`
	Changes List[whatif.Change] `json:"changes"`
}

// A Verdict sums up an outage.
type Verdict struct {
	Tone     Tone `json:"tone"`
	Survives bool `json:"survives"`
	// Cost says which replicas would be down, if any.
	Cost string `json:"cost,omitempty"`
}

func newVerdict(s whatif.Survival) Verdict {
	v := Verdict{Tone: Good, Survives: s.Survives, Cost: forecast.Cost(s)}
	if !s.Survives {
		v.Tone = Bad
	} else if v.Cost != "" {
		v.Tone = Warn
	}
	return v
}

// A Shift is how many replicas one cluster would gain, or if negative lose.
type Shift struct {
	Cluster  string `json:"cluster"`
	Replicas int32  `json:"replicas"`
}

// SeesClusters reports whether the user may list the members' registrations.
func (s *State) SeesClusters() bool { return s.forbidden(fleet.Clusters) == nil }

// WhatIf returns its page. The snapshot names the members for one who may simulate, but not list them.
func (s *State) WhatIf(query url.Values, taken Answer[snapshot.Snapshot], simulated Answer[whatif.Simulation]) *WhatIf {
	members := mapped(s.clusters, newMember)
	w := &WhatIf{Outcome: Answer[Outcome]{Gap: simulated.Gap}}
	if !s.SeesClusters() {
		w.RegionsGap = taken.Gap
		members = mapped(orZero(taken.Value).Members, func(m snapshot.Member) Member {
			return Member{Name: m.Name, Region: m.Spec.Region, Healthy: m.Healthy, Tone: Idle, Gauges: []Gauge{}}
		})
	}
	w.Regions = byRegion(members)
	if result := simulated.Value; result != nil {
		changes := filtered(result.Changes, func(c whatif.Change) bool { return s.covers(c.Object.Namespace) })
		w.Outcome.Value = NewOutcome(result.Basis, changes, query)
		if len(changes) < len(result.Changes) {
			w.Outcome.Value.Notes = append(listOf(result.Notes), s.narrowed("the other changes that this verdict counts").Message)
		}
		w.Outcome.Value.Lost, w.Outcome.Value.Verdict = result.Lost, new(newVerdict(result.Survival))
	}
	return w
}

// NewOutcome sums up some changes, and puts those first that leave replicas without a place.
func NewOutcome(basis whatif.Basis, changes []whatif.Change, query url.Values) *Outcome {
	gains := map[string]int32{}
	changes = slices.Clone(changes)
	for i, c := range changes {
		changes[i].Effects, changes[i].Before, changes[i].After = listOf(c.Effects), map[string]int32{}, map[string]int32{}
		for cluster, share := range c.Before {
			changes[i].Before[cluster], gains[cluster] = share, gains[cluster]-share
		}
		for cluster, share := range c.After {
			changes[i].After[cluster], gains[cluster] = share, gains[cluster]+share
		}
	}
	maps.DeleteFunc(gains, func(_ string, gain int32) bool { return gain == 0 })
	slices.SortStableFunc(changes, func(a, b whatif.Change) int { return int(min(b.Missing, 1) - min(a.Missing, 1)) })
	return &Outcome{
		Basis: basis, Changes: paged(changes, query, "page"),
		Shifts: mapped(slices.Sorted(maps.Keys(gains)), func(cluster string) Shift { return Shift{cluster, gains[cluster]} }),
	}
}
