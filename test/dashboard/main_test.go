package main

import (
	"context"
	"flag"
	"log"
	"strings"
	"testing"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

// The tests share a sandbox that runs testdata/fleet.yaml. Each has workloads of its own
// there, and only one that does not run in parallel may harm region-a or region-b.
var (
	fleet *sandbox.Sandbox
	atoll string
)

func TestMain(m *testing.M) { rig.Main(m, "dashboard", 4, setUp) }

func setUp(ctx context.Context, suite *rig.Suite) (err error) {
	if findBrowser() == "" {
		log.Print(leftOut)
		if err := flag.Set("test.skip", strings.TrimSuffix("^TestBrowser|"+flag.Lookup("test.skip").Value.String(), "|")); err != nil {
			return err
		}
	}
	if atoll, err = rig.Build(ctx); err != nil {
		return err
	}
	members := sandbox.DefaultMembers(3)
	members[1].Nodes, members[2].Nodes = 2, 1
	fleet, err = suite.Up(ctx, sandbox.Options{
		Atoll: atoll, Members: members, Dashboard: true, Prometheus: true, NoMetrics: true,
		ManagerArgs: []string{"--leader-elect=false"}, // So that it outlasts the hub's outage.
	})
	if err != nil {
		return err
	}
	_, err = runKubectl(ctx, sandbox.Hub, "apply", "-f", "testdata/fleet.yaml")
	return err
}
