package manager

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
	"k8s.io/client-go/rest"
	"k8s.io/component-base/metrics/legacyregistry"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/source"
)

// metricsOptions serves controller-runtime's registry, and the work queues' metrics. client-go
// gives those to the first library that asks, which is k8s.io/apiserver with a registry of its own.
func metricsOptions(address string) metricsserver.Options {
	both := func(logr.Logger, http.Handler) (http.Handler, error) {
		return promhttp.HandlerFor(prometheus.Gatherers{prometheus.GathererFunc(gather)}, promhttp.HandlerOpts{}), nil
	}
	return metricsserver.Options{
		BindAddress:    address,
		FilterProvider: func(*rest.Config, *http.Client) (metricsserver.Filter, error) { return both, nil },
	}
}

// gather leaves out the work queues of members that have left, whose series that registry cannot drop.
func gather() ([]*dto.MetricFamily, error) {
	families, err := metrics.Registry.Gather()
	lanes := map[string]bool{}
	for _, family := range families {
		if family.GetName() == delivery.DepthMetric {
			for _, series := range family.GetMetric() {
				lanes[delivery.QueuePrefix+series.GetLabel()[0].GetValue()] = true
			}
		}
	}
	departed := func(label *dto.LabelPair) bool {
		return strings.HasPrefix(label.GetValue(), delivery.QueuePrefix) && !lanes[label.GetValue()]
	}
	others, othersErr := legacyregistry.DefaultGatherer.Gather()
	for _, family := range others {
		if strings.HasPrefix(family.GetName(), "workqueue_") {
			family.Metric = slices.DeleteFunc(family.Metric, func(series *dto.Metric) bool { return slices.ContainsFunc(series.GetLabel(), departed) })
			families = append(families, family)
		}
	}
	return families, errors.Join(err, othersErr)
}

// leadership is the one metric of Atoll's that a standby exports too.
func leadership(synced *atomic.Bool) prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "atoll_manager_leading", Help: "1 if this manager leads and has caught up with the hub, and 0 if not.",
	}, func() float64 {
		if synced.Load() {
			return 1
		}
		return 0
	})
}

func unlistedKinds(catalog *source.Catalog) prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "atoll_source_unlisted_kinds", Help: "Kinds whose objects on the hub are still being listed, and so cannot be placed yet.",
	}, func() float64 { return float64(catalog.Unlisted()) })
}
