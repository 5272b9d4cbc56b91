package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

// The tests share a sandbox that runs testdata/fleet.yaml. Each has workloads of its own
// there, and only one that does not run in parallel may harm region-a or region-b.
var (
	fleet *sandbox.Sandbox
	atoll string
)

func TestMain(m *testing.M) {
	ctrllog.SetLogger(logr.Discard())
	dir, err := os.MkdirTemp("", "atoll-dashboard-")
	err = errors.Join(err, flag.Set("test.parallel", "4")) // They mostly wait.
	flag.Parse()
	if findBrowser() == "" {
		log.Print(leftOut)
		err = errors.Join(err, flag.Set("test.skip", strings.TrimSuffix("^TestBrowser|"+flag.Lookup("test.skip").Value.String(), "|")))
	}
	if err != nil {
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
	members := sandbox.DefaultMembers(3)
	members[1].Nodes, members[2].Nodes = 2, 1
	fleet, err = sandbox.Up(ctx, sandbox.Options{
		Dir: dir, Atoll: atoll, Members: members, Dashboard: true, Prometheus: true, NoMetrics: true, Progress: os.Stderr,
		ManagerArgs: []string{"--leader-elect=false"}, // So that it outlasts the hub's outage.
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, fleet.Down()) }()
	if _, err := runKubectl(ctx, sandbox.Hub, "apply", "-f", "testdata/fleet.yaml"); err != nil {
		return err
	}
	if m.Run() != 0 {
		return errors.New("a test failed")
	}
	return nil
}
