package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/suspension"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

type suspensionCommand struct {
	hub      *hubFlags
	resuming bool
	scope    v1alpha1.Suspend
}

func newSuspendCommand(streams genericiooptions.IOStreams) *cobra.Command {
	return (&suspensionCommand{}).define(streams, &cobra.Command{
		Use:   "suspend KIND/NAME",
		Short: "Stop scheduling or delivering an object, or all that a policy places",
		Long: `Stop scheduling or delivering an object, or all that a policy places. Without
flags, both stop. While scheduling is suspended no share changes, even in an outage.
While delivery is, nothing is written to the copies, even if they are changed or deleted.

A GlobalWorkload or a propagation policy gets spec.suspend. Any other object gets the
annotations ` + v1alpha1.HoldAnnotation + ` and ` + v1alpha1.HoldDeliveryAnnotation + `.`,
		Example: `  atoll suspend globalworkload/hello --scheduling
  atoll suspend deploy/web -n shop --cluster paris`,
	})
}

func newResumeCommand(streams genericiooptions.IOStreams) *cobra.Command {
	return (&suspensionCommand{resuming: true}).define(streams, &cobra.Command{
		Use:   "resume KIND/NAME",
		Short: "End a suspension",
		Long: `End the suspension of an object or a policy, or the part of it that the flags name.
Resuming scheduling also lifts a hold, whoever set it.

The exit code is 3 if the object's policy still suspends what was to be resumed.`,
	})
}

func (c *suspensionCommand) define(streams genericiooptions.IOStreams, cmd *cobra.Command) *cobra.Command {
	c.hub = addHubFlags(cmd, streams)
	flags := cmd.Flags()
	flags.Lookup("namespace").Hidden = false
	flags.BoolVar(&c.scope.Scheduling, "scheduling", false, "the scheduling")
	flags.BoolVar(&c.scope.Delivery, "delivery", false, "the delivery: to every member, unless --cluster names some")
	flags.StringSliceVar(&c.scope.DeliveryTo, "cluster", nil, "the delivery to this member; repeat it for each")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("cluster", c.hub.completeClusterFlag))
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = c.run
	return cmd
}

// settleScope checks the flags, and fills in what they leave unsaid.
func (c *suspensionCommand) settleScope(given func(flag string) bool) error {
	for _, name := range c.scope.DeliveryTo {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("--cluster %q is not a member's name", name)
		}
	}
	switch {
	case given("cluster") && len(c.scope.DeliveryTo) == 0:
		return errors.New("--cluster needs a member's name")
	case given("scheduling") && !c.scope.Scheduling, given("delivery") && !c.scope.Delivery:
		return errors.New("--scheduling and --delivery cannot be false: give only those that are meant")
	case given("cluster"):
		c.scope.Delivery = false
	case !c.scope.Scheduling && !c.scope.Delivery:
		c.scope.Scheduling, c.scope.Delivery = true, true
	}
	return nil
}

func (c *suspensionCommand) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	if err := c.settleScope(cmd.Flags().Changed); err != nil {
		return usageError{err}
	}
	hub, ref, err := c.hub.object(args)
	if err != nil {
		return err
	}
	edit := suspension.Resume
	if !c.resuming {
		edit = suspension.Suspend
		if err := c.checkMembers(ctx, hub); err != nil {
			return err
		}
	}

	now, err := suspension.Write(ctx, hub, ref, edit, c.scope)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", terminal.Safe(ref.String()), suspension.Describe(now)); err != nil || !c.resuming {
		return err
	}
	remaining, err := suspension.ByPolicy(ctx, hub, ref, c.scope)
	if remaining != "" {
		return unfinishedError{errors.New(remaining)}
	}
	return err
}

// checkMembers catches a misspelt name, which would suspend nothing. A tenant may not be able to.
func (c *suspensionCommand) checkMembers(ctx context.Context, hub client.Reader) error {
	for _, name := range c.scope.DeliveryTo {
		switch err := hub.Get(ctx, client.ObjectKey{Name: name}, &v1alpha1.ClusterRegistration{}); {
		case apierrors.IsNotFound(err):
			return fmt.Errorf("the fleet has no member %s", name)
		case err != nil && !apierrors.IsForbidden(err):
			return err
		}
	}
	return nil
}
