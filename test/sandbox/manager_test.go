package sandbox_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/process"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
	"github.com/atoll-fleet/atoll/test/rig"
)

func TestTheAPIAndTheHPAControllerOutlastRestarts(t *testing.T) {
	t.Parallel()
	s := up(t, sandbox.Options{Dir: newDir(t), Atoll: rig.Atoll(t)})
	k := kubectl{t, s, sandbox.Hub}
	works := func(namespace string) {
		t.Helper()
		// Discovery fails while any API is down, and neither command is tried twice.
		k.run("api-resources")
		k.run("get clusters.cluster.atoll.io")
		wantState(t, s, sandbox.Manager, sandbox.Running)
		k.run("create namespace " + namespace)
		k.run("create -f testdata/hpa.yaml -n " + namespace)
		k.await("get hpa -o jsonpath={..reason} -n "+namespace, "FailedGetScale")
	}
	works("first")

	for _, name := range []string{sandbox.Manager, sandbox.Hub} {
		must(t, s.Stop(t.Context(), name))
		must(t, s.Start(t.Context(), name))
		works("after-" + name)
	}

	controller := process.Process(filepath.Join(filepath.Dir(s.LogFile(sandbox.Manager)), programs.ControllerManager))
	must(t, controller.Kill(t.Context()))
	parts, err := s.Status()
	must(t, err)
	if got := parts[1].Missing; !slices.Equal(got, []string{programs.ControllerManager}) {
		t.Errorf("%s is said to lack %v", parts[1].Name, got)
	}
	must(t, s.Start(t.Context(), sandbox.Manager))
	works("last")
	k.run("delete namespace first --timeout=3m")
}
