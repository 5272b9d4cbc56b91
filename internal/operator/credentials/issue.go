package credentials

import (
	"errors"
	"time"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/dedicated"
	"github.com/atoll-fleet/atoll/internal/pki"
)

// A Holder has a Secret to itself, which bears its name after the ControlPlane's.
type Holder string

// The holders: each component, and two that are none.
const (
	Etcd        = Holder(v1alpha1.ComponentEtcd)
	APIServer   = Holder(v1alpha1.ComponentAPIServer)
	Controllers = Holder(v1alpha1.ComponentControllers)
	Manager     = Holder(v1alpha1.ComponentManager)
	Autoscaler  = Holder(v1alpha1.ComponentAutoscaler)

	// Installer runs `atoll install`. It is an administrator, since a new hub has no role that would let it make roles.
	Installer Holder = "installer"
	// Admin is whoever reads the admin kubeconfig.
	Admin Holder = "kubeconfig"
)

// Holders returns all that a hub can have.
func Holders() []Holder {
	return []Holder{Etcd, APIServer, Controllers, Installer, Manager, Autoscaler, Admin}
}

// The certificates among a holder's files. Beside them are those of the authorities that it trusts, without their keys.
const (
	// Own is the holder's identity.
	Own KeyPair = "tls"
	// FrontProxy and EtcdClient are who an API server is to aggregated APIs, and to etcd.
	FrontProxy KeyPair = "front-proxy"
	EtcdClient KeyPair = "etcd"
)

// EtcdPeer is the common name of etcd's members.
const EtcdPeer = "etcd"

// backdating allows for nodes whose clocks are behind the operator's.
const backdating = 5 * time.Minute

// Needs are what a hub asks of its credentials.
type Needs struct {
	// Name is that of the kubeconfigs' context.
	Name     string
	Lifetime time.Duration
	// APIServerHosts and EtcdHosts are where those are dialled. An external etcd has none.
	APIServerHosts, EtcdHosts []string
	// InternalURL is the hub's for its pods, and Endpoint for its administrators.
	InternalURL, Endpoint string
}

// Issue returns each holder's files, given those that it has, and when the next certificate is due.
func (a Authorities) Issue(needs Needs, present map[Holder]Files, now time.Time) (map[Holder]Files, time.Time, error) {
	i := &issuer{Authorities: a, Needs: needs, present: present, now: now, issued: map[Holder]Files{}}
	for _, authority := range a.byName {
		i.dueAt(authorityDue(authority))
	}
	if len(needs.EtcdHosts) > 0 {
		i.certify(Etcd, Own, EtcdCA, pki.Peer(EtcdPeer, needs.EtcdHosts...))
		i.certify(APIServer, EtcdClient, EtcdCA, pki.Client("kube-apiserver"))
	}
	i.certify(APIServer, Own, CA, pki.Server("kube-apiserver", needs.APIServerHosts...))
	i.certify(APIServer, FrontProxy, FrontProxyCA, pki.Client(dedicated.FrontProxyUser))
	i.connect(Controllers, needs.InternalURL, pki.Client(user.KubeControllerManager))
	i.connect(Installer, needs.InternalURL, pki.Client("atoll-installer", user.SystemPrivilegedGroup))
	i.connect(Manager, needs.InternalURL, account(dedicated.ManagerAccount))
	i.connect(Autoscaler, needs.InternalURL+clusterv1alpha1.FrontPath, account(dedicated.AutoscalerAccount))
	i.connect(Admin, needs.Endpoint, pki.Client("atoll-admin", user.SystemPrivilegedGroup))
	i.issued[APIServer][SigningKey], i.issued[Controllers][SigningKey] = a.signingKey, a.signingKey
	return i.issued, i.next, i.err
}

func account(name string) pki.Subject {
	user, groups := dedicated.Account(name)
	return pki.Client(user, groups...)
}

type issuer struct {
	Authorities
	Needs
	present map[Holder]Files
	now     time.Time

	issued map[Holder]Files
	next   time.Time
	err    error
}

func (i *issuer) dueAt(t time.Time) {
	if i.next.IsZero() || t.Before(i.next) {
		i.next = t
	}
}

// certify gives a holder a certificate, and that of the authority which signed it.
func (i *issuer) certify(holder Holder, name, signer KeyPair, subject pki.Subject) {
	// Certificates count in whole seconds.
	authority, pair, lifetime := i.byName[signer], name.read(i.present[holder]), i.Lifetime.Truncate(time.Second)
	if c := authority.Issued(pair, subject); c != nil && c.NotAfter.Sub(c.NotBefore) == backdating+lifetime &&
		!i.now.Before(c.NotBefore) && i.now.Before(due(c.NotAfter, lifetime)) {
		i.dueAt(due(c.NotAfter, lifetime))
	} else {
		var err error
		now := i.now.Truncate(time.Second)
		pair, err = authority.Issue(subject, now.Add(-backdating), now.Add(lifetime))
		i.err = errors.Join(i.err, err)
		i.dueAt(due(now.Add(lifetime), lifetime))
	}
	if i.issued[holder] == nil {
		i.issued[holder] = Files{}
	}
	name.write(i.issued[holder], pair)
	i.issued[holder][signer.Cert()] = authority.Cert()
}

// connect gives a holder a kubeconfig. A pod's refers to the files beside it, which
// client-go reads again as they change, so that a pod whose restart is held up still renews.
func (i *issuer) connect(holder Holder, url string, subject pki.Subject) {
	i.certify(holder, Own, CA, subject)
	files := i.issued[holder]
	cluster := &clientcmdapi.Cluster{Server: url, CertificateAuthority: CA.Cert()}
	identity := &clientcmdapi.AuthInfo{ClientCertificate: Own.Cert(), ClientKey: Own.Key()}
	if holder == Admin {
		cluster = &clientcmdapi.Cluster{Server: url, CertificateAuthorityData: files[CA.Cert()]}
		identity = &clientcmdapi.AuthInfo{ClientCertificateData: files[Own.Cert()], ClientKeyData: files[Own.Key()]}
	}
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{i.Name: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{i.Name: identity},
		Contexts:       map[string]*clientcmdapi.Context{i.Name: {Cluster: i.Name, AuthInfo: i.Name}},
		CurrentContext: i.Name,
	})
	files[v1alpha1.KubeconfigKey], i.err = kubeconfig, errors.Join(i.err, err)
}
