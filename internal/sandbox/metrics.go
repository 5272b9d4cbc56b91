package sandbox

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

const (
	metricsNamespace = metav1.NamespaceSystem
	metricsService   = "metrics-server"
	metricsVersion   = "metrics.k8s.io/v1beta1"
	apiServicesPath  = "/apis/apiregistration.k8s.io/v1/apiservices"
	metricsAPIName   = "v1beta1.metrics.k8s.io"

	// metricsAPI is text, because its Go type would bring in all of kube-aggregator.
	metricsAPI = `
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: ` + metricsAPIName + `}
spec:
  group: metrics.k8s.io
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {namespace: ` + metricsNamespace + `, name: ` + metricsService + `, port: %d}
  caBundle: %s
`
)

// startMetrics runs metrics-server, and has its API registered only while it
// answers: no namespace can be deleted while any registered API is down.
func (c cluster) startMetrics(ctx context.Context) (err error) {
	defer func() {
		// Left running, it would pass for registered at the next start.
		if err != nil {
			err = errors.Join(err, c.process(programs.MetricsServer).Kill(ctx))
		}
	}()
	client, err := c.client()
	if err != nil {
		return err
	}
	err = client.RESTClient().Delete().AbsPath(apiServicesPath, metricsAPIName).Do(ctx).Error()
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("withdraw the metrics API of %s: %w", c.name, err)
	}
	if err := c.start(ctx, c.metricsServer(), nil); err != nil {
		return err
	}
	if err := c.registerMetrics(ctx, client); err != nil {
		return fmt.Errorf("register the metrics API of %s: %w", c.name, err)
	}
	return await(ctx, "the metrics API of "+c.name, c.process(programs.MetricsServer), func(ctx context.Context) error {
		_, resources, _, err := client.GroupsAndMaybeResourcesWithContext(ctx)
		if err != nil {
			return err
		}
		for version := range resources {
			if version.String() == metricsVersion {
				return nil
			}
		}
		return fmt.Errorf("discovery does not list %s", metricsVersion)
	})
}

func (c cluster) registerMetrics(ctx context.Context, client *kubernetes.Clientset) error {
	// An external name, because nothing routes a Service's own address.
	_, err := client.CoreV1().Services(metricsNamespace).Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: metricsService},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "localhost"},
	}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	ca, err := os.ReadFile(c.file(caCert))
	if err != nil {
		return err
	}
	manifest := fmt.Appendf(nil, metricsAPI, c.ports.number(metricsServerPort), base64.StdEncoding.EncodeToString(ca))
	return client.RESTClient().Post().AbsPath(apiServicesPath).
		SetHeader("Content-Type", "application/yaml").Body(manifest).Do(ctx).Error()
}
