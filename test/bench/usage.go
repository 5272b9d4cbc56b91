package main

import (
	"errors"
	"fmt"

	"github.com/prometheus/procfs"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// usage is what a process has consumed since it started.
type usage struct {
	cpuSeconds float64
	peakMiB    float64
}

// usages returns that of the manager and of each API server, by name.
func usages(s *sandbox.Sandbox) (map[string]usage, error) {
	all := map[string]usage{}
	for _, name := range s.Names() {
		pid, err := s.PID(name)
		if err != nil {
			return nil, err
		}
		if all[name], err = usageOf(pid); err != nil {
			return nil, fmt.Errorf("reading the usage of %s: %w", name, err)
		}
	}
	return all, nil
}

// usageOf returns the sum over some processes.
func usageOf(pids ...int) (sum usage, _ error) {
	for _, pid := range pids {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return sum, err
		}
		stat, statErr := process.Stat()
		status, statusErr := process.NewStatus()
		if err := errors.Join(statErr, statusErr); err != nil {
			return sum, err
		}
		sum.cpuSeconds += stat.CPUTime()
		sum.peakMiB += float64(status.VmHWM) / (1 << 20)
	}
	return sum, nil
}
