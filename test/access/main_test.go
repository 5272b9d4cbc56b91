// Package access_test reaches members through the hub as users do, with kubectl,
// Helm and the atoll binary. The manager renews its certificate every few seconds
// throughout, so every test also shows that this goes unnoticed.
package access_test

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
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

func TestMain(m *testing.M) {
	ctrllog.SetLogger(logr.Discard())
	if err := runTests(context.Background(), m); err != nil {
		log.Fatal(err)
	}
}

func runTests(ctx context.Context, m *testing.M) (err error) {
	dir, err := os.MkdirTemp("", "atoll-access-")
	if err != nil {
		return err
	}
	passed := false
	defer func() {
		if err == nil && passed {
			err = os.RemoveAll(dir)
		} else {
			log.Printf("The logs are in %s", dir)
		}
	}()
	fleet.atoll = filepath.Join(dir, "atoll")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", fleet.atoll, "../../cmd/atoll").CombinedOutput(); err != nil {
		return fmt.Errorf("building atoll: %w\n%s", err, out)
	}
	if fleet.helm, err = programs.EnsureHelm(ctx, os.Stderr); err != nil {
		return err
	}
	if fleet.issuer, err = newIssuer(dir); err != nil {
		return err
	}
	defer fleet.issuer.Close()
	members := sandbox.DefaultMembers(2)
	for i := range members {
		members[i].Nodes, members[i].Kwok = 1, kwokConfig
	}
	members[1].Tunnel = true
	fleet.Sandbox, err = sandbox.Up(ctx, sandbox.Options{
		Dir: dir, Atoll: fleet.atoll, Members: members, Confined: true, Progress: os.Stderr,
		HubArgs: fleet.issuer.hubArgs(), ManagerArgs: []string{"--api-certificate-period=5s"},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, fleet.Down()) }()
	if err := openShop(ctx); err != nil {
		return err
	}
	passed = m.Run() == 0
	return nil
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
