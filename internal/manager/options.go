package manager

import (
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/internal/apiserver"
	"github.com/atoll-fleet/atoll/internal/autoscale"
)

// Options configures a manager.
type Options struct {
	// These are where to listen. "0" turns one off.
	MetricsAddress, HealthAddress, ProfilingAddress string

	LeaderElection bool
	// AllowedExecPlugins lists the commands that a stored kubeconfig may run.
	AllowedExecPlugins []string

	API apiserver.Options
	// MetricsAPIs are those to serve on a dedicated hub.
	MetricsAPIs []string
	// AutoscalerKinds, as KIND.GROUP, are treated like HorizontalPodAutoscalers.
	AutoscalerKinds []string
}

// Validate checks the options, and names them by their flags.
func (o Options) Validate() error {
	if err := autoscale.CheckMetricsAPIs(o.MetricsAPIs); err != nil {
		return fmt.Errorf("--metrics-apis: %w", err)
	}
	for _, name := range o.AutoscalerKinds {
		if kind := schema.ParseGroupKind(name); kind.Group == "" || kind.Kind == strings.ToLower(kind.Kind) {
			return fmt.Errorf("--autoscaler-kind must be KIND.GROUP, such as ScaledObject.keda.sh, not %q", name)
		}
	}
	return o.API.Validate()
}

func (o Options) autoscalerKinds() []schema.GroupKind {
	kinds := []schema.GroupKind{{Group: autoscalingv2.GroupName, Kind: "HorizontalPodAutoscaler"}}
	for _, name := range o.AutoscalerKinds {
		kinds = append(kinds, schema.ParseGroupKind(name))
	}
	return kinds
}
