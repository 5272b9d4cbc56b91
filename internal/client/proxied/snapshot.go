package proxied

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/snapshot"
)

// snapshotTimeout is a little more than the hub gives any request.
const snapshotTimeout = 70 * time.Second

// Snapshot returns the hub's snapshot as it came, with the objects of some further kinds.
func Snapshot(ctx context.Context, config *rest.Config, kinds []string) ([]byte, error) {
	config = rest.CopyConfig(config)
	config.WrapTransport, config.Timeout = nil, snapshotTimeout // The answer begins only once the whole fleet is gathered.
	hub, err := NewHub(config)
	if err != nil {
		return nil, err
	}
	request := hub.Get().AbsPath("apis", clusterv1alpha1.GroupVersion.String(), snapshot.Resource, snapshot.Name)
	for _, kind := range kinds {
		request.Param(snapshot.KindParameter, kind)
	}
	result := request.Do(ctx)
	switch err := result.Error(); {
	case apierrors.IsForbidden(err):
		return nil, fmt.Errorf("ask for a ClusterRoleBinding to the role atoll-what-if: %w", err)
	case apierrors.IsNotFound(err):
		return nil, ErrNotServed
	case apierrors.IsServiceUnavailable(err):
		return nil, fmt.Errorf("take a snapshot, for which a manager must be running: %w", err)
	case err != nil:
		return nil, fmt.Errorf("take a snapshot: %w", err)
	}
	return result.Raw()
}
