package chart_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

// A kubelet runs a Deployment's pods as processes, each with its pod's arguments and
// ServiceAccount. The pod's address becomes loopback, and each of its ports a free one.
type kubelet struct {
	cluster
	deployment client.ObjectKey
	dir        string
	lifeline   process.Lifeline
	// containers has all that were ever started, by their pods' names.
	containers map[string]container
}

type container struct {
	process.Process
	// addresses stand for the pod's ports, by name.
	addresses map[string]string
}

func newKubelet(c cluster, namespace, name string) *kubelet {
	dir := filepath.Join(fleet.Dir(), name)
	k := &kubelet{
		cluster: c, deployment: client.ObjectKey{Namespace: namespace, Name: name},
		dir: dir, lifeline: process.Lifeline(filepath.Join(dir, "owner.fifo")), containers: map[string]container{},
	}
	must(c.t, os.Mkdir(dir, 0o700))
	letGo, err := k.lifeline.Hold()
	must(c.t, err)
	c.t.Cleanup(func() {
		for _, running := range k.containers {
			must(c.t, running.Kill(context.Background()))
		}
		must(c.t, letGo())
	})
	return k
}

// sync waits for the Deployment's pods, starts those that do not run, and then stops those that are gone.
func (k *kubelet) sync() {
	k.t.Helper()
	k.kubectl("rollout", "status", "deployment/"+k.deployment.Name, "-n", k.deployment.Namespace, "--timeout", patience.String())
	var deployment appsv1.Deployment
	var pods corev1.PodList
	must(k.t, k.Get(k.t.Context(), k.deployment, &deployment))
	eventually(k.t, func() error {
		must(k.t, k.List(k.t.Context(), &pods, client.InNamespace(k.deployment.Namespace), client.MatchingLabels(deployment.Spec.Selector.MatchLabels)))
		return same("the number of pods", len(pods.Items), 2)
	})
	wanted := map[string]bool{}
	for _, pod := range pods.Items {
		wanted[pod.Name] = true
		if present, known := k.containers[pod.Name]; !known || !present.Running() {
			k.start(&pod)
		}
	}
	for name, old := range k.containers {
		if pid, err := old.PID(); err == nil && !wanted[name] {
			must(k.t, syscall.Kill(pid, syscall.SIGTERM))
			eventually(k.t, func() error { return same(name+" runs", old.Running(), false) })
		}
	}
}

func (k *kubelet) start(pod *corev1.Pod) {
	k.t.Helper()
	spec := pod.Spec.Containers[0]
	started := container{Process: process.Process(filepath.Join(k.dir, pod.Name)), addresses: map[string]string{}}
	var substitutes []string
	var held []net.Listener
	for _, port := range spec.Ports {
		listener, err := new(net.ListenConfig).Listen(k.t.Context(), "tcp", "127.0.0.1:0")
		must(k.t, err)
		held, started.addresses[port.Name] = append(held, listener), listener.Addr().String()
		substitutes = append(substitutes, fmt.Sprint("=:", port.ContainerPort), "="+listener.Addr().String())
	}
	for _, variable := range spec.Env {
		must(k.t, same("the source of "+variable.Name, variable.ValueFrom.FieldRef.FieldPath, "status.podIP"))
		substitutes = append(substitutes, "$("+variable.Name+")", "127.0.0.1")
	}
	var args []string
	for _, arg := range spec.Args {
		args = append(args, strings.NewReplacer(substitutes...).Replace(arg))
		if strings.Contains(args[len(args)-1], "=:") {
			k.t.Fatalf("%s listens on a port that the pod does not declare", arg)
		}
	}
	env := []string{"KUBECONFIG=" + k.credentials(pod)}
	for _, listener := range held {
		must(k.t, listener.Close())
	}
	must(k.t, started.Start(process.Command{Path: atoll, Args: args, Dir: k.dir, Env: env, Lifeline: k.lifeline}))
	k.containers[pod.Name] = started

	probe := spec.ReadinessProbe.HTTPGet
	eventually(k.t, func() error {
		if !started.Running() {
			k.t.Fatalf("%s has exited:\n%s", pod.Name, k.logs())
		}
		_, err := k.fetch(started.addresses[probe.Port.StrVal], probe.Path)
		return err
	})
}

// credentials writes a kubeconfig with a token of the pod's ServiceAccount, and returns its path.
func (k *kubelet) credentials(pod *corev1.Pod) string {
	k.t.Helper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Spec.ServiceAccountName}}
	var request authenticationv1.TokenRequest
	config, err := clientcmd.LoadFromFile(fleet.Kubeconfig(k.name))
	must(k.t, err, k.SubResource("token").Create(k.t.Context(), account, &request))
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo] = &clientcmdapi.AuthInfo{Token: request.Status.Token}
	path := filepath.Join(k.dir, pod.Name+".kubeconfig")
	must(k.t, clientcmd.WriteToFile(*config, path))
	return path
}

func (k *kubelet) fetch(address, path string) (string, error) {
	request, err := http.NewRequestWithContext(k.t.Context(), http.MethodGet, "http://"+address+path, nil)
	must(k.t, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return string(body), errors.Join(err, same("the status of "+path, response.StatusCode, http.StatusOK))
}

// leader waits until one manager leads and has caught up with the hub, and returns it.
func (k *kubelet) leader() (leader container) {
	k.t.Helper()
	eventually(k.t, func() error {
		leaders := 0
		for _, c := range k.containers {
			if !c.Running() {
				continue
			}
			if metrics, _ := k.fetch(c.addresses["metrics"], "/metrics"); strings.Contains(metrics, "\natoll_manager_leading 1\n") {
				leader, leaders = c, leaders+1
			}
		}
		return same("the number of leaders", leaders, 1)
	})
	return leader
}

func (k *kubelet) logs() (all string) {
	k.t.Helper()
	for _, c := range k.containers {
		text, err := os.ReadFile(c.LogFile())
		must(k.t, err)
		all += string(text)
	}
	return all
}

// memberAccount is the hub's in a member, which refuses it for a moment after a restart, until its roles are loaded.
var memberAccount = regexp.MustCompile(`serviceaccount:atoll-system:atoll-[0-9a-f]{8}-`)

// assertNothingRefused catches a missing right whose lack only shows in the log.
func (k *kubelet) assertNothingRefused() {
	k.t.Helper()
	for line := range strings.Lines(k.logs()) {
		if strings.Contains(line, "is forbidden: User") && !memberAccount.MatchString(line) {
			k.t.Fatalf("a right is missing: %s", line)
		}
	}
}

// assertRights asks the API server what the pods may do. A request is as for `kubectl auth can-i`.
func (k *kubelet) assertRights(want map[string]bool) {
	k.t.Helper()
	got := map[string]bool{}
	for request := range want {
		as := "--as=system:serviceaccount:" + k.deployment.Namespace + ":" + k.deployment.Name
		answer, err := k.try("", fleet.Kubectl(), append([]string{"auth", "can-i", as}, strings.Fields(request)...)...)
		if !strings.HasPrefix(answer, "no") {
			must(k.t, err)
		}
		got[request] = answer == "yes\n"
	}
	must(k.t, same("the rights", got, want))
}
