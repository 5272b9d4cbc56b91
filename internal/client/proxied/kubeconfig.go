package proxied

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
)

// Kubeconfig returns a kubeconfig that leads to a member through a context of the
// hub's, or through the current one. It is that context with a longer URL, so any
// kind of credential works. All its entries are named MEMBER@CONTEXT, and so
// shadow none of the hub's when the two are merged.
func Kubeconfig(hub clientcmdapi.Config, context, member, namespace string) (*clientcmdapi.Config, error) {
	config := hub.DeepCopy()
	config.CurrentContext = cmp.Or(context, config.CurrentContext)
	if config.CurrentContext == "" {
		return nil, errors.New("the hub's kubeconfig has no current context: name one with --context")
	}
	if err := clientcmdapi.MinifyConfig(config); err != nil {
		return nil, fmt.Errorf("the hub's kubeconfig: %w", err)
	}
	chosen := config.Contexts[config.CurrentContext]
	cluster, user := config.Clusters[chosen.Cluster], config.AuthInfos[chosen.AuthInfo]
	if cluster == nil {
		return nil, fmt.Errorf("the context %q names no cluster", config.CurrentContext)
	}
	name := member + "@" + config.CurrentContext
	cluster.Server = proxyURL(cluster.Server, member)
	return &clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: cmp.Or(namespace, chosen.Namespace)}},
		Clusters:       map[string]*clientcmdapi.Cluster{name: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: cmp.Or(user, clientcmdapi.NewAuthInfo())},
	}, nil
}

// memberAt returns the member that a server's URL leads to, if Kubeconfig made it.
func memberAt(server string) (string, bool) {
	server = strings.TrimRight(server, "/")
	member := path.Base(path.Dir(server))
	return member, strings.HasSuffix(server, clusterv1alpha1.ProxyPath(member))
}
