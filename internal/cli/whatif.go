package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/client/forecast"
	"github.com/atoll-fleet/atoll/internal/manifest"
	"github.com/atoll-fleet/atoll/internal/whatif"
)

func newExplainCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain KIND/NAME",
		Short: "Show why an object is placed as it is",
		Long: `Show how the planner sees each cluster for one object: its verdict, the scores that
rank it, how many replicas it has room for, and what keeps further ones out.`,
		Example: `  atoll explain gwl/hello
  atoll explain deploy/web -n shop --snapshot fleet.json -o json`,
	}
	flags := addWhatIfFlags(cmd, streams)
	showNamespaceFlag(cmd, "the object's namespace (default the context's)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		kind, name, err := splitObject(args)
		if err != nil {
			return usageError{err}
		}
		s, err := flags.load(cmd.Context())
		if err != nil {
			return err
		}
		namespace, err := flags.chosenNamespace()
		if err != nil {
			return err
		}
		explanation, err := whatif.Explain(cmd.Context(), s, kind, namespace, name)
		if err != nil {
			return err
		}
		return answer(flags, explanation, forecast.Explanation)
	}
	return cmd
}

func newPlanCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan -f FILE",
		Short: "Show what applying some files would place, move or preempt",
		Long: `Show what applying workloads, policies, overrides or quotas would place, move or
preempt. Nothing is written. As with kubectl diff, the exit code is 0 if no placement
would change, 1 if any would, and 2 for an error.`,
		Example: `  atoll plan -f web.yaml -f policies/
  helm template shop ./chart | atoll plan -n shop -f - --snapshot fleet.json`,
		Args: cobra.NoArgs,
	}
	flags := addWhatIfFlags(cmd, streams)
	showNamespaceFlag(cmd, "the namespace of objects that name none (default the context's)")
	paths := cmd.Flags().StringArrayP("filename", "f", nil, "a file, a folder to read recursively, or - for standard input; may be repeated")
	cobra.CheckErr(cmd.MarkFlagRequired("filename"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if flags.file == stdio && slices.Contains(*paths, stdio) {
			return usageError{errors.New("--filename and --snapshot cannot both be standard input")}
		}
		switch changes, err := plan(cmd.Context(), flags, *paths); {
		case err != nil:
			return diffError{err}
		case changes:
			return errDiffers
		}
		return nil
	}
	return cmd
}

func plan(ctx context.Context, flags *whatIfFlags, paths []string) (changes bool, _ error) {
	documents, err := manifest.Read(paths, flags.streams.In)
	if err != nil {
		return false, err
	}
	s, err := flags.load(ctx, append(whatif.SelectedKinds(documents), usualKinds...)...)
	if err != nil {
		return false, err
	}
	namespace, err := flags.chosenNamespace()
	if err != nil {
		return false, err
	}
	planned, err := whatif.Plan(ctx, s, documents, namespace)
	if err != nil {
		return false, err
	}
	return len(planned.Changes) > 0, answer(flags, planned, forecast.Plan)
}

func newSimulateCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate --lose-cluster NAME | --lose-region REGION",
		Short: "Show what the loss of clusters or regions would do",
		Long: `Show who would move where, who would be preempted and what would not fit, if some
clusters were lost at once and stayed lost. Nothing is written. The exit code says only
whether there is an answer.`,
		Example: `  atoll simulate --lose-cluster paris
  atoll simulate --lose-region us-west --lose-cluster paris --snapshot fleet.json`,
		Args: cobra.NoArgs,
	}
	flags := addWhatIfFlags(cmd, streams)
	var outage whatif.Outage
	cmd.Flags().StringSliceVar(&outage.Clusters, "lose-cluster", nil, "a cluster to lose; repeat it, or separate them with commas")
	cmd.Flags().StringArrayVar(&outage.Regions, "lose-region", nil, "a region to lose; may be repeated")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("lose-cluster", flags.completeClusterFlag))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(outage.Clusters)+len(outage.Regions) == 0 {
			return usageError{errors.New("name what is lost, with --lose-cluster or --lose-region")}
		}
		s, err := flags.load(cmd.Context())
		if err != nil {
			return err
		}
		simulation, err := whatif.Simulate(cmd.Context(), s, outage)
		if err != nil {
			return err
		}
		return answer(flags, simulation, forecast.Simulation)
	}
	return cmd
}

func newCapacityCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capacity",
		Short: "Show the fleet's room, and which losses it survives",
		Long: `Show the allocatable, requested and stranded room of each cluster and region, with its
cost, and whether the fleet survives the loss of each. Room is stranded when it is free
on a node that cannot take a typical pod. Where a member has a Prometheus, it also shows
what is really used, and what the rebalancer could reclaim.`,
		Example: `  atoll capacity
  atoll capacity --snapshot fleet.json -o json`,
		Args: cobra.NoArgs,
	}
	flags := addWhatIfFlags(cmd, streams)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		s, err := flags.load(cmd.Context())
		if err != nil {
			return err
		}
		measured, err := whatif.Measure(cmd.Context(), s)
		if err != nil {
			return err
		}
		return answer(flags, measured, forecast.Capacity)
	}
	return cmd
}
