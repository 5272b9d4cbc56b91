package autoscale_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// pod makes one in a member, as that cluster's own administrator would. It is never scheduled, and so never changes.
func (s scene) pod(member, name, app string) {
	s.Helper()
	s.apply(member, `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, s.namespace)
	s.apply(member, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}`)
	s.apply(member, `{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %s}}, `+
		`spec: {schedulerName: none, containers: [{name: app, image: nginx, env: [{name: PASSWORD, value: hunter2}]}]}}`, name, app)
}

func (s scene) awaitPods(options metav1.ListOptions, want string) (list *corev1.PodList) {
	s.Helper()
	s.eventually("the front lists the pods", func() (err error) {
		if list, err = s.front().CoreV1().Pods(s.namespace).List(s.Context(), options); err != nil {
			return err
		}
		var names []string
		for _, pod := range list.Items {
			names = append(names, pod.Name)
		}
		return equal("the list", strings.Join(names, " "), want)
	})
	return list
}

// awaitEvents reads a watch's next events, each written as TYPE NAME, and returns the version of the last.
func (s scene) awaitEvents(from watch.Interface, want ...string) (version string) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	defer context.AfterFunc(ctx, from.Stop)()
	for len(want) > 0 {
		event := <-from.ResultChan()
		object, err := meta.Accessor(event.Object)
		if err != nil {
			s.Fatalf("got %+v, want %s", event, want[0])
		}
		name := object.GetName()
		if object.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true" {
			name = "initial-events-end"
		}
		// Plain bookmarks come when they like.
		if got := strings.TrimSpace(fmt.Sprint(event.Type, " ", name)); got != string(watch.Bookmark) || got == want[0] {
			s.must(equal("the next event", got, want[0]))
			want, version = want[1:], object.GetResourceVersion()
		}
	}
	return version
}

var streamedList = metav1.ListOptions{SendInitialEvents: new(true), ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan, AllowWatchBookmarks: true}

func TestPodsAreListedAndWatchedAsOneCollection(t *testing.T) {
	s := parallel(t)
	pods := s.front().CoreV1().Pods(s.namespace)
	watchPods := func(options metav1.ListOptions) watch.Interface {
		watcher, err := pods.Watch(t.Context(), options)
		s.must(err)
		return watcher
	}
	s.pod(a, "twin", "web")
	s.pod(b, "twin", "db")
	list := s.awaitPods(metav1.ListOptions{}, "region-a.twin region-b.twin")
	s.awaitPods(metav1.ListOptions{LabelSelector: "app=db"}, "region-b.twin")
	s.awaitPods(metav1.ListOptions{FieldSelector: "metadata.name=region-a.twin"}, "region-a.twin")
	pod, err := pods.Get(t.Context(), "region-b.twin", metav1.GetOptions{})
	s.must(err)
	s.must(
		equal("its origin", pod.Annotations[v1alpha1.ClusterLabel]+" "+pod.Annotations[v1alpha1.PodNameAnnotation], "region-b twin"),
		equal("it shows its variables", strings.Contains(pod.String(), "hunter2"), false),
	)

	streamed := watchPods(streamedList)
	s.awaitEvents(streamed, "ADDED region-a.twin", "ADDED region-b.twin", "BOOKMARK initial-events-end")
	s.pod(c, "late", "web")
	s.awaitEvents(streamed, "ADDED region-c.late")
	s.pod(a, "twin", "db")
	s.awaitEvents(streamed, "MODIFIED region-a.twin")
	bookmark := s.awaitEvents(streamed, "BOOKMARK")
	s.must(clients[b].Delete(t.Context(), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "twin"}}))
	s.awaitPods(metav1.ListOptions{}, "region-a.twin region-c.late")

	s.awaitEvents(watchPods(metav1.ListOptions{ResourceVersion: list.ResourceVersion, LabelSelector: "app=web"}), "ADDED region-c.late", "DELETED region-a.twin")
	// The member marks a pod as being deleted before it goes.
	s.awaitEvents(watchPods(metav1.ListOptions{ResourceVersion: bookmark}), "MODIFIED region-b.twin", "DELETED region-b.twin")
	expired := <-watchPods(metav1.ListOptions{ResourceVersion: "1"}).ResultChan()
	s.must(refused(apierrors.FromObject(expired.Object), apierrors.IsResourceExpired))

	_, err = pods.Watch(t.Context(), metav1.ListOptions{ResourceVersion: "soon"})
	s.must(refused(err, apierrors.IsBadRequest, "soon"))
	_, err = pods.List(t.Context(), metav1.ListOptions{FieldSelector: "spec.nodeName=x"})
	s.must(refused(err, apierrors.IsBadRequest, "spec.nodeName"))
	_, err = pods.Get(t.Context(), "twin", metav1.GetOptions{})
	s.must(refused(err, apierrors.IsNotFound))
}

