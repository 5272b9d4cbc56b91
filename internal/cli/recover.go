package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/client/terminal"
	"github.com/atoll-fleet/atoll/internal/recovery"
)

func newRecoverCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recover",
		Short: "Put a restored or a new hub back in charge of what the members run",
		Long: `Put a hub back in charge of what the members run, after it has been restored from a
snapshot, or built anew in place of one that is lost. No pod is restarted, and nothing
is deleted or rolled back.`,
		Example: `  # A restored hub, before its manager starts.
  atoll recover begin
  atoll recover finish --from-members

  # A new hub.
  atoll recover begin
  atoll join paris --region eu-west --member-context paris
  kubectl apply -R -f manifests
  atoll recover finish --previous-hub 0b1c6a52-3c0e-4f0d-9d55-7f3e2a1c9b10`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newRecoverBeginCommand(streams), newRecoverFinishCommand(streams))
	return cmd
}

func newRecoverBeginCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "begin",
		Short: "Pause the hub, so that members and manifests can come back in any order",
		Long: `Pause the hub until "atoll recover finish". The manager then only records what the
members run: it places nothing, fails nothing over, and writes to no member.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := addHubFlags(cmd, streams)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		hub, err := flags.client()
		if err != nil {
			return err
		}
		if err := recovery.Begin(cmd.Context(), hub); err != nil {
			return err
		}
		_, err = fmt.Fprintln(streams.Out, "The hub is paused: bring back its manager, members and manifests, and then run `atoll recover finish`")
		return err
	}
	return cmd
}

func newRecoverFinishCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "finish",
		Short: "Take over what the members run, and end the pause",
		Long: `Take over what the members run, and end the pause.

An object that agrees with its copies is resumed, with its replicas where they are. One
that differs stays held, and the difference is shown. One that runs nowhere is suspended.
The exit code is 3 while anything is held or a stray: mend that, and run this again.

A hub that --previous-hub names loses its copies and its account in every member. Run the
command without it to see which hubs the members know.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	connection, format := addHubFlags(cmd, streams), addOutputFlag(cmd)
	opts := recovery.Options{Progress: terminal.SafeWriter(streams.ErrOut)}
	flags := cmd.Flags()
	flags.StringSliceVar(&opts.PreviousHubs, "previous-hub", nil, "the ID of the hub that this one replaces")
	flags.StringSliceVar(&opts.Without, "without", nil, "a member that cannot be reached, to go on without; repeat it for each")
	flags.BoolVar(&opts.FromMembers, "from-members", false, "bring the hub's objects up to their copies, where they differ")
	flags.DurationVar(&opts.Timeout, "timeout", 5*time.Minute, "how long to wait for the manager at each step; 0 means no limit")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := checkTimeout(opts.Timeout); err != nil {
			return err
		}
		hub, err := connection.discoveringClient()
		if err != nil {
			return err
		}
		if opts.Hub, err = connection.config(); err != nil {
			return err
		}
		report, err := recovery.Finish(cmd.Context(), hub, opts)
		if errors.As(err, new(recovery.BlockedError)) {
			return unfinishedError{err}
		} else if err != nil {
			return err
		}
		err = printAs(streams.Out, *format, report, report.Text())
		if err == nil && !report.Complete {
			return unfinishedError{errors.New("the hub is at work again, but some copies are still held")}
		}
		return err
	}
	return cmd
}
