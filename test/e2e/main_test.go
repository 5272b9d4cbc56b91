// Package e2e_test runs Atoll as its users do: the real binary, on one sandbox
// of a hub and three members, with shipped defaults and the shipped roles.
// The member region-a is behind a tunnel.
//
// A test begins with [parallel] if it disturbs nothing, and with [alone] if it
// does. Both give it a [scene]: a namespace of its own, and the means to act
// and to wait. Faults undo themselves when the test ends. An outage takes
// time, so a [play] lets many stories share one.
package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

const (
	hub = sandbox.Hub
	a   = "region-a" // us-west
	b   = "region-b" // us-east
	c   = "region-c" // eu-central

	// patience bounds every wait. It is generous, since no test asserts a speed.
	patience     = 90 * time.Second
	pollInterval = 200 * time.Millisecond
)

var members = []string{a, b, c}

// fleet is shared. Each test finds it with every member joined and healthy, and leaves it so.
var fleet struct {
	*sandbox.Sandbox
	binary string
	// plugin is the one exec plugin that the manager allows. It prints the file that it is given.
	plugin  string
	clients map[string]client.WithWatch
	manager *manager
}

func TestMain(m *testing.M) { rig.Main(m, "e2e", 12, setUp) }

func setUp(ctx context.Context, suite *rig.Suite) (err error) {
	if fleet.binary, err = rig.Build(ctx); err != nil {
		return err
	}
	fleet.plugin = filepath.Join(suite.Dir, "print-credential")
	if err := os.WriteFile(fleet.plugin, []byte("#!/bin/sh\nexec cat \"$1\"\n"), 0o700); err != nil {
		return err
	}
	clusters := sandbox.DefaultMembers(len(members))
	clusters[slices.Index(members, tunnelled)].Tunnel = true
	if fleet.Sandbox, err = suite.Up(ctx, sandbox.Options{Atoll: fleet.binary, Members: clusters, Audit: true, NoMetrics: true}); err != nil {
		return err
	}
	if fleet.clients, err = rig.Clients(fleet.Sandbox); err != nil {
		return err
	}
	return replaceManager(ctx, suite)
}

// replaceManager ends the sandbox's manager, which is an administrator of the
// hub, and starts one that has only the rights that deploy/ gives it.
func replaceManager(ctx context.Context, suite *rig.Suite) error {
	pid, err := fleet.PID(sandbox.Manager)
	if err != nil {
		return err
	}
	if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
		return err
	}
	if err := poll(func() error {
		_, err := fleet.PID(sandbox.Manager)
		return expect(err != nil, "the sandbox's manager still runs")
	}); err != nil {
		return err
	}
	if err := fleet.Stop(ctx, sandbox.Manager); err != nil {
		return err
	}
	if fleet.manager, err = newManager(ctx, filepath.Join(fleet.Dir(), "manager")); err != nil {
		return err
	}
	release, err := fleet.manager.lifeline.Hold()
	if err != nil {
		return err
	}
	suite.Cleanup(func() error { return errors.Join(fleet.manager.Kill(ctx), release()) })
	return fleet.manager.start(ctx, fleet.manager.kubeconfig)
}

// poll waits until check returns nil, and else returns its last error.
func poll(check func() error) error { return rig.Await(pollInterval, patience, check) }

// expect returns an error unless something holds.
func expect(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}
