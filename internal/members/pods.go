package members

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodSink takes a member's pods, each trimmed to a T as soon as it is read.
type PodSink[T any] interface {
	Trim(*corev1.Pod) T
	Replace([]T)
	Set(T)
	Remove(T)
}

// PodWatch is a watch on every pod of a member, in whatever phase.
type PodWatch struct {
	*mirrorState
	cancel context.CancelFunc
	done   chan struct{}
}

// WatchPods feeds a sink until the watch is stopped or the session ends.
func WatchPods[T any](s *Session, sink PodSink[T]) *PodWatch {
	ctx, cancel := context.WithCancel(s.ctx)
	w := &PodWatch{mirrorState: newMirrorState("pods", func() {}), cancel: cancel, done: make(chan struct{})}
	m := &mirror[*corev1.PodList, *corev1.Pod, T]{
		mirrorState: w.mirrorState,
		source:      s.Core.Pods(metav1.NamespaceAll),
		trim:        sink.Trim,
		replace:     func(all []T, _ string) { sink.Replace(all) },
		set:         func(pod T, _ string) { sink.Set(pod) },
		remove:      func(pod T, _ string) { sink.Remove(pod) },
	}
	go func() {
		defer close(w.done)
		m.run(ctx)
	}()
	return w
}

// Stop returns once the sink will be given nothing more.
func (w *PodWatch) Stop() {
	w.cancel()
	<-w.done
}
