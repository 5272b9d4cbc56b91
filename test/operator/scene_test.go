package operator_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/operator"
	"github.com/atoll-fleet/atoll/test/rig"
)

const patience = 6 * time.Minute

// A scene is a namespace of a host that enforces the restricted standard, with an account for an operator.
type scene struct {
	*testing.T
	host           client.Client
	namespace, dir string
	// kubeconfig is the operator's.
	kubeconfig string
	clock      skewedClock
	// reads and writes count the requests of an operator in this process.
	reads, writes atomic.Int64
}

// A skewedClock runs behind the real one.
type skewedClock struct{ lag atomic.Int64 }

func (c *skewedClock) Now() time.Time                  { return time.Now().Add(-time.Duration(c.lag.Load())) }
func (c *skewedClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
func (c *skewedClock) set(now time.Time)               { c.lag.Store(int64(time.Since(now))) }

var scenes atomic.Int32

func newScene(t *testing.T, host string) *scene {
	t.Parallel()
	rig.TrackSource(t)
	s := &scene{T: t, host: connect(t, must(fleet.RESTConfig(host))), namespace: fmt.Sprint("scene-", scenes.Add(1))}
	s.dir = filepath.Join(fleet.Dir(), s.namespace)
	s.check(os.Mkdir(s.dir, 0o700))
	s.Log("The namespace is", s.namespace)
	s.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}}})

	role, account := &rbacv1.Role{ObjectMeta: s.named("operator")}, &corev1.ServiceAccount{ObjectMeta: s.named("operator")}
	s.check(yaml.UnmarshalStrict(must(os.ReadFile(chartFiles+"rules.yaml")), &role.Rules))
	s.create(role, account, &rbacv1.RoleBinding{
		ObjectMeta: s.named("operator"),
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: account.Name, Namespace: s.namespace}},
	})
	config := must(clientcmd.LoadFromFile(fleet.Kubeconfig(host)))
	config.AuthInfos[host] = &clientcmdapi.AuthInfo{Token: s.token(s.host, account)}
	s.kubeconfig = filepath.Join(s.dir, "operator.kubeconfig")
	s.check(clientcmd.WriteToFile(*config, s.kubeconfig))
	asOperator := connect(t, must(clientcmd.BuildConfigFromFlags("", s.kubeconfig)))
	s.await("the kind, and the operator's rights", func() error {
		return asOperator.List(s.Context(), &v1alpha1.ControlPlaneList{}, client.InNamespace(s.namespace))
	})
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t *testing.T, config *rest.Config) client.Client {
	config.QPS, config.Timeout = -1, time.Minute
	c, err := client.New(config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (s *scene) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) await(what string, done func() error) {
	s.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(400 * time.Millisecond) {
		err := done()
		if err == nil {
			return
		} else if time.Now().After(deadline) || s.Failed() {
			s.Fatalf("waiting for %s: %v", what, err)
		}
	}
}

func (s *scene) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.namespace, Name: name}
}

func (s *scene) create(objects ...client.Object) {
	s.Helper()
	for _, object := range objects {
		s.check(s.host.Create(s.Context(), object))
	}
}

func (s *scene) token(cluster client.Client, account *corev1.ServiceAccount) string {
	request := &authenticationv1.TokenRequest{}
	s.check(cluster.SubResource("token").Create(s.Context(), account, request))
	return request.Status.Token
}

// get reads an object of the scene's namespace.
func get[T client.Object](s *scene, name string, object T) T {
	s.Helper()
	s.check(s.host.Get(s.Context(), client.ObjectKey{Namespace: s.namespace, Name: name}, object))
	return object
}

type countingTransport struct {
	*scene
	next http.RoundTripper
}

func (c countingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		c.writes.Add(1)
	} else if strings.Contains(request.URL.Path, "/controlplanes/") {
		c.reads.Add(1)
	}
	return c.next.RoundTrip(request)
}

