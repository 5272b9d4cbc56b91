// Package manager runs all of Atoll's controllers in one process, under one lease.
package manager

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	_ "sigs.k8s.io/controller-runtime/pkg/controller" // Registers the Go, process and work queue metrics.
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	ctrlmanager "sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/apiserver"
	"github.com/atoll-fleet/atoll/internal/hub"
)

const (
	leaseName     = v1alpha1.ManagerLease
	renewDeadline = 10 * time.Second
	hubTimeout    = 10 * time.Second
)

// Run runs the manager until ctx ends. When it loses its lease it stops all work,
// waits for the hub to answer and stands for election again, from a clean slate.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	config = rest.CopyConfig(config)
	config.QPS = -1                  // The controllers' workers bound the load.
	config.DisableCompression = true // The hub is near, and would compress each event of a watch.
	config.UserAgent = v1alpha1.FieldManager
	if err := checkHub(ctx, config); err != nil {
		return err
	}
	// One identity for all rounds, so that it need not wait for its own lease to expire.
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	identity := host + "_" + string(uuid.NewUUID())
	for {
		led, err := serve(ctx, config, options, identity)
		if ctx.Err() != nil {
			return nil
		}
		if !led || errors.Is(err, apiserver.ErrUnusable) {
			return err
		}
		logr.FromContextOrDiscard(ctx).Error(err, "Stopped leading; standing for election again once the hub answers")
		// This ends only with ctx, which the next round notices.
		_ = wait.PollUntilContextCancel(ctx, time.Second, false, func(ctx context.Context) (bool, error) { return checkHub(ctx, config) == nil, nil })
	}
}

func checkHub(ctx context.Context, config *rest.Config) error {
	ctx, cancel := context.WithTimeout(ctx, hubTimeout)
	defer cancel()
	apis, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	served, err := apis.ServerResourcesForGroupVersionWithContext(ctx, v1alpha1.GroupVersion.String())
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("the hub at %s does not serve %s: run `atoll install`", config.Host, v1alpha1.GroupVersion)
	case err != nil:
		return fmt.Errorf("reaching the hub at %s: %w", config.Host, err)
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(scheme.KnownTypes(v1alpha1.GroupVersion))) {
		kind, isList := strings.CutSuffix(name, "List")
		if isList && !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind }) {
			return fmt.Errorf("the hub at %s does not serve the kind %s: run `atoll install`", config.Host, kind)
		}
	}
	return nil
}

// serve is one candidacy, and reports whether it came to lead.
func serve(ctx context.Context, config *rest.Config, options Options, identity string) (led bool, err error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return false, err
	}
	lock, err := resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock, v1alpha1.SystemNamespace, leaseName,
		resourcelock.ResourceLockConfig{Identity: identity}, config, renewDeadline)
	if err != nil {
		return false, err
	}
	log := logr.FromContextOrDiscard(ctx)
	mgr, err := ctrlmanager.New(config, ctrlmanager.Options{
		Scheme: scheme,
		Logger: log,
		Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject: map[client.Object]cache.ByObject{
				&corev1.Secret{}: {Namespaces: map[string]cache.Config{v1alpha1.SystemNamespace: {}}},
				&corev1.ConfigMap{}: {Namespaces: map[string]cache.Config{
					v1alpha1.SystemNamespace: {FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, v1alpha1.RecoveryName)},
				}},
			},
		},
		Metrics:                             metricsOptions(options.MetricsAddress),
		HealthProbeBindAddress:              options.HealthAddress,
		PprofBindAddress:                    options.ProfilingAddress,
		LeaderElection:                      options.LeaderElection,
		LeaderElectionID:                    leaseName,
		LeaderElectionResourceLockInterface: lock,
		RenewDeadline:                       new(renewDeadline),
		LeaderElectionReleaseOnCancel:       true,
	})
	if err != nil {
		return false, err
	}
	live, err := client.New(config, client.Options{Scheme: scheme, HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return false, err
	}

	untyped, err := dynamic.NewForConfigAndClient(config, mgr.GetHTTPClient())
	if err != nil {
		return false, err
	}

	// A standby is ready, so that a rolling update can proceed. A leader is once it has caught up.
	var leading, synced atomic.Bool
	gauge := leadership(&synced)
	if err := metrics.Registry.Register(gauge); err != nil {
		return false, err
	}
	defer metrics.Registry.Unregister(gauge)
	ready := func(*http.Request) error {
		if leading.Load() && !synced.Load() {
			return errors.New("the hub's caches are not synced")
		}
		return nil
	}
	var term sync.Mutex // held for as long as any controller runs
	controllers := ctrlmanager.RunnableFunc(func(ctx context.Context) error {
		term.Lock()
		defer term.Unlock()
		leading.Store(true)
		ctx, cancel := context.WithCancel(logr.NewContext(ctx, log))
		defer cancel()
		h, err := hub.New(ctx, config, live, untyped, mgr.GetCache(), mgr.GetEventRecorder(v1alpha1.FieldManager))
		if err != nil {
			return err
		}
		return lead(ctx, h, options, func() { synced.Store(true) })
	})
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("caches", ready), mgr.Add(controllers)); err != nil {
		return false, err
	}

	err = mgr.Start(ctx)
	// On losing its lease, Start returns without waiting for the controllers that it has stopped.
	term.Lock()
	defer term.Unlock()
	return leading.Load(), err
}
