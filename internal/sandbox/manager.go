package sandbox

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/enroll"
	"github.com/atoll-fleet/atoll/internal/install"
	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

const atollProgram = "atoll"

// ManagerMetricsURL returns the URL of the manager's metrics, with its path.
func (s *Sandbox) ManagerMetricsURL() string {
	return "http://" + s.record.Ports[Hub].address(managerMetricsPort) + "/metrics"
}

// ManagerHealthURL returns the URL under which the manager serves /healthz and /readyz.
func (s *Sandbox) ManagerHealthURL() string {
	return "http://" + s.record.Ports[Hub].address(managerHealthPort)
}

func (s *Sandbox) installAtoll(ctx context.Context) error {
	hub, err := s.RESTConfig(Hub)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := install.Apply(ctx, hub); err != nil {
		return fmt.Errorf("install Atoll in the hub: %w", err)
	}
	return nil
}

func (s *Sandbox) joinMembers(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	group, groupCtx := errgroup.WithContext(ctx)
	for _, m := range s.record.Members {
		group.Go(func() error { return s.join(groupCtx, m) })
	}
	if err := group.Wait(); err != nil || !s.hasPrometheus() {
		return err
	}
	return s.registerPrometheus(ctx)
}

func (s *Sandbox) join(ctx context.Context, m Member) error {
	hub, err := s.RESTConfig(Hub)
	if err != nil {
		return err
	}
	member, err := s.RESTConfig(m.Name)
	if err != nil {
		return err
	}
	opts := enroll.Options{Name: m.Name, Region: m.Region}
	if m.Tunnel {
		opts.Tunnel = &enroll.TunnelOptions{Image: AgentImage}
	}
	if err := enroll.Join(ctx, hub, member, opts); err != nil {
		return fmt.Errorf("join %s: %w", m.Name, err)
	}
	return nil
}

// startManager runs the manager and the HPA controller, unless they run, and waits until they are ready.
func (s *Sandbox) startManager(ctx context.Context) error {
	if state := s.state(Hub); state != Running {
		return fmt.Errorf("the manager needs the hub, which is %s", state)
	}
	hub, manager := s.cluster(Hub), s.front(Manager)
	if !manager.Running() {
		err := manager.Start(process.Command{
			Path: s.folder.path("bin", atollProgram),
			Args: append([]string{
				"manager",
				"--kubeconfig", hub.file(managerKubeconfig),
				"--metrics-bind-address", hub.ports.address(managerMetricsPort),
				"--health-probe-bind-address", hub.ports.address(managerHealthPort),
				"--api-bind-address", hub.ports.address(managerAPIPort),
			}, s.record.ManagerArgs...),
			Dir:      s.folder.state(Manager),
			Env:      os.Environ(),
			Lifeline: s.lifeline(),
		})
		if err != nil {
			return fmt.Errorf("start the manager: %w", err)
		}
	}
	if err := await(ctx, "the manager", manager, answers(new(http.Client), s.ManagerHealthURL()+"/readyz")); err != nil {
		return err
	}
	if err := s.awaitAggregation(ctx); err != nil || s.record.NoMetrics {
		return err
	}
	return hub.startAs(ctx, Manager, hub.hpaController(), nil)
}

func (s *Sandbox) hubClient() (client.Client, error) {
	config, err := s.RESTConfig(Hub)
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	return client.New(config, client.Options{Scheme: scheme})
}

func (s *Sandbox) awaitHealthyMembers(ctx context.Context) error {
	hub, err := s.hubClient()
	if err != nil {
		return err
	}
	return await(ctx, "the manager to find every member healthy", s.front(Manager), func(ctx context.Context) error {
		for _, m := range s.record.Members {
			var registration v1alpha1.ClusterRegistration
			if err := hub.Get(ctx, client.ObjectKey{Name: m.Name}, &registration); err != nil {
				return err
			}
			if err := checkHealthy(&registration); err != nil {
				return err
			}
		}
		return nil
	})
}

func checkHealthy(r *v1alpha1.ClusterRegistration) error {
	ready := meta.FindStatusCondition(r.Status.Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil:
		return fmt.Errorf("%s has not been probed", r.Name)
	case !r.Status.Healthy || ready.Status != metav1.ConditionTrue:
		return fmt.Errorf("%s is not ready: %s: %s", r.Name, ready.Reason, ready.Message)
	}
	return nil
}
