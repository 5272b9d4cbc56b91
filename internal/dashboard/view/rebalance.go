package view

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/rebalancing"
	"github.com/atoll-fleet/atoll/internal/rebalance"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// Rebalance is the page of usage against requests, and of transfers.
type Rebalance struct {
	Plans    List[Plan]            `json:"plans"`
	PlansGap *Gap                  `json:"plansGap,omitempty"`
	Findings Answer[List[Finding]] `json:"findings"`
	// Problems say where usage is not known, and why.
	Problems []string `json:"problems"`
}

// A Finding is one workload's usage in one member.
type Finding struct {
	Workload v1alpha1.WorkloadReference `json:"workload"`
	Cluster  string                     `json:"cluster"`
	Role     string                     `json:"role"`
	Replicas int32                      `json:"replicas"`
	Notes    []string                   `json:"notes"`
	Usage    []Usage                    `json:"usage"`
}

// Usage is that of one resource by one replica. Used is the recent median, and High the P95 or the peak.
type Usage struct {
	Resource  string   `json:"resource"`
	Requested float64  `json:"requested"`
	Used      *float64 `json:"used,omitempty"`
	High      *float64 `json:"high,omitempty"`
}

// A Plan is a RebalancePlan.
type Plan struct {
	Object   v1alpha1.ObjectReference `json:"object"`
	Cluster  string                   `json:"cluster"`
	Tone     Tone                     `json:"tone"`
	Phase    string                   `json:"phase"`
	Message  string                   `json:"message"`
	Step     int32                    `json:"step"`
	Steps    int32                    `json:"steps"`
	Awaits   bool                     `json:"awaits"`
	Receiver Party                    `json:"receiver"`
	Donors   []Party                  `json:"donors"`
	Lines    []string                 `json:"lines"`
}

// A Party gives or gets some amounts, over all its replicas.
type Party struct {
	Workload v1alpha1.WorkloadReference `json:"workload"`
	Evidence string                     `json:"evidence"`
	Amounts  []Amount                   `json:"amounts"`
}

// An Amount is so much of a resource.
type Amount struct {
	Resource string  `json:"resource"`
	Value    float64 `json:"value"`
}

// Rebalance returns its page, with open plans and starved workloads first.
func (s *State) Rebalance(query url.Values, taken Answer[snapshot.Snapshot]) *Rebalance {
	stored := s.plans()
	slices.SortStableFunc(stored, func(a, b *v1alpha1.RebalancePlan) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	open := filtered(stored, func(p *v1alpha1.RebalancePlan) bool { return p.Status.Phase.Open() })
	ended := filtered(stored, func(p *v1alpha1.RebalancePlan) bool { return !p.Status.Phase.Open() })
	r := &Rebalance{
		Plans: paged(mapped(slices.Concat(open, ended), newPlan), query, "plans"), PlansGap: s.forbidden(fleet.Plans),
		Findings: Answer[List[Finding]]{Gap: taken.Gap}, Problems: []string{},
	}
	if taken.Value == nil {
		return r
	}
	var findings []Finding
	troubled := map[string][]string{}
	for _, c := range rebalancing.NewOverview(taken.Value.Members, nil, rebalancing.Scope{}).Clusters {
		if c.Problem.Code != "" {
			troubled[c.Problem.Message] = append(troubled[c.Problem.Message], c.Name)
		}
		for _, f := range c.Findings {
			if s.covers(f.Namespace) {
				findings = append(findings, newFinding(c.Name, f))
			}
		}
	}
	for _, problem := range slices.Sorted(maps.Keys(troubled)) {
		r.Problems = append(r.Problems, strings.Join(troubled[problem], ", ")+": "+problem)
	}
	roles := []string{string(rebalance.Starved), string(rebalance.Spare), string(rebalance.PassedOver)}
	slices.SortStableFunc(findings, func(a, b Finding) int { return slices.Index(roles, a.Role) - slices.Index(roles, b.Role) })
	r.Findings.Value = new(paged(findings, query, "page"))
	return r
}

func newFinding(cluster string, f rebalance.Finding) Finding {
	known := func(list corev1.ResourceList, name corev1.ResourceName) *float64 {
		if q, is := list[name]; is {
			return new(amount(q))
		}
		return nil
	}
	return Finding{
		Workload: f.WorkloadReference, Cluster: cluster, Role: string(f.Role), Replicas: f.Replicas,
		Notes: filtered([]string{f.Evidence, f.Reason.Message}, func(note string) bool { return note != "" }),
		Usage: mapped(slices.Sorted(maps.Keys(f.Requested)), func(name corev1.ResourceName) Usage {
			return Usage{Resource: string(name), Requested: amount(f.Requested[name]), Used: known(f.Used, name), High: known(f.High, name)}
		}),
	}
}

var phaseTones = map[v1alpha1.RebalancePhase]Tone{
	v1alpha1.RebalanceProposed: Idle, v1alpha1.RebalanceUndone: Idle, v1alpha1.RebalanceCompleted: Good,
	v1alpha1.RebalanceAbandoned: Warn, v1alpha1.RebalanceRolledBack: Warn, v1alpha1.RebalanceReverted: Warn,
}

func newPlan(stored *v1alpha1.RebalancePlan) Plan {
	p := rebalancing.NewOverview(nil, []v1alpha1.RebalancePlan{*stored}, rebalancing.Scope{}).Plans[0]
	plan := Plan{
		Object: atollObject("RebalancePlan", p.Name), Cluster: p.Cluster, Tone: cmp.Or(phaseTones[p.Phase], Busy), Phase: string(p.Phase),
		Message: p.Message, Step: p.Step, Steps: p.Steps, Awaits: awaitsApproval(stored), Lines: listOf(rebalancing.Describe(&p.Transfer)),
		Receiver: newParty(p.Receiver, p.Steps, 1, p.Seats),
	}
	plan.Donors = mapped(p.Donors, func(donor v1alpha1.Party) Party { return newParty(donor, p.Steps, -1, nil) })
	return plan
}

// newParty counts growth for a sign of 1, and shrinkage for -1.
func newParty(p v1alpha1.Party, steps int32, sign float64, seats []v1alpha1.Seat) Party {
	sums := map[corev1.ResourceName]float64{}
	for _, c := range p.Changes {
		sums[c.Resource] += sign * float64(p.Replicas) * (amount(c.After(steps)) - amount(c.From))
	}
	for name, q := range orZero(p.Departure).Requests {
		sums[name] += float64(len(p.Departure.Pods)) * amount(q)
	}
	for _, seat := range seats {
		for name, q := range seat.Requests {
			sums[name] += amount(q)
		}
	}
	return Party{Workload: p.WorkloadReference, Evidence: p.Evidence, Amounts: mapped(slices.Sorted(maps.Keys(sums)), func(name corev1.ResourceName) Amount {
		return Amount{string(name), sums[name]}
	})}
}
