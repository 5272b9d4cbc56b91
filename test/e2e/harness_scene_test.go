package e2e_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
	"github.com/atoll-fleet/atoll/test/rig"
)

// A scene is one test, and the namespace that it has to itself.
type scene struct {
	*testing.T
	// ctx outlasts the test, so that clean-ups can use the same helpers.
	ctx       context.Context
	namespace string
	history   *history
	// place is how far a story has come in its play. Other scenes have none.
	place *place
}

// parallel begins a test that disturbs no other.
func parallel(t *testing.T) *scene {
	t.Parallel()
	return alone(t)
}

// alone begins a test that has the fleet to itself.
func alone(t *testing.T) *scene {
	rig.TrackSource(t)
	s := &scene{T: t, ctx: context.WithoutCancel(t.Context())}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "e2e-"}}
	s.create(hub, namespace)
	s.namespace = namespace.Name
	s.history = s.record()
	s.Cleanup(s.clear)
	return s
}

// clear frees the room that the scene took. Its namespace stays, since that costs less than deleting it.
func (s *scene) clear() {
	s.history.stop()
	s.must(fleet.clients[hub].DeleteAllOf(s.ctx, &v1alpha1.GlobalWorkload{}, s.inNamespace()))
	if !s.Failed() {
		s.eventually("the workloads are gone", func() error {
			var left v1alpha1.GlobalWorkloadList
			err := fleet.clients[hub].List(s.ctx, &left, s.inNamespace())
			return errors.Join(err, expect(len(left.Items) == 0, "%d are left", len(left.Items)))
		})
	}
	for _, member := range members {
		// A member that is out of reach keeps its copies until Atoll removes them.
		ctx, cancel := context.WithTimeout(s.ctx, 5*time.Second)
		_ = fleet.clients[member].DeleteAllOf(ctx, &appsv1.Deployment{}, s.inNamespace())
		cancel()
	}
}

// must ends the test on an error, and shows the state of the fleet at that moment.
func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatalf("%v\n%s", err, s.describe())
	}
}

// assert ends the test unless something holds.
func (s *scene) assert(holds bool, format string, args ...any) {
	s.Helper()
	s.must(expect(holds, format, args...))
}

// eventually waits until check returns nil.
func (s *scene) eventually(what string, check func() error) {
	s.Helper()
	if err := poll(check); err != nil {
		s.must(fmt.Errorf("waiting until %s: %w", what, err))
	}
}

func (s *scene) describe() string {
	const logTail = 25
	var text strings.Builder
	show := func(cluster string, args ...string) {
		out := s.run(fleet.Kubectl(), s.flags(cluster, append(args, "--request-timeout=2s"))...)
		fmt.Fprintf(&text, "--- %s: kubectl %s\n%s%s", cluster, strings.Join(args, " "), out.stdout, out.stderr)
	}
	show(hub, "get", "globalworkloads,resourcebindings", "-o", "yaml")
	show(hub, "get", "clusterregistrations,pendingremovals", "-o", "wide")
	for _, member := range members {
		show(member, "get", "deployments,pods")
	}
	log := fleet.manager.log()
	return text.String() + "--- the manager's log\n" + strings.Join(log[max(0, len(log)-logTail):], "")
}

func (s *scene) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.namespace, Name: name}
}

func (s *scene) create(cluster string, object client.Object) {
	s.Helper()
	s.must(fleet.clients[cluster].Create(s.ctx, object))
}

// borrow creates an object that is deleted when the test ends.
func (s *scene) borrow(cluster string, object client.Object) {
	s.Helper()
	s.create(cluster, object)
	s.Cleanup(func() { s.must(client.IgnoreNotFound(fleet.clients[cluster].Delete(s.ctx, object))) })
}

func (s *scene) delete(cluster string, object client.Object) {
	s.Helper()
	s.must(fleet.clients[cluster].Delete(s.ctx, object))
}

// read fills in an object that has its name.
func (s *scene) read(cluster string, object client.Object) error {
	return fleet.clients[cluster].Get(s.ctx, client.ObjectKeyFromObject(object), object)
}

// patch applies a merge patch that is written in YAML.
func (s *scene) patch(cluster string, object client.Object, patch string, options ...client.PatchOption) {
	s.Helper()
	data, err := yaml.YAMLToJSON([]byte(patch))
	s.must(err)
	s.must(fleet.clients[cluster].Patch(s.ctx, object, client.RawPatch(types.MergePatchType, data), options...))
}

func (s *scene) awaitGone(cluster string, object client.Object) {
	s.Helper()
	s.eventually(fmt.Sprintf("%T %s is gone from %s", object, object.GetName(), cluster), func() error {
		err := s.read(cluster, object)
		return expect(apierrors.IsNotFound(err), "reading it gives the error %v", err)
	})
}

