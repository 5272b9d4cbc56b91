package history

import (
	"time"

	"github.com/prometheus/common/model"
)

const (
	// rateScrapes is how many scrape intervals a rate spans at least.
	rateScrapes = 5
	// historySteps gives a week steps of five minutes.
	historySteps = 2016
	recentSteps  = 60
)

// A grid is the evenly spaced moments at which a stretch of time is sampled.
type grid struct {
	end   time.Time
	step  time.Duration
	steps int
	// window is how far each sample looks back. It is never shorter than a step, so nothing falls between two.
	window time.Duration
}

// newGrid keeps to whole seconds, which no server rounds.
func newGrid(end time.Time, length, scrape time.Duration, mostSteps int) grid {
	step := max(min(scrape, length), length/time.Duration(mostSteps))
	step = (step + time.Second - 1).Truncate(time.Second)
	return grid{end: end, step: step, steps: int((length + step - 1) / step), window: max(step, rateScrapes*scrape)}
}

// Resolution says how a history is sampled: once a step, as the mean of CPU and the peak of memory over a window.
func Resolution(history, scrapeInterval time.Duration) (step, window time.Duration) {
	g := newGrid(time.Time{}, history, scrapeInterval, historySteps)
	return g.step, g.window
}

func (g grid) length() time.Duration { return time.Duration(g.steps) * g.step }
func (g grid) start() time.Time      { return g.end.Add(-g.length()) }

// points counts the moments of a range query, which has both ends.
func (g grid) points() int { return g.steps + 1 }

// index places a moment of a range query. It rounds up, because a caching frontend moves them all back to multiples of the step.
func (g grid) index(t model.Time) (int, bool) {
	ahead := t.Time().Sub(g.start()) + g.step - 1
	i := int(ahead / g.step)
	return i, ahead >= 0 && i < g.points()
}

func (g grid) halves() (earlier, later grid) {
	earlier, later = g, g
	later.steps = g.steps / 2
	earlier.steps, earlier.end = g.steps-later.steps, later.start()
	return earlier, later
}
