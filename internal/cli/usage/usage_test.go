package usage

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
	"sigs.k8s.io/yaml"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/cli/pods"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

const member = `
pods:
  - metadata: {name: web-1}
    spec: {containers: [{resources: {requests: {cpu: 100m}}}, {resources: {requests: {cpu: 100m}}}]}
  - metadata: {name: web-new}
    spec: {containers: [{resources: {requests: {cpu: 200m}}}]}
  - metadata: {name: web-evicted}
    status: {phase: Failed}
samples:
  - metadata: {name: web-1}
    containers: [{usage: {cpu: 100000000n, memory: 20Mi}}, {usage: {cpu: 50m, memory: 12Mi}}]
  - metadata: {name: web-deleted}
    containers: [{usage: {cpu: "1"}}]
`

func TestTheTotalCountsOnlyWhatWasMeasuredAndSaysSo(t *testing.T) {
	var in struct {
		Pods    []corev1.Pod
		Samples []metricsv1beta1.PodMetrics
	}
	if err := yaml.UnmarshalStrict([]byte(member), &in); err != nil {
		t.Fatal(err)
	}
	report := NewReport([]proxied.Answer[[]Pod]{
		{Cluster: "oslo", Value: match("oslo", in.Pods, in.Samples)},
		{Cluster: "paris", Value: match("paris", in.Pods[:1], in.Samples)},
		{Cluster: "rome", Err: errors.New("silent")},
	})
	const want = `
CLUSTER   POD               CPU    CPU/REQUEST   MEMORY   MEMORY/REQUEST
oslo      web-1             150m   75%           32Mi     -
oslo      web-new           -      -             -        -
paris     web-1             150m   75%           32Mi     -
(total)   2 of 3 measured   300m   75%           64Mi     -
  └ without rome
`
	if diff := cmp.Diff(want[1:], report.Text()); diff != "" {
		t.Error(diff)
	}
}

func TestAMemberWithoutMetricsStillShowsItsPods(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc(clusterv1alpha1.ProxyPath("oslo")+"/version", func(http.ResponseWriter, *http.Request) {})
	server := httptest.NewServer(mux)
	defer server.Close()
	hub, err := proxied.NewHub(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	oslo, err := hub.Connect(t.Context(), "oslo")
	if err != nil {
		t.Fatal(err)
	}
	got, err := Measure(t.Context(), &pods.Set{Member: oslo, Namespace: "shop", Pods: make([]corev1.Pod, 1)})
	if len(got) != 1 || got[0].Usage != nil || err == nil || !strings.Contains(err.Error(), "install metrics-server") {
		t.Errorf("got %+v, %v", got, err)
	}
}
