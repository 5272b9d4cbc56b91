package apiserver

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/filters"
	"k8s.io/apiserver/pkg/endpoints/request"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/caller"
)

func serve(term context.Context, s *Server, path string) string {
	storage := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "storage") })
	paths := &request.RequestInfoFactory{APIPrefixes: sets.NewString("apis")}
	answer := httptest.NewRecorder()
	filters.WithRequestInfo(s.routes.before(term, storage), paths).ServeHTTP(answer, httptest.NewRequestWithContext(context.Background(), http.MethodGet, path, nil))
	return answer.Body.String()
}

func TestEachPathReachesOnlyItsOwnHandler(t *testing.T) {
	says := func(word string) caller.Handler {
		return func(w http.ResponseWriter, _ *http.Request, info *request.RequestInfo) error {
			_, err := io.WriteString(w, word+" "+info.Name)
			return err
		}
	}
	s := &Server{routes: newRoutes()}
	s.HandleStream("clusters", "proxy", says("proxy"))
	s.HandleGroup(Group{GroupVersion: schema.GroupVersion{Group: "metrics.k8s.io", Version: "v1beta1"}, Handler: says("metrics")})
	const root = "/apis/cluster.atoll.io/v1alpha1"
	for path, want := range map[string]string{
		root + "/clusters/paris/proxy":                             "proxy paris",
		root + "/clusters/paris/proxy/api/v1/namespaces/shop/pods": "proxy paris",
		root + "/clusters/paris":                                   "storage",
		root + "/clusters/proxy":                                   "storage",
		root + "/works/paris/proxy":                                "storage",
		root + "/namespaces/shop/clusters/paris/proxy/api":         "storage",
		"/apis/cluster.atoll.io/v2/clusters/paris/proxy":           "storage",
		"/apis/metrics.k8s.io/v1beta1/namespaces/shop/pods/web":    "metrics web",
		"/apis/metrics.k8s.io/v1beta1":                             "storage",
	} {
		if got := serve(t.Context(), s, path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestAStreamEndsWithTheTerm(t *testing.T) {
	term, end := context.WithCancel(t.Context())
	defer end()
	s := &Server{routes: newRoutes()}
	s.HandleStream("clusters", "proxy", func(w http.ResponseWriter, r *http.Request, _ *request.RequestInfo) error {
		end()
		<-r.Context().Done()
		_, err := io.WriteString(w, "ended")
		return err
	})
	if got := serve(term, s, clusterv1alpha1.ProxyPath("paris")); got != "ended" {
		t.Errorf("got %q", got)
	}
}
