package members

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
)

// Sink takes a member's objects of type O, each trimmed to a T as soon as it is read.
type Sink[O runtime.Object, T any] interface {
	Trim(O) T
	Replace([]T)
	Set(T)
	Remove(T)
}

// Watch is a watch on all of a member's objects of one kind.
type Watch struct {
	*mirrorState
	cancel context.CancelFunc
	done   chan struct{}
}

// Follow feeds a sink from one of the session's clients, until the watch is stopped or the session ends.
func Follow[L, O runtime.Object, T any](s *Session, resource string, from source[L], sink Sink[O, T]) *Watch {
	ctx, cancel := context.WithCancel(s.ctx)
	w := &Watch{mirrorState: newMirrorState(resource, func() {}), cancel: cancel, done: make(chan struct{})}
	m := &mirror[L, O, T]{
		mirrorState: w.mirrorState,
		source:      from,
		trim:        sink.Trim,
		replace:     func(all []T, _ string) { sink.Replace(all) },
		set:         func(item T, _ string) { sink.Set(item) },
		remove:      func(item T, _ string) { sink.Remove(item) },
	}
	go func() {
		defer close(w.done)
		m.run(ctx)
	}()
	return w
}

// Stop returns once the sink will be given nothing more.
func (w *Watch) Stop() {
	w.cancel()
	<-w.done
}
