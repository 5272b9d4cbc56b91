package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

func newKubeconfigCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "kubeconfig NAME",
		Short: "Print a kubeconfig that reaches a member through the hub",
		Long: `Print a kubeconfig with which kubectl, Helm and other clients reach a member through the
hub. It holds your credentials for the hub and none of the member's, whose RBAC judges you.`,
		Example: `  (umask 077; atoll kubeconfig paris > paris.kubeconfig)
  kubectl --kubeconfig paris.kubeconfig get pods`,
		Args: oneCluster,
	}
	flags := addHubFlags(cmd, streams)
	showNamespaceFlag(cmd, "the namespace of the printed context (default that of the hub's)")
	cmd.ValidArgsFunction = flags.completeCluster
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := errors.Join(checkMemberNames(args), flags.checkNamespace()); err != nil {
			return err
		}
		return printKubeconfig(cmd.Context(), flags, args[0])
	}
	return cmd
}

func printKubeconfig(ctx context.Context, flags *hubFlags, member string) error {
	hub, err := flags.proxy()
	if err != nil {
		return err
	}
	own, err := flags.loader().RawConfig()
	if err != nil {
		return err
	}
	config, err := proxied.Kubeconfig(own, flags.context, member, flags.namespace)
	if err != nil {
		return err
	}
	// An outage or a missing right may pass, and the kubeconfig is then as good as any.
	switch _, err := hub.Connect(proxied.Quiet(ctx), member); {
	case apierrors.IsNotFound(err) || errors.Is(err, proxied.ErrNotServed) || ctx.Err() != nil:
		return errors.Join(err, ctx.Err())
	case err != nil:
		progress(flags.streams).Printf("Warning: this kubeconfig does not work at present: %s", proxied.Cause(err))
	}
	data, err := clientcmd.Write(*config)
	if err != nil {
		return err
	}
	_, err = flags.streams.Out.Write(data)
	return err
}
