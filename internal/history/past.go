package history

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/internal/rebalance"
)

const (
	// refreshes is how often a history is read in its own length: a week's, every hour.
	refreshes = 168
	// mostHalvings bounds the queries spent on a namespace that is too much for the server.
	mostHalvings = 4
)

type pastKey struct {
	history   time.Duration
	namespace string
	byPod     bool
}

// A past is the long history of one namespace. Pods are attributed only when
// it is used, since policies that select different workloads share it.
type past struct {
	grid      grid
	figures   [len(rebalance.Resources)]map[subject]figures
	oomKilled sets.Set[subject]
	// peaksSince are those that recent windows have shown.
	peaksSince [len(rebalance.Resources)]map[subject]float64
}

// figures sum up a series over a grid.
type figures struct {
	// samples counts the steps that have one.
	samples        float64
	p95, p99, peak float64
}

// due is set once a past should be read again.
func (p *past) due(now time.Time) bool { return now.Sub(p.grid.end) >= p.grid.length()/refreshes }

// forget drops what is too old to use, and so also what is no longer asked for.
func (s *Source) forget(now time.Time) {
	maps.DeleteFunc(s.pasts, func(_ pastKey, p *past) bool {
		age := now.Sub(p.grid.end)
		return age < 0 || age >= 2*p.grid.length()/refreshes
	})
}

// readPasts returns the past of each namespace. After the time to hurry, it leaves those
// that are merely due to a later call, so that many coming due at once do not fail this one.
func (s *Source) readPasts(ctx context.Context, q Query, scopes []scope, hurry time.Time) (map[string]*past, error) {
	pasts := map[string]*past{}
	for _, sc := range scopes {
		for _, namespace := range sc.namespaces {
			key := pastKey{q.History, namespace, sc.byPod}
			if p := s.pasts[key]; p == nil || p.due(q.Now) && time.Now().Before(hurry) {
				p = newPast(newGrid(q.Now, q.History, s.scrape, historySteps))
				if err := s.addPast(ctx, sc.within(namespace), p.grid, p, mostHalvings); err != nil {
					return nil, err
				}
				s.pasts[key] = p
			}
			pasts[namespace] = s.pasts[key]
		}
	}
	return pasts, nil
}

func newPast(g grid) *past {
	p := &past{grid: g, oomKilled: sets.New[subject]()}
	for _, r := range rebalance.Resources {
		p.figures[r], p.peaksSince[r] = map[subject]figures{}, map[subject]float64{}
	}
	return p
}

// addPast asks for half of the time at once if all is too much for the server.
// The greater of the halves' percentiles is never below that of the whole.
func (s *Source) addPast(ctx context.Context, sc scope, g grid, p *past, halvings int) error {
	var (
		answers  [len(rebalance.Resources)]struct{ samples, p95, p99, peak, last model.Vector }
		oomKills model.Vector
	)
	ask := s.server.batch(ctx)
	for _, r := range rebalance.Resources {
		busiest := sc.fold("max", sc.usage(r, g.window), g.window)
		a, samples := &answers[r], g.samples(busiest)
		ask.instant(&a.samples, "count_over_time("+samples+")", g.end)
		ask.instant(&a.p95, "quantile_over_time(0.95, "+samples+")", g.end)
		ask.instant(&a.peak, "max_over_time("+samples+")", g.end)
		// A subquery's steps are multiples of their length, so the last falls short of the end.
		ask.instant(&a.last, busiest, g.end)
		if sc.byPod {
			ask.instant(&a.p99, "quantile_over_time(0.99, "+samples+")", g.end)
		}
	}
	ask.instant(&oomKills, sc.oomKills(g.length()), g.end)
	err := ask.Wait()
	if errors.Is(err, errTooMuch) && halvings > 0 && g.steps > 1 {
		earlier, later := g.halves()
		if err := s.addPast(ctx, sc, earlier, p, halvings-1); err != nil {
			return err
		}
		return s.addPast(ctx, sc, later, p, halvings-1)
	} else if err != nil {
		return err
	}

	for r, a := range answers {
		merge(p.figures[r], a.samples, func(f *figures, v float64) { f.samples += v })
		merge(p.figures[r], a.p95, func(f *figures, v float64) { f.p95 = max(f.p95, v) })
		merge(p.figures[r], a.p99, func(f *figures, v float64) { f.p99 = max(f.p99, v) })
		merge(p.figures[r], append(a.peak, a.last...), func(f *figures, v float64) { f.peak = max(f.peak, v) })
	}
	for _, sample := range oomKills {
		p.oomKilled.Insert(subjectOf(sample.Metric))
	}
	return nil
}

func merge(all map[subject]figures, answer model.Vector, add func(*figures, float64)) {
	for _, sample := range answer {
		s := subjectOf(sample.Metric)
		f := all[s]
		add(&f, float64(sample.Value))
		all[s] = f
	}
}

func (p *past) addTo(readings rebalance.Readings, q Query) {
	for _, r := range rebalance.Resources {
		replicas := map[subject][]figures{}
		for s, f := range p.figures[r] {
			if s, ok := q.attribute(s); ok {
				replicas[s] = append(replicas[s], f)
			}
		}
		for s, peak := range p.peaksSince[r] {
			replicas[s] = append(replicas[s], figures{peak: peak})
		}
		for s, each := range replicas {
			f := busiestOf(each)
			update(readings, s, func(u *rebalance.ContainerUsage) {
				series := &u.Series[r]
				series.Coverage = min(f.samples/float64(p.grid.steps), 1)
				series.P95, series.Peak = amount(r, f.p95), amount(r, f.peak)
			})
		}
	}
	for s := range p.oomKilled {
		if s, ok := q.attribute(s); ok {
			usageOf(readings, s.WorkloadReference).OOMKilled = true
		}
	}
}

// busiestOf bounds the figures of the busiest replica by those of each. Replicas may be
// busy in turn, so the greatest P95 would be too low. Five of them, each above a level
// for 1% of the time, are together above it for 5% at most. For more, the peak stands in.
func busiestOf(replicas []figures) (busiest figures) {
	var samples float64
	for _, f := range replicas {
		samples += f.samples
		busiest = figures{max(busiest.samples, f.samples), max(busiest.p95, f.p95), max(busiest.p99, f.p99), max(busiest.peak, f.peak)}
	}
	switch {
	case samples > 5*busiest.samples:
		busiest.p95 = busiest.peak
	case samples > busiest.samples:
		busiest.p95 = busiest.p99
	}
	return busiest
}
