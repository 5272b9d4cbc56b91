package enroll

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/tunnel"
)

const tokenTimeout = 30 * time.Second

var errForeign = errors.New("it exists, and Atoll did not make it")

// An account is one hub's identity in a member, or an agent's on the hub: a
// ServiceAccount, its binding to a role, and its tokens.
//
// The binding owns the rest. An account that removes itself loses its rights
// with the first deletion, so that one has to take everything with it.
type account struct {
	cluster     client.Client
	hubID, name string
	// agentOf is the one member that the account may attach. Without it, the account is cluster-admin.
	agentOf string
}

// hubAccount's name has the hub's ID in it, so that several hubs can share a member.
func hubAccount(member client.Client, hubID string) account {
	return account{cluster: member, hubID: hubID, name: "atoll-" + hubID}
}

func agentAccount(hub cluster, name, member string) account {
	return account{cluster: hub, hubID: hub.id, name: name, agentOf: member}
}

func (a account) labels() map[string]string { return map[string]string{enrolledByLabel: a.hubID} }

func (a account) made(object client.Object) bool {
	return object.GetLabels()[enrolledByLabel] == a.hubID
}

func (a account) emptyBinding() *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: a.name}}
}

func (a account) emptyRole() *rbacv1.ClusterRole {
	return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: a.name}}
}

func (a account) emptyServiceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: a.name}}
}

// ensure makes or repairs the account. It returns the binding, and what it has
// created, even beside an error.
func (a account) ensure(ctx context.Context) (binding *rbacv1.ClusterRoleBinding, created []client.Object, err error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SystemNamespace}}
	if err := a.cluster.Create(ctx, namespace); client.IgnoreAlreadyExists(err) != nil {
		return nil, nil, fmt.Errorf("create namespace %s: %w", namespace.Name, err)
	}
	binding = a.emptyBinding()
	created, err = a.write(ctx, "ClusterRoleBinding", binding, func() {
		binding.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"}
		if a.agentOf != "" {
			binding.RoleRef.Name = a.name
		}
		binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: v1alpha1.SystemNamespace, Name: a.name}}
	})
	if err != nil {
		return nil, created, err
	}
	identity := a.emptyServiceAccount()
	more, err := a.write(ctx, "ServiceAccount", identity, func() {
		identity.OwnerReferences = ownedBy(binding)
		identity.AutomountServiceAccountToken = new(false)
	})
	if created = append(created, more...); err != nil || a.agentOf == "" {
		return binding, created, err
	}
	role := a.emptyRole()
	more, err = a.write(ctx, "ClusterRole", role, func() {
		role.OwnerReferences = ownedBy(binding)
		role.Rules = []rbacv1.PolicyRule{{
			Verbs: []string{"get"}, APIGroups: []string{tunnel.AttachGroup},
			Resources: []string{tunnel.AttachResource + "/" + tunnel.AttachSubresource}, ResourceNames: []string{a.agentOf},
		}}
	})
	return binding, append(created, more...), err
}

// write makes or repairs one object, and returns it if it is new.
func (a account) write(ctx context.Context, kind string, object client.Object, shape func()) (created []client.Object, err error) {
	result, err := controllerutil.CreateOrUpdate(ctx, a.cluster, object, func() error {
		if object.GetUID() == "" {
			object.SetLabels(a.labels())
		} else if !a.made(object) {
			return errForeign
		}
		shape()
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("write %s %s: %w", kind, object.GetName(), err)
	}
	if result == controllerutil.OperationResultCreated {
		created = append(created, object)
	}
	return created, nil
}

// undo deletes what a failed join created, and returns its cause.
func (a account) undo(ctx context.Context, cause error, created []client.Object) error {
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	for _, object := range slices.Backward(created) {
		if err := deleteExactly(ctx, a.cluster, object); err != nil {
			return errors.Join(cause, fmt.Errorf("ClusterRoleBinding %s and what it owns remain: %w", a.name, err))
		}
	}
	return cause
}

func ownedBy(binding *rbacv1.ClusterRoleBinding) []metav1.OwnerReference {
	return []metav1.OwnerReference{{
		APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRoleBinding", Name: binding.Name, UID: binding.UID,
	}}
}

// requestToken creates a Secret for the cluster to put a new token in.
func (a account) requestToken(ctx context.Context, binding *rbacv1.ClusterRoleBinding) (*corev1.Secret, error) {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       v1alpha1.SystemNamespace,
			GenerateName:    a.name + "-",
			Labels:          a.labels(),
			Annotations:     map[string]string{corev1.ServiceAccountNameKey: a.name},
			OwnerReferences: ownedBy(binding),
		},
		Type: corev1.SecretTypeServiceAccountToken,
	}
	if a.agentOf != "" {
		secret.Labels[agentOfLabel] = a.agentOf
	}
	if err := a.cluster.Create(ctx, secret); err != nil {
		return nil, fmt.Errorf("create a token Secret: %w", err)
	}
	return secret, nil
}

func (a account) awaitToken(ctx context.Context, key client.ObjectKey) (string, error) {
	var secret corev1.Secret
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, tokenTimeout, true, func(ctx context.Context) (bool, error) {
		err := a.cluster.Get(ctx, key, &secret)
		return len(secret.Data[corev1.ServiceAccountTokenKey]) > 0, err
	})
	if err != nil {
		return "", fmt.Errorf("wait for kube-controller-manager to put a token in Secret %s: %w", key, err)
	}
	return string(secret.Data[corev1.ServiceAccountTokenKey]), nil
}

func (a account) tokens(ctx context.Context) ([]corev1.Secret, error) {
	var secrets corev1.SecretList
	err := a.cluster.List(ctx, &secrets, client.InNamespace(v1alpha1.SystemNamespace), client.MatchingLabels(a.labels()),
		client.MatchingFields{"type": string(corev1.SecretTypeServiceAccountToken)})
	return slices.DeleteFunc(secrets.Items, func(s corev1.Secret) bool { return s.Annotations[corev1.ServiceAccountNameKey] != a.name }), err
}

// revokeTokens deletes every token but keep.
func (a account) revokeTokens(ctx context.Context, keep string) error {
	tokens, err := a.tokens(ctx)
	for _, token := range tokens {
		if token.Name != keep {
			err = errors.Join(err, deleteExactly(ctx, a.cluster, &token))
		}
	}
	return err
}

// existing reads objects, and returns those that Atoll made.
func (a account) existing(ctx context.Context, objects []client.Object) (found []client.Object, err error) {
	for _, object := range objects {
		if err := a.cluster.Get(ctx, client.ObjectKeyFromObject(object), object); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if a.made(object) {
			found = append(found, object)
		}
	}
	return found, nil
}

// remove deletes what Atoll made of the account, and reports whether there was any.
func (a account) remove(ctx context.Context) (found bool, err error) {
	binding := a.emptyBinding()
	parts := []client.Object{binding, a.emptyServiceAccount()}
	if a.agentOf != "" {
		parts = append(parts, a.emptyRole())
	} else {
		parts = append(parts, agent{a}.parts()...)
	}
	if parts, err = a.existing(ctx, parts); err != nil {
		return false, err
	}
	tokens, err := a.tokens(ctx)
	if err != nil {
		return false, err
	}
	for i := range tokens {
		parts = append(parts, &tokens[i])
	}
	for i, part := range parts {
		err := deleteExactly(ctx, a.cluster, part)
		if i > 0 && a.made(binding) && (apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsServiceUnavailable(err)) {
			break // The caller was this account, or came through its agent. The garbage collector does the rest.
		} else if err != nil {
			return false, err
		}
	}
	return len(parts) > 0, nil
}
