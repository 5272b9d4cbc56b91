package e2e_test

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/sandbox"
)

func registrationNamed(name string) *v1alpha1.ClusterRegistration {
	return &v1alpha1.ClusterRegistration{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func (s *scene) registration(member string) *v1alpha1.ClusterRegistration {
	s.Helper()
	registration := registrationNamed(member)
	s.must(s.read(hub, registration))
	return registration
}

// awaitMember waits until a registration's status describes its spec, and passes a check.
func (s *scene) awaitMember(member, what string, check func(v1alpha1.ClusterRegistrationStatus) error) {
	s.Helper()
	s.eventually(member+" "+what, func() error {
		r := registrationNamed(member)
		if err := s.read(hub, r); err != nil {
			return err
		}
		ready := meta.IsStatusConditionTrue(r.Status.Conditions, v1alpha1.ConditionReady)
		s.must(errors.Join(checkConditions(r.Status.Conditions), expect(ready == r.Status.Healthy, "%s: Ready and healthy disagree", member)))
		return cmp.Or(expect(r.Status.ObservedGeneration == r.Generation, "its status is behind its spec"), check(r.Status))
	})
}

// awaitHealth waits until a member's Ready has a reason, and a message that contains the texts.
func (s *scene) awaitHealth(member, reason string, texts ...string) {
	s.Helper()
	s.awaitMember(member, "is "+reason, func(status v1alpha1.ClusterRegistrationStatus) error {
		return hasReason(status.Conditions, v1alpha1.ConditionReady, reason, texts...)
	})
}

func (s *scene) awaitUnhealthy(member string) {
	s.Helper()
	s.awaitMember(member, "is unhealthy", func(status v1alpha1.ClusterRegistrationStatus) error { return expect(!status.Healthy, "it is healthy") })
}

// healthChanged returns when a member's present outage began, or its last ended.
func (s *scene) healthChanged(member string) time.Time {
	s.Helper()
	return meta.FindStatusCondition(s.registration(member).Status.Conditions, v1alpha1.ConditionReady).LastTransitionTime.Time
}

// awaitProbes waits for a probe of each member that begins after the call. It
// is the window over which tests check that nothing happens.
func (s *scene) awaitProbes(members ...string) {
	s.Helper()
	now := time.Now()
	for _, member := range members {
		s.awaitMember(member, "is probed again", func(status v1alpha1.ClusterRegistrationStatus) error {
			return expect(status.LastProbeTime != nil && status.LastProbeTime.After(now), "the last probe was at %v", status.LastProbeTime)
		})
	}
}

// configure patches a member's registration, and applies the second patch when the test ends.
func (s *scene) configure(member, patch, undo string) {
	s.Helper()
	s.patch(hub, registrationNamed(member), patch)
	s.Cleanup(func() {
		s.patch(hub, registrationNamed(member), undo)
		s.awaitHealth(member, v1alpha1.ReasonHealthy)
	})
	s.awaitHealth(member, v1alpha1.ReasonHealthy)
}

// slots is a resource that only this scene's nodes have. With it a test can fill
// the fleet, and count room exactly, while others run.
func (s *scene) slots() corev1.ResourceName { return corev1.ResourceName("example.com/" + s.namespace) }

// addSlots gives a member a node for each size, with that many slots.
func (s *scene) addSlots(member string, sizes ...int64) {
	s.Helper()
	s.addNodes(member, s.slots(), sizes...)
}

// addNodes gives a member nodes that have one resource only, and waits until the hub counts them.
func (s *scene) addNodes(member string, name corev1.ResourceName, sizes ...int64) {
	s.Helper()
	total := s.registration(member).Status.ObservedCapacity[name]
	for _, size := range sizes {
		room := *resource.NewQuantity(size, resource.DecimalSI)
		s.borrow(member, sandbox.Node(s.namespace+"-"+rand.String(5), corev1.ResourceList{name: room}))
		total.Add(room)
	}
	s.awaitMember(member, "has its new nodes", func(status v1alpha1.ClusterRegistrationStatus) error {
		got := status.ObservedCapacity[name]
		return expect(got.Equal(total), "it has %v of %s, want %v", got.Value(), name, total.Value())
	})
}

// The faults below last until their counterpart is called, or the test ends.

// kill ends the API server of a member or of the hub.
func (s *scene) kill(cluster string) {
	s.Helper()
	s.Cleanup(func() { s.revive(cluster) })
	s.must(fleet.Stop(s.ctx, cluster))
}

func (s *scene) revive(cluster string) {
	s.Helper()
	s.must(fleet.Start(s.ctx, cluster))
	if cluster != hub {
		s.awaitHealth(cluster, v1alpha1.ReasonHealthy)
	}
}

// freeze hangs a member with its connections open.
func (s *scene) freeze(member string) {
	s.Helper()
	s.Cleanup(func() { s.thaw(member) })
	s.must(fleet.Freeze(s.ctx, member))
}

func (s *scene) thaw(member string) {
	s.Helper()
	s.must(fleet.Thaw(s.ctx, member))
	s.awaitHealth(member, v1alpha1.ReasonHealthy)
}

// holdPods keeps a member's new pods unready.
func (s *scene) holdPods(member string) {
	s.Helper()
	s.Cleanup(func() { s.releasePods(member) })
	s.must(fleet.HoldPods(member))
}

func (s *scene) releasePods(member string) {
	s.Helper()
	s.must(fleet.ReleasePods(member))
}

// stopManager shuts the manager down in good order.
func (s *scene) stopManager() {
	s.Helper()
	s.Cleanup(s.startManager)
	s.must(fleet.manager.stop())
}

// killManager gives it no such chance, so the next has to wait for its lease.
func (s *scene) killManager() {
	s.Helper()
	s.Cleanup(s.startManager)
	s.must(fleet.manager.Kill(s.ctx))
}

func (s *scene) startManager() {
	s.Helper()
	s.must(fleet.manager.start(s.ctx, fleet.manager.kubeconfig))
}

// join makes one of the sandbox's clusters a member, or gives it a new token if it is one.
func (s *scene) join(member string) {
	s.Helper()
	if member == tunnelled {
		s.joinByTunnel()
		return
	}
	s.runJoin(member)
	s.awaitHealth(member, v1alpha1.ReasonHealthy)
}

func (s *scene) runJoin(member string, flags ...string) {
	s.Helper()
	all := fleet.Members()
	region := all[slices.IndexFunc(all, func(m sandbox.Member) bool { return m.Name == member })].Region
	s.atoll(0, append([]string{"join", member, "--region", region, "--member-kubeconfig", fleet.Kubeconfig(member)}, flags...)...)
}

// rejoinAtEnd is for a test that takes members out of the fleet.
func (s *scene) rejoinAtEnd(members ...string) {
	s.Cleanup(func() {
		for _, member := range members {
			if s.read(hub, registrationNamed(member)) != nil {
				s.join(member)
			}
		}
	})
}

func secretOf(member string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: member + "-kubeconfig"}}
}

