package manager

import (
	"context"
	"sync"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/revisions"
	"github.com/atoll-fleet/atoll/internal/scheduler"
	"github.com/atoll-fleet/atoll/internal/source"
	"github.com/atoll-fleet/atoll/internal/status"
)

// lead runs every controller until ctx ends, and calls synced once they have caught up with the hub.
func lead(ctx context.Context, h *hub.Hub, options Options, synced func()) error {
	registry := prometheus.NewRegistry()
	ledger := capacity.NewLedger()
	store := revisions.NewStore(h.Client)
	known := kinds.NewRegistry(h)
	fleet := members.NewFleet(ctx, h, ledger, options.AllowedExecPlugins, registry)
	catalog := source.NewCatalog(h, known, fleet)
	dispatcher := delivery.NewDispatcher(h, fleet, known, store, registry)
	placer := scheduler.New(scheduler.Inputs{Hub: h, Catalog: catalog, Fleet: fleet, Ledger: ledger, Revisions: store, Copies: dispatcher.Board}, registry)
	workloads := status.NewWorkloads(h, catalog, fleet, placer, dispatcher.Board)
	clusters := status.NewClusters(h, fleet, ledger, dispatcher)

	registry.MustRegister(status.NewFleetCollector(fleet))
	if err := metrics.Registry.Register(registry); err != nil {
		return err
	}
	defer metrics.Registry.Unregister(registry)

	for _, sync := range []func(context.Context) error{h.Sync, known.Sync, catalog.Sync} {
		if err := sync(ctx); err != nil {
			return err
		}
	}
	synced()
	logr.FromContextOrDiscard(ctx).Info("Leading", "hosted", h.Hosted, "members", len(fleet.States()), "bindings", len(h.Bindings.List()))

	var running sync.WaitGroup
	for _, run := range []func(context.Context){known.Run, catalog.Run, placer.Run, dispatcher.Run, workloads.Run, clusters.Run} {
		running.Go(func() { run(ctx) })
	}
	running.Wait()
	fleet.Wait()
	return nil
}
