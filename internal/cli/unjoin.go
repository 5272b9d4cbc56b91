package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/client/terminal"
	"github.com/atoll-fleet/atoll/internal/enroll"
)

func newUnjoinCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unjoin NAME",
		Short: "Take a cluster out of the fleet, and leave what it runs running",
		Long: `Take a cluster out of the fleet, and revoke the hub's rights in it.

Whatever Atoll has put there keeps running, unmanaged, and is listed. To move it
away instead, run "atoll drain" first.

The member is reached with the credentials that the member flags name, else with
the hub's stored ones, or through its tunnel under your own name. If it cannot be
cleaned up, nothing is changed and the exit code is 3, unless --orphan is given.`,
		Example: `  atoll drain paris && atoll unjoin paris

  # The cluster is gone for good.
  atoll unjoin paris --orphan`,
		Args: oneCluster,
	}
	hub := addHubFlags(cmd, streams)
	member := addMemberFlags(cmd, hub)
	cmd.ValidArgsFunction = hub.completeCluster
	opts := enroll.UnjoinOptions{Progress: terminal.SafeWriter(streams.ErrOut)}
	cmd.Flags().BoolVar(&opts.Orphan, "orphan", false, "go ahead even if the member cannot be cleaned up, and drop the removals that wait for it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts.Name = args[0]
		config, err := hub.config()
		if err != nil {
			return err
		}
		if member.given() {
			if opts.Member, err = member.config(); err != nil {
				return err
			}
		}
		leftovers, err := enroll.Unjoin(cmd.Context(), config, opts)
		if blocked, ok := errors.AsType[*enroll.BlockedError](err); ok {
			return unfinishedError{errors.New(explainBlocked(opts.Name, blocked))}
		} else if err != nil {
			return err
		}
		return reportUnjoined(streams, opts.Name, leftovers)
	}
	return cmd
}

func explainBlocked(name string, blocked *enroll.BlockedError) string {
	lines := []string{name + " cannot leave cleanly, so nothing was changed:"}
	for _, obstacle := range blocked.Obstacles {
		lines = append(lines, "  - "+terminal.Safe(obstacle))
	}
	return strings.Join(append(lines,
		"Try again once it is healthy, or with your own credentials (--member-context, --member-kubeconfig).",
		fmt.Sprintf("If it is gone for good, `atoll unjoin %s --orphan` goes ahead and leaves behind:", name),
		listLeftovers(blocked.Leftovers),
	), "\n")
}

func reportUnjoined(streams genericiooptions.IOStreams, name string, leftovers []enroll.Leftover) error {
	if len(leftovers) == 0 {
		_, err := fmt.Fprintln(streams.Out, name, "unjoined")
		return err
	}
	_, err := fmt.Fprintf(streams.Out, "%s unjoined. Left behind in it:\n%s", name, listLeftovers(leftovers))
	progress(streams).Print("Atoll no longer manages these. To move a cluster's workloads away, run `atoll drain` before `atoll unjoin`.")
	return err
}

func listLeftovers(leftovers []enroll.Leftover) string {
	var table terminal.Table
	for _, leftover := range leftovers {
		table.Row("  "+leftover.Object.String(), leftover.Note)
	}
	return table.String()
}
