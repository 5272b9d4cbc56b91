// Package autoscale lets an unmodified HPA controller scale workloads over the
// whole fleet. It serves that controller a front, which looks like one cluster
// with every member's pods, and the metrics APIs, which ask the members.
//
// The controller multiplies a usage ratio by the pods that it can see, so any
// gap in its view reads as a reason to shrink. The front refuses such decreases.
package autoscale

import (
	"context"
	"fmt"
	"sync"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/autoscale/podstore"
	"github.com/atoll-fleet/atoll/internal/caller"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/members"
	"github.com/atoll-fleet/atoll/internal/placement"
	"github.com/atoll-fleet/atoll/internal/source"
	"github.com/atoll-fleet/atoll/internal/work"
)

// HPAs is the hub's HorizontalPodAutoscalers, labelled or not.
type HPAs = hub.Store[*autoscalingv2.HorizontalPodAutoscaler]

// Inputs is what the service works from.
type Inputs struct {
	Hub     *hub.Hub
	HPAs    *HPAs
	Fleet   *members.Fleet
	Catalog *source.Catalog
	Rights  caller.Rights
	// Kinds are those of which only labelled objects are shown.
	Kinds []schema.GroupKind
}

// Service is the front and the metrics APIs, for one term as leader.
type Service struct {
	Inputs
	relay   *caller.Relay
	pods    *podstore.Store
	feeds   *feeds
	targets *targets
	guard   *guard
	// reviews are the namespaces where pods may have to be hidden or shown.
	reviews *work.Queue[string]
}

// New returns a service, subscribed to its inputs. It watches no pods until it is first asked for them.
func New(in Inputs) (*Service, error) {
	relay, err := caller.NewRelay("the hub", in.Hub.Config, func() {})
	if err != nil {
		return nil, fmt.Errorf("relaying to the hub: %w", err)
	}
	s := &Service{Inputs: in, relay: relay, targets: newTargets(), reviews: work.NewQueue[string]("merged-pods")}
	s.pods = podstore.New(time.Now(), s.hides)
	s.feeds = newFeeds(in.Fleet, s.pods)
	s.guard = newGuard(s.targets, s.pods, s.feeds.unseen, time.Now())
	in.Fleet.OnChange(func(string) { s.reviews.Add("") })
	in.Hub.Bindings.OnChange(func(before, after *v1alpha1.ResourceBinding) {
		if before != nil && (after == nil || before.Generation != after.Generation) && s.targets.update(before, after) {
			s.reviews.Add(before.Namespace)
		}
	})
	return s, nil
}

// Run keeps the merged pods current until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { s.feeds.run(ctx) })
	s.reviews.Run(ctx, 1, func(_ context.Context, namespace string) (time.Duration, error) {
		s.pods.Review(namespace)
		return 0, nil
	})
}

func (s *Service) hides(pod *podstore.Pod) bool {
	return !opens(s.Fleet.State(pod.Cluster), pod.Namespace) || s.targets.disown(pod)
}

// opens reports whether a member, which may be nil, has opened a namespace to the hub.
func opens(state *members.State, namespace string) bool {
	return state != nil && placement.AllowsNamespace(state.Registration.Spec.AllowedNamespaces, namespace)
}
