package recovery_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/decision"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

const patience = 3 * time.Minute

// scene is a test and its namespace.
type scene struct {
	*testing.T

	ctx       context.Context
	namespace string
}

// newScene's context outlasts the test, for its cleanups.
func newScene(t *testing.T, namespace string) scene {
	rig.TrackSource(t)
	return scene{t, context.WithoutCancel(t.Context()), namespace}
}

func (s scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s scene) eventually(check func() error) {
	s.Helper()
	s.must(rig.Await(200*time.Millisecond, patience, check))
}

// retry is eventually for a check that runs a program, and so costs far more than a request.
func (s scene) retry(check func() error) {
	s.Helper()
	s.must(rig.Await(700*time.Millisecond, patience, check))
}

func (s scene) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

type output struct {
	code           int
	stdout, stderr string
}

func (s scene) run(program string, on cluster, stdin string, args ...string) output {
	s.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(s.ctx, program, slices.Concat(args, []string{"--kubeconfig", on.kubeconfig, "-n", s.namespace})...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	cmd.Env = append(cmd.Environ(), "KUBECACHEDIR="+fleet.Dir()+"/cache")
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.Fatal(err)
	}
	return output{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (s scene) exits(code int, out output) output {
	s.Helper()
	if out.code != code {
		s.Fatalf("the exit code is %d, and not %d:\n%s%s", out.code, code, out.stdout, out.stderr)
	}
	return out
}

func (s scene) atoll(on cluster, code int, args ...string) output {
	s.Helper()
	return s.exits(code, s.run(atoll, on, "", args...))
}

func (s scene) kubectl(on cluster, args ...string) string {
	s.Helper()
	return s.exits(0, s.run(fleet.Kubectl(), on, "", args...)).stdout
}

func (s scene) apply(on cluster, documents ...string) {
	s.Helper()
	namespace := fmt.Sprintf("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s}", s.namespace)
	s.exits(0, s.run(fleet.Kubectl(), on, strings.Join(append([]string{namespace}, documents...), "\n---\n"), "apply", "-f", "-"))
}

// startManager spares the new one the wait for its dead predecessor's lease.
func (s scene) startManager() {
	s.Helper()
	s.dropLease()
	s.must(fleet.Start(s.ctx, sandbox.Manager))
}

func (s scene) dropLease() {
	s.Helper()
	s.must(client.IgnoreNotFound(hub.Delete(s.ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: v1alpha1.ManagerLease}})))
}

func (s scene) idOf(c cluster) string {
	s.Helper()
	var system corev1.Namespace
	s.must(c.Get(s.ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system))
	return string(system.UID)
}

func (s scene) awaitMember(on cluster, name, reason string) {
	s.Helper()
	s.eventually(func() error {
		var r v1alpha1.ClusterRegistration
		if err := on.Get(s.ctx, client.ObjectKey{Name: name}, &r); err != nil {
			return err
		}
		if ready := meta.FindStatusCondition(r.Status.Conditions, v1alpha1.ConditionReady); ready == nil || ready.Reason != reason {
			return fmt.Errorf("%s is not %s: %v", name, reason, ready)
		}
		return nil
	})
}

// awaitReady waits until the namespace has these bindings and no others, all ready but for those
// that are suspended, and the members have no pod that is coming or going. It returns their shares.
func (s scene) awaitReady(on cluster, names ...string) map[string]string {
	s.Helper()
	shares := map[string]string{}
	s.eventually(func() error {
		var bindings v1alpha1.ResourceBindingList
		if err := on.List(s.ctx, &bindings, client.InNamespace(s.namespace)); err != nil {
			return err
		}
		clear(shares)
		for _, binding := range bindings.Items {
			ready := meta.FindStatusCondition(binding.Status.Conditions, v1alpha1.ConditionReady)
			if ready == nil || ready.ObservedGeneration != binding.Generation || ready.Status != metav1.ConditionTrue && ready.Reason != v1alpha1.ReasonSchedulingSuspended {
				return fmt.Errorf("%s is not ready: %v", binding.Name, ready)
			}
			shares[binding.Name] = decision.SharesOf(&binding.Spec).String()
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(names)), slices.Sorted(maps.Keys(shares))); diff != "" {
			return fmt.Errorf("the bindings differ: %s", diff)
		}
		for _, pod := range s.pods() {
			if pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodPending {
				return fmt.Errorf("the pod %s has not settled", pod.Name)
			}
		}
		return nil
	})
	return shares
}

