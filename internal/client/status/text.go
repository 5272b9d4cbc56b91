package status

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

const (
	barWidth    = 10
	straysShown = 3
	none        = "-"
)

// Text returns the report for people to read, with ages as of now.
func (r Report) Text(now time.Time) string {
	var sections []string
	for _, warning := range r.Warnings {
		sections = append(sections, "Warning: "+terminal.Safe(warning)+"\n")
	}
	sections = append(sections, r.clustersText(now))
	if len(r.Workloads) > 0 || len(r.Objects) == 0 {
		sections = append(sections, r.workloadsText(now))
	}
	if len(r.Objects) > 0 {
		sections = append(sections, r.objectsText(now))
	} else if slices.Contains(r.Forbidden, fleet.Bindings) {
		sections = append(sections, "What policies place is not shown: you may not list bindings.\n")
	}
	if len(r.PendingRemovals) > 0 {
		sections = append(sections, r.removalsText(now))
	}
	return strings.Join(sections, "\n")
}

func (r Report) clustersText(now time.Time) string {
	switch {
	case slices.Contains(r.Forbidden, fleet.Clusters):
		return "Clusters are not shown: you may not list them.\n"
	case len(r.Clusters) == 0:
		return "No clusters. Add one with `atoll join`.\n"
	}
	resources := shownResources(r.Clusters)
	header := []string{"CLUSTER", "REGION", "STATUS", "NODES"}
	for _, name := range resources {
		header = append(header, strings.ToUpper(string(name)))
	}
	var table terminal.Table
	table.Row(header...)
	for _, c := range r.Clusters {
		row := []string{c.Name, c.Region, c.statusText(), strconv.Itoa(int(c.ReadyNodes))}
		for _, name := range resources {
			row = append(row, c.gauge(name))
		}
		if c.Stale && len(c.Capacity) > 0 {
			row = append(row, "(stale)")
		}
		table.Row(row...)
		for _, note := range c.notes(now) {
			table.Note(note)
		}
	}
	return table.String()
}

// shownResources are cpu, memory and the extended resources that any cluster has.
func shownResources(clusters []Cluster) []corev1.ResourceName {
	extended := sets.New[corev1.ResourceName]()
	for _, c := range clusters {
		for name, amount := range c.Capacity {
			if strings.Contains(string(name), "/") && !amount.IsZero() {
				extended.Insert(name)
			}
		}
	}
	return append([]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}, sets.List(extended)...)
}

func (c Cluster) hasTaint(key string) bool {
	return slices.ContainsFunc(c.Taints, func(t v1alpha1.Taint) bool { return t.Key == key })
}

func (c Cluster) statusText() string {
	switch {
	case c.hasTaint(v1alpha1.DrainedTaint):
		return c.Reason + ",Drained"
	case c.hasTaint(v1alpha1.CordonedTaint):
		return c.Reason + ",Cordoned"
	default:
		return c.Reason
	}
}

func (c Cluster) notes(now time.Time) []string {
	var notes []string
	switch {
	case !c.Healthy && c.Since != nil:
		notes = append(notes, strings.TrimSuffix(fmt.Sprintf("unhealthy for %s: %s", age(*c.Since, now), c.Message), ": "))
	case !c.Healthy:
		notes = append(notes, c.Message)
	}
	if c.Hub {
		notes = append(notes, "the hub's own cluster")
	}
	if len(c.Taints) > 0 {
		notes = append(notes, "taints: "+joinMapped(c.Taints, taintText))
	}
	if c.StrayCount > 0 {
		shown := c.Strays[:min(len(c.Strays), straysShown)]
		note := Count(int(c.StrayCount), "stray") + ", left running: " + joinMapped(shown, v1alpha1.ObjectReference.String)
		if more := int(c.StrayCount) - len(shown); more > 0 {
			note += fmt.Sprintf(" and %d more", more)
		}
		notes = append(notes, note)
	}
	return notes
}

func taintText(t v1alpha1.Taint) string {
	if t.Value == "" {
		return t.Key + ":" + string(t.Effect)
	}
	return t.Key + "=" + t.Value + ":" + string(t.Effect)
}

func (c Cluster) gauge(name corev1.ResourceName) string {
	capacity, allocated := c.Capacity[name], c.Allocated[name]
	total, used := capacity.AsApproximateFloat64(), allocated.AsApproximateFloat64()
	if total <= 0 {
		return none
	}
	unit, suffix := 1.0, ""
	if name == corev1.ResourceMemory {
		unit, suffix = 1<<30, "Gi"
	}
	return fmt.Sprintf("%s %s/%s%s", bar(used/total), number(used/unit), number(total/unit), suffix)
}

// bar looks empty only when nothing is used, and full only when all is.
func bar(fraction float64) string {
	filled := 0
	switch {
	case fraction >= 1:
		filled = barWidth
	case fraction > 0:
		filled = min(max(int(math.Round(fraction*barWidth)), 1), barWidth-1)
	}
	return strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled)
}

func number(value float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0")
}

func (r Report) workloadsText(now time.Time) string {
	switch {
	case len(r.Workloads) > 0:
	case r.Namespace == "":
		return "No workloads.\n"
	default:
		return fmt.Sprintf("No workloads in namespace %s. -A shows all namespaces.\n", terminal.Safe(r.Namespace))
	}
	var table terminal.Table
	table.Row("WORKLOAD", "READY", "STATUS", "STRATEGY", "PLACEMENT")
	for _, w := range r.Workloads {
		name := w.Name
		if r.Namespace == "" {
			name = w.Namespace + "/" + w.Name
		}
		spread := joinMapped(w.Placements, func(p v1alpha1.PlacementStatus) string { return placementText(p, now) })
		table.Row(name, fmt.Sprintf("%d/%d", w.ReadyReplicas, w.Replicas), w.Reason, string(w.Strategy), cmp.Or(spread, none))
		explain(&table, w.Ready, w.State, w.Scheduling)
	}
	return table.String()
}

// explain notes why the last row is not ready, and what the scheduler has to add.
// Of a ready object that is only a failover, which is yet to be undone, or that it cannot move.
func explain(table *terminal.Table, ready bool, state State, scheduling *State) {
	if !ready && state.Message != "" {
		table.Note(state.Message)
	}
	switch s := scheduling; {
	case s == nil, s.Reason == v1alpha1.ReasonPlaced, s.Reason == state.Reason, state.Reason == ReasonUnobserved:
	case !ready, s.Reason == v1alpha1.ReasonFailedOver, s.Reason == v1alpha1.ReasonStateful:
		table.Note(s.summary())
	}
}

func placementText(p v1alpha1.PlacementStatus, now time.Time) string {
	text := fmt.Sprintf("%s %d/%d", p.ClusterName, p.ReadyReplicas, p.Replicas)
	if p.StaleSince != nil {
		text += fmt.Sprintf(" (stale %s)", age(*p.StaleSince, now))
	}
	return text
}

func (r Report) removalsText(now time.Time) string {
	var table terminal.Table
	table.Row("PENDING REMOVAL", "WAITS FOR", "AGE")
	for _, removal := range r.PendingRemovals {
		table.Row(removal.Target.String(), removal.ClusterName, age(removal.Since, now))
	}
	return table.String()
}

// age is never negative, although the hub's clock may be ahead.
func age(since metav1.Time, now time.Time) string {
	return duration.HumanDuration(max(0, now.Sub(since.Time)))
}

// Count returns a number with its noun, such as "1 replica" or "2 replicas".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func joinMapped[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}
