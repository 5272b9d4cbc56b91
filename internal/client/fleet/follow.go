package fleet

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// visitInterval gathers a burst of changes into one visit.
	visitInterval = 250 * time.Millisecond
	// idleInterval lets a visitor notice that time passes.
	idleInterval = time.Second
)

// A Visitor is shown each state of the hub, until it is done or fails. During
// an outage, it is shown the cause and the last state that was seen.
type Visitor func(snapshot Snapshot, outage error) (done bool, err error)

// Follow answers a query as the hub changes, and about once a second besides.
// It fails if the hub cannot be watched at first, and outlasts any later outage.
//
// It uses no informers, which report no outage and take up to a minute to
// recover from one.
func Follow(ctx context.Context, hub client.WithWatch, query Query, visit Visitor) error {
	ctx = klog.NewContext(ctx, klog.Logger{}) // The visitor hears of broken watches.
	m := newMirror(hub, query)
	for first := true; ; first = false {
		session, cancel := context.WithCancel(ctx)
		changes, outage := m.open(session)
		done, err := false, outage
		switch {
		case outage == nil:
			done, err = m.follow(session, changes, visit)
		case !first && ctx.Err() == nil:
			done, err = visit(m.snapshot(), outage)
		}
		cancel()
		if done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(idleInterval):
		}
	}
}

// A change is an event in one table. One of type watch.Error ends a watch.
type change struct {
	watch.Event

	table *table
}

// open loads every table, and watches it from there until ctx ends.
func (m *mirror) open(ctx context.Context) (<-chan change, error) {
	if err := m.load(ctx); err != nil {
		return nil, err
	}
	changes := make(chan change)
	for _, t := range m.tables {
		if t.forbidden {
			continue
		}
		w, err := m.hub.Watch(ctx, t.newList(), &client.ListOptions{Namespace: t.namespace, FieldSelector: t.selector, Raw: &metav1.ListOptions{ResourceVersion: t.version}})
		if err != nil {
			return nil, fmt.Errorf("watch the hub: %w", err)
		}
		go forward(ctx, t, w, changes)
	}
	return changes, nil
}

func forward(ctx context.Context, t *table, w watch.Interface, changes chan<- change) {
	defer w.Stop()
	for open := true; open; {
		var event watch.Event
		if event, open = <-w.ResultChan(); !open {
			event.Type = watch.Error
		}
		select {
		case changes <- change{event, t}:
		case <-ctx.Done():
			return
		}
	}
}

// follow applies changes until the visitor has had enough or a watch ends.
func (m *mirror) follow(ctx context.Context, changes <-chan change, visit Visitor) (bool, error) {
	if done, err := visit(m.snapshot(), nil); done || err != nil {
		return done, err
	}
	timer := time.NewTimer(idleInterval)
	defer timer.Stop()
	for changed := false; ; {
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case c := <-changes:
			if c.Type == watch.Error {
				return false, nil
			}
			c.apply()
			if !changed {
				changed = true
				timer.Reset(visitInterval)
			}
		case <-timer.C:
			if done, err := visit(m.snapshot(), nil); done || err != nil {
				return done, err
			}
			changed = false
			timer.Reset(idleInterval)
		}
	}
}

func (c change) apply() {
	switch object, ok := c.Object.(client.Object); {
	case !ok:
	case c.Type == watch.Deleted:
		delete(c.table.objects, sortKey(object))
	default:
		c.table.objects[sortKey(object)] = object
	}
}
