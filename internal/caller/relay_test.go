package caller

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
)

func TestBelow(t *testing.T) {
	const refused = ""
	for target, want := range map[string]string{
		"/a/proxy":                        "/",
		"/a/proxy/":                       "/",
		"/a/proxy/api/v1/pods?watch=true": "/api/v1/pods?watch=true",
		"/a/proxy/services/web/proxy/":    "/services/web/proxy/",
		"/a/proxy/roles/what%3Fnow":       "/roles/what%3Fnow",
		"/a/proxy/roles/a..b":             "/roles/a..b",
		"/a/proxy/../../b/proxy":          refused,
		"/a/proxy/%2e%2e%2Fb":             refused,
		"/a/proxy/./api":                  refused,
		"/a/proxying":                     refused,
		"/b/proxy/api":                    refused,
	} {
		inner, err := Below("/a/proxy", httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil))
		switch {
		case want == refused && !apierrors.IsBadRequest(err), want != refused && err != nil:
			t.Errorf("%s: got the error %v", target, err)
		case err == nil && inner.URL.RequestURI() != want:
			t.Errorf("%s: got %s, want %s", target, inner.URL.RequestURI(), want)
		}
	}
}

// A rig is a relay to a server behind a gateway's path.
type rig struct {
	*Relay
	server    *httptest.Server
	suspected bool
}

func newRig(t *testing.T, handler http.HandlerFunc) *rig {
	t.Helper()
	r := &rig{server: httptest.NewTLSServer(handler)}
	t.Cleanup(r.server.Close)
	config := &rest.Config{Host: r.server.URL + "/gateway/", BearerToken: "atoll", Impersonate: rest.ImpersonationConfig{UserName: "stored"}}
	config.Insecure = true
	var err error
	if r.Relay, err = NewRelay("paris", config, func() { r.suspected = true }); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) serve(in *http.Request) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	r.Serve(answer, in, nil)
	return answer
}

func fromAlice(t *testing.T, method, target, body string) *http.Request {
	alice := &user.DefaultInfo{Name: "alice", UID: "42", Groups: []string{"dev", "ops"}, Extra: map[string][]string{"example.com/scope": {"read"}}}
	return httptest.NewRequestWithContext(request.WithUser(t.Context(), alice), method, target, strings.NewReader(body))
}

func TestTheServerSeesTheCallerAndNoOtherIdentity(t *testing.T) {
	seen := make(chan *http.Request, 1)
	r := newRig(t, func(_ http.ResponseWriter, r *http.Request) { seen <- r })
	in := fromAlice(t, http.MethodGet, "/api/v1/pods?labelSelector=app%3Dweb", "")
	for _, name := range []string{
		"Authorization", "Cookie", "Impersonate-User", "Impersonate-Group", "Impersonate-Uid", "Impersonate-Extra-Scope",
		"X-Remote-User", "X-Remote-Group", "X-Remote-Extra-Scope",
	} {
		in.Header.Set(name, "root")
	}
	in.Header.Set("Connection", "Impersonate-User, Impersonate-Group") // A proxy drops what this names.
	in.Header.Set("User-Agent", "kubectl")
	if answer := r.serve(in); answer.Code != http.StatusOK {
		t.Fatalf("got %d %s", answer.Code, answer.Body)
	}
	got := <-seen
	want := http.Header{
		"Authorization": {"Bearer atoll"}, "User-Agent": {"kubectl"}, "Impersonate-User": {"alice"}, "Impersonate-Uid": {"42"},
		"Impersonate-Group": {"dev", "ops"}, "Impersonate-Extra-Example.com%2fscope": {"read"},
	}
	if diff := cmp.Diff(want, got.Header); diff != "" || got.RequestURI != "/gateway/api/v1/pods?labelSelector=app%3Dweb" {
		t.Errorf("the server got %s, and the headers:\n%s", got.RequestURI, diff)
	}
}

func TestNothingIsSentForAnUnknownCaller(t *testing.T) {
	r := newRig(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent in Atoll's own name") })
	if answer := r.serve(httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/api", nil)); answer.Code != http.StatusUnauthorized {
		t.Errorf("got %d", answer.Code)
	}
}

func TestOnlyTheServersOwnFailuresAreOutages(t *testing.T) {
	for _, c := range []struct {
		name, path   string
		answer, want int
	}{
		{"it refuses the caller", "/api/v1/pods", http.StatusForbidden, http.StatusForbidden},
		{"it refuses Atoll", "/api/v1/pods", http.StatusUnauthorized, http.StatusServiceUnavailable},
		{"it refuses Atoll a pod named proxy", "/api/v1/namespaces/shop/pods/proxy", http.StatusUnauthorized, http.StatusServiceUnavailable},
		{"an application behind it wants a login", "/api/v1/namespaces/shop/services/web/proxy/", http.StatusUnauthorized, http.StatusUnauthorized},
		{"it is down", "/api/v1/pods", 0, http.StatusServiceUnavailable},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(c.answer) })
			if c.answer == 0 {
				r.server.Close()
			}
			got, outage := r.serve(fromAlice(t, http.MethodGet, c.path, "")), c.want == http.StatusServiceUnavailable
			if got.Code != c.want || r.suspected != outage || strings.Contains(got.Body.String(), "paris cannot be reached") != outage {
				t.Errorf("got %d %s; suspected is %t", got.Code, got.Body, r.suspected)
			}
		})
	}
}

func TestARehearsalIsADryRunThatLeavesTheRequestWhole(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_ = json.NewEncoder(w).Encode(corev1.ConfigMap{Data: map[string]string{"body": string(body), "dryRun": r.URL.Query().Get("dryRun")}})
	})
	in := fromAlice(t, http.MethodPut, "/api/v1/namespaces/shop/configmaps/a", "new")
	var trial corev1.ConfigMap
	if err := r.Rehearse(in.Context(), in, &trial); err != nil || trial.Data["body"] != "new" || trial.Data["dryRun"] != metav1.DryRunAll {
		t.Errorf("the rehearsal: got %v, %v", trial.Data, err)
	}
	if got := r.serve(in).Body.String(); !strings.Contains(got, `{"body":"new","dryRun":""}`) {
		t.Errorf("the request itself: got %s", got)
	}
	huge := fromAlice(t, http.MethodPut, "/api", strings.Repeat("x", maxBody+1))
	if err := r.Rehearse(huge.Context(), huge, &trial); !apierrors.IsRequestEntityTooLargeError(err) {
		t.Errorf("a body that is too large: got %v", err)
	}
}
