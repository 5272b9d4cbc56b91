package enroll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// verifyTimeout lets a new account reach the caches of each of a cluster's API servers.
const verifyTimeout = 10 * time.Second

// Join makes member a member of hub's fleet. The hub is given a ServiceAccount
// of its own there, never the caller's credentials: it holds a token of that, or
// an agent runs as it. Joining again under the same name replaces the token. A
// join that fails takes back the rights that it gave.
func Join(ctx context.Context, hub, member *rest.Config, opts Options) (err error) {
	if err := opts.Validate(); err != nil {
		return err
	}
	j := joiner{Options: opts, progress: log.New(cmp.Or(opts.Progress, io.Discard), "", 0)}
	dialled, whose := member, "member"
	if opts.Tunnel != nil {
		dialled, whose = hub, "hub"
	}
	if j.endpoint, err = endpoint(dialled); err != nil {
		return fmt.Errorf("the %s's kubeconfig: %w", whose, err)
	}
	if j.hub, err = connect(ctx, hub); err != nil {
		return fmt.Errorf("reach the hub: %w", err)
	}
	if j.member, err = connect(ctx, member); err != nil {
		return fmt.Errorf("reach the member: %w", err)
	}
	if err := j.checkNames(ctx); err != nil {
		return err
	}
	return withLock(ctx, j.hub, j.member.id, j.progress, j.join)
}

type joiner struct {
	Options

	hub, member cluster
	// endpoint is the cluster that is to be dialled: the member, or with a tunnel the hub.
	endpoint clientcmdapi.Cluster
	progress *log.Logger

	all registrations
	// previous is nil for a new member.
	previous *v1alpha1.ClusterRegistration
}

func (j joiner) secretName() string { return j.Name + "-kubeconfig" }

func (j joiner) join(ctx context.Context) error {
	if err := j.checkNames(ctx); err != nil { // Again, since another join may have held the lock.
		return err
	}
	if j.member.id == j.hub.id {
		j.progress.Printf("%s is the hub's own cluster: its workloads will run beside the hub", j.Name)
	}
	account := hubAccount(j.member, j.hub.id)
	binding, created, err := account.ensure(ctx)
	if err != nil {
		return account.undo(ctx, fmt.Errorf("in the member: %w", err), created)
	}
	if j.Tunnel != nil {
		return j.joinByTunnel(ctx, account, binding, created)
	}
	token, err := account.requestToken(ctx, binding)
	if err != nil {
		return account.undo(ctx, fmt.Errorf("in the member: %w", err), created)
	}
	kubeconfig, err := j.kubeconfig(ctx, account, token, j.Server, func(ctx context.Context, config *rest.Config) error {
		_, err := connect(ctx, config)
		return err
	})
	if err == nil {
		err = j.store(ctx, kubeconfig)
	}
	if err != nil {
		return account.undo(ctx, err, append(created, token))
	}
	j.progress.Printf("The hub acts in %s as ServiceAccount %s, which is cluster-admin", j.Name, systemKey(account.name))
	err = errors.Join(account.revokeTokens(ctx, token.Name), agent{account}.remove(ctx))
	if j.previous != nil && j.previous.Spec.Tunnel != nil {
		err = errors.Join(err, forgetCredentials(ctx, j.hub, j.all, j.previous, j.progress))
	}
	return j.explainUnrevoked(err)
}

func (j joiner) explainUnrevoked(err error) error {
	if err != nil {
		return fmt.Errorf("%s has joined, but its earlier credentials could not be revoked: %w", j.Name, err)
	}
	return nil
}

// checkNames reads the registrations. It refuses a cluster that has another
// name, and a name or a Secret that is another's.
func (j *joiner) checkNames(ctx context.Context) (err error) {
	if j.all, err = listRegistrations(ctx, j.hub); err != nil {
		return err
	}
	if j.previous = j.all.named(j.Name); j.previous != nil {
		if err := j.checkSameCluster(j.previous); err != nil {
			return err
		}
		if j.previous.Spec.Tunnel != nil && j.Tunnel == nil && !j.LeaveTunnel {
			return fmt.Errorf("%s is behind a tunnel: give --tunnel to keep that, or --tunnel=false to have the hub dial it", j.Name)
		}
	}
	if other := j.all.otherOfCluster(j.Name, j.member.id); other != nil {
		return fmt.Errorf("this cluster has already joined as %s: use that name, or run `atoll unjoin %[1]s` first", other.Name)
	}
	if j.Tunnel != nil {
		return nil
	}
	if other := j.all.otherWithSecret(j.Name, j.secretName()); other != nil {
		return fmt.Errorf("the hub's Secret %s holds the credentials of %s: choose another name", systemKey(j.secretName()), other.Name)
	}
	if j.previous != nil && j.previous.Spec.KubeconfigSecretRef.Name == j.secretName() {
		return nil
	}
	var secret corev1.Secret
	if err := j.hub.Get(ctx, systemKey(j.secretName()), &secret); err != nil {
		return client.IgnoreNotFound(err)
	}
	if !metav1.HasLabel(secret.ObjectMeta, enrolledByLabel) {
		return fmt.Errorf("the hub has a Secret %s that Atoll did not make: delete it, or choose another name", systemKey(secret.Name))
	}
	return nil
}

