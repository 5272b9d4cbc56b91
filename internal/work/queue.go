// Package work runs reconcilers over queues whose life is shorter than the
// manager's, such as one member's.
package work

import (
	"container/list"
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
)

// Reconciler brings one key up to date. A positive again asks for another call
// after that long. An error is a passing fault, and is retried with backoff.
type Reconciler[K comparable] func(ctx context.Context, key K) (again time.Duration, err error)

// Queue is a work queue and its workers.
type Queue[K comparable] struct {
	workqueue.TypedRateLimitingInterface[K]
	name string
	line *line[K]
}

// NewQueue returns a queue. Its name labels its metrics and logs.
func NewQueue[K comparable](name string) *Queue[K] {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[K](20*time.Millisecond, 15*time.Second)
	order := &line[K]{places: map[K]*list.Element{}}
	delaying := workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[K]{
		Name: name, Clock: drowsy{}, Queue: workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[K]{Name: name, Clock: drowsy{}, Queue: order}),
	})
	return &Queue[K]{workqueue.NewTypedRateLimitingQueueWithConfig(backoff, workqueue.TypedRateLimitingQueueConfig[K]{DelayingQueue: delaying}), name, order}
}

// drowsy is a clock whose tickers are twenty times slower. An idle queue would wake twice
// a second to refresh its metrics, and each member has a queue. Delays use timers, not tickers.
type drowsy struct{ clock.RealClock }

func (c drowsy) NewTicker(period time.Duration) clock.Ticker {
	return c.RealClock.NewTicker(20 * period)
}

// Hurry adds a key ahead of those that were merely added, so that news need not wait for a review of everything.
func (q *Queue[K]) Hurry(key K) {
	q.line.hurried.Store(key, true)
	q.Add(key)
}

// Run reconciles keys until ctx ends, and returns once its workers have.
func (q *Queue[K]) Run(ctx context.Context, workers int, reconcile Reconciler[K]) {
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for q.next(ctx, reconcile) {
			}
		})
	}
	<-ctx.Done()
	q.ShutDown()
	running.Wait()
	// The depth metric outlives the queue, and the next of this name would start from what is left.
	for key, empty := q.Get(); !empty; key, empty = q.Get() {
		q.Done(key)
	}
}

func (q *Queue[K]) next(ctx context.Context, reconcile Reconciler[K]) bool {
	key, shutDown := q.Get()
	if shutDown {
		return false
	}
	defer q.Done(key)
	if ctx.Err() != nil {
		return false
	}
	again, err := reconcile(ctx, key)
	if err != nil {
		LogRetry(ctx, err, q.NumRequeues(key), "queue", q.name, "key", key)
		q.AddRateLimited(key)
		return true
	}
	q.Forget(key)
	if again > 0 {
		q.AddAfter(key, again)
	}
	return true
}

// LogRetry logs a fault that will be retried. Losing a race is no news the
// first few times, and nor is being cut short by a shutdown.
func LogRetry(ctx context.Context, err error, retries int, keysAndValues ...any) {
	const patience = 8 // These take seconds, and the cache of a busy hub may lag as long.
	log := logr.FromContextOrDiscard(ctx)
	raced := apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err)
	if ctx.Err() != nil || raced && retries < patience {
		log.V(1).Info("Retrying", append(keysAndValues, "err", err)...)
		return
	}
	log.Error(err, "Retrying", keysAndValues...)
}
