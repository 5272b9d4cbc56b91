package whatif

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/kinds"
	"github.com/atoll-fleet/atoll/internal/manifest"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// nodes gives the CPUs of each node of each cluster. A cluster's region is its first letter.
type nodes map[string][]int64

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func documents(t testing.TB, objects ...string) []manifest.Document {
	t.Helper()
	parsed, err := manifest.Parse("file", strings.NewReader(strings.Join(objects, "\n---\n")))
	must(t, err)
	return parsed
}

func object(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, name, fields)
}

func ours(kind, name, spec string) string {
	return object("atoll.io/v1alpha1", kind, name, "spec: {"+spec+"}")
}

func workload(name string, replicas, cpus int, fields string) string {
	return ours("GlobalWorkload", name, fmt.Sprintf("image: web, replicas: %d, resources: {cpu: %d}, %s", replicas, cpus, fields))
}

func template(podFields string) string {
	return "template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: web, args: [secret], resources: {requests: {cpu: 1}}}], " + podFields + "}}"
}

func deployment(name, fields, podFields string) string {
	return object("apps/v1", "Deployment", name, "spec: {"+template(podFields)+", "+fields+"}")
}

func policy(apiVersion, kind, fields string) string {
	return ours("PropagationPolicy", strings.ToLower(kind), fmt.Sprintf("resourceSelectors: [{apiVersion: %s, kind: %s}], %s", apiVersion, kind, fields))
}

var mayPreempt = object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 100") + "\n---\n" + ours("FleetQuota", "team", "allowedPriorityClasses: [high]")

// sharedSchemas spares each object the reading of its CRD.
var sharedSchemas = schemas{}

// fleetOf returns the snapshot of a fleet on which some objects have come to rest, one after another, as the hub would serve it.
func fleetOf(t testing.TB, clusters nodes, objects ...string) *snapshot.Snapshot {
	t.Helper()
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	s := &snapshot.Snapshot{TypeMeta: snapshot.Type, Time: metav1.NewTime(start), Hub: snapshot.Hub{ID: "hub"}}
	for _, k := range [][3]string{
		{"atoll.io/v1alpha1", "GlobalWorkload", "globalworkloads"}, {"atoll.io/v1alpha1", "FleetQuota", "fleetquotas"},
		{"atoll.io/v1alpha1", "PropagationPolicy", "propagationpolicies"}, {"atoll.io/v1alpha1", "OverridePolicy", "overridepolicies"},
		{"atoll.io/v1alpha1", "ClusterRegistration", "clusterregistrations"}, {"atoll.io/v1alpha1", "ClusterPropagationPolicy", "clusterpropagationpolicies"},
		{"apps/v1", "Deployment", "deployments"}, {"batch/v1", "Job", "jobs"}, {"v1", "ConfigMap", "configmaps"}, {"v1", "Pod", "pods"},
		{"scheduling.k8s.io/v1", "PriorityClass", "priorityclasses"}, {"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"},
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions"},
	} {
		wide := strings.HasPrefix(k[1], "C") && k[1] != "ConfigMap" || k[1] == "PriorityClass"
		s.Kinds = append(s.Kinds, snapshot.Kind{APIVersion: k[0], Kind: k[1], Plural: k[2], Namespaced: !wide, Listed: k[1] != "Pod"})
	}
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		m := snapshot.Member{
			Name: name, Spec: v1alpha1.ClusterRegistrationSpec{Region: name[:1]}, Healthy: true, Since: metav1.NewTime(start.Add(-time.Hour)), Inventory: &capacity.Inventory{},
		}
		for i, cpus := range clusters[name] {
			m.Inventory.Nodes = append(m.Inventory.Nodes, capacity.NodeRecord{Name: fmt.Sprint("node-", i), Allocatable: corev1.ResourceList{
				corev1.ResourceCPU: *resource.NewQuantity(cpus, resource.DecimalSI), corev1.ResourcePods: resource.MustParse("110"),
			}})
		}
		s.Members = append(s.Members, m)
	}

	w, err := settled(t.Context(), s)
	must(t, err)
	for _, text := range objects {
		w.now = w.now.Add(time.Minute)
		a := newApplier(w, "shop")
		a.schemas = sharedSchemas
		must(t, a.apply(t.Context(), documents(t, text)))
		w, err = settled(t.Context(), a.Snapshot)
		must(t, err)
	}
	s = w.save()
	for i, o := range s.Objects {
		kind := o.Content.GroupVersionKind()
		understood := kinds.Understand(kind, []apiextensionsv1.CustomResourceDefinitionVersion{{Name: kind.Version, Subresources: s.FindKind(kind).Subresources}}, nil)
		s.Objects[i] = snapshot.NewObject(o.Content, understood.Interpreter, false, w.demands[render.BindingKey(o.Reference())])
	}
	var file bytes.Buffer
	must(t, s.Write(&file))
	s, err = snapshot.Read(&file)
	must(t, err)
	return s
}

// assertChanges takes each as "name [effects] from -> to", and then whatever else there is to say.
func assertChanges(t *testing.T, changes []Change, want ...string) {
	t.Helper()
	shares := func(s placement.Shares) string { return strings.TrimPrefix(fmt.Sprint(map[string]int32(s)), "map") }
	var got []string
	for _, c := range changes {
		text := fmt.Sprintf("%s %v %s -> %s", c.Object.Name, c.Effects, shares(c.Before), shares(c.After))
		if c.Delay != nil {
			text += fmt.Sprint(" after ", c.Delay.Duration)
		}
		for _, p := range c.Preemptions {
			text += fmt.Sprintf(", %d in %s to %s", p.Replicas, p.Cluster, p.By.Name)
		}
		if len(c.OverriddenIn) > 0 {
			text += fmt.Sprint(" in ", c.OverriddenIn)
		}
		if c.Reason != "" {
			text += fmt.Sprintf(", %d missing: %s", c.Missing, c.Reason)
		}
		got = append(got, text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the changes differ (-want +got):\n%s", diff)
	}
}
