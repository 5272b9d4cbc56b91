package usage

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

const (
	mebibyte = 1 << 20
	unknown  = "-"
)

// Text returns the report as a table, or nothing if there are no pods.
func (r Report) Text() string {
	if len(r.Pods) == 0 {
		return ""
	}
	var table terminal.Table
	table.Row("CLUSTER", "POD", "CPU", "CPU/REQUEST", "MEMORY", "MEMORY/REQUEST")
	for _, pod := range r.Pods {
		table.Row(slices.Concat([]string{pod.Cluster, pod.Name}, cells(pod.Usage, pod.Requests))...)
	}
	var total *Amount
	if r.Total.Pods > 0 {
		total = &r.Total.Usage
	}
	table.Row(slices.Concat([]string{"(total)", fmt.Sprintf("%d of %d measured", r.Total.Pods, len(r.Pods))}, cells(total, r.Total.Requests))...)
	if len(r.Missing) > 0 {
		names := make([]string, len(r.Missing))
		for i, gap := range r.Missing {
			names[i] = gap.Cluster
		}
		table.Note("without " + strings.Join(names, ", "))
	}
	return table.String()
}

func cells(used *Amount, requests Amount) []string {
	if used == nil {
		return []string{unknown, unknown, unknown, unknown}
	}
	return []string{
		fmt.Sprintf("%dm", used.MilliCPU), percent(used.MilliCPU, requests.MilliCPU),
		fmt.Sprintf("%.0fMi", math.Round(float64(used.MemoryBytes)/mebibyte)), percent(used.MemoryBytes, requests.MemoryBytes),
	}
}

func percent(used, requested int64) string {
	if requested == 0 {
		return unknown
	}
	return fmt.Sprintf("%.0f%%", math.Round(100*float64(used)/float64(requested)))
}
