package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/internal/autoscale"
	"github.com/atoll-fleet/atoll/internal/manager"
)

// gcPercent is half of Go's default. The manager's heap is mostly caches, which it would otherwise double.
const gcPercent = 50

func newManagerCommand(streams genericiooptions.IOStreams) *cobra.Command {
	var (
		options   manager.Options
		format    string
		verbosity int
	)
	cmd := &cobra.Command{
		Use:   "manager",
		Short: "Run the controllers",
		Long: `Run all of Atoll's controllers against the hub, until interrupted. Of several
managers, the one that holds the lease works and the others stand by.`,
		Args: cobra.NoArgs,
	}
	hub := addHubFlags(cmd, streams)
	flags := cmd.Flags()
	flags.StringVar(&options.MetricsAddress, "metrics-bind-address", "127.0.0.1:8080", `where to serve /metrics, or "0" for nowhere`)
	flags.StringVar(&options.HealthAddress, "health-probe-bind-address", "127.0.0.1:8081", `where to serve /healthz and /readyz, or "0" for nowhere`)
	flags.StringVar(&options.ProfilingAddress, "pprof-bind-address", "0", `where to serve /debug/pprof, to anyone who asks, or "0" for nowhere`)
	flags.BoolVar(&options.LeaderElection, "leader-elect", true, "work only while holding the lease; turn off only if no other manager can run")
	flags.StringArrayVar(&options.AllowedExecPlugins, "allow-exec-plugin", nil, "a command that members' kubeconfigs may run, with any arguments (repeatable)")
	flags.StringVar(&options.API.BindAddress, "api-bind-address", "0", `where the leader serves the aggregated API, or "0" for nowhere`)
	flags.StringVar(&options.API.AdvertiseAddress, "api-advertise-address", "", "the IP address or DNS name at which the hub reaches this manager, if that is not the bind address")
	flags.DurationVar(&options.API.CertificatePeriod, "api-certificate-period", 24*time.Hour, "how long the aggregated API serves one certificate")
	flags.StringSliceVar(&options.MetricsAPIs, "metrics-apis", autoscale.MetricsAPIs(), "the metrics APIs to serve on a dedicated hub")
	flags.StringArrayVar(&options.AutoscalerKinds, "autoscaler-kind", nil, "a further KIND.GROUP whose labelled objects scale centrally, like an HPA (repeatable)")
	flags.StringVar(&format, "log-format", "json", "json or text")
	flags.IntVarP(&verbosity, "verbosity", "v", 0, "log more: 1 adds every retry")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		log, err := newLogger(cmd.Context(), streams.ErrOut, format, verbosity)
		if err := errors.Join(err, options.Validate()); err != nil {
			return usageError{err}
		}
		config, err := hub.loader().ClientConfig()
		if err != nil {
			return fmt.Errorf("the hub's kubeconfig: %w", err)
		}
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(gcPercent)
		}
		ctrllog.SetLogger(log)
		klog.SetLogger(log)
		return manager.Run(logr.NewContext(cmd.Context(), log), config, options)
	}
	return cmd
}
