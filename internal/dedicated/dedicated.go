// Package dedicated says what makes stock Kubernetes programs a dedicated hub.
// The sandbox and the operator both go by it, so that what is tested on the one holds on the other.
package dedicated

import (
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

// The ServiceAccounts that deploy/ makes in the system namespace.
const (
	ManagerAccount    = "atoll-manager"
	AutoscalerAccount = "atoll-hpa"
)

// FrontProxyUser is who an API server is to aggregated APIs.
const FrontProxyUser = "front-proxy"

const (
	// ControllersFlag leaves kube-controller-manager with no controller that acts on a workload.
	ControllersFlag = "--controllers=namespace-controller,garbage-collector-controller," +
		"serviceaccount-controller,serviceaccount-token-controller,clusterrole-aggregation-controller"
	// AutoscalerFlag makes kube-controller-manager the HPA controller, and nothing else.
	AutoscalerFlag = "--controllers=horizontalpodautoscaling"
)

// Account returns the user and groups with which a certificate passes for a ServiceAccount of the system namespace.
// Unlike a token, it can be made before the hub runs.
func Account(name string) (user string, groups []string) {
	return serviceaccount.MakeUsername(v1alpha1.SystemNamespace, name), serviceaccount.MakeGroupNames(v1alpha1.SystemNamespace)
}

// HubFlags give kube-apiserver a hub's Service range, and turn off the admission plugins that count on a controller that a hub lacks.
func HubFlags() []string {
	return []string{
		"--service-cluster-ip-range=10.96.0.0/16",
		"--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection,PersistentVolumeClaimResize",
	}
}

// APIServerFiles are the paths of what an API server authenticates with.
type APIServerFiles struct {
	ClientCA, SigningKey                        string
	FrontProxyCA, FrontProxyCert, FrontProxyKey string
}

// Flags set up client certificates, tokens, RBAC and the aggregation layer.
func (f APIServerFiles) Flags() []string {
	return []string{
		"--client-ca-file=" + f.ClientCA,
		"--authorization-mode=RBAC",
		"--allow-privileged",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + f.SigningKey,
		"--service-account-signing-key-file=" + f.SigningKey,
		"--requestheader-client-ca-file=" + f.FrontProxyCA,
		"--requestheader-allowed-names=" + FrontProxyUser,
		"--requestheader-username-headers=X-Remote-User",
		"--requestheader-uid-headers=X-Remote-Uid",
		"--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
		"--proxy-client-cert-file=" + f.FrontProxyCert,
		"--proxy-client-key-file=" + f.FrontProxyKey,
	}
}
