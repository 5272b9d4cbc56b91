package tunnel

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const secretTimeout = 2 * time.Second

// hubSecret is where a member keeps its agent's way to the hub. It is read from
// the API: a mounted Secret lags by a minute, and a new token would mean an outage.
type hubSecret struct {
	secrets corev1client.SecretInterface
	name    string
	last    *rest.Config
}

// config falls back on what it read last, so that the hub can tell a member
// whose API server is down from one whose agent is.
func (h *hubSecret) config(ctx context.Context) (*rest.Config, error) {
	ctx, cancel := context.WithTimeout(ctx, secretTimeout)
	defer cancel()
	secret, err := h.secrets.Get(ctx, h.name, metav1.GetOptions{})
	switch {
	case err != nil && h.last != nil:
		return h.last, nil
	case err == nil:
		h.last, err = tokenConfig(secret.Data[v1alpha1.KubeconfigKey])
	}
	if err != nil {
		return nil, fmt.Errorf("the hub's kubeconfig in Secret %s/%s: %w", v1alpha1.SystemNamespace, h.name, err)
	}
	return h.last, nil
}

// tokenConfig takes a server and a token from a kubeconfig, and so no file or command. No error quotes it.
func tokenConfig(kubeconfig []byte) (*rest.Config, error) {
	config, err := clientcmd.Load(kubeconfig)
	if err != nil || clientcmdapi.MinifyConfig(config) != nil {
		return nil, fmt.Errorf("the key %q must hold a kubeconfig with a current context", v1alpha1.KubeconfigKey)
	}
	for _, cluster := range config.Clusters {
		if cluster.CertificateAuthority != "" {
			return nil, errors.New("certificate-authority names a local file: use certificate-authority-data")
		}
	}
	for name, user := range config.AuthInfos {
		config.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: user.Token}
	}
	result, err := clientcmd.NewNonInteractiveClientConfig(*config, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil || !rest.IsConfigTransportTLS(*result) || result.BearerToken == "" {
		return nil, errors.New("it must have an https server and a token")
	}
	return result, nil
}
