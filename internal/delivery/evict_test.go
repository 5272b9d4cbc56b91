package delivery

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/members"
)

// laneTo returns a lane to the member "a", from a hub that has nothing yet.
func laneTo() *lane {
	return &lane{
		Dispatcher: &Dispatcher{
			hub:    &hub.Hub{ID: "hub-1", Bindings: hub.NewStore[*v1alpha1.ResourceBinding]()},
			writes: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "writes"}, []string{"cluster", "verb", "result"}),
		},
		cluster: "a", classes: classes{foreign: map[string]time.Time{}},
	}
}

// podServer is as much of a member as evictions need.
type podServer struct {
	sync.Mutex
	pods map[string]*corev1.Pod
	// refusal answers every write, if it is set.
	refusal *apierrors.StatusError
	writes  []string
}

func (s *podServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	w.Header().Set("Content-Type", "application/json")
	name, subresource, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/api/v1/namespaces/shop/pods/"), "/")
	pod, failure := s.pods[name], s.refusal
	var sent policyv1.Eviction
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &sent)
	switch {
	case r.Method == http.MethodGet:
		if failure = nil; pod == nil {
			failure = apierrors.NewNotFound(corev1.Resource("pods"), name)
		}
	case subresource == "eviction":
		if s.writes = append(s.writes, "evict "+string(*sent.DeleteOptions.Preconditions.UID)); failure == nil {
			pod.DeletionTimestamp = new(metav1.Now())
		}
	default:
		if s.writes = append(s.writes, "mark "+string(sent.UID)); failure == nil {
			pod.Annotations = sent.Annotations
		}
	}
	if failure == nil {
		_ = json.NewEncoder(w).Encode(pod)
		return
	}
	status := failure.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Retry-After", "10")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status)
}

// preemption is a binding that has fallen to two replicas, for a preemptor that waits. Of the pods that it names, only "spared" runs on.
type preemption struct {
	*testing.T
	*job
	member    *podServer
	preemptor *v1alpha1.ResourceBinding
}

func newPreemption(t *testing.T) preemption {
	p := preemption{T: t, job: jobFor(deploymentKind), member: &podServer{pods: map[string]*corev1.Pod{}}}
	for _, name := range []string{"spared", "leaving", "reborn", "failed", "namesake", "bystander"} {
		p.member.pods[name] = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID(name)}}
	}
	p.member.pods["leaving"].DeletionTimestamp = new(metav1.Now())
	p.member.pods["reborn"].UID = "later"
	p.member.pods["failed"].Status.Phase = corev1.PodFailed
	server := httptest.NewServer(p.member)
	t.Cleanup(server.Close)

	named := func(names ...string) (pods []v1alpha1.PodReference) {
		for _, name := range names {
			pods = append(pods, v1alpha1.PodReference{Name: name, UID: types.UID(name)})
		}
		return pods
	}
	config := &rest.Config{Host: server.URL, QPS: -1, ContentConfig: rest.ContentConfig{ContentType: "application/json"}}
	p.lane, p.session = laneTo(), &members.Session{Core: corev1client.NewForConfigOrDie(config)}
	p.binding.Namespace, p.assignment = "shop", v1alpha1.Assignment{Name: "a", Replicas: 2}
	p.binding.Spec.Evictions = []v1alpha1.Eviction{
		{Cluster: "a", Replicas: 5, Pods: named("gone", "leaving", "reborn", "failed", "spared")},
		{Cluster: "b", Replicas: 1, Pods: named("namesake")},
		{Cluster: "a", Pods: named("bystander")},
	}
	p.preemptor = &v1alpha1.ResourceBinding{Spec: v1alpha1.ResourceBindingSpec{Nomination: &v1alpha1.Nomination{Clusters: []string{"a"}}}}
	p.hub.Bindings.Wrote(p.preemptor)
	return p
}

// look has spared pods evicted from a copy whose controller has seen a generation, of which 2 is the latest.
func (p preemption) look(replicas, observed, ready int) time.Duration {
	p.Helper()
	text := fmt.Sprintf(`{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"generation":2},"spec":{"replicas":%d},`+
		`"status":{"observedGeneration":%d,"replicas":%[1]d,"updatedReplicas":%[1]d,"readyReplicas":%[3]d,"availableReplicas":%[3]d}}`, replicas, observed, ready)
	again, err := p.evictSpared(p.Context(), &members.Copy{Version: text, JSON: []byte(text)})
	if err != nil {
		p.Fatal(err)
	}
	return again
}

func (p preemption) mark() {
	p.Helper()
	if err := p.markDoomed(p.Context()); err != nil {
		p.Fatal(err)
	}
}

func (p preemption) restart() { p.notes = &notes{} }

func (p preemption) assertWrites(want ...string) {
	p.Helper()
	p.member.Lock()
	defer p.member.Unlock()
	if !slices.Equal(p.member.writes, want) {
		p.Fatalf("the writes are %q, want %q", p.member.writes, want)
	}
	p.member.writes = nil
}

func (p preemption) refuse(refusal *apierrors.StatusError) {
	p.member.Lock()
	defer p.member.Unlock()
	p.member.refusal = refusal
}

func TestOnlyTheNamedPodsGoAndOnlyOnce(t *testing.T) {
	p := newPreemption(t)
	for _, want := range [][]string{{"mark spared"}, nil} {
		p.mark()
		p.assertWrites(want...)
		p.restart()
	}
	for _, want := range [][]string{{"evict spared"}, nil} {
		if again := p.look(2, 2, 2); again != 0 {
			t.Errorf("it looks again in %s", again)
		}
		p.mark()
		p.assertWrites(want...)
		p.restart()
	}
}

func TestTheMembersControllerChoosesFirst(t *testing.T) {
	p := newPreemption(t)
	p.look(7, 2, 7)
	p.look(2, 1, 2)
	if again := p.look(2, 2, 1); again <= 0 {
		t.Error("an unready copy is not looked at again")
	}
	p.assertWrites()

	p.notes.evictions.lowered = time.Now().Add(-controllerTurn)
	p.look(2, 2, 1)
	p.assertWrites("evict spared")
}

func TestABudgetDelaysAnEviction(t *testing.T) {
	p := newPreemption(t)
	progress := &p.notes.evictions
	p.refuse(apierrors.NewTooManyRequests("the budget forbids it", 10))
	for range 2 {
		if again := p.look(2, 2, 2); again <= 0 || !strings.Contains(progress.refusal, "spared") || !strings.Contains(progress.refusal, "the budget forbids it") {
			t.Fatalf("it looks again in %s, and says %q", again, progress.refusal)
		}
		progress.retryAt = time.Now().Add(time.Hour)
	}
	p.assertWrites("evict spared")

	p.refuse(nil)
	progress.retryAt = time.Now()
	if again := p.look(2, 2, 2); again != 0 || progress.refusal != "" {
		t.Errorf("it looks again in %s, and says %q", again, progress.refusal)
	}
	p.assertWrites("evict spared")
}

func TestAPodThatMayNotBeMarkedHoldsNothingUp(t *testing.T) {
	p := newPreemption(t)
	p.refuse(apierrors.NewForbidden(corev1.Resource("pods"), "spared", io.EOF))
	p.mark()
	p.assertWrites("mark spared")
}

func TestNothingIsEvictedForNobody(t *testing.T) {
	p := newPreemption(t)
	p.hub.Bindings.Gone(p.preemptor)
	p.look(2, 2, 2)
	p.assertWrites()
}