// awaitEvent waits for an Event on the hub whose message contains a text.
func (s *scene) awaitEvent(name, reason, text string) {
	s.Helper()
	s.eventually(fmt.Sprintf("%s has the Event %s", name, reason), func() error {
		var events corev1.EventList
		err := fleet.clients[hub].List(s.ctx, &events, client.MatchingFields{"involvedObject.name": name, "reason": reason})
		found := slices.ContainsFunc(events.Items, func(e corev1.Event) bool {
			return (e.InvolvedObject.Namespace == "" || e.Namespace == s.namespace) && strings.Contains(e.Message, text)
		})
		return errors.Join(err, expect(found, "none of %d says %q", len(events.Items), text))
	})
}

// awaitMetric waits until a series of the manager's has a value that passes a test.
func (s *scene) awaitMetric(series string, test func(float64) bool) {
	s.Helper()
	s.eventually(series+" is right", func() error {
		value, err := fleet.manager.metric(s.ctx, series)
		return errors.Join(err, expect(test(value), "it is %v", value))
	})
}

func positive(value float64) bool { return value > 0 }

// writes returns what Atoll has written in the scene's namespace of a cluster, Events aside.
func (s *scene) writes(cluster string, since time.Time) []sandbox.Write {
	s.Helper()
	writes, err := fleet.Writes(cluster)
	s.must(err)
	return slices.DeleteFunc(writes, func(w sandbox.Write) bool {
		return w.Namespace != s.namespace || w.Resource == "events" || w.Resource == "namespaces" || w.Time.Before(since)
	})
}

func (s *scene) assertNoWrites(since time.Time, clusters ...string) {
	s.Helper()
	for _, cluster := range clusters {
		writes := s.writes(cluster, since)
		s.assert(len(writes) == 0, "Atoll wrote to %s: %+v", cluster, writes)
	}
}

// assertAtRest checks that nothing is written anywhere until every member has been probed again.
func (s *scene) assertAtRest() {
	s.Helper()
	since := time.Now()
	s.awaitProbes(members...)
	s.assertNoWrites(since, hub, a, b, c)
}

// output is how a command ended.
type output struct {
	code           int
	stdout, stderr string
}

func (s *scene) run(program string, args ...string) output {
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(&stderr, err)
	}
	return output{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (s *scene) flags(cluster string, args []string) []string {
	return append([]string{"--kubeconfig", fleet.Kubeconfig(cluster), "--cache-dir", fleet.Dir() + "/kubectl-cache", "-n", s.namespace}, args...)
}

// kubectl runs kubectl in the scene's namespace, and returns what it prints. It must succeed.
func (s *scene) kubectl(cluster string, args ...string) string {
	s.Helper()
	out := s.run(fleet.Kubectl(), s.flags(cluster, args)...)
	s.assert(out.code == 0, "kubectl %v: %+v", args, out)
	return out.stdout
}

// atoll runs a command against the hub. It must exit with the code.
func (s *scene) atoll(code int, args ...string) output {
	s.Helper()
	out := s.run(fleet.binary, append(args, "--kubeconfig", fleet.Kubeconfig(hub))...)
	s.assert(out.code == code, "atoll %v: %+v; want the exit code %d", args, out, code)
	return out
}

func (s *scene) assertContains(text string, parts ...string) {
	s.Helper()
	s.must(contains(text, parts...))
}

func contains(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q does not contain %q", text, part)
		}
	}
	return nil
}

func (s *scene) inNamespace() client.InNamespace { return client.InNamespace(s.namespace) }

// foreignDeployment makes a Deployment of one replica in a member, as its own administrator would.
func (s *scene) foreignDeployment(member, name, resources string) *appsv1.Deployment {
	s.Helper()
	s.must(client.IgnoreAlreadyExists(fleet.clients[member].Create(s.ctx, s.namespaceObject())))
	deployment := &appsv1.Deployment{ObjectMeta: s.meta(name)}
	s.must(yaml.UnmarshalStrict(fmt.Appendf(nil, `
selector: {matchLabels: {app: local}}
template:
  metadata: {labels: {app: local}}
  spec: {containers: [{name: local, image: "httpd:2", resources: %s}]}`, resources), &deployment.Spec))
	s.create(member, deployment)
	return deployment
}

func (s *scene) namespaceObject() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
}

// isDecision reports whether a write to the hub is one of the scheduler's.
func isDecision(w sandbox.Write) bool { return w.Resource == "resourcebindings" && w.Subresource == "" }
