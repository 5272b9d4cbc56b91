package operator_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

// A hub is one that a ControlPlane has made, as its admin kubeconfig reaches it.
type hub struct {
	client.Client
	*scene
	config *rest.Config
	file   string
}

func (k *kubelet) open(name string) hub {
	secret := get(k.scene, name+"-kubeconfig", &corev1.Secret{})
	h := hub{scene: k.scene, file: filepath.Join(k.dir, name+"-"+secret.ResourceVersion+".kubeconfig")}
	k.check(os.WriteFile(h.file, k.network.kubeconfig(secret.Data[v1alpha1.KubeconfigKey]), 0o600))
	h.config = must(clientcmd.BuildConfigFromFlags("", h.file))
	h.Client = connect(k.T, h.config)
	return h
}

// id is what members know a hub by.
func (h hub) id() (id types.UID) {
	h.await("the hub to answer", func() error {
		var system corev1.Namespace
		err := h.Get(h.Context(), client.ObjectKey{Name: metav1.NamespaceSystem}, &system)
		id = system.UID
		return err
	})
	return id
}

func (h hub) submit(ctx context.Context, name string, replicas int) error {
	workload := &unstructured.Unstructured{}
	err := yaml.Unmarshal(fmt.Appendf(nil, `{apiVersion: atoll.io/v1alpha1, kind: GlobalWorkload, metadata: {name: %s, namespace: shop},
  spec: {image: "nginx:1.27", resources: {cpu: 1m}, replicas: %d}}`, name, replicas), workload)
	return errors.Join(err, h.Create(ctx, workload))
}

// awaitRunning waits until the hub has each workload and calls it ready, and the member runs as many replicas.
func (h hub) awaitRunning(member client.Client, replicas int32, names ...string) {
	h.Helper()
	for _, name := range names {
		h.await(name+" to run", func() error {
			key, workload, deployment := client.ObjectKey{Namespace: "shop", Name: name}, &v1alpha1.GlobalWorkload{}, &appsv1.Deployment{}
			if err := errors.Join(h.Get(h.Context(), key, workload), member.Get(h.Context(), key, deployment)); err != nil {
				return err
			}
			if !meta.IsStatusConditionTrue(workload.Status.Conditions, v1alpha1.ConditionReady) || deployment.Status.ReadyReplicas != replicas {
				return fmt.Errorf("%d replicas are ready, and the status is %+v", deployment.Status.ReadyReplicas, workload.Status)
			}
			return nil
		})
	}
}

// awaitProxy waits until the API servers reach the leading manager, and that the member.
func (h hub) awaitProxy() {
	h.await("the proxy", func() error {
		const path = "/apis/cluster.atoll.io/v1alpha1/clusters/" + simulated + "/proxy/api/v1/nodes"
		return must(kubernetes.NewForConfig(h.config)).RESTClient().Get().AbsPath(path).Do(h.Context()).Error()
	})
}

// load submits workloads until stop is called, which returns those that the hub acknowledged.
func (h hub) load() (stop func() []string) {
	ctx, cancel := context.WithCancel(h.Context())
	var (
		done     sync.WaitGroup
		accepted []string
		failures []error
	)
	done.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			name := fmt.Sprint("load-", i)
			if err := h.submit(ctx, name, 1); err == nil {
				accepted = append(accepted, name)
			} else if ctx.Err() == nil {
				failures = append(failures, err)
			}
			// Ever slower, so that a slow machine is not buried by the time that it takes.
			time.Sleep(200*time.Millisecond + time.Duration(i)*25*time.Millisecond)
		}
	})
	return func() []string {
		cancel()
		done.Wait()
		h.Logf("The hub accepted %d workloads, and %d requests failed: %v", len(accepted), len(failures), failures)
		return accepted
	}
}

func uids(pods []corev1.Pod) (ids []types.UID) {
	for _, pod := range pods {
		ids = append(ids, pod.UID)
	}
	slices.Sort(ids)
	return ids
}

// served returns the certificate that an API server shows to a client of this hub.
func (h hub) served() []byte {
	dialer := tls.Dialer{Config: must(rest.TLSConfigFor(h.config))}
	connection := must(dialer.DialContext(h.Context(), "tcp4", h.config.Host[len("https://"):])).(*tls.Conn)
	defer func() { _ = connection.Close() }()
	return connection.ConnectionState().PeerCertificates[0].Raw
}

