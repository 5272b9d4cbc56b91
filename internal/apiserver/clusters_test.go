package apiserver

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
)

func eventOf(t *testing.T, kind watch.EventType, registration string) watch.Event {
	t.Helper()
	object := new(unstructured.Unstructured)
	if err := yaml.Unmarshal([]byte(registration), &object.Object); err != nil {
		t.Fatal(err)
	}
	return watch.Event{Type: kind, Object: object}
}

func TestAWatchOfClustersReportsOnlyWhatShowsInThem(t *testing.T) {
	shown := shownClusters{}
	for i, step := range []struct {
		kind         watch.EventType
		registration string
		news         bool
	}{
		{watch.Modified, "{metadata: {name: paris}, status: {healthy: true}}", true},
		{watch.Modified, "{metadata: {name: paris}, status: {healthy: true, lastProbeTime: '2026-01-01T00:00:00Z'}}", false},
		{watch.Modified, "{metadata: {name: paris}, status: {healthy: false}}", true},
		{watch.Modified, "{metadata: {name: paris, labels: {env: prod}}}", true},
		{watch.Modified, "{metadata: {name: paris, labels: {env: prod}}, spec: {region: eu}}", true},
		{watch.Deleted, "{metadata: {name: paris, labels: {env: prod}}, spec: {region: eu}}", true},
	} {
		if got, news := shown.translate(eventOf(t, step.kind, step.registration)); news != step.news || got.Type != step.kind {
			t.Errorf("step %d: got %s, and news is %t", i, got.Type, news)
		}
	}
}

// An informer waits for this annotation.
func TestABookmarkStillEndsTheInitialEvents(t *testing.T) {
	got, _ := shownClusters{}.translate(eventOf(t, watch.Bookmark, "metadata: {resourceVersion: '7', annotations: {k8s.io/initial-events-end: 'true'}}"))
	if cluster, ok := got.Object.(*clusterv1alpha1.Cluster); !ok || cluster.ResourceVersion != "7" || cluster.Annotations[metav1.InitialEventsAnnotationKey] != "true" {
		t.Errorf("got %+v", got.Object)
	}
}
