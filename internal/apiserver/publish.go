package apiserver

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	discoveryv1apply "k8s.io/client-go/applyconfigurations/discovery/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/work"
)

const (
	// serviceName is the Service, in the system namespace, that leads to the leader.
	serviceName = "atoll-api"
	portName    = "https"
)

// APIServices are untyped, because their Go type would bring in all of kube-aggregator.
var apiServices = schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}

// publisher tells the hub where the leader serves which APIs, and with what certificates.
type publisher struct {
	hub          *hub.Hub
	at           endpoint
	served       []schema.GroupVersion
	certificates *certificates
	registered   *hub.Untyped
	// routed is set once the Service leads here.
	routed bool
}

func newPublisher(h *hub.Hub, at endpoint, served []schema.GroupVersion, certificates *certificates) *publisher {
	return &publisher{hub: h, at: at, served: served, certificates: certificates, registered: hub.NewStore[*unstructured.Unstructured]()}
}

func (p *publisher) run(ctx context.Context, done func()) error {
	queue := work.NewQueue[string]("aggregation")
	p.registered.OnChange(func(_, _ *unstructured.Unstructured) { queue.Add(serviceName) })
	trim := func(object *unstructured.Unstructured) { object.SetManagedFields(nil) }
	if err := p.hub.FollowUntyped(ctx, p.registered, hub.Watch{Resource: apiServices, Trim: trim}); err != nil {
		return err
	}
	// Each term writes once, and again only to mend what is gone: a leader that
	// has yet to notice its fall must not take the hub back from its successor.
	published := map[schema.GroupVersion]publication{}
	queue.Add(serviceName)
	queue.Run(ctx, 1, func(ctx context.Context, _ string) (time.Duration, error) {
		if err := p.publish(ctx, published); err != nil {
			return 0, err
		}
		done()
		// The hub now trusts the successor.
		if remaining := p.certificates.remaining(); remaining > 0 {
			return remaining, nil
		}
		return time.Nanosecond, p.certificates.renew()
	})
	return nil
}

// publication is what this term last wrote to an APIService.
type publication struct {
	uid    types.UID
	bundle string
}

func (p *publisher) publish(ctx context.Context, published map[schema.GroupVersion]publication) error {
	if !p.routed || slices.ContainsFunc(p.registered.List(), hasLostItsRoute) {
		if err := p.route(ctx); err != nil {
			return fmt.Errorf("publishing the Service %s: %w", serviceName, err)
		}
		if err := withdraw(ctx, p.hub, p.served); err != nil {
			return err
		}
		p.routed = true
	}
	bundle := base64.StdEncoding.EncodeToString(p.certificates.bundle())
	for _, version := range p.served {
		name := version.Version + "." + version.Group
		present := p.registered.Get(types.NamespacedName{Name: name})
		if present != nil && published[version] == (publication{present.GetUID(), bundle}) {
			continue
		}
		if present != nil && !leadsToAtoll(present) {
			logr.FromContextOrDiscard(ctx).Info("Leaving an API to the server that has registered it", "apiService", name)
		} else {
			var err error
			if present, err = p.register(ctx, name, version, bundle); err != nil {
				return fmt.Errorf("registering %s: %w", version, err)
			}
			p.registered.Wrote(present)
		}
		published[version] = publication{present.GetUID(), bundle}
	}
	return nil
}

// route makes the Service lead to this process. It has no selector, which would take in standbys too.
func (p *publisher) route(ctx context.Context) error {
	service, slice := p.at.objects()
	objects := []runtime.ApplyConfiguration{service}
	if slice != nil {
		objects = append(objects, slice)
	}
	for _, object := range objects {
		if err := p.hub.Client.Apply(ctx, object, client.FieldOwner(v1alpha1.FieldManager), client.ForceOwnership); err != nil {
			return err
		}
	}
	return nil
}

