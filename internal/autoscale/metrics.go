package autoscale

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	customv1beta2 "k8s.io/metrics/pkg/apis/custom_metrics/v1beta2"
	externalv1beta1 "k8s.io/metrics/pkg/apis/external_metrics/v1beta1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/atoll-fleet/atoll/internal/apiserver"
)

// MetricsAPI returns the metrics API of a name that MetricsAPIs lists.
func (s *Service) MetricsAPI(name string) apiserver.Group { return s.metricsAPIs()[name] }

// The versions are those that the HPA controller calls. Custom and external metrics
// are not listed in discovery, which would take asking every member each time.
func (s *Service) metricsAPIs() map[string]apiserver.Group {
	return map[string]apiserver.Group{
		"resource": {
			GroupVersion: metricsv1beta1.SchemeGroupVersion, Handler: s.serveResourceMetrics,
			Resources: []metav1.APIResource{{Name: "pods", Namespaced: true, Kind: "PodMetrics", Verbs: metav1.Verbs{"get", "list"}}},
		},
		"custom":   {GroupVersion: customv1beta2.SchemeGroupVersion, Handler: s.serveCustomMetrics},
		"external": {GroupVersion: externalv1beta1.SchemeGroupVersion, Handler: s.serveExternalMetrics},
	}
}

// MetricsAPIs lists the metrics APIs that can be served.
func MetricsAPIs() []string { return slices.Sorted(maps.Keys(new(Service).metricsAPIs())) }

// CheckMetricsAPIs returns an error if a name is not among them.
func CheckMetricsAPIs(names []string) error {
	for _, name := range names {
		if !slices.Contains(MetricsAPIs(), name) {
			return fmt.Errorf("%q is not one of %v", name, MetricsAPIs())
		}
	}
	return nil
}
