// Package proxied reaches members through the hub's proxy, as the caller. It
// holds no credential of a member, so what is built on it can allow no more
// than the proxy does.
package proxied

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
)

const clusters = "clusters"

// ErrNotServed says that the hub has no aggregated API of Atoll's.
var ErrNotServed = errors.New("the hub does not serve " + clusterv1alpha1.GroupVersion.Group + ": run the manager with --api-bind-address")

// A Server is the hub's API server, or a member's behind it.
type Server struct {
	// Config and Client make a client of the server, by NewForConfigAndClient.
	Config *rest.Config
	Client *http.Client

	discovery *discovery.DiscoveryClient
	kinds     *Kinds
}

func newServer(config *rest.Config, client *http.Client) (Server, error) {
	asked, err := discovery.NewDiscoveryClientForConfigAndClient(config, client)
	return Server{Config: config, Client: client, discovery: asked}, err
}

// Get begins a request.
func (s *Server) Get() *rest.Request { return s.discovery.RESTClient().Get() }

// A Hub is the way to all members.
type Hub struct{ Server }

// NewHub makes no request. All members share its HTTP client, and so one
// connection and one run of a credential plugin.
func NewHub(config *rest.Config) (*Hub, error) {
	if member, proxied := memberAt(config.Host); proxied {
		return nil, fmt.Errorf("this context leads to the member %s: choose the hub's with --context or --kubeconfig", member)
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.QPS = -1
	server, err := newServer(config, client)
	return &Hub{server}, err
}

// Members returns the names of all members, in order.
func (h *Hub) Members(ctx context.Context) ([]string, error) {
	var list clusterv1alpha1.ClusterList
	switch err := Decode(h.Get().AbsPath("apis", clusterv1alpha1.GroupVersion.String(), clusters).Do(ctx), &list); {
	case apierrors.IsForbidden(err):
		return nil, fmt.Errorf("name the members with --cluster, since you may not list them: %w", err)
	case apierrors.IsNotFound(err):
		return nil, ErrNotServed
	case apierrors.IsServiceUnavailable(err):
		return nil, fmt.Errorf("list the members, for which a manager must be running: %w", err)
	case err != nil:
		return nil, fmt.Errorf("list the members: %w", err)
	case len(list.Items) == 0:
		return nil, errors.New("no cluster has joined: see `atoll join`")
	}
	names := make([]string, len(list.Items))
	for i, cluster := range list.Items {
		names[i] = cluster.Name
	}
	slices.Sort(names)
	return names, nil
}

// A Member has answered through the proxy.
type Member struct {
	Server
	Name string
}

// Connect asks a member for its version, which anyone may read. So a failure
// here is the hub's refusal or the member's silence, and a later "not found" is
// the member's own. Discovery could not tell them apart: it drops an error's text.
func (h *Hub) Connect(ctx context.Context, name string) (*Member, error) {
	config := rest.CopyConfig(h.Config)
	config.Host = proxyURL(config.Host, name)
	server, err := newServer(config, h.Client)
	if err != nil {
		return nil, err
	}
	err = server.Get().AbsPath("version").MaxRetries(0).Do(ctx).Error()
	switch {
	case apierrors.IsNotFound(err) && apierrors.IsUnexpectedServerError(err):
		return nil, ErrNotServed
	case apierrors.IsServiceUnavailable(err) && apierrors.IsUnexpectedServerError(err):
		return nil, fmt.Errorf("no manager answers the hub: %w", err)
	case err != nil:
		return nil, err
	}
	return &Member{Server: server, Name: name}, nil
}

func proxyURL(hub, member string) string {
	return strings.TrimRight(hub, "/") + clusterv1alpha1.ProxyPath(member)
}

// Decode reads a JSON answer, or returns the Status that came in its place.
func Decode[T any](result rest.Result, into *T) error {
	if err := result.Error(); err != nil {
		return err
	}
	body, err := result.Raw()
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}
