package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

// dashboardURLFile keeps the token out of the log, which people pass around.
const dashboardURLFile = "url"

// DashboardURL returns the dashboard's address with its token, or "" while none runs. Each start gives a new one.
func (s *Sandbox) DashboardURL() string {
	url, err := os.ReadFile(s.folder.state(Dashboard, dashboardURLFile))
	if err != nil || !s.record.Dashboard || !s.front(Dashboard).Running() {
		return ""
	}
	return strings.TrimSpace(string(url))
}

// isDashboard allows for a member of that name, in a sandbox without one.
func (s *Sandbox) isDashboard(name string) bool { return name == Dashboard && s.record.Dashboard }

// startDashboard runs the dashboard, unless it runs, and waits until it serves.
func (s *Sandbox) startDashboard(ctx context.Context) error {
	p, urlFile := s.front(Dashboard), s.folder.state(Dashboard, dashboardURLFile)
	if !p.Running() {
		if err := os.Remove(urlFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		err := p.Start(process.Command{
			Path:     s.folder.path("bin", atollProgram),
			Args:     []string{"dashboard", "--kubeconfig", s.Kubeconfig(Hub), "--url-file", urlFile},
			Dir:      s.folder.state(Dashboard),
			Env:      os.Environ(),
			Lifeline: s.lifeline(),
		})
		if err != nil {
			return fmt.Errorf("start the dashboard: %w", err)
		}
	}
	return await(ctx, "the dashboard", p, func(context.Context) error {
		if s.DashboardURL() == "" {
			return errors.New("it has not written its address")
		}
		return nil
	})
}
