package enroll

import (
	"errors"
	"fmt"
	"net/http"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// endpoint extracts how to reach and trust a cluster, and nothing of who calls it.
func endpoint(config *rest.Config) (clientcmdapi.Cluster, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return clientcmdapi.Cluster{}, err
	}
	server.User = nil
	if server.Scheme != "https" {
		return clientcmdapi.Cluster{}, fmt.Errorf("%s does not use https, so it cannot be sent a token", server)
	}
	cluster := clientcmdapi.Cluster{
		Server:                   server.String(),
		TLSServerName:            config.ServerName,
		InsecureSkipTLSVerify:    config.Insecure,
		CertificateAuthorityData: config.CAData,
		DisableCompression:       config.DisableCompression,
	}
	if len(config.CAData) == 0 && config.CAFile != "" {
		if cluster.CertificateAuthorityData, err = os.ReadFile(config.CAFile); err != nil {
			return clientcmdapi.Cluster{}, fmt.Errorf("read the certificate authority: %w", err)
		}
	}
	if config.Proxy != nil {
		proxy, err := config.Proxy(&http.Request{URL: server})
		if err != nil {
			return clientcmdapi.Cluster{}, fmt.Errorf("find the proxy: %w", err)
		}
		if proxy != nil {
			cluster.ProxyURL = proxy.String()
		}
	}
	return cluster, nil
}

func writeKubeconfig(name string, cluster clientcmdapi.Cluster, token string) ([]byte, error) {
	const user = "atoll"
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: &cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{user: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: user}},
		CurrentContext: name,
	})
}

// readKubeconfig refuses a kubeconfig that is not self-contained. Otherwise,
// whoever can write a Secret on the hub could run commands and read files on an
// administrator's machine.
func readKubeconfig(data []byte) (*rest.Config, error) {
	config, err := clientcmd.Load(data)
	if err != nil {
		return nil, errors.New("it is not a kubeconfig") // The parser's error may quote the credentials.
	}
	for _, cluster := range config.Clusters {
		if cluster.CertificateAuthority != "" {
			return nil, errors.New("it names a local file")
		}
	}
	for _, user := range config.AuthInfos {
		switch {
		case user.Exec != nil || user.AuthProvider != nil:
			return nil, errors.New("it names a credential plugin, which this command does not run")
		case user.ClientCertificate != "" || user.ClientKey != "" || user.TokenFile != "":
			return nil, errors.New("it names a local file")
		}
	}
	return clientcmd.NewNonInteractiveClientConfig(*config, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
}
