// Package podstore holds the pods of all members as one collection, with
// versions of its own that can be listed and watched like an API server's.
package podstore

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// historySize is how many changes a watch may be behind.
const historySize = 1 << 14

// Store is the merged pods. A pod goes only when its member says so, and never because the member is silent.
type Store struct {
	hides func(*Pod) bool

	mu         sync.RWMutex
	namespaces map[string]map[string]*Pod
	// Each change has the next version after first, and its place in a ring.
	first, version uint64
	history        []change
	// news is closed at the next change.
	news chan struct{}
}

// change has nil for a pod that is not there.
type change struct{ before, after *Pod }

// New returns an empty store, whose versions are above those of any store that
// began earlier. hides says which pods to treat as absent.
func New(now time.Time, hides func(*Pod) bool) *Store {
	first := uint64(now.UnixMicro())
	return &Store{hides: hides, namespaces: map[string]map[string]*Pod{}, first: first, version: first, news: make(chan struct{})}
}

// Set adds or updates a pod.
func (s *Store) Set(pod Pod) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.set(pod)
}

// Remove deletes a pod.
func (s *Store) Remove(name types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(name)
}

// Replace makes these a member's only pods.
func (s *Store) Replace(cluster string, pods []Pod) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := make(sets.Set[types.NamespacedName], len(pods))
	for _, pod := range pods {
		kept.Insert(pod.NamespacedName)
		s.set(pod)
	}
	for _, namespace := range s.namespaces {
		for _, pod := range namespace {
			if pod.Cluster == cluster && !kept.Has(pod.NamespacedName) {
				s.remove(pod.NamespacedName)
			}
		}
	}
}

// Review asks again which pods are hidden, in one namespace or with "" in all.
func (s *Store) Review(namespace string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.each(namespace, func(pod *Pod) {
		if s.hides(pod) != pod.hidden {
			s.set(*pod)
		}
	})
}

func (s *Store) each(namespace string, visit func(*Pod)) {
	for name, pods := range s.namespaces {
		if namespace == "" || namespace == name {
			for _, pod := range pods {
				visit(pod)
			}
		}
	}
}

func (s *Store) set(pod Pod) {
	pod.hidden = s.hides(&pod)
	before := s.namespaces[pod.Namespace][pod.Name]
	switch {
	case before == nil:
	case before.uid != pod.uid:
		s.remove(pod.NamespacedName)
		before = nil
	case before.hidden == pod.hidden && bytes.Equal(before.data, pod.data):
		return
	}
	if s.namespaces[pod.Namespace] == nil {
		s.namespaces[pod.Namespace] = map[string]*Pod{}
	}
	pod.version = s.version + 1
	s.namespaces[pod.Namespace][pod.Name] = &pod
	s.record(change{before, &pod})
}

func (s *Store) remove(name types.NamespacedName) {
	pods := s.namespaces[name.Namespace]
	if before := pods[name.Name]; before != nil {
		if delete(pods, name.Name); len(pods) == 0 {
			delete(s.namespaces, name.Namespace)
		}
		s.record(change{before: before})
	}
}

func (s *Store) record(c change) {
	if s.version++; len(s.history) < historySize {
		s.history = append(s.history, c)
	} else {
		s.history[s.slot(s.version)] = c
	}
	close(s.news)
	s.news = make(chan struct{})
}

func (s *Store) slot(version uint64) uint64 { return (version - s.first - 1) % historySize }

// Select returns the pods that a query selects, in order, and the version that they are of.
func (s *Store) Select(q Query) (pods []*Pod, version uint64) {
	s.mu.RLock()
	s.each(q.Namespace, func(pod *Pod) {
		if q.selects(pod) {
			pods = append(pods, pod)
		}
	})
	version = s.version
	s.mu.RUnlock()
	slices.SortFunc(pods, func(a, b *Pod) int { return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name)) })
	return pods, version
}

// List returns the same as an API server's list.
func (s *Store) List(q Query) *corev1.PodList {
	pods, version := s.Select(q)
	list := &corev1.PodList{Items: make([]corev1.Pod, len(pods))}
	list.ResourceVersion = strconv.FormatUint(version, 10)
	for i, pod := range pods {
		pod.expand(&list.Items[i], pod.version)
	}
	return list
}

// Get returns a pod, or nil.
func (s *Store) Get(name types.NamespacedName) *corev1.Pod {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if pod := s.namespaces[name.Namespace][name.Name]; (Query{}).selects(pod) {
		return pod.expand(&corev1.Pod{}, pod.version)
	}
	return nil
}
