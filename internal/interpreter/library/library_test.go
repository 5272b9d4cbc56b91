package library

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/internal/interpreter/cases"
	"github.com/atoll-fleet/atoll/internal/interpreter/script"
	"github.com/atoll-fleet/atoll/internal/manifest"
)

func folderOf(gvk schema.GroupVersionKind) string {
	return filepath.Join(gvk.Group, gvk.Version, gvk.Kind)
}

func TestEveryScriptPassesItsCases(t *testing.T) {
	for gvk, set := range sets() {
		results, err := cases.Run(folderOf(gvk))
		if err != nil {
			t.Fatal(err)
		}
		tested := map[script.Operation]bool{}
		for _, result := range results {
			tested[result.Operation] = true
			if result.Failure != "" {
				t.Errorf("%s:%d: %s: %s", result.File, result.Line, result.Name, result.Failure)
			}
		}
		for _, op := range []script.Operation{
			script.Retain, script.InterpretReplica, script.InterpretComponent, script.ReviseReplica,
			script.InterpretStatus, script.AggregateStatus, script.InterpretHealth, script.InterpretCompletion, script.InterpretDependency,
		} {
			if set.Has(op) && !tested[op] {
				t.Errorf("%s has no case for %s", gvk.Kind, op)
			}
		}
	}
}

func TestLookup(t *testing.T) {
	if !Lookup(schema.FromAPIVersionAndKind("argoproj.io/v1alpha1", "Rollout")).Has(script.ReviseReplica) {
		t.Error("a Rollout cannot be divided")
	}
	if Lookup(schema.FromAPIVersionAndKind("argoproj.io/v9", "Rollout")) != nil {
		t.Error("an unknown version has scripts")
	}
}

// A kind's first case of aggregation is one in which all is well. Its own health
// script, run on the hub's object, stands for the tools that read that.
func TestAggregationLooksFinishedOnlyWhenAllCopiesAre(t *testing.T) {
	for gvk, set := range sets() {
		t.Run(gvk.Kind, func(t *testing.T) {
			documents, err := manifest.ReadFile(filepath.Join(folderOf(gvk), "testdata", "aggregatestatus-test.yaml"))
			if err != nil {
				t.Fatal(err)
			}
			var well struct {
				Object map[string]any      `json:"desiredObj"`
				Items  []script.StatusItem `json:"statusItems"`
			}
			if _, err := documents[0].DecodeKnown(&well); err != nil {
				t.Fatal(err)
			}
			finished := aggregate(t, set, &unstructured.Unstructured{Object: well.Object}, well.Items, true)
			aggregate(t, set, finished, nil, false)
			for _, odd := range []script.StatusItem{
				{Health: script.Unknown, AppliedMessage: "silent"},
				{Health: script.Unhealthy, Applied: true},
				{Health: script.Healthy, Status: well.Items[0].Status},
			} {
				odd.ClusterName = "odd"
				aggregate(t, set, finished, slices.Concat(well.Items[1:], []script.StatusItem{odd}), false)
				aggregate(t, set, finished, slices.Concat([]script.StatusItem{odd}, well.Items[1:]), false)
			}
		})
	}
}

func aggregate(t *testing.T, set *script.Set, obj *unstructured.Unstructured, items []script.StatusItem, wantFinished bool) *unstructured.Unstructured {
	t.Helper()
	once, err := set.AggregateStatus(obj, items)
	if err != nil {
		t.Fatal(err)
	}
	twice, err := set.AggregateStatus(once, items)
	if diff := cmp.Diff(once, twice); diff != "" {
		t.Errorf("a second aggregation differs: %v\n%s", err, diff)
	}
	if finished, err := set.Healthy(once); finished != wantFinished || err != nil {
		t.Errorf("for %+v, got finished %t and error %v from %v", items, finished, err, once.Object["status"])
	}
	return once
}
