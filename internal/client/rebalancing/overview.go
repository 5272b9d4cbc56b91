// Package rebalancing shows what the rebalancer has found, and passes on an operator's word on its plans.
package rebalancing

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/rebalance"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// Overview is the answer of `atoll rebalance`.
type Overview struct {
	Clusters []Cluster `json:"clusters"`
	Plans    []Plan    `json:"plans"`
	// Notes say what is missing from it.
	Notes []string `json:"notes,omitempty"`
}

// Cluster is the latest pass over a member.
type Cluster struct {
	Name             string `json:"name"`
	rebalance.Report `json:",inline"`
}

// Plan is a RebalancePlan.
type Plan struct {
	Name              string                  `json:"name"`
	Phase             v1alpha1.RebalancePhase `json:"phase"`
	Step              int32                   `json:"step"`
	Approved          bool                    `json:"approved,omitempty"`
	Message           string                  `json:"message,omitempty"`
	v1alpha1.Transfer `json:",inline"`
}

// Scope narrows an overview. What is empty admits all.
type Scope struct {
	Clusters  []string
	Namespace string
}

func (s Scope) hasCluster(name string) bool {
	return len(s.Clusters) == 0 || slices.Contains(s.Clusters, name)
}

func (s Scope) hasNamespace(name string) bool { return s.Namespace == "" || s.Namespace == name }

// NewOverview joins a snapshot's findings with the hub's plans.
func NewOverview(members []snapshot.Member, plans []v1alpha1.RebalancePlan, scope Scope) *Overview {
	o := &Overview{Clusters: []Cluster{}, Plans: []Plan{}}
	for _, m := range members {
		if !scope.hasCluster(m.Name) {
			continue
		}
		report := *cmp.Or(m.Rebalancing, &rebalance.Report{
			Problem: rebalance.Reason{Code: v1alpha1.ReasonNoPrometheus, Message: "its registration has no spec.prometheus"},
		})
		report.Findings = slices.DeleteFunc(slices.Clone(report.Findings), func(f rebalance.Finding) bool { return !scope.hasNamespace(f.Namespace) })
		o.Clusters = append(o.Clusters, Cluster{m.Name, report})
	}
	for _, plan := range plans {
		t := plan.Spec.Transfer
		if !scope.hasCluster(t.Cluster) || !slices.ContainsFunc(t.Parties(), func(p v1alpha1.Party) bool { return scope.hasNamespace(p.Namespace) }) {
			continue
		}
		p := Plan{Name: plan.Name, Phase: cmp.Or(plan.Status.Phase, v1alpha1.RebalanceProposed), Step: plan.Status.Step, Approved: plan.Spec.Approved, Transfer: t}
		if ready := meta.FindStatusCondition(plan.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
			p.Message = ready.Message
		}
		o.Plans = append(o.Plans, p)
	}
	return o
}
