package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/adopt"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

type adoptCommand struct {
	adopt.Options

	hub                 *hubFlags
	member              *memberFlags
	fromMember, fromHub bool
}

func newAdoptCommand(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "adopt KIND/NAME --cluster NAME",
		Short: "Bring a workload that runs in members under the hub",
		Long: `Bring a workload that runs in members under the hub, with no pod restarted and no
replica moved. The hub gets the object, its companions, and a policy that places them
where they are. Nothing on the hub is overwritten.

It also takes up a stray, and resumes a delivery that is held after a restore of the hub.
If a held copy differs from the hub's spec, it shows how, and asks which is to stand.

Members are reached with the hub's stored credentials. The member flags are for the first
cluster. The exit code is 3 if the state of the fleet stands in the way.`,
		Example: `  atoll adopt deploy/web -n shop --cluster paris --cluster oslo --dry-run

  # After a restore of the hub, keep what the members run.
  atoll adopt globalworkload/hello --cluster paris --from-member`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	c := &adoptCommand{hub: addHubFlags(cmd, streams)}
	c.member = addMemberFlags(cmd, c.hub)
	c.Out, c.Progress = terminal.SafeWriter(streams.Out), terminal.SafeWriter(streams.ErrOut)
	flags := cmd.Flags()
	flags.Lookup("namespace").Hidden = false
	flags.StringSliceVar(&c.Clusters, "cluster", nil, "a member that runs the object; repeat it for each")
	flags.BoolVar(&c.DryRun, "dry-run", false, "print what the hub would get, without Secrets' data, and change nothing")
	flags.BoolVar(&c.fromMember, "from-member", false, "to resume, first bring the hub's spec up to the first cluster's copy")
	flags.BoolVar(&c.fromHub, "from-hub", false, "to resume, roll the members back to the hub's spec")
	flags.DurationVar(&c.Timeout, "timeout", 5*time.Minute, "how long to wait for the manager at each step; 0 means no limit")
	cmd.MarkFlagsMutuallyExclusive("from-member", "from-hub")
	cobra.CheckErr(cmd.MarkFlagRequired("cluster"))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("cluster", c.hub.completeClusterFlag))
	cmd.RunE = c.run
	return cmd
}

func (c *adoptCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.complete(); err != nil {
		return err
	}
	hub, object, err := c.hub.object(args)
	if err != nil {
		return err
	}
	c.Object = object
	if c.Hub, err = c.hub.config(); err != nil {
		return err
	}
	if err = adopt.Run(cmd.Context(), hub, c.Options); errors.As(err, new(adopt.BlockedError)) {
		return unfinishedError{err}
	}
	return err
}

func (c *adoptCommand) complete() (err error) {
	if len(c.Clusters) == 0 {
		return usageError{errors.New("--cluster needs a member's name")}
	}
	for i, name := range c.Clusters {
		if slices.Contains(c.Clusters[:i], name) {
			return usageError{fmt.Errorf("--cluster names %s twice", name)}
		}
	}
	switch {
	case c.fromMember:
		c.From = adopt.FromMember
	case c.fromHub:
		c.From = adopt.FromHub
	}
	if err = checkTimeout(c.Timeout); err == nil && c.member.given() {
		c.Member, err = c.member.config()
	}
	return err
}
