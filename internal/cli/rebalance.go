package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
	"github.com/atoll-fleet/atoll/internal/client/rebalancing"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

func newRebalanceCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rebalance",
		Short: "Show who is starved, who has spare, and the transfers between them",
		Long: `Show the workloads that are starved, those that have requests to spare, the plans that
move requests from the one to the other, and why each other workload was passed over.
Amounts are those of one replica.`,
		Example: `  atoll rebalance
  atoll rebalance --cluster paris -n shop -o json`,
		Args: cobra.NoArgs,
	}
	flags := addWhatIfFlags(cmd, streams)
	showNamespaceFlag(cmd, "only this namespace (default all)")
	clusters := cmd.Flags().StringSlice("cluster", nil, "only this member; may be repeated")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("cluster", flags.completeClusterFlag))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		overview, err := rebalanceOverview(cmd.Context(), flags, rebalancing.Scope{Clusters: *clusters, Namespace: flags.namespace})
		if err != nil {
			return err
		}
		return answer(flags, overview, rebalancing.Text)
	}
	cmd.AddCommand(
		decisionCommand(streams, rebalancing.Approve, &cobra.Command{
			Use:   "approve [PLAN...]",
			Short: "Have a proposed transfer carried out",
			Long:  "Have a proposed transfer carried out, step by step. Every rule is checked again before each step.\nThe plan need not be named if only one waits.",
		}),
		decisionCommand(streams, rebalancing.Undo, &cobra.Command{
			Use:   "undo [PLAN...]",
			Short: "Restore the declared requests of a plan's workloads",
			Long: "Restore the declared requests of a plan's workloads. Its receiver then gets nothing until the plan is deleted.\n" +
				"The plan need not be named if only one is in force.",
		}),
	)
	return cmd
}

// rebalanceOverview shows the findings without the plans, or the plans without the findings, to one who can have only those.
func rebalanceOverview(ctx context.Context, flags *whatIfFlags, scope rebalancing.Scope) (*rebalancing.Overview, error) {
	var notes []string
	s, err := flags.load(ctx)
	if errors.Is(err, proxied.ErrNotServed) {
		s, notes = &snapshot.Snapshot{}, append(notes, "only plans are shown: "+err.Error())
	} else if err != nil {
		return nil, err
	}
	for _, name := range scope.Clusters {
		if err == nil && !slices.ContainsFunc(s.Members, func(m snapshot.Member) bool { return m.Name == name }) {
			return nil, fmt.Errorf("the fleet has no member %s", name)
		}
	}

	var plans v1alpha1.RebalancePlanList
	if flags.file != "" {
		notes = append(notes, "a snapshot holds no plans")
	} else if hub, err := flags.client(); err != nil {
		return nil, err
	} else if err := hub.List(ctx, &plans); apierrors.IsForbidden(err) {
		notes = append(notes, "plans are left out, since you may not list them")
	} else if err != nil {
		return nil, fmt.Errorf("list the plans: %w", err)
	}
	overview := rebalancing.NewOverview(s.Members, plans.Items, scope)
	overview.Notes = notes
	return overview, nil
}

func decisionCommand(streams genericiooptions.IOStreams, decision rebalancing.Decision, cmd *cobra.Command) *cobra.Command {
	flags := addHubFlags(cmd, streams)
	all := cmd.Flags().Bool("all", false, "every plan that there is to "+decision.Verb)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if *all && len(names) > 0 {
			return usageError{errors.New("name plans or give --all, and not both")}
		}
		hub, err := flags.client()
		if err != nil {
			return err
		}
		if len(names) == 0 {
			if names, err = awaiting(cmd.Context(), hub, decision, *all); err != nil {
				return err
			}
		}
		var failures error
		for _, name := range names {
			plan, err := decision.Make(cmd.Context(), hub, name)
			if err == nil {
				_, err = fmt.Fprintln(streams.Out, terminal.Safe(plan.Name), decision.Done)
			}
			failures = errors.Join(failures, err)
		}
		return failures
	}
	return cmd
}

func awaiting(ctx context.Context, hub client.Reader, decision rebalancing.Decision, all bool) (names []string, _ error) {
	var plans v1alpha1.RebalancePlanList
	if err := hub.List(ctx, &plans); err != nil {
		return nil, fmt.Errorf("list the plans: %w", err)
	}
	for i := range plans.Items {
		if decision.Awaits(&plans.Items[i]) {
			names = append(names, plans.Items[i].Name)
		}
	}
	switch {
	case len(names) == 0 && !all:
		return nil, errors.New("there is no plan to " + decision.Verb)
	case len(names) > 1 && !all:
		return nil, usageError{fmt.Errorf("name a plan to %s, or give --all: there are %s", decision.Verb, strings.Join(names, ", "))}
	}
	return names, nil
}
