// Package operator_test runs the operator against two hosts, with only the rights that the chart
// gives it. In one, kwok simulates the hubs' pods. In the other, they are run as processes.
package operator_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
	"github.com/atoll-fleet/atoll/test/rig"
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

func TestMain(m *testing.M) { rig.Main(m, "operator", 16, setUp) }

func setUp(ctx context.Context, suite *rig.Suite) (err error) {
	if err := errors.Join(v1alpha1.AddToScheme(scheme.Scheme), v1alpha1.AddControlPlaneToScheme(scheme.Scheme)); err != nil {
		return err
	}
	if fleet.atoll, err = rig.Build(ctx); err != nil {
		return err
	}
	if fleet.programs, err = programs.Locate(ctx, "", os.Stderr); err != nil {
		return err
	}
	members := sandbox.DefaultMembers(2)
	members[0].Allocatable[corev1.ResourcePods] = resource.MustParse("1000")
	if fleet.Sandbox, err = suite.Up(ctx, sandbox.Options{Members: members, NoMetrics: true}); err != nil {
		return err
	}
	// The sandbox's own hub has no part here.
	if err := errors.Join(fleet.Stop(ctx, sandbox.Hub), fleet.HoldPods(running)); err != nil {
		return err
	}
	for _, host := range []string{simulated, running} {
		// Applied on the client's side, the CRD must fit in an annotation.
		if err := command(ctx, fleet.Kubectl(), "--kubeconfig", fleet.Kubeconfig(host), "--cache-dir", suite.Dir, "apply", "-f", chartFiles+"crd.yaml"); err != nil {
			return err
		}
	}
	return nil
}

func command(ctx context.Context, program string, args ...string) error {
	if out, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %v: %w\n%s", filepath.Base(program), args, err, out)
	}
	return nil
}
