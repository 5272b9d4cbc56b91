package cli

import (
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/cli/pods"
	"github.com/atoll-fleet/atoll/internal/cli/usage"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

func newTopCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "top KIND/NAME",
		Short: "Show what a workload's pods use, in all its members",
		Long: `Show the CPU and memory that a workload's pods use in all its members, beside what they
request. Each member needs metrics-server. A member that is silent or refuses you is named,
and the exit code is then 3, or 1 if none answered.`,
		Example: `  atoll top deploy/web -n shop
  atoll top gwl hello -o json`,
	}
	flags, format := addViewFlags(cmd, streams), addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		workload, err := flags.workload(cmd.Context(), args)
		if err != nil {
			return err
		}
		answers, err := pods.Survey(cmd.Context(), workload, usage.Measure)
		if err != nil {
			return err
		}
		report := usage.NewReport(answers)
		if err := printAs(streams.Out, *format, report, report.Text()); err != nil {
			return err
		}
		if len(report.Pods)+len(report.Missing) == 0 {
			progress(streams).Printf("%s has no pods", workload)
		}
		return partly(proxied.Gaps(answers))
	}
	return cmd
}
