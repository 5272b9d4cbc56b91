package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/conditions"
	"github.com/atoll-fleet/atoll/internal/operator/blueprint"
	"github.com/atoll-fleet/atoll/internal/operator/credentials"
)

const (
	// longestSleep bounds the harm of a wall clock that jumps, which timers do not notice.
	longestSleep = 10 * time.Minute
	// refusalRetry is for what no watch reports, such as a quota that has been raised.
	refusalRetry = time.Minute
)

// An obstacle is why a hub is not ready. It is an outcome for status, where any other error is a fault to retry.
type obstacle struct {
	reason, message string
	// stalls is set if only a person can remove it.
	stalls bool
}

func (o *obstacle) Error() string { return o.message }

func stall(reason, format string, args ...any) error {
	return &obstacle{reason: reason, message: fmt.Sprintf(format, args...), stalls: true}
}

type reconciler struct {
	host    client.Client
	options Options
}

// A pass is one reconciliation of one ControlPlane.
type pass struct {
	host client.Client
	now  time.Time
	hub  blueprint.Hub

	authorities *corev1.Secret
	service     *corev1.Service
	status      *v1alpha1.ControlPlaneStatus
	// obstacle is the first that was met. No pods are changed after it.
	obstacle *obstacle
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	plane := &v1alpha1.ControlPlane{}
	if err := r.host.Get(ctx, request.NamespacedName, plane); err != nil || plane.DeletionTimestamp != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	p := &pass{
		host: r.host, now: r.options.Clock.Now(), status: plane.Status.DeepCopy(),
		hub: blueprint.Hub{ControlPlane: plane, ManagerImage: r.options.ManagerImage, Secrets: map[string]credentials.Files{}},
	}
	// Certificates come first, so that nothing which holds up the pods lets them expire.
	for _, step := range []func(context.Context) error{p.readSecrets, p.keepCredentials, p.checkSpec, p.rollOut, p.checkAddress} {
		if err := p.note(step(ctx)); err != nil {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{RequeueAfter: p.sleep()}, p.report(ctx)
}

// note keeps an obstacle, and returns any other error.
func (p *pass) note(err error) error {
	met, isObstacle := errors.AsType[*obstacle](err)
	if !isObstacle {
		return err
	}
	p.obstacle = cmp.Or(p.obstacle, met)
	return nil
}

func (p *pass) checkSpec(context.Context) error {
	if err := p.hub.CheckMembers(); err != nil {
		return stall(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	for _, component := range p.hub.Components() {
		if err := p.hub.Past.CheckVersion(component); err != nil {
			return stall(v1alpha1.ReasonVersionRefused, "%v", err)
		}
	}
	for _, input := range p.hub.Inputs() {
		files, exists := p.hub.Secrets[input.Name]
		if !exists {
			return stall(v1alpha1.ReasonSecretMissing, "the Secret %s does not exist", input.Name)
		}
		for _, key := range input.Keys {
			if len(files[key]) == 0 {
				return stall(v1alpha1.ReasonSecretMissing, "the Secret %s has no key %s", input.Name, key)
			}
		}
	}
	return nil
}

func (p *pass) checkAddress(context.Context) error {
	if s := p.service; s != nil && s.Spec.Type == corev1.ServiceTypeLoadBalancer && len(s.Status.LoadBalancer.Ingress) == 0 {
		return &obstacle{reason: v1alpha1.ReasonAddressPending, message: "the host has given the Service " + s.Name + " no load balancer yet: its Events may say why"}
	}
	return nil
}

func (p *pass) sleep() time.Duration {
	sleep := longestSleep
	if p.obstacle != nil && p.obstacle.reason == v1alpha1.ReasonHostRefused {
		sleep = refusalRetry
	}
	if next := p.status.NextRenewalTime; next != nil && next.After(p.now) {
		sleep = min(sleep, next.Sub(p.now))
	}
	return sleep
}

// report writes status, if it has changed.
func (p *pass) report(ctx context.Context) error {
	plane := p.hub.ControlPlane
	next := conditions.Ready(v1alpha1.ReasonAvailable, "all components are ready")
	if o := p.obstacle; o != nil && o.stalls {
		next = conditions.Stalled(o.reason, o.message)
	} else if o != nil {
		next = conditions.Reconciling(o.reason, o.message)
	}
	p.status.ObservedGeneration = plane.Generation
	p.status.Conditions = conditions.Succeed(plane.Status.Conditions, next, plane.Generation, metav1.NewTime(p.now))
	if equality.Semantic.DeepEqual(&plane.Status, p.status) {
		return nil
	}
	updated := plane.DeepCopy()
	updated.Status = *p.status
	// The lock keeps this status from a successor of the same name.
	return client.IgnoreNotFound(p.host.Status().Patch(ctx, updated, client.MergeFromWithOptions(plane, client.MergeFromWithOptimisticLock{})))
}
