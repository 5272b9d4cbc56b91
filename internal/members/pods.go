package members

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PodSink takes a member's pods.
type PodSink[T any] = Sink[*corev1.Pod, T]

// PodWatch is a watch on every pod of a member, in whatever phase.
type PodWatch = Watch

// WatchPods feeds a sink until the watch is stopped or the session ends.
func WatchPods[T any](s *Session, sink PodSink[T]) *PodWatch {
	return Follow(s, "pods", s.Core.Pods(metav1.NamespaceAll), sink)
}

// ResizesPods reports whether the member can change the resources of a pod that runs.
func (s *Session) ResizesPods() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.resizes
}
