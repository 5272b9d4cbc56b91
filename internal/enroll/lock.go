package enroll

import (
	"context"
	"fmt"
	"log"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/install"
)

const (
	// holdTimeout bounds the work under a lock.
	holdTimeout = 45 * time.Second
	// cleanupTimeout bounds each step that must run even after a cancellation.
	cleanupTimeout = 5 * time.Second
	// abandonedAfter is how long a waiter must see one holder to know that it
	// has died. The waiter times this itself, so clocks need not agree.
	abandonedAfter = holdTimeout + 3*cleanupTimeout
)

// withLock runs work while no other command joins or unjoins the same cluster.
// The lock is a Lease on the hub, which exists only while it is held.
func withLock(ctx context.Context, hub client.Client, id string, progress *log.Logger, work func(context.Context) error) error {
	lease, err := acquire(ctx, hub, "enroll-"+id, progress)
	if err != nil {
		return fmt.Errorf("lock the cluster against other joins: %w", err)
	}
	defer func() {
		ctx, cancel := cleanupContext(ctx)
		defer cancel()
		_ = deleteExactly(ctx, hub, lease) // Otherwise the next waiter finds it abandoned.
	}()
	ctx, cancel := context.WithTimeout(ctx, holdTimeout)
	defer cancel()
	return work(ctx)
}

func acquire(ctx context.Context, hub client.Client, name string, progress *log.Logger) (*coordinationv1.Lease, error) {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: name}}
	var holder types.UID
	var since time.Time
	err := wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		switch err := hub.Create(ctx, lease); {
		case apierrors.IsNotFound(err):
			return false, install.ErrNotInstalled
		case !apierrors.IsAlreadyExists(err):
			return err == nil, err
		}
		var held coordinationv1.Lease
		if err := hub.Get(ctx, systemKey(name), &held); err != nil {
			return false, client.IgnoreNotFound(err)
		}
		if since.IsZero() {
			progress.Printf("Waiting for another join or unjoin of this cluster; one that has died is passed over after %s", abandonedAfter)
		}
		if held.UID != holder {
			holder, since = held.UID, time.Now()
		}
		if time.Since(since) > abandonedAfter {
			if err := deleteExactly(ctx, hub, &held); !apierrors.IsConflict(err) {
				return false, err
			}
		}
		return false, nil
	})
	return lease, err
}

func cleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}
