package blueprint

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/operator/credentials"
)

// The schema cannot default these, since an external etcd has none of them.
const (
	defaultEtcdMembers = 3
	defaultEtcdVersion = "3.7.0-0"
	defaultEtcdSize    = "8Gi"
)

const (
	etcdClientPort  = 2379
	etcdPeerPort    = 2380
	etcdMetricsPort = 2381
	etcdVolumePath  = "/var/lib/etcd"
	anyAddress      = "0.0.0.0" // Go listens on IPv6 too.
)

// EtcdMembers returns how many members the operator runs, which is none for an external etcd.
func (h Hub) EtcdMembers() int32 {
	if h.Spec.Etcd.External != nil {
		return 0
	}
	return cmp.Or(h.Spec.Etcd.Members, defaultEtcdMembers)
}

func (h Hub) etcdHosts() (hosts []string) {
	for i := range h.EtcdMembers() {
		hosts = append(hosts, fmt.Sprintf("%s-%d.%s", h.name(v1alpha1.ComponentEtcd), i, h.host(v1alpha1.ComponentEtcd)))
	}
	return hosts
}

func (h Hub) etcd() Component {
	spec := h.Spec.Etcd
	var peers []string
	for _, host := range h.etcdHosts() {
		pod, _, _ := strings.Cut(host, ".")
		peers = append(peers, pod+"="+url(host, etcdPeerPort))
	}
	self := "$(POD_NAME)." + h.host(v1alpha1.ComponentEtcd)
	ca, cert, key := credential(credentials.EtcdCA.Cert()), credential(credentials.Own.Cert()), credential(credentials.Own.Key())
	p := program{
		name: v1alpha1.ComponentEtcd, replicas: h.EtcdMembers(), settings: spec.ComponentSettings, cpu: "100m", memory: "256Mi",
		version: cmp.Or(spec.Version, h.Past.version(v1alpha1.ComponentEtcd), defaultEtcdVersion),
	}
	p.main = corev1.Container{
		Image:   h.upstream("etcd", p.version),
		Command: []string{"etcd"},
		Args: []string{
			"--name=$(POD_NAME)",
			"--data-dir=" + etcdVolumePath + "/data", // Below the volume's root, whose mode etcd cannot set.
			"--listen-client-urls=" + url(anyAddress, etcdClientPort),
			"--listen-peer-urls=" + url(anyAddress, etcdPeerPort),
			"--listen-metrics-urls=http://" + address(anyAddress, etcdMetricsPort),
			"--advertise-client-urls=" + url(self, etcdClientPort),
			"--initial-advertise-peer-urls=" + url(self, etcdPeerPort),
			"--initial-cluster=" + strings.Join(peers, ","),
			"--client-cert-auth", "--trusted-ca-file=" + ca, "--cert-file=" + cert, "--key-file=" + key,
			"--peer-client-cert-auth", "--peer-trusted-ca-file=" + ca, "--peer-cert-file=" + cert, "--peer-key-file=" + key,
			// A peer is known by its certificate's name. To match its address too would shut a new pod out until DNS caught up.
			"--peer-cert-allowed-cn=" + credentials.EtcdPeer,
			"--peer-skip-client-san-verification",
			"--enable-grpc-gateway=false",
			"--watch-progress-notify-interval=5s",
		},
		Env: fromField("POD_NAME", "metadata.name"),
		Ports: []corev1.ContainerPort{
			{Name: "client", ContainerPort: etcdClientPort}, {Name: "peer", ContainerPort: etcdPeerPort}, {Name: "metrics", ContainerPort: etcdMetricsPort},
		},
		VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: etcdVolumePath}},
	}
	probe(&p.main, corev1.URISchemeHTTP, "metrics", "/livez", "/readyz")

	storage := cmp.Or(spec.Storage, &v1alpha1.EtcdStorage{})
	size := cmp.Or(storage.Size, new(resource.MustParse(defaultEtcdSize)))
	return h.statefulSet(p, corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			StorageClassName: storage.StorageClassName,
			Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: *size}},
		},
	})
}
