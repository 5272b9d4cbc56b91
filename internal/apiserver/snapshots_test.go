package apiserver

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/internal/snapshot"
)

func TestAKindThatFailsToListIsLeftOutOfASnapshot(t *testing.T) {
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/api/v1/pods":
			_, _ = io.WriteString(w, `{"apiVersion":"v1","kind":"PodList","items":[{"metadata":{"name":"a"}}]}`)
		case r.URL.Query().Has("continue"):
			w.WriteHeader(http.StatusInternalServerError)
		default:
			_, _ = io.WriteString(w, `{"apiVersion":"example.com/v1","kind":"WorkerList","metadata":{"continue":"more"},"items":[{"metadata":{"name":"b"}}]}`)
		}
	}))
	defer hub.Close()

	s := &snapshot.Snapshot{Kinds: []snapshot.Kind{{APIVersion: "v1", Kind: "Pod", Plural: "pods"}, {APIVersion: "example.com/v1", Kind: "Worker", Plural: "workers"}}}
	for i := range s.Kinds {
		listKind(t.Context(), dynamic.NewForConfigOrDie(&rest.Config{Host: hub.URL}), s, &s.Kinds[i], func(object *unstructured.Unstructured) {
			s.Objects = append(s.Objects, snapshot.Object{Content: object})
		})
	}
	if pods, workers := s.Kinds[0], s.Kinds[1]; !pods.Listed || pods.Unreadable || workers.Listed || !workers.Unreadable || len(s.Objects) != 1 {
		t.Errorf("got the kinds %+v, and %d objects", s.Kinds, len(s.Objects))
	}
}
