package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/karmada"
	"github.com/atoll-fleet/atoll/internal/manifest"
)

func newMigrateCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Convert another control plane's policies to Atoll's",
		Args:  cobra.NoArgs,
		// Without it, cobra would answer an unknown subcommand with help and success.
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newMigrateKarmadaCommand(streams))
	return cmd
}

func newMigrateKarmadaCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "karmada -f FILE|DIR|-",
		Short: "Convert Karmada's policies and interpreters",
		Long: `Convert Karmada's propagation policies, override policies and interpreter
customizations, and print the result as YAML. Standard error lists each field that
is not carried over or will act differently, and each object of another kind.
No cluster is asked or changed.`,
		Example:           "  atoll migrate karmada -f policies/ > atoll.yaml",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	paths := cmd.Flags().StringArrayP("filename", "f", nil, "a file, a folder to read recursively, or - for standard input; may be repeated")
	cobra.CheckErr(cmd.MarkFlagRequired("filename"))
	cmd.RunE = func(*cobra.Command, []string) error {
		documents, err := manifest.Read(*paths, streams.In)
		if err != nil {
			return err
		}
		result, err := karmada.Convert(documents)
		if err != nil {
			return err
		}
		if _, err := streams.Out.Write(result.YAML); err != nil {
			return err
		}
		return reportMigration(streams, result)
	}
	return cmd
}

func reportMigration(streams genericiooptions.IOStreams, result karmada.Result) error {
	stderr := progress(streams)
	for _, note := range result.Notes {
		stderr.Print(note)
	}
	if len(result.General) > 0 {
		stderr.Print("Under every policy:")
	}
	for _, difference := range result.General {
		stderr.Print("  ", difference)
	}
	total := result.Converted + result.LeftOut
	switch {
	case total == 0:
		return errors.New("the input has no policy or interpreter customization of Karmada's")
	case result.LeftOut > 0:
		return unfinishedError{fmt.Errorf("converted %d of %d: write those that were left out by hand", result.Converted, total)}
	}
	stderr.Printf("Converted %d of %d.", result.Converted, total)
	return nil
}
