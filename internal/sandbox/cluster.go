package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/internal/sandbox/process"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

// A cluster is the hub or a member.
type cluster struct {
	sandbox *Sandbox
	name    string
	ports   portBlock
}

func (s *Sandbox) cluster(name string) cluster {
	return cluster{sandbox: s, name: name, ports: s.record.Ports[name]}
}

func (c cluster) file(name string) string { return c.sandbox.folder.state(c.name, name) }

func (c cluster) process(program string) process.Process { return c.sandbox.process(c.name, program) }

func (c cluster) runsPods() bool { return c.name != Hub && !c.sandbox.record.Bare }

// config is the sandbox's own access, which a user's edits to the admin kubeconfig leave alone.
func (c cluster) config() (*rest.Config, error) { return loadKubeconfig(c.file(systemKubeconfig)) }

func (c cluster) client() (*kubernetes.Clientset, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	return kubernetes.NewForConfig(config)
}

// controllers returns the cluster's programs that are clients of its API server.
func (c cluster) controllers() []server {
	servers := []server{c.controllerManager()}
	if c.runsPods() {
		servers = append(servers, c.scheduler(), c.kwok())
		if !c.sandbox.record.NoMetrics {
			servers = append(servers, c.metricsServer())
		}
	}
	return servers
}

// startAPI starts etcd and the API server, unless they run. etcd is given the
// reservation of the cluster's ports, because it keeps running while the rest is stopped.
func (c cluster) startAPI(ctx context.Context, reservation *os.File) error {
	if err := c.start(ctx, c.etcd(), reservation); err != nil {
		return err
	}
	return c.start(ctx, c.apiServer(), nil)
}

// startControllers starts those that do not run, but leaves kwok out while pods are held.
func (c cluster) startControllers(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range c.controllers() {
		switch {
		case c.process(s.program).Running():
		case s.program == programs.Kwok && c.sandbox.marked(c.name, held):
		case s.program == programs.MetricsServer:
			group.Go(func() error { return c.startMetrics(ctx) })
		default:
			group.Go(func() error { return c.start(ctx, s, nil) })
		}
	}
	return group.Wait()
}

// start runs a server, unless it runs, and waits until it is healthy.
func (c cluster) start(ctx context.Context, s server, keep *os.File) error {
	return c.startAs(ctx, c.name, s, keep)
}

// startAs is start for a server that counts as a part of owner.
func (c cluster) startAs(ctx context.Context, owner string, s server, keep *os.File) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	p := c.sandbox.process(owner, s.program)
	if !p.Running() {
		err = p.Start(process.Command{
			Path: filepath.Join(c.sandbox.record.Programs, s.program),
			Args: s.args,
			Dir:  c.file("."),
			// Proxies, ETCD_* and KWOK_* variables and ~/.kwok would all reconfigure these programs.
			Env:      append([]string{"HOME=" + c.file(".")}, c.sandbox.record.ServerEnv...),
			Lifeline: c.sandbox.lifeline(),
			Keep:     keep,
		})
		if err != nil {
			return fmt.Errorf("start %s of %s: %w", s.program, owner, err)
		}
	}
	return await(ctx, s.program+" of "+owner, p, answers(client, s.healthURL))
}

// awaitDefaults waits for what the first object put in a new cluster may need.
func (c cluster) awaitDefaults(ctx context.Context) error {
	client, err := c.client()
	if err != nil {
		return err
	}
	return await(ctx, "the default namespace of "+c.name, c.process(programs.ControllerManager), func(ctx context.Context) (err error) {
		if c.runsPods() {
			_, err = client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
		} else {
			_, err = client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
		}
		return err
	})
}
