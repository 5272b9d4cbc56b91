package rebalancing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

const none = "-"

// Text returns the overview for people. Amounts are those of one replica.
func Text(o *Overview) string {
	sections := []string{o.starved(), o.spare(), o.plans(), o.passedOver(), o.notes()}
	return strings.Join(slices.DeleteFunc(sections, func(text string) bool { return text == "" }), "\n")
}

// table has a row for each finding of a role, or is empty without any.
func (o *Overview) table(role rebalance.Role, headings []string, add func(*terminal.Table, []string, rebalance.Finding)) string {
	var table terminal.Table
	table.Row(slices.Concat(headings[:1], []string{"CLUSTER"}, headings[1:])...)
	empty := table.String()
	for _, c := range o.Clusters {
		for _, f := range c.Findings {
			if f.Role == role {
				add(&table, []string{name(f.WorkloadReference), c.Name}, f)
			}
		}
	}
	if text := table.String(); text != empty {
		return text
	}
	return ""
}

func (o *Overview) starved() string {
	text := o.table(rebalance.Starved, []string{"STARVED", "REPLICAS", "CAUSE", "REQUESTS", "USES", "NEEDS"}, func(t *terminal.Table, cells []string, f rebalance.Finding) {
		t.Row(append(cells, strconv.Itoa(int(f.Replicas)), string(f.Cause), amounts(f.Requested), amounts(f.Used), amounts(f.Need))...)
		t.Note(f.Evidence)
		explain(t, f)
	})
	if text == "" && slices.ContainsFunc(o.Clusters, func(c Cluster) bool { return c.Problem == rebalance.Reason{} }) {
		return "No workload is known to be starved.\n"
	}
	return text
}

func (o *Overview) spare() string {
	return o.table(rebalance.Spare, []string{"HAS SPARE", "REPLICAS", "REQUESTS", "P95/PEAK", "SPARE"}, func(t *terminal.Table, cells []string, f rebalance.Finding) {
		t.Row(append(cells, strconv.Itoa(int(f.Replicas)), amounts(f.Requested), amounts(f.High), amounts(f.Spare))...)
		explain(t, f)
	})
}

func (o *Overview) passedOver() string {
	return o.table(rebalance.PassedOver, []string{"PASSED OVER", "REASON", "WHY"}, func(t *terminal.Table, cells []string, f rebalance.Finding) {
		t.Row(append(cells, f.Reason.Code, f.Reason.Message)...)
	})
}

func explain(t *terminal.Table, f rebalance.Finding) {
	if f.Reason.Code != "" {
		t.Note(f.Reason.Code + ": " + f.Reason.Message)
	}
}

func (o *Overview) plans() string {
	if len(o.Plans) == 0 {
		return ""
	}
	var table terminal.Table
	table.Row("PLAN", "CLUSTER", "CAUSE", "STEP", "PHASE")
	for _, p := range o.Plans {
		table.Row(p.Name, p.Cluster, string(p.Cause), fmt.Sprintf("%d/%d", p.Step, p.Steps), string(p.Phase))
		for _, line := range Describe(&p.Transfer) {
			table.Note(line)
		}
		if p.Message != "" {
			table.Note(p.Message)
		}
	}
	return table.String()
}

// Describe returns a line for each change of a transfer.
func Describe(t *v1alpha1.Transfer) (lines []string) {
	for _, party := range append(slices.Clone(t.Donors), t.Receiver) {
		who := name(party.WorkloadReference)
		for _, c := range party.Changes {
			r, method := rebalance.ResourceOf(c.Resource), "in place"
			if party.Method == v1alpha1.ResizeByRollout {
				method = "by rollout"
			}
			lines = append(lines, fmt.Sprintf("%s, container %s: %s %s to %s in %s, %s",
				who, c.Container, c.Resource, r.Format(r.Amount(c.From)), r.Format(r.Amount(c.After(t.Steps))), status.Count(int(party.Replicas), "replica"), method))
		}
		if d := party.Departure; d != nil {
			lines = append(lines, fmt.Sprintf("%s: moves %s to %s", who, status.Count(len(d.Pods), "replica"), strings.Join(slices.Sorted(maps.Keys(d.To)), ", ")))
		}
	}
	for _, seat := range t.Seats {
		lines = append(lines, fmt.Sprintf("%s: gets room for a replica on %s", name(t.Receiver.WorkloadReference), seat.Node))
	}
	return lines
}

func (o *Overview) notes() (text string) {
	notes, troubled := slices.Clone(o.Notes), map[string][]string{}
	var partial []string
	for _, c := range o.Clusters {
		if c.Problem.Code != "" {
			troubled[c.Problem.Message] = append(troubled[c.Problem.Message], c.Name)
		}
		if c.PartialHistory {
			partial = append(partial, c.Name)
		}
	}
	for _, problem := range slices.Sorted(maps.Keys(troubled)) {
		notes = append(notes, "nothing is changed in "+strings.Join(troubled[problem], ", ")+": "+problem)
	}
	if len(partial) > 0 {
		notes = append(notes, "history is partial in "+strings.Join(partial, ", ")+": without kube-state-metrics, only the pods that still run have one")
	}
	if len(o.Clusters)+len(notes) == 0 {
		return "No cluster has joined: see `atoll join`.\n"
	}
	for _, note := range notes {
		text += terminal.Safe("Note: "+note+".") + "\n"
	}
	return text
}

func name(ref v1alpha1.WorkloadReference) string {
	return ref.Namespace + "/" + strings.ToLower(ref.Kind) + "/" + ref.Name
}

func amounts(list corev1.ResourceList) string {
	var parts []string
	for r, amount := range rebalance.AmountsOf(list) {
		if amount != 0 {
			parts = append(parts, rebalance.Resource(r).Format(amount))
		}
	}
	return cmp.Or(strings.Join(parts, ","), none)
}