// objects returns a Service that leads to the endpoint, with an EndpointSlice if that is an address.
func (at endpoint) objects() (*corev1apply.ServiceApplyConfiguration, *discoveryv1apply.EndpointSliceApplyConfiguration) {
	service := corev1apply.Service(serviceName, v1alpha1.SystemNamespace).WithLabels(map[string]string{"app.kubernetes.io/part-of": "atoll"})
	if !at.ip.IsValid() {
		return service.WithSpec(corev1apply.ServiceSpec().WithType(corev1.ServiceTypeExternalName).WithExternalName(at.host)), nil
	}
	family := discoveryv1.AddressTypeIPv4
	if at.ip.Is6() {
		family = discoveryv1.AddressTypeIPv6
	}
	service.WithSpec(corev1apply.ServiceSpec().WithType(corev1.ServiceTypeClusterIP).WithPorts(corev1apply.ServicePort().WithName(portName).WithPort(at.port)))
	return service, discoveryv1apply.EndpointSlice(serviceName, v1alpha1.SystemNamespace).
		WithLabels(map[string]string{discoveryv1.LabelServiceName: serviceName, discoveryv1.LabelManagedBy: v1alpha1.GroupVersion.Group}).
		WithAddressType(family).
		WithPorts(discoveryv1apply.EndpointPort().WithName(portName).WithPort(at.port)).
		WithEndpoints(discoveryv1apply.Endpoint().WithAddresses(at.ip.String()).WithConditions(discoveryv1apply.EndpointConditions().WithReady(true)))
}

// register writes an APIService. One of Atoll's CRDs owns it, so that it goes
// when Atoll does: no namespace can be deleted while a registered API is down.
func (p *publisher) register(ctx context.Context, name string, version schema.GroupVersion, bundle string) (*unstructured.Unstructured, error) {
	owner := &metav1.PartialObjectMetadata{}
	owner.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	if err := p.hub.Client.Get(ctx, client.ObjectKey{Name: "clusterregistrations." + v1alpha1.GroupVersion.Group}, owner); err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{
		"group": version.Group, "version": version.Version, "groupPriorityMinimum": int64(100), "versionPriority": int64(100), "caBundle": bundle,
		"service": map[string]any{"namespace": v1alpha1.SystemNamespace, "name": serviceName, "port": int64(p.at.port)},
	}}}
	object.SetGroupVersionKind(apiServices.GroupVersion().WithKind("APIService"))
	object.SetName(name)
	object.SetOwnerReferences([]metav1.OwnerReference{{
		APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition", Name: owner.Name, UID: owner.UID,
	}})
	return p.hub.Dynamic.Resource(apiServices).Apply(ctx, name, object, metav1.ApplyOptions{FieldManager: v1alpha1.FieldManager, Force: true})
}

func leadsToAtoll(apiService *unstructured.Unstructured) bool {
	namespace, _, _ := unstructured.NestedString(apiService.Object, "spec", "service", "namespace")
	name, _, _ := unstructured.NestedString(apiService.Object, "spec", "service", "name")
	return namespace == v1alpha1.SystemNamespace && name == serviceName
}

// hasLostItsRoute reports whether the hub says that our Service or its EndpointSlice is gone.
func hasLostItsRoute(apiService *unstructured.Unstructured) bool {
	var parsed struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if !leadsToAtoll(apiService) || runtime.DefaultUnstructuredConverter.FromUnstructured(apiService.Object, &parsed) != nil {
		return false
	}
	available := meta.FindStatusCondition(parsed.Status.Conditions, "Available")
	return available != nil && (available.Reason == "ServiceNotFound" || available.Reason == "EndpointsNotFound")
}

// Withdraw unregisters the APIs that an earlier manager served.
func Withdraw(ctx context.Context, h *hub.Hub) error { return withdraw(ctx, h, nil) }

func withdraw(ctx context.Context, h *hub.Hub, except []schema.GroupVersion) error {
	all, err := h.Dynamic.Resource(apiServices).List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("listing APIServices: %w", err)
	}
	for _, object := range all.Items {
		kept := slices.ContainsFunc(except, func(v schema.GroupVersion) bool { return object.GetName() == v.Version+"."+v.Group })
		if kept || !leadsToAtoll(&object) {
			continue
		}
		if err := h.Dynamic.Resource(apiServices).Delete(ctx, object.GetName(), *metav1.NewPreconditionDeleteOptions(string(object.GetUID()))); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("withdrawing %s: %w", object.GetName(), err)
		}
	}
	return nil
}
