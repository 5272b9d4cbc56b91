package autoscale_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http/httptest"
	"net/netip"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	genericserver "k8s.io/apiserver/pkg/server"
	"k8s.io/client-go/rest"
	"k8s.io/metrics/pkg/apis/custom_metrics"
	"k8s.io/metrics/pkg/apis/external_metrics"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/custom-metrics-apiserver/pkg/apiserver"
	"sigs.k8s.io/custom-metrics-apiserver/pkg/provider"
)

// broken, as a reading, makes the adapter fail.
const broken = -1

// An adapter serves one member's custom and external metrics, from readings that tests set.
type adapter struct {
	member client.Client

	mu sync.Mutex
	// readings are by namespace and metric.
	readings map[types.NamespacedName]int64
}

// startAdapter serves on loopback until the tests end, and registers with the member.
func startAdapter(ctx context.Context, member string) (*adapter, error) {
	ad := &adapter{member: clients[member], readings: map[types.NamespacedName]int64{}}
	config := genericserver.NewConfig(apiserver.Codecs)
	config.ExternalAddress, config.LoopbackClientConfig = "localhost:443", &rest.Config{}
	server, err := (&apiserver.Config{GenericConfig: config}).Complete(nil).New("adapter", ad, ad)
	if err != nil {
		return nil, err
	}
	address, err := netip.ParseAddrPort(httptest.NewTLSServer(server.GenericAPIServer.Handler).Listener.Addr().String())
	if err != nil {
		return nil, err
	}

	// Many adapters register only the older version of the custom metrics.
	custom := schema.GroupVersion{Group: custom_metrics.GroupName, Version: "v1beta2"}
	if member == c {
		custom.Version = "v1beta1"
	}
	err = apply(ctx, ad.member, metav1.NamespaceSystem, `{apiVersion: v1, kind: Service, metadata: {name: adapter}, spec: {type: ExternalName, externalName: localhost}}`)
	if err != nil {
		return nil, err
	}
	for _, api := range []schema.GroupVersion{custom, {Group: external_metrics.GroupName, Version: "v1beta1"}} {
		err := apply(ctx, ad.member, "", fmt.Sprintf(`
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: %[1]s.%[2]s}
spec:
  version: %[1]s
  group: %[2]s
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {namespace: kube-system, name: adapter, port: %[3]d}`, api.Version, api.Group, address.Port()))
		if err != nil {
			return nil, err
		}
	}
	return ad, nil
}

func (ad *adapter) set(namespace, metric string, value int64) {
	ad.mu.Lock()
	defer ad.mu.Unlock()
	ad.readings[types.NamespacedName{Namespace: namespace, Name: metric}] = value
}

// read returns a reading, divided into equal parts.
func (ad *adapter) read(namespace, metric string, parts int) (resource.Quantity, error) {
	ad.mu.Lock()
	defer ad.mu.Unlock()
	switch value, found := ad.readings[types.NamespacedName{Namespace: namespace, Name: metric}]; {
	case !found:
		return resource.Quantity{}, provider.NewMetricNotFoundError(schema.GroupResource{}, metric)
	case value == broken:
		return resource.Quantity{}, apierrors.NewServiceUnavailable("the adapter's store is down")
	default:
		return *resource.NewMilliQuantity(1000*value/int64(parts), resource.DecimalSI), nil
	}
}

func (ad *adapter) customValue(object custom_metrics.ObjectReference, metric string, parts int) (*custom_metrics.MetricValue, error) {
	value, err := ad.read(object.Namespace, metric, parts)
	return &custom_metrics.MetricValue{DescribedObject: object, Metric: custom_metrics.MetricIdentifier{Name: metric}, Timestamp: metav1.Now(), Value: value}, err
}

// GetMetricByName gives any object the whole reading.
func (ad *adapter) GetMetricByName(_ context.Context, name types.NamespacedName, info provider.CustomMetricInfo, selector labels.Selector) (*custom_metrics.MetricValue, error) {
	if !selector.Matches(seriesLabels) {
		return nil, provider.NewMetricNotFoundForSelectorError(info.GroupResource, info.Metric, name.Name, selector)
	}
	return ad.customValue(custom_metrics.ObjectReference{Namespace: cmp.Or(name.Namespace, name.Name), Name: name.Name}, info.Metric, 1)
}

// GetMetricBySelector shares the reading among the selected pods, as a load balancer would.
func (ad *adapter) GetMetricBySelector(ctx context.Context, namespace string, selector labels.Selector, info provider.CustomMetricInfo, _ labels.Selector) (*custom_metrics.MetricValueList, error) {
	var pods corev1.PodList
	if err := ad.member.List(ctx, &pods, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return nil, err
	}
	list := &custom_metrics.MetricValueList{}
	for _, pod := range pods.Items {
		value, err := ad.customValue(custom_metrics.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: namespace, Name: pod.Name}, info.Metric, len(pods.Items))
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, *value)
	}
	return list, nil
}

// seriesLabels are those of every series. A selector that still had Atoll's own labels in it would not match.
var seriesLabels = labels.Set{"queue": "orders"}

func (ad *adapter) GetExternalMetric(_ context.Context, namespace string, selector labels.Selector, info provider.ExternalMetricInfo) (*external_metrics.ExternalMetricValueList, error) {
	list := &external_metrics.ExternalMetricValueList{}
	value, err := ad.read(namespace, info.Metric, 1)
	if selector.Matches(seriesLabels) {
		list.Items = append(list.Items, external_metrics.ExternalMetricValue{MetricName: info.Metric, MetricLabels: seriesLabels, Timestamp: metav1.Now(), Value: value})
	}
	return list, err
}

func (*adapter) ListAllMetrics() []provider.CustomMetricInfo {
	return []provider.CustomMetricInfo{{GroupResource: corev1.Resource("pods"), Namespaced: true, Metric: "requests"}}
}

func (*adapter) ListAllExternalMetrics() []provider.ExternalMetricInfo {
	return []provider.ExternalMetricInfo{{Metric: "backlog"}}
}
