// Package rebalance_test moves requests on a sandbox with a real Prometheus and the stock
// HPA controllers. The manager has only the rights that deploy/ grants it.
package rebalance_test

import (
	"context"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

const (
	hub = sandbox.Hub
	a   = "region-a"
	b   = "region-b"
)

// The tests share these.
var (
	fleet   *sandbox.Sandbox
	clients map[string]client.WithWatch
	atoll   string
)

// The tests mostly wait for samples, so all can run at once.
func TestMain(m *testing.M) { rig.Main(m, "rebalance", 32, setUp) }

func setUp(ctx context.Context, suite *rig.Suite) (err error) {
	if atoll, err = rig.Build(ctx); err != nil {
		return err
	}
	members := sandbox.DefaultMembers(2)
	members[0].Nodes, members[1].Nodes = 1, 1 // Each test brings its own.
	fleet, err = suite.Up(ctx, sandbox.Options{
		Atoll: atoll, Members: members, Prometheus: true, Confined: true, Audit: true,
		// Without a lease, a manager that was killed is replaced at once.
		ManagerArgs: []string{"--leader-elect=false"},
	})
	if err != nil {
		return err
	}
	clients, err = rig.Clients(fleet)
	return err
}
