package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/dashboard"
	"github.com/atoll-fleet/atoll/internal/dashboard/live"
)

func newDashboardCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "See the fleet, and what it would do, in a browser",
		Long: `Serve the dashboard on this machine until Ctrl-C, and print its address.

It sees and does only what your kubeconfig allows. The address holds a token that
lasts for this run, and whoever has that acts as you.`,
		Example: `  atoll dashboard
  atoll dashboard -n shop --address 127.0.0.1:8080`,
		Args: cobra.NoArgs,
	}
	flags := addHubFlags(cmd, streams)
	showNamespaceFlag(cmd, "show only this namespace (default all that you may see)")
	address := cmd.Flags().String("address", "127.0.0.1:0", "the loopback address to listen on; port 0 takes a free one")
	urlFile := cmd.Flags().String("url-file", "", "write the address with its token to this file, which only you can read, and do not print it")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := errors.Join(flags.checkNamespace(), dashboard.CheckAddress(*address)); err != nil {
			return usageError{err}
		}
		opts, err := flags.dashboardOptions()
		if err != nil {
			return err
		}
		return dashboard.Serve(cmd.Context(), *address, opts, func(url string) error {
			if *urlFile != "" {
				return writePrivately(*urlFile, url+"\n")
			}
			progress(streams).Print("Open this address. Whoever has it acts as you, until Ctrl-C here.")
			_, err := fmt.Fprintln(streams.Out, url)
			return err
		})
	}
	return cmd
}

func (f *hubFlags) dashboardOptions() (opts live.Options, err error) {
	if opts.Config, err = f.config(); err != nil {
		return opts, err
	}
	file, err := f.loader().RawConfig()
	if err != nil {
		return opts, err
	}
	opts.Name, opts.Namespace = cmp.Or(f.context, file.CurrentContext, opts.Config.Host), f.namespace
	opts.Home, err = f.chosenNamespace()
	return opts, err
}

// writePrivately replaces a file, so that it keeps no looser mode of an old one and is never seen half written.
func writePrivately(path, text string) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".atoll-")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	_, err = draft.WriteString(text)
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("write %s: %w", path, err), os.Remove(draft.Name()))
	}
	return nil
}
