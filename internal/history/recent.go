package history

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/prometheus/common/model"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

// namespacesPerQuery keeps a query's text within VictoriaMetrics' 16 KiB, with the longest names.
const namespacesPerQuery = 32

// A moment sums up the replicas of a container at one point of a grid.
type moment struct {
	sum, most float64
	replicas  int
}

// tracks has the moments of each workload's containers.
type tracks map[subject][]moment

func (q Query) tracks(g grid, matrix model.Matrix) tracks {
	all := tracks{}
	for _, stream := range matrix {
		s, ok := q.attribute(subjectOf(stream.Metric))
		if !ok {
			continue
		}
		if all[s] == nil {
			all[s] = make([]moment, g.points())
		}
		for _, point := range stream.Values {
			if i, ok := g.index(point.Timestamp); ok {
				m, value := all[s][i], float64(point.Value)
				all[s][i] = moment{m.sum + value, max(m.most, value), m.replicas + 1}
			}
		}
	}
	return all
}

// sortedMeans returns nil if there is a gap.
func sortedMeans(track []moment) []float64 {
	var means []float64
	for _, m := range track {
		if m.replicas == 0 {
			return nil
		}
		means = append(means, m.sum/float64(m.replicas))
	}
	slices.Sort(means)
	return means
}

// recent is what the recent window shows.
type recent struct {
	mean, busiest [len(rebalance.Resources)]tracks
	throttled     tracks
	oomKilled     []v1alpha1.WorkloadReference
	// found says whether there was any series, if only of a pod that is gone.
	found [len(rebalance.Resources)]bool
}

func (s *Source) recentGrid(q Query) grid { return newGrid(q.Now, q.Recent, s.scrape, recentSteps) }

func (s *Source) readRecent(ctx context.Context, q Query, scopes []scope) (*recent, error) {
	all := &recent{throttled: tracks{}}
	for _, r := range rebalance.Resources {
		all.mean[r], all.busiest[r] = tracks{}, tracks{}
	}
	for _, sc := range scopes {
		for namespaces := range slices.Chunk(sc.namespaces, namespacesPerQuery) {
			if err := s.addRecent(ctx, q, sc.within(namespaces...), all); err != nil {
				return nil, err
			}
		}
	}
	for _, r := range rebalance.Resources {
		if len(q.Pods) > 0 && !all.found[r] {
			return nil, noSeries(r)
		}
	}
	return all, nil
}

// addRecent asks for half of the namespaces at a time if all are too much for the server.
func (s *Source) addRecent(ctx context.Context, q Query, sc scope, all *recent) error {
	var (
		mean, busiest [len(rebalance.Resources)]model.Matrix
		throttled     model.Matrix
		oomKills      model.Vector
	)
	g, ask := s.recentGrid(q), s.server.batch(ctx)
	for _, r := range rebalance.Resources {
		ask.during(&mean[r], sc.fold("avg", sc.usage(r, g.window), g.window), g)
		if !sc.byPod {
			ask.during(&busiest[r], sc.fold("max", sc.usage(r, g.window), g.window), g)
		}
	}
	ask.during(&throttled, sc.fold("avg", sc.throttled(g.window), g.window), g)
	ask.instant(&oomKills, sc.oomKills(g.length()+max(g.window, lookback)), g.end)
	err := ask.Wait()
	if half := len(sc.namespaces) / 2; errors.Is(err, errTooMuch) && half > 0 {
		if err := s.addRecent(ctx, q, sc.within(sc.namespaces[:half]...), all); err != nil {
			return err
		}
		return s.addRecent(ctx, q, sc.within(sc.namespaces[half:]...), all)
	} else if err != nil {
		return err
	}

	if sc.byPod {
		busiest = mean
	}
	for _, r := range rebalance.Resources {
		all.found[r] = all.found[r] || len(mean[r]) > 0
		maps.Copy(all.mean[r], q.tracks(g, mean[r]))
		maps.Copy(all.busiest[r], q.tracks(g, busiest[r]))
	}
	maps.Copy(all.throttled, q.tracks(g, throttled))
	for _, sample := range oomKills {
		if killed, ok := q.attribute(subjectOf(sample.Metric)); ok {
			all.oomKilled = append(all.oomKilled, killed.WorkloadReference)
		}
	}
	return nil
}

func (w *recent) addTo(readings rebalance.Readings) {
	for _, r := range rebalance.Resources {
		for s, track := range w.mean[r] {
			means, busiest := sortedMeans(track), w.busiest[r][s]
			if means == nil || busiest == nil {
				continue
			}
			update(readings, s, func(u *rebalance.ContainerUsage) {
				series := &u.Series[r]
				series.Recent = true
				series.Lowest = amount(r, means[0])
				series.Median = amount(r, (means[(len(means)-1)/2]+means[len(means)/2])/2)
				series.Latest = amount(r, busiest[len(busiest)-1].most)
			})
		}
	}
	for s, track := range w.throttled {
		if shares := sortedMeans(track); shares != nil {
			update(readings, s, func(u *rebalance.ContainerUsage) { u.Throttled = min(shares[0], 1) })
		}
	}
}

// raise notes in each namespace's past what has happened since that was read.
func (w *recent) raise(pasts map[string]*past) {
	for _, r := range rebalance.Resources {
		for s, track := range w.busiest[r] {
			if p := pasts[s.Namespace]; p != nil {
				for _, m := range track {
					p.peaksSince[r][s] = max(p.peaksSince[r][s], m.most)
				}
			}
		}
	}
	for _, workload := range w.oomKilled {
		if p := pasts[workload.Namespace]; p != nil {
			p.oomKilled.Insert(subject{WorkloadReference: workload})
		}
	}
}
