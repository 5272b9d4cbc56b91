// Package cli is the atoll command. Data goes to standard output, and progress
// and errors to standard error.
package cli

import (
	"context"
	"errors"
	"log"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

// The exit codes.
const (
	exitOK          = 0
	exitFailed      = 1
	exitUsage       = 2
	exitUnfinished  = 3
	exitUnknown     = 4
	exitInterrupted = 130

	exitDiffers    = 1
	exitDiffFailed = 2
)

// usageError is a mistake in the command line that cobra cannot see.
type usageError struct{ error }

// unfinishedError says that all worked, but the fleet's state stands in the way.
type unfinishedError struct{ error }

// unknownError says that nothing was found wrong, but not all could be checked.
type unknownError struct{ error }

// diffError is the failure of a command whose exit codes are those of kubectl diff, and errDiffers its finding.
type diffError struct{ error }

var errDiffers = errors.New("there are differences")

// Run runs the command line args, and returns the exit code.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	return RunAs(ctx, "atoll", args, streams)
}

// RunAs is Run for the program at a path, whose name may make it a plugin of kubectl.
func RunAs(ctx context.Context, program string, args []string, streams genericiooptions.IOStreams) int {
	root := newRootCommand(streams)
	switch filepath.Base(program) {
	case "kubectl-atoll":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl atoll"}
	case "kubectl_complete-atoll":
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra reads os.Args.
	started := false
	onStart(root, func() { started = true })
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitOK
	} else if errors.Is(err, errDiffers) {
		return exitDiffers
	}
	stderr := progress(streams)
	stderr.Printf("Error: %s", strings.TrimSpace(err.Error()))
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case !started || errors.As(err, new(usageError)):
		stderr.Printf("Run '%s --help' for usage.", cmd.CommandPath())
		return exitUsage
	case errors.As(err, new(unfinishedError)):
		return exitUnfinished
	case errors.As(err, new(unknownError)):
		return exitUnknown
	case errors.As(err, new(diffError)):
		return exitDiffFailed
	default:
		return exitFailed
	}
}

func newRootCommand(streams genericiooptions.IOStreams) *cobra.Command {
	root := &cobra.Command{
		Use:   "atoll",
		Short: "One control plane for a fleet of Kubernetes clusters",
		Long: `Atoll is one control plane for a fleet of Kubernetes clusters. Declare a workload
once: Atoll places it, and keeps it running when a cluster dies.`,
		SilenceErrors: true,
		SilenceUsage:  true,
		// Without a logger, controller-runtime prints a stack trace in any command that runs for half a minute.
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			if cmd.Flags().Lookup("log-format") == nil {
				ctrllog.SetLogger(logr.Discard())
			}
		},
	}
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)
	root.AddCommand(
		newAdoptCommand(streams),
		newAgentCommand(streams),
		newCapacityCommand(streams),
		newCordonCommand(streams),
		newDashboardCommand(streams),
		newDoctorCommand(streams),
		newDrainCommand(streams),
		newExplainCommand(streams),
		newGetCommand(streams),
		newInstallCommand(streams),
		newInterpretCommand(streams),
		newJoinCommand(streams),
		newKubeconfigCommand(streams),
		newLogsCommand(streams),
		newManagerCommand(streams),
		newMigrateCommand(streams),
		newOperatorCommand(streams),
		newPlanCommand(streams),
		newRebalanceCommand(streams),
		newRecoverCommand(streams),
		newResumeCommand(streams),
		newRolloutCommand(streams),
		newSandboxCommand(streams),
		newSimulateCommand(streams),
		newSnapshotCommand(streams),
		newStatusCommand(streams),
		newSuspendCommand(streams),
		newTopCommand(streams),
		newUncordonCommand(streams),
		newUnjoinCommand(streams),
		newVersionCommand(streams),
	)
	return root
}

// onStart has note called once cobra has accepted the command line, which is
// the only way to tell its errors from a command's.
func onStart(cmd *cobra.Command, note func()) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			note()
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		onStart(sub, note)
	}
}

// progress prints lines to standard error.
func progress(streams genericiooptions.IOStreams) *log.Logger {
	return log.New(terminal.SafeWriter(streams.ErrOut), "", 0)
}
