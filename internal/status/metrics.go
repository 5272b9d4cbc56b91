package status

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/atoll-fleet/atoll/internal/members"
)

// FleetCollector exports each member's health and capacity as they are at the scrape.
type FleetCollector struct {
	fleet                           *members.Fleet
	healthy, allocatable, allocated *prometheus.Desc
}

// NewFleetCollector returns the collector of a fleet.
func NewFleetCollector(fleet *members.Fleet) *FleetCollector {
	byResource := []string{"cluster", "resource"}
	return &FleetCollector{
		fleet:       fleet,
		healthy:     prometheus.NewDesc("atoll_member_healthy", "1 if the member is healthy and 0 if not. Absent until it has been probed.", []string{"cluster"}, nil),
		allocatable: prometheus.NewDesc("atoll_member_allocatable", "Allocatable of the member's ready nodes, in cores, bytes or units.", byResource, nil),
		allocated:   prometheus.NewDesc("atoll_member_allocated", "Requests of the member's pods, and of replicas on their way to it.", byResource, nil),
	}
}

// Describe implements prometheus.Collector.
func (c *FleetCollector) Describe(out chan<- *prometheus.Desc) {
	out <- c.healthy
	out <- c.allocatable
	out <- c.allocated
}

// Collect implements prometheus.Collector.
func (c *FleetCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	for _, state := range c.fleet.States() {
		if state.Healthy {
			gauge(c.healthy, 1, state.Name)
		} else if state.Judged {
			gauge(c.healthy, 0, state.Name)
		}
		if state.Session == nil {
			continue
		}
		summary := state.Session.Table.Summary()
		for name, allocatable := range summary.Allocatable {
			allocated := summary.Allocated[name]
			gauge(c.allocatable, allocatable.AsApproximateFloat64(), state.Name, string(name))
			gauge(c.allocated, allocated.AsApproximateFloat64(), state.Name, string(name))
		}
	}
}
