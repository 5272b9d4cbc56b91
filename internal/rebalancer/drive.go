package rebalancer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/rebalance"
	"github.com/atoll-fleet/atoll/internal/rebalancer/resize"
	"github.com/atoll-fleet/atoll/internal/rebalancer/seen"
)

// delay is what keeps a workload from being as it was ordered.
type delay struct {
	workload v1alpha1.WorkloadReference
	what     string
	// fault is set if waiting will not help.
	fault string
}

// object returns a party as the member has it, or nil if it has gone.
func (v *view) object(party v1alpha1.Party) *seen.Workload {
	if object := v.objects[party.WorkloadReference]; object != nil && object.UID == party.UID {
		return object
	}
	return nil
}

// issued is when a plan gave an order.
type issued struct {
	plan types.UID
	time time.Time
}

// orders returns those of all the member's plans, as they were when the turn first asked.
func (v *view) orders() map[v1alpha1.WorkloadReference][]issued {
	if v.issued == nil {
		v.issued = map[v1alpha1.WorkloadReference][]issued{}
		for _, plan := range v.plansIn(v.name) {
			for _, o := range plan.Status.Orders {
				v.issued[o.WorkloadReference] = append(v.issued[o.WorkloadReference], issued{plan.UID, o.Time.Time})
			}
		}
	}
	return v.issued
}

// requestsAfter returns a party's whole adjustment after some steps: earlier plans may have moved other requests of its.
func (s *stepper) requestsAfter(party v1alpha1.Party, steps int32) (requests []v1alpha1.AdjustedRequest) {
	for _, change := range party.Changes {
		requests = append(requests, v1alpha1.AdjustedRequest{RequestReference: change.RequestReference, Request: change.After(steps)})
	}
	var others []v1alpha1.AdjustedRequest
	if object := s.object(party); object != nil && object.Adjustment != nil {
		others = object.Adjustment.Requests
	}
	for _, entry := range others {
		if !slices.ContainsFunc(requests, func(r v1alpha1.AdjustedRequest) bool {
			return r.Container == entry.Container && r.Resource == entry.Resource
		}) {
			requests = append(requests, entry)
		}
	}
	return requests
}

// live leaves out the requests that their owner has since declared anew.
func live(object *seen.Object, requests []v1alpha1.AdjustedRequest) []v1alpha1.AdjustedRequest {
	return slices.DeleteFunc(slices.Clone(requests), func(entry v1alpha1.AdjustedRequest) bool {
		_, current := object.Request(entry.RequestReference)
		return !current
	})
}

// bornBy returns whether a template has a request.
func bornBy(object *seen.Object) func(v1alpha1.AdjustedRequest) bool {
	return func(entry v1alpha1.AdjustedRequest) bool {
		amount, _ := object.Request(entry.RequestReference)
		return amount == rebalance.ResourceOf(entry.Resource).Amount(entry.Request)
	}
}

// reverts reports whether a template that has borne an order is back at a declared request.
func reverts(object *seen.Object, order *v1alpha1.Order) bool {
	return order.Seen && slices.ContainsFunc(order.Requests, func(entry v1alpha1.AdjustedRequest) bool {
		declared := entry
		declared.Request = entry.Declared
		return !bornBy(object)(entry) && bornBy(object)(declared)
	})
}

// shows reports whether an object is as ordered. Its pods may not be yet.
func shows(object *seen.Object, order *v1alpha1.Order) bool {
	wanted := v1alpha1.Adjustment{Requests: live(object, order.Requests), Held: order.Held}
	return object.Held() == order.Held && (object.Adjustment == nil) == wanted.Void() &&
		!slices.ContainsFunc(wanted.Requests, func(entry v1alpha1.AdjustedRequest) bool { return !bornBy(object)(entry) })
}

// recorded reports whether a copy's binding has taken an order up. The copy may only look as ordered, with an earlier order on its way.
func (s *stepper) recorded(object *seen.Object, order *v1alpha1.Order) bool {
	binding := s.bindingOf(object)
	if binding == nil {
		return true
	}
	adjustment := binding.Spec.AdjustmentIn(s.name)
	if adjustment == nil {
		return (&v1alpha1.Adjustment{Requests: live(object, order.Requests), Held: order.Held}).Void()
	}
	return adjustment.Held == order.Held && includes(adjustment.Requests, live(object, order.Requests))
}

