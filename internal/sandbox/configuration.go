package sandbox

import (
	_ "embed"
	"errors"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/dedicated"
	"github.com/atoll-fleet/atoll/internal/pki"
)

// The files in a cluster's state folder.
const (
	caCert            = "ca.crt"
	servingCert       = "serving.crt"
	servingKey        = "serving.key"
	systemCert        = "system.crt"
	systemKey         = "system.key"
	frontProxyCACert  = "front-proxy-ca.crt"
	frontProxyCert    = "front-proxy.crt"
	frontProxyKey     = "front-proxy.key"
	tokenSigningKey   = "service-account.key"
	systemKubeconfig  = "system.config"
	managerKubeconfig = "manager.config"
	hpaKubeconfig     = "hpa.config"
	auditPolicyFile   = "audit-policy.yaml"
	auditLog          = "audit.log"
	kwokConfigFile    = "kwok.yaml"
	etcdData          = "etcd-data"
)

const (
	adminUser    = "admin"
	systemUser   = "sandbox-system"
	managerUser  = "atoll-manager"
	mastersGroup = "system:masters"
)

var (
	//go:embed config/audit-policy.yaml
	auditPolicy []byte
	//go:embed config/kwok-stages.yaml
	kwokStages string
	//go:embed config/kwok-metrics.yaml
	kwokMetrics string
)

func kubeconfigName(cluster string) string { return cluster + ".kubeconfig" }

// writeConfiguration gives each cluster authorities of its own, so that
// credentials sent to the wrong cluster fail as they would in a real fleet.
func (c cluster) writeConfiguration() error {
	ca, err := pki.NewAuthority(c.name + "-ca")
	if err != nil {
		return err
	}
	return errors.Join(
		c.writeCertificates(ca),
		c.writeFrontProxy(),
		c.writeKubeconfigs(ca),
		c.write(auditPolicyFile, auditPolicy),
		c.writeKwokConfig(),
	)
}

func (c cluster) write(name string, data []byte) error {
	return os.WriteFile(c.file(name), data, 0o600)
}

func (c cluster) writeCertificates(ca *pki.Authority) error {
	serving, err := ca.Server(metricsService + "." + metricsNamespace + ".svc")
	if err != nil {
		return err
	}
	system, err := ca.Client(systemUser, mastersGroup)
	if err != nil {
		return err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	return errors.Join(
		c.write(caCert, ca.Cert()),
		c.write(servingCert, serving.Cert), c.write(servingKey, serving.Key),
		c.write(systemCert, system.Cert), c.write(systemKey, system.Key),
		c.write(tokenSigningKey, signingKey),
	)
}

// writeFrontProxy writes the identity that the API server shows to aggregated APIs.
func (c cluster) writeFrontProxy() error {
	ca, err := pki.NewAuthority(c.name + "-front-proxy-ca")
	if err != nil {
		return err
	}
	client, err := ca.Client(dedicated.FrontProxyUser)
	if err != nil {
		return err
	}
	return errors.Join(
		c.write(frontProxyCACert, ca.Cert()),
		c.write(frontProxyCert, client.Cert), c.write(frontProxyKey, client.Key),
	)
}

// An identity is what a client certificate says of its bearer.
type identity struct {
	user   string
	groups []string
}

func administrator(user string) identity { return identity{user, []string{mastersGroup}} }

// account passes for a ServiceAccount of the system namespace, and needs no token that would expire.
func account(name string) identity {
	user, groups := dedicated.Account(name)
	return identity{user, groups}
}

func (c cluster) writeKubeconfigs(ca *pki.Authority) error {
	url := c.ports.url(apiServerPort)
	err := errors.Join(
		c.writeKubeconfig(kubeconfigName(c.name), url, ca, administrator(adminUser)),
		c.writeKubeconfig(systemKubeconfig, url, ca, administrator(systemUser)),
	)
	if err != nil || c.name != Hub {
		return err
	}
	manager := administrator(managerUser)
	if c.sandbox.record.Confined {
		manager = account(dedicated.ManagerAccount)
	}
	return errors.Join(
		c.writeKubeconfig(managerKubeconfig, url, ca, manager),
		c.writeKubeconfig(hpaKubeconfig, url+clusterv1alpha1.FrontPath, ca, account(dedicated.AutoscalerAccount)),
	)
}

// writeKubeconfig names every entry after the cluster, so that the files can be merged.
func (c cluster) writeKubeconfig(file, url string, ca *pki.Authority, who identity) error {
	pair, err := ca.Client(who.user, who.groups...)
	if err != nil {
		return err
	}
	config := clientcmdapi.NewConfig()
	config.Clusters[c.name] = &clientcmdapi.Cluster{Server: url, CertificateAuthorityData: ca.Cert()}
	config.AuthInfos[c.name] = &clientcmdapi.AuthInfo{ClientCertificateData: pair.Cert, ClientKeyData: pair.Key}
	config.Contexts[c.name] = &clientcmdapi.Context{Cluster: c.name, AuthInfo: c.name}
	config.CurrentContext = c.name
	return clientcmd.WriteToFile(*config, c.file(file))
}

func loadKubeconfig(path string) (*rest.Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(data)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	return config, nil
}
