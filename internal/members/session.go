package members

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	appsv1client "k8s.io/client-go/kubernetes/typed/apps/v1"
	autoscalingv2client "k8s.io/client-go/kubernetes/typed/autoscaling/v2"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	nodev1client "k8s.io/client-go/kubernetes/typed/node/v1"
	policyv1client "k8s.io/client-go/kubernetes/typed/policy/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/caller"
	"github.com/atoll-fleet/atoll/internal/capacity"
)

// runningPods selects the pods that take up room on a node, or wait for some.
const runningPods = "status.phase!=Succeeded,status.phase!=Failed"

// ErrNotServed means that a member has no API for a kind.
var ErrNotServed = errors.New("the member does not serve this kind")

// Session is one unbroken connection to a member: its clients and its caches.
// It is published only once synced, and is replaced rather than repaired.
type Session struct {
	// Core is a client for the member's core API group.
	Core corev1client.CoreV1Interface
	// Apps and Autoscaling are clients for those groups.
	Apps        appsv1client.AppsV1Interface
	Autoscaling autoscalingv2client.AutoscalingV2Interface
	// Relay carries users' requests to the member, on connections of its own.
	Relay *caller.Relay
	// Table is the room on the member's nodes.
	Table *capacity.Table
	// Synced is when the caches were first filled.
	Synced time.Time

	hooks
	ctx       context.Context
	close     func()
	objects   rest.Interface
	metadata  metadata.Interface
	discovery *discovery.DiscoveryClient
	node      nodev1client.NodeV1Interface
	policy    policyv1client.PolicyV1Interface
	vital     []*mirrorState

	mu        sync.RWMutex
	resources map[schema.GroupVersionKind]string
	resizes   bool // it serves pods/resize
	missed    bool // someone has asked for a kind that is not in resources
	// asked is when each such kind was first missed, and discovered when the last discovery began.
	asked      map[schema.GroupVersionKind]time.Time
	discovered time.Time
	// silentGroups failed to answer the last discovery.
	silentGroups map[string]bool
	copies       map[schema.GroupVersionKind]*Copies
}

// hooks is what a session needs of its owner.
type hooks struct {
	hubID string
	// suspect asks for a probe.
	suspect func()
	// changed says that the state of a kind has.
	changed func()
	copy    func(*Copy)
	// refused says that the member will not show something that its room depends on.
	refused func(error)
}

// newSession makes the clients. It does no I/O.
func newSession(ctx context.Context, config *rest.Config, h hooks) (*Session, error) {
	// A dialer of its own keeps the session off connections that others have found hung.
	if config.Dial == nil {
		config.Dial = (&net.Dialer{Timeout: probeTimeout}).DialContext
	}
	dialer := connrotation.NewDialer(config.Dial)
	config.Dial = dialer.DialContext
	config.UserAgent = v1alpha1.FieldManager
	config.QPS = -1 // The member's workers bound the load, and its priority and fairness does the rest.
	config.WarningHandler = rest.NoWarnings{}
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}

	s := &Session{hooks: h, Table: capacity.NewTable(), asked: map[schema.GroupVersionKind]time.Time{}, copies: map[schema.GroupVersionKind]*Copies{}}
	protobuf := rest.CopyConfig(config)
	protobuf.ContentType = runtime.ContentTypeProtobuf
	var errs [9]error
	s.Core, errs[0] = corev1client.NewForConfigAndClient(protobuf, httpClient)
	s.objects, errs[1] = rest.UnversionedRESTClientForConfigAndClient(dynamic.ConfigFor(config), httpClient)
	s.metadata, errs[2] = metadata.NewForConfigAndClient(config, httpClient)
	s.discovery, errs[3] = discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	s.Relay, errs[4] = caller.NewRelay("the member", config, h.suspect)
	s.node, errs[5] = nodev1client.NewForConfigAndClient(protobuf, httpClient)
	s.policy, errs[6] = policyv1client.NewForConfigAndClient(protobuf, httpClient)
	s.Apps, errs[7] = appsv1client.NewForConfigAndClient(protobuf, httpClient)
	s.Autoscaling, errs[8] = autoscalingv2client.NewForConfigAndClient(protobuf, httpClient)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	s.ctx, s.close = ctx, func() {
		cancel()
		dialer.CloseAll()
	}
	return s, nil
}

