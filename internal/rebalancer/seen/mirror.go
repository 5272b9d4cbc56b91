// Package seen mirrors what the rebalancer must know of a member's workloads, whoever
// placed them: Deployments, StatefulSets, their autoscalers and their pods.
package seen

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/members"
)

// Mirror follows one member until it is stopped or the session ends.
type Mirror struct {
	deployments  shelf[*appsv1.Deployment, *Object]
	statefulSets shelf[*appsv1.StatefulSet, *Object]
	autoscalers  shelf[*autoscalingv2.HorizontalPodAutoscaler, *autoscaler]
	pods         shelf[*corev1.Pod, *Pod]
	watches      []*members.Watch
}

// NewMirror starts the watches.
func NewMirror(s *members.Session) *Mirror {
	m, all := &Mirror{}, metav1.NamespaceAll
	m.deployments.trim, m.statefulSets.trim, m.autoscalers.trim, m.pods.trim = TrimDeployment, TrimStatefulSet, trimAutoscaler, trimPod
	m.watches = []*members.Watch{
		members.Follow(s, "deployments", s.Apps.Deployments(all), &m.deployments),
		members.Follow(s, "statefulsets", s.Apps.StatefulSets(all), &m.statefulSets),
		members.Follow(s, "horizontalpodautoscalers", s.Autoscaling.HorizontalPodAutoscalers(all), &m.autoscalers),
		members.Follow(s, "pods", s.Core.Pods(all), &m.pods),
	}
	return m
}

// Err is nil while all that it holds is current.
func (m *Mirror) Err() (err error) {
	for _, w := range m.watches {
		err = errors.Join(err, w.Err())
	}
	return err
}

// Stop ends the watches.
func (m *Mirror) Stop() {
	for _, w := range m.watches {
		w.Stop()
	}
}

// Workloads returns every workload, with its pods and its autoscaler in the member.
func (m *Mirror) Workloads() map[v1alpha1.WorkloadReference]*Workload {
	all := map[v1alpha1.WorkloadReference]*Workload{}
	for _, o := range slices.Concat(m.deployments.list(), m.statefulSets.list()) {
		all[o.WorkloadReference] = &Workload{Object: o}
	}
	for _, p := range m.pods.list() {
		if w := all[p.owner]; w != nil && !p.finished {
			w.Pods = append(w.Pods, p)
		}
	}
	for _, a := range m.autoscalers.list() {
		if w := all[a.target]; w != nil {
			w.Autoscaler = Join(w.Autoscaler, a.Autoscaler)
		}
	}
	for _, w := range all {
		slices.SortFunc(w.Pods, func(a, b *Pod) int { return strings.Compare(a.Name, b.Name) })
	}
	return all
}

type keyed interface{ key() types.NamespacedName }

// shelf holds the trimmed objects of one kind.
type shelf[O runtime.Object, T keyed] struct {
	trim  func(O) T
	mu    sync.Mutex
	items map[types.NamespacedName]T
}

func (s *shelf[O, T]) Trim(object O) T { return s.trim(object) }

func (s *shelf[O, T]) Replace(all []T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.items = make(map[types.NamespacedName]T, len(all))
	for _, item := range all {
		s.items[item.key()] = item
	}
}

func (s *shelf[O, T]) Set(item T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.items[item.key()] = item
}

func (s *shelf[O, T]) Remove(item T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.items, item.key())
}

func (s *shelf[O, T]) list() []T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.items))
}
