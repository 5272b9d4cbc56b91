// Package access_test reaches members through the hub as users do, with kubectl,
// Helm and the atoll binary. The manager renews its certificate every few seconds
// throughout, so every test also shows that this goes unnoticed.
package access_test

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
	"github.com/atoll-fleet/atoll/test/rig"
)

const (
	hub = sandbox.Hub
	a   = "region-a"
	b   = "region-b"
)

//go:embed testdata/kwok.yaml
var kwokConfig string

// fleet is shared. Each test finds both members healthy and testdata/shop.yaml ready, and leaves them so.
var fleet struct {
	*sandbox.Sandbox
	atoll, helm string
	issuer      *issuer
}

func TestMain(m *testing.M) { rig.Main(m, "access", runtime.GOMAXPROCS(0), setUp) }

func setUp(ctx context.Context, suite *rig.Suite) (err error) {
	if fleet.atoll, err = rig.Build(ctx); err != nil {
		return err
	}
	if fleet.helm, err = programs.EnsureHelm(ctx, os.Stderr); err != nil {
		return err
	}
	if fleet.issuer, err = newIssuer(suite.Dir); err != nil {
		return err
	}
	suite.Cleanup(func() error {
		fleet.issuer.Close()
		return nil
	})
	members := sandbox.DefaultMembers(2)
	for i := range members {
		members[i].Nodes, members[i].Kwok = 1, kwokConfig
	}
	members[1].Tunnel = true
	fleet.Sandbox, err = suite.Up(ctx, sandbox.Options{
		Atoll: fleet.atoll, Members: members, Confined: true,
		HubArgs: fleet.issuer.hubArgs(), ManagerArgs: []string{"--api-certificate-period=5s"},
	})
	if err != nil {
		return err
	}
	return openShop(ctx)
}

func openShop(ctx context.Context) error {
	for _, line := range [][]string{
		{fleet.Kubectl(), "apply", "-f", "testdata/shop.yaml"},
		{fleet.atoll, "rollout", "status", "deploy/web", "-n", "shop", "--timeout", patience.String()},
	} {
		if out, err := admin(hub).command(ctx, line[0], line[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", line, err, out)
		}
	}
	return nil
}
