package tunnel

import (
	"net/http"
	"net/http/httputil"
	"net/url"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// newProxy returns a handler that sends each request to one API server, whatever
// host it names, with the agent's credential and no other.
func newProxy(member *rest.Config) (http.Handler, error) {
	server, transport, err := upgradable(member)
	if err != nil {
		return nil, err
	}
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(server)
			r.Out.Header.Del("Authorization") // client-go would leave it in the place of its own.
		},
		Transport: transport,
		ErrorLog:  quiet(),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			refuse(w, http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable, "the agent is connected, but cannot reach its API server: "+err.Error())
		},
	}, nil
}

// upgradable returns a server's URL, and a transport to it on which a connection
// can be upgraded, as none can under HTTP/2.
func upgradable(config *rest.Config) (*url.URL, http.RoundTripper, error) {
	config = rest.CopyConfig(config)
	config.NextProtos = []string{"http/1.1"}
	config.DisableCompression = true // That is between the two ends of a request.
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, nil, err
	}
	transport, err := rest.TransportFor(config)
	return server, transport, err
}
