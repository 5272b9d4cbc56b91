package karmada

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/atoll-fleet/atoll/internal/manifest"
)

var update = flag.Bool("update", false, "rewrite the expected files")

func expectFile(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s: %v\n%s", path, err, diff)
	}
}

func TestConversions(t *testing.T) {
	t.Chdir("testdata")
	for _, name := range []string{"placement", "spread", "overrides", "others"} {
		documents, err := manifest.ReadFile(name + ".in.yaml")
		if err != nil {
			t.Fatal(err)
		}
		result, err := Convert(documents)
		if err != nil {
			t.Fatal(err)
		}
		var notes strings.Builder
		for _, note := range result.Notes {
			fmt.Fprintln(&notes, note)
		}
		fmt.Fprintf(&notes, "%d converted, %d left out\n", result.Converted, result.LeftOut)
		expectFile(t, name+".out.yaml", string(result.YAML))
		expectFile(t, name+".txt", notes.String())
	}
}

func convertPlacement(t *testing.T, placement string) (Result, error) {
	t.Helper()
	documents, err := manifest.Parse("f", strings.NewReader(`apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: p}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Service}]
  placement: `+placement))
	if err != nil {
		t.Fatal(err)
	}
	return Convert(documents)
}

func TestAPolicyIsLeftOutRatherThanSentToMoreClusters(t *testing.T) {
	for _, placement := range []string{
		"{clusterAffinity: {clusterNames: [a], exclude: [a]}}",
		"{clusterAffinity: {fieldSelector: {matchExpressions: [{key: rack, operator: Exists}]}}}",
		"{clusterAffinity: {fieldSelector: {matchExpressions: [{key: zone, operator: Gt, values: ['1']}]}}}",
		"{clusterAffinities: [{labelSelector: {matchExpressions: [{key: a, operator: In}]}}]}",
		"{replicaScheduling: {replicaSchedulingType: divided}}",
	} {
		result, err := convertPlacement(t, placement)
		if err != nil || len(result.YAML) > 0 || result.LeftOut != 1 || result.Notes[0].Line != 6 {
			t.Errorf("%s: got %+v and %v", placement, result, err)
		}
	}
}

func TestAValueOfTheWrongTypeIsAnError(t *testing.T) {
	_, err := convertPlacement(t, "{clusterAffinity: {clusterNames: a}}")
	if want := "f:6: spec.placement.clusterAffinity.clusterNames: expected a list, found text"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
