package operator

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/operator/credentials"
)

// readSecrets reads those that pods mount, as far as they exist.
func (p *pass) readSecrets(ctx context.Context) error {
	var names []string
	for _, holder := range credentials.Holders() {
		names = append(names, p.hub.SecretName(holder))
	}
	for _, input := range p.hub.Inputs() {
		names = append(names, input.Name)
	}
	for _, name := range names {
		var secret corev1.Secret
		if err := p.host.Get(ctx, client.ObjectKey{Namespace: p.hub.Namespace, Name: name}, &secret); err == nil {
			p.hub.Secrets[name] = secret.Data
		} else if !apierrors.IsNotFound(err) {
			return fmt.Errorf("read the Secret %s: %w", name, err)
		}
	}
	return nil
}

// keepCredentials issues what is missing or due. The Service goes first, since its addresses are in a certificate.
func (p *pass) keepCredentials(ctx context.Context) error {
	authorities, err := p.openAuthorities(ctx)
	if err != nil {
		return err
	}
	// A change that the host refuses leaves the Service as it was, and stops no renewal.
	service, err := p.keep(ctx, p.hub.Service())
	if err := p.note(err); err != nil || service == nil {
		return err
	}
	p.service = service.(*corev1.Service)
	present := map[credentials.Holder]credentials.Files{}
	for _, holder := range credentials.Holders() {
		present[holder] = p.hub.Secrets[p.hub.SecretName(holder)]
	}
	needs := p.hub.Needs(p.service)
	issued, next, err := authorities.Issue(needs, present, p.now)
	if err != nil {
		return err
	}
	for _, holder := range credentials.Holders() {
		if files, needed := issued[holder]; needed {
			if _, err := p.keep(ctx, p.hub.Secret(holder, files)); err != nil {
				return err
			}
			p.hub.Secrets[p.hub.SecretName(holder)] = files
		}
	}
	p.status.Endpoint, p.status.KubeconfigSecretName = needs.Endpoint, p.hub.SecretName(credentials.Admin)
	p.status.NextRenewalTime = &metav1.Time{Time: next}
	return nil
}

// openAuthorities reads the hub's authorities and record, or makes those of a new hub.
func (p *pass) openAuthorities(ctx context.Context) (none credentials.Authorities, _ error) {
	key, secret := client.ObjectKeyFromObject(p.hub.Authorities(nil)), &corev1.Secret{}
	err := p.host.Get(ctx, key, secret)
	if apierrors.IsNotFound(err) {
		secret, err = p.createAuthorities(ctx, key.Name)
	}
	if err != nil {
		return none, err
	}
	p.authorities, p.hub.Past = secret, secret.Annotations
	authorities, files, err := credentials.OpenAuthorities(secret.Data, p.now)
	if err != nil {
		return none, stall(v1alpha1.ReasonAuthoritiesInvalid, "the Secret %s cannot be read, so restore it from a backup: %v", key.Name, err)
	}
	return authorities, p.amendAuthorities(ctx, func(s *corev1.Secret) { s.Data = files })
}

func (p *pass) createAuthorities(ctx context.Context, name string) (*corev1.Secret, error) {
	// New ones would void every kubeconfig and token, and part etcd's members as they were restarted one by one.
	if p.status.KubeconfigSecretName != "" {
		return nil, stall(v1alpha1.ReasonAuthoritiesInvalid,
			"the Secret %s is gone, so no certificate can be renewed: restore it, or for new authorities delete the ControlPlane and make it again", name)
	}
	files, err := credentials.NewAuthorities(p.now)
	if err != nil {
		return nil, err
	}
	secret := p.hub.Authorities(files)
	return secret, explain("Secret", name, p.host.Create(ctx, secret))
}

// amendAuthorities writes a change, if it is one. That Secret is never applied, which could overwrite keys that were not seen.
func (p *pass) amendAuthorities(ctx context.Context, change func(*corev1.Secret)) error {
	amended := p.authorities.DeepCopy()
	if change(amended); equality.Semantic.DeepEqual(amended, p.authorities) {
		return nil
	}
	if err := p.host.Patch(ctx, amended, client.MergeFromWithOptions(p.authorities, client.MergeFromWithOptimisticLock{})); err != nil {
		return explain("Secret", amended.Name, err)
	}
	p.authorities, p.hub.Past = amended, amended.Annotations
	return nil
}
