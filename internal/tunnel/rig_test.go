package tunnel

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
)

const (
	paris, lyon = "paris", "lyon"
	// A token is the name of its ServiceAccount, a dot and anything.
	firstToken, memberToken = "paris.first", "the-member's-own"
)

// A rig is a hub with two members behind tunnels, and the API server of one, paris.
// Its hub authorizes everyone and never forgets a token, so all refusals are the Server's.
type rig struct {
	*testing.T
	hub           *hub.Hub
	server        atomic.Pointer[Server]
	endTerm       context.CancelFunc
	front, member *httptest.Server
	routes        *http.ServeMux
	version       int
	// token is the one in the member's Secret. While it is nil, reading that fails.
	token atomic.Pointer[string]
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, routes: http.NewServeMux()}
	r.hub = &hub.Hub{Registrations: hub.NewStore[*v1alpha1.ClusterRegistration](), Kubeconfigs: hub.NewStore[*corev1.Secret]()}
	r.newTerm()
	r.register(paris, &v1alpha1.Tunnel{ServiceAccountName: paris})
	r.register(lyon, &v1alpha1.Tunnel{ServiceAccountName: lyon})
	r.issue(firstToken)
	r.issue("lyon.first")
	r.token.Store(new(firstToken))

	r.front = r.serve(http.HandlerFunc(func(w http.ResponseWriter, in *http.Request) {
		account, _, _ := strings.Cut(strings.TrimPrefix(in.Header.Get("Authorization"), "Bearer "), ".")
		caller := &user.DefaultInfo{Name: serviceaccount.MakeUsername(v1alpha1.SystemNamespace, account)}
		r.server.Load().Attach(w, in.WithContext(request.WithUser(in.Context(), caller)), path.Base(path.Dir(in.URL.Path)))
	}))
	r.routes.HandleFunc("/api/v1/namespaces/atoll-system/secrets/hub", r.serveSecret)
	r.routes.HandleFunc("/who", func(w http.ResponseWriter, in *http.Request) {
		_, _ = io.WriteString(w, in.Header.Get("Authorization")+" for "+in.Header.Get("Impersonate-User"))
	})
	r.member = r.serve(r.routes)
	return r
}

func (r *rig) serve(handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.Config.ErrorLog = true, quiet()
	server.StartTLS()
	r.Cleanup(server.Close)
	return server
}

func authorityOf(server *httptest.Server) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
}

func kubeconfigOf(cluster clientcmdapi.Cluster, user clientcmdapi.AuthInfo) ([]byte, error) {
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"hub": &cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"hub": &user},
		Contexts:       map[string]*clientcmdapi.Context{"hub": {Cluster: "hub", AuthInfo: "hub"}},
		CurrentContext: "hub",
	})
}

func (r *rig) serveSecret(w http.ResponseWriter, _ *http.Request) {
	token := r.token.Load()
	if token == nil {
		http.Error(w, "etcd is down", http.StatusInternalServerError)
		return
	}
	kubeconfig, err := kubeconfigOf(clientcmdapi.Cluster{Server: r.front.URL, CertificateAuthorityData: authorityOf(r.front)}, clientcmdapi.AuthInfo{Token: *token})
	if err != nil {
		r.Error(err)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(corev1.Secret{Data: map[string][]byte{v1alpha1.KubeconfigKey: kubeconfig}})
}

// newTerm puts a new leader in the place of the last.
func (r *rig) newTerm() {
	ctx, end := context.WithCancel(r.Context())
	if r.server.Swap(NewServer(ctx, r.hub)) != nil {
		r.endTerm()
	}
	r.endTerm = end
}

func (r *rig) meta(namespace, name string) metav1.ObjectMeta {
	r.version++
	return metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(name), ResourceVersion: strconv.Itoa(r.version), Generation: int64(r.version)}
}

func (r *rig) register(name string, tunnel *v1alpha1.Tunnel) {
	r.hub.Registrations.Wrote(&v1alpha1.ClusterRegistration{ObjectMeta: r.meta("", name), Spec: v1alpha1.ClusterRegistrationSpec{Tunnel: tunnel}})
}

func (r *rig) secretOf(token string) *corev1.Secret {
	account, _, _ := strings.Cut(token, ".")
	secret := &corev1.Secret{ObjectMeta: r.meta(v1alpha1.SystemNamespace, token), Type: corev1.SecretTypeServiceAccountToken}
	secret.Annotations, secret.Data = map[string]string{corev1.ServiceAccountNameKey: account}, map[string][]byte{corev1.ServiceAccountTokenKey: []byte(token)}
	return secret
}

func (r *rig) issue(token string)  { r.hub.Kubeconfigs.Wrote(r.secretOf(token)) }
func (r *rig) revoke(token string) { r.hub.Kubeconfigs.Gone(r.secretOf(token)) }

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	err := wait.PollUntilContextTimeout(r.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return holds(), nil })
	if err != nil {
		r.Fatalf("waiting until %s: %v", what, err)
	}
}

// A runningAgent is in paris, whichever member it claims to be of.
type runningAgent struct {
	*Agent
	rig  *rig
	stop func()

	mu  sync.Mutex
	log strings.Builder
}

func (r *rig) newAgent(cluster string) *Agent {
	return &Agent{Cluster: cluster, Secret: "hub", Member: &rest.Config{
		Host: r.member.URL, BearerToken: memberToken, TLSClientConfig: rest.TLSClientConfig{CAData: authorityOf(r.member)},
	}}
}

func (r *rig) startAgent(cluster string) *runningAgent {
	a := &runningAgent{rig: r, Agent: r.newAgent(cluster)}
	ctx, cancel := context.WithCancel(logr.NewContext(r.Context(), funcr.New(func(_, line string) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.log.WriteString(line)
	}, funcr.Options{})))
	var running sync.WaitGroup
	running.Go(func() {
		if err := a.Run(ctx); err != nil {
			r.Error(err)
		}
	})
	a.stop = func() {
		cancel()
		running.Wait()
	}
	r.Cleanup(a.stop)
	return a
}

func (a *runningAgent) awaitLog(text string) {
	a.rig.Helper()
	a.rig.eventually("the agent logs "+text, func() bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		return strings.Contains(a.log.String(), text)
	})
}

func (r *rig) tunnel(cluster string) (*Tunnel, error) {
	return r.server.Load().Tunnel(&v1alpha1.ClusterRegistration{
		ObjectMeta: metav1.ObjectMeta{Name: cluster}, Spec: v1alpha1.ClusterRegistrationSpec{Tunnel: &v1alpha1.Tunnel{ServiceAccountName: cluster}},
	})
}

// awaitTunnel waits until paris has a tunnel that is not the old one.
func (r *rig) awaitTunnel(old *Tunnel) (open *Tunnel) {
	r.Helper()
	r.eventually("a new tunnel is open", func() bool {
		open, _ = r.tunnel(paris)
		return open != nil && open != old
	})
	return open
}

func (r *rig) send(through *Tunnel, path string, header http.Header) (*http.Response, error) {
	r.Helper()
	client, err := rest.HTTPClientFor(through.Config())
	r.must(err)
	out, err := http.NewRequestWithContext(r.Context(), http.MethodGet, through.Config().Host+path, nil)
	r.must(err)
	if header != nil {
		out.Header = header
	}
	return client.Do(out)
}

func (r *rig) get(through *Tunnel, path string, header http.Header) string {
	r.Helper()
	response, err := r.send(through, path, header)
	r.must(err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	r.must(err)
	return string(body)
}
