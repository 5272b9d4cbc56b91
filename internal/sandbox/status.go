package sandbox

import (
	"errors"

	"github.com/atoll-fleet/atoll/internal/sandbox/process"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

// A State is the condition of a part's process, which for a cluster is its API server.
type State string

// The states. What Stop or Down ended is Stopped; what ended by itself is Exited.
const (
	Running State = "running"
	Frozen  State = "frozen"
	Stopped State = "stopped"
	Exited  State = "exited"
)

// A Status describes one part of a sandbox.
type Status struct {
	Name   string
	Region string
	State  State
	// PID is zero unless the state is Running or Frozen.
	PID int
	// URL is a cluster's API server, the manager's metrics, an agent's health, Prometheus, or the dashboard with its token.
	URL string
	// Missing names the programs that have exited, of a part that runs. Start brings them back.
	Missing []string
}

// Status describes each part of the sandbox, in the order of Names.
func (s *Sandbox) Status() ([]Status, error) {
	regions := map[string]string{}
	for _, m := range s.record.Members {
		regions[m.Name] = m.Region
	}
	var all []Status
	for _, name := range s.Names() {
		pid, err := s.front(name).PID()
		if err != nil && !errors.Is(err, process.ErrNotRunning) {
			return nil, err
		}
		status := Status{Name: name, Region: regions[name], State: s.state(name), PID: pid, URL: s.ManagerMetricsURL()}
		switch member, isAgent := s.agentOf(name); {
		case isAgent:
			status.URL = s.agentHealthURL(member)
		case s.isPrometheus(name):
			status.URL = s.PrometheusURL()
		case s.isDashboard(name):
			status.URL = s.DashboardURL()
		case name != Manager:
			c := s.cluster(name)
			status.URL = c.ports.url(apiServerPort)
			if status.State == Running {
				status.Missing = c.missing()
			}
		case status.State == Running && !s.record.NoMetrics && !s.process(Manager, programs.ControllerManager).Running():
			status.Missing = []string{programs.ControllerManager}
		}
		all = append(all, status)
	}
	return all, nil
}

func (s *Sandbox) state(name string) State {
	switch running := s.front(name).Running(); {
	case running && s.marked(name, frozen):
		return Frozen
	case running:
		return Running
	case s.marked(name, stopped) || !s.up():
		return Stopped
	default:
		return Exited
	}
}

func (c cluster) missing() []string {
	var names []string
	for _, s := range append(c.controllers(), c.etcd()) {
		isHeld := s.program == programs.Kwok && c.sandbox.marked(c.name, held)
		if !isHeld && !c.process(s.program).Running() {
			names = append(names, s.program)
		}
	}
	return names
}
