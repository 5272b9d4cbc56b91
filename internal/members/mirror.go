package members

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"
)

const (
	pageSize       = 500
	pageTimeout    = 30 * time.Second
	watchLifetime  = 5 * time.Minute
	mirrorRetry    = time.Second
	mirrorRetryMax = 15 * time.Second
)

// source is the part of a client that a mirror reads.
type source[L runtime.Object] interface {
	List(ctx context.Context, options metav1.ListOptions) (L, error)
	Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
}

// mirror lists and watches objects of type O, and passes them on trimmed to T.
//
// It stands in for an informer, which keeps quiet about a server that is dead
// or hung, holds a whole list before trimming it, and backs off for a minute.
type mirror[L, O runtime.Object, T any] struct {
	source   source[L]
	selector metav1.ListOptions
	trim     func(O) T

	replace func(items []T, version string)
	set     func(item T, version string)
	remove  func(item T, version string)

	*mirrorState
}

// mirrorState is whether a mirror is current.
type mirrorState struct {
	name string
	// changed is called when a watch ends, and when the mirror falls behind or catches up.
	changed func()
	// tried is closed once the first attempt has succeeded or failed.
	tried chan struct{}

	mu  sync.Mutex
	err error
}

// ErrNotSynced means that a member's objects have not been listed yet.
var ErrNotSynced = errors.New("not listed yet")

func newMirrorState(name string, changed func()) *mirrorState {
	return &mirrorState{name: name, changed: changed, tried: make(chan struct{}), err: ErrNotSynced}
}

// Err is nil while the mirror has a full list and an open watch.
func (s *mirrorState) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return fmt.Errorf("watching %s: %w", s.name, s.err)
	}
	return nil
}

func (s *mirrorState) report(err error) {
	s.mu.Lock()
	first, flipped := errors.Is(s.err, ErrNotSynced), (s.err == nil) != (err == nil)
	s.err = err
	s.mu.Unlock()
	if first {
		close(s.tried)
	}
	if first || flipped {
		s.changed()
	}
}

func (m *mirror[L, O, T]) run(ctx context.Context) {
	var version string
	for retry := mirrorRetry; ctx.Err() == nil; {
		var err error
		if version == "" {
			version, err = m.list(ctx)
		}
		if err == nil {
			version, err = m.watch(ctx, version)
		}
		switch {
		case err == nil:
			retry = mirrorRetry
			m.changed()
		case apierrors.IsResourceExpired(err) || apierrors.IsGone(err):
			version = ""
			sleep(ctx, mirrorRetry)
		default:
			if apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge) {
				version = ""
			}
			m.report(err)
			sleep(ctx, retry)
			retry = min(2*retry, mirrorRetryMax)
		}
	}
}

func (m *mirror[L, O, T]) list(ctx context.Context) (version string, err error) {
	var items []T
	options := m.selector
	options.Limit = pageSize
	for {
		pageCtx, cancel := context.WithTimeout(ctx, pageTimeout)
		page, err := m.source.List(pageCtx, options)
		cancel()
		if err != nil {
			return "", err
		}
		if err := meta.EachListItem(page, func(item runtime.Object) error {
			if object, ok := item.(O); ok {
				items = append(items, m.trim(object))
			}
			return nil
		}); err != nil {
			return "", err
		}
		position, err := meta.ListAccessor(page)
		if err != nil {
			return "", err
		}
		if options.Continue = position.GetContinue(); options.Continue == "" {
			m.replace(items, position.GetResourceVersion())
			return position.GetResourceVersion(), nil
		}
	}
}

// watch follows one watch to its end, and returns the version to resume from.
func (m *mirror[L, O, T]) watch(ctx context.Context, version string) (string, error) {
	options := m.selector
	options.ResourceVersion, options.AllowWatchBookmarks = version, true
	options.TimeoutSeconds = ptr.To(int64(watchLifetime / time.Second))

	ctx, cancel := context.WithTimeout(ctx, watchLifetime+probeTimeout)
	defer cancel()
	unanswered := time.AfterFunc(probeTimeout, cancel)
	events, err := m.source.Watch(ctx, options)
	if !unanswered.Stop() {
		err = errWatchUnanswered
	}
	if err != nil {
		return version, err
	}
	defer events.Stop()
	m.report(nil)

	opened := time.Now()
	for event := range events.ResultChan() {
		object, ok := event.Object.(O)
		if event.Type == watch.Error || !ok {
			return version, apierrors.FromObject(event.Object)
		}
		accessor, err := meta.Accessor(object)
		if err != nil {
			return version, err
		}
		version = accessor.GetResourceVersion()
		switch event.Type {
		case watch.Added, watch.Modified:
			m.set(m.trim(object), version)
		case watch.Deleted:
			m.remove(m.trim(object), version)
		}
	}
	if time.Since(opened) < mirrorRetry {
		return version, errors.New("the watch closed as soon as it opened")
	}
	return version, nil
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
