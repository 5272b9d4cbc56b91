package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
	"github.com/atoll-fleet/atoll/internal/enroll"
)

func newDrainCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "drain NAME",
		Short: "Move a cluster's workloads to other clusters",
		Long: `Cordon a cluster, move its workloads to others, and wait until they have gone.

Replicas leave only once their replacements are ready, so what has nowhere to go
keeps running. What tolerates the taint ` + v1alpha1.DrainedTaint + `, is stateful, has
finished or is no longer selected stays, with its companions, and is named.

After a time-out (exit code 3) or Ctrl-C the drain goes on. "atoll uncordon" ends it.`,
		Args: oneCluster,
	}
	flags := addHubFlags(cmd, streams)
	cmd.ValidArgsFunction = flags.completeCluster
	wait := cmd.Flags().Bool("wait", true, "wait until the workloads have gone")
	timeout := cmd.Flags().Duration("timeout", 10*time.Minute, "how long to wait; 0 means no limit")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkTimeout(*timeout); err != nil {
			return err
		}
		hub, err := flags.client()
		if err != nil {
			return err
		}
		if _, err := enroll.Drain(cmd.Context(), hub, args[0]); err != nil {
			return err
		}
		if !*wait {
			_, err := fmt.Fprintln(streams.Out, args[0], "draining")
			return err
		}
		return (&drainWait{streams: streams, name: args[0], timeout: *timeout}).run(cmd.Context(), hub)
	}
	return cmd
}

// A drainWait follows one drain to its end.
type drainWait struct {
	streams genericiooptions.IOStreams
	name    string
	timeout time.Duration

	deadline time.Time
	latest   status.Drain
	said     string
}

func (w *drainWait) run(ctx context.Context, hub client.WithWatch) error {
	w.deadline = time.Now().Add(w.timeout)
	err := fleet.Follow(ctx, hub, fleet.Query{Policies: true}, w.step)
	if ctx.Err() != nil {
		return fmt.Errorf("interrupted: the drain goes on until `atoll uncordon %s`", w.name)
	} else if err != nil {
		return err
	}
	if len(w.latest.Staying) == 0 {
		_, err = fmt.Fprintln(w.streams.Out, w.name, "drained")
		return err
	}
	_, err = fmt.Fprintf(w.streams.Out, "%s drained, but for:\n%s", w.name, listHoldouts(w.latest.Staying))
	return err
}

func (w *drainWait) step(snapshot fleet.Snapshot, outage error) (done bool, err error) {
	expired := w.timeout > 0 && time.Now().After(w.deadline)
	if outage != nil {
		if expired {
			return false, fmt.Errorf("lost the hub while %s was draining: %w", w.name, outage)
		}
		w.say("Lost the hub; trying again")
		return false, nil
	}
	if w.latest, err = status.DrainOf(snapshot, w.name); err != nil {
		return false, err
	}
	if len(w.latest.Remaining) == 0 {
		return true, nil
	}
	if expired {
		return false, unfinishedError{errors.New(w.explainTimeout(snapshot))}
	}
	w.say(fmt.Sprintf("Draining %s: %s", w.name, w.latest.Summary()))
	return false, nil
}

func (w *drainWait) explainTimeout(snapshot fleet.Snapshot) string {
	parts := []string{fmt.Sprintf("%s is not drained after %s. Still there:\n", w.name, w.timeout), listHoldouts(w.latest.Remaining, w.latest.Staying)}
	for _, warning := range status.Warnings(snapshot, time.Now()) {
		parts = append(parts, "Warning: "+warning+"\n")
	}
	return strings.Join(parts, "") + fmt.Sprintf("The drain goes on until `atoll uncordon %s`.", w.name)
}

func (w *drainWait) say(line string) {
	if line != w.said {
		progress(w.streams).Print(line)
		w.said = line
	}
}

func listHoldouts(groups ...[]status.Holdout) string {
	var table terminal.Table
	for _, group := range groups {
		for _, holdout := range group {
			table.Row("  "+holdout.Source.String(), holdout.Size(), holdout.Why)
		}
	}
	return table.String()
}
