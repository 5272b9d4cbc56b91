package sandbox

import (
	"slices"

	"github.com/atoll-fleet/atoll/internal/dedicated"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

// A server is one of a cluster's programs, with its command line.
type server struct {
	program   string
	args      []string
	healthURL string
}

func (c cluster) etcd() server {
	client, peer := c.ports.url(etcdPort), c.ports.url(etcdPeerPort)
	return server{programs.Etcd, []string{
		"--name=" + c.name,
		"--data-dir=" + c.file(etcdData),
		"--listen-client-urls=" + client,
		"--advertise-client-urls=" + client,
		"--listen-peer-urls=" + peer,
		"--initial-advertise-peer-urls=" + peer,
		"--initial-cluster=" + c.name + "=" + peer,
		"--cert-file=" + c.file(servingCert),
		"--key-file=" + c.file(servingKey),
		"--trusted-ca-file=" + c.file(caCert),
		"--client-cert-auth",
		"--peer-cert-file=" + c.file(servingCert),
		"--peer-key-file=" + c.file(servingKey),
		"--peer-trusted-ca-file=" + c.file(caCert),
		"--peer-client-cert-auth",
		"--enable-grpc-gateway=false",
		"--watch-progress-notify-interval=5s",
		"--unsafe-no-fsync",
		"--log-level=warn",
	}, client + "/health"}
}

func (c cluster) serving(use portUse) []string {
	return []string{
		"--bind-address=" + loopback,
		"--secure-port=" + c.ports.port(use),
		"--tls-cert-file=" + c.file(servingCert),
		"--tls-private-key-file=" + c.file(servingKey),
	}
}

func (c cluster) apiServer() server {
	files := dedicated.APIServerFiles{
		ClientCA: c.file(caCert), SigningKey: c.file(tokenSigningKey),
		FrontProxyCA: c.file(frontProxyCACert), FrontProxyCert: c.file(frontProxyCert), FrontProxyKey: c.file(frontProxyKey),
	}
	args := slices.Concat(c.serving(apiServerPort), c.apiServerRole(), files.Flags(), []string{
		"--advertise-address=" + loopback,
		"--endpoint-reconciler-type=none", // Any other refuses a loopback address.
		"--etcd-servers=" + c.ports.url(etcdPort),
		"--etcd-cafile=" + c.file(caCert),
		"--etcd-certfile=" + c.file(systemCert),
		"--etcd-keyfile=" + c.file(systemKey),
		"--kubelet-preferred-address-types=InternalIP",
	})
	if c.name == Hub {
		args = append(args, c.sandbox.record.HubArgs...)
	}
	if c.sandbox.record.Audit {
		args = append(args,
			"--audit-policy-file="+c.file(auditPolicyFile),
			"--audit-log-path="+c.file(auditLog),
			"--audit-log-maxsize=1000000", // In megabytes: Writes reads one file, so never rotate.
		)
	}
	return server{programs.APIServer, args, c.ports.url(apiServerPort) + "/readyz"}
}

// apiServerRole turns off the admission plugins that count on a controller that
// the cluster lacks. The hub's Service range differs from the members', so that
// an address copied from the hub is refused, as it would be in a real fleet.
func (c cluster) apiServerRole() []string {
	if c.name == Hub {
		return dedicated.HubFlags()
	}
	return []string{
		"--service-cluster-ip-range=10.97.0.0/16",
		"--disable-admission-plugins=TaintNodesByCondition",
	}
}

// controlLoop returns the flags that the controller manager and the scheduler share.
func (c cluster) controlLoop(use portUse, kubeconfig string) []string {
	return append(c.serving(use),
		"--kubeconfig="+c.file(kubeconfig),
		"--leader-elect=false",
		"--kube-api-qps=1000",
		"--kube-api-burst=2000",
	)
}

func (c cluster) controllerManager() server {
	args := append(c.controlLoop(controllerManagerPort, systemKubeconfig),
		"--root-ca-file="+c.file(caCert),
		"--service-account-private-key-file="+c.file(tokenSigningKey),
	)
	switch {
	case c.name == Hub:
		args = append(args, dedicated.ControllersFlag)
	case c.runsPods():
		args = append(args,
			// With nobody to judge nodes, they need no heartbeats and outlast any outage.
			"--controllers=*,-node-lifecycle-controller",
			// The default is a system folder, which the controller manager would create.
			"--flex-volume-plugin-dir="+c.file("volume-plugins"),
			"--concurrent-deployment-syncs=10",
			"--concurrent-replicaset-syncs=10",
		)
		args = append(args, briskAutoscaling()...)
	default:
		args = append(args, "--controllers=serviceaccount-token-controller")
	}
	return server{programs.ControllerManager, args, c.ports.url(controllerManagerPort) + "/healthz"}
}

// hpaController is the stock controller, with the hub's front for its API server.
// It holds no lease, on whose loss it would exit whenever the manager is away.
func (c cluster) hpaController() server {
	args := slices.Concat(c.controlLoop(hpaControllerPort, hpaKubeconfig), briskAutoscaling(), []string{dedicated.AutoscalerFlag})
	return server{programs.ControllerManager, args, c.ports.url(hpaControllerPort) + "/healthz"}
}

// briskAutoscaling has an HPA act in seconds, where it would take minutes.
func briskAutoscaling() []string {
	return []string{
		"--horizontal-pod-autoscaler-sync-period=2s",
		"--horizontal-pod-autoscaler-downscale-stabilization=10s",
		"--horizontal-pod-autoscaler-cpu-initialization-period=0s",
		"--horizontal-pod-autoscaler-initial-readiness-delay=0s",
	}
}

func (c cluster) scheduler() server {
	return server{programs.Scheduler, c.controlLoop(schedulerPort, systemKubeconfig), c.ports.url(schedulerPort) + "/readyz"}
}

func (c cluster) kwok() server {
	return server{programs.Kwok, []string{
		"--kubeconfig=" + c.file(systemKubeconfig),
		"--config=" + kwokConfigFile, // Relative, because this flag splits a path at commas.
		"--manage-all-nodes",
		"--node-lease-duration-seconds=0",
		"--cidr=10.244.0.0/16",
		"--node-ip=" + loopback,
		"--node-port=" + c.ports.port(kwokPort),
		"--server-address=" + c.ports.address(kwokPort),
		"--tls-cert-file=" + c.file(servingCert),
		"--tls-private-key-file=" + c.file(servingKey),
	}, c.ports.url(kwokPort) + "/healthz"}
}

func (c cluster) metricsServer() server {
	return server{programs.MetricsServer, append(c.serving(metricsServerPort),
		"--kubeconfig="+c.file(systemKubeconfig),
		"--authentication-kubeconfig="+c.file(systemKubeconfig),
		"--authorization-kubeconfig="+c.file(systemKubeconfig),
		"--kubelet-certificate-authority="+c.file(caCert),
		"--kubelet-use-node-status-port",
		"--kubelet-preferred-address-types=InternalIP",
		"--metric-resolution=10s", // The least that it accepts.
		"--kubelet-request-timeout=5s",
	), c.ports.url(metricsServerPort) + "/livez"}
}
