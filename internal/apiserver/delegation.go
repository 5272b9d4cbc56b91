package apiserver

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authentication/authenticatorfactory"
	"k8s.io/apiserver/pkg/authentication/request/headerrequest"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const (
	// frontProxyConfig is the ConfigMap in which the hub says how it passes on a caller's identity.
	frontProxyConfig = "extension-apiserver-authentication"

	// A right that is withdrawn ends within allowedFor, and one that is granted begins within deniedFor.
	allowedFor = 10 * time.Second
	deniedFor  = time.Second
)

// delegation leaves to the hub who a caller is, and what it may do. The
// library's options do the same, but only from a kubeconfig file and for ever.
type delegation struct {
	authenticator authenticator.Request
	authorizer    authorizer.Authorizer
	headers       *authenticatorfactory.RequestHeaderConfig
	frontProxyCA  *dynamiccertificates.ConfigMapCAController
	headerNames   *headerrequest.RequestHeaderAuthRequestController
}

func newDelegation(config *rest.Config) (*delegation, error) {
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	ca, err := dynamiccertificates.NewDynamicCAFromConfigMapController("front-proxy", metav1.NamespaceSystem, frontProxyConfig, "requestheader-client-ca-file", client)
	if err != nil {
		return nil, err
	}
	names := headerrequest.NewRequestHeaderAuthRequestController(frontProxyConfig, metav1.NamespaceSystem, client,
		"requestheader-username-headers", "requestheader-uid-headers", "requestheader-group-headers",
		"requestheader-extra-headers-prefix", "requestheader-allowed-names")
	d := &delegation{frontProxyCA: ca, headerNames: names, headers: &authenticatorfactory.RequestHeaderConfig{
		UsernameHeaders:     headerrequest.StringSliceProviderFunc(names.UsernameHeaders),
		UIDHeaders:          headerrequest.StringSliceProviderFunc(names.UIDHeaders),
		GroupHeaders:        headerrequest.StringSliceProviderFunc(names.GroupHeaders),
		ExtraHeaderPrefixes: headerrequest.StringSliceProviderFunc(names.ExtraHeaderPrefixes),
		AllowedClientNames:  headerrequest.StringSliceProviderFunc(names.AllowedClientNames),
		CAContentProvider:   ca,
	}}
	backoff := &wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 3}
	var errs [2]error
	d.authenticator, _, errs[0] = authenticatorfactory.DelegatingAuthenticatorConfig{
		RequestHeaderConfig:     d.headers,
		TokenAccessReviewClient: client.AuthenticationV1(), TokenAccessReviewTimeout: allowedFor, CacheTTL: allowedFor, WebhookRetryBackoff: backoff,
	}.New()
	d.authorizer, errs[1] = authorizerfactory.DelegatingAuthorizerConfig{
		SubjectAccessReviewClient: client.AuthorizationV1(), AllowCacheTTL: allowedFor, DenyCacheTTL: deniedFor, WebhookRetryBackoff: backoff,
	}.New()
	return d, errors.Join(errs[:]...)
}

// start follows the hub's settings until ctx ends, and returns once it has them.
func (d *delegation) start(ctx context.Context, running *sync.WaitGroup) error {
	if err := d.headerNames.RunOnce(ctx); err != nil {
		return err
	}
	if len(d.headerNames.UsernameHeaders()) == 0 {
		return fmt.Errorf("%w: the hub's API server has no --requestheader-username-headers", ErrUnusable)
	}
	running.Go(func() { d.headerNames.Run(ctx, 1) })
	running.Go(func() { d.frontProxyCA.Run(ctx, 1) })
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return len(d.frontProxyCA.CurrentCABundleContent()) > 0, nil
	})
}
