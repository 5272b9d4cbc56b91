package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/install"
)

func newInstallCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Put Atoll's CRDs, namespace and roles into a hub",
		Long: `Put Atoll's CRDs, the namespace atoll-system and Atoll's roles into a hub, and wait
until it serves them. Run it again to upgrade. It does not start the manager.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	hub := addHubFlags(cmd, streams)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := hub.config()
		if err != nil {
			return err
		}
		if err := install.Apply(cmd.Context(), config); err != nil {
			return fmt.Errorf("install into the hub: %w", err)
		}
		_, err = fmt.Fprintln(streams.Out, "Atoll installed in", config.Host)
		return err
	}
	return cmd
}
