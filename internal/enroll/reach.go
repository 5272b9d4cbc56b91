package enroll

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/install"
)

// memberTimeout bounds each request that is made with the stored credentials.
const memberTimeout = 10 * time.Second

// errWrongMember is a mistake of the caller's, and so is never overridden.
var errWrongMember = errors.New("the member's kubeconfig leads to another cluster")

// ErrUnreachable says that a member gave no proper answer.
var ErrUnreachable = errors.New("it is unreachable")

// CredentialsError says that credentials are missing, rejected, or lead to another cluster.
type CredentialsError struct{ error }

// Reach returns credentials that have been seen to lead to a member: the given
// ones, or if those are nil the ones that the hub stores. It stores none for a
// member behind a tunnel, which is reached through its proxy, as the caller.
func Reach(ctx context.Context, hub *rest.Config, member *v1alpha1.ClusterRegistration, given *rest.Config) (*rest.Config, error) {
	var secret *corev1.Secret
	if given == nil {
		secrets, err := install.NewClient(hub)
		if err != nil {
			return nil, err
		}
		if secret, err = storedSecret(ctx, secrets, member); err != nil {
			return nil, err
		}
	}
	reached, err := reach(ctx, hub, member, secret, given)
	return reached.config, err
}

func secretKeyOf(member *v1alpha1.ClusterRegistration) client.ObjectKey {
	return systemKey(member.Spec.KubeconfigSecretRef.Name)
}

// storedSecret returns nil if the Secret is missing, or the member has a tunnel.
func storedSecret(ctx context.Context, hub client.Reader, member *v1alpha1.ClusterRegistration) (*corev1.Secret, error) {
	if member.Spec.Tunnel != nil {
		return nil, nil
	}
	secret := new(corev1.Secret)
	if err := hub.Get(ctx, secretKeyOf(member), secret); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return secret, nil
}

func reach(ctx context.Context, hub *rest.Config, registration *v1alpha1.ClusterRegistration, secret *corev1.Secret, given *rest.Config) (_ cluster, err error) {
	config := given
	if given == nil {
		if config, err = hubsWayTo(hub, registration, secret); err != nil {
			return cluster{}, err
		}
	}
	member, err := connect(ctx, config)
	switch want := clusterID(registration); {
	case apierrors.IsUnauthorized(err):
		return cluster{}, CredentialsError{fmt.Errorf("it rejects the credentials (401 Unauthorized from %s)", config.Host)}
	case apierrors.IsForbidden(err):
		return cluster{}, CredentialsError{fmt.Errorf("the credentials lack rights in it: %w", err)}
	case err != nil:
		return cluster{}, fmt.Errorf("%w: %w", ErrUnreachable, err)
	case want == "" || want == member.id:
		return member, nil
	case given != nil:
		return cluster{}, fmt.Errorf("%w: %s has the ID %s, but %s has %s", errWrongMember, registration.Name, want, config.Host, member.id)
	default:
		return cluster{}, CredentialsError{fmt.Errorf("the stored credentials lead to another cluster (ID %s, not %s)", member.id, want)}
	}
}

// ByProxy returns the way to a member through the hub, as the caller.
func ByProxy(hub *rest.Config, member string) *rest.Config {
	config := rest.CopyConfig(hub)
	config.Host, config.Timeout = strings.TrimRight(hub.Host, "/")+clusterv1alpha1.ProxyPath(member), memberTimeout
	return config
}

func hubsWayTo(hub *rest.Config, member *v1alpha1.ClusterRegistration, secret *corev1.Secret) (*rest.Config, error) {
	if member.Spec.Tunnel != nil {
		return ByProxy(hub, member.Name), nil
	}
	if secret == nil {
		return nil, CredentialsError{fmt.Errorf("its credentials are missing: the hub has no Secret %s", secretKeyOf(member))}
	}
	config, err := readKubeconfig(secret.Data[v1alpha1.KubeconfigKey])
	if err != nil {
		return nil, fmt.Errorf("its credentials in Secret %s cannot be used: %w", secretKeyOf(member), err)
	}
	config.Timeout = memberTimeout
	return config, nil
}
