package enroll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// UnjoinOptions say which member is to leave, and how.
type UnjoinOptions struct {
	// Name is the member's name in the fleet.
	Name string
	// Member reaches the member. If it is nil, the hub's stored credentials are used, or its tunnel.
	Member *rest.Config
	// Orphan goes ahead even though the member cannot be cleaned up.
	Orphan bool
	// Progress, if set, is told what the caller should know.
	Progress io.Writer
}

// BlockedError says why a member cannot leave cleanly. Nothing has been changed.
type BlockedError struct {
	// Obstacles are what UnjoinOptions.Orphan would override.
	Obstacles []string
	// Leftovers are what would then stay in the member.
	Leftovers []Leftover
}

func (e *BlockedError) Error() string { return strings.Join(e.Obstacles, "; ") }

// Unjoin takes a member out of the fleet and revokes the hub's rights in it.
// Whatever runs there keeps running, and is returned. Its namespace atoll-system
// stays too, since the hub itself, or another hub, may live in it.
func Unjoin(ctx context.Context, hub *rest.Config, opts UnjoinOptions) (leftovers []Leftover, err error) {
	if err := CheckName(opts.Name); err != nil {
		return nil, err
	}
	u := &unjoiner{UnjoinOptions: opts, progress: log.New(cmp.Or(opts.Progress, io.Discard), "", 0)}
	if u.hub, err = connect(ctx, hub); err != nil {
		return nil, fmt.Errorf("reach the hub: %w", err)
	}
	if err := u.read(ctx); err != nil {
		return nil, err
	}
	// Rights on the hub are checked before any are given up in the member.
	if err := deleteExactly(ctx, u.hub, u.registration, client.DryRunAll); err != nil {
		return nil, err
	}
	id := cmp.Or(clusterID(u.registration), string(u.registration.UID))
	err = withLock(ctx, u.hub, id, u.progress, func(ctx context.Context) (err error) {
		leftovers, err = u.unjoin(ctx)
		return err
	})
	return leftovers, err
}

type unjoiner struct {
	UnjoinOptions

	hub      cluster
	progress *log.Logger

	all          registrations
	registration *v1alpha1.ClusterRegistration
	// secret is nil if it is missing, or the member has a tunnel.
	secret *corev1.Secret
}

func (u *unjoiner) read(ctx context.Context) (err error) {
	if u.all, err = listRegistrations(ctx, u.hub); err != nil {
		return err
	}
	if u.registration = u.all.named(u.Name); u.registration == nil {
		return u.all.missing(u.Name)
	}
	u.secret, err = storedSecret(ctx, u.hub, u.registration)
	return err
}

func (u *unjoiner) unjoin(ctx context.Context) ([]Leftover, error) {
	if err := u.read(ctx); err != nil { // Again, since a join may have held the lock.
		return nil, err
	}
	removals, err := pendingRemovals(ctx, u.hub, u.Name)
	if err != nil {
		return nil, err
	}
	leftovers, err := copiesIn(ctx, u.hub, u.registration, removals)
	if err != nil {
		return nil, err
	}
	var obstacles []string
	if len(removals) > 0 {
		obstacles = append(obstacles, fmt.Sprintf("removals wait for it (%d), which the manager carries out once it is healthy", len(removals)))
	}
	if failure := u.revoke(ctx, len(obstacles) > 0 && !u.Orphan); failure != nil {
		if ctx.Err() != nil || errors.Is(failure, errWrongMember) {
			return nil, failure
		}
		obstacles = append(obstacles, failure.Error())
		leftovers = append(leftovers, hubAccount(nil, u.hub.id).leftovers(u.registration.Spec.Tunnel != nil)...)
	}
	if len(obstacles) > 0 && !u.Orphan {
		return nil, &BlockedError{Obstacles: obstacles, Leftovers: leftovers}
	}
	for _, obstacle := range obstacles {
		u.progress.Printf("Going ahead, although %s", obstacle)
	}
	return leftovers, u.forget(ctx, removals)
}

// revoke removes the hub's account from the member or, if onlyCheck is set,
// finds out whether the member can be reached to do so.
func (u *unjoiner) revoke(ctx context.Context, onlyCheck bool) error {
	if u.shared(clusterID(u.registration)) {
		return nil
	}
	member, err := reach(ctx, u.hub.config, u.registration, u.secret, u.Member)
	if err != nil || onlyCheck || u.shared(member.id) {
		return err
	}
	account := hubAccount(member, u.hub.id)
	found, err := account.remove(ctx)
	if err != nil {
		return fmt.Errorf("the hub's ServiceAccount cannot be removed from it: %w", err)
	}
	if found {
		u.progress.Printf("Revoked ServiceAccount %s in %s", systemKey(account.name), u.Name)
	}
	return nil
}

// shared reports whether another registration needs the account in the cluster id.
func (u *unjoiner) shared(id string) bool {
	other := u.all.sharing(u.registration)
	if other == nil && id != "" {
		other = u.all.otherOfCluster(u.Name, id)
	}
	if other != nil {
		u.progress.Printf("The hub keeps its rights in the cluster, which is also registered as %s", other.Name)
	}
	return other != nil
}

// forget deletes the hub's records of the member.
func (u *unjoiner) forget(ctx context.Context, removals []v1alpha1.PendingRemoval) error {
	for i := range removals {
		if err := deleteExactly(ctx, u.hub, &removals[i]); err != nil {
			return fmt.Errorf("delete PendingRemoval %s: %w", removals[i].Name, err)
		}
	}
	if err := deleteExactly(ctx, u.hub, u.registration); err != nil {
		return fmt.Errorf("delete the registration: %w", err)
	}
	if err := forgetCredentials(ctx, u.hub, u.all, u.registration, u.progress); err != nil {
		return fmt.Errorf("%s has left, but %w", u.Name, err)
	}
	return nil
}

// forgetCredentials deletes what Join made on the hub for a registration: its Secret, or its agent's account.
func forgetCredentials(ctx context.Context, hub cluster, all registrations, member *v1alpha1.ClusterRegistration, progress *log.Logger) error {
	other := all.sharing(member)
	if tunnel := member.Spec.Tunnel; tunnel != nil {
		if other != nil {
			progress.Printf("Kept the hub's ServiceAccount %s, which %s uses", systemKey(tunnel.ServiceAccountName), other.Name)
		} else if _, err := agentAccount(hub, tunnel.ServiceAccountName, member.Name).remove(ctx); err != nil {
			return fmt.Errorf("the hub's ServiceAccount %s remains: %w", systemKey(tunnel.ServiceAccountName), err)
		}
		return nil
	}
	secret, err := storedSecret(ctx, hub, member)
	switch {
	case secret == nil:
	case other != nil:
		progress.Printf("Kept the hub's Secret %s, which %s uses", secretKeyOf(member), other.Name)
	case !metav1.HasLabel(secret.ObjectMeta, enrolledByLabel):
		progress.Printf("Kept the hub's Secret %s, which Atoll did not make", secretKeyOf(member))
	default:
		err = deleteExactly(ctx, hub, secret)
	}
	if err != nil {
		return fmt.Errorf("the hub's Secret %s remains: %w", secretKeyOf(member), err)
	}
	return nil
}
