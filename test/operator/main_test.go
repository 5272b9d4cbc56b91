// Package operator_test runs the operator against two hosts, with only the rights that the chart
// gives it. In one, kwok simulates the hubs' pods. In the other, they are run as processes.
package operator_test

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
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

const (
	// simulated is also the member that hubs place workloads in.
	simulated = "region-a"
	running   = "region-b"

	chartFiles = "../../charts/atoll/files/operator/"
	atollImage = "example.com/atoll:v1"
)

// fleet is shared. Each test has a namespace and an operator of its own.
var fleet struct {
	*sandbox.Sandbox
	atoll, programs string
}

func TestMain(m *testing.M) {
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	dir, err := os.MkdirTemp("", "atoll-operator-")
	err = errors.Join(err, v1alpha1.AddToScheme(scheme.Scheme), v1alpha1.AddControlPlaneToScheme(scheme.Scheme), flag.Set("test.parallel", "16"))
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
	fleet.atoll = filepath.Join(dir, "atoll")
	if err := command(ctx, "go", "build", "-o", fleet.atoll, "../../cmd/atoll"); err != nil {
		return err
	}
	if fleet.programs, err = programs.Locate(ctx, "", os.Stderr); err != nil {
		return err
	}
	members := sandbox.DefaultMembers(2)
	members[0].Allocatable[corev1.ResourcePods] = resource.MustParse("1000")
	fleet.Sandbox, err = sandbox.Up(ctx, sandbox.Options{Dir: dir, Members: members, NoMetrics: true, Progress: os.Stderr})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, fleet.Down()) }()
	// The sandbox's own hub has no part here.
	if err := errors.Join(fleet.Stop(ctx, sandbox.Hub), fleet.HoldPods(running)); err != nil {
		return err
	}
	for _, host := range []string{simulated, running} {
		// Applied on the client's side, the CRD must fit in an annotation.
		if err := command(ctx, fleet.Kubectl(), "--kubeconfig", fleet.Kubeconfig(host), "--cache-dir", dir, "apply", "-f", chartFiles+"crd.yaml"); err != nil {
			return err
		}
	}
	if m.Run() != 0 {
		return errors.New("a test failed")
	}
	return nil
}

func command(ctx context.Context, program string, args ...string) error {
	if out, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %v: %w\n%s", filepath.Base(program), args, err, out)
	}
	return nil
}
