package enroll

import (
	"context"
	"errors"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	authenticationv1client "k8s.io/client-go/kubernetes/typed/authentication/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/install"
)

// ErrOwnAccount says that the account to be revoked is the one in use, as when a lost hub's Secrets are put on a new one.
var ErrOwnAccount = errors.New("this hub uses the previous hub's token there: run `atoll join` for it, which gives this one an account of its own")

// AccountName is that of a hub's ServiceAccount and ClusterRoleBinding in a member.
func AccountName(hubID string) string { return hubAccount(nil, hubID).name }

// Hubs returns the IDs of the hubs that Join has given an account in a member.
func Hubs(ctx context.Context, member *rest.Config) (ids []string, _ error) {
	c, err := install.NewClient(member)
	if err != nil {
		return nil, err
	}
	var bindings rbacv1.ClusterRoleBindingList
	if err := c.List(ctx, &bindings, client.HasLabels{enrolledByLabel}); err != nil {
		return nil, err
	}
	for _, binding := range bindings.Items {
		if id := binding.Labels[enrolledByLabel]; binding.Name == AccountName(id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Revoke takes away the account that Join gave another hub in a member, and its agent with it.
func Revoke(ctx context.Context, member *rest.Config, hubID string) error {
	reviews, err := authenticationv1client.NewForConfig(member)
	if err != nil {
		return err
	}
	self, err := reviews.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("ask whose credentials are in use: %w", err)
	}
	if self.Status.UserInfo.Username == serviceaccount.MakeUsername(v1alpha1.SystemNamespace, AccountName(hubID)) {
		return ErrOwnAccount
	}
	c, err := install.NewClient(member)
	if err != nil {
		return err
	}
	_, err = hubAccount(c, hubID).remove(ctx)
	return err
}