// sync starts the caches, and waits until those that placement needs are filled.
// The member is known to have copies of some kinds.
func (s *Session) sync(kinds sets.Set[schema.GroupVersionKind]) error {
	if err := s.discover(); err != nil {
		return err
	}
	table := s.Table
	nodesChanged := func(change func()) {
		had := table.ReadyNodes() > 0
		if change(); had != (table.ReadyNodes() > 0) {
			s.suspect()
		}
	}
	nodes := &mirror[*corev1.NodeList, *corev1.Node, capacity.Node]{
		mirrorState: newMirrorState("nodes", s.suspect),
		source:      s.Core.Nodes(),
		trim:        capacity.TrimNode,
		replace:     func(all []capacity.Node, _ string) { table.ReplaceNodes(all) },
		set:         func(n capacity.Node, _ string) { nodesChanged(func() { table.SetNode(n) }) },
		remove:      func(n capacity.Node, _ string) { nodesChanged(func() { table.RemoveNode(n) }) },
	}
	pods := &mirror[*corev1.PodList, *corev1.Pod, capacity.Pod]{
		mirrorState: newMirrorState("pods", s.suspect),
		source:      s.Core.Pods(metav1.NamespaceAll),
		selector:    metav1.ListOptions{FieldSelector: runningPods},
		trim:        capacity.TrimPod,
		replace:     func(all []capacity.Pod, _ string) { table.ReplacePods(all) },
		set:         func(p capacity.Pod, _ string) { table.SetPod(p) },
		remove:      func(p capacity.Pod, _ string) { table.RemovePod(p) },
	}
	go nodes.run(s.ctx)
	go pods.run(s.ctx)
	s.vital = []*mirrorState{nodes.mirrorState, pods.mirrorState}

	// Deployments are always watched, so that strays show on a hub that has no bindings.
	awaited := slices.Concat(s.vital, s.mirrorShelves())
	if deployments, err := s.Copies(schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}); err == nil {
		awaited = append(awaited, deployments.mirrorState)
	}
	for kind := range kinds {
		_, _ = s.Copies(kind) // A kind that is not served has no copies.
	}
	for _, m := range awaited {
		select {
		case <-m.tried:
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
	s.Synced = time.Now()
	return s.watchErr()
}

// watchErr is nil while the caches on which placement rests are current.
func (s *Session) watchErr() error {
	for _, m := range s.vital {
		if err := m.Err(); err != nil {
			return fault{v1alpha1.ReasonDegraded, err}
		}
	}
	return nil
}

// discover learns the member's kinds. A group that fails to answer keeps those it had.
func (s *Session) discover() error {
	ctx, cancel := context.WithTimeout(s.ctx, pageTimeout)
	defer cancel()
	began := time.Now()
	_, lists, err := s.discovery.ServerGroupsAndResourcesWithContext(ctx)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return fmt.Errorf("discovering its APIs: %w", err)
	}
	resources, resizes := map[schema.GroupVersionKind]string{}, false
	for _, list := range lists {
		for _, r := range list.APIResources {
			resizes = resizes || list.GroupVersion == "v1" && r.Name == "pods/resize"
			if slices.Contains(r.Verbs, "watch") {
				resources[schema.FromAPIVersionAndKind(list.GroupVersion, r.Kind)] = r.Name
			}
		}
	}

	s.mu.Lock()
	for kind, name := range s.resources {
		if failed[kind.GroupVersion()] != nil {
			resources[kind] = name
		}
	}
	s.silentGroups = map[string]bool{}
	for version := range failed {
		s.silentGroups[version.Group] = true
	}
	changed := s.resources != nil && !maps.Equal(s.resources, resources)
	answered := slices.ContainsFunc(slices.Collect(maps.Values(s.asked)), s.discovered.Before)
	s.resources, s.resizes, s.missed, s.discovered = resources, resizes, s.missed && !changed, began
	s.mu.Unlock()
	if changed || answered {
		s.changed()
	}
	return nil
}

