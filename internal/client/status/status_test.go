package status_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/client/fleet"
	"github.com/atoll-fleet/atoll/internal/client/status"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestReportsMatchTheirGoldenFiles(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, name := range []string{"empty", "no-manager", "policies", "tenant", "troubled"} {
		t.Run(name, func(t *testing.T) {
			base := filepath.Join("testdata", name)
			var snapshot fleet.Snapshot
			if err := yaml.UnmarshalStrict(read(t, base+".in.yaml"), &snapshot); err != nil {
				t.Fatal(err)
			}
			report := status.NewReport(snapshot, now)
			encoded, err := json.MarshalIndent(report, "", "  ")
			if err != nil {
				t.Fatal(err)
			}
			compare(t, base+".txt", report.Text(now))
			compare(t, base+".json", string(encoded)+"\n")
		})
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func compare(t *testing.T, golden, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(read(t, golden)), got); diff != "" {
		t.Errorf("%s differs; -update rewrites it:\n%s", golden, diff)
	}
}

func TestWhatADrainWaitsFor(t *testing.T) {
	type tolerations = []v1alpha1.Toleration
	drained := v1alpha1.Taint{Key: v1alpha1.DrainedTaint, Effect: v1alpha1.TaintNoExecute}
	tolerant := tolerations{{Key: v1alpha1.DrainedTaint, Operator: v1alpha1.TolerationExists}}
	running := v1alpha1.Assignment{Name: "a", Replicas: 2}
	for name, c := range map[string]struct {
		share              v1alpha1.Assignment
		unhealthy          bool
		taints             []v1alpha1.Taint
		tolerations        tolerations
		remaining, staying int
	}{
		"elsewhere":               {share: v1alpha1.Assignment{Name: "b", Replicas: 2}},
		"running":                 {share: running, remaining: 1},
		"handing over":            {share: v1alpha1.Assignment{Name: "a", Leaving: 2}, remaining: 1},
		"being removed":           {share: v1alpha1.Assignment{Name: "a", Remove: true}, tolerations: tolerant, remaining: 1},
		"moved off a dead member": {share: v1alpha1.Assignment{Name: "a", Leaving: 2}, unhealthy: true},
		"stuck on a dead member":  {share: running, unhealthy: true, remaining: 1},
		"tolerant":                {share: running, tolerations: tolerant, staying: 1},
		"tolerant of all":         {share: running, tolerations: tolerations{{Operator: v1alpha1.TolerationExists}}, staying: 1},
		"tolerant of cordons": {
			share: running, tolerations: tolerations{{Operator: v1alpha1.TolerationExists, Effect: v1alpha1.TaintNoSchedule}}, remaining: 1,
		},
		"evicted by another taint": {
			share: running, tolerations: tolerant, taints: []v1alpha1.Taint{{Key: "k", Effect: v1alpha1.TaintNoExecute}}, remaining: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var cluster v1alpha1.ClusterRegistration
			cluster.Name, cluster.Status.Healthy = "a", !c.unhealthy
			cluster.Spec.Taints = append([]v1alpha1.Taint{drained}, c.taints...)
			source := v1alpha1.ObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: fleet.WorkloadKind}
			var workload v1alpha1.GlobalWorkload
			workload.UID, workload.Spec.Tolerations = "1", c.tolerations
			drain, err := status.DrainOf(fleet.Snapshot{
				Clusters:  []*v1alpha1.ClusterRegistration{&cluster},
				Workloads: []*v1alpha1.GlobalWorkload{&workload},
				Bindings:  []*v1alpha1.ResourceBinding{{Spec: v1alpha1.ResourceBindingSpec{Source: source, SourceUID: "1", Clusters: []v1alpha1.Assignment{c.share}}}},
			}, "a")
			if err != nil || len(drain.Remaining) != c.remaining || len(drain.Staying) != c.staying {
				t.Errorf("got %+v, %v; want %d remaining and %d staying", drain, err, c.remaining, c.staying)
			}
		})
	}
}

func TestADrainNamesWhatPoliciesLeaveInPlace(t *testing.T) {
	var snapshot fleet.Snapshot
	if err := yaml.UnmarshalStrict(read(t, "testdata/policies.in.yaml"), &snapshot); err != nil {
		t.Fatal(err)
	}
	drain, err := status.DrainOf(snapshot, "a")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, holdout := range drain.Staying {
		got[holdout.Source.Name] = holdout.Why
	}
	want := map[string]string{
		"agent":   "tolerates atoll.io/drained",
		"db":      "is stateful, and moves only if its policy sets failover.enabled",
		"login":   "is a companion of StatefulSet shop/db",
		"migrate": "has finished",
		"old":     "no policy selects it",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("what stays differs:\n%s", diff)
	}
	if got, want := drain.Summary(), "2 replicas of 1 workload and 1 other object to go"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	// Once its user has failed over, a companion on a dead member is not waited for either.
	snapshot.Clusters[0].Status.Healthy = false
	snapshot.BindingOf(web).Spec.Clusters[0] = v1alpha1.Assignment{Name: "a", Leaving: 2}
	if drain, err = status.DrainOf(snapshot, "a"); err != nil || len(drain.Remaining) > 0 || len(drain.Staying) != len(want) {
		t.Errorf("got %+v, %v", drain, err)
	}
}
