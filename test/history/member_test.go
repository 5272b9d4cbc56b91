package history_test

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"io"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/history"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

const (
	cpuMetric    = "container_cpu_usage_seconds_total"
	memoryMetric = "container_memory_working_set_bytes"
	// A container that uses one CPU is given this much memory, so that one curve serves both.
	bytesPerCPU = 1_000_000
	week        = 168 * time.Hour
)

// now is a multiple of every step, so that figures come out even.
var now = time.Now().Truncate(time.Hour).Add(-3 * time.Hour)

type labels map[string]string

func (l labels) and(more labels) labels {
	all := maps.Clone(l)
	maps.Copy(all, more)
	return all
}

// A span runs from one age to a lesser one.
type span struct{ from, to time.Duration }

var always = span{3 * time.Hour, 0}

// A curve gives a value at each age.
type curve func(age time.Duration) float64

func flat(value float64) curve { return func(time.Duration) float64 { return value } }

func (c curve) but(during span, value float64) curve {
	return func(age time.Duration) float64 {
		if age < during.from && age >= during.to {
			return value
		}
		return c(age)
	}
}

func deployment(name string) v1alpha1.WorkloadReference {
	return v1alpha1.WorkloadReference{Kind: "Deployment", Namespace: "shop", Name: name}
}

func statefulSet(name string) v1alpha1.WorkloadReference {
	return v1alpha1.WorkloadReference{Kind: "StatefulSet", Namespace: "shop", Name: name}
}

// A member is a cluster's series, and a query about them.
type member struct {
	*testing.T
	name   string
	scrape time.Duration
	// owners is set if it has kube-state-metrics.
	owners bool
	query  history.Query

	unsent []byte
	source *history.Source
	mutex  sync.Mutex
	asked  []string
}

func newMember(t *testing.T, owners bool) *member {
	return &member{T: t, name: rand.Text(), scrape: time.Minute, owners: owners, query: history.Query{
		Now: now, History: 2 * time.Hour, Recent: 10 * time.Minute, Pods: map[types.NamespacedName]v1alpha1.WorkloadReference{},
	}}
}

// bothWays runs a test with kube-state-metrics and without.
func bothWays(t *testing.T, test func(*member)) {
	t.Run("with kube-state-metrics", func(t *testing.T) { test(newMember(t, true)) })
	t.Run("without", func(t *testing.T) { test(newMember(t, false)) })
}

func (m *member) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

// field appends a length-delimited field of a protocol buffer.
func field(message []byte, number byte, value []byte) []byte {
	return append(binary.AppendUvarint(append(message, number<<3|2), uint64(len(value))), value...)
}

// gauge adds a series to the next remote-write request.
func (m *member) gauge(metric string, l labels, life span, value curve) {
	var series []byte
	l = labels{"__name__": metric, "cluster": m.name}.and(l)
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if l[name] != "" {
			series = field(series, 1, field(field(nil, 1, []byte(name)), 2, []byte(l[name])))
		}
	}
	for age := life.from; age >= life.to; age -= m.scrape {
		sample := binary.LittleEndian.AppendUint64([]byte{1<<3 | 1}, math.Float64bits(value(age)))
		series = field(series, 2, binary.AppendUvarint(append(sample, 2<<3), uint64(now.Add(-age).UnixMilli())))
	}
	m.unsent = field(m.unsent, 1, series)
}

func (m *member) counter(metric string, l labels, life span, rate curve) {
	var total float64
	m.gauge(metric, l, life, func(age time.Duration) float64 {
		if age < life.from {
			total += rate(age) * m.scrape.Seconds()
		}
		return total
	})
}

func (m *member) container(l labels, life span, cpus curve) {
	m.counter(cpuMetric, l, life, cpus)
	m.gauge(memoryMetric, l, life, func(age time.Duration) float64 { return cpus(age) * bytesPerCPU })
}

// pod adds one with the container "app", and returns that container's labels.
func (m *member) pod(of v1alpha1.WorkloadReference, suffix string, life span, cpus curve) labels {
	app := m.silentPod(of, suffix, life)
	m.container(app, life, cpus)
	return app
}