// doubt has discovery run again soon: a kind has come or gone.
func (s *Session) doubt() {
	s.mu.Lock()
	s.missed = true
	s.mu.Unlock()
	s.suspect()
}

// rediscover looks again if someone is waiting for a kind.
func (s *Session) rediscover() error {
	s.mu.RLock()
	missed := s.missed
	s.mu.RUnlock()
	if !missed {
		return nil
	}
	return s.discover()
}

// Serves reports whether the member has an API for a kind.
func (s *Session) Serves(kind schema.GroupVersionKind) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, served := s.resources[kind]
	if served {
		return true
	}
	_, asked := s.asked[kind]
	if !asked {
		s.asked[kind] = time.Now()
	}
	if !asked || !s.missed {
		s.suspect() // Its CRD may have arrived since the last look.
	}
	s.missed = true
	return false
}

// Seeking returns since when a kind is being looked for. It is zero if the member
// serves the kind, or has been found not to since that was first asked.
func (s *Session) Seeking(kind schema.GroupVersionKind) (since time.Time) {
	if s.Serves(kind) {
		return since
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.asked[kind].After(s.discovered) {
		return s.asked[kind]
	}
	return since
}

// Lacks reports whether the member is known to have no API for a kind in any
// version, and so no objects of it. A gap in discovery is not such knowledge.
func (s *Session) Lacks(kind schema.GroupKind) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for served := range s.resources {
		if served.GroupKind() == kind {
			return false
		}
	}
	return !s.silentGroups[kind.Group]
}

// Copies returns the cache of a kind, and starts it on first use. It may be
// trusted only while its Err is nil.
func (s *Session) Copies(kind schema.GroupVersionKind) (*Copies, error) {
	if !s.Serves(kind) {
		return nil, fmt.Errorf("%s %s: %w", kind.GroupVersion(), kind.Kind, ErrNotServed)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.copies[kind]; c != nil {
		return c, nil
	}
	resource := kind.GroupVersion().WithResource(s.resources[kind])
	c := &Copies{Objects: dynamic.New(s.objects).Resource(resource), Metadata: s.metadata.Resource(resource), notify: s.copy}
	if kind.Kind == "CustomResourceDefinition" {
		c.notify = func(crd *Copy) {
			s.copy(crd)
			s.doubt()
		}
	}
	var trusted bool // Only the mirror's goroutine touches it.
	c.mirrorState = newMirrorState(resource.GroupResource().String(), func() {
		if was := trusted; !was || c.Err() != nil {
			trusted = c.Err() == nil
			if apierrors.IsNotFound(c.Err()) {
				s.doubt()
			}
			s.changed()
		}
	})
	m := &mirror[*metav1.List, *rawObject, *Copy]{
		mirrorState: c.mirrorState,
		source:      rawClient{s.objects, kind, resource.Resource},
		selector:    metav1.ListOptions{LabelSelector: v1alpha1.HubLabel + "=" + s.hubID},
		trim:        newCopy,
		replace:     c.replace,
		set:         c.set,
		remove:      c.remove,
	}
	go m.run(s.ctx)
	s.copies[kind] = c
	return c, nil
}

// Watched returns the caches of all the kinds that have been asked for.
func (s *Session) Watched() []*Copies {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Values(s.copies))
}

// Context ends when the session does, which cuts short every request made with it.
func (s *Session) Context() context.Context { return s.ctx }

// Suspect reports a request that got no proper answer, and so brings the next probe forward.
func (s *Session) Suspect() { s.suspect() }
