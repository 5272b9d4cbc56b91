package operator_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/clientcmd"
)

const loopback = "127.0.0.1"

// A network stands in for the host's DNS and kube-proxy. Each port of a pod or a Service is a port on loopback.
type network struct {
	*kubelet
	lock  sync.Mutex
	ports map[string]int
}

// Ports lie between the sandboxes' and the ephemeral ones, so that none is taken while its pod is being replaced.
const firstPort, portCount = 30000, 2700

var portCursor = func() *atomic.Int32 {
	cursor := new(atomic.Int32)
	cursor.Store(rand.Int32N(portCount))
	return cursor
}()

func local(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// port returns the stand-in for a port of a pod or a Service. The first time, it passes on a listener there.
func (n *network) port(owner, port string, first func(net.Listener)) int {
	n.lock.Lock()
	defer n.lock.Unlock()
	key := owner + ":" + port
	for n.ports[key] == 0 {
		candidate := firstPort + int(portCursor.Add(1))%portCount
		if listener, err := new(net.ListenConfig).Listen(n.Context(), "tcp4", local(candidate)); err == nil {
			n.ports[key] = candidate
			first(listener)
		}
	}
	return n.ports[key]
}

func (n *network) podPort(pod, port string) int {
	return n.port(pod, port, func(l net.Listener) { _ = l.Close() })
}

// named returns the address of a container's port of that name.
func (n *network) named(pod string, container corev1.Container, name string) string {
	port := find(container.Ports, func(p corev1.ContainerPort) bool { return p.Name == name })
	return local(n.podPort(pod, fmt.Sprint(port.ContainerPort)))
}

func (n *network) service(name string) *corev1.Service {
	return find(n.view.Load().services.Items, func(s corev1.Service) bool { return s.Name == name })
}

var (
	listening  = regexp.MustCompile(`0\.0\.0\.0(?::(\d+))?`)
	securePort = regexp.MustCompile(`^--secure-port=(\d+)$`)
	podHost    = regexp.MustCompile(`([-a-z0-9]+)\.([-a-z0-9]+)\.(scene-\d+)\.svc(?::(\d+))?`)
)

// localize rewrites the addresses in one of a pod's arguments.
func (n *network) localize(pod, arg string) string {
	if match := securePort.FindStringSubmatch(arg); match != nil {
		return fmt.Sprint("--secure-port=", n.podPort(pod, match[1]))
	}
	address := func(pod, port string) string {
		if port == "" {
			return loopback
		}
		return local(n.podPort(pod, port))
	}
	arg = listening.ReplaceAllStringFunc(arg, func(text string) string { return address(pod, listening.FindStringSubmatch(text)[1]) })
	return podHost.ReplaceAllStringFunc(arg, func(text string) string {
		match := podHost.FindStringSubmatch(text)
		s := n.service(match[2])
		if s == nil || match[3] != n.namespace || s.Spec.ClusterIP != corev1.ClusterIPNone || !s.Spec.PublishNotReadyAddresses || !strings.HasPrefix(match[1], s.Name+"-") {
			n.Errorf("%s would not resolve", text)
		}
		return address(match[1], match[4])
	})
}

// kubeconfig points one at the stand-in for its Service. The server must still prove the Service's name.
func (n *network) kubeconfig(data []byte) []byte {
	config := must(clientcmd.Load(data))
	for _, cluster := range config.Clusters {
		server := must(url.Parse(cluster.Server))
		name, port := strings.TrimSuffix(server.Hostname(), "."+n.namespace+".svc"), server.Port()
		cluster.TLSServerName = server.Hostname()
		server.Host = local(n.port(name, port, func(l net.Listener) { go n.balance(l, name, port) }))
		cluster.Server = server.String()
	}
	return must(clientcmd.Write(*config))
}

// balance gives each connection to one of a Service's ready pods, until the test ends.
func (n *network) balance(listener net.Listener, service, port string) {
	go func() { <-n.Context().Done(); _ = listener.Close() }()
	for {
		caller, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer func() { _ = caller.Close() }()
			endpoints := n.endpoints(service, port)
			if len(endpoints) == 0 {
				return
			}
			if pod, err := new(net.Dialer).DialContext(n.Context(), "tcp4", endpoints[rand.N(len(endpoints))]); err == nil {
				go func() { _, _ = io.Copy(pod, caller); _ = pod.Close() }()
				_, _ = io.Copy(caller, pod)
			}
		}()
	}
}

func (n *network) endpoints(name, port string) (addresses []string) {
	service := n.service(name)
	if service == nil {
		return nil
	}
	target := find(service.Spec.Ports, func(p corev1.ServicePort) bool { return fmt.Sprint(p.Port) == port })
	for _, pod := range n.view.Load().pods.Items {
		ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue })
		if target != nil && ready && pod.DeletionTimestamp == nil && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) {
			addresses = append(addresses, n.named(pod.Name, pod.Spec.Containers[0], target.TargetPort.StrVal))
		}
	}
	return addresses
}
