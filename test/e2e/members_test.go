package e2e_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	clientauthenticationv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func (s *scene) storedToken(member string) string {
	s.Helper()
	config, err := clientcmd.Load(s.storedKubeconfig(member))
	s.must(err)
	return userOf(config).Token
}

func execPlugin(command string, args ...string) clientcmdapi.AuthInfo {
	return clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: clientauthenticationv1.SchemeGroupVersion.String(), Command: command, Args: args, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
	}}
}

// register adds a registration and its Secret, if there is data for one.
func (s *scene) register(name, clusterID string, data map[string][]byte) {
	s.Helper()
	secret, registration := secretOf(name), registrationNamed(name)
	if secret.Data = data; data != nil {
		s.borrow(hub, secret)
	}
	registration.Spec = v1alpha1.ClusterRegistrationSpec{Region: name, ClusterID: clusterID, KubeconfigSecretRef: v1alpha1.SecretReference{Name: secret.Name}}
	s.borrow(hub, registration)
}

func TestBadRegistrationsSayWhatIsWrong(t *testing.T) {
	s := alone(t)
	good, token, dir := s.storedKubeconfig(c), s.storedToken(c), t.TempDir()
	file := func(name, text string) string {
		s.must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
		return filepath.Join(dir, name)
	}
	stored := func(kubeconfig []byte) map[string][]byte {
		return map[string][]byte{v1alpha1.KubeconfigKey: kubeconfig}
	}
	as := func(user clientcmdapi.AuthInfo) map[string][]byte {
		return stored(s.edited(good, func(config *clientcmdapi.Config) { *userOf(config) = user }))
	}
	marker := filepath.Join(dir, "ran")
	script := file("unlisted", fmt.Sprintf("#!/bin/sh\ntouch %q\n", marker))
	preload := execPlugin(fleet.plugin, file("credential", ""))
	preload.Exec.Env = []clientcmdapi.ExecEnvVar{{Name: "PATH", Value: dir}}
	authority := s.edited(good, func(config *clientcmdapi.Config) {
		cluster := clusterOf(config)
		cluster.CertificateAuthority, cluster.CertificateAuthorityData = file("ca.crt", string(cluster.CertificateAuthorityData)), nil
	})
	refusing := s.newProxy(c)
	refusing.set(faults{refuse: true})

	cases := []struct {
		name, clusterID string
		data            map[string][]byte
		reason, text    string
	}{
		{"no-secret", "", nil, v1alpha1.ReasonKubeconfigMissing, "no-secret-kubeconfig"},
		{"no-key", "", map[string][]byte{"config": good}, v1alpha1.ReasonKubeconfigMissing, `no key "kubeconfig"`},
		{"garbled", "", stored([]byte("{" + token)), v1alpha1.ReasonKubeconfigInvalid, "not a kubeconfig"},
		{"token-file", "", as(clientcmdapi.AuthInfo{TokenFile: file("token", token)}), v1alpha1.ReasonKubeconfigInvalid, "local file"},
		{"key-file", "", as(clientcmdapi.AuthInfo{ClientCertificate: file("tls.crt", ""), ClientKey: file("tls.key", "")}), v1alpha1.ReasonKubeconfigInvalid, "local file"},
		{"authority-file", "", stored(authority), v1alpha1.ReasonKubeconfigInvalid, "local file"},
		{"unlisted-command", "", as(execPlugin(script)), v1alpha1.ReasonKubeconfigInvalid, "--allow-exec-plugin"},
		{"plugin-environment", "", as(preload), v1alpha1.ReasonKubeconfigInvalid, "PATH"},
		{"bad-token", "", as(clientcmdapi.AuthInfo{Token: "expired"}), v1alpha1.ReasonUnauthorized, ""},
		{"unreachable", "", stored(s.edited(good, refusing.reroute)), v1alpha1.ReasonUnreachable, "listing nodes"},
		{"another-name", "", stored(good), v1alpha1.ReasonDuplicateCluster, c},
		{"another-cluster", s.registration(b).Status.ClusterID, stored(good), v1alpha1.ReasonWrongCluster, "spec.clusterID"},
	}
	for _, tc := range cases {
		s.register(tc.name, tc.clusterID, tc.data)
	}
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) { alone(t).awaitHealth(tc.name, tc.reason, tc.text) })
	}

	_, err := os.Stat(marker)
	s.assert(errors.Is(err, fs.ErrNotExist), "the unlisted command ran")
	s.workload("web", "placementStrategy: Duplicate").awaitSettled(shares{a: 1, b: 1, c: 1})
	shown := s.kubectl(hub, "get", "clusterregistrations,events", "-A", "-o", "json") + strings.Join(fleet.manager.log(), "")
	s.assert(!strings.Contains(shown, token), "a token is in status, an Event or the log")
}

// assertFullyServed checks that both writes to a member and watches of it work.
func (w workload) assertFullyServed(member string) {
	w.Helper()
	replicas := *w.get().Spec.Replicas + 1
	w.edit("replicas: %d", replicas)
	w.awaitSettled(shares{member: replicas})
	w.delete(member, w.copyObject())
	w.eventually("the deleted copy is made again", func() error { return w.runs(member, replicas) })
}

// awaitRevoked waits until a member, which remembers tokens for a while, refuses one.
func (s *scene) awaitRevoked(member, token string) {
	s.Helper()
	config, err := fleet.RESTConfig(member)
	s.must(err)
	config = rest.AnonymousClientConfig(config)
	config.BearerToken = token
	holder, err := kubernetes.NewForConfig(config)
	s.must(err)
	s.eventually("the old token is refused", func() error {
		_, err := holder.CoreV1().Nodes().List(s.ctx, metav1.ListOptions{Limit: 1})
		return expect(apierrors.IsUnauthorized(err), "using it gives the error %v", err)
	})
}

