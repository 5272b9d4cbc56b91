// Package apiserver is the aggregated API: the server that the leading manager
// runs behind the hub's own, and the kinds of cluster.atoll.io that it serves.
package apiserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	"k8s.io/apiserver/pkg/server/filters"
	"k8s.io/apiserver/pkg/util/compatibility"
	restclient "k8s.io/client-go/rest"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/caller"
	"github.com/atoll-fleet/atoll/internal/delivery"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/members"
)

const shutdownTimeout = 2 * time.Second

// ErrUnusable means that trying again would not help: the address or the hub does not allow an aggregated API.
var ErrUnusable = errors.New("the aggregated API cannot be served")

// Inputs is what the server shows.
type Inputs struct {
	Hub      *hub.Hub
	Fleet    *members.Fleet
	Delivery *delivery.Dispatcher
	// Published is called whenever the hub has been told where to find this server.
	Published func()
}

// Server is the aggregated API for one term as leader.
type Server struct {
	// Rights checks requests that are not the hub's to carry out.
	Rights caller.Rights

	Inputs
	options    Options
	delegation *delegation
	routes     routes
}

// New returns a server, which does nothing until it is run.
func New(in Inputs, options Options) (*Server, error) {
	delegation, err := newDelegation(in.Hub.Config)
	if err != nil {
		return nil, fmt.Errorf("delegating to the hub: %w", err)
	}
	s := &Server{Inputs: in, options: options, delegation: delegation, Rights: caller.Rights{Authorizer: delegation.authorizer}, routes: newRoutes()}
	s.HandleStream("clusters", "proxy", s.proxy)
	return s, nil
}

// HandleStream serves a subresource of cluster.atoll.io and all paths below it, for
// as long as a request lasts. The hub allows that only to a few names, such as proxy and attach.
func (s *Server) HandleStream(resource, subresource string, handler caller.Handler) {
	s.routes.streams[stream{resource, subresource}] = handler
}

// HandleGroup serves a further API, and registers it with the hub unless someone else has.
func (s *Server) HandleGroup(group Group) { s.routes.groups[group.GroupVersion] = group }

// Run serves until ctx ends. The hub must be synced.
func (s *Server) Run(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.options.BindAddress)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	defer func() { _ = listener.Close() }() // The server has closed it, if it came to run.
	certificates, err := newCertificates(s.options.CertificatePeriod, time.Now)
	if err != nil {
		return err
	}
	if err := s.delegation.start(ctx, &running); err != nil {
		return fmt.Errorf("reading how the hub vouches for its callers: %w", err)
	}
	// Given the controller itself, the server would run it a second time.
	clientCA := struct {
		dynamiccertificates.CAContentProvider
	}{s.delegation.frontProxyCA}
	generic, err := s.build(ctx, &server.SecureServingInfo{Listener: listener, Cert: certificates, ClientCA: clientCA})
	if err != nil {
		return err
	}
	stopped, _, err := generic.PrepareRun().NonBlockingRunWithContext(ctx, shutdownTimeout)
	if err != nil {
		return err
	}
	defer func() {
		cancel()
		<-stopped
	}()
	served := []schema.GroupVersion{clusterv1alpha1.GroupVersion}
	for version := range s.routes.groups {
		served = append(served, version)
	}
	return newPublisher(s.Hub, s.options.endpoint(), served, certificates).run(ctx, s.Published)
}

func (s *Server) build(ctx context.Context, serving *server.SecureServingInfo) (*server.GenericAPIServer, error) {
	scheme, codecs, err := newScheme()
	if err != nil {
		return nil, err
	}
	config := server.NewConfig(codecs)
	config.SecureServing, config.ExternalAddress = serving, serving.Listener.Addr().String()
	config.Authentication.Authenticator, config.Authentication.RequestHeaderConfig = s.delegation.authenticator, s.delegation.headers
	config.Authorization.Authorizer = s.delegation.authorizer
	config.LoopbackClientConfig = &restclient.Config{} // It never calls itself.
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	config.EnableIndex, config.EnableProfiling, config.EnableMetrics = false, false, false
	config.LongRunningFunc = filters.BasicLongRunningRequestCheck(sets.NewString("watch"), sets.NewString("proxy", "attach"))
	config.BuildHandlerChainFunc = func(installed http.Handler, c *server.Config) http.Handler {
		return server.DefaultBuildHandlerChain(s.routes.before(ctx, installed), c)
	}
	describe(config, scheme)
	generic, err := config.Complete(nil).New("atoll", server.NewEmptyDelegate())
	if err != nil {
		return nil, err
	}

	group := server.NewDefaultAPIGroupInfo(clusterv1alpha1.GroupVersion.Group, scheme, metav1.ParameterCodec, codecs)
	group.NegotiatedSerializer = withoutProtobuf{codecs}
	group.VersionedResourcesStorageMap[clusterv1alpha1.GroupVersion.Version] = map[string]rest.Storage{
		"clusters": newClusters(s.Hub),
		"works":    &works{Inputs: s.Inputs, rights: s.Rights},
	}
	errs := []error{generic.InstallAPIGroup(&group)}
	for _, further := range s.routes.groups {
		errs = append(errs, further.announce(generic))
	}
	return generic, errors.Join(errs...)
}
