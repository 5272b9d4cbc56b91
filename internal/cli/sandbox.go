package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

// defaultSandboxDir is below the user's home, so that the verbs find the
// sandbox from any working directory.
const defaultSandboxDir = ".atoll/sandbox"

// sandboxCommand holds what the sandbox verbs share.
type sandboxCommand struct {
	streams genericiooptions.IOStreams
	dir     string
}

func newSandboxCommand(streams genericiooptions.IOStreams) *cobra.Command {
	c := &sandboxCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "sandbox",
		Short: "Run a whole fleet on this machine",
		Long: `Run a hub, the manager and member clusters as processes on this machine.

The clusters are real Kubernetes, and need neither Docker nor root. kwok stands
in for their kubelets, so pods become ready but no container really runs.`,
		Example: `  atoll sandbox up --detach
  atoll sandbox stop region-a
  atoll sandbox start region-a
  atoll sandbox down`,
		// Without these two, cobra takes a mistyped verb as a request for help.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().StringVar(&c.dir, "dir", "", "the sandbox's folder (default ~/"+defaultSandboxDir+")")
	cobra.CheckErr(cmd.MarkPersistentFlagDirname("dir"))
	cmd.AddCommand(
		c.up(),
		c.fault("stop", "Kill the API server of a member or the hub, or the manager", "stopped", (*sandbox.Sandbox).Stop),
		c.fault("start", "Start a member, the hub or the manager again, with its data", "started", (*sandbox.Sandbox).Start),
		c.fault("freeze", "Hang a member, the hub or the manager without closing its connections", "frozen", (*sandbox.Sandbox).Freeze),
		c.fault("thaw", "Resume what was frozen", "thawed", (*sandbox.Sandbox).Thaw),
		c.status(),
		c.down(),
		c.build(),
	)
	return cmd
}

func (c *sandboxCommand) folder() (string, error) {
	if c.dir != "" {
		return c.dir, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("name the sandbox's folder with --dir: %w", err)
	}
	return filepath.Join(home, defaultSandboxDir), nil
}

func (c *sandboxCommand) open() (*sandbox.Sandbox, error) {
	dir, err := c.folder()
	if err != nil {
		return nil, err
	}
	return sandbox.Open(dir)
}

// untilInterrupted also ends when the terminal closes.
func untilInterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // As it is under nohup.
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}

func (c *sandboxCommand) fault(verb, short, done string, do func(*sandbox.Sandbox, context.Context, string) error) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " NAME",
		Short:             short,
		Long:              short + ".\n\nNAME is a member's name, \"hub\", \"manager\", \"dashboard\", \"prometheus\", or MEMBER-agent for the agent of a member behind a tunnel.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.completeName,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := c.open()
			if err != nil {
				return err
			}
			if err := do(s, cmd.Context(), args[0]); err != nil {
				return err
			}
			_, err = fmt.Fprintln(c.streams.Out, args[0], done)
			return err
		},
	}
}

func (c *sandboxCommand) completeName(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	s, err := c.open()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return s.Names(), cobra.ShellCompDirectiveNoFileComp
}

func (c *sandboxCommand) status() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show what runs",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			s, err := c.open()
			if err != nil {
				return err
			}
			parts, err := s.Status()
			if err != nil {
				return err
			}
			return printSandboxStatus(c.streams.Out, parts)
		},
	}
}

func printSandboxStatus(out io.Writer, parts []sandbox.Status) error {
	rows := []string{"NAME\tSTATE\tREGION\tPID\tURL"}
	for _, part := range parts {
		state, pid := string(part.State), "-"
		if len(part.Missing) > 0 {
			state += " without " + strings.Join(part.Missing, ", ")
		}
		if part.PID != 0 {
			pid = strconv.Itoa(part.PID)
		}
		rows = append(rows, strings.Join([]string{part.Name, state, cmp.Or(part.Region, "-"), pid, part.URL}, "\t"))
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, err := fmt.Fprintln(table, strings.Join(rows, "\n"))
	return errors.Join(err, table.Flush())
}

func (c *sandboxCommand) down() *cobra.Command {
	return &cobra.Command{
		Use:   "down",
		Short: "Stop everything and delete the clusters' data",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			s, err := c.open()
			if errors.Is(err, sandbox.ErrNoSandbox) {
				_, err = fmt.Fprintf(c.streams.ErrOut, "Nothing to do: %v\n", err)
				return err
			} else if err != nil {
				return err
			}
			return c.takeDown(s)
		},
	}
}

func (c *sandboxCommand) takeDown(s *sandbox.Sandbox) error {
	if err := s.Down(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(c.streams.ErrOut, "The sandbox in %s is down\n", s.Dir())
	return err
}

func (c *sandboxCommand) build() *cobra.Command {
	var prometheus bool
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Build the Kubernetes programs ahead of time, and print their folder",
		Long: `Build the Kubernetes programs that a sandbox runs, and print their folder.

"up" does this by itself when it must. The programs are built once, with Go, into
the user's cache. If ` + programs.EnvDir + ` is set, that folder is checked instead.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := untilInterrupted(cmd.Context())
			defer stop()
			dir, err := programs.Locate(ctx, "", c.streams.ErrOut)
			if err != nil {
				return err
			}
			if _, err = fmt.Fprintln(c.streams.Out, dir); err != nil || !prometheus {
				return err
			}
			path, err := programs.LocatePrometheus(ctx, "", c.streams.ErrOut)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(c.streams.Out, filepath.Dir(path))
			return err
		},
	}
	cmd.Flags().BoolVar(&prometheus, "prometheus", false, "also build Prometheus, and print its folder on a second line")
	return cmd
}
