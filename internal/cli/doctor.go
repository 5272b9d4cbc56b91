package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/doctor"
)

func newDoctorCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the hub and every member, and say what to do about each fault",
		Long: `Check the hub, its CRDs and admission policies, the manager and its aggregated API, and
each member's reachability, rights, version and metrics. List strays and pending removals.
It changes nothing, and needs no manager.

The exit code is 3 if a check has failed, 4 if none has but one could not be made, and
otherwise 0, whatever the warnings.`,
		Example: `  atoll doctor
  atoll doctor --quiet
  atoll doctor -o json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	hub, format := addHubFlags(cmd, streams), addOutputFlag(cmd)
	timeout := cmd.Flags().Duration("timeout", answerTimeout, "how long each check may take")
	quiet := cmd.Flags().BoolP("quiet", "q", false, "leave the checks that have passed out of the table")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *timeout < time.Second {
			return usageError{fmt.Errorf("--timeout must be at least 1s, not %s", *timeout)}
		}
		config, err := hub.config()
		if err != nil {
			return err
		}
		report, err := doctor.Examine(cmd.Context(), config, *timeout)
		if err = errors.Join(err, cmd.Context().Err()); err != nil {
			return err
		}
		switch err := printAs(streams.Out, *format, report, report.Text(!*quiet)); {
		case err != nil:
			return err
		case report.Count(doctor.Failed) > 0:
			return unfinishedError{errors.New("some checks have failed")}
		case report.Count(doctor.Unknown) > 0:
			return unknownError{errors.New("some checks could not be made")}
		}
		return nil
	}
	return cmd
}
