// Package operator keeps the dedicated hubs that ControlPlanes ask for. It talks
// only to their host: what a hub needs inside it, its own pods put there.
package operator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	// name is that of the lease, the field manager and the user agent.
	name        = "atoll-operator"
	hostTimeout = 30 * time.Second
)

// Options configure an operator.
type Options struct {
	// Namespace holds the ControlPlanes, all that is made for them, and the lease.
	Namespace string
	// ManagerImage is for the ControlPlanes that name none.
	ManagerImage string
	// MetricsAddress and HealthAddress are where to listen. "0" turns one off.
	MetricsAddress, HealthAddress string
	LeaderElection                bool
	// Clock dates certificates and conditions.
	Clock clock.PassiveClock
}

// Run runs the operator until ctx ends, or it loses its lease.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	config = rest.CopyConfig(config)
	config.QPS, config.UserAgent = -1, name // Its one worker bounds the load.
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddControlPlaneToScheme(scheme)); err != nil {
		return err
	}
	// Caches only wake the reconciler. It reads from the host itself, since a stale
	// Secret would have it issue certificates twice, and a stale status skip a wait.
	direct := rest.CopyConfig(config)
	direct.Timeout = hostTimeout
	host, err := client.New(direct, client.Options{Scheme: scheme, FieldOwner: name})
	if err != nil {
		return err
	}
	if err := host.List(ctx, &v1alpha1.ControlPlaneList{}, client.InNamespace(options.Namespace), client.Limit(1)); meta.IsNoMatchError(err) {
		return fmt.Errorf("the host at %s does not serve the kind ControlPlane: install its CRD, which Atoll's chart has", config.Host)
	} else if err != nil {
		return fmt.Errorf("list the ControlPlanes of the host at %s: %w", config.Host, err)
	}

	mgr, err := manager.New(config, manager.Options{
		Scheme:                        scheme,
		Logger:                        logr.FromContextOrDiscard(ctx),
		Cache:                         cache.Options{DefaultNamespaces: map[string]cache.Config{options.Namespace: {}}, DefaultTransform: cache.TransformStripManagedFields()},
		Metrics:                       metricsserver.Options{BindAddress: options.MetricsAddress},
		HealthProbeBindAddress:        options.HealthAddress,
		LeaderElection:                options.LeaderElection,
		LeaderElectionID:              name,
		LeaderElectionNamespace:       options.Namespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return err
	}
	watches := builder.ControllerManagedBy(mgr).For(&v1alpha1.ControlPlane{}).WithOptions(controller.Options{SkipNameValidation: new(true)})
	for _, kind := range []client.Object{&corev1.Secret{}, &corev1.Service{}, &appsv1.Deployment{}, &appsv1.StatefulSet{}, &policyv1.PodDisruptionBudget{}} {
		watches = watches.WatchesMetadata(kind, handler.EnqueueRequestsFromMapFunc(concerned(mgr.GetClient())))
	}
	err = errors.Join(
		watches.Complete(&reconciler{host: host, options: options}),
		mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping),
	)
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// concerned maps any object to every ControlPlane. A namespace has few, and what
// is not theirs may still be a Secret that they mount, or have a name that they want.
func concerned(cached client.Reader) handler.MapFunc {
	return func(ctx context.Context, _ client.Object) (requests []reconcile.Request) {
		var all v1alpha1.ControlPlaneList
		if err := cached.List(ctx, &all); err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Could not list the ControlPlanes")
		}
		for i := range all.Items {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&all.Items[i])})
		}
		return requests
	}
}
