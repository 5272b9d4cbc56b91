package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/enroll"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

// The fleet is about as large as the users' demand, so that work waits and is preempted.
const (
	memberCount = 3
	nodeCount   = 2
)

type fleet struct {
	*sandbox.Sandbox
	progress *log.Logger
	hub      client.WithWatch
	members  map[string]*member
}

type member struct {
	sandbox.Member
	// direct is the soak's own way to the member. The manager's is through the relay.
	direct client.WithWatch
	relay  *relay
	// relayed is an administrator's configuration for the relay, with which the member is joined.
	relayed *rest.Config
}

func startFleet(ctx context.Context, atoll, dir string, progress *log.Logger) (_ *fleet, err error) {
	members := sandbox.DefaultMembers(memberCount)
	for i := range members {
		members[i].Nodes = nodeCount
	}
	f := &fleet{progress: progress, members: map[string]*member{}}
	f.Sandbox, err = sandbox.Up(ctx, sandbox.Options{
		Dir: dir, Atoll: atoll, Members: members, NoMetrics: true, Confined: true, Audit: true, ServerEnv: rig.ServerEnv, Progress: progress.Writer(),
	})
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, f.stop())
		}
	}()
	if f.hub, _, err = f.connect(sandbox.Hub); err != nil {
		return nil, err
	}
	for _, m := range members {
		if err := f.interpose(ctx, m); err != nil {
			return nil, fmt.Errorf("putting a relay before %s: %w", m.Name, err)
		}
	}
	return f, nil
}

func (f *fleet) stop() error {
	err := f.Down()
	for _, m := range f.members {
		m.relay.close()
	}
	return err
}

func (f *fleet) memberNames() (names []string) {
	for _, m := range f.Members() {
		names = append(names, m.Name)
	}
	return names
}

func (f *fleet) connect(name string) (client.WithWatch, *rest.Config, error) {
	scheme := runtime.NewScheme()
	config, err := f.RESTConfig(name)
	if err := errors.Join(err, clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, nil, err
	}
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	return c, config, err
}

func (f *fleet) interpose(ctx context.Context, described sandbox.Member) error {
	direct, config, err := f.connect(described.Name)
	if err != nil {
		return err
	}
	token, err := administratorToken(ctx, direct)
	if err != nil {
		return err
	}
	relay, err := newRelay(ctx, config)
	if err != nil {
		return err
	}
	f.members[described.Name] = &member{Member: described, direct: direct, relay: relay, relayed: relay.config(token)}
	return f.join(ctx, described.Name)
}

// administratorToken is needed because a client's certificate does not pass through a relay.
func administratorToken(ctx context.Context, c client.Client) (string, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "soak"}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(7 * 24 * 60 * 60))}}
	err := errors.Join(
		c.Create(ctx, account),
		c.Create(ctx, &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: account.Name},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}},
		}),
		c.SubResource("token").Create(ctx, account, request),
	)
	return request.Status.Token, err
}

// join gives the hub a new token for a member, and revokes the one that it had.
func (f *fleet) join(ctx context.Context, name string) error {
	hub, err := f.RESTConfig(sandbox.Hub)
	if err != nil {
		return err
	}
	m := f.members[name]
	return insist(ctx, func(ctx context.Context) error {
		return enroll.Join(ctx, hub, m.relayed, enroll.Options{Name: name, Region: m.Region})
	})
}

// enlarge gives every member room for all that the users can ask for.
func (f *fleet) enlarge(ctx context.Context) error {
	for _, m := range f.members {
		for i := range 4 * nodeCount {
			if err := m.direct.Create(ctx, sandbox.Node(fmt.Sprintf("%s-spare-%d", m.Name, i), m.Allocatable)); err != nil {
				return err
			}
		}
	}
	return nil
}
