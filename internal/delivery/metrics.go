package delivery

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	// QueuePrefix and a member's name make the name of that member's work queue.
	QueuePrefix = "delivery/"
	// DepthMetric has a series for each member that has a lane, with its name as the only label.
	DepthMetric = "atoll_delivery_queue_depth"
)

// depths exports the length of each lane's queue as it is at the scrape.
type depths struct {
	*Dispatcher
	desc *prometheus.Desc
}

func newDepths(d *Dispatcher) depths {
	return depths{d, prometheus.NewDesc(DepthMetric, "Copies that wait for their turn to be looked at.", []string{"cluster"}, nil)}
}

// Describe implements prometheus.Collector.
func (c depths) Describe(out chan<- *prometheus.Desc) { out <- c.desc }

// Collect implements prometheus.Collector.
func (c depths) Collect(out chan<- prometheus.Metric) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for name, l := range c.lanes {
		out <- prometheus.MustNewConstMetric(c.desc, prometheus.GaugeValue, float64(l.queue.Len()), name)
	}
}

// openSeries starts a member's series at zero, since one that begins at 1 shows no increase.
func (d *Dispatcher) openSeries(cluster string) {
	for _, verb := range []string{"apply", "create", "patch", "delete", "evict"} {
		d.writes.WithLabelValues(cluster, verb, "success")
		d.writes.WithLabelValues(cluster, verb, "error")
	}
	d.repairs.WithLabelValues(cluster)
	d.latency.WithLabelValues(cluster)
}

// closeSeries drops the series of a member that has left. Its workers must have ended, or they would bring them back.
func (d *Dispatcher) closeSeries(cluster string) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.lanes[cluster] == nil {
		d.writes.DeletePartialMatch(prometheus.Labels{"cluster": cluster})
		d.repairs.DeleteLabelValues(cluster)
		d.latency.DeleteLabelValues(cluster)
	}
}

// news is a decision that no job has taken up yet.
type news struct {
	generation int64
	at         time.Time
}

// hurry puts a new decision first in the lanes of its members, and notes its time there.
func (d *Dispatcher) hurry(binding *v1alpha1.ResourceBinding) {
	key, latest := client.ObjectKeyFromObject(binding), news{binding.Generation, time.Now()}
	d.mu.RLock()
	defer d.mu.RUnlock()
	for _, a := range binding.Spec.Clusters {
		if l := d.lanes[a.Name]; l != nil {
			l.notesMu.Lock()
			if _, waits := l.news[key]; !waits {
				l.news[key] = latest
			}
			l.notesMu.Unlock()
			l.queue.Hurry(key)
		}
	}
}

// takeNews returns the time of a decision that the job is the first to see, or zero. notesMu must be held.
func (j *job) takeNews() time.Time {
	n, found := j.news[j.key]
	if !found || j.binding != nil && j.binding.Generation < n.generation {
		return time.Time{}
	}
	delete(j.news, j.key)
	return n.at
}

// stopClock accounts for the write that has delivered a decision, if one was waiting.
func (j *job) stopClock() {
	if !j.notes.decided.IsZero() {
		j.latency.WithLabelValues(j.cluster).Observe(time.Since(j.notes.decided).Seconds())
		j.notes.decided = time.Time{}
	}
}