func TestPodsAreReadOnlyAndHaveNoSubresources(t *testing.T) {
	s := parallel(t)
	s.pod(a, "web", "web")
	pod := &s.awaitPods(metav1.ListOptions{}, "region-a.web").Items[0]
	ctx, core := t.Context(), s.front().CoreV1()
	pods := core.Pods(s.namespace)
	failure := func(_ *corev1.Pod, err error) error { return err }
	for request, err := range map[string]error{
		"create":           failure(pods.Create(ctx, pod, metav1.CreateOptions{})),
		"update":           failure(pods.Update(ctx, pod, metav1.UpdateOptions{})),
		"patch":            failure(pods.Patch(ctx, pod.Name, types.MergePatchType, []byte("{}"), metav1.PatchOptions{})),
		"delete":           pods.Delete(ctx, pod.Name, metav1.DeleteOptions{}),
		"deletecollection": pods.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}),
		"status":           failure(pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})),
		"eviction":         pods.EvictV1(ctx, &policyv1.Eviction{ObjectMeta: pod.ObjectMeta}),
		"log":              pods.GetLogs(pod.Name, &corev1.PodLogOptions{}).Do(ctx).Error(),
		"exec":             core.RESTClient().Post().Namespace(s.namespace).Resource("pods").Name(pod.Name).SubResource("exec").Do(ctx).Error(),
	} {
		if err := refused(err, apierrors.IsMethodNotSupported, "read-only"); err != nil {
			t.Errorf("%s: %v", request, err)
		}
	}
}

func TestANamespaceThatAMemberHasNotOpenedIsHidden(t *testing.T) {
	open := parallel(t)
	closed := scene{t, metav1.NamespacePublic}
	// The closed one goes first, so that it has been seen by the time that the other shows.
	for _, s := range []scene{closed, open} {
		s.apply(a, `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, s.namespace)
		s.apply(a, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}`)
		s.apply(a, `{apiVersion: v1, kind: Pod, metadata: {name: probe, labels: {app: probe}}, spec: {containers: [{name: app, image: nginx}]}}`)
	}
	open.eventually("the member has the usage of both", func() error {
		_, err := closed.kubectlOn(a, "top", "pod", "probe")
		return err
	})
	for _, args := range [][]string{{"top", "pods"}, {"get", "pods", "--server", open.config(frontPath, "").Host}} {
		open.eventually("only the open one shows", func() error {
			out, err := open.kubectl(append(args, "--all-namespaces", "--no-headers", "-l", "app=probe")...)
			return cmp.Or(err, mentions(out, open.namespace, "region-a.probe"), equal("lines", strings.Count(out, "\n"), 1))
		})
	}
}

// sampledPods returns the names of the pods whose usage the hub serves.
func (s scene) sampledPods() (names []string, err error) {
	var list metricsv1beta1.PodMetricsList
	err = s.read("", "/apis/metrics.k8s.io/v1beta1/namespaces/"+s.namespace+"/pods", &list)
	for _, pod := range list.Items {
		names = append(names, pod.Name)
	}
	slices.Sort(names)
	return names, err
}
