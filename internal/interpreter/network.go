package interpreter

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

type service struct{ plain }

// Manifest leaves each member to allocate its addresses, which come from a range
// of its own, and the ports that no user chose.
func (service) Manifest(source *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	author, err := authorshipOf(source)
	if err != nil {
		return nil, err
	}
	manifest := portable(source)
	spec := objectAt(manifest.Object, "spec")
	if spec["clusterIP"] != corev1.ClusterIPNone {
		delete(spec, "clusterIP")
	}
	delete(spec, "clusterIPs")
	for _, name := range []string{"ipFamilies", "ipFamilyPolicy", "healthCheckNodePort"} {
		if !author.byUser("spec", name) {
			delete(spec, name)
		}
	}
	for _, port := range itemsAt(spec, "ports") {
		if !author.byUser("spec", "ports", keyed(port, "port", "protocol"), "nodePort") {
			delete(port, "nodePort")
		}
	}
	return manifest, nil
}

// Observe does not wait for a load balancer, which a member may never provide.
func (service) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct{}, corev1.ServiceStatus](live)
	if err != nil {
		return Observation{}, err
	}
	return reporting(object.judge(true, "").whole(), corev1.ServiceStatus{LoadBalancer: object.Status.LoadBalancer})
}

func (service) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	previous, reports, err := gather[corev1.ServiceStatus](source, fleet)
	if err != nil {
		return nil, err
	}
	status := corev1.ServiceStatus{Conditions: fleet.conditions(source)}
	// An override may have made a load balancer of a copy, but the hub takes addresses only for its own.
	if at[string](source.Object, "spec", "type") != string(corev1.ServiceTypeLoadBalancer) {
		return fieldsOf(status)
	}
	status.LoadBalancer.Ingress = addresses(fleet, previous, reports,
		func(s corev1.ServiceStatus) []corev1.LoadBalancerIngress { return s.LoadBalancer.Ingress },
		func(a corev1.LoadBalancerIngress) string { return a.Hostname + "/" + a.IP })
	for i, address := range status.LoadBalancer.Ingress {
		if address.IP != "" {
			status.LoadBalancer.Ingress[i].IPMode = cmp.Or(address.IPMode, new(corev1.LoadBalancerIPModeVIP))
		}
	}
	return fieldsOf(status)
}

type ingress struct{ plain }

func (ingress) Dependencies(manifest *unstructured.Unstructured) ([]Dependency, error) {
	return secretsNamedBy(manifest, itemsAt(manifest.Object, "spec", "tls"), "secretName"), nil
}

// Observe does not wait for an address, which a member may never provide.
func (ingress) Observe(live []byte) (Observation, error) {
	object, err := readCopy[struct{}, networkingv1.IngressStatus](live)
	if err != nil {
		return Observation{}, err
	}
	return reporting(object.judge(true, "").whole(), object.Status)
}

func (ingress) Aggregate(source *unstructured.Unstructured, fleet Fleet) (map[string]any, error) {
	status, reports, err := gather[networkingv1.IngressStatus](source, fleet)
	if err != nil {
		return nil, err
	}
	status.LoadBalancer.Ingress = addresses(fleet, status, reports,
		func(s networkingv1.IngressStatus) []networkingv1.IngressLoadBalancerIngress {
			return s.LoadBalancer.Ingress
		},
		func(a networkingv1.IngressLoadBalancerIngress) string { return a.Hostname + "/" + a.IP })
	return fieldsOf(status)
}

// addresses merges the copies' load balancers. Tools take the first address for
// the end of a rollout, so none shows until the fleet has been ready. DNS records
// may be made from them, so none is withdrawn while a copy is unaccounted for.
func addresses[Status, Address any](fleet Fleet, previous Status, reports []report[Status], of func(Status) []Address, key func(Address) string) []Address {
	if len(of(previous)) == 0 && !fleet.ready() {
		return nil
	}
	var all []Address
	for _, r := range reports {
		all = append(all, of(r.status)...)
	}
	if len(seen(reports)) < len(reports) {
		all = append(all, of(previous)...)
	}
	slices.SortStableFunc(all, func(a, b Address) int { return cmp.Compare(key(a), key(b)) })
	return slices.CompactFunc(all, func(a, b Address) bool { return key(a) == key(b) })
}
