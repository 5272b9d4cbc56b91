// Package rebalance_test moves requests on a sandbox with a real Prometheus and the stock
// HPA controllers. The manager has only the rights that deploy/ grants it.
package rebalance_test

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
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

const (
	hub = sandbox.Hub
	a   = "region-a"
	b   = "region-b"
)

// The tests share these.
var (
	fleet   *sandbox.Sandbox
	clients = map[string]client.WithWatch{}
	atoll   string
)

func TestMain(m *testing.M) {
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	dir, err := os.MkdirTemp("", "atoll-rebalance-")
	// The tests mostly wait for samples, so all can run at once.
	if err := errors.Join(err, v1alpha1.AddToScheme(scheme.Scheme), flag.Set("test.parallel", "32")); err != nil {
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
	members := sandbox.DefaultMembers(2)
	members[0].Nodes, members[1].Nodes = 1, 1 // Each test brings its own.
	fleet, err = sandbox.Up(ctx, sandbox.Options{
		Dir: dir, Atoll: atoll, Members: members, Prometheus: true, Confined: true, Audit: true, Progress: os.Stderr,
		// Without a lease, a manager that was killed is replaced at once.
		ManagerArgs: []string{"--leader-elect=false"},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, fleet.Down()) }()
	for _, name := range []string{hub, a, b} {
		config, err := fleet.RESTConfig(name)
		if err != nil {
			return err
		}
		if clients[name], err = client.NewWithWatch(config, client.Options{}); err != nil {
			return err
		}
	}
	if m.Run() != 0 {
		return errors.New("a test failed")
	}
	return nil
}
