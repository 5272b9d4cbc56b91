package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

const (
	heartbeat     = "PATCH clusterregistrations/status"
	peerHeartbeat = "PUT clusters/status"
	probeInterval = 15 * time.Second
)

// A tally counts requests to change something, failed ones too, by "VERB resource".
//
// It comes from the API servers' own metrics. Those are always on, where an
// audit log would slow whoever it recorded. They do not say who wrote, so all
// that is not known to be another's is charged to Atoll.
type tally map[string]int

// countWrites returns all that some clusters have been asked to write since they started, leases and reviews aside.
func countWrites(ctx context.Context, clusters ...cluster) (tally, error) {
	t := tally{}
	for _, c := range clusters {
		metrics, err := c.typed.Discovery().RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(ctx)
		if err == nil {
			err = t.read(metrics)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the metrics of %s: %w", c.name, err)
		}
	}
	return t, nil
}

func (t tally) read(metrics []byte) error {
	const counter = "apiserver_request_total"
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(metrics))
	if err != nil {
		return err
	}
	if families[counter] == nil {
		return fmt.Errorf("there is no %s", counter)
	}
	for _, sample := range families[counter].GetMetric() {
		labels := map[string]string{}
		for _, label := range sample.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		reads := slices.Contains([]string{"GET", "LIST", "WATCH"}, labels["verb"])
		// A review stores nothing, and the hub causes some whenever it checks on the aggregated API.
		if !reads && !slices.Contains([]string{"leases", "subjectaccessreviews", "tokenreviews"}, labels["resource"]) {
			t[labels["verb"]+" "+path.Join(labels["resource"], labels["subresource"])] += int(sample.GetCounter().GetValue())
		}
	}
	return nil
}

// less returns what t has beyond others.
func (t tally) less(others ...tally) tally {
	rest := maps.Clone(t)
	for _, other := range others {
		for kind, count := range other {
			rest[kind] -= count
		}
	}
	maps.DeleteFunc(rest, func(_ string, count int) bool { return count <= 0 })
	return rest
}

func (t tally) total() (sum int) {
	for _, count := range t {
		sum += count
	}
	return sum
}

func (t tally) String() string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(t)) {
		parts = append(parts, fmt.Sprintf("%d %s", t[kind], kind))
	}
	return strings.Join(parts, ", ")
}

// heartbeats returns the most that probes can write in a span of time.
func heartbeats(span time.Duration) tally {
	return tally{heartbeat: memberCount * (int(span/probeInterval) + 1)}
}

// A meter counts the writes to some clusters from a moment on.
type meter struct {
	clusters []cluster
	started  time.Time
	before   tally
}

func startMeter(ctx context.Context, clusters ...cluster) (meter, error) {
	started := time.Now()
	before, err := countWrites(ctx, clusters...)
	return meter{clusters, started, before}, err
}

// read returns the writes so far, without heartbeats.
func (m meter) read(ctx context.Context) (tally, error) {
	now, err := countWrites(ctx, m.clusters...)
	if err != nil {
		return nil, err
	}
	return now.less(m.before, heartbeats(time.Since(m.started))), nil
}
