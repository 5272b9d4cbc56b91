package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/version"
)

func newVersionCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "version",
		Short:             "Print the version of this program",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	format := addOutputFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		info := version.Get()
		out, err := encode(*format, info, fmt.Sprintf("atoll %s %s %s\n", info.Version, info.GoVersion, info.Platform))
		if err != nil {
			return err
		}
		_, err = io.WriteString(streams.Out, out)
		return err
	}
	return cmd
}
