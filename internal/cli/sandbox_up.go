package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

func (c *sandboxCommand) up() *cobra.Command {
	var members int
	var tunnelled []string
	opts := sandbox.Options{Progress: c.streams.ErrOut}
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start a hub, the manager and members that have joined",
		Long: `Start a hub, the manager and member clusters, and print "ready" once all are healthy.

The sandbox runs until Ctrl-C or "atoll sandbox down". The first start builds
Kubernetes from source, which takes minutes and needs Go.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if members < 0 || members > sandbox.MaxMembers {
				return usageError{fmt.Errorf("--members must be from 0 to %d, not %d", sandbox.MaxMembers, members)}
			}
			opts.Members = sandbox.DefaultMembers(members)
			for _, name := range tunnelled {
				i := slices.IndexFunc(opts.Members, func(m sandbox.Member) bool { return m.Name == name })
				if i < 0 {
					return usageError{fmt.Errorf("--tunnel %q names none of the %d members, which are called region-a, region-b and so on", name, members)}
				}
				opts.Members[i].Tunnel = true
			}
			if opts.Dir, err = c.folder(); err != nil {
				return err
			}
			if opts.Atoll, err = os.Executable(); err != nil {
				return fmt.Errorf("find this program, to run the manager: %w", err)
			}
			return c.runUp(cmd.Context(), opts)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&members, "members", 3, "the number of member clusters; each takes about 700 MiB of memory")
	flags.StringSliceVar(&tunnelled, "tunnel", nil, "a member that joins through an agent, which runs as MEMBER-agent; may be repeated")
	flags.BoolVar(&opts.Prometheus, "prometheus", false, "also run a Prometheus that scrapes the members, for the rebalancer; the first use builds it")
	flags.BoolVar(&opts.Dashboard, "dashboard", true, "also run the dashboard, as the hub's administrator")
	flags.BoolVar(&opts.Detach, "detach", false, "return once the sandbox is ready, and leave it running")
	flags.StringVar(&opts.Programs, "programs", "", "a folder of ready-made Kubernetes programs (default $"+programs.EnvDir+", else they are built)")
	cobra.CheckErr(cmd.MarkFlagDirname("programs"))
	return cmd
}

func (c *sandboxCommand) runUp(ctx context.Context, opts sandbox.Options) error {
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	s, err := sandbox.Up(ctx, opts)
	if err != nil {
		return err
	}
	if err := c.announce(s, opts.Detach); err != nil {
		return errors.Join(err, s.Down())
	}
	if opts.Detach {
		return nil
	}
	_ = s.Wait(ctx) // It fails only on an interrupt, which is the usual way to end.
	return c.takeDown(s)
}

func (c *sandboxCommand) announce(s *sandbox.Sandbox, detached bool) error {
	dirFlag := ""
	if c.dir != "" {
		dirFlag = " --dir " + shellQuote(s.Dir())
	}
	lines := []string{
		"",
		"kwok stands in for the kubelets: pods become ready, but no container really runs.",
		"",
		"  export KUBECONFIG=" + shellQuote(s.Kubeconfig(sandbox.Hub)),
		`  export PATH="$PATH":` + shellQuote(filepath.Dir(s.Kubectl())),
		"  atoll status",
	}
	if members := s.Members(); len(members) > 0 {
		lines = append(lines,
			"  kubectl --kubeconfig "+shellQuote(s.Kubeconfig(members[0].Name))+" get nodes",
			"  atoll sandbox stop "+members[0].Name+dirFlag,
		)
	}
	lines = append(lines, "  atoll sandbox down"+dirFlag, "")
	if url := s.DashboardURL(); url != "" {
		lines = append(lines, "The dashboard is at "+url, "")
	}
	if url := s.PrometheusURL(); url != "" {
		lines = append(lines, "Prometheus serves its query API at "+url, "")
	}
	if !detached {
		lines = append(lines, "Use it from another terminal. Ctrl-C here takes it down.", "")
	}
	if _, err := fmt.Fprintln(c.streams.ErrOut, strings.Join(lines, "\n")); err != nil {
		return err
	}
	_, err := fmt.Fprintln(c.streams.Out, "ready")
	return err
}

var plainShellWord = regexp.MustCompile(`^[\w./-]+$`)

// shellQuote makes a path safe to paste into a shell.
func shellQuote(word string) string {
	if plainShellWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
