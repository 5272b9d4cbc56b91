package sandbox

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	promapi "github.com/prometheus/client_golang/api"
	prometheusv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

const (
	prometheusConfigFile = "prometheus.yaml"
	prometheusData       = "data"
	// prometheusPort is free in the hub's block, since the hub has no kwok.
	prometheusPort = kwokPort
	scrapeInterval = 2 * time.Second
	clusterLabel   = "cluster"

	// scrapeJob has a target for each node. They share kwok's address, so each is named by its path.
	scrapeJob = `
  - job_name: %[1]q
    tls_config: {ca_file: %[2]q}
    http_sd_configs:
      - url: %[3]s/discovery/prometheus
        refresh_interval: %[4]s
        tls_config: {ca_file: %[2]q}
    relabel_configs:
      - {target_label: ` + clusterLabel + `, replacement: %[1]q}
      - {target_label: instance, source_labels: [__metrics_path__], regex: "/metrics/nodes/([^/]+)/.*"}`
)

// PrometheusURL returns the address of Prometheus, or "" if the sandbox has none.
// It holds the series of all members, each with its name in the label "cluster".
func (s *Sandbox) PrometheusURL() string {
	if !s.hasPrometheus() {
		return ""
	}
	return "http://" + s.record.Ports[Hub].address(prometheusPort)
}

func (s *Sandbox) hasPrometheus() bool { return s.record.Prometheus != "" }

// isPrometheus allows for a member of that name, in a sandbox without one.
func (s *Sandbox) isPrometheus(name string) bool { return name == Prometheus && s.hasPrometheus() }

func (s *Sandbox) writePrometheusConfig() error {
	var config strings.Builder
	fmt.Fprintf(&config, "global: {scrape_interval: %s}\nscrape_configs:", scrapeInterval)
	for _, m := range s.record.Members {
		// Prometheus takes a path to be relative to the file that names it.
		fmt.Fprintf(&config, scrapeJob, m.Name, "../"+m.Name+"/"+caCert, s.record.Ports[m.Name].url(kwokPort), scrapeInterval)
	}
	return os.WriteFile(s.folder.state(Prometheus, prometheusConfigFile), []byte(config.String()+"\n"), 0o600)
}

// startPrometheus runs Prometheus, unless it runs, and waits until it answers queries.
func (s *Sandbox) startPrometheus(ctx context.Context) error {
	p := s.front(Prometheus)
	if !p.Running() {
		err := p.Start(process.Command{
			Path: s.record.Prometheus,
			Args: []string{
				"--config.file=" + prometheusConfigFile,
				"--storage.tsdb.path=" + prometheusData,
				"--web.listen-address=" + s.record.Ports[Hub].address(prometheusPort),
				"--scrape.discovery-reload-interval=1s",
			},
			Dir:      s.folder.state(Prometheus),
			Env:      []string{"HOME=" + s.folder.state(Prometheus)},
			Lifeline: s.lifeline(),
		})
		if err != nil {
			return fmt.Errorf("start Prometheus: %w", err)
		}
	}
	return await(ctx, "Prometheus", p, answers(new(http.Client), s.PrometheusURL()+"/-/ready"))
}

func (s *Sandbox) awaitScrapes(ctx context.Context) error {
	server, err := promapi.NewClient(promapi.Config{Address: s.PrometheusURL(), RoundTripper: &http.Transport{DisableKeepAlives: true}})
	if err != nil {
		return err
	}
	return await(ctx, "Prometheus to scrape every node", s.front(Prometheus), func(ctx context.Context) error {
		targets, err := prometheusv1.NewAPI(server).Targets(ctx)
		if err != nil {
			return err
		}
		scraped := map[string]int{}
		for _, target := range targets.Active {
			if target.Health == prometheusv1.HealthGood {
				scraped[target.ScrapePool]++
			}
		}
		for _, m := range s.record.Members {
			if scraped[m.Name] < m.Nodes {
				return fmt.Errorf("%d of the %d nodes of %s are scraped", scraped[m.Name], m.Nodes, m.Name)
			}
		}
		return nil
	})
}

// registerPrometheus points each member's registration at its own series.
func (s *Sandbox) registerPrometheus(ctx context.Context) error {
	hub, err := s.hubClient()
	if err != nil {
		return err
	}
	for _, m := range s.record.Members {
		registration := &v1alpha1.ClusterRegistration{ObjectMeta: metav1.ObjectMeta{Name: m.Name}}
		patch := client.MergeFrom(registration.DeepCopy())
		registration.Spec.Prometheus = &v1alpha1.Prometheus{
			URL:            s.PrometheusURL(),
			MatchLabels:    map[string]string{clusterLabel: m.Name},
			ScrapeInterval: &metav1.Duration{Duration: scrapeInterval},
		}
		if err := hub.Patch(ctx, registration, patch); err != nil {
			return fmt.Errorf("point %s at Prometheus: %w", m.Name, err)
		}
	}
	return nil
}
