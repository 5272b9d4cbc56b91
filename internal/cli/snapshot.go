package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
	"github.com/atoll-fleet/atoll/internal/client/status"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// stdio stands for standard input or output in place of a file.
const stdio = "-"

// usualKinds are saved even while nothing selects them, so that a new policy can be planned.
var usualKinds = []string{
	"apps/v1/Deployment", "apps/v1/StatefulSet", "apps/v1/DaemonSet", "batch/v1/Job", "batch/v1/CronJob",
	"v1/ConfigMap", "v1/Secret", "v1/Service", "v1/ServiceAccount", "v1/PersistentVolumeClaim",
	"networking.k8s.io/v1/Ingress", "policy/v1/PodDisruptionBudget", "autoscaling/v2/HorizontalPodAutoscaler",
}

func newSnapshotCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "snapshot [FILE]",
		Short: "Save the fleet for explain, plan, simulate and capacity",
		Long: `Save all that placement depends on, and no secret, to a file or else to standard output.
With --snapshot FILE, explain, plan, simulate and capacity then need no cluster. Of the
workloads, it holds those that you may list.`,
		Example: `  atoll snapshot fleet.json
  atoll snapshot --kind rayclusters | gzip > fleet.json.gz`,
		Args: cobra.MaximumNArgs(1),
	}
	hub := addHubFlags(cmd, streams)
	further := cmd.Flags().StringSlice("kind", nil, "also save the objects of a kind that no policy selects yet; may be repeated")
	format := cmd.Flags().StringP("output", "o", string(outputJSON), "the format, which is always json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *format != string(outputJSON) {
			return usageError{errors.New("--output must be json: name the file as an argument")}
		}
		ids, err := hub.kindIDs(*further)
		if err != nil {
			return err
		}
		// It is written as it came, since a newer hub's may have more than this release knows.
		data, err := hub.fetchSnapshot(cmd.Context(), append(ids, usualKinds...))
		if err != nil {
			return err
		}
		s, err := snapshot.Read(bytes.NewReader(data))
		if err != nil {
			return fmt.Errorf("the hub's answer: %w", err)
		}
		if len(args) == 0 || args[0] == stdio {
			_, err = streams.Out.Write(data)
		} else if err = os.WriteFile(args[0], data, 0o600); err == nil {
			progress(streams).Printf("Saved %s and %s to %s", status.Count(len(s.Members), "cluster"), status.Count(len(s.Bindings), "binding"), args[0])
		}
		if err != nil {
			return err
		}
		if s.Partial {
			progress(streams).Print("It holds only the workloads that you may list, and the room that the others take")
		}
		for _, gap := range s.Gaps() {
			progress(streams).Printf("It is partial: %s", gap)
		}
		return nil
	}
	return cmd
}

// kindIDs looks up kinds that are named as to kubectl.
func (f *hubFlags) kindIDs(names []string) (ids []string, _ error) {
	if len(names) == 0 {
		return nil, nil
	}
	hub, err := f.discoveringClient()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		mapping, err := fleet.FindKind(hub.RESTMapper(), name)
		if err != nil {
			return nil, fmt.Errorf("look up the kind %q on the hub: %w", name, err)
		}
		ids = append(ids, snapshot.KindID(mapping.GroupVersionKind))
	}
	return ids, nil
}

func (f *hubFlags) fetchSnapshot(ctx context.Context, kinds []string) ([]byte, error) {
	config, err := f.config()
	if err != nil {
		return nil, err
	}
	return proxied.Snapshot(ctx, config, kinds)
}
