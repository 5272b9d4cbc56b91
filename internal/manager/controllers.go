package manager

import (
	"context"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/atoll-fleet/atoll/internal/apiserver"
	"github.com/atoll-fleet/atoll/internal/autoscale"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/rebalancer"
	"github.com/atoll-fleet/atoll/internal/revisions"
	"github.com/atoll-fleet/atoll/internal/scheduler"
	"github.com/atoll-fleet/atoll/internal/source"
	"github.com/atoll-fleet/atoll/internal/status"
	"github.com/atoll-fleet/atoll/internal/tunnel"
)

// A runner works until its context ends. An error ends the term.
type runner func(context.Context) error

func unfailing(run func(context.Context)) runner {
	return func(ctx context.Context) error {
		run(ctx)
		return nil
	}
}

// lead runs every controller until ctx ends, and calls synced once they have caught up with the hub.
func lead(ctx context.Context, h *hub.Hub, options Options, synced func()) error {
	running, ctx := errgroup.WithContext(ctx)
	registry := prometheus.NewRegistry()
	ledger := capacity.NewLedger()
	store := revisions.NewStore(h.Client)
	known := kinds.NewRegistry(h)
	var tunnels *tunnel.Server
	if options.API.Enabled() {
		tunnels = tunnel.NewServer(ctx, h)
	}
	fleet := members.NewFleet(ctx, h, ledger, tunnels, options.AllowedExecPlugins, registry)
	catalog := source.NewCatalog(h, known, fleet, options.autoscalerKinds())
	dispatcher := delivery.NewDispatcher(h, fleet, known, store, registry)
	placer := scheduler.New(scheduler.Inputs{Hub: h, Catalog: catalog, Fleet: fleet, Ledger: ledger, Revisions: store, Copies: dispatcher.Board, Survey: dispatcher.Survey}, registry)
	workloads := status.NewWorkloads(h, catalog, fleet, placer, dispatcher.Board)
	clusters := status.NewClusters(h, fleet, ledger, dispatcher, placer)
	quotas := status.NewQuotas(h)
	hpas := hub.NewStore[*autoscalingv2.HorizontalPodAutoscaler]()
	notices := autoscale.NewNotices(h, hpas, options.API.Enabled())
	balancer := rebalancer.New(rebalancer.Inputs{Hub: h, HPAs: hpas, Fleet: fleet, Catalog: catalog, Placer: placer}, registry)
	saved := apiserver.SnapshotInputs{Hub: h, Fleet: fleet, Ledger: ledger, Catalog: catalog, Kinds: known, Copies: dispatcher.Board, Rebalancing: balancer.Report}
	api, err := assembleAPI(autoscale.Inputs{Hub: h, HPAs: hpas, Fleet: fleet, Catalog: catalog, Kinds: options.autoscalerKinds()}, saved, dispatcher, tunnels, options)
	if err != nil {
		return err
	}
	registry.MustRegister(status.NewFleetCollector(fleet), unlistedKinds(catalog))
	if err := metrics.Registry.Register(registry); err != nil {
		return err
	}
	defer metrics.Registry.Unregister(registry)

	syncHPAs := func(ctx context.Context) error {
		return hpas.Follow(ctx, h.Informers, &autoscalingv2.HorizontalPodAutoscaler{})
	}
	for _, sync := range []runner{h.Sync, known.Sync, catalog.Sync, syncHPAs} {
		if err := sync(ctx); err != nil {
			return err
		}
	}
	synced()
	logr.FromContextOrDiscard(ctx).Info("Leading", "hosted", h.Hosted, "members", len(fleet.States()), "bindings", len(h.Bindings.List()))

	runners := api
	for _, run := range []func(context.Context){known.Run, catalog.Run, placer.Run, dispatcher.Run, workloads.Run, clusters.Run, quotas.Run, notices.Run, balancer.Run} {
		runners = append(runners, unfailing(run))
	}
	for _, run := range runners {
		running.Go(func() error { return run(ctx) })
	}
	defer fleet.Wait()
	return running.Wait()
}