func (j joiner) checkSameCluster(r *v1alpha1.ClusterRegistration) error {
	if id := clusterID(r); id != "" && id != j.member.id {
		return fmt.Errorf("the name %s is taken by another cluster (ID %s): choose another, or run `atoll unjoin %[1]s` first", j.Name, id)
	}
	return nil
}

// A trial is a request that a new token should be good for.
type trial func(context.Context, *rest.Config) error

// kubeconfig returns one for the endpoint, or for another server, once its token is seen to work.
func (j joiner) kubeconfig(ctx context.Context, account account, secret *corev1.Secret, server string, try trial) ([]byte, error) {
	token, err := account.awaitToken(ctx, client.ObjectKeyFromObject(secret))
	if err != nil {
		return nil, fmt.Errorf("at %s: %w", j.endpoint.Server, err)
	}
	if err := j.verify(ctx, token, try); err != nil {
		return nil, fmt.Errorf("the new ServiceAccount's token does not work at %s: %w", j.endpoint.Server, err)
	}
	stored := j.endpoint
	stored.Server = cmp.Or(server, stored.Server)
	return writeKubeconfig(j.Name, stored, token)
}

func (j joiner) verify(ctx context.Context, token string, try trial) error {
	kubeconfig, err := writeKubeconfig(j.Name, j.endpoint, token)
	if err != nil {
		return err
	}
	config, err := readKubeconfig(kubeconfig)
	if err != nil {
		return err
	}
	var refusal error
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, verifyTimeout, true, func(ctx context.Context) (bool, error) {
		err := try(ctx, config)
		if apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) {
			refusal = err
			return false, nil
		}
		return err == nil, err
	})
	if err != nil {
		return cmp.Or(refusal, err)
	}
	return nil
}

// store creates the Secret before the registration, so that the manager never
// misses it, but overwrites one only after: the registration settles which of
// two clusters that ask for one name at once gets it.
func (j joiner) store(ctx context.Context, kubeconfig []byte) error {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: v1alpha1.SystemNamespace,
			Name:      j.secretName(),
			Labels:    map[string]string{enrolledByLabel: j.hub.id},
		},
		Data: map[string][]byte{v1alpha1.KubeconfigKey: kubeconfig},
	}
	err := j.hub.Create(ctx, secret)
	existed := apierrors.IsAlreadyExists(err)
	if err != nil && !existed {
		return fmt.Errorf("store the credentials on the hub: %w", err)
	}
	if err := j.register(ctx, v1alpha1.SecretReference{Name: secret.Name}, nil); err != nil || !existed {
		return err
	}
	// A patch from nothing sets the one key, and leaves the rest as it is.
	before := &corev1.Secret{ObjectMeta: secret.ObjectMeta}
	if err := j.hub.Patch(ctx, secret, client.MergeFrom(before)); err != nil {
		return fmt.Errorf("store the credentials on the hub: %w", err)
	}
	return nil
}

func (j joiner) register(ctx context.Context, secret v1alpha1.SecretReference, tunnel *v1alpha1.Tunnel) error {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(conflictBackoff(), raced, func() error {
		r := &v1alpha1.ClusterRegistration{ObjectMeta: metav1.ObjectMeta{Name: j.Name}}
		_, err := controllerutil.CreateOrUpdate(ctx, j.hub, r, func() error {
			if err := j.checkSameCluster(r); err != nil {
				return err
			}
			r.Labels = labels.Merge(r.Labels, j.Labels)
			r.Spec.Region = j.Region
			r.Spec.Zone = cmp.Or(j.Zone, r.Spec.Zone)
			r.Spec.Provider = cmp.Or(j.Provider, r.Spec.Provider)
			r.Spec.ClusterID = j.member.id
			r.Spec.KubeconfigSecretRef, r.Spec.Tunnel = secret, tunnel
			return nil
		})
		return err
	})
}

// conflictBackoff outlasts a burst of other writers to one registration.
func conflictBackoff() wait.Backoff {
	return wait.Backoff{Steps: 20, Duration: 10 * time.Millisecond, Factor: 1.2, Jitter: 1}
}
