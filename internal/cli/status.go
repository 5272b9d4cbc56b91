package cli

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

type statusCommand struct {
	streams       genericiooptions.IOStreams
	hub           *hubFlags
	format        *outputFormat
	allNamespaces bool
	watch         bool
}

func newStatusCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the clusters, the workloads and where they run",
		Long: `Show each cluster's health and capacity, the spread and readiness of each GlobalWorkload
and of each object that a policy places, and the cause of whatever is not ready. The exit
code says only whether the hub could be read.`,
		Example: `  atoll status -A --watch
  atoll status -n shop -o json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	c := &statusCommand{streams: streams, hub: addHubFlags(cmd, streams), format: addOutputFlag(cmd)}
	cmd.Flags().Lookup("namespace").Hidden = false
	cmd.Flags().BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "show the workloads of every namespace")
	cmd.Flags().BoolVarP(&c.watch, "watch", "w", false, "keep showing changes, until Ctrl-C")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) }
	return cmd
}

func (c *statusCommand) run(ctx context.Context) error {
	if err := c.hub.checkNamespace(); err != nil {
		return err
	}
	hub, err := c.hub.client()
	if err != nil {
		return err
	}
	var query fleet.Query
	if !c.allNamespaces {
		if query.Namespace, err = c.hub.chosenNamespace(); err != nil {
			return err
		}
	}
	if c.watch {
		if err := fleet.Follow(ctx, hub, query, c.watcher()); ctx.Err() == nil {
			return err
		}
		return nil // An interrupt is how a watch ends.
	}
	snapshot, err := fleet.Read(ctx, hub, query)
	if err != nil {
		return err
	}
	now := time.Now()
	return c.print("", status.NewReport(snapshot, now), now)
}

func (c *statusCommand) print(heading string, report status.Report, now time.Time) error {
	out, err := encode(*c.format, report, report.Text(now))
	if err != nil {
		return err
	}
	_, err = io.WriteString(c.streams.Out, heading+out)
	return err
}

func (c *statusCommand) watcher() fleet.Visitor {
	if screen, ok := terminal.NewScreen(c.streams.Out); ok && *c.format == outputText {
		return redrawing(screen)
	}
	return c.appending()
}

func redrawing(screen *terminal.Screen) fleet.Visitor {
	return func(snapshot fleet.Snapshot, outage error) (bool, error) {
		now := time.Now()
		report := status.NewReport(snapshot, now)
		if outage != nil {
			report.Warnings = []string{"lost the hub, so this is out of date; trying again: " + outage.Error()}
		}
		return false, screen.Draw(report.Text(now))
	}
}

// appending prints a report whenever it differs in more than its ages.
func (c *statusCommand) appending() fleet.Visitor {
	var shown string
	var lost bool
	return func(snapshot fleet.Snapshot, outage error) (bool, error) {
		switch {
		case outage != nil && !lost:
			progress(c.streams).Printf("Lost the hub; trying again: %v", outage)
		case outage == nil && lost:
			progress(c.streams).Print("The hub is back")
		}
		if lost = outage != nil; lost {
			return false, nil
		}
		now := time.Now()
		report := status.NewReport(snapshot, now)
		ageless, err := encode(*c.format, report, report.Text(time.Time{}))
		if err != nil || ageless == shown {
			return false, err
		}
		shown = ageless
		headings := map[outputFormat]string{outputText: "--- " + now.Format(time.TimeOnly) + "\n", outputYAML: "---\n"}
		return false, c.print(headings[*c.format], report, now)
	}
}