// silentPod adds one that has no samples of usage.
func (m *member) silentPod(of v1alpha1.WorkloadReference, suffix string, life span) labels {
	name := of.Name + "-" + suffix
	pod := labels{"namespace": of.Namespace, "pod": name}
	if life.to <= 0 {
		m.query.Pods[types.NamespacedName{Namespace: of.Namespace, Name: name}] = of
	}
	m.query.Namespaces = slices.Compact(slices.Sorted(slices.Values(append(m.query.Namespaces, of.Namespace))))
	owner := labels{"owner_kind": of.Kind, "owner_name": of.Name, "owner_is_controller": "true"}
	if m.owners && of.Kind == "Deployment" {
		replicaSet := name + "-set"
		m.gauge("kube_replicaset_owner", owner.and(labels{"namespace": of.Namespace, "replicaset": replicaSet}), life, flat(1))
		owner["owner_kind"], owner["owner_name"] = "ReplicaSet", replicaSet
	}
	if m.owners {
		m.gauge("kube_pod_owner", pod.and(owner), life, flat(1))
	}
	return pod.and(labels{"container": "app"})
}

func (m *member) send() {
	m.Helper()
	if len(m.unsent) == 0 {
		return
	}
	// A Snappy block of one literal, whose length is given in four bytes.
	block := append(binary.AppendUvarint(nil, uint64(len(m.unsent))), 63<<2)
	block = append(binary.LittleEndian.AppendUint32(block, uint32(len(m.unsent)-1)), m.unsent...)
	request, err := http.NewRequestWithContext(m.Context(), http.MethodPost, prometheusURL+"/api/v1/write", bytes.NewReader(block))
	m.must(err)
	request.Header.Set("Content-Type", "application/x-protobuf")
	response, err := http.DefaultClient.Do(request)
	m.must(err)
	defer func() { _ = response.Body.Close() }()
	if text, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusNoContent {
		m.Fatalf("write the series: %s: %s", response.Status, text)
	}
	m.unsent = nil
}

// open sends the series, and returns the member's one source, whose queries are recorded.
func (m *member) open() *history.Source {
	m.Helper()
	if m.send(); m.source != nil {
		return m.source
	}
	target, err := url.Parse(prometheusURL)
	m.must(err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	recorder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		form, _ := url.ParseQuery(string(body))
		m.mutex.Lock()
		m.asked = append(m.asked, form.Get("query"))
		m.mutex.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	m.Cleanup(recorder.Close)
	m.source, err = history.New(&v1alpha1.Prometheus{
		URL: recorder.URL, MatchLabels: labels{"cluster": m.name}, ScrapeInterval: &metav1.Duration{Duration: m.scrape},
	}, nil)
	m.must(err)
	m.Cleanup(m.source.Close)
	return m.source
}

// queries returns those since the last call, sorted, and without the member's name.
func (m *member) queries() (asked []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, query := range m.asked {
		asked = append(asked, strings.ReplaceAll(query, m.name, ""))
	}
	m.asked = nil
	slices.Sort(asked)
	return asked
}

func (m *member) read() rebalance.Readings {
	m.Helper()
	result, err := m.open().Read(m.Context(), m.query)
	m.must(err)
	if result.Partial == m.owners {
		m.Errorf("Partial is %t", result.Partial)
	}
	return result.Readings
}

// app reads a workload's container "app".
func (m *member) app(of v1alpha1.WorkloadReference) rebalance.ContainerUsage {
	m.Helper()
	usage := m.read()[of]
	if usage == nil {
		m.Fatalf("%s has no reading", of)
	}
	return usage.Containers["app"]
}

func (m *member) cpu(of v1alpha1.WorkloadReference) rebalance.Series {
	m.Helper()
	return m.app(of).Series[rebalance.CPU]
}

// steady is the reading of a workload that has always used the same.
func steady(millicores int64) *rebalance.Usage {
	var app rebalance.ContainerUsage
	for r, n := range []int64{millicores, millicores * bytesPerCPU / 1000} {
		app.Series[r] = rebalance.Series{Coverage: 1, P95: n, Peak: n, Recent: true, Lowest: n, Median: n, Latest: n}
	}
	return &rebalance.Usage{Containers: map[string]rebalance.ContainerUsage{"app": app}}
}

func same[T any](m *member, got, want T) {
	m.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		m.Errorf("-want +got:\n%s", diff)
	}
}

func between(m *member, what string, got, least, most float64) {
	m.Helper()
	if got < least || got > most {
		m.Errorf("%s is %v, want from %v to %v", what, got, least, most)
	}
}
