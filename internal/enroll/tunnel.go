package enroll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	authorizationv1client "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/tunnel"
)

// joinByTunnel installs the agent, with a token of the hub's. No credential of the member's leaves it.
// created is what this join has made in the member so far.
func (j joiner) joinByTunnel(ctx context.Context, own account, binding *rbacv1.ClusterRoleBinding, created []client.Object) error {
	agent, pass := agent{own}, agentAccount(j.hub, "atoll-agent-"+j.member.id, j.Name)
	passBinding, granted, err := pass.ensure(ctx)
	undo := func(cause error) error { return pass.undo(ctx, own.undo(ctx, cause, created), granted) }
	if err != nil {
		return undo(fmt.Errorf("on the hub: %w", err))
	}
	token, err := pass.requestToken(ctx, passBinding)
	if err != nil {
		return undo(fmt.Errorf("on the hub: %w", err))
	}
	granted = append(granted, token)
	earlier, err := agent.server(ctx)
	if err != nil {
		return undo(fmt.Errorf("in the member: %w", err))
	}
	server := cmp.Or(j.Tunnel.HubServer, earlier)
	kubeconfig, err := j.kubeconfig(ctx, pass, token, server, j.mayAttach)
	if err != nil {
		return undo(err)
	}

	deployment, err := agent.deploy(ctx, binding, j.Name, j.Tunnel.Image)
	if created = append(created, deployment...); err != nil {
		return undo(fmt.Errorf("in the member: %w", err))
	}
	secret, err := agent.storeKubeconfig(ctx, binding, kubeconfig)
	if created = append(created, secret...); err != nil {
		return undo(fmt.Errorf("in the member: %w", err))
	}
	if len(secret) == 0 {
		granted = nil // An earlier agent now depends on the new token.
	}
	// A member that works is not given up for an agent that may not.
	if j.previous != nil && j.previous.Spec.Tunnel == nil && j.previous.Status.Healthy {
		j.progress.Print("Waiting for the agent to reach the hub")
		if err := agent.awaitReady(ctx); err != nil {
			return undo(fmt.Errorf("%s stays as it was, since %w", j.Name, err))
		}
	}
	if err := j.register(ctx, v1alpha1.SecretReference{}, &v1alpha1.Tunnel{ServiceAccountName: pass.name}); err != nil {
		return undo(err)
	}

	server = cmp.Or(server, j.endpoint.Server)
	j.progress.Printf("Deployment %s in %s dials %s, and acts for the hub as cluster-admin", systemKey(AgentName(j.hub.id)), j.Name, server)
	if isLoopback(server) {
		j.progress.Print("No pod can reach that address: unless the agent runs on this machine, join again with --hub-server")
	}
	err = errors.Join(pass.revokeTokens(ctx, token.Name), own.revokeTokens(ctx, ""))
	if j.previous != nil && j.previous.Spec.Tunnel == nil {
		err = errors.Join(err, forgetCredentials(ctx, j.hub, j.all, j.previous, j.progress))
	}
	return j.explainUnrevoked(err)
}

// mayAttach asks the hub whether an agent would be let in.
func (j joiner) mayAttach(ctx context.Context, config *rest.Config) error {
	reviews, err := authorizationv1client.NewForConfig(config)
	if err != nil {
		return err
	}
	review, err := reviews.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "get", Group: tunnel.AttachGroup, Resource: tunnel.AttachResource, Subresource: tunnel.AttachSubresource, Name: j.Name,
		}},
	}, metav1.CreateOptions{})
	if err == nil && !review.Status.Allowed {
		return apierrors.NewForbidden(schema.GroupResource{Group: tunnel.AttachGroup, Resource: tunnel.AttachResource}, j.Name, errors.New("it may not attach"))
	}
	return err
}

func isLoopback(server string) bool {
	address, err := url.Parse(server)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	return ip.IsLoopback() || address.Hostname() == "localhost"
}
