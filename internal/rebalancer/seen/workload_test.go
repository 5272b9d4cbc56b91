package seen

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/internal/rebalance"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

const containers = `
      initContainers:
        - {name: logs, restartPolicy: Always, resources: {requests: {cpu: 100m}}}
        - {name: migrate, resources: {requests: {cpu: 700m}}}
      containers:
        - {name: main, resources: {limits: {cpu: 900m}}}`

func describe(t *testing.T, annotation, podStatus string) *rebalance.Workload {
	d := parse[appsv1.Deployment](t, `
status: {replicas: 1, updatedReplicas: 1}
spec:
  template:
    spec:`+containers)
	if annotation != "" {
		d.Annotations = map[string]string{"atoll.io/adjustment": annotation}
	}
	pod := parse[corev1.Pod](t, "status: {"+podStatus+"}\nspec:\n      nodeName: one\n      overhead: {cpu: 10m}"+
		strings.Replace(containers, "{limits: {cpu: 900m}}", "{requests: {cpu: 900m}}", 1)+"\n        - {name: injected, resources: {requests: {cpu: 50m}}}")
	return (&Workload{Object: TrimDeployment(d), Pods: []*Pod{trimPod(pod)}}).Describe(Abilities{Resize: true})
}

func TestSidecarsOfBothKindsCountAndOnlyTheTemplatesCanChange(t *testing.T) {
	w := describe(t, "", "")
	want := []rebalance.Container{
		{Name: "logs", Position: 0, Request: rebalance.Amounts{100}, Declared: rebalance.Amounts{100}},
		{Name: "main", Position: 2, Request: rebalance.Amounts{900}, Declared: rebalance.Amounts{900}},
		{Name: "injected", Position: 3, Request: rebalance.Amounts{50}},
	}
	for i, c := range w.Containers {
		if c != want[i] {
			t.Errorf("got %+v, want %+v", c, want[i])
		}
	}
	if len(w.Containers) != len(want) || w.Footprint[rebalance.CPU] != 1060 || w.Startup[rebalance.CPU] != 800 || w.Unsettled != "" {
		t.Errorf("got %+v", w)
	}
}

func TestTheAnnotationSaysWhatWasDeclared(t *testing.T) {
	for annotation, want := range map[string]int64{
		`{"requests":[{"container":"main","position":2,"resource":"cpu","declared":"1","request":"900m"}]}`:                 1000,
		`{"requests":[{"container":"main","position":2,"resource":"cpu","declared":"1","request":"800m"}]}`:                 900,
		`{"requests":[{"container":"main","position":2,"resource":"cpu","declared":"1e999999999","request":"900m"}]}`:       900,
		`{"requests":[{"container":"main","position":2,"resource":"cpu","d\u0065clared":" 1e999999999","request":"900m"}]}`: 900,
		`not JSON`: 900,
	} {
		if got := describe(t, annotation, "").Containers[1].Declared[rebalance.CPU]; got != want {
			t.Errorf("%s: got %d, want %d", annotation, got, want)
		}
	}
}

func TestStatusTellsOfFailuresAndResizes(t *testing.T) {
	const ended = `finishedAt: "2030-01-01T00:00:00Z"`
	for status, want := range map[string]string{
		`containerStatuses: [{name: main, lastState: {terminated: {reason: OOMKilled, exitCode: 137, ` + ended + `}}}]`: "killed for lack of memory",
		`initContainerStatuses: [{name: migrate, state: {waiting: {reason: CrashLoopBackOff}}}]`:                        "keeps crashing",
		`containerStatuses: [{name: main, restartCount: 5, lastState: {terminated: {exitCode: 1, ` + ended + `}}}]`:     "again and again",
		`containerStatuses: [{name: main, resources: {requests: {cpu: 1}}}]`:                                            "do not run with the requests",
		`conditions: [{type: PodResizePending, status: "True", reason: Deferred}]`:                                      "do not run with the requests",
	} {
		if w := describe(t, "", status); !strings.Contains(w.Failure.What+w.Unsettled, want) {
			t.Errorf("%s: got %q and %q, without %q", status, w.Failure.What, w.Unsettled, want)
		}
	}
}

func TestOnlyTooManyReplicasIsTheMaximum(t *testing.T) {
	for reason, want := range map[string]bool{"TooManyReplicas": true, "TooFewReplicas": false, "ScaleUpLimit": false} {
		hpa := parse[autoscalingv2.HorizontalPodAutoscaler](t,
			`status: {conditions: [{type: ScalingLimited, status: "True", reason: `+reason+`, lastTransitionTime: "2030-01-01T00:00:00Z"}]}`)
		if got := !ReadAutoscaler(hpa).AtMaxSince.IsZero(); got != want {
			t.Errorf("%s: got %v", reason, got)
		}
	}
}
