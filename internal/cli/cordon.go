package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/enroll"
)

func newCordonCommand(streams genericiooptions.IOStreams) *cobra.Command {
	return taintCommand(streams, enroll.Cordon, "cordoned", &cobra.Command{
		Use:   "cordon NAME",
		Short: "Keep new replicas away from a cluster",
		Long:  "Keep new replicas away from a cluster, with the taint " + v1alpha1.CordonedTaint + ". Those that are there stay.",
	})
}

func newUncordonCommand(streams genericiooptions.IOStreams) *cobra.Command {
	return taintCommand(streams, enroll.Uncordon, "uncordoned", &cobra.Command{
		Use:   "uncordon NAME",
		Short: "Let a cordoned or drained cluster take replicas again",
		Long:  "Let a cluster take replicas again, by removing the taints " + v1alpha1.CordonedTaint + " and " + v1alpha1.DrainedTaint + ".",
	})
}

type taintEdit func(ctx context.Context, hub client.Client, name string) (changed bool, err error)

func taintCommand(streams genericiooptions.IOStreams, edit taintEdit, done string, cmd *cobra.Command) *cobra.Command {
	flags := addHubFlags(cmd, streams)
	cmd.Args = oneCluster
	cmd.ValidArgsFunction = flags.completeCluster
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		hub, err := flags.client()
		if err != nil {
			return err
		}
		switch changed, err := edit(cmd.Context(), hub, args[0]); {
		case err != nil:
			return err
		case changed:
			_, err = fmt.Fprintln(streams.Out, args[0], done)
			return err
		default:
			_, err = fmt.Fprintln(streams.Out, args[0], "already", done)
			return err
		}
	}
	return cmd
}
