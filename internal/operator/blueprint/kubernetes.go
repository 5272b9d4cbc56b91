package blueprint

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/dedicated"
	"github.com/atoll-fleet/atoll/internal/operator/credentials"
)

const (
	apiServerPort         = 6443
	controllerManagerPort = 10257
	externalEtcdPath      = "/etc/atoll/etcd"
	secretMountsPath      = "/etc/atoll/extra"
)

func (h Hub) upstream(image, tag string) string { return h.Spec.Registry + "/" + image + ":" + tag }

// kubernetes returns a program of the Kubernetes release, whose image bears its name.
func (h Hub) kubernetes(name v1alpha1.ComponentName, spec v1alpha1.ReplicatedComponent, command string, port int32) program {
	return program{name: name, version: h.Spec.Version, replicas: ptr.Deref(spec.Replicas, 1), settings: spec.ComponentSettings, main: corev1.Container{
		Image:   h.upstream(command, h.Spec.Version),
		Command: []string{command},
		Args:    []string{"--bind-address=" + anyAddress, fmt.Sprintf("--secure-port=%d", port), "--profiling=false"},
		Ports:   []corev1.ContainerPort{{Name: "https", ContainerPort: port}},
	}}
}

func (h Hub) apiServer() Component {
	p := h.kubernetes(v1alpha1.ComponentAPIServer, h.Spec.APIServer.ReplicatedComponent, "kube-apiserver", apiServerPort)
	p.cpu, p.memory = "250m", "512Mi"
	files := dedicated.APIServerFiles{
		ClientCA: credential(credentials.CA.Cert()), SigningKey: credential(credentials.SigningKey),
		FrontProxyCA:   credential(credentials.FrontProxyCA.Cert()),
		FrontProxyCert: credential(credentials.FrontProxy.Cert()), FrontProxyKey: credential(credentials.FrontProxy.Key()),
	}
	p.main.Args = slices.Concat(p.main.Args, dedicated.HubFlags(), files.Flags(), h.etcdFlags(), []string{
		"--tls-cert-file=" + credential(credentials.Own.Cert()),
		"--tls-private-key-file=" + credential(credentials.Own.Key()),
		"--advertise-address=$(POD_IP)",
		"--endpoint-reconciler-type=none", // No pod runs in a hub, to use its Service "kubernetes".
		// It serves on until the host has taken it out of the Service, and then sends clients elsewhere without waiting for their watches.
		"--shutdown-delay-duration=5s",
		"--shutdown-send-retry-after",
	})
	p.main.Env = fromField("POD_IP", "status.podIP")
	// Upstream's file carries this capability, and Linux runs no file whose capabilities have been dropped.
	p.main.SecurityContext = confined("NET_BIND_SERVICE")
	// A restart would not bring etcd back.
	probe(&p.main, corev1.URISchemeHTTPS, "https", "/livez?exclude=etcd", "/readyz")
	if external := h.Spec.Etcd.External; external != nil {
		p.mount(&p.main, "etcd", external.SecretName, externalEtcdPath)
	}
	for i, name := range h.Spec.APIServer.SecretMounts {
		p.mount(&p.main, fmt.Sprintf("extra-%d", i), name, secretMountsPath+"/"+name)
	}
	return h.deployment(p)
}

func (h Hub) etcdFlags() []string {
	flags := func(servers []string, folder string, ca, client credentials.KeyPair) []string {
		return []string{
			"--etcd-servers=" + strings.Join(servers, ","),
			"--etcd-cafile=" + folder + "/" + ca.Cert(),
			"--etcd-certfile=" + folder + "/" + client.Cert(),
			"--etcd-keyfile=" + folder + "/" + client.Key(),
		}
	}
	if external := h.Spec.Etcd.External; external != nil {
		return append(flags(external.Endpoints, externalEtcdPath, credentials.CA, credentials.Own), "--etcd-prefix="+external.Prefix)
	}
	var servers []string
	for _, host := range h.etcdHosts() {
		servers = append(servers, url(host, etcdClientPort))
	}
	return flags(servers, credentialsPath, credentials.EtcdCA, credentials.EtcdClient)
}

func (h Hub) controllerManager(name v1alpha1.ComponentName, spec v1alpha1.ReplicatedComponent, args ...string) Component {
	p := h.kubernetes(name, spec, "kube-controller-manager", controllerManagerPort)
	p.cpu, p.memory = "50m", "128Mi"
	p.main.Args = slices.Concat(p.main.Args, []string{"--kubeconfig=" + credential(v1alpha1.KubeconfigKey)}, args)
	probe(&p.main, corev1.URISchemeHTTPS, "https", "/healthz", "/healthz")
	return h.deployment(p)
}

func (h Hub) controllers() Component {
	return h.controllerManager(v1alpha1.ComponentControllers, h.Spec.Controllers,
		dedicated.ControllersFlag,
		"--use-service-account-credentials", // Each controller then has only its own built-in role.
		"--root-ca-file="+credential(credentials.CA.Cert()),
		"--service-account-private-key-file="+credential(credentials.SigningKey),
	)
}

func (h Hub) autoscaler() Component {
	return h.controllerManager(v1alpha1.ComponentAutoscaler, h.Spec.Autoscaler,
		dedicated.AutoscalerFlag,
		"--leader-elect-resource-namespace="+v1alpha1.SystemNamespace,
		"--leader-elect-resource-name="+dedicated.AutoscalerAccount,
	)
}
