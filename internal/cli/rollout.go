package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/client/steering"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

func newRolloutCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollout",
		Short: "Follow, pause and resume the rollout of a change",
		Long: `Follow, pause and resume the rollout of a GlobalWorkload, or of an object that a
policy places. To roll back, apply the old manifest.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		newRolloutStatusCommand(streams),
		steeringCommand(streams, steering.Pause, &cobra.Command{
			Use:   "pause KIND/NAME",
			Short: "Keep a change from reaching further stages",
			Long: `Keep a change from reaching further stages. Clusters that have it keep it, and
scaling and failover go on. A change that is made while paused reaches no stage.`,
		}),
		steeringCommand(streams, steering.Resume, &cobra.Command{
			Use:   "resume KIND/NAME",
			Short: "Let a paused or halted rollout go on",
			Long: `Let a paused or halted rollout go on. It halts again if a cluster that holds
replicas still fails on the new revision.`,
		}),
	)
	return cmd
}

func steeringCommand(streams genericiooptions.IOStreams, steer steering.Steering, cmd *cobra.Command) *cobra.Command {
	flags := addHubFlags(cmd, streams)
	cmd.Flags().Lookup("namespace").Hidden = false
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		hub, ref, err := flags.object(args)
		if err != nil {
			return err
		}
		done, err := steering.Target{Hub: hub, Ref: ref}.Steer(cmd.Context(), steer)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(streams.Out, terminal.Safe(ref.String()), done)
		return err
	}
	return cmd
}
