package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

// Up starts a new sandbox and returns once it is ready. The context bounds only
// the start: from then on the sandbox runs until Down or, unless it is detached,
// until this process ends. If Up fails it leaves logs, but no process.
func Up(ctx context.Context, opts Options) (_ *Sandbox, err error) {
	if opts.Progress == nil {
		opts.Progress = io.Discard
	}
	s, err := plan(opts)
	if err != nil {
		return nil, err
	}
	// Whatever can be refused is refused before the build, which takes minutes.
	if err := s.folder.checkUsable(s.links()); err != nil {
		return nil, err
	}
	var atoll *os.File
	if s.record.HasManager {
		if atoll, err = openProgram(opts.Atoll); err != nil {
			return nil, fmt.Errorf("find the manager's program: %w", err)
		}
		defer func() { _ = atoll.Close() }()
	}
	if s.record.Programs, err = programs.Locate(ctx, opts.Programs, opts.Progress); err != nil {
		return nil, err
	}
	if opts.Prometheus {
		if s.record.Prometheus, err = programs.LocatePrometheus(ctx, opts.Programs, opts.Progress); err != nil {
			return nil, err
		}
	}

	unlock, err := s.folder.claim(ctx, s.links())
	if err != nil {
		return nil, err
	}
	defer func() { _ = unlock() }() // A failure here is no reason to lose the sandbox.
	launch := launch{Sandbox: s, progress: log.New(opts.Progress, "", 0), reservations: map[string]*os.File{}}
	defer launch.releasePorts()
	if err = launch.prepare(ctx, atoll); err == nil {
		err = launch.run(ctx)
	}
	if err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("the sandbox's start was cut short: %w", context.Cause(ctx))
		}
		return nil, errors.Join(err, s.destroy(ctx), s.releaseLifeline())
	}
	return s, nil
}

func plan(opts Options) (*Sandbox, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	return &Sandbox{folder: folder(dir), record: record{
		ID:          rand.Text(),
		Members:     opts.Members,
		Ports:       map[string]portBlock{},
		HasManager:  opts.Atoll != "",
		HubArgs:     opts.HubArgs,
		ManagerArgs: opts.ManagerArgs,
		Bare:        opts.Bare,
		NoMetrics:   opts.NoMetrics || opts.Bare,
		Confined:    opts.Confined,
		Audit:       opts.Audit,
		ServerEnv:   opts.ServerEnv,
		Detached:    opts.Detach,
		Dashboard:   opts.Dashboard,
	}}, nil
}

