package rebalance

import "github.com/atoll-fleet/atoll/api/v1alpha1"

// Readings is the usage of a member's workloads. One that has none is unknown, and not idle.
type Readings map[v1alpha1.WorkloadReference]*Usage

// Usage is what the metrics say of one workload.
type Usage struct {
	// Containers are by name. Each figure is that of one replica.
	Containers map[string]ContainerUsage
	// OOMKilled is set if the history shows that of any of its pods.
	OOMKilled bool
	// Breached names the SLOs that it has breached for all of the recent window, and Breaching those that it does at its end.
	Breached, Breaching []string
}

// ContainerUsage is the usage of one container.
type ContainerUsage struct {
	// Series is by Resource.
	Series [resources]Series
	// Throttled is the least share of its CPU periods that were throttled at any time in the recent window.
	Throttled float64
}

// Series sums up the use of one resource: in thousandths of a CPU, or in bytes.
type Series struct {
	// Coverage is the share of the history that has samples, from 0 to 1.
	Coverage float64
	// P95 and Peak are of the busiest replica at each moment of the history.
	P95, Peak int64

	// Recent is set if the recent window has no gap. The rest is then of that window.
	Recent bool
	// Lowest and Median are of the mean over the replicas.
	Lowest, Median int64
	// Latest is of the busiest replica at the window's end.
	Latest int64
}
