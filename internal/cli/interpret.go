package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/client/terminal"
	"github.com/atoll-fleet/atoll/internal/interpreter/cases"
)

func newInterpretCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "interpret",
		Short: "Work on the scripts that teach Atoll a custom kind",
		// Without these two, cobra takes a mistyped verb as a request for help.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "test DIR",
		Short: "Run the test cases of interpreter scripts",
		Long: `Run the test cases of interpreter scripts, in the sandbox that the manager uses.
No cluster is needed.

DIR is a tree laid out <group>/<version>/<kind>/customizations.yaml, with cases
in testdata/*-test.yaml beside each, or any part of such a tree. Karmada's files
run as they are. The command fails if a case fails, or if it finds none.`,
		Example: `  atoll interpret test ./interpreters
  atoll interpret test ./interpreters/example.com/v1/Worker`,
		Args: cobra.ExactArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(_ *cobra.Command, args []string) error { return testInterpreters(streams.Out, args[0]) },
	})
	return cmd
}

func testInterpreters(out io.Writer, dir string) error {
	results, err := cases.Run(dir)
	if err != nil {
		return err
	}
	var report strings.Builder
	failed := 0
	for _, result := range results {
		if result.Failure != "" {
			failed++
			report.WriteString(describeFailedCase(result))
		}
	}
	fmt.Fprintf(&report, "%d passed, %d failed\n", len(results)-failed, failed)
	if _, err := io.WriteString(terminal.SafeWriter(out), report.String()); err != nil {
		return err
	}
	switch {
	case len(results) == 0:
		return fmt.Errorf("found no test case in %s: cases go in testdata/*-test.yaml, beside a customizations.yaml", dir)
	case failed > 0:
		return fmt.Errorf("%d of %d failed", failed, len(results))
	}
	return nil
}

func describeFailedCase(result cases.Result) string {
	heading := "FAIL " + result.File
	if result.Line > 0 {
		heading += ":" + strconv.Itoa(result.Line)
	}
	if result.Name != "" {
		heading += ": " + result.Name
	}
	return terminal.Safe(heading) + "\n    " + strings.ReplaceAll(result.Failure, "\n", "\n    ") + "\n\n"
}
