// Package monitoring_test checks the metrics of a running manager, and the dashboard,
// rules and docs that name them, with a real Prometheus that scrapes it.
package monitoring_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/internal/sandbox/process"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
	"github.com/atoll-fleet/atoll/test/rig"
)

const (
	rulesFile = "../../monitoring/alerts.yaml"
	// patience bounds every wait. It is generous, since no test asserts a speed.
	patience = 90 * time.Second
)

// A fleet has two members with four CPUs each, and a Prometheus with the shipped rules.
type fleet struct {
	*sandbox.Sandbox
	prometheus string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	must(t, rig.Await(200*time.Millisecond, patience, check))
}

func newFleet(t *testing.T) *fleet {
	members := sandbox.DefaultMembers(2)
	for i := range members {
		members[i].Nodes, members[i].Allocatable[corev1.ResourceCPU] = 1, resource.MustParse("4")
	}
	f := &fleet{Sandbox: rig.Up(t, sandbox.Options{Atoll: rig.Atoll(t), Members: members, NoMetrics: true})}
	f.startPrometheus(t)
	return f
}

func (f *fleet) startPrometheus(t *testing.T) {
	path, err := programs.LocatePrometheus(t.Context(), "", os.Stderr)
	must(t, err)
	rules, err := filepath.Abs(rulesFile)
	must(t, err)
	target, err := url.Parse(f.ManagerMetricsURL())
	must(t, err)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), fmt.Appendf(nil, `
global: {scrape_interval: 500ms, evaluation_interval: 500ms}
rule_files: [%q]
scrape_configs: [{job_name: atoll, static_configs: [{targets: [%q]}]}]`, rules, target.Host), 0o600))

	lifeline := process.Lifeline(filepath.Join(dir, "owner.fifo"))
	letGo, err := lifeline.Hold()
	must(t, err)
	t.Cleanup(func() { must(t, letGo()) })
	server := process.Process(filepath.Join(dir, programs.Prometheus))
	must(t, server.Start(process.Command{Path: path, Dir: dir, Lifeline: lifeline, Args: []string{
		"--config.file=prometheus.yml", "--web.listen-address=127.0.0.1:0", "--scrape.discovery-reload-interval=200ms",
	}}))
	t.Cleanup(func() { must(t, server.Kill(context.Background())) })
	listening := regexp.MustCompile(`(?s)Listening on[^\n]* address=(127\.0\.0\.1:\d+).*Server is ready`)
	eventually(t, func() error {
		output, err := os.ReadFile(server.LogFile())
		must(t, err)
		if !server.Running() {
			t.Fatalf("Prometheus exited:\n%s", output)
		}
		address := listening.FindSubmatch(output)
		if address == nil {
			return fmt.Errorf("the server is not ready:\n%s", output)
		}
		f.prometheus = "http://" + string(address[1])
		return nil
	})
}

func get(t *testing.T, address string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	return response
}

// ask returns the data of Prometheus's answer, and fails the test if it refuses the query.
func ask[T any](t *testing.T, f *fleet, endpoint, query string) T {
	t.Helper()
	response := get(t, f.prometheus+"/api/v1/"+endpoint+"?query="+url.QueryEscape(query))
	defer func() { must(t, response.Body.Close()) }()
	var answer struct {
		Data  T
		Error string
	}
	must(t, json.NewDecoder(response.Body).Decode(&answer))
	if answer.Error != "" {
		t.Fatalf("%s: %s", query, answer.Error)
	}
	return answer.Data
}

func (f *fleet) query(t *testing.T, query string) model.Vector {
	t.Helper()
	return ask[struct{ Result model.Vector }](t, f, "query", query).Result
}

// await waits until each query in turn returns a series.
func (f *fleet) await(t *testing.T, queries ...string) {
	t.Helper()
	for _, query := range queries {
		eventually(t, func() error {
			if len(f.query(t, query)) == 0 {
				return fmt.Errorf("%s returns nothing; there is\n%s", query, f.query(t, `{__name__=~"atoll_.*", le=""}`))
			}
			return nil
		})
	}
}

// scrape reads the manager's own page.
func (f *fleet) scrape(t *testing.T) map[string]*dto.MetricFamily {
	t.Helper()
	response := get(t, f.ManagerMetricsURL())
	defer func() { must(t, response.Body.Close()) }()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	must(t, err)
	return families
}

func (f *fleet) samples(t *testing.T) (samples model.Vector) {
	t.Helper()
	for _, family := range f.scrape(t) {
		more, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
		must(t, err)
		samples = append(samples, more...)
	}
	return samples
}

func (f *fleet) kubectl(t *testing.T, input string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), f.Kubectl(), append([]string{"--kubeconfig", f.Kubeconfig(sandbox.Hub), "--cache-dir", t.TempDir()}, args...)...)
	command.Stdin = strings.NewReader(input)
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("kubectl %s: %v\n%s", args, err, out)
	}
}
