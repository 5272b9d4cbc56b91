package enroll

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const tokenTimeout = 30 * time.Second

// An account is one hub's identity in one member: a ServiceAccount, its binding
// to cluster-admin, and its tokens.
//
// The binding owns the rest. An account that removes itself loses its rights
// with the first deletion, so that one has to take everything with it.
type account struct {
	member client.Client
	hubID  string
}

// name has the hub's ID in it, so that several hubs can share a member.
func (a account) name() string { return "atoll-" + a.hubID }

func (a account) labels() map[string]string { return map[string]string{enrolledByLabel: a.hubID} }

func (a account) made(object client.Object) bool {
	return object.GetLabels()[enrolledByLabel] == a.hubID
}

func (a account) emptyBinding() *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: a.name()}}
}

func (a account) emptyServiceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: a.name()}}
}

// ensure makes or repairs the account. It returns the binding, and what it has
// created, even beside an error.
func (a account) ensure(ctx context.Context) (binding *rbacv1.ClusterRoleBinding, created []client.Object, err error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SystemNamespace}}
	if err := a.member.Create(ctx, namespace); client.IgnoreAlreadyExists(err) != nil {
		return nil, nil, fmt.Errorf("create namespace %s: %w", namespace.Name, err)
	}
	write := func(kind string, object client.Object, shape func()) error {
		result, err := controllerutil.CreateOrUpdate(ctx, a.member, object, func() error {
			if object.GetUID() == "" {
				object.SetLabels(a.labels())
			} else if !a.made(object) {
				return errors.New("it exists, and Atoll did not make it")
			}
			shape()
			return nil
		})
		if err != nil {
			return fmt.Errorf("write %s %s: %w", kind, a.name(), err)
		}
		if result == controllerutil.OperationResultCreated {
			created = append(created, object)
		}
		return nil
	}
	binding = a.emptyBinding()
	err = write("ClusterRoleBinding", binding, func() {
		binding.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"}
		binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: v1alpha1.SystemNamespace, Name: a.name()}}
	})
	if err != nil {
		return nil, created, err
	}
	identity := a.emptyServiceAccount()
	err = write("ServiceAccount", identity, func() {
		identity.OwnerReferences = ownedBy(binding)
		identity.AutomountServiceAccountToken = new(false)
	})
	return binding, created, err
}

func ownedBy(binding *rbacv1.ClusterRoleBinding) []metav1.OwnerReference {
	return []metav1.OwnerReference{{
		APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRoleBinding", Name: binding.Name, UID: binding.UID,
	}}
}

// requestToken creates a Secret for the member to put a new token in.
func (a account) requestToken(ctx context.Context, binding *rbacv1.ClusterRoleBinding) (*corev1.Secret, error) {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       v1alpha1.SystemNamespace,
			GenerateName:    a.name() + "-",
			Labels:          a.labels(),
			Annotations:     map[string]string{corev1.ServiceAccountNameKey: a.name()},
			OwnerReferences: ownedBy(binding),
		},
		Type: corev1.SecretTypeServiceAccountToken,
	}
	if err := a.member.Create(ctx, secret); err != nil {
		return nil, fmt.Errorf("create a token Secret: %w", err)
	}
	return secret, nil
}

func (a account) awaitToken(ctx context.Context, key client.ObjectKey) (string, error) {
	var secret corev1.Secret
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, tokenTimeout, true, func(ctx context.Context) (bool, error) {
		err := a.member.Get(ctx, key, &secret)
		return len(secret.Data[corev1.ServiceAccountTokenKey]) > 0, err
	})
	if err != nil {
		return "", fmt.Errorf("wait for kube-controller-manager to put a token in Secret %s: %w", key, err)
	}
	return string(secret.Data[corev1.ServiceAccountTokenKey]), nil
}

func (a account) tokens(ctx context.Context) ([]corev1.Secret, error) {
	var secrets corev1.SecretList
	err := a.member.List(ctx, &secrets, client.InNamespace(v1alpha1.SystemNamespace), client.MatchingLabels(a.labels()),
		client.MatchingFields{"type": string(corev1.SecretTypeServiceAccountToken)})
	return secrets.Items, err
}

// revokeTokens deletes every token but keep.
func (a account) revokeTokens(ctx context.Context, keep string) error {
	tokens, err := a.tokens(ctx)
	for _, token := range tokens {
		if token.Name != keep {
			err = errors.Join(err, deleteExactly(ctx, a.member, &token))
		}
	}
	return err
}

// remove deletes what Atoll made of the account, and reports whether there was any.
func (a account) remove(ctx context.Context) (found bool, err error) {
	var parts []client.Object
	binding := a.emptyBinding()
	for _, part := range []client.Object{binding, a.emptyServiceAccount()} {
		if err := a.member.Get(ctx, client.ObjectKeyFromObject(part), part); client.IgnoreNotFound(err) != nil {
			return false, err
		}
		if a.made(part) {
			parts = append(parts, part)
		}
	}
	tokens, err := a.tokens(ctx)
	if err != nil {
		return false, err
	}
	for i := range tokens {
		parts = append(parts, &tokens[i])
	}
	for i, part := range parts {
		err := deleteExactly(ctx, a.member, part)
		if i > 0 && a.made(binding) && (apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)) {
			break // The caller was this account. The garbage collector does the rest.
		} else if err != nil {
			return false, err
		}
	}
	return len(parts) > 0, nil
}
