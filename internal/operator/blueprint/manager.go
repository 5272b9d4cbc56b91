package blueprint

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/operator/credentials"
)

const (
	managerMetricsPort = 8080
	managerHealthPort  = 8081
	managerAPIPort     = 8443
)

// manager is a StatefulSet for the sake of its pods' DNS names, by which the API servers reach the leader.
// An IP address would need --enable-aggregator-routing, which refuses the ExternalName Services that are
// the only way from a hub without pods to any other aggregated API or webhook.
func (h Hub) manager() Component {
	spec, kubeconfig := h.Spec.Manager, "--kubeconfig="+credential(v1alpha1.KubeconfigKey)
	image := cmp.Or(spec.Image, h.ManagerImage)
	p := program{name: v1alpha1.ComponentManager, replicas: ptr.Deref(spec.Replicas, 1), settings: spec.ComponentSettings, cpu: "100m", memory: "256Mi"}
	p.main = corev1.Container{
		Image: image,
		Args: []string{
			"manager", kubeconfig,
			"--metrics-bind-address=" + address(anyAddress, managerMetricsPort),
			"--health-probe-bind-address=" + address(anyAddress, managerHealthPort),
			"--api-bind-address=" + address(anyAddress, managerAPIPort),
			"--api-advertise-address=$(POD_NAME)." + h.host(p.name),
		},
		Env: fromField("POD_NAME", "metadata.name"),
		Ports: []corev1.ContainerPort{
			{Name: "metrics", ContainerPort: managerMetricsPort}, {Name: "health", ContainerPort: managerHealthPort}, {Name: "api", ContainerPort: managerAPIPort},
		},
	}
	probe(&p.main, corev1.URISchemeHTTP, "health", "/healthz", "/readyz")
	// One that has lost the hub closes that port until it is back, and must not be killed for it.
	p.main.StartupProbe, p.main.LivenessProbe = nil, nil
	// Each image brings its own CRDs and roles, so the operator need not match its version, or reach the hub.
	p.init = []corev1.Container{{Name: "install", Image: image, Args: []string{"install", kubeconfig}}}
	p.mount(&p.init[0], "installer", h.SecretName(credentials.Installer), credentialsPath)
	return h.statefulSet(p)
}
