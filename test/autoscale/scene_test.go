package autoscale_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1alpha1 "github.com/atoll-fleet/atoll/api/cluster/v1alpha1"
	"github.com/atoll-fleet/atoll/test/rig"
)

// patience bounds every wait. A new pod's usage alone takes half a minute to show.
const patience = 3 * time.Minute

const frontPath = clusterv1alpha1.FrontPath

// A scene is one test, in a namespace of its own.
type scene struct {
	*testing.T
	namespace string
}

func newScene(t *testing.T) scene {
	rig.TrackSource(t)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "autoscale-"}}
	if err := clients[hub].Create(t.Context(), namespace); err != nil {
		t.Fatal(err)
	}
	return scene{t, namespace.Name}
}

// parallel begins a test that disturbs no other.
func parallel(t *testing.T) scene {
	t.Parallel()
	return newScene(t)
}

// must ends the test on an error, and shows what the HPAs make of things.
func (s scene) must(errs ...error) {
	s.Helper()
	if err := errors.Join(errs...); err != nil {
		hpas, _ := s.kubectl("get", "hpa", "-o", `jsonpath={range .items[*]}{.metadata.name}: {.status.desiredReplicas}: {.status.conditions[*].message}{"\n"}{end}`)
		s.Fatalf("%v\n%s", err, hpas)
	}
}

func (s scene) eventually(what string, check func() error) {
	s.Helper()
	if err := rig.Await(500*time.Millisecond, patience, check); err != nil {
		s.must(fmt.Errorf("waiting until %s: %w", what, err))
	}
}

func equal[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}

func mentions(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q does not mention %q", text, part)
		}
	}
	return nil
}

// refused returns nil if err is of the kind that is tests for, and mentions the parts.
func refused(err error, is func(error) bool, parts ...string) error {
	if err == nil {
		return errors.New("the request was not refused")
	} else if !is(err) {
		return fmt.Errorf("the request failed in another way: %w", err)
	}
	return mentions(err.Error(), parts...)
}

// apply takes documents in YAML.
func apply(ctx context.Context, to client.Client, namespace, text string) error {
	for documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		object := &unstructured.Unstructured{}
		if err := documents.Decode(object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		object.SetNamespace(namespace)
		if err := to.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test"), client.ForceOwnership); err != nil {
			return err
		}
	}
}

func (s scene) apply(cluster, format string, args ...any) {
	s.Helper()
	s.must(apply(s.Context(), clients[cluster], s.namespace, fmt.Sprintf(format, args...)))
}

func (s scene) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: s.namespace, Name: name}
}

// kubectl runs against the hub, in the scene's namespace.
func (s scene) kubectl(args ...string) (string, error) { return s.kubectlOn(hub, args...) }

func (s scene) kubectlOn(cluster string, args ...string) (string, error) {
	args = append(args, "--kubeconfig", fleet.Kubeconfig(cluster), "--cache-dir", filepath.Join(fleet.Dir(), "kubectl-cache"), "-n", s.namespace)
	out, err := exec.CommandContext(s.Context(), fleet.Kubectl(), args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w: %s", args[0], err, out)
	}
	return string(out), err
}

func (s scene) run(args ...string) {
	s.Helper()
	_, err := s.kubectl(args...)
	s.must(err)
}

// readings gives a metric a value in each member, in their order.
func (s scene) readings(metric string, values ...int64) {
	for i, value := range values {
		adapters[members[i]].set(s.namespace, metric, value)
	}
}

// config is for the server at a path of the hub, as a user or, with no name, as the administrator.
func (s scene) config(path, user string) *rest.Config {
	config, err := fleet.RESTConfig(hub)
	s.must(err)
	config.Host, config.Impersonate.UserName = config.Host+path, user
	return config
}

func (s scene) connect(path, user string) *kubernetes.Clientset {
	clientset, err := kubernetes.NewForConfig(s.config(path, user))
	s.must(err)
	return clientset
}

// front is the administrator's client of the front.
func (s scene) front() *kubernetes.Clientset { return s.connect(frontPath, "") }

// read gets a path of the hub, as a user or the administrator.
func (s scene) read(user, path string, into runtime.Object) error {
	result := s.connect("", user).RESTClient().Get().RequestURI(path).Do(s.Context())
	if err := result.Error(); err != nil {
		return err
	}
	data, _ := result.Raw()
	return json.Unmarshal(data, into)
}

// define installs a kind of example.com in every cluster.
func (s scene) define(kind, subresources string) {
	s.Helper()
	plural := strings.ToLower(kind) + "s"
	for name, cluster := range clients {
		s.must(apply(s.Context(), cluster, "", fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {%[3]s}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`, kind, plural, subresources)))
		s.eventually(name+" serves "+plural, func() error {
			list := &unstructured.UnstructuredList{}
			list.SetAPIVersion("example.com/v1")
			list.SetKind(kind + "List")
			return cluster.List(s.Context(), list)
		})
	}
}
