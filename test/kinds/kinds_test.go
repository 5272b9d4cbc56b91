// Package kinds_test holds the interpreters to real API servers. There is no
// manager: the tests deliver each object and report on it as it would.
package kinds_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/interpreter"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

type object = *unstructured.Unstructured

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	must(t, rig.Await(100*time.Millisecond, 2*time.Minute, check))
}

func readObjects(t *testing.T) []object {
	t.Helper()
	data, err := os.ReadFile("testdata/objects.yaml")
	must(t, err)
	var objects []object
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(data)); ; {
		o := &unstructured.Unstructured{}
		if err := decoder.Decode(o); errors.Is(err, io.EOF) {
			return objects
		} else if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, o)
	}
}

type fleet struct{ hub, member client.Client }

func start(t *testing.T) fleet {
	t.Helper()
	log.SetLogger(logr.Discard())
	members := sandbox.DefaultMembers(1)
	members[0].Nodes = 1
	s := rig.Up(t, sandbox.Options{Members: members, NoMetrics: true})
	connect := func(name string) client.Client {
		config, err := s.RESTConfig(name)
		must(t, err)
		config.QPS = -1
		c, err := client.New(config, client.Options{})
		must(t, err)
		return client.NewNamespacedClient(c, "shop")
	}
	return fleet{connect(sandbox.Hub), connect(members[0].Name)}
}

func get(t *testing.T, c client.Client, o object) object {
	t.Helper()
	found := &unstructured.Unstructured{}
	found.SetGroupVersionKind(o.GroupVersionKind())
	must(t, c.Get(t.Context(), client.ObjectKeyFromObject(o), found))
	return found
}

// apply never forces, so a field that someone else has set is an error.
func apply(t *testing.T, c client.Client, manager string, o object) error {
	return c.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(o.DeepCopy()), client.FieldOwner(manager))
}

func interpreterOf(o object) interpreter.Interpreter {
	var custom interpreter.Custom
	if o.GetKind() == "Widget" {
		custom.HasStatus = true
		custom.Scale = &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: ".spec.size", StatusReplicasPath: ".status.size"}
	}
	return interpreter.For(o.GroupVersionKind(), custom)
}

func manifestOf(t *testing.T, source object) object {
	t.Helper()
	manifest, err := interpreterOf(source).Manifest(source)
	must(t, err)
	return manifest
}

// report writes a fleet's status to the hub, which must store it as it is and
// then need no other. It returns the source as the hub then has it.
func (f fleet) report(t *testing.T, o object, readiness []metav1.Condition, copies ...interpreter.Copy) object {
	t.Helper()
	source := get(t, f.hub, o)
	state := interpreter.Fleet{Copies: copies, Readiness: readiness, Now: metav1.Now()}
	status, err := interpreterOf(o).Aggregate(source, state)
	must(t, err)
	if status == nil {
		return source
	}
	source.Object["status"] = status
	must(t, f.hub.Status().Update(t.Context(), source))
	state.Now.Time = state.Now.Add(time.Hour)
	again, err := interpreterOf(o).Aggregate(source, state)
	must(t, err)
	same(t, "the status that the hub stored", status, source.Object["status"])
	same(t, "the status an hour later", status, again)
	return source
}

var underWay = conditions.Reconciling(v1alpha1.ReasonProgressing, "under way")

// follow reports on a copy at every look, until it has settled.
func (f fleet) follow(t *testing.T, o object) interpreter.Copy {
	t.Helper()
	needs, err := interpreterOf(o).Needs(o)
	must(t, err)
	c := interpreter.Copy{Cluster: "member", Share: 1, Current: true}
	if needs.Division == interpreter.Divisible {
		c.Share = needs.Components[0].Replicas
	}
	eventually(t, func() error {
		live, err := get(t, f.member, o).MarshalJSON()
		must(t, err)
		c.Observation, err = interpreterOf(o).Observe(live)
		must(t, err)
		f.report(t, o, underWay, c)
		if c.State == v1alpha1.CopyProgressing {
			return fmt.Errorf("the copy has not settled: %s", live)
		}
		return nil
	})
	return c
}

// deliver takes one object through its life.
func (f fleet) deliver(t *testing.T, o object) {
	manifest := manifestOf(t, get(t, f.hub, o))
	f.report(t, o, underWay)
	eventually(t, func() error { return apply(t, f.member, v1alpha1.FieldManager, manifest) })
	if status, ok := o.Object["status"]; ok {
		live := get(t, f.member, o)
		live.Object["status"] = status
		must(t, f.member.Status().Update(t.Context(), live))
	}
	settled := f.follow(t, manifest)
	f.applyAgain(t, manifest)

	silent := interpreter.Copy{Cluster: "other", Share: 1, Silent: true}
	f.report(t, o, conditions.Reconciling(v1alpha1.ReasonClusterSilent, "no answer"), silent)
	f.report(t, o, conditions.Stalled(v1alpha1.ReasonRolloutHalted, "halted"), silent)
	outcome, verdict := v1alpha1.CopyReady, conditions.Ready(v1alpha1.ReasonAvailable, "ready")
	if o.GetLabels()["outcome"] == string(v1alpha1.CopyFailed) {
		outcome, verdict = v1alpha1.CopyFailed, conditions.Stalled(v1alpha1.ReasonFailed, settled.Message)
	}
	same(t, "the copy's state", outcome, settled.State)
	f.report(t, o, verdict, settled)
	same(t, "the manifest after status was written", manifest, manifestOf(t, f.report(t, o, underWay, silent)))
}

// applyAgain checks that a second delivery undoes nothing that the member did.
func (f fleet) applyAgain(t *testing.T, manifest object) {
	t.Helper()
	content := func() map[string]any {
		live := get(t, f.member, manifest)
		delete(live.Object, "status")
		live.Object["metadata"] = map[string]any{"generation": live.GetGeneration(), "labels": live.GetLabels()}
		return live.Object
	}
	// The member's controllers may still be adding to the copy.
	eventually(t, func() error {
		before := content()
		work, err := interpreterOf(manifest).Retain(manifest, get(t, f.member, manifest))
		must(t, err)
		if work == manifest {
			must(t, apply(t, f.member, v1alpha1.FieldManager, work))
		} else {
			must(t, f.member.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(work), client.FieldOwner(v1alpha1.FieldManager), client.ForceOwnership))
		}
		if diff := cmp.Diff(before, content()); diff != "" {
			return fmt.Errorf("applying again changed the copy:\n%s", diff)
		}
		return nil
	})
}

func TestKinds(t *testing.T) {
	f := start(t)
	for _, o := range readObjects(t) {
		t.Run(o.GetKind()+"/"+o.GetName(), func(t *testing.T) {
			eventually(t, func() error { return apply(t, f.hub, "user", o) })
			f.deliver(t, o)
		})
	}
	t.Run("members allocate what no user chose", f.testAllocations)
	t.Run("a token is the member's own", f.testToken)
	t.Run("an older member's Job passes validation", f.testOlderJob)
	t.Run("admission is undone", f.testAdmission)
}
