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
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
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
var fleet rig

type rig struct {
	*sandbox.Sandbox
	binary string
	// plugin is the one exec plugin that the manager allows. It prints the file that it is given.
	plugin  string
	clients map[string]client.WithWatch
	manager *manager
}

func TestMain(m *testing.M) {
	ctrllog.SetLogger(logr.Discard())
	// The tests mostly wait, so more of them can run at once than there are cores.
	if err := flag.Set("test.parallel", "12"); err != nil {
		log.Fatal(err)
	}
	if err := runTests(context.Background(), m); err != nil {
		log.Fatal(err)
	}
}

func runTests(ctx context.Context, m *testing.M) (err error) {
	dir, err := os.MkdirTemp("", "atoll-e2e-")
	if err != nil {
		return err
	}
	if err := fleet.build(ctx, dir); err != nil {
		return err
	}
	clusters := sandbox.DefaultMembers(len(members))
	clusters[slices.Index(members, tunnelled)].Tunnel = true
	fleet.Sandbox, err = sandbox.Up(ctx, sandbox.Options{
		Dir: dir, Atoll: fleet.binary, Members: clusters, Audit: true, NoMetrics: true, Progress: os.Stderr,
	})
	if err != nil {
		return err
	}
	passed := false
	defer func() {
		if err = errors.Join(err, fleet.Down()); err == nil && passed {
			err = os.RemoveAll(dir)
		} else {
			log.Printf("The logs are in %s", dir)
		}
	}()
	if err := fleet.connect(); err != nil {
		return err
	}
	release, err := fleet.replaceManager(ctx)
	if err != nil {
		return err
	}
	passed = m.Run() == 0
	return errors.Join(fleet.manager.Kill(ctx), release())
}

func (r *rig) build(ctx context.Context, dir string) error {
	r.binary, r.plugin = filepath.Join(dir, "atoll"), filepath.Join(dir, "print-credential")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", r.binary, "../../cmd/atoll").CombinedOutput(); err != nil {
		return fmt.Errorf("building atoll: %w\n%s", err, out)
	}
	return os.WriteFile(r.plugin, []byte("#!/bin/sh\nexec cat \"$1\"\n"), 0o700)
}

func (r *rig) connect() error {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	r.clients = map[string]client.WithWatch{}
	for _, name := range append([]string{hub}, members...) {
		config, err := r.RESTConfig(name)
		if err != nil {
			return err
		}
		if r.clients[name], err = client.NewWithWatch(config, client.Options{Scheme: scheme}); err != nil {
			return err
		}
	}
	return nil
}

// replaceManager ends the sandbox's manager, which is an administrator of the
// hub, and starts one that has only the rights that deploy/ gives it.
func (r *rig) replaceManager(ctx context.Context) (release func() error, err error) {
	pid, err := r.PID(sandbox.Manager)
	if err != nil {
		return nil, err
	}
	if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
		return nil, err
	}
	if err := poll(ctx, func() error {
		_, err := r.PID(sandbox.Manager)
		return expect(err != nil, "the sandbox's manager still runs")
	}); err != nil {
		return nil, err
	}
	if err := r.Stop(ctx, sandbox.Manager); err != nil {
		return nil, err
	}
	if r.manager, err = newManager(ctx, filepath.Join(r.Dir(), "manager")); err != nil {
		return nil, err
	}
	if release, err = r.manager.lifeline.Hold(); err != nil {
		return nil, err
	}
	return release, r.manager.start(ctx, r.manager.kubeconfig)
}

// poll waits until check returns nil, and else returns its last error.
func poll(ctx context.Context, check func() error) (last error) {
	_ = wait.PollUntilContextTimeout(ctx, pollInterval, patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	return last
}

// expect returns an error unless something holds.
func expect(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}
