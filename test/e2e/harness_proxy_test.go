package e2e_test

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// A proxy stands between the manager and one cluster, to make the faults of a network.
// It has no credentials: it passes on the manager's token.
type proxy struct {
	server  *httptest.Server
	forward *httputil.ReverseProxy

	mu      sync.Mutex
	faults  faults
	watches map[*http.Request]context.CancelFunc
}

// faults is what a proxy does wrong. The zero value is nothing.
type faults struct {
	// refuse fails every request.
	refuse bool
	// failList and failWatch fail the next such request for a resource.
	failList, failWatch string
	// hangWatches accepts new watches and never answers them.
	hangWatches bool
	// delay holds back the events of these resources, until it no longer names them.
	delay []string
}

func (s *scene) newProxy(cluster string) *proxy {
	s.Helper()
	config, err := fleet.RESTConfig(cluster)
	s.must(err)
	target, err := url.Parse(config.Host)
	s.must(err)
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(config))
	s.must(err)

	p, quiet := &proxy{watches: map[*http.Request]context.CancelFunc{}}, log.New(io.Discard, "", 0)
	p.forward = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport, FlushInterval: -1, ErrorLog: quiet}
	p.forward.ModifyResponse = func(response *http.Response) error {
		if isWatch(response.Request) {
			response.Body = delayedBody{response.Body, p, response.Request}
		}
		return nil
	}
	p.server = httptest.NewUnstartedServer(p)
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, quiet
	p.server.StartTLS()
	s.Cleanup(func() {
		p.set(faults{refuse: true})
		p.server.CloseClientConnections()
		p.server.Close()
	})
	return p
}

func (p *proxy) reroute(config *clientcmdapi.Config) {
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	*clusterOf(config) = clientcmdapi.Cluster{Server: p.server.URL, CertificateAuthorityData: authority}
}

// interpose has the manager reach a member through a proxy, until the test ends.
func (s *scene) interpose(member string) *proxy {
	s.Helper()
	p := s.newProxy(member)
	s.Cleanup(func() {
		s.eventually("the manager has left the proxy", func() error { return expect(!p.watching("pods"), "it watches pods") })
	})
	s.rewriteKubeconfig(member, p.reroute)
	s.eventually("the manager uses the proxy", func() error {
		return expect(p.watching("nodes") && p.watching("pods") && p.watching("deployments"), "it lacks a watch")
	})
	return p
}

// interposeHub restarts the manager behind a proxy, until the test ends.
func (s *scene) interposeHub() *proxy {
	s.Helper()
	s.stopManager()
	p, kubeconfig := s.newProxy(hub), filepath.Join(s.TempDir(), "kubeconfig")
	original, err := os.ReadFile(fleet.manager.kubeconfig)
	s.must(err)
	s.must(os.WriteFile(kubeconfig, s.edited(original, p.reroute), 0o600))
	s.Cleanup(func() { s.must(fleet.manager.stop()) })
	s.must(fleet.manager.start(s.ctx, kubeconfig))
	return p
}

// set replaces the proxy's faults. To refuse or hang also ends the watches that are open.
func (p *proxy) set(f faults) {
	p.mu.Lock()
	p.faults = f
	p.mu.Unlock()
	if f.refuse || f.hangWatches {
		p.dropWatches()
	}
}

func (p *proxy) current() faults {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.faults
}

func (p *proxy) dropWatches() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, cancel := range p.watches {
		cancel()
	}
}

func (p *proxy) watching(resource string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for r := range p.watches {
		if path.Base(r.URL.Path) == resource {
			return true
		}
	}
	return false
}

func isWatch(r *http.Request) bool { return r.URL.Query().Get("watch") == "true" }

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	p.mu.Lock()
	f, once := p.faults, &p.faults.failList
	if isWatch(r) {
		p.watches[r], once = cancel, &p.faults.failWatch
	}
	if *once == path.Base(r.URL.Path) {
		*once, f.refuse = "", true
	}
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.watches, r)
	}()

	switch {
	case f.refuse:
		http.Error(w, "the proxy refuses", http.StatusBadGateway)
	case f.hangWatches && isWatch(r):
		<-ctx.Done()
	default:
		p.forward.ServeHTTP(w, r.WithContext(ctx))
	}
}

// delayedBody is a watch's stream of events, which stands still while its resource is delayed.
type delayedBody struct {
	io.ReadCloser
	proxy   *proxy
	request *http.Request
}

func (d delayedBody) Read(buffer []byte) (int, error) {
	n, err := d.ReadCloser.Read(buffer)
	if err := wait.PollUntilContextCancel(d.request.Context(), 20*time.Millisecond, true, func(context.Context) (bool, error) {
		return !slices.Contains(d.proxy.current().delay, path.Base(d.request.URL.Path)), nil
	}); err != nil {
		return 0, err
	}
	return n, err
}
