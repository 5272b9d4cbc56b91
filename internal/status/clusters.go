package status

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/scheduler"
	"github.com/atoll-fleet/atoll/internal/work"
)

const (
	clusterWorkers = 2
	// capacityDelay gathers many pods' comings and goings into one write.
	capacityDelay = 2 * time.Second
	// heartbeat is the least time between writes that bring nothing but a probe's time.
	heartbeat   = 10 * time.Second
	straysShown = 50
)

// Clusters writes the status of registrations.
type Clusters struct {
	hub        *hub.Hub
	fleet      *members.Fleet
	dispatcher *delivery.Dispatcher
	scheduler  *scheduler.Scheduler
	queue      *work.Queue[string]
}

// NewClusters returns the writer, subscribed to its inputs.
func NewClusters(h *hub.Hub, fleet *members.Fleet, ledger *capacity.Ledger, dispatcher *delivery.Dispatcher, placer *scheduler.Scheduler) *Clusters {
	c := &Clusters{hub: h, fleet: fleet, dispatcher: dispatcher, scheduler: placer, queue: work.NewQueue[string]("clusters")}
	fleet.OnChange(c.queue.Add)
	fleet.OnProbe(c.queue.Add)
	ledger.OnChange(func(name string, _ bool) { c.queue.AddAfter(name, capacityDelay) })
	return c
}

// Run writes status until ctx ends.
func (c *Clusters) Run(ctx context.Context) { c.queue.Run(ctx, clusterWorkers, c.reconcile) }

func (c *Clusters) reconcile(ctx context.Context, name string) (time.Duration, error) {
	registration, state := c.hub.Registrations.Get(types.NamespacedName{Name: name}), c.fleet.State(name)
	if registration == nil || state == nil || !state.Judged || state.Registration.UID != registration.UID {
		return 0, nil
	}
	recorded := registration.Status
	recent := recorded.LastProbeTime != nil && state.LastProbe.Sub(recorded.LastProbeTime.Time) < heartbeat
	if recent && recorded.Healthy && state.Healthy && recorded.ObservedGeneration == state.Registration.Generation && c.scheduler.Swamped() {
		return capacityDelay, nil // In a burst, its room waits for the next probe.
	}
	status := c.statusOf(state, recorded)
	if recent && equality.Semantic.DeepEqual(recorded, status) {
		return 0, nil
	}
	status.LastProbeTime = second(state.LastProbe)
	_, err := c.hub.Registrations.PatchStatus(ctx, c.hub.Client, registration, hub.Set("/status", status))
	return 0, client.IgnoreNotFound(err)
}

func (c *Clusters) statusOf(state *members.State, recorded v1alpha1.ClusterRegistrationStatus) v1alpha1.ClusterRegistrationStatus {
	status := recorded
	status.ObservedGeneration, status.Healthy = state.Registration.Generation, state.Healthy
	status.ClusterID, status.Hub, status.KubernetesVersion = state.ClusterID, state.ClusterID == c.hub.ID, state.Version
	status.RecentOutages = nil
	for _, start := range state.Outages {
		status.RecentOutages = append(status.RecentOutages, *second(start))
	}
	if state.Session != nil {
		summary, strays := state.Session.Table.Summary(), c.dispatcher.Strays(state.Name, state.Session)
		status.ReadyNodes, status.ObservedCapacity, status.AllocatedCapacity = summary.ReadyNodes, summary.Allocatable, summary.Allocated
		status.StrayCount, status.Strays = int32(len(strays)), strays[:min(len(strays), straysShown)]
	}

	readiness := conditions.Reconciling(state.Reason, state.Message)
	switch state.Reason {
	case v1alpha1.ReasonHealthy:
		readiness = conditions.Ready(state.Reason, "the member answers and has ready nodes")
	case v1alpha1.ReasonKubeconfigMissing, v1alpha1.ReasonKubeconfigInvalid, v1alpha1.ReasonUnauthorized,
		v1alpha1.ReasonDuplicateCluster, v1alpha1.ReasonWrongCluster, v1alpha1.ReasonTunnelsDisabled:
		readiness = conditions.Stalled(state.Reason, state.Message)
	}
	status.Conditions = conditions.Succeed(nil, readiness, status.ObservedGeneration, *second(state.Since))
	return status
}
