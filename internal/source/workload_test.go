package source

import (
	"strings"
	"testing"
)

func demandOf(t *testing.T, spec string) *Demand {
	t.Helper()
	object := parse(t, "{apiVersion: atoll.io/v1alpha1, kind: GlobalWorkload, metadata: {name: web, namespace: shop}, spec: {"+spec+"}}")
	return demandFor(t, catalogOf(object), object)
}

// A revision is a hash of these bytes. If they change, an upgrade rewrites every copy.
func TestManifestsArePinned(t *testing.T) {
	const (
		label = `"atoll.io/workload":"web"`
		head  = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"labels":{` + label + `},"name":"web","namespace":"shop"},` +
			`"spec":{"selector":{"matchLabels":{` + label + `}},"template":`
		plain = `{"metadata":{"labels":{` + label + `}},"spec":{"containers":[{"image":"nginx","name":"main"}]}}`
	)
	for name, e := range map[string]struct {
		spec, template string
		replicas       int32
		milliCPU       int64
	}{
		"the short form":                  {"image: nginx", plain, 1, 0},
		"count and placement have no say": {"image: nginx, replicas: 0, regionPreference: [west], priorityClassName: high", plain, 0, 0},
		"resources, with the limits that Kubernetes requires": {
			"image: nginx, resources: {cpu: '0.5', hugepages-2Mi: 4Mi, nvidia.com/gpu: 1}",
			`{"metadata":{"labels":{` + label + `}},"spec":{"containers":[{"image":"nginx","name":"main","resources":{` +
				`"limits":{"hugepages-2Mi":"4Mi","nvidia.com/gpu":"1"},"requests":{"cpu":"500m","hugepages-2Mi":"4Mi","nvidia.com/gpu":"1"}}}]}}`,
			1, 500,
		},
		"a template, as it was written": {
			"replicas: 3, template: {metadata: {labels: {app: shop, atoll.io/workload: other}}, spec: {containers: [{name: a, resources: {limits: {cpu: 2}}}, {name: b}]}}",
			`{"metadata":{"labels":{"app":"shop",` + label + `}},"spec":{"containers":[{"name":"a","resources":{"limits":{"cpu":2}}},{"name":"b"}]}}`,
			3, 2000,
		},
	} {
		d := demandOf(t, e.spec)
		if want := head + e.template + "}}"; d.Invalid != nil || string(d.Manifest.JSON) != want {
			t.Errorf("%s: %v\ngot  %s\nwant %s", name, d.Invalid, d.Manifest.JSON, want)
		}
		if cpu := d.PerReplica("a")[0].Requirements.Requests.Cpu().MilliValue(); d.Replicas != e.replicas || cpu != e.milliCPU {
			t.Errorf("%s: %d replicas of %dm", name, d.Replicas, cpu)
		}
	}
}

func TestAnUnreadableWorkloadAsksForNothing(t *testing.T) {
	for spec, cause := range map[string]string{
		"image: nginx, resources: {cpu: lots}":                         "spec: quantities must match",
		"image: nginx, clusterSelector: {matchLabels: {not a key: x}}": "spec.clusterSelector: ",
	} {
		d := demandOf(t, spec)
		if d.Invalid == nil || !strings.HasPrefix(d.Invalid.Error(), cause) || d.Manifest.JSON != nil || d.Rules != nil || d.Target.Name != "web" {
			t.Errorf("%s: got %+v", spec, d)
		}
	}
}

func TestATemplateMayForgoPreemption(t *testing.T) {
	for policy, want := range map[string]bool{"Never": true, "PreemptLowerPriority": false} {
		if d := demandOf(t, "priorityClassName: high, template: {spec: {preemptionPolicy: "+policy+", containers: [{name: a}]}}"); d.NeverPreempts != want {
			t.Errorf("%s: NeverPreempts is %t", policy, d.NeverPreempts)
		}
	}
}

func TestAWorkloadHasItsPodsClassUnlessItNamesOne(t *testing.T) {
	const template = "template: {spec: {priorityClassName: pods, containers: [{name: a}]}}"
	if d := demandOf(t, template); d.PriorityClassName != "pods" || d.RequiresClass {
		t.Errorf("it has the class %q, required: %t", d.PriorityClassName, d.RequiresClass)
	}
	if d := demandOf(t, template+", priorityClassName: own"); d.PriorityClassName != "own" || !d.RequiresClass {
		t.Errorf("it has the class %q, required: %t", d.PriorityClassName, d.RequiresClass)
	}
}
