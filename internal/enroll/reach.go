package enroll

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// memberTimeout bounds each request that is made with the stored credentials.
const memberTimeout = 10 * time.Second

// errWrongMember is a mistake of the caller's, and so is never overridden.
var errWrongMember = errors.New("the member's kubeconfig leads to another cluster")

// Reach returns credentials that have been seen to lead to a member: the given
// ones, or if those are nil the ones that the hub stores.
func Reach(ctx context.Context, hub client.Reader, member *v1alpha1.ClusterRegistration, given *rest.Config) (_ *rest.Config, err error) {
	var secret *corev1.Secret
	if given == nil {
		if secret, err = storedSecret(ctx, hub, member); err != nil {
			return nil, err
		}
	}
	reached, err := reach(ctx, member, secret, given)
	return reached.config, err
}

func secretKeyOf(member *v1alpha1.ClusterRegistration) client.ObjectKey {
	return systemKey(member.Spec.KubeconfigSecretRef.Name)
}

// storedSecret returns nil if the Secret is missing.
func storedSecret(ctx context.Context, hub client.Reader, member *v1alpha1.ClusterRegistration) (*corev1.Secret, error) {
	secret := new(corev1.Secret)
	if err := hub.Get(ctx, secretKeyOf(member), secret); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return secret, nil
}

func reach(ctx context.Context, registration *v1alpha1.ClusterRegistration, secret *corev1.Secret, given *rest.Config) (_ cluster, err error) {
	config := given
	if given == nil {
		if config, err = storedConfig(registration, secret); err != nil {
			return cluster{}, err
		}
	}
	member, err := connect(ctx, config)
	switch want := clusterID(registration); {
	case apierrors.IsUnauthorized(err):
		return cluster{}, fmt.Errorf("it rejects the credentials (401 Unauthorized from %s)", config.Host)
	case apierrors.IsForbidden(err):
		return cluster{}, fmt.Errorf("the credentials lack rights in it: %w", err)
	case err != nil:
		return cluster{}, fmt.Errorf("it is unreachable: %w", err)
	case want == "" || want == member.id:
		return member, nil
	case given != nil:
		return cluster{}, fmt.Errorf("%w: %s has the ID %s, but %s has %s", errWrongMember, registration.Name, want, config.Host, member.id)
	default:
		return cluster{}, fmt.Errorf("the stored credentials lead to another cluster (ID %s, not %s)", member.id, want)
	}
}

func storedConfig(member *v1alpha1.ClusterRegistration, secret *corev1.Secret) (*rest.Config, error) {
	if secret == nil {
		return nil, fmt.Errorf("its credentials are missing: the hub has no Secret %s", secretKeyOf(member))
	}
	config, err := readKubeconfig(secret.Data[v1alpha1.KubeconfigKey])
	if err != nil {
		return nil, fmt.Errorf("its credentials in Secret %s cannot be used: %w", secretKeyOf(member), err)
	}
	config.Timeout = memberTimeout
	return config, nil
}
