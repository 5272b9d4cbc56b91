// Package history reads the usage of a member's workloads from a server with the Prometheus query API.
//
// Its errors end up in status conditions. So the same fault always has the same text, and no text holds a secret.
package history

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// ErrIncomplete says that the server answered, but with nothing, with warnings, or with
// a value that is no amount. Any other error means that there was no answer.
var ErrIncomplete = errors.New("the metrics are incomplete")

const (
	defaultScrapeInterval = time.Minute
	shortestTimeout       = 5 * time.Second
	longestTimeout        = 2 * time.Minute
)

// A Source reads one member's series. Its methods may be called concurrently.
type Source struct {
	server      *server
	matchLabels map[string]string
	scrape      time.Duration

	// reading is held through a Read, and guards pasts.
	reading sync.Mutex
	pasts   map[pastKey]*past
}

// A Query says what one policy needs to know.
type Query struct {
	Now time.Time
	// History and Recent are the policy's history and sustainedFor.
	History, Recent time.Duration
	// Namespaces are those that have workloads of interest, sorted. There may be none.
	Namespaces []string
	// Pods are those that run now, of those workloads.
	Pods map[types.NamespacedName]v1alpha1.WorkloadReference
	SLOs []v1alpha1.SLO
}

// A Result is the caller's to keep and change.
type Result struct {
	// Readings may also hold other workloads of the namespaces.
	Readings rebalance.Readings
	// Partial is set if kube-state-metrics is missing, so that only pods that still run have a history.
	Partial bool
}

// New vets the settings and does no I/O. secret is the data of the Secret that spec refers to, or nil.
func New(spec *v1alpha1.Prometheus, secret map[string][]byte) (*Source, error) {
	if spec == nil {
		return nil, errors.New("no Prometheus is configured")
	}
	s := &Source{matchLabels: maps.Clone(spec.MatchLabels), scrape: defaultScrapeInterval, pasts: map[pastKey]*past{}}
	if spec.ScrapeInterval != nil {
		s.scrape = spec.ScrapeInterval.Duration
	}
	if s.scrape <= 0 {
		return nil, fmt.Errorf("scrapeInterval must be positive, not %s", s.scrape)
	}
	err := checkMatchLabels(s.matchLabels)
	if err != nil {
		return nil, err
	}
	if s.server, err = newServer(spec, secret); err != nil {
		return nil, err
	}
	return s, nil
}

// Close closes idle connections.
func (s *Source) Close() { s.server.close() }

// Read returns the usage of the workloads in some namespaces. The long history is kept
// between calls, so one that runs out of time leaves less to do for the next.
func (s *Source) Read(ctx context.Context, q Query) (Result, error) {
	if q.History <= 0 || q.Recent <= 0 {
		return Result{}, fmt.Errorf("history and sustainedFor must be positive, not %s and %s", q.History, q.Recent)
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	timeout := timeoutFor(q.Recent)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	hurry := time.Now().Add(timeout / 2)
	q.Now = q.Now.Truncate(time.Second)
	s.forget(q.Now)

	scopes, partial, err := s.scopes(ctx, q)
	if err != nil {
		return Result{}, err
	}
	recent, err := s.readRecent(ctx, q, scopes)
	if err != nil {
		return Result{}, err
	}
	result := Result{Readings: rebalance.Readings{}, Partial: partial}
	if err := s.addBreaches(ctx, q, result.Readings); err != nil {
		return Result{}, err
	}
	recent.addTo(result.Readings)
	pasts, err := s.readPasts(ctx, q, scopes, hurry)
	if err != nil {
		return Result{}, err
	}
	recent.raise(pasts)
	for _, p := range pasts {
		p.addTo(result.Readings, q)
	}
	return result, nil
}

// Used returns the present use by all of the member's containers. No series is ErrIncomplete, and not zero.
func (s *Source) Used(ctx context.Context, now time.Time) (used rebalance.Amounts, err error) {
	window := rateScrapes * s.scrape
	ctx, cancel := context.WithTimeout(ctx, timeoutFor(window))
	defer cancel()
	for _, r := range rebalance.Resources {
		var total model.Vector
		if total, err = s.server.instant(ctx, scope{matchLabels: s.matchLabels}.total(r, window), now); err != nil {
			return rebalance.Amounts{}, err
		}
		if len(total) == 0 {
			return rebalance.Amounts{}, noSeries(r)
		}
		used[r] = amount(r, float64(total[0].Value))
	}
	return used, nil
}

// timeoutFor keeps an answer from being much older than the window that it describes.
func timeoutFor(window time.Duration) time.Duration {
	return min(max(window/2, shortestTimeout), longestTimeout)
}

func noSeries(r rebalance.Resource) error {
	return fmt.Errorf("%w: Prometheus has no recent samples of %s that match", ErrIncomplete, usageMetric(r))
}
