// Package enroll brings clusters into a fleet, and takes them out of it.
package enroll

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/install"
)

// enrolledByLabel marks what Join makes, with the ID of the hub. It is not
// v1alpha1.HubLabel, because these objects are not copies of anything.
const enrolledByLabel = "atoll.io/enrolled-by"

// agentOfLabel marks an agent's token with its member's name, by which it can be found and revoked.
const agentOfLabel = "atoll.io/agent-of"

// A cluster is a connection to a hub or a member that has answered.
type cluster struct {
	client.Client

	// id is the UID of its kube-system namespace.
	id     string
	config *rest.Config
}

func connect(ctx context.Context, config *rest.Config) (cluster, error) {
	c, err := install.NewClient(config)
	if err != nil {
		return cluster{}, err
	}
	var system corev1.Namespace
	if err := c.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
		return cluster{}, err
	}
	return cluster{Client: client.WithFieldOwner(c, v1alpha1.FieldManager), id: string(system.UID), config: config}, nil
}

// registrations are all those of one hub.
type registrations []v1alpha1.ClusterRegistration

func listRegistrations(ctx context.Context, hub client.Reader) (registrations, error) {
	var list v1alpha1.ClusterRegistrationList
	if err := hub.List(ctx, &list); err != nil {
		return nil, install.ExplainList(fmt.Errorf("list the hub's clusters: %w", err))
	}
	return list.Items, nil
}

func (rs registrations) find(match func(v1alpha1.ClusterRegistration) bool) *v1alpha1.ClusterRegistration {
	if i := slices.IndexFunc(rs, match); i >= 0 {
		return &rs[i]
	}
	return nil
}

func (rs registrations) named(name string) *v1alpha1.ClusterRegistration {
	return rs.find(func(r v1alpha1.ClusterRegistration) bool { return r.Name == name })
}

// missing returns the error for a name that no registration has.
func (rs registrations) missing(name string) error {
	if len(rs) == 0 {
		return fmt.Errorf("no cluster is named %q: the hub has no members", name)
	}
	names := make([]string, len(rs))
	for i := range rs {
		names[i] = rs[i].Name
	}
	return fmt.Errorf("no cluster is named %q: the members are %s", name, strings.Join(names, ", "))
}

// otherOfCluster returns a registration of the cluster id that is not called name.
func (rs registrations) otherOfCluster(name, id string) *v1alpha1.ClusterRegistration {
	return rs.find(func(r v1alpha1.ClusterRegistration) bool { return r.Name != name && clusterID(&r) == id })
}

// otherWithSecret returns a registration that uses secret and is not called name.
func (rs registrations) otherWithSecret(name, secret string) *v1alpha1.ClusterRegistration {
	return rs.find(func(r v1alpha1.ClusterRegistration) bool {
		return r.Name != name && r.Spec.KubeconfigSecretRef.Name == secret
	})
}

// sharing returns another registration that has the same credentials as one.
func (rs registrations) sharing(one *v1alpha1.ClusterRegistration) *v1alpha1.ClusterRegistration {
	return rs.find(func(r v1alpha1.ClusterRegistration) bool {
		return r.Name != one.Name && r.Spec.KubeconfigSecretRef == one.Spec.KubeconfigSecretRef && ptr.Equal(r.Spec.Tunnel, one.Spec.Tunnel)
	})
}

// clusterID is empty for a hand-written registration that has never been reached.
func clusterID(r *v1alpha1.ClusterRegistration) string {
	return cmp.Or(r.Spec.ClusterID, r.Status.ClusterID)
}

func systemKey(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: v1alpha1.SystemNamespace, Name: name}
}

// deleteExactly deletes the object that was read, and no later one of its name.
func deleteExactly(ctx context.Context, c client.Writer, object client.Object, opts ...client.DeleteOption) error {
	return client.IgnoreNotFound(c.Delete(ctx, object, append(opts, client.Preconditions{UID: new(object.GetUID())})...))
}
