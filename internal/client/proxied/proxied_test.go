package proxied

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
)

func TestAKubeconfigHoldsOneContextUnderNamesOfItsOwn(t *testing.T) {
	login := &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{Command: "login"}}
	hub := clientcmdapi.Config{
		CurrentContext: "other",
		Contexts:       map[string]*clientcmdapi.Context{"prod": {Cluster: "hub", AuthInfo: "me", Namespace: "shop"}, "other": {Cluster: "hub", AuthInfo: "root"}},
		Clusters:       map[string]*clientcmdapi.Cluster{"hub": {Server: "https://gateway.example/hub/", TLSServerName: "hub"}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"me": login, "root": {Token: "secret"}},
	}
	const name = "paris@prod"
	want := &clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: "shop"}},
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://gateway.example/hub" + clusterv1alpha1.ProxyPath("paris"), TLSServerName: "hub"}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: login},
	}
	got, err := Kubeconfig(hub, "prod", "paris", "")
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("got %v and:\n%s", err, diff)
	}
	if _, err := Kubeconfig(clientcmdapi.Config{}, "", "paris", ""); err == nil || !strings.Contains(err.Error(), "--context") {
		t.Errorf("without a context, got %v", err)
	}
}

func TestEachMemberThatFailsIsNamedWithItsCause(t *testing.T) {
	mux := http.NewServeMux()
	handle := func(member string, handler http.HandlerFunc) {
		mux.Handle(clusterv1alpha1.ProxyPath(member)+"/version", handler)
	}
	handle("well", func(http.ResponseWriter, *http.Request) {})
	handle("hung", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	handle("leaderless", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "service unavailable", http.StatusServiceUnavailable)
	})
	handle("forger", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 503, "message": "down\n  well: down"}`)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	hub, err := NewHub(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	answers := Ask(t.Context(), hub, []string{"hung", "leaderless", "forger", "unserved", "well"}, 3*time.Second, func(_ context.Context, m *Member) (string, error) {
		return m.Name, nil
	})
	gaps, ok := errors.AsType[*IncompleteError](Gaps(answers))
	if !ok || !gaps.Partial() || answers[4].Value != "well" {
		t.Fatalf("got %+v", answers)
	}
	want := []string{
		"4 of 5 members did not answer in full:",
		"  hung: no full answer within 3s",
		"  leaderless: no manager answers the hub: the server is currently unable to handle the request",
		"  forger: down;   well: down",
		"  unserved: " + ErrNotServed.Error(),
	}
	if diff := cmp.Diff(want, strings.Split(gaps.Error(), "\n")); diff != "" {
		t.Error(diff)
	}
}