// awaitField waits for what kubectl prints of an object.
func (s scene) awaitField(on cluster, object, path, want string) {
	s.Helper()
	s.retry(func() error {
		if out := s.run(fleet.Kubectl(), on, "", "get", object, "--ignore-not-found", "-o", "jsonpath={"+path+"}"); out.code != 0 || out.stdout != want {
			return fmt.Errorf("%s of %s in %s is %q, and not %q %s", path, object, on.name, out.stdout, want, out.stderr)
		}
		return nil
	})
}

func (s scene) pods() map[types.UID]corev1.Pod {
	s.Helper()
	all := map[types.UID]corev1.Pod{}
	for _, member := range []cluster{a, b} {
		var pods corev1.PodList
		s.must(member.List(s.ctx, &pods, client.InNamespace(s.namespace)))
		for _, pod := range pods.Items {
			all[pod.UID] = pod
		}
	}
	return all
}

// witness watches the namespace in both members. The check that it returns fails if, at any
// moment until then, an object has come or gone, or changed in more than its metadata and status.
func (s scene) witness() (assertUndisturbed func()) {
	s.Helper()
	var mu sync.Mutex
	var disturbances []string
	var watching sync.WaitGroup
	ctx, stop := context.WithCancel(s.Context())
	note := func(format string, args ...any) {
		mu.Lock()
		defer mu.Unlock()
		if ctx.Err() == nil {
			disturbances = append(disturbances, fmt.Sprintf(format, args...))
		}
	}
	content := func(object *unstructured.Unstructured) map[string]any {
		fields := maps.Clone(object.Object)
		delete(fields, "metadata")
		delete(fields, "status")
		return fields
	}
	pods := slices.Sorted(maps.Keys(s.pods()))
	for _, member := range []cluster{a, b} {
		for kind, version := range map[string]string{
			"Pod": "v1", "ConfigMap": "v1", "Secret": "v1", "Service": "v1", "Deployment": "apps/v1", "ReplicaSet": "apps/v1", "StatefulSet": "apps/v1", "Job": "batch/v1",
		} {
			list := &unstructured.UnstructuredList{}
			list.SetGroupVersionKind(schema.FromAPIVersionAndKind(version, kind+"List"))
			s.must(member.List(ctx, list, client.InNamespace(s.namespace)))
			first := map[string]map[string]any{}
			for _, object := range list.Items {
				first[object.GetName()] = content(&object)
			}
			events, err := member.Watch(ctx, list, client.InNamespace(s.namespace), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}})
			s.must(err)
			watching.Go(func() {
				defer note("the watch of each %s in %s has ended early", kind, member.name)
				for event := range events.ResultChan() {
					object, ok := event.Object.(*unstructured.Unstructured)
					if !ok {
						return
					}
					if diff := cmp.Diff(first[object.GetName()], content(object)); event.Type != watch.Modified || object.GetDeletionTimestamp() != nil {
						note("%s: %s %s was %s", member.name, kind, object.GetName(), event.Type)
					} else if diff != "" {
						note("%s: %s %s has changed: %s", member.name, kind, object.GetName(), diff)
					}
				}
			})
		}
	}
	return func() {
		s.Helper()
		after := slices.Sorted(maps.Keys(s.pods()))
		stop()
		watching.Wait()
		if len(pods) == 0 || !slices.Equal(pods, after) || len(disturbances) > 0 {
			s.Fatalf("the pods were %v, and are %v\n%s", pods, after, strings.Join(disturbances, "\n"))
		}
	}
}