// operateAsProcess runs `atoll operator` as the chart does.
func (k *kubelet) operateAsProcess() {
	p := process.Process(filepath.Join(k.dir, "operator"))
	k.check(p.Start(process.Command{Path: fleet.atoll, Dir: k.dir, Lifeline: k.lifeline, Args: []string{
		"operator", "--kubeconfig", k.kubeconfig, "--namespace", k.namespace, "--manager-image", atollImage,
		"--metrics-bind-address", "0", "--health-probe-bind-address", "0",
	}}))
	k.Cleanup(func() {
		if log := must(os.ReadFile(p.LogFile())); !p.Running() || bytes.Contains(log, []byte("forbidden")) {
			k.Errorf("the operator has exited, or lacked a right:\n%s", log)
		}
		k.check(p.Kill(context.Background()))
	})
}

func TestAHubPlacesWorkloadsAndLosesNoneWhileItsCertificatesAreRenewed(t *testing.T) {
	s := newScene(t, running)
	k, member := s.runPods(), connect(t, must(fleet.RESTConfig(simulated)))
	// The first operator works eleven months ago, so the next one finds every certificate due.
	s.clock.set(time.Now().AddDate(0, -11, 0))
	stopOperator := s.operate()
	s.declare("hub", "{controllers: {replicas: 1}, autoscaler: {replicas: 1}}")
	s.expectReady()
	stopOperator()
	if order := k.starts(); !slices.Equal(order, inOrder) {
		t.Errorf("the components started in the order %v", order)
	}

	h := k.open("hub")
	s.check(command(t.Context(), fleet.atoll, "join", simulated, "--region", "us-west", "--kubeconfig", h.file, "--member-kubeconfig", fleet.Kubeconfig(simulated)))
	scratch := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "scratch"}}
	s.check(errors.Join(
		h.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}), h.Create(t.Context(), scratch), h.Delete(t.Context(), scratch),
		h.submit(t.Context(), "steady", 3), h.submit(t.Context(), "scaled", 1),
		h.Create(t.Context(), &autoscalingv2.HorizontalPodAutoscaler{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "scaled", Labels: map[string]string{"atoll.io/centralized-hpa-enabled": "true"}},
			Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
				ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: "GlobalWorkload", Name: "scaled"},
				MinReplicas:    new(int32(2)), MaxReplicas: 2,
			},
		}),
	))
	h.awaitRunning(member, 3, "steady")
	h.awaitRunning(member, 2, "scaled")
	h.awaitProxy()
	s.await("the controllers to aggregate roles", func() error {
		var view rbacv1.ClusterRole
		if err := h.Get(t.Context(), client.ObjectKey{Name: "view"}, &view); err != nil {
			return err
		}
		if !slices.ContainsFunc(view.Rules, func(r rbacv1.PolicyRule) bool { return slices.Contains(r.Resources, "globalworkloads") }) {
			return errors.New("view does not show GlobalWorkloads")
		}
		return nil
	})

	steady, ofHub := client.MatchingLabels{v1alpha1.WorkloadLabel: "steady"}, client.MatchingLabels{v1alpha1.ControlPlaneLabel: "hub"}
	podsBefore, hubPodsBefore, servedBefore := uids(s.pods(member, "shop", steady)), uids(s.pods(s.host, s.namespace, ofHub)), h.served()
	stopLoad := h.load()
	k.operateAsProcess()
	s.await("the renewal", func() error {
		if due := get(s, "hub", &v1alpha1.ControlPlane{}).Status.NextRenewalTime; due.Time.Before(time.Now()) {
			return fmt.Errorf("it was due at %s", due)
		}
		return nil
	})
	s.expectReady()
	accepted := stopLoad()

	if order := k.starts(); !slices.Equal(order, inOrder) {
		t.Errorf("the components were restarted in the order %v", order)
	}
	for _, pod := range s.pods(s.host, s.namespace, ofHub) {
		if pod.DeletionTimestamp == nil && slices.Contains(hubPodsBefore, pod.UID) {
			t.Errorf("%s was not restarted with its new certificates", pod.Name)
		}
	}
	renewed := k.open("hub")
	if bytes.Equal(renewed.config.CertData, h.config.CertData) || bytes.Equal(renewed.served(), servedBefore) {
		t.Error("the admin's certificate or the API server's is the old one")
	}
	if len(accepted) == 0 {
		t.Error("the hub accepted nothing during the renewal")
	}
	renewed.awaitRunning(member, 1, accepted...)
	renewed.awaitProxy()
	if after := uids(s.pods(member, "shop", steady)); !slices.Equal(after, podsBefore) {
		t.Errorf("the member's pods were %v, and are %v", podsBefore, after)
	}
	s.await("the controllers to delete a namespace", func() error { return gone(renewed.Get(t.Context(), client.ObjectKeyFromObject(scratch), scratch)) })
	if lease := get(s, "atoll-operator", &coordinationv1.Lease{}); lease.Spec.HolderIdentity == nil {
		t.Error("the operator works without holding its lease")
	}
}
