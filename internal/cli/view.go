package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/cli/pods"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

// viewFlags are those of the commands that read from many members, through the hub's proxy.
type viewFlags struct {
	*hubFlags
	clusters []string
	timeout  time.Duration
}

func addViewFlags(cmd *cobra.Command, streams genericiooptions.IOStreams) *viewFlags {
	f := &viewFlags{hubFlags: addHubFlags(cmd, streams)}
	showNamespaceFlag(cmd, "the namespace in the members (default the context's)")
	cmd.Flags().StringSliceVar(&f.clusters, "cluster", nil, "ask only these members; repeat it, or separate them with commas")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 30*time.Second, "how long each member has to answer; 0 means no limit")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("cluster", f.completeClusterFlag))
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("cluster") && len(f.clusters) == 0 {
			return errors.New("--cluster needs a member's name")
		}
		slices.Sort(f.clusters)
		f.clusters = slices.Compact(f.clusters)
		return errors.Join(checkMemberNames(f.clusters), checkTimeout(f.timeout), f.checkNamespace())
	}
	return f
}

func showNamespaceFlag(cmd *cobra.Command, usage string) {
	flag := cmd.Flags().Lookup("namespace")
	flag.Hidden, flag.Usage = false, usage
}

// checkMemberNames also keeps a name from changing the path that it becomes a part of.
func checkMemberNames(names []string) error {
	for _, name := range names {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return usageError{fmt.Errorf("%q is not a member's name", name)}
		}
	}
	return nil
}

func (f *hubFlags) proxy() (*proxied.Hub, error) {
	config, err := f.config()
	if err != nil {
		return nil, err
	}
	return proxied.NewHub(config)
}

// workload returns the workload that a command's arguments name.
func (f *viewFlags) workload(ctx context.Context, args []string) (*pods.Workload, error) {
	kind, name, err := splitObject(args)
	if err != nil {
		return nil, usageError{err}
	}
	w := &pods.Workload{Name: name, Timeout: f.timeout}
	if w.Hub, err = f.proxy(); err != nil {
		return nil, err
	}
	if w.Namespace, err = f.chosenNamespace(); err != nil {
		return nil, err
	}
	return w, w.Resolve(ctx, kind, f.clusters)
}

// partly gives its own exit code to an answer that lacks only some of the members.
func partly(err error) error {
	if gaps, ok := errors.AsType[*proxied.IncompleteError](err); ok && gaps.Partial() {
		return unfinishedError{err}
	}
	return err
}