// openProgram opens a program early, because it may be the previous sandbox's
// own copy, which is deleted when the folder is claimed.
func openProgram(path string) (*os.File, error) {
	path, err := exec.LookPath(path)
	if err != nil {
		return nil, err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	return os.Open(path)
}

func (s *Sandbox) links() []link {
	links := []link{{filepath.Join("bin", programs.Kubectl), filepath.Join(Hub, programs.Kubectl)}}
	if s.record.HasManager {
		links = append(links, link{filepath.Join("bin", atollProgram), filepath.Join(Manager, atollProgram)})
	}
	for _, name := range s.clusterNames() {
		links = append(links, link{kubeconfigName(name), filepath.Join(name, kubeconfigName(name))})
	}
	return links
}

// A launch is a sandbox's first start.
type launch struct {
	*Sandbox
	progress *log.Logger
	// reservations hold each cluster's ports until its etcd inherits them.
	reservations map[string]*os.File
}

func (l launch) releasePorts() {
	for _, reservation := range l.reservations {
		_ = reservation.Close()
	}
}

// prepare writes every file that the programs need.
func (l launch) prepare(ctx context.Context, atoll *os.File) (err error) {
	for _, name := range l.Names() {
		if err := os.Mkdir(l.folder.state(name), 0o700); err != nil {
			return err
		}
	}
	for _, name := range l.clusterNames() {
		ports, reservation, err := reservePorts(ctx)
		if err != nil {
			return fmt.Errorf("reserve ports: %w", err)
		}
		l.record.Ports[name], l.reservations[name] = ports, reservation
		if err := l.cluster(name).writeConfiguration(); err != nil {
			return fmt.Errorf("configure %s: %w", name, err)
		}
	}
	if l.hasPrometheus() {
		if err := l.writePrometheusConfig(); err != nil {
			return fmt.Errorf("configure Prometheus: %w", err)
		}
	}
	if err := l.installPrograms(atoll); err != nil {
		return err
	}
	if !l.record.Detached {
		if l.letGo, err = l.lifeline().Hold(); err != nil {
			return err
		}
	}
	return l.folder.writeRecord(l.record)
}

func (l launch) installPrograms(atoll *os.File) error {
	errs := []error{os.Symlink(filepath.Join(l.record.Programs, programs.Kubectl), l.folder.state(Hub, programs.Kubectl))}
	if l.record.HasManager {
		// Under `go run`, the binary is gone by the time the manager is started again.
		errs = append(errs, keepProgram(atoll, l.folder.state(Manager, atollProgram)))
	}
	for _, link := range l.links() {
		errs = append(errs, l.folder.link(link))
	}
	return errors.Join(errs...)
}

func (l launch) run(ctx context.Context) error {
	l.progress.Printf("Starting the clusters in %s", l.folder)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return l.runHub(groupCtx) })
	for _, m := range l.record.Members {
		group.Go(func() error { return l.runMember(groupCtx, m) })
	}
	if err := group.Wait(); err != nil {
		return err
	}

	group, groupCtx = errgroup.WithContext(ctx)
	if l.record.HasManager {
		group.Go(func() error { return l.runManager(groupCtx) })
	}
	if l.record.Dashboard {
		group.Go(func() error { return l.startDashboard(groupCtx) })
	}
	if l.hasPrometheus() {
		group.Go(func() error { return l.runPrometheus(groupCtx) })
	}
	return group.Wait()
}

func (l launch) runPrometheus(ctx context.Context) error {
	if err := l.startPrometheus(ctx); err != nil {
		return err
	}
	if err := l.awaitScrapes(ctx); err != nil {
		return err
	}
	l.progress.Printf("  %s is up at %s", Prometheus, l.PrometheusURL())
	return nil
}

func (l launch) runManager(ctx context.Context) error {
	l.progress.Print("Joining the members and starting the manager")
	if err := l.joinMembers(ctx); err != nil {
		return err
	}
	if err := l.startManager(ctx); err != nil {
		return err
	}
	if err := l.startAgents(ctx); err != nil {
		return err
	}
	return l.awaitHealthyMembers(ctx)
}

func (l launch) runHub(ctx context.Context) error {
	hub := l.cluster(Hub)
	if err := hub.startAPI(ctx, l.reservations[Hub]); err != nil {
		return err
	}
	// Before the controllers, or the garbage collector takes 30 s to notice Atoll's kinds.
	if l.record.HasManager {
		if err := l.installAtoll(ctx); err != nil {
			return err
		}
	}
	return l.finish(ctx, hub)
}

func (l launch) runMember(ctx context.Context, m Member) error {
	member := l.cluster(m.Name)
	if err := member.startAPI(ctx, l.reservations[m.Name]); err != nil {
		return err
	}
	client, err := member.client()
	if err != nil {
		return err
	}
	if err := createNodes(ctx, client, m); err != nil {
		return fmt.Errorf("%s: %w", m.Name, err)
	}
	return l.finish(ctx, member)
}

func (l launch) finish(ctx context.Context, c cluster) error {
	if err := c.startControllers(ctx); err != nil {
		return err
	}
	if err := c.awaitDefaults(ctx); err != nil {
		return err
	}
	l.progress.Printf("  %s is up at %s", c.name, c.ports.url(apiServerPort))
	return nil
}
