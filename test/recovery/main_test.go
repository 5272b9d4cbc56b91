// Package recovery_test breaks a fleet and has `atoll doctor` find the faults, restores its
// hub from a snapshot, and at last gives its members to a new hub. The tests run in that order.
package recovery_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
	"github.com/atoll-fleet/atoll/test/rig"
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

func TestMain(m *testing.M) { rig.Main(m, "recovery", 16, setUp) }

func setUp(ctx context.Context, suite *rig.Suite) (err error) {
	if atoll, err = rig.Build(ctx); err != nil {
		return err
	}
	if _, err := programs.EnsureEtcdutl(ctx, os.Stderr); err != nil {
		return err
	}
	members := sandbox.DefaultMembers(2)
	members[1].Tunnel = true
	var starting errgroup.Group
	starting.Go(func() (err error) {
		fleet, err = suite.Up(ctx, sandbox.Options{Dir: filepath.Join(suite.Dir, "fleet"), Atoll: atoll, Members: members, Confined: true})
		return err
	})
	starting.Go(func() (err error) {
		spare, err = suite.Up(ctx, sandbox.Options{
			Dir: filepath.Join(suite.Dir, "spare"), Atoll: atoll, NoMetrics: true, Confined: true, ManagerArgs: []string{"--leader-elect=false"},
		})
		return err
	})
	if err := starting.Wait(); err != nil {
		return err
	}
	return errors.Join(hub.open(fleet, sandbox.Hub), a.open(fleet, members[0].Name), b.open(fleet, members[1].Name), newHub.open(spare, sandbox.Hub))
}

func (c *cluster) open(s *sandbox.Sandbox, name string) error {
	clients, err := rig.Clients(s)
	*c = cluster{clients[name], name, s.Kubeconfig(name)}
	return err
}
