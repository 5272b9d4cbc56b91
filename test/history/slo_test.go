package history_test

import (
	"strings"
	"testing"
	"time"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestAnSLOIsBreachedByTheWorkloadsThatItsSeriesName(t *testing.T) {
	m := newMember(t, false)
	for _, name := range []string{"api", "late", "over", "abroad", "relay", "twin", "unlabelled"} {
		m.pod(deployment(name), "a", always, flat(1))
	}
	m.pod(statefulSet("api"), "0", always, flat(1))
	m.pod(statefulSet("twin"), "0", always, flat(1))
	latency := func(workload string, more labels, seconds curve) {
		m.gauge("latency", labels{"test": m.name, "namespace": "shop", "workload": workload}.and(more), always, seconds)
	}
	lately := span{4 * time.Minute, 0}
	latency("api", nil, flat(2))
	latency("late", nil, flat(0).but(lately, 2))
	latency("over", nil, flat(2).but(lately, 0))
	latency("abroad", labels{"cluster": "another"}, flat(2))
	latency("unlabelled", labels{"cluster": ""}, flat(2))
	latency("relay", labels{"pod": "first"}, flat(2).but(lately, 0))
	latency("relay", labels{"pod": "second"}, flat(0).but(lately, 2))
	latency("twin", labels{"kind": "StatefulSet"}, flat(2))
	latency("unknown", nil, flat(2))
	latency("api", labels{"namespace": "other", "kind": "Deployment"}, flat(2))
	m.query.SLOs = []v1alpha1.SLO{
		{Name: "slow", Query: `latency{test="` + m.name + `"} > 1 # seconds`},
		{Name: "met", Query: `latency{test="` + m.name + `"} > 10`},
		{Name: "nameless", Query: "1"},
	}

	got := map[string]string{}
	for workload, usage := range m.read() {
		if len(usage.Breaching)+len(usage.Breached) > 0 {
			got[workload.String()] = strings.Join(usage.Breaching, ",") + "/" + strings.Join(usage.Breached, ",")
		}
	}
	same(m, got, map[string]string{
		"Deployment shop/api": "slow/slow", "StatefulSet shop/api": "slow/slow", "Deployment shop/late": "slow/",
		"Deployment shop/relay": "slow/slow", "StatefulSet shop/twin": "slow/slow", "Deployment shop/unlabelled": "slow/slow",
	})
}

func TestABadSLOIsNamed(t *testing.T) {
	m := newMember(t, false)
	for query, want := range map[string]string{
		"sum(latency": "a query is not valid: 1:12: parse error",
		"latency[5m]": "a query is not valid: invalid expression type",
		"0/0":         "the metrics are incomplete",
	} {
		m.query.SLOs = []v1alpha1.SLO{{Name: "fine", Query: "absent_series"}, {Name: "checkout", Query: query}}
		if _, err := m.open().Read(t.Context(), m.query); err == nil || !strings.HasPrefix(err.Error(), `SLO "checkout": `+want) {
			t.Errorf("%s gives %v, want %q", query, err, want)
		}
	}
}
