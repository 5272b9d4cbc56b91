package podstore

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

func TestNamesAreValidAndNeverCollide(t *testing.T) {
	type origin struct{ cluster, pod string }
	// Few letters and lengths about the limit, so that pairs share long prefixes.
	origins := rapid.Custom(func(t *rapid.T) origin {
		padding := strings.Repeat("a", rapid.SampledFrom([]int{0, 215, 245, 246, 247, 248}).Draw(t, "padding"))
		return origin{rapid.StringMatching(`a(-a)?`).Draw(t, "cluster"), padding + rapid.StringMatching(`[ab]([-.][ab]){0,2}`).Draw(t, "pod")}
	})
	rapid.Check(t, func(t *rapid.T) {
		taken := map[string]origin{}
		for _, o := range rapid.SliceOfNDistinct(origins, 20, 20, rapid.ID).Draw(t, "pods") {
			name := Name(o.cluster, o.pod)
			if faults := validation.IsDNS1123Subdomain(name); len(faults) > 0 {
				t.Fatalf("%s: %s", name, faults)
			}
			if other, clash := taken[name]; clash {
				t.Fatalf("%v and %v are both %s", o, other, name)
			}
			taken[name] = o
			if len(o.cluster+"."+o.pod) >= MaxName {
				o.pod = ""
			}
			if cluster, pod := Origin(name); (origin{cluster, pod}) != o {
				t.Fatalf("%s is from %q, %q; want %q", name, cluster, pod, o)
			}
		}
	})
}

func parse(t *testing.T, text string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{}
	if err := yaml.UnmarshalStrict([]byte(text), pod); err != nil {
		t.Fatal(err)
	}
	return pod
}

func TestTrimKeepsOnlyWhatAnAutoscalerReads(t *testing.T) {
	pod := parse(t, `
metadata: {namespace: shop, name: web, uid: u1, resourceVersion: "99", labels: {app: web}, annotations: {token: secret}}
spec:
  nodeName: node-1
  overhead: {cpu: 10m}
  resources: {requests: {cpu: "1"}, limits: {cpu: "2"}}
  initContainers: [{name: mesh, image: proxy, restartPolicy: Always, resources: {requests: {cpu: 50m}}}]
  containers: [{name: app, command: [run, --password=x], env: [{name: KEY, value: secret}], resources: {requests: {cpu: 100m}}}]
status:
  phase: Running
  podIP: 192.0.2.1
  startTime: "2026-01-02T03:04:05Z"
  conditions: [{type: PodScheduled, status: "True"}, {type: Ready, status: "True", message: fine, lastTransitionTime: "2026-01-02T03:04:06Z"}]`)
	want := parse(t, `
metadata: {namespace: shop, name: east.web, uid: u1, resourceVersion: "7", labels: {app: web}, annotations: {atoll.io/cluster: east, atoll.io/pod-name: web}}
spec:
  overhead: {cpu: 10m}
  resources: {requests: {cpu: "1"}}
  initContainers: [{name: mesh, restartPolicy: Always, resources: {requests: {cpu: 50m}}}]
  containers: [{name: app, resources: {requests: {cpu: 100m}}}]
status:
  phase: Running
  startTime: "2026-01-02T03:04:05Z"
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-02T03:04:06Z"}]`)
	trimmed := Trim("east", pod)
	if diff := cmp.Diff(want, trimmed.expand(&corev1.Pod{}, 7)); diff != "" || !trimmed.Ready {
		t.Errorf("ready: %t\n%s", trimmed.Ready, diff)
	}

	pod.DeletionTimestamp = new(metav1.NewTime(time.Unix(1, 0)))
	if trimmed = Trim("east", pod); trimmed.Ready || trimmed.expand(&corev1.Pod{}, 8).DeletionTimestamp == nil {
		t.Error("a pod that is being deleted passes for a ready one")
	}
}
