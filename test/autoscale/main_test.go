// Package autoscale_test scales workloads over a sandbox of three members, with the
// stock HPA controller, the real metrics-server, and an adapter for other metrics.
// The manager and the controller have only the rights that deploy/ grants them.
package autoscale_test

import (
	"context"
	"fmt"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

const (
	hub = sandbox.Hub
	a   = "region-a"
	b   = "region-b"
	c   = "region-c"
)

var members = []string{a, b, c}

// The tests share these.
var (
	fleet    *sandbox.Sandbox
	clients  map[string]client.WithWatch
	adapters = map[string]*adapter{}
)

// The tests mostly wait for samples, so all can run at once.
func TestMain(m *testing.M) { rig.Main(m, "autoscale", 32, setUp) }

func setUp(ctx context.Context, suite *rig.Suite) error {
	atoll, err := rig.Build(ctx)
	if err != nil {
		return err
	}
	clusters := sandbox.DefaultMembers(len(members))
	clusters[len(clusters)-1].Tunnel = true // Its pods and metrics must come the same way.
	fleet, err = suite.Up(ctx, sandbox.Options{
		Atoll: atoll, Members: clusters, Confined: true,
		// Without a lease, a manager that was killed is replaced at once.
		ManagerArgs: []string{"--autoscaler-kind", "Scaler.example.com", "--leader-elect=false"},
	})
	if err != nil {
		return err
	}
	if clients, err = rig.Clients(fleet); err != nil {
		return err
	}
	for _, name := range members {
		if adapters[name], err = startAdapter(ctx, name); err != nil {
			return fmt.Errorf("starting the adapter of %s: %w", name, err)
		}
	}
	return nil
}
