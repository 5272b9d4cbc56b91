// Package recovery_test breaks a fleet and has `atoll doctor` find the faults, restores its
// hub from a snapshot, and at last gives its members to a new hub. The tests run in that order.
package recovery_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

// cluster is one API server of a sandbox.
type cluster struct {
	client.WithWatch

	name, kubeconfig string
}

// The tests share these. The hub reaches b through a tunnel. spare has only a hub, newHub, whose manager takes no lease.
var (
	fleet, spare      *sandbox.Sandbox
	hub, a, b, newHub cluster
	atoll             string
)

func TestMain(m *testing.M) {
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	dir, err := os.MkdirTemp("", "atoll-recovery-")
	if err := errors.Join(err, v1alpha1.AddToScheme(scheme.Scheme), flag.Set("test.parallel", "16")); err != nil {
		log.Fatal(err)
	}
	if err := run(context.Background(), m, dir); err != nil {
		log.Fatalf("%v\nThe logs are in %s", err, dir)
	}
	if err := os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, m *testing.M, dir string) (err error) {
	atoll = filepath.Join(dir, "atoll")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", atoll, "../../cmd/atoll").CombinedOutput(); err != nil {
		return fmt.Errorf("building atoll: %w\n%s", err, out)
	}
	if _, err := programs.EnsureEtcdutl(ctx, os.Stderr); err != nil {
		return err
	}
	members := sandbox.DefaultMembers(2)
	members[1].Tunnel = true
	var starting errgroup.Group
	starting.Go(func() (err error) {
		fleet, err = sandbox.Up(ctx, sandbox.Options{Dir: filepath.Join(dir, "fleet"), Atoll: atoll, Members: members, Confined: true, Progress: os.Stderr})
		return err
	})
	starting.Go(func() (err error) {
		spare, err = sandbox.Up(ctx, sandbox.Options{
			Dir: filepath.Join(dir, "spare"), Atoll: atoll, NoMetrics: true, Confined: true, ManagerArgs: []string{"--leader-elect=false"},
		})
		return err
	})
	err = starting.Wait()
	for _, s := range []*sandbox.Sandbox{fleet, spare} {
		if s != nil {
			defer func() { err = errors.Join(err, s.Down()) }()
		}
	}
	if err != nil {
		return err
	}
	if err := errors.Join(hub.open(fleet, sandbox.Hub), a.open(fleet, members[0].Name), b.open(fleet, members[1].Name), newHub.open(spare, sandbox.Hub)); err != nil {
		return err
	}
	if m.Run() != 0 {
		return errors.New("a test failed")
	}
	return nil
}

func (c *cluster) open(s *sandbox.Sandbox, name string) error {
	config, err := s.RESTConfig(name)
	if err != nil {
		return err
	}
	c.name, c.kubeconfig = name, s.Kubeconfig(name)
	c.WithWatch, err = client.NewWithWatch(config, client.Options{})
	return err
}
