package manager

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
	"k8s.io/client-go/rest"
	"k8s.io/component-base/metrics/legacyregistry"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// metricsOptions serves controller-runtime's registry, and the work queues' metrics. client-go
// gives those to the first library that asks, which is k8s.io/apiserver with a registry of its own.
func metricsOptions(address string) metricsserver.Options {
	queues := prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
		families, err := legacyregistry.DefaultGatherer.Gather()
		return slices.DeleteFunc(families, func(family *dto.MetricFamily) bool { return !strings.HasPrefix(family.GetName(), "workqueue_") }), err
	})
	both := func(logr.Logger, http.Handler) (http.Handler, error) { //nolint:unparam // The signature is the library's.
		return promhttp.HandlerFor(prometheus.Gatherers{metrics.Registry, queues}, promhttp.HandlerOpts{}), nil
	}
	return metricsserver.Options{
		BindAddress:    address,
		FilterProvider: func(*rest.Config, *http.Client) (metricsserver.Filter, error) { return both, nil },
	}
}