// operate runs an operator in this process, on the scene's clock, until stop is called or the test ends.
func (s *scene) operate() (stop func()) {
	config := must(clientcmd.BuildConfigFromFlags("", s.kubeconfig))
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return countingTransport{s, next} })
	ctx, cancel := context.WithCancel(s.Context())
	var done sync.WaitGroup
	done.Go(func() {
		options := operator.Options{Namespace: s.namespace, ManagerImage: atollImage, MetricsAddress: "0", HealthAddress: "0", Clock: &s.clock}
		if err := operator.Run(ctx, config, options); err != nil && ctx.Err() == nil {
			s.Errorf("the operator: %v", err)
		}
	})
	stop = func() { cancel(); done.Wait() }
	s.Cleanup(stop)
	return stop
}

// manifest is a ControlPlane as a user would write it, with its spec in YAML.
func (s *scene) manifest(name, spec string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	s.check(yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: atoll.io/v1alpha1, kind: ControlPlane, metadata: {name: %q, namespace: %s}, spec: %s}", name, s.namespace, spec), object))
	return object
}

// declare creates a ControlPlane, and plays the provisioner of its volumes.
func (s *scene) declare(name, spec string) {
	s.Helper()
	for member := range 3 {
		claim := fmt.Sprintf("data-%s-etcd-%d", name, member)
		s.check(client.IgnoreAlreadyExists(s.host.Create(s.Context(), &corev1.PersistentVolume{
			ObjectMeta: metav1.ObjectMeta{Name: s.namespace + "-" + claim},
			Spec: corev1.PersistentVolumeSpec{
				Capacity:               corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("8Gi")},
				AccessModes:            []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				ClaimRef:               &corev1.ObjectReference{Namespace: s.namespace, Name: claim},
				PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: filepath.Join(s.dir, claim)}},
			},
		})))
	}
	s.create(s.manifest(name, spec))
}

func mergePatch(text string) client.Patch {
	return client.RawPatch(types.MergePatchType, must(yaml.YAMLToJSON([]byte(text))))
}

func (s *scene) edit(name, spec string) {
	s.Helper()
	s.check(s.host.Patch(s.Context(), &v1alpha1.ControlPlane{ObjectMeta: s.named(name)}, mergePatch("spec: "+spec)))
}

// poke has the operator look at a ControlPlane again.
func (s *scene) poke(name string) {
	s.check(s.host.Patch(s.Context(), &v1alpha1.ControlPlane{ObjectMeta: s.named(name)}, mergePatch(fmt.Sprintf("metadata: {annotations: {poked: '%d'}}", time.Now().UnixNano()))))
}

// remove deletes the ControlPlane, and waits until its pods are gone.
func (s *scene) remove() {
	s.Helper()
	plane := &v1alpha1.ControlPlane{ObjectMeta: s.named("hub")}
	s.check(s.host.Delete(s.Context(), plane, client.PropagationPolicy(metav1.DeletePropagationForeground)))
	s.await("the ControlPlane to go", func() error { return gone(s.host.Get(s.Context(), client.ObjectKeyFromObject(plane), plane)) })
}

func gone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return fmt.Errorf("it is still there, or: %w", err)
}

// expect waits until a condition holds for the present spec, with the reason and a part of the message.
func (s *scene) expect(name, condition, reason, message string) (plane *v1alpha1.ControlPlane) {
	s.Helper()
	s.await(fmt.Sprintf("%s to be %s: %s", name, condition, reason), func() error {
		plane = get(s, name, &v1alpha1.ControlPlane{})
		c := meta.FindStatusCondition(plane.Status.Conditions, condition)
		if plane.Status.ObservedGeneration != plane.Generation || c == nil || c.Status != metav1.ConditionTrue || c.Reason != reason || !strings.Contains(c.Message, message) {
			return fmt.Errorf("the status is %+v", plane.Status)
		}
		return nil
	})
	if ready := meta.IsStatusConditionTrue(plane.Status.Conditions, v1alpha1.ConditionReady); ready != (len(plane.Status.Conditions) == 1) {
		s.Errorf("the conditions disagree: %+v", plane.Status.Conditions)
	}
	return plane
}

func (s *scene) expectReady() *v1alpha1.ControlPlane {
	s.Helper()
	return s.expect("hub", v1alpha1.ConditionReady, v1alpha1.ReasonAvailable, "")
}

func (s *scene) pods(cluster client.Client, namespace string, labels client.MatchingLabels) []corev1.Pod {
	var pods corev1.PodList
	s.check(cluster.List(s.Context(), &pods, client.InNamespace(namespace), labels))
	return pods.Items
}
