package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/client/terminal"
	"github.com/atoll-fleet/atoll/internal/enroll"
)

func newJoinCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "join NAME --region REGION (--member-context CONTEXT | --member-kubeconfig FILE)",
		Short: "Add a cluster to the fleet",
		Long: `Add a cluster to the fleet.

This makes a ServiceAccount in the member, with the rights of cluster-admin, and
stores its token on the hub. Your own credentials are not stored. Joining again
under the same name replaces the token, and keeps the taints and labels.

With --tunnel, an agent in the member runs as that ServiceAccount and dials the hub,
with a token that is good for this one cluster. The hub holds nothing of the member's.`,
		Example: `  atoll join paris --region eu-west --context hub --member-context paris --label env=prod

  # The manager runs in one kind cluster and reaches another by its container's name.
  atoll join one --region local --member-context kind-one --server https://one-control-plane:6443

  # The hub cannot dial this one.
  atoll join shop-12 --region edge --member-context shop-12 --tunnel --agent-image registry.example.com/atoll:v1`,
		Args:              oneCluster,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	hub := addHubFlags(cmd, streams)
	member := addMemberFlags(cmd, hub)
	opts := enroll.Options{Progress: terminal.SafeWriter(streams.ErrOut)}
	flags := cmd.Flags()
	flags.StringVar(&opts.Region, "region", "", "the member's region, which regionPreference refers to (required)")
	flags.StringVar(&opts.Zone, "zone", "", "the member's zone, for cluster selectors")
	flags.StringVar(&opts.Provider, "provider", "", "the member's provider, for cluster selectors")
	flags.StringToStringVar(&opts.Labels, "label", nil, "a label for cluster selectors, as key=value; may be repeated")
	flags.StringVar(&opts.Server, "server", "", "the URL by which the manager reaches the member (default the kubeconfig's)")
	var agent enroll.TunnelOptions
	tunnel := flags.Bool("tunnel", false, "install an agent that dials the hub; --tunnel=false takes it away again")
	flags.StringVar(&agent.Image, "agent-image", "", "an image whose entry point is atoll (required with --tunnel)")
	flags.StringVar(&agent.HubServer, "hub-server", "", "the URL by which the agent reaches the hub (default the one that it has, or the kubeconfig's)")
	cobra.CheckErr(cmd.MarkFlagRequired("region"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts.Name, opts.LeaveTunnel = args[0], flags.Changed("tunnel") && !*tunnel
		if *tunnel {
			opts.Tunnel = &agent
		} else if agent != (enroll.TunnelOptions{}) {
			return usageError{errors.New("--agent-image and --hub-server need --tunnel")}
		}
		if err := opts.Validate(); err != nil {
			return usageError{err}
		}
		if !member.given() {
			return usageError{errors.New("say which cluster is to join, with --member-context or --member-kubeconfig")}
		}
		hubConfig, err := hub.config()
		if err != nil {
			return err
		}
		memberConfig, err := member.config()
		if err != nil {
			return err
		}
		if err := enroll.Join(cmd.Context(), hubConfig, memberConfig, opts); err != nil {
			return err
		}
		_, err = fmt.Fprintln(streams.Out, opts.Name, "joined")
		return err
	}
	return cmd
}

func oneCluster(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("expected one cluster's name, but got %d arguments", len(args))
	}
	return nil
}
