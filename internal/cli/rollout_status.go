package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/client/steering"
)

// confirmation is how long an outcome must stand before it is believed. It gives
// the manager time to act on an edit that no generation on the binding shows.
const confirmation = time.Second

func newRolloutStatusCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status KIND/NAME",
		Short: "Show a rollout's stages, and follow it to its end",
		Long: `Show each cluster's stage, revision, state and soak, and follow the rollout to its end.

The exit code is 0 once every cluster is ready on the latest revision. It is 3 if the
rollout has halted or stalled, or is still under way at the time-out or with --watch=false.`,
		Example: `  kubectl apply -f web.yaml && atoll rollout status deploy/web --timeout 30m
  atoll rollout status gwl hello --watch=false`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags, w := addHubFlags(cmd, streams), &rolloutWait{streams: streams}
	cmd.Flags().Lookup("namespace").Hidden = false
	cmd.Flags().BoolVarP(&w.watch, "watch", "w", true, "follow the rollout until it ends")
	cmd.Flags().DurationVar(&w.timeout, "timeout", 0, "how long to follow it; 0 means no limit")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := checkTimeout(w.timeout); err != nil {
			return err
		}
		if w.Hub, w.Ref, err = flags.object(args); err != nil {
			return err
		}
		return w.run(cmd.Context())
	}
	return cmd
}

// A rolloutWait follows one rollout to its end.
type rolloutWait struct {
	steering.Target

	streams genericiooptions.IOStreams
	watch   bool
	timeout time.Duration

	started time.Time
	latest  status.Rollout
	// since is when the latest outcome was first seen.
	since       time.Time
	shown, said string
}

func (w *rolloutWait) run(ctx context.Context) error {
	w.started = time.Now()
	err := fleet.Follow(ctx, w.Hub, w.Query(), func(snapshot fleet.Snapshot, outage error) (bool, error) {
		if outage == nil {
			outage = w.update(ctx, snapshot)
		}
		return w.step(outage)
	})
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted: the rollout goes on")
	case err != nil:
		return err
	case w.latest.Outcome == status.Done:
		_, err = fmt.Fprintf(w.streams.Out, "%s rolled out\n", w.Ref)
		return err
	case w.latest.Outcome == status.Stuck:
		return unfinishedError{fmt.Errorf("%s cannot go on: %s", w.Ref, w.latest.Summary())}
	case w.watch:
		return unfinishedError{fmt.Errorf("%s has not rolled out after %s: %s", w.Ref, w.timeout, w.latest.Summary())}
	}
	return unfinishedError{fmt.Errorf("%s has not rolled out yet: %s", w.Ref, w.latest.Summary())}
}

func (w *rolloutWait) update(ctx context.Context, snapshot fleet.Snapshot) error {
	rollout, _, err := w.Look(ctx, snapshot)
	if err != nil {
		return err
	}
	if w.since.IsZero() || rollout.Outcome != w.latest.Outcome {
		w.since = time.Now()
	}
	w.latest = rollout
	return nil
}

func (w *rolloutWait) step(outage error) (done bool, err error) {
	expired := !w.watch || w.timeout > 0 && time.Since(w.started) > w.timeout
	switch ended := w.latest.Outcome != status.Underway; {
	case outage != nil && (expired || w.since.IsZero() || errors.As(outage, new(steering.LastingError))):
		return false, outage
	case outage != nil:
		w.say("Lost the hub; trying again")
		return false, nil
	case ended && time.Since(w.since) < confirmation:
		return false, nil
	case ended || expired:
		return true, w.show()
	}
	err = w.show()
	w.say("Waiting: " + w.latest.Summary())
	return false, err
}

// show prints the table whenever it differs in more than the time that is left.
func (w *rolloutWait) show() error {
	ageless := w.latest.Table(time.Time{})
	if ageless == "" || ageless == w.shown {
		return nil
	}
	table := w.latest.Table(time.Now())
	if w.shown != "" {
		table = "\n" + table
	}
	w.shown = ageless
	_, err := io.WriteString(w.streams.Out, table)
	return err
}

func (w *rolloutWait) say(line string) {
	if line != w.said {
		progress(w.streams).Print(line)
		w.said = line
	}
}
