// Package sandbox runs a whole fleet on one machine: a hub, Atoll's manager and
// member clusters, as real Kubernetes processes on loopback. kwok stands in for
// the kubelets, so no container really runs.
//
// A sandbox has no daemon. Its folder holds all that is known about it, so any
// process can open it and stop, start or freeze its parts.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/internal/sandbox/process"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

var (
	// ErrNoSandbox says that a folder holds no sandbox.
	ErrNoSandbox = errors.New("there is no sandbox")
	// ErrRunning says that a folder is in use.
	ErrRunning = errors.New("a sandbox is already running")
)

// A Sandbox is a handle on a fleet. Its methods may be called concurrently.
// Those that take a name take a member's, Hub or, where it makes sense, Manager, Prometheus, Dashboard or an Agent's.
type Sandbox struct {
	folder folder
	record record
	// letGo releases the lifeline. Only the handle that Up returns can have one.
	letGo func() error
}

// Open returns the sandbox in dir, whether or not it still runs.
func Open(dir string) (*Sandbox, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	r, err := folder(dir).readRecord()
	if err != nil {
		return nil, err
	}
	return &Sandbox{folder: folder(dir), record: r}, nil
}

// Dir returns the absolute path of the sandbox's folder.
func (s *Sandbox) Dir() string { return string(s.folder) }

// Members returns the members as they were first made.
func (s *Sandbox) Members() []Member { return slices.Clone(s.record.Members) }

// Names returns the names of the hub, the manager if there is one, the members, their agents, and Prometheus and the dashboard if they run.
func (s *Sandbox) Names() []string {
	names := s.clusterNames()
	if s.record.HasManager {
		names = slices.Insert(names, 1, Manager)
	}
	names = append(names, s.agentNames()...)
	if s.hasPrometheus() {
		names = append(names, Prometheus)
	}
	if s.record.Dashboard {
		names = append(names, Dashboard)
	}
	return names
}

func (s *Sandbox) clusterNames() []string {
	names := []string{Hub}
	for _, m := range s.record.Members {
		names = append(names, m.Name)
	}
	return names
}

func (s *Sandbox) isCluster(name string) bool { return slices.Contains(s.clusterNames(), name) }

func checkName(name string, among []string) error {
	if !slices.Contains(among, name) {
		return fmt.Errorf("%q is not one of: %s", name, strings.Join(among, ", "))
	}
	return nil
}

// Kubeconfig returns the path of a cluster's admin kubeconfig. Its one context
// has the cluster's name.
func (s *Sandbox) Kubeconfig(name string) string { return s.folder.path(kubeconfigName(name)) }

// RESTConfig returns a new admin configuration for a cluster, with no client-side rate limit.
func (s *Sandbox) RESTConfig(name string) (*rest.Config, error) {
	if err := checkName(name, s.clusterNames()); err != nil {
		return nil, err
	}
	return loadKubeconfig(s.Kubeconfig(name))
}

// Kubectl returns the path of a kubectl that matches the clusters' version.
func (s *Sandbox) Kubectl() string { return s.folder.path("bin", programs.Kubectl) }

// PID returns the process id of a part, which for a cluster is its API server's.
func (s *Sandbox) PID(name string) (int, error) {
	if err := checkName(name, s.Names()); err != nil {
		return 0, err
	}
	pid, err := s.front(name).PID()
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return pid, nil
}

// EtcdPID returns the process id of a cluster's etcd.
func (s *Sandbox) EtcdPID(name string) (int, error) {
	if err := checkName(name, s.clusterNames()); err != nil {
		return 0, err
	}
	return s.process(name, programs.Etcd).PID()
}

// LogFile returns the path of a part's log, which for a cluster is its API
// server's. The logs of a cluster's other programs are in the same folder.
func (s *Sandbox) LogFile(name string) string { return s.front(name).LogFile() }

func (s *Sandbox) process(name, program string) process.Process {
	return process.Process(s.folder.state(name, program))
}

// front returns the process that stands for name: the one that Stop kills.
func (s *Sandbox) front(name string) process.Process {
	if s.isPrometheus(name) {
		return s.process(name, programs.Prometheus)
	}
	if !s.isCluster(name) {
		return s.process(name, atollProgram)
	}
	return s.process(name, programs.APIServer)
}

// Wait returns once the sandbox is down, or with the context's error.
func (s *Sandbox) Wait(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(context.Context) (bool, error) {
		return !s.up(), nil
	})
}

func (s *Sandbox) up() bool { return s.current() && len(s.folder.running()) > 0 }

// current is false once the folder is gone, or has passed to a later sandbox.
func (s *Sandbox) current() bool {
	r, err := s.folder.readRecord()
	return err == nil && r.ID == s.record.ID
}

// Down kills every process of the sandbox and deletes the clusters' data. The
// logs stay until the folder is used again. It is harmless to call it twice.
//
// It takes no context, because it is most needed after one has been cancelled.
func (s *Sandbox) Down() error {
	if !s.current() {
		return s.releaseLifeline()
	}
	lock := s.folder.lock()
	if err := lock.Lock(); err != nil {
		return errors.Join(fmt.Errorf("lock %s: %w", s.folder, err), s.releaseLifeline())
	}
	var err error
	if s.current() {
		err = s.destroy(context.Background())
	}
	return errors.Join(err, s.releaseLifeline(), lock.Unlock())
}

// destroy needs the folder's lock, so that nothing is started behind its back.
func (s *Sandbox) destroy(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	var errs []error
	for _, p := range s.folder.running() {
		errs = append(errs, p.Kill(ctx))
	}
	for _, name := range s.clusterNames() {
		errs = append(errs, os.RemoveAll(s.folder.state(name, etcdData)))
	}
	if s.hasPrometheus() {
		errs = append(errs, os.RemoveAll(s.folder.state(Prometheus, prometheusData)))
	}
	return errors.Join(errs...)
}

func (s *Sandbox) lifeline() process.Lifeline {
	if s.record.Detached {
		return ""
	}
	return process.Lifeline(s.folder.state("owner.fifo"))
}

func (s *Sandbox) releaseLifeline() error {
	if s.letGo == nil {
		return nil
	}
	return s.letGo()
}
