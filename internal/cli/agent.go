package cli

import (
	"errors"
	"fmt"
	"net"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/atoll-fleet/atoll/internal/enroll"
	"github.com/atoll-fleet/atoll/internal/tunnel"
)

func newAgentCommand(streams genericiooptions.IOStreams) *cobra.Command {
	var (
		agent                             tunnel.Agent
		kubeconfig, healthAddress, format string
	)
	cmd := &cobra.Command{
		Use:   "agent NAME --hub-secret SECRET",
		Short: "Keep a tunnel open from a member to the hub",
		Long: `Keep a tunnel open from the member NAME to the hub, until interrupted.

"atoll join --tunnel" installs this in a member that the hub cannot dial. It passes
the manager's requests to the member's API server, and adds the member's credentials,
which never leave the member. Of several agents, one works and the others stand by.`,
		Args:              oneCluster,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := cmd.Flags()
	flags.StringVar(&agent.Secret, "hub-secret", "", "the Secret in the member's atoll-system that holds a kubeconfig for the hub (required)")
	flags.StringVar(&kubeconfig, "member-kubeconfig", "", "the member's kubeconfig (default the ServiceAccount of this pod)")
	flags.StringVar(&healthAddress, "health-probe-bind-address", "127.0.0.1:8081", `where to serve /healthz and /readyz, or "0" for nowhere`)
	flags.StringVar(&format, "log-format", "json", "json or text")
	cobra.CheckErr(cmd.MarkFlagRequired("hub-secret"))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		agent.Cluster = args[0]
		log, err := newLogger(cmd.Context(), streams.ErrOut, format, 0)
		if agent.Secret == "" {
			err = errors.Join(err, errors.New("--hub-secret needs a Secret's name"))
		}
		if err = errors.Join(err, enroll.CheckName(agent.Cluster)); err != nil {
			return usageError{err}
		}
		if agent.Member, err = ownCluster(kubeconfig); err != nil {
			return err
		}
		klog.SetLogger(log)
		running, ctx := errgroup.WithContext(logr.NewContext(cmd.Context(), log))
		if healthAddress != "0" {
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", healthAddress)
			if err != nil {
				return fmt.Errorf("--health-probe-bind-address: %w", err)
			}
			running.Go(func() error { return agent.ServeHealth(ctx, listener) })
		}
		running.Go(func() error { return agent.Run(ctx) })
		return running.Wait()
	}
	return cmd
}

// ownCluster never falls back on $KUBECONFIG, or a hub would be given whatever cluster that names.
func ownCluster(kubeconfig string) (*rest.Config, error) {
	if kubeconfig == "" {
		config, err := rest.InClusterConfig()
		if err != nil {
			return nil, fmt.Errorf("outside a pod, name the member with --member-kubeconfig: %w", err)
		}
		return config, nil
	}
	rules := loadingRules(kubeconfig)
	file, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("the member's kubeconfig: %w", err)
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, "", &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("the member's kubeconfig: %w", err)
	}
	return config, nil
}
