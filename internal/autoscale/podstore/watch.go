package podstore

import (
	"context"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// bookmarkPeriod keeps a watch that selects little from falling out of the history.
const bookmarkPeriod = 10 * time.Second

// Start says where a watch begins.
type Start struct {
	// After is the last version that the caller knows, or 0 for the present one.
	After uint64
	// Initial has it begin with the pods that are there now, whatever After says.
	Initial bool
	// Bookmarks has it mark the end of those, and its progress.
	Bookmarks bool
}

// Watch follows the pods that a query selects, until it is stopped or ctx ends.
// A version that is too old, or another store's, gives the event 410.
func (s *Store) Watch(ctx context.Context, q Query, start Start) watch.Interface {
	var initial []*Pod
	if start.Initial {
		initial, start.After = s.Select(q)
	} else if start.After == 0 {
		s.mu.RLock()
		start.After = s.version
		s.mu.RUnlock()
	}
	events := make(chan watch.Event, 64)
	w := &watcher{ProxyWatcher: watch.NewProxyWatcher(events), store: s, query: q, events: events, cancelled: ctx.Done(), at: start.After}
	go func() {
		defer close(events)
		for _, pod := range initial {
			if !w.send(watch.Added, pod, pod.version) {
				return
			}
		}
		if !start.Initial || !start.Bookmarks || w.mark(map[string]string{metav1.InitialEventsAnnotationKey: "true"}) {
			w.follow(start.Bookmarks)
		}
	}()
	return w
}

// since returns the changes after a version, and a channel that is closed when there are more.
func (s *Store) since(version uint64) ([]change, <-chan struct{}, *apierrors.StatusError) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if oldest := s.version - uint64(len(s.history)); version < oldest || version > s.version {
		return nil, nil, apierrors.NewResourceExpired(fmt.Sprintf("version %d is not among those that are kept, %d to %d: list again", version, oldest, s.version))
	}
	changes := make([]change, 0, s.version-version)
	for v := version + 1; v <= s.version; v++ {
		changes = append(changes, s.history[s.slot(v)])
	}
	return changes, s.news, nil
}

// watcher reads the history at its caller's pace, so that a slow one holds up nobody.
// Its methods report whether the caller is still there.
type watcher struct {
	*watch.ProxyWatcher
	store     *Store
	query     Query
	events    chan<- watch.Event
	cancelled <-chan struct{}
	at        uint64
}

func (w *watcher) follow(bookmarks bool) {
	var due <-chan time.Time
	if bookmarks {
		due = time.Tick(bookmarkPeriod)
	}
	for {
		changes, news, expired := w.store.since(w.at)
		if expired != nil {
			w.emit(watch.Event{Type: watch.Error, Object: &expired.ErrStatus})
			return
		}
		for _, c := range changes {
			if w.at++; !w.tell(c) {
				return
			}
		}
		select {
		case <-news:
		case <-due:
			if !w.mark(nil) {
				return
			}
		case <-w.StopChan():
			return
		case <-w.cancelled:
			return
		}
	}
}

func (w *watcher) tell(c change) bool {
	switch was, is := w.query.selects(c.before), w.query.selects(c.after); {
	case was && is:
		return w.send(watch.Modified, c.after, w.at)
	case is:
		return w.send(watch.Added, c.after, w.at)
	case was:
		return w.send(watch.Deleted, c.before, w.at)
	}
	return true
}

func (w *watcher) send(kind watch.EventType, pod *Pod, version uint64) bool {
	return w.emit(watch.Event{Type: kind, Object: pod.expand(&corev1.Pod{}, version)})
}

func (w *watcher) mark(annotations map[string]string) bool {
	position := metav1.ObjectMeta{ResourceVersion: strconv.FormatUint(w.at, 10), Annotations: annotations}
	return w.emit(watch.Event{Type: watch.Bookmark, Object: &corev1.Pod{ObjectMeta: position}})
}

func (w *watcher) emit(event watch.Event) bool {
	select {
	case w.events <- event:
		return true
	case <-w.StopChan():
	case <-w.cancelled:
	}
	return false
}
