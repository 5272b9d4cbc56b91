// Package blueprint turns a ControlPlane into the objects that run its hub. It does no I/O.
package blueprint

import (
	"cmp"
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/operator/credentials"
)

// A Hub is all that the objects depend on.
type Hub struct {
	// ControlPlane has its schema's defaults.
	*v1alpha1.ControlPlane
	// ManagerImage is for a ControlPlane that names none.
	ManagerImage string
	Past         Record
	// Secrets has the data of those that pods mount, by name.
	Secrets map[string]credentials.Files
}

func (h Hub) name(component v1alpha1.ComponentName) string { return h.Name + "-" + string(component) }

// host is a Service's DNS name. It leaves the cluster's domain, which varies, to each pod's search path.
func (h Hub) host(component v1alpha1.ComponentName) string {
	return h.name(component) + "." + h.Namespace + ".svc"
}

func (h Hub) selector(component v1alpha1.ComponentName) map[string]string {
	return map[string]string{v1alpha1.ControlPlaneLabel: h.Name, v1alpha1.ComponentLabel: string(component)}
}

func (h Hub) labels(component v1alpha1.ComponentName) map[string]string {
	labels := h.selector(component)
	labels["app.kubernetes.io/part-of"], labels["app.kubernetes.io/managed-by"] = "atoll", "atoll-operator"
	return labels
}

func (h Hub) meta(component v1alpha1.ComponentName) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: h.name(component), Namespace: h.Namespace, Labels: h.labels(component),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(h.ControlPlane, v1alpha1.GroupVersion.WithKind("ControlPlane"))},
	}
}

// Secret holds one holder's files.
func (h Hub) Secret(holder credentials.Holder, files credentials.Files) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: h.meta(v1alpha1.ComponentName(holder)), Data: files}
}

// SecretName returns the name of a holder's Secret.
func (h Hub) SecretName(holder credentials.Holder) string {
	return h.name(v1alpha1.ComponentName(holder))
}

// Authorities is the Secret that holds them, and the Record. It has no owner, so that it stays with etcd's volumes.
func (h Hub) Authorities(files credentials.Files) *corev1.Secret {
	secret := h.Secret("authorities", files)
	secret.OwnerReferences = nil
	return secret
}

// Service exposes the API servers.
func (h Hub) Service() *corev1.Service {
	spec := h.Spec.Service
	service := &corev1.Service{ObjectMeta: h.meta(v1alpha1.ComponentAPIServer), Spec: corev1.ServiceSpec{
		Type:                     spec.Type,
		Selector:                 h.selector(v1alpha1.ComponentAPIServer),
		Ports:                    []corev1.ServicePort{{Name: "https", Port: spec.Port, NodePort: spec.NodePort, TargetPort: intstr.FromString("https")}},
		LoadBalancerSourceRanges: spec.LoadBalancerSourceRanges,
	}}
	service.Annotations = spec.Annotations
	return service
}

// Needs returns what the hub asks of its credentials, given its Service as the host has it.
func (h Hub) Needs(service *corev1.Service) credentials.Needs {
	name, host := h.name(v1alpha1.ComponentAPIServer), h.host(v1alpha1.ComponentAPIServer)
	outside := append([]string{}, h.Spec.Service.ExtraNames...)
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		if address := cmp.Or(ingress.Hostname, ingress.IP); address != "" {
			outside = append(outside, address)
		}
	}
	needs := credentials.Needs{
		Name: h.Name, Lifetime: h.Spec.CertificateLifetime.Duration,
		APIServerHosts: append([]string{name, name + "." + h.Namespace, host, host + ".cluster.local"}, outside...),
		EtcdHosts:      h.etcdHosts(),
		InternalURL:    url(host, h.Spec.Service.Port),
	}
	switch {
	case len(outside) == 0:
		needs.Endpoint = needs.InternalURL
	case service.Spec.Type == corev1.ServiceTypeNodePort:
		needs.Endpoint = url(outside[0], service.Spec.Ports[0].NodePort)
	default:
		needs.Endpoint = url(outside[0], h.Spec.Service.Port)
	}
	return needs
}

// An Input is a Secret of the user's that the API servers mount, with the keys that it must have.
type Input struct {
	Name string
	Keys []string
}

// Inputs returns the Secrets that the spec names.
func (h Hub) Inputs() (inputs []Input) {
	if external := h.Spec.Etcd.External; external != nil {
		inputs = append(inputs, Input{external.SecretName, []string{credentials.CA.Cert(), credentials.Own.Cert(), credentials.Own.Key()}})
	}
	for _, name := range h.Spec.APIServer.SecretMounts {
		inputs = append(inputs, Input{Name: name})
	}
	return inputs
}

func url(host string, port int32) string { return "https://" + address(host, port) }

func address(host string, port int32) string { return net.JoinHostPort(host, strconv.Itoa(int(port))) }
