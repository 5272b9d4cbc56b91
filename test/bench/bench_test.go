package main

import (
	"maps"
	"strings"
	"testing"
	"time"
)

func TestPercentile(t *testing.T) {
	var samples []time.Duration
	for i := range 200 {
		samples = append(samples, time.Duration(200-i))
	}
	for _, tc := range []struct {
		samples []time.Duration
		p       float64
		want    time.Duration
	}{
		{samples, 50, 100},
		{samples, 99, 198},
		{samples[:1], 50, 200},
		{samples[:3], 99, 200},
	} {
		if got := percentile(tc.samples, tc.p); got != tc.want {
			t.Errorf("p%g of %d samples is %d, want %d", tc.p, len(tc.samples), got, tc.want)
		}
	}
}

func TestTallyCountsFailedWritesButNoReadsOrLeases(t *testing.T) {
	got := tally{}
	err := got.read([]byte(`# TYPE apiserver_request_total counter
apiserver_request_total{code="200",resource="resourcebindings",subresource="status",verb="PATCH"} 7
apiserver_request_total{code="409",resource="resourcebindings",subresource="status",verb="PATCH"} 2
apiserver_request_total{code="201",resource="deployments",subresource="",verb="APPLY"} 3
apiserver_request_total{code="200",resource="deployments",subresource="",verb="LIST"} 5
apiserver_request_total{code="200",resource="leases",subresource="",verb="PUT"} 11
apiserver_request_total{code="201",resource="subjectaccessreviews",subresource="",verb="POST"} 23
`))
	if want := (tally{"PATCH resourcebindings/status": 9, "APPLY deployments": 3}); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if err := got.read([]byte("other_total 1\n")); err == nil {
		t.Error("metrics without the counter were read as no writes")
	}
}

func TestOnlyAsManyHeartbeatsAsProbesAreExcused(t *testing.T) {
	for written, want := range map[int]int{0: 1, 9: 1, 12: 4} {
		writes := tally{heartbeat: written, "POST events": 1}
		if got := writes.less(heartbeats(35 * time.Second)).total(); got != want {
			t.Errorf("with %d writes of registrations, %d writes count, want %d", written, got, want)
		}
	}
}

func TestMissesNamesOnlyFiguresOverBudget(t *testing.T) {
	r := report{Figures: []figure{{Name: "unbounded", Value: 9}, writesFigure("exact", tally{"APPLY deployments": 3000}, 3000, 1)}}
	if err := r.misses(); err != nil {
		t.Errorf("within budget, got %v", err)
	}
	r.Figures = append(r.Figures, writesFigure("one more", tally{"APPLY deployments": 3001}, 3000, 1))
	if err := r.misses(); err == nil || !strings.Contains(err.Error(), "one more") || strings.Contains(err.Error(), "exact") {
		t.Errorf("got %v, want a miss of the last figure alone", err)
	}
}

func TestSuitesAreChosenByName(t *testing.T) {
	if chosen, err := parseSuites("proxy"); err != nil || len(chosen) != 1 || chosen[0].name != "proxy" {
		t.Errorf("got %d suites, %v", len(chosen), err)
	}
	for _, list := range []string{"", "proxy,speed"} {
		if _, err := parseSuites(list); err == nil {
			t.Errorf("-suites %q is accepted", list)
		}
	}
}

func TestEachFigureHasItsSourcesSideBySide(t *testing.T) {
	sources, err := parseSources("deployment,GlobalWorkload")
	if err != nil {
		t.Fatal(err)
	}
	var r report
	for _, s := range sources {
		r.add(s.name(), []figure{{Name: "x"}, {Name: "y"}})
	}
	var rows []string
	for _, f := range r.Figures {
		rows = append(rows, f.Name+" "+f.Source)
	}
	if got, want := strings.Join(rows, ","), "x Deployment,x GlobalWorkload,y Deployment,y GlobalWorkload"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, list := range []string{"", "Pod", "Deployment,Deployment"} {
		if _, err := parseSources(list); err == nil {
			t.Errorf("-sources %q is accepted", list)
		}
	}
}
