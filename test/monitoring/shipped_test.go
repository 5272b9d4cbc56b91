package monitoring_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"sigs.k8s.io/yaml"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func manual(t *testing.T) string { return string(read(t, "../../docs/monitoring.md")) }

type alert struct {
	Alert, Expr         string
	Labels, Annotations map[string]string
}

func alerts(t *testing.T) (all []alert) {
	var file struct{ Groups []struct{ Rules []alert } }
	must(t, yaml.Unmarshal(read(t, rulesFile), &file))
	for _, group := range file.Groups {
		all = append(all, group.Rules...)
	}
	if len(all) == 0 {
		t.Fatal("there are no alerts")
	}
	return all
}

// A use is an expression, and the text into which labels of its result are put.
type use struct{ expr, text string }

type panel struct {
	Title, Type string
	Targets     []struct{ Expr, LegendFormat string }
	Panels      []panel
}

// uses returns those of every panel, variable and rule.
func uses(t *testing.T) (all []use) {
	var dashboard struct {
		Panels     []panel
		Templating struct {
			List []struct{ Type, Query string }
		}
	}
	must(t, json.Unmarshal(read(t, "../../monitoring/dashboard.json"), &dashboard))
	fill := strings.NewReplacer("$__rate_interval", "1m", "$__range", "1h", "$cluster", ".*")
	for panels := dashboard.Panels; len(panels) > 0; panels = append(panels[1:], panels[0].Panels...) {
		if p := panels[0]; p.Type != "row" && len(p.Targets) == 0 {
			t.Errorf("the panel %q has no query", p.Title)
		}
		for _, target := range panels[0].Targets {
			all = append(all, use{fill.Replace(target.Expr), target.LegendFormat})
		}
	}
	if len(all) == 0 {
		t.Fatal("the dashboard has no queries")
	}
	labelValues := regexp.MustCompile(`^label_values\((.+), *(\w+)\)$`)
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			all = append(all, use{expr: labelValues.ReplaceAllString(variable.Query, "count by ($2) ($1)")})
		}
	}
	for _, a := range alerts(t) {
		all = append(all, use{a.Expr, a.Annotations["summary"]})
	}
	return all
}

// node is a part of an expression, as Prometheus parses it.
type node struct {
	Type, Name     string
	Matchers       []struct{ Name, Type, Value string }
	Grouping       []string
	Matching       struct{ Labels []string }
	Expr, LHS, RHS *node
	Args           []*node
}

// unserved returns the selectors below a node for which no sample has the name,
// the values asked for, and the labels that they or the nodes above them use.
func (n *node) unserved(samples model.Vector, labels []string) (missing []string) {
	if n == nil {
		return nil
	}
	labels = slices.Concat(labels, n.Grouping, n.Matching.Labels)
	if n.Type == "binaryExpr" && slices.Contains(n.Matching.Labels, "instance") {
		// The right side only chooses a manager, and gives the result no label.
		return append(n.LHS.unserved(samples, labels), n.RHS.unserved(samples, n.Matching.Labels)...)
	}
	for _, child := range append([]*node{n.Expr, n.LHS, n.RHS}, n.Args...) {
		missing = append(missing, child.unserved(samples, labels)...)
	}
	if strings.HasSuffix(n.Type, "Selector") && !slices.ContainsFunc(samples, func(s *model.Sample) bool { return n.selects(s.Metric, labels) }) {
		missing = append(missing, fmt.Sprintf("%s%v with the labels %v", n.Name, n.Matchers, labels))
	}
	return missing
}

func (n *node) selects(series model.Metric, labels []string) bool {
	for _, m := range n.Matchers {
		if value, found := series[model.LabelName(m.Name)]; !found || m.Type == "=" && string(value) != m.Value {
			return false
		}
	}
	lacks := func(label string) bool { // Prometheus adds job and instance.
		return series[model.LabelName(label)] == "" && label != "job" && label != "instance"
	}
	return string(series[model.MetricNameLabel]) == n.Name && !slices.ContainsFunc(labels, lacks)
}

var placeholder = regexp.MustCompile(`\{\{ *(?:\$labels\.)?(\w+) *\}\}`)

func (f *fleet) unserved(t *testing.T, samples model.Vector, u use) []string {
	var labels []string
	for _, match := range placeholder.FindAllStringSubmatch(u.text, -1) {
		labels = append(labels, match[1])
	}
	return ask[*node](t, f, "parse_query", u.expr).unserved(samples, labels)
}

func TestEachAlertHasItsRunbookEntry(t *testing.T) {
	all, page := alerts(t), manual(t)
	for _, a := range all {
		if !slices.Contains([]string{"critical", "warning", "info"}, a.Labels["severity"]) || a.Annotations["summary"] == "" {
			t.Errorf("%s lacks a severity or a summary", a.Alert)
		}
		if link := a.Annotations["runbook_url"]; !strings.HasSuffix(link, "/docs/monitoring.md#"+strings.ToLower(a.Alert)) {
			t.Errorf("%s links to %q", a.Alert, link)
		}
		if !regexp.MustCompile(`\n### ` + a.Alert + `\n\n\w`).MatchString(page) {
			t.Errorf("%s has no runbook entry", a.Alert)
		}
	}
	if entries := strings.Count(page, "\n### Atoll"); entries != len(all) {
		t.Errorf("there are %d entries for %d alerts", entries, len(all))
	}
}
