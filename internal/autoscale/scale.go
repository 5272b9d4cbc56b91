package autoscale

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/caller"
	"github.com/atoll-fleet/atoll/internal/render"
	"github.com/atoll-fleet/atoll/internal/source"
)

// serveScale relays /scale, once a rehearsal has shown that the caller may, and what it asks for.
func (s *Service) serveScale(w http.ResponseWriter, r *http.Request, info *request.RequestInfo) error {
	var scale autoscalingv1.Scale
	if err := s.relay.Rehearse(r.Context(), r, &scale); err != nil {
		return err
	}
	t, gap, err := s.inspect(r.Context(), info, &scale)
	if err != nil {
		return err
	}
	if info.Verb == "get" {
		if t.binding != nil {
			// The hub's status leaves out a silent member, and within its tolerance the controller would write that count back.
			scale.Status.Replicas = max(scale.Status.Replicas, min(scale.Spec.Replicas, t.placed()))
		}
		caller.Answer(w, http.StatusOK, &scale)
		return nil
	}
	if gap != nil {
		present, err := s.Hub.Dynamic.Resource(resourceOf(info)).Namespace(info.Namespace).Get(r.Context(), info.Name, metav1.GetOptions{}, "scale")
		if err != nil {
			return err
		}
		if from, _, _ := unstructured.NestedInt64(present.Object, "spec", "replicas"); int64(scale.Spec.Replicas) < from {
			return apierrors.NewServiceUnavailable(fmt.Sprintf("not scaling down from %d to %d on a partial view: %v", from, scale.Spec.Replicas, gap))
		}
	}
	s.relay.Serve(w, r, nil)
	return nil
}

// inspect returns the target of a request, which has no binding if it is not placed, and any reason to doubt a decrease.
func (s *Service) inspect(ctx context.Context, info *request.RequestInfo, scale *autoscalingv1.Scale) (t target, gap, err error) {
	kind, err := s.kindOf(info)
	if err != nil {
		return t, nil, err
	}
	ref := v1alpha1.ObjectReference{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: info.Namespace, Name: info.Name}
	key := render.BindingKey(ref)
	demand, known := s.Catalog.Demand(key)
	if err := indivisible(demand); err != nil {
		return t, nil, apierrors.NewBadRequest(fmt.Sprintf("%s cannot be scaled centrally: %v", ref, err))
	}
	selector, err := labels.Parse(scale.Status.Selector)
	if err != nil || selector.Empty() {
		selector = labels.Nothing()
	}
	t, news := s.targets.learn(func() *v1alpha1.ResourceBinding { return s.Hub.Bindings.Get(key) }, selector)
	if t.binding == nil {
		return t, nil, nil
	}
	if !known && !t.binding.Spec.Released {
		return t, nil, apierrors.NewServiceUnavailable(fmt.Sprintf("the manager has yet to read how %s is placed", ref))
	}
	if news {
		s.pods.Review(key.Namespace)
	}

	s.feeds.start(ctx)
	return t, s.guard.doubt(t, time.Now()), nil
}

// indivisible says why a demand's count is not a total for the fleet. demand may be nil.
func indivisible(demand *source.Demand) error {
	switch {
	case demand == nil || demand.Invalid != nil:
		return nil
	case demand.Rules.PlacementStrategy == v1alpha1.Duplicate:
		return errors.New("its placementStrategy is Duplicate, so every member would run the count that is meant for the whole fleet")
	case demand.Whole():
		return errors.New("it is placed whole, so its replicas are not divided among members")
	case demand.Handling.ReplicaOwner == v1alpha1.ReplicasByMember:
		return errors.New("its policy has replicaOwner: Member, which leaves the count to each member's own HPA")
	}
	return nil
}
