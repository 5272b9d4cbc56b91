package rebalancer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// maxStem leaves room in a plan's name for the suffix that the hub draws.
const maxStem = 52

// remember tells the workloads what plans say of them. It is from these, and from their own
// annotations, that cooldowns and bars are known, so a restart forgets none.
func (v *view) remember() {
	for _, plan := range v.Hub.RebalancePlans.List() {
		t, status := &plan.Spec.Transfer, &plan.Status
		if t.Cluster != v.name {
			if w := v.Find(t.Receiver.WorkloadReference); w != nil && w.Source != nil && seatsFor(plan, w.Source) {
				w.Barred = cmp.Or(w.Barred, inPlan(plan))
			}
			continue
		}
		for i, party := range t.Parties() {
			w := v.Find(party.WorkloadReference)
			if w == nil || w.Policy == nil || party.UID != "" && party.UID != w.UID {
				continue
			}
			if status.Since != nil && (status.Step > 0 || status.Fault != nil || plan.Spec.Undo) {
				w.Changed = later(w.Changed, status.Since.Time)
			}
			if status.Since != nil && status.Step > 0 && i == 0 && len(party.Changes) > 0 {
				w.Received = later(w.Received, status.Since.Time)
			}
			w.Barred = cmp.Or(v.bar(plan, w, i == 0), w.Barred)
		}
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func inPlan(plan *v1alpha1.RebalancePlan) rebalance.Reason {
	return rebalance.Reason{Code: rebalance.InPlan, Message: "it is part of the plan " + plan.Name}
}

func seatsFor(plan *v1alpha1.RebalancePlan, source *v1alpha1.ObjectReference) bool {
	t := &plan.Spec.Transfer
	return plan.Status.Phase.Open() && len(t.Seats) > 0 && source != nil && t.Receiver.Source != nil && *t.Receiver.Source == *source
}

// bar returns why a plan keeps one of its workloads out of new ones.
func (v *view) bar(plan *v1alpha1.RebalancePlan, w *rebalance.Workload, receiver bool) rebalance.Reason {
	status, remedy := &plan.Status, "; delete the plan "+plan.Name+" to let it take part again"
	blamed := status.Fault != nil && status.Fault.WorkloadReference == w.WorkloadReference
	switch {
	case status.Phase.Open():
		return inPlan(plan)
	case blamed && status.Fault.Reason == v1alpha1.FaultReverted:
		return rebalance.Reason{Code: rebalance.Reverted, Message: status.Fault.Message + remedy}
	case status.Phase == v1alpha1.RebalanceUndone && receiver:
		return rebalance.Reason{Code: rebalance.Undone, Message: "what it received was undone" + remedy}
	case blamed && status.Since != nil && v.Now.Sub(status.Since.Time) < w.Policy.History:
		return rebalance.Reason{Code: rebalance.RolledBack, Message: "a step was rolled back, since " + status.Fault.Message + remedy}
	}
	return rebalance.Reason{}
}

// propose runs the planner on fresh evidence, publishes its findings and records its transfers.
func (v *view) propose(ctx context.Context) (err error) {
	planned := rebalance.Plan(v.Cluster)
	o := &outcome{Report: rebalance.Report{Findings: planned.Findings}, policies: v.evidence.policies}
	for _, p := range v.policies {
		o.Problem, o.PartialHistory = cmp.Or(o.Problem, v.reading(p).problem), o.PartialHistory || v.reading(p).Partial
	}
	if v.evidence.used != nil {
		o.Used = v.evidence.used.List()
	}
	v.publish(o)
	for _, transfer := range planned.Transfers {
		err = errors.Join(err, v.record(ctx, transfer))
	}
	return err
}

func (v *view) record(ctx context.Context, t v1alpha1.Transfer) error {
	if len(t.Seats) > 0 && t.Receiver.Source != nil {
		v.proposing.Lock()
		defer v.proposing.Unlock()
		if slices.ContainsFunc(v.Hub.RebalancePlans.List(), func(p *v1alpha1.RebalancePlan) bool { return seatsFor(p, t.Receiver.Source) }) {
			return nil
		}
	}
	stem := strings.ReplaceAll(t.Cluster+"-"+t.Receiver.Name, ".", "-")
	plan := &v1alpha1.RebalancePlan{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: strings.TrimRight(stem[:min(len(stem), maxStem)], "-") + "-", Labels: map[string]string{v1alpha1.ClusterLabel: t.Cluster},
		},
		Spec: v1alpha1.RebalancePlanSpec{Transfer: t},
	}
	if err := v.Hub.Client.Create(ctx, plan); err != nil {
		return err
	}
	v.Hub.RebalancePlans.Wrote(plan)
	v.phases.WithLabelValues(string(v1alpha1.RebalanceProposed)).Inc()
	v.Hub.Events.Eventf(plan, nil, corev1.EventTypeNormal, string(v1alpha1.RebalanceProposed), "Rebalance", "%.900s", t.Receiver.String()+": "+t.Receiver.Evidence)
	return nil
}
