package e2e_test

import (
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

func TestHelmInstallsUpgradesAndUninstallsAChart(t *testing.T) {
	// A first build would starve the tests that run in parallel.
	program, err := programs.EnsureHelm(t.Context(), os.Stderr)
	if err != nil {
		t.Fatal(err)
	}
	s, home := parallelTeam(t), t.TempDir()
	helm := func(args ...string) (string, error) {
		args = append(args, "--wait", "--timeout", patience.String(), "--namespace", s.namespace, "--kubeconfig", fleet.Kubeconfig(hub))
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Env = []string{"HOME=" + home}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	mustHelm := func(args ...string) {
		s.Helper()
		out, err := helm(args...)
		s.assert(err == nil, "helm %v: %v\n%s", args, err, out)
	}
	web, hook := s.own("apps/v1", "Deployment", s.namespace, "shop"), s.own("batch/v1", "Job", s.namespace, "shop-migrate")
	release := []teamObject{web}
	for _, kind := range []string{"ConfigMap", "Secret", "Service", "ServiceAccount"} {
		release = append(release, s.own("v1", kind, s.namespace, "shop"))
	}
	// Nothing here waits: when Helm returns, the fleet must be done.
	assertRunning := func(image string, hooks int) {
		s.Helper()
		for _, o := range release {
			o.assertIn(a, b)
		}
		for _, member := range []string{a, b} {
			web.assertField(member, ".spec.template.spec.containers[0].image} {.status.replicas} {.status.updatedReplicas} {.status.availableReplicas", image+" 2 2 2")
		}
		runs := slices.DeleteFunc(hook.changes(a, time.Time{}), func(w sandbox.Write) bool { return w.Verb != "patch" })
		s.assert(len(runs) == hooks, "the hook was delivered %d times, want %d", len(runs), hooks)
	}
	s.policy("shop", allDeployments+allJobs, "regionPreference: [us-west, us-east]")

	mustHelm("install", "shop", "testdata/chart")
	assertRunning(firstImage, 1)
	hook.assertBefore(web, a, "patch")
	assertSame := s.pin(release...)

	mustHelm("upgrade", "shop", "testdata/chart", "--set", "image="+secondImage+",color=red")
	assertRunning(secondImage, 2)
	release[1].assertField(b, ".data.color", "red")

	out, err := helm("upgrade", "shop", "testdata/chart", "--no-hooks", "--set", "image=nginx:broken,progressDeadlineSeconds=2")
	s.assert(err != nil, "the upgrade to a bad image succeeded:\n%s", out)
	s.assertContains(out, "UPGRADE FAILED", "Deployment", "Failed")

	mustHelm("rollback", "shop", "2")
	assertRunning(secondImage, 2)
	assertSame()

	mustHelm("uninstall", "shop")
	for _, o := range append(release, hook) {
		s.awaitGone(hub, o.bindingStub())
		o.assertIn()
	}
}
