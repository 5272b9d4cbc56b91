package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// whatIfFlags are those of the commands that answer from a snapshot.
type whatIfFlags struct {
	*hubFlags
	format *outputFormat
	file   string
}

func addWhatIfFlags(cmd *cobra.Command, streams genericiooptions.IOStreams) *whatIfFlags {
	f := &whatIfFlags{hubFlags: addHubFlags(cmd, streams), format: addOutputFlag(cmd)}
	cmd.Flags().StringVar(&f.file, "snapshot", "", "answer from this file of atoll snapshot, or - for standard input, and ask no hub")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("snapshot") && f.file == "" {
			return errors.New("--snapshot needs a file")
		}
		return f.checkNamespace()
	}
	return f
}

// load returns the given snapshot, or else a fresh one that has the objects of some further kinds.
func (f *whatIfFlags) load(ctx context.Context, kinds ...string) (*snapshot.Snapshot, error) {
	var from io.Reader
	switch f.file {
	case "":
		data, err := f.fetchSnapshot(ctx, kinds)
		if err != nil {
			return nil, err
		}
		from = bytes.NewReader(data)
	case stdio:
		from = f.streams.In
	default:
		file, err := os.Open(f.file)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		from = file
	}
	s, err := snapshot.Read(from)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(f.file, "the hub's answer"), err)
	}
	return s, nil
}

// chosenNamespace needs no kubeconfig when there is a file.
func (f *whatIfFlags) chosenNamespace() (string, error) {
	namespace, err := f.hubFlags.chosenNamespace()
	if err != nil && f.file != "" && f.kubeconfig == "" && f.context == "" {
		return metav1.NamespaceDefault, nil
	}
	return namespace, err
}

// answer prints a result in the chosen format.
func answer[T any](f *whatIfFlags, result T, text func(T) string) error {
	return printAs(f.streams.Out, *f.format, result, text(result))
}
