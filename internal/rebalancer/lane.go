package rebalancer

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/rebalance"
	"github.com/atoll-fleet/atoll/internal/rebalancer/seen"
	"github.com/atoll-fleet/atoll/internal/work"
)

const (
	// Usage is read four times within the shortest sustainedFor, within these bounds.
	shortestInterval, longestInterval = 2 * time.Second, time.Minute
	// actingPause is how often a change that is under way is looked after.
	actingPause = 300 * time.Millisecond
	turnTimeout = time.Minute
)

// lane rebalances one member. Prometheus is read beside it, so that a slow one holds up no step that has begun.
type lane struct {
	*Rebalancer
	name    string
	stop    context.CancelFunc
	doubted chan struct{}
	outcome atomic.Pointer[outcome]

	session *members.Session
	mirror  *seen.Mirror
	// current is since when the mirror has been. A step has no deadline before.
	current time.Time

	reader  reader
	reading bool
	read    chan *evidence
	due     time.Time
}

// outcome is what a lane has last found.
type outcome struct {
	rebalance.Report
	// policies has what was read for each, and is nil if nothing could be.
	policies map[types.UID]reading
}

func newLane(r *Rebalancer, name string) *lane {
	return &lane{Rebalancer: r, name: name, doubted: make(chan struct{}, 1), read: make(chan *evidence, 1)}
}

// doubt has the usage read again soon.
func (l *lane) doubt() {
	select {
	case l.doubted <- struct{}{}:
	default:
	}
}

func (l *lane) run(ctx context.Context) {
	defer l.reader.close()
	defer l.follow(nil)
	var fresh *evidence
	for failures := 0; ; {
		pause, err := l.turn(ctx, fresh)
		if fresh = nil; err == nil {
			failures = 0
		} else {
			work.LogRetry(ctx, err, failures, "queue", "rebalancer", "key", l.name)
			failures, pause = failures+1, max(pause, min(actingPause<<min(failures, 8), longestInterval))
		}
		select {
		case <-ctx.Done():
			return
		case fresh = <-l.read:
			l.reading = false
		case <-l.doubted:
			if soon := time.Now().Add(actingPause); soon.Before(l.due) {
				l.due = soon
			}
		case <-time.After(pause):
		}
	}
}

func (l *lane) follow(session *members.Session) {
	if session == l.session {
		return
	}
	if l.mirror != nil {
		l.mirror.Stop()
	}
	if l.session, l.mirror, l.current = session, nil, (time.Time{}); session != nil {
		l.mirror = seen.NewMirror(session)
	}
}

// turn looks after the plans. Whatever rests on usage is decided only on fresh evidence, which may be nil.
func (l *lane) turn(ctx context.Context, fresh *evidence) (pause time.Duration, _ error) {
	state, now := l.Fleet.State(l.name), time.Now()
	if l.Hub.Paused() {
		return shortestInterval, l.abandonBegun(ctx, now)
	}
	if state == nil || !state.Judged {
		return longestInterval, nil
	}
	if l.follow(state.Session); !state.Healthy {
		l.publish(&outcome{Report: rebalance.Report{Problem: rebalance.Reason{Code: v1alpha1.ReasonClusterSilent, Message: "the member is unhealthy"}}})
		return longestInterval, nil
	}
	if err := l.mirror.Err(); err != nil {
		if l.current = (time.Time{}); !errors.Is(err, members.ErrNotSynced) {
			l.publish(&outcome{Report: rebalance.Report{Problem: rebalance.Reason{Code: v1alpha1.ReasonClusterSilent, Message: err.Error()}}})
		}
		return actingPause, nil
	}
	l.current = cmp.Or(l.current, now)

	v := l.look(state, fresh, now)
	if !l.reading && !now.Before(l.due) {
		l.reading, l.due = true, now.Add(v.interval())
		queries := v.queries()
		l.running.Go(func() { l.read <- l.reader.read(ctx, l.Hub, state.Registration.Spec.Prometheus, queries) })
	}

	bounded, cancel := context.WithTimeout(ctx, turnTimeout)
	defer cancel()
	busy, err := v.advance(bounded)
	if fresh != nil {
		err = errors.Join(err, v.propose(bounded))
	}
	switch {
	case busy:
		return actingPause, err
	case l.reading:
		return longestInterval, err
	}
	return time.Until(l.due), err
}

// abandonBegun ends the plans that a recovery finds under way. They may have ended long ago, and would issue their orders again.
func (l *lane) abandonBegun(ctx context.Context, now time.Time) (err error) {
	for _, plan := range l.plansIn(l.name) {
		if plan.Status.Phase.Begun() {
			c := l.courseOf(plan, now)
			c.end(v1alpha1.RebalanceAbandoned, "the hub is recovering, so it is not known how far the plan had come")
			err = errors.Join(err, c.save(ctx))
		}
	}
	return err
}

func (l *lane) publish(o *outcome) {
	l.outcome.Store(o)
	l.reviewPolicies()
}
