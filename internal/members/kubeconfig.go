package members

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// restConfig reads a stored kubeconfig. Whoever may write the Secret must not
// gain the manager's files or processes by it, so it is vetted before client-go
// acts on it. No error quotes it.
func restConfig(kubeconfig []byte, allowedPlugins []string) (*rest.Config, error) {
	config, err := clientcmd.Load(kubeconfig)
	if err != nil {
		return nil, errors.New("it is not a kubeconfig in YAML or JSON")
	}
	if config.CurrentContext == "" && len(config.Contexts) == 1 {
		for name := range config.Contexts {
			config.CurrentContext = name
		}
	}
	if clientcmdapi.MinifyConfig(config) != nil {
		return nil, errors.New("its current-context does not lead to a cluster and a user")
	}
	for _, cluster := range config.Clusters {
		if cluster.CertificateAuthority != "" {
			return nil, errors.New("certificate-authority names a local file: use certificate-authority-data")
		}
	}
	for _, user := range config.AuthInfos {
		if err := vetUser(user, allowedPlugins); err != nil {
			return nil, err
		}
	}
	result, err := clientcmd.NewNonInteractiveClientConfig(*config, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, errors.New("its cluster or user is incomplete or contradictory")
	}
	return result, nil
}

func vetUser(user *clientcmdapi.AuthInfo, allowedPlugins []string) error {
	switch {
	case user.ClientCertificate != "" || user.ClientKey != "":
		return errors.New("client-certificate or client-key names a local file: use client-certificate-data and client-key-data")
	case user.TokenFile != "":
		return errors.New("tokenFile names a local file: use token")
	case user.AuthProvider != nil:
		return errors.New("auth-provider is not supported: use a token, a certificate or an exec plugin")
	case user.Exec == nil:
		return nil
	case !slices.Contains(allowedPlugins, user.Exec.Command):
		return fmt.Errorf("it runs %q, which the manager's --allow-exec-plugin does not list", user.Exec.Command)
	}
	for _, variable := range user.Exec.Env {
		if !harmless(variable.Name) {
			return fmt.Errorf("its exec plugin sets %q, and may set only a cloud's region, profile, role or identity", variable.Name)
		}
	}
	user.Exec.InteractiveMode = clientcmdapi.NeverExecInteractiveMode
	return nil
}

// harmless lists what cloud plugins are told, since too many variables name a
// file to read or code to load for a list of the harmful ones to be complete.
func harmless(variable string) bool {
	suffixes := []string{"_REGION", "_PROFILE", "_REGIONAL_ENDPOINTS", "_ROLE_ARN", "_ID", "_SECRET", "_ACCESS_KEY", "_SESSION_TOKEN"}
	return !strings.HasPrefix(variable, "LD_") && !strings.Contains(variable, "=") &&
		slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(variable, suffix) })
}
