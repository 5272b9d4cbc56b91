package sandbox_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/internal/sandbox"
)

func TestClusters(t *testing.T) {
	t.Parallel()
	started := up(t, sandbox.Options{Dir: newDir(t), Members: sandbox.DefaultMembers(1), Audit: true, Prometheus: true})
	// Through a second handle, as the command line does.
	s, err := sandbox.Open(started.Dir())
	must(t, err)

	for _, step := range []struct {
		name string
		run  func(*testing.T, *sandbox.Sandbox)
	}{
		{"Prometheus scrapes an added node, and keeps its data", prometheusScrapes},
		{"pods run", podsRun},
		{"a broken image stalls a rollout", brokenImageStalls},
		{"an added node takes pods", addedNodeTakesPods},
		{"the hub runs nothing", hubRunsNothing},
		{"writes are recorded", writesAreRecorded},
		{"freeze hangs and thaw resumes", freezeAndThaw},
		{"stop and start keep data and holds", stopAndStart},
		{"usage follows annotations", usageFollowsAnnotations},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(t, s) }) {
			return
		}
	}
}

func clientOf(t *testing.T, s *sandbox.Sandbox, name string) *kubernetes.Clientset {
	t.Helper()
	config, err := s.RESTConfig(name)
	must(t, err)
	client, err := kubernetes.NewForConfig(config)
	must(t, err)
	return client
}

func podsRun(t *testing.T, s *sandbox.Sandbox) {
	k := kubectl{t, s, member}
	k.run("create deployment web --image=nginx:1.27 --replicas=3")
	k.run("create job once --image=busybox")
	k.run("create -f testdata/pod.yaml")
	k.await("get deployment web", "3/3")
	k.await("get job once", "Complete")
	k.await("get pod busy", "3/3")

	k.run(`patch pod busy --subresource=resize -p {"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"250m"}}}]}}`)
	k.await("get pod busy -o jsonpath={.status.containerStatuses[0].resources.requests.cpu}", "250m")
}

func brokenImageStalls(t *testing.T, s *sandbox.Sandbox) {
	k := kubectl{t, s, member}
	k.run("set image deployment/web nginx=nginx:broken")
	k.await("get pods -l app=web", "ImagePullBackOff")
	k.await("get deployment web -o jsonpath={.status.readyReplicas}/{.status.replicas}", "3/4")
	k.run("set image deployment/web nginx=nginx:1.28")
	k.run("rollout status deployment/web --timeout=3m")
}

func addedNodeTakesPods(t *testing.T, s *sandbox.Sandbox) {
	node := sandbox.Node("gpu", corev1.ResourceList{"nvidia.com/gpu": resource.MustParse("1")})
	_, err := clientOf(t, s, member).CoreV1().Nodes().Create(t.Context(), node, metav1.CreateOptions{})
	must(t, err)
	k := kubectl{t, s, member}
	k.run(`run train --image=x --overrides={"spec":{"containers":[{"name":"a","image":"x","resources":{"limits":{"nvidia.com/gpu":"1"}}}]}}`)
	k.await("get pod train -o jsonpath={.status.phase}/{.spec.nodeName}", "Running/gpu")
}

func hubRunsNothing(t *testing.T, s *sandbox.Sandbox) {
	k := kubectl{t, s, sandbox.Hub}
	k.run("create -f testdata/inert.yaml")
	if added := k.run("get pods,pvc -n inert -o jsonpath={..finalizers}{..volumes}{..nodeName}"); added != "" {
		t.Errorf("the hub added %s", added)
	}
	k.run("delete namespace inert --timeout=3m")
}

func writesAreRecorded(t *testing.T, s *sandbox.Sandbox) {
	k := kubectl{t, s, member}
	k.run("create namespace atoll-system")
	k.run("create serviceaccount writer -n atoll-system")
	k.run("create clusterrolebinding writer --clusterrole=cluster-admin --serviceaccount=atoll-system:writer")
	config, err := s.RESTConfig(member)
	must(t, err)
	config = rest.AnonymousClientConfig(config)
	config.BearerToken = strings.TrimSpace(k.run("create token writer -n atoll-system"))
	client, err := kubernetes.NewForConfig(config)
	must(t, err)

	ctx, configMaps := t.Context(), client.CoreV1().ConfigMaps("default")
	eventually(t, func() error {
		_, err := configMaps.List(ctx, metav1.ListOptions{})
		return err
	})
	settings, dryRun := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}}, []string{metav1.DryRunAll}
	_, err = configMaps.Create(ctx, settings, metav1.CreateOptions{})
	must(t, err)
	_, err = configMaps.Update(ctx, settings, metav1.UpdateOptions{DryRun: dryRun})
	must(t, err)
	must(t, configMaps.Delete(ctx, settings.Name, metav1.DeleteOptions{DryRun: dryRun}))

	want := []sandbox.Write{
		{Verb: "create", Resource: "configmaps", Namespace: "default", Name: "settings", Code: 201},
		{Verb: "update", Resource: "configmaps", Namespace: "default", Name: "settings", Code: 200, DryRun: true},
		{Verb: "delete", Resource: "configmaps", Namespace: "default", Name: "settings", Code: 200, DryRun: true},
	}
	eventually(t, func() error {
		got, err := s.Writes(member)
		must(t, err)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(sandbox.Write{}, "Time")); diff != "" {
			return errors.New(diff)
		}
		return nil
	})
}

func freezeAndThaw(t *testing.T, s *sandbox.Sandbox) {
	client := clientOf(t, s, member)
	must(t, s.Freeze(t.Context(), member))
	wantState(t, s, member, sandbox.Frozen)
	wantError(t, s.Start(t.Context(), member), "thaw it")
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a frozen member should hang, but gave: %v", err)
	}

	must(t, s.Thaw(t.Context(), member))
	wantState(t, s, member, sandbox.Running)
	k := kubectl{t, s, member}
	k.run("scale deployment web --replicas=4")
	k.await("get deployment web", "4/4")
}

func stopAndStart(t *testing.T, s *sandbox.Sandbox) {
	k := kubectl{t, s, member}
	must(t, s.HoldPods(member))
	must(t, s.Stop(t.Context(), member))
	wantState(t, s, member, sandbox.Stopped)
	_, err := k.try("get --raw /version")
	wantError(t, err, "refused")
	wantError(t, s.Freeze(t.Context(), member), "not running")
	wantError(t, s.Stop(t.Context(), "nowhere"), "hub, region-a")

	must(t, s.Start(t.Context(), member))
	wantState(t, s, member, sandbox.Running)
	k.run("scale deployment web --replicas=5")
	// Deleting a namespace takes seconds, in which kwok would have run the new pod.
	k.run("create namespace scratch")
	k.run("delete namespace scratch --timeout=3m")
	k.await("get deployment web", "4/5")
	must(t, s.ReleasePods(member))
	k.await("get deployment web", "5/5")
}

func usageFollowsAnnotations(t *testing.T, s *sandbox.Sandbox) {
	k := kubectl{t, s, member}
	k.await("top pod busy", "200Mi")
	k.await("top node gpu", "Mi")
}
