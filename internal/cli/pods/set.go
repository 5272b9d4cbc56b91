package pods

import (
	"context"
	"iter"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

// A Set is a workload's pods in one member, at one moment.
type Set struct {
	Member    *proxied.Member
	Namespace string
	// Client is for the pods of that namespace.
	Client corev1client.PodInterface
	Pods   []corev1.Pod

	selection selection
	version   string
}

func list(ctx context.Context, member *proxied.Member, namespace string, selection selection) (*Set, error) {
	core, err := corev1client.NewForConfigAndClient(member.Config, member.Client)
	if err != nil {
		return nil, err
	}
	set := &Set{Member: member, Namespace: namespace, Client: core.Pods(namespace), selection: selection}
	pods, err := set.Client.List(ctx, set.Options())
	if err != nil {
		return nil, err
	}
	set.Pods = slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return !selection.admits(&pod) })
	set.version = pods.ResourceVersion
	return set, nil
}

// Options select the pods, and perhaps some others.
func (s *Set) Options() metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: s.selection.labels, FieldSelector: s.selection.fields}
}

// Watch begins to watch the pods from when they were listed. The sequence yields each
// that changes and whether it is gone, and ends after a period, or when the watch breaks.
func (s *Set) Watch(ctx context.Context, period time.Duration) (iter.Seq2[*corev1.Pod, bool], error) {
	options := s.Options()
	options.ResourceVersion = s.version
	watcher, err := s.Client.Watch(ctx, options)
	if err != nil {
		return nil, err
	}
	return func(yield func(*corev1.Pod, bool) bool) {
		defer watcher.Stop()
		defer time.AfterFunc(period, watcher.Stop).Stop() // A member that hangs would not end it.
		for event := range watcher.ResultChan() {
			pod, ok := event.Object.(*corev1.Pod)
			if !ok || s.selection.admits(pod) && !yield(pod, event.Type == watch.Deleted) {
				return
			}
		}
	}, nil
}