// storedKubeconfig returns the credentials that the hub has for a member.
func (s *scene) storedKubeconfig(member string) []byte {
	s.Helper()
	secret := secretOf(member)
	s.must(s.read(hub, secret))
	return secret.Data[v1alpha1.KubeconfigKey]
}

func (s *scene) storeKubeconfig(member string, kubeconfig []byte) {
	s.Helper()
	secret := secretOf(member)
	s.must(s.read(hub, secret))
	secret.Data[v1alpha1.KubeconfigKey] = kubeconfig
	s.must(fleet.clients[hub].Update(s.ctx, secret))
}

func (s *scene) edited(kubeconfig []byte, edit func(*clientcmdapi.Config)) []byte {
	s.Helper()
	config, err := clientcmd.Load(kubeconfig)
	s.must(err)
	edit(config)
	kubeconfig, err = clientcmd.Write(*config)
	s.must(err)
	return kubeconfig
}

// rewriteKubeconfig edits a member's stored credentials until the test ends, or they are replaced.
func (s *scene) rewriteKubeconfig(member string, edit func(*clientcmdapi.Config)) {
	s.Helper()
	s.dialDirectly(member)
	original := s.storedKubeconfig(member)
	rewritten := s.edited(original, edit)
	s.storeKubeconfig(member, rewritten)
	s.Cleanup(func() {
		if secret := secretOf(member); s.read(hub, secret) == nil && bytes.Equal(secret.Data[v1alpha1.KubeconfigKey], rewritten) {
			s.storeKubeconfig(member, original)
			s.awaitHealth(member, v1alpha1.ReasonHealthy)
		}
	})
}