// issueToken has the exec plugin print a new token of Atoll's ServiceAccount,
// good for a minute. Deleting the Secret that it returns revokes the token.
func (s *scene) issueToken(member, file string) (token string, anchor *corev1.Secret) {
	s.Helper()
	system := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceSystem}}
	s.must(s.read(hub, system))
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: "atoll-" + string(system.UID)}}
	anchor = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, GenerateName: "anchor-"}}
	s.create(member, anchor)
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		BoundObjectRef: &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Secret", Name: anchor.Name},
	}}
	s.must(fleet.clients[member].SubResource("token").Create(s.ctx, account, request))

	credential, err := json.Marshal(clientauthenticationv1.ExecCredential{
		TypeMeta: metav1.TypeMeta{APIVersion: clientauthenticationv1.SchemeGroupVersion.String(), Kind: "ExecCredential"},
		Status:   &clientauthenticationv1.ExecCredentialStatus{Token: request.Status.Token, ExpirationTimestamp: new(metav1.NewTime(time.Now().Add(time.Minute)))},
	})
	s.must(errors.Join(err, os.WriteFile(file, credential, 0o600)))
	return request.Status.Token, anchor
}

// Each story has a member of its own.
func TestPassingFaultsAndNewCredentialsMoveNothing(t *testing.T) {
	const spec = "placementStrategy: BinPack, regionPreference: [%s]"
	p := newPlay(t)
	p.event(func() {})

	p.story("a token is replaced and revoked", func(s *scene) {
		w := s.workload("web", spec, "us-west, us-east")
		w.awaitSettled(shares{a: 1})
		s.dialDirectly(a)
		old := s.storedToken(a)
		s.runJoin(a)
		s.awaitRevoked(a, old)
		w.assertFullyServed(a)
		w.assertLastMove(v1alpha1.ReasonPlaced)
	})
	p.story("an exec plugin's token is replaced and revoked", func(s *scene) {
		w := s.workload("web", spec, "us-east, us-west")
		w.awaitSettled(shares{b: 1})
		file := filepath.Join(s.TempDir(), "credential")
		old, anchor := s.issueToken(b, file)
		s.rewriteKubeconfig(b, func(config *clientcmdapi.Config) { *userOf(config) = execPlugin(fleet.plugin, file) })
		w.assertFullyServed(b)

		s.issueToken(b, file)
		s.delete(b, anchor)
		s.awaitRevoked(b, old)
		w.assertFullyServed(b)
		w.assertLastMove(v1alpha1.ReasonPlaced)
	})
	p.story("a probe fails, the watches drop and the Secret is hidden", func(s *scene) {
		network := s.interpose(c)
		// A watch that ends within its first second counts as a second fault.
		matured := time.After(2 * time.Second)
		w := s.workload("web", spec, "eu-central, us-east")
		w.awaitSettled(shares{c: 1})
		since, healthySince := time.Now(), s.healthChanged(c)

		<-matured
		network.set(faults{failList: "nodes", failWatch: "deployments"})
		network.dropWatches()
		s.eventually("a probe and a watch have failed", func() error {
			left := network.current()
			return expect(left.failList == "" && left.failWatch == "", "these are still to come: %+v", left)
		})
		s.awaitProbes(c)
		s.assert(s.healthChanged(c).Equal(healthySince), "one failed probe made an outage")
		s.assertNoWrites(since, hub)

		secret := secretOf(c)
		s.must(s.read(hub, secret))
		s.delete(hub, secret)
		func() {
			defer func() {
				secret.ResourceVersion = ""
				s.create(hub, secret)
			}()
			s.awaitHealth(c, v1alpha1.ReasonKubeconfigMissing)
		}()
		s.awaitHealth(c, v1alpha1.ReasonHealthy)
		w.awaitSettled(shares{c: 1})
		w.assertPlacements(shares{c: 1})
		s.assertNoWrites(since, a, b, c)
		w.assertFullyServed(c)
	})
	p.run()
}

func TestMemberWithHungWatchesHoldsUpNoOther(t *testing.T) {
	s := alone(t)
	network := s.interpose(a)
	everywhere := s.workload("everywhere", "placementStrategy: Duplicate, failover: {enabled: false}")
	everywhere.awaitSettled(shares{a: 1, b: 1, c: 1})
	// Since the hang has no end, whatever waited for it would never be done.
	assertOthersAreServed := func(name string) {
		s.Helper()
		s.workload(name, "replicas: 2, clusterNames: [region-b, region-c]").awaitReady(shares{b: 1, c: 1})
		everywhere.edit("image: 'nginx:%s'", name)
		s.eventually("the others have the edit", func() error {
			return errors.Join(contains(imageOf(everywhere.copyIn(b)), name), contains(imageOf(everywhere.copyIn(c)), name))
		})
	}

	network.set(faults{hangWatches: true})
	assertOthersAreServed("meanwhile")
	s.awaitHealth(a, v1alpha1.ReasonDegraded, "watch")
	everywhere.awaitReason(v1alpha1.ReasonClusterSilent, a)

	s.stopManager()
	s.startManager()
	assertOthersAreServed("at-start")
	s.awaitHealth(a, v1alpha1.ReasonDegraded)

	network.set(faults{})
	everywhere.awaitSettled(shares{a: 1, b: 1, c: 1})
	s.assertContains(imageOf(everywhere.copyIn(a)), "at-start")
}
