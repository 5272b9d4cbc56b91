// Package forecast writes the answers of what-if for people.
package forecast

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
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/whatif"
)

const none = "-"

// Plan returns the text of `atoll plan`.
func Plan(f *whatif.Forecast) string {
	if len(f.Changes) == 0 {
		return "No placement would change.\n" + notes(f.Basis)
	}
	var order []whatif.Effect
	counts := map[whatif.Effect]int{}
	for _, c := range f.Changes {
		for _, effect := range c.Effects {
			if counts[effect]++; counts[effect] == 1 {
				order = append(order, effect)
			}
		}
	}
	tally := join(order, ", ", func(effect whatif.Effect) string { return fmt.Sprint(counts[effect], " ", word(effect)) })
	return changes(f.Changes) + line("%s would change: %s.", status.Count(len(f.Changes), "object"), tally) + notes(f.Basis)
}

// Simulation returns the text of `atoll simulate`.
func Simulation(s *whatif.Simulation) string {
	lost, verdict := strings.Join(s.Lost, ", "), s.Survival
	if len(s.Changes) == 0 {
		return line("The loss of %s would touch no workload.", lost) + notes(s.Basis)
	}
	text := changes(s.Changes)
	if verdict.Survives {
		text += line("The fleet would survive the loss of %s%s.", lost, remarks(verdict))
	} else {
		text += line("The fleet would not survive the loss of %s%s.", lost, remarks(verdict))
	}
	return text + notes(s.Basis)
}

// remarks says what an outage costs, after a colon, if it costs anything.
func remarks(s whatif.Survival) string {
	if cost := Cost(s); cost != "" {
		return ": " + cost
	}
	return ""
}

// Cost says what an outage costs, if anything.
func Cost(s whatif.Survival) string {
	var parts []string
	if s.MissingReplicas > 0 {
		parts = append(parts, "no place for "+status.Count(int(s.MissingReplicas), "replica"))
		if len(s.Missing) > 0 {
			parts[0] += " (" + resources(s.Missing) + ")"
		}
	}
	if s.PreemptedReplicas > 0 {
		parts = append(parts, fmt.Sprint(s.PreemptedReplicas, " preempted"))
	}
	if s.PinnedReplicas > 0 {
		parts = append(parts, fmt.Sprint(s.PinnedReplicas, " pinned and down"))
	}
	return strings.Join(parts, ", ")
}

func changes(all []whatif.Change) string {
	var table terminal.Table
	table.Row("NAMESPACE", "OBJECT", "CHANGE", "FROM", "TO", "MISSING", "DELAY")
	for _, c := range all {
		missing, delay := none, none
		if c.Missing > 0 {
			missing = strconv.Itoa(int(c.Missing))
		}
		if c.Delay != nil {
			delay = c.Delay.Duration.String()
		}
		table.Row(cmp.Or(c.Object.Namespace, none), name(c.Object), join(c.Effects, ", ", word), shares(c.Before), shares(c.After), missing, delay)
		for _, p := range c.Preemptions {
			table.Note(fmt.Sprintf("gives up %d in %s to %s", p.Replicas, p.Cluster, p.By))
		}
		if c.Policy != nil {
			table.Note("passes to " + c.Policy.String())
		}
		if len(c.OverriddenIn) > 0 {
			table.Note("other overrides in " + strings.Join(c.OverriddenIn, ", "))
		}
		if c.Has(whatif.Released) {
			table.Note("no policy selects it any more: its copies stay as they are")
		}
		if c.Reason != "" {
			table.Note(c.Reason + ": " + c.Message)
		}
	}
	return table.String() + "\n"
}

func word(effect whatif.Effect) string {
	if effect == whatif.LosesCopy {
		return "loses a copy"
	}
	return strings.ToLower(string(effect))
}

func name(ref v1alpha1.ObjectReference) string { return ref.Kind + "/" + ref.Name }

func shares(all placement.Shares) string {
	return cmp.Or(join(slices.Sorted(maps.Keys(all)), ",", func(cluster string) string { return fmt.Sprintf("%s=%d", cluster, all[cluster]) }), none)
}

func resources(list corev1.ResourceList) string {
	return join(slices.Sorted(maps.Keys(list)), ",", func(name corev1.ResourceName) string { return fmt.Sprintf("%s=%s", name, new(list[name])) })
}

func notes(b whatif.Basis) string {
	return join(b.Notes, "", func(note string) string { return line("Note: %s.", note) })
}

func line(format string, args ...any) string {
	return terminal.Safe(fmt.Sprintf(format, args...)) + "\n"
}

func join[T any](items []T, separator string, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}
