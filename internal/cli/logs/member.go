package logs

import (
	"context"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/atoll-fleet/atoll/internal/cli/pods"
	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

const (
	// watchPeriod is how long a member that hangs can go unasked.
	watchPeriod = 20 * time.Second
	// lastWords is how long the log of a deleted pod stays open.
	lastWords = 5 * time.Second
	// patience is how often a log may break in a row before that is reported. By
	// then an outage of the whole member is known, and is reported just once.
	patience = 3
)

// A member follows the workload's pods in one cluster.
type member struct {
	*following
	name string
	// lost is set during an outage.
	lost atomic.Bool

	// first is set if the next pods to be listed were there when the command began.
	first      bool
	connection *proxied.Member
	pods       map[types.UID]*pod
}

func (m *member) follow(ctx context.Context) {
	outage := trouble{Reader: m.Reader, subject: m.name}
	report := func(err error) {
		m.lost.Store(err != nil)
		outage.report(ctx, err)
	}
	for ok := true; ok; ok = pause(ctx) {
		if err := m.watch(ctx, func() { report(nil) }); err != nil {
			m.connection = nil
			report(err)
		}
	}
}

// watch keeps up with the pods for a while. It calls well once the member has answered in full.
func (m *member) watch(ctx context.Context, well func()) error {
	set, err := m.list(ctx)
	if err != nil {
		return err
	}
	if set == nil {
		well()
		m.replace(ctx, new(pods.Set))
		return nil
	}
	m.replace(ctx, set)
	changes, err := set.Watch(ctx, watchPeriod)
	if err != nil {
		return err
	}
	well()
	for latest, gone := range changes {
		if m.update(ctx, set, latest); gone {
			m.drop(latest.UID)
		}
	}
	return nil
}

func (m *member) list(ctx context.Context) (_ *pods.Set, err error) {
	ctx, cancel := proxied.Within(ctx, m.Workload.Timeout)
	defer cancel()
	if m.connection == nil {
		if m.connection, err = m.Workload.Hub.Connect(ctx, m.name); err != nil {
			return nil, err
		}
	}
	return m.Workload.Find(ctx, m.connection)
}

func (m *member) replace(ctx context.Context, set *pods.Set) {
	gone := sets.KeySet(m.pods)
	for i := range set.Pods {
		m.update(ctx, set, &set.Pods[i])
		gone.Delete(set.Pods[i].UID)
	}
	for uid := range gone {
		m.drop(uid)
	}
	m.first = false
}

func (m *member) update(ctx context.Context, set *pods.Set, latest *corev1.Pod) {
	p, known := m.pods[latest.UID]
	if known {
		p.latest.Store(latest)
		return
	}
	p = &pod{member: m, stream: m.newStream(set, latest, m.first)}
	p.latest.Store(latest)
	ctx, p.stop = context.WithCancel(ctx)
	m.pods[latest.UID] = p
	m.running.Go(func() { p.follow(ctx) })
}

func (m *member) drop(uid types.UID) {
	p := m.pods[uid]
	p.gone.Store(true)
	time.AfterFunc(lastWords, p.stop)
	delete(m.pods, uid)
}

// A pod follows one log, through its container's restarts.
type pod struct {
	member *member
	stream *stream
	latest atomic.Pointer[corev1.Pod]
	// gone keeps it from opening the log again, which may by then be a namesake's.
	gone atomic.Bool
	stop context.CancelFunc
}

func (p *pod) follow(ctx context.Context) {
	var finished container
	failures := 0
	for ok := true; ok && !p.gone.Load(); ok = pause(ctx) {
		c, err := p.member.container(p.latest.Load())
		switch {
		case err != nil:
		case c.waiting != "" || c == finished:
			continue
		default:
			err = p.stream.copy(ctx, c.name, true)
		}
		if err == nil && c.ended {
			finished = c
		}
		if err == nil || p.member.lost.Load() || ctx.Err() != nil {
			failures = 0
		} else if failures++; failures == patience {
			p.member.Remarks.Printf("Cannot follow %s; trying again: %s", p.stream.label, proxied.Cause(err))
		}
	}
}
