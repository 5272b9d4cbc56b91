package main

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/atoll-fleet/atoll/internal/history"
	"github.com/atoll-fleet/atoll/internal/rebalance"
)

const week = 7 * 24 * time.Hour

type sample struct {
	// at is the time since the series' first sample.
	at    time.Duration
	value float64
}

type series []sample

func (s series) peak() (peak float64) {
	for _, sample := range s {
		peak = max(peak, sample.value)
	}
	return peak
}

func (s series) mean() (mean float64) {
	for _, sample := range s {
		mean += sample.value / float64(len(s))
	}
	return mean
}

func (s series) above(request float64) (n int) {
	for _, sample := range s {
		if sample.value > request {
			n++
		}
	}
	return n
}

// interval is the median time between samples, which stands for the scrape interval.
func (s series) interval() time.Duration {
	var gaps []time.Duration
	for i := range len(s) - 1 {
		gaps = append(gaps, s[i+1].at-s[i].at)
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// before returns the samples up to a time, and the rest.
func (s series) before(t time.Duration) (earlier, rest series) {
	i, _ := slices.BinarySearchFunc(s, t, func(s sample, t time.Duration) int { return cmp.Compare(s.at, t) })
	return s[:i], s[i:]
}

// sized returns the request that the rebalancer would leave a donor with this week behind it.
func (s series) sized(r rebalance.Resource) float64 {
	step, window := history.Resolution(week, s.interval())
	var points []float64
	for end := week; end > 0; end -= step {
		seen, _ := s.before(end)
		switch _, seen = seen.before(end - window); {
		case len(seen) == 0:
		case r == rebalance.CPU:
			points = append(points, seen.mean())
		default:
			points = append(points, seen.peak())
		}
	}
	slices.Sort(points)
	// A file's unit is unknown. At this scale, rounding to thousandths or mebibytes does not show.
	unit := s.peak() / (1 << 45)
	return unit * float64(r.Sized(rebalance.Series{P95: int64(quantile(points, 0.95) / unit), Peak: int64(points[len(points)-1] / unit)}))
}

// quantile interpolates between ranks, as Prometheus does.
func quantile(sorted []float64, q float64) float64 {
	rank, fraction := math.Modf(q * float64(len(sorted)-1))
	return sorted[int(rank)]*(1-fraction) + sorted[min(int(rank)+1, len(sorted)-1)]*fraction
}
