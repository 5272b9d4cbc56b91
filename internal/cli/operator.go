package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/distribution/reference"
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/internal/operator"
)

func newOperatorCommand(streams genericiooptions.IOStreams) *cobra.Command {
	var (
		options   = operator.Options{Clock: clock.RealClock{}}
		format    string
		verbosity int
	)
	cmd := &cobra.Command{
		Use:   "operator --manager-image IMAGE",
		Short: "Run dedicated hubs as pods of a host cluster",
		Long: `Keep a dedicated hub for each ControlPlane in one namespace of a host cluster, until
interrupted. Of several operators, the one that holds the lease works and the others
stand by. Hubs go on running without one.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	host, flags := addHubFlags(cmd, streams), cmd.Flags()
	flags.Lookup("kubeconfig").Usage = "the host's kubeconfig (default $KUBECONFIG, else ~/.kube/config, else this pod's ServiceAccount)"
	flags.Lookup("context").Usage = "the host's context (default the current one)"
	flags.Lookup("namespace").Usage = "the namespace to watch (default the context's, or this pod's)"
	flags.Lookup("namespace").Hidden = false
	flags.StringVar(&options.ManagerImage, "manager-image", "", "Atoll's image, for the ControlPlanes that name none (required)")
	flags.StringVar(&options.MetricsAddress, "metrics-bind-address", "127.0.0.1:8080", `where to serve /metrics, or "0" for nowhere`)
	flags.StringVar(&options.HealthAddress, "health-probe-bind-address", "127.0.0.1:8081", `where to serve /healthz and /readyz, or "0" for nowhere`)
	flags.BoolVar(&options.LeaderElection, "leader-elect", true, "work only while holding the lease; turn off only if no other operator can run")
	flags.StringVar(&format, "log-format", "json", "json or text")
	flags.IntVarP(&verbosity, "verbosity", "v", 0, "log more")
	cobra.CheckErr(cmd.MarkFlagRequired("manager-image"))

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		log, err := newLogger(cmd.Context(), streams.ErrOut, format, verbosity)
		if _, bad := reference.ParseNormalizedNamed(options.ManagerImage); bad != nil {
			err = errors.Join(err, fmt.Errorf("--manager-image %q: %w", options.ManagerImage, bad))
		}
		if problems := validation.IsDNS1123Label(host.namespace); host.namespace != "" && len(problems) > 0 {
			err = errors.Join(err, fmt.Errorf("--namespace %q: %s", host.namespace, strings.Join(problems, "; ")))
		}
		if err != nil {
			return usageError{err}
		}
		config, err := host.loader().ClientConfig()
		if clientcmd.IsEmptyConfig(err) {
			return errors.New("no host is chosen: outside a pod, use --kubeconfig, --context or $KUBECONFIG")
		} else if err != nil {
			return fmt.Errorf("the host's kubeconfig: %w", err)
		}
		if options.Namespace, err = host.chosenNamespace(); err != nil {
			return err
		}
		ctrllog.SetLogger(log)
		klog.SetLogger(log)
		return operator.Run(logr.NewContext(cmd.Context(), log), config, options)
	}
	return cmd
}
