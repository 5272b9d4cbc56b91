package forecast

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/atoll-fleet/atoll/internal/client/terminal"
	"github.com/atoll-fleet/atoll/internal/whatif"
)

// Capacity returns the text of `atoll capacity`.
func Capacity(c *whatif.Capacity) string {
	if len(c.Clusters) == 0 {
		return "No cluster has joined: see `atoll join`.\n"
	}
	shown := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}
	for _, name := range slices.Sorted(maps.Keys(c.Total.Allocatable)) {
		if strings.Contains(string(name), "/") {
			shown = append(shown, name)
		}
	}

	table := &capacityTable{measured: len(c.Total.Used) > 0}
	section := func(heading string, parts ...whatif.Part) {
		table.row(heading, "NODES", "RESOURCE", "ALLOCATABLE", "REQUESTED", "USED", "RECLAIMABLE", "STRANDED", "IF LOST")
		for _, p := range parts {
			addRows(table, p, shown, survival(p.Loss))
		}
	}
	section("CLUSTER", c.Clusters...)
	table.Row()
	section("REGION", c.Regions...)
	table.Row()
	addRows(table, whatif.Part{Name: "TOTAL", Usage: c.Total}, shown, "")
	return table.String() + notes(c.Basis)
}

// capacityTable has the columns of usage only if that is measured somewhere.
type capacityTable struct {
	terminal.Table
	measured bool
}

func (t *capacityTable) row(cells ...string) {
	const used, stranded = 5, 7
	if !t.measured {
		cells = slices.Delete(cells, used, stranded)
	}
	t.Row(cells...)
}

func addRows(table *capacityTable, p whatif.Part, shown []corev1.ResourceName, ifLost string) {
	name, nodes := p.Name, strconv.Itoa(p.Nodes)
	for _, resource := range shown {
		if _, has := p.Allocatable[resource]; has {
			used, reclaimable := none, none
			if _, known := p.Used[resource]; known {
				used, reclaimable = amount(p.Used, resource), amount(p.Reclaimable, resource)
			}
			table.row(name, nodes, string(resource), amount(p.Allocatable, resource), amount(p.Requested, resource), used, reclaimable, amount(p.Stranded, resource), ifLost)
			name, nodes, ifLost = "", "", ""
		}
	}
	if name != "" {
		table.row(name, nodes, none, none, none, none, none, none, ifLost)
	} else if cost := p.HourlyCost; cost != nil {
		table.row("", "", "cost/hour", fmt.Sprintf("%.2f", cost.Allocatable), fmt.Sprintf("%.2f", cost.Requested), "", "", fmt.Sprintf("%.2f", cost.Stranded))
	}
}

func survival(s *whatif.Survival) string {
	switch {
	case s == nil:
		return "unhealthy already"
	case s.Survives:
		return "fleet survives" + remarks(*s)
	}
	return "fleet falls short" + remarks(*s)
}

func amount(list corev1.ResourceList, name corev1.ResourceName) string {
	value, unit := new(list[name]).AsApproximateFloat64(), ""
	if name == corev1.ResourceMemory && value > 0 {
		value, unit = value/(1<<30), "Gi"
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(value, 'f', 2, 64), "0"), ".") + unit
}
