package sandbox

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/client-go/discovery"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
)

// awaitAggregation waits until the manager's APIs answer through the hub, and its
// discovery is whole. Until then no namespace of the hub can finish deleting.
func (s *Sandbox) awaitAggregation(ctx context.Context) error {
	hub, err := s.cluster(Hub).client()
	if err != nil {
		return err
	}
	return await(ctx, "the manager's aggregated API", s.front(Manager), func(ctx context.Context) error {
		_, listed, stale, err := hub.GroupsAndMaybeResourcesWithContext(ctx)
		if err != nil {
			return err
		}
		if len(stale) > 0 {
			return &discovery.ErrGroupDiscoveryFailed{Groups: stale}
		}
		if listed[clusterv1alpha1.GroupVersion] == nil {
			return fmt.Errorf("discovery does not list %s", clusterv1alpha1.GroupVersion)
		}
		// For a while, the hub goes on listing what a dead manager served.
		for version := range listed {
			if version == clusterv1alpha1.GroupVersion || strings.HasSuffix(version.Group, "metrics.k8s.io") {
				if err := hub.RESTClient().Get().AbsPath("/apis", version.String()).Do(ctx).Error(); err != nil {
					return fmt.Errorf("%s: %w", version, err)
				}
			}
		}
		return nil
	})
}
