package cli

import (
	"fmt"
	"log"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/cli/logs"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

func newLogsCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logs KIND/NAME",
		Short: "Print the logs of a workload's pods, from all its members",
		Long: `Print the logs of a workload's pods in all its members, each line after CLUSTER/POD. A member
that is silent or refuses you is named, and the exit code is then 3, or 1 if none answered.
--follow picks up new pods and members, and resumes where an outage cut a log short.`,
		Example: `  atoll logs deploy/web -n shop --tail 20
  atoll logs gwl hello --follow`,
	}
	out := streams.Out
	if _, isTerminal := terminal.NewScreen(out); isTerminal {
		out = terminal.SafeWriter(out)
	}
	flags, reader := addViewFlags(cmd, streams), &logs.Reader{Lines: log.New(out, "", 0), Remarks: progress(streams)}
	follow := cmd.Flags().BoolP("follow", "f", false, "keep printing new lines, until Ctrl-C")
	cmd.Flags().StringVarP(&reader.Container, "container", "c", "", "the container (default each pod's default, else its first)")
	cmd.Flags().Int64Var(&reader.Tail, "tail", -1, "how many earlier lines to print of each pod; -1 means all")
	cmd.Flags().DurationVar(&reader.Since, "since", 0, "leave out lines that are older than this")
	cmd.Flags().BoolVar(&reader.Timestamps, "timestamps", false, "print each line's time")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case reader.Since < 0:
			return usageError{fmt.Errorf("--since cannot be negative, as %s is", reader.Since)}
		case reader.Tail < -1:
			return usageError{fmt.Errorf("--tail must be a count of lines or -1, not %d", reader.Tail)}
		}
		if reader.Workload, err = flags.workload(cmd.Context(), args); err != nil {
			return err
		}
		if *follow {
			return reader.Follow(cmd.Context())
		}
		return partly(reader.Print(cmd.Context()))
	}
	return cmd
}