// driveAll returns the gravest delay.
func (s *stepper) driveAll(ctx context.Context, parties []v1alpha1.Party) (gravest *delay, failures error) {
	for _, party := range parties {
		lag, err := s.drive(ctx, party)
		if failures = errors.Join(failures, err); lag != nil && (gravest == nil || lag.fault != "") {
			gravest = lag
		}
	}
	return gravest, failures
}

// drive brings a workload nearer to its order, and returns nil once it is there.
func (s *stepper) drive(ctx context.Context, party v1alpha1.Party) (*delay, error) {
	object, order := s.object(party), s.order(party.WorkloadReference)
	var what string
	var err error
	switch {
	case object == nil:
	case party.Departure != nil:
		what, err = s.sendOff(ctx, party, object)
	case order == nil:
	case !slices.ContainsFunc(s.plan.Status.Orders, func(o v1alpha1.Order) bool { return equality.Semantic.DeepEqual(o, *order) }):
		what = "its order is being recorded"
	default:
		what, err = s.obey(ctx, party, object, order)
	}

	lag := &delay{workload: party.WorkloadReference, what: what}
	switch {
	case errors.Is(err, errReverted):
		lag.what, lag.fault, err = revertedText, v1alpha1.FaultReverted, nil
	case errors.Is(err, errInfeasible), apierrors.IsInvalid(err), apierrors.IsForbidden(err):
		lag.what, lag.fault, err = cmp.Or(what, "the member refuses")+": "+err.Error(), v1alpha1.FaultStalled, nil
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		err = nil // The next turn sees what has changed.
	case what == "":
		return nil, err
	}
	return lag, err
}

var (
	errReverted   = errors.New("reverted")
	errInfeasible = errors.New("it can never be made")
)

// obey makes the next move, and says what is still to happen. In place, the template changes while
// rollouts are held, the pods are passed off as its own, the hold ends, and the pods are resized.
func (s *stepper) obey(ctx context.Context, party v1alpha1.Party, object *seen.Workload, order *v1alpha1.Order) (string, error) {
	member, requests := resize.In(s.session), live(object.Object, order.Requests)
	if !shows(object.Object, order) || !s.recorded(object.Object, order) {
		const what = "its template is not yet as ordered"
		if party.Source != nil { // The scheduler and delivery see to it.
			return what, nil
		}
		err := member.Adjust(ctx, party.WorkloadReference, party.UID, func(now *seen.Object) (*v1alpha1.Adjustment, error) {
			if reverts(now, order) {
				return nil, errReverted
			} else if shows(now, order) {
				return nil, nil
			}
			return &v1alpha1.Adjustment{Requests: live(now, order.Requests), Time: order.Time, Held: order.Held}, nil
		})
		order.Seen = order.Seen || err == nil
		return what, err
	}
	if order.Seen = true; order.Held {
		aligned, err := member.Align(ctx, party.WorkloadReference, requests)
		order.Held = !aligned
		return "its controller has yet to take its pods for those of the new template", err
	}

	var err error
	for _, p := range object.Pods {
		switch {
		case p.Terminating || party.Method != v1alpha1.ResizeInPlace:
		case !p.Has(requests):
			err = cmp.Or(err, member.Resize(ctx, party.Namespace, p.Name, requests))
		case p.Refusal != "" && !s.retreating():
			return "pod " + p.Name + " is not resized, since " + p.Refusal, errInfeasible
		}
	}
	w := s.Find(party.WorkloadReference)
	switch {
	case err != nil:
		return "a pod cannot be resized", err
	case party.Method == v1alpha1.ResizeByRollout && w.Unready:
		return "some of its new pods are not ready", nil
	}
	return w.Unsettled, nil
}

func (s *stepper) retreating() bool {
	return s.status.Phase == v1alpha1.RebalanceRollingBack || s.status.Phase == v1alpha1.RebalanceUndoing
}

// sendOff marks the pods that are to go. The scheduler lowers the share, and starts their replacements first.
func (s *stepper) sendOff(ctx context.Context, party v1alpha1.Party, object *seen.Workload) (string, error) {
	if s.status.Step > 1 || len(object.Pods) <= int(party.Replicas)-len(party.Departure.Pods) {
		return "", nil
	}
	const what = "its replicas have yet to leave"
	if s.order(party.WorkloadReference) != nil {
		return what, nil
	}
	if err := resize.In(s.session).MarkToGo(ctx, party.Namespace, party.Departure.Pods); err != nil {
		return what, err
	}
	s.issue(party, nil, false)
	return what, nil
}
