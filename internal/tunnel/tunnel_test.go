package tunnel

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestRequestsGetTheMembersOwnCredential(t *testing.T) {
	r := newRig(t)
	r.startAgent(paris)
	got := r.get(r.awaitTunnel(nil), "/who", http.Header{"Authorization": {"Bearer another"}, "Impersonate-User": {"alice"}})
	if want := "Bearer " + memberToken + " for alice"; got != want {
		t.Errorf("the member saw %q, want %q", got, want)
	}
}

// watch opens a stream that sends one line and then nothing. ended is closed when the member sees it go.
func (r *rig) watch(through *Tunnel) (events io.ReadCloser, ended <-chan struct{}) {
	r.Helper()
	gone := make(chan struct{})
	r.routes.HandleFunc("/watch", func(w http.ResponseWriter, in *http.Request) {
		defer close(gone)
		_, _ = io.WriteString(w, "added\n")
		_ = http.NewResponseController(w).Flush()
		<-in.Context().Done()
	})
	response, err := r.send(through, "/watch", nil)
	r.must(err)
	_, err = bufio.NewReader(response.Body).ReadString('\n')
	r.must(err)
	return response.Body, gone
}

func TestAWatchStreamsAndEndsWithItsCaller(t *testing.T) {
	r := newRig(t)
	r.startAgent(paris)
	events, ended := r.watch(r.awaitTunnel(nil))
	r.must(events.Close())
	<-ended
}

func TestAnUnreadAnswerHoldsUpNoOther(t *testing.T) {
	const size = 16 << 20
	r := newRig(t)
	r.routes.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, size)) })
	r.startAgent(paris)
	open := r.awaitTunnel(nil)
	unread, err := r.send(open, "/large", nil)
	r.must(err)
	defer func() { _ = unread.Body.Close() }()
	if got := len(r.get(open, "/large", nil)); got != size {
		t.Errorf("got %d bytes, want %d", got, size)
	}
}

func TestAConnectionCanBeUpgraded(t *testing.T) {
	r := newRig(t)
	r.routes.HandleFunc("/exec", func(w http.ResponseWriter, in *http.Request) {
		if socket, err := websocket.Accept(w, in, nil); err == nil {
			echo := websocket.NetConn(in.Context(), socket, websocket.MessageText)
			_, _ = io.Copy(echo, echo)
		}
	})
	r.startAgent(paris)
	config := r.awaitTunnel(nil).Config()
	client, err := rest.HTTPClientFor(config)
	r.must(err)
	socket, _, err := websocket.Dial(t.Context(), config.Host+"/exec", &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // Dial sees to it.
	r.must(err)
	defer func() { _ = socket.CloseNow() }()
	r.must(socket.Write(t.Context(), websocket.MessageText, []byte("ls")))
	if _, got, err := socket.Read(t.Context()); string(got) != "ls" {
		t.Errorf("got %q: %v", got, err)
	}
}

func TestAMemberThatIsDownIsToldFromItsAgent(t *testing.T) {
	r := newRig(t)
	r.startAgent(paris)
	old := r.awaitTunnel(nil)
	r.member.Close()
	r.newTerm()
	if got := r.get(r.awaitTunnel(old), "/who", nil); !strings.Contains(got, "the agent is connected, but cannot reach its API server") {
		t.Errorf("the answer is %q", got)
	}
}

func TestTheAgentFollowsTheLeader(t *testing.T) {
	r := newRig(t)
	r.startAgent(paris)
	old := r.awaitTunnel(nil)
	_, ended := r.watch(old)
	r.newTerm()
	<-ended
	if got := r.get(r.awaitTunnel(old), "/who", nil); !strings.Contains(got, memberToken) {
		t.Errorf("the answer is %q", got)
	}
}

func TestATokenOpensOnlyItsOwnMember(t *testing.T) {
	for name, c := range map[string]struct{ cluster, token, refusal string }{
		"another member":       {lyon, firstToken, "only ServiceAccount atoll-system/lyon may attach"},
		"no member":            {"atlantis", firstToken, "is not registered"},
		"a token of no Secret": {paris, "paris.requested", "the token is in no Secret"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.token.Store(&c.token)
			agent := r.startAgent(c.cluster)
			agent.awaitLog(c.refusal)
			if _, err := r.tunnel(c.cluster); !errors.Is(err, ErrNoAgent) || agent.ready.Load() {
				t.Errorf("asking for the tunnel gives %v; the agent is ready: %t", err, agent.ready.Load())
			}
		})
	}
}

func TestRevocationClosesTheTunnelAndKeepsItShut(t *testing.T) {
	for name, c := range map[string]struct {
		revoke  func(*rig)
		refusal string
	}{
		"the token is deleted": {func(r *rig) { r.revoke(firstToken) }, "the token is in no Secret"},
		"the member is deleted": {
			func(r *rig) { r.hub.Registrations.Gone(&v1alpha1.ClusterRegistration{ObjectMeta: r.meta("", paris)}) }, "is not registered",
		},
		"another account is named": {func(r *rig) { r.register(paris, &v1alpha1.Tunnel{ServiceAccountName: lyon}) }, "only ServiceAccount"},
		"the hub dials the member": {func(r *rig) { r.register(paris, nil) }, "registered without a tunnel"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			agent := r.startAgent(paris)
			_, ended := r.watch(r.awaitTunnel(nil))
			c.revoke(r)
			if _, err := r.tunnel(paris); !errors.Is(err, ErrNoAgent) {
				t.Errorf("asking for the tunnel gives %v", err)
			}
			<-ended
			agent.awaitLog(c.refusal)
		})
	}
}

func TestANewTokenIsTakenUpWhenTheOldIsRevoked(t *testing.T) {
	r := newRig(t)
	r.startAgent(paris)
	old := r.awaitTunnel(nil)
	r.issue("paris.second")
	r.token.Store(new("paris.second"))
	r.revoke("lyon.first")
	r.register(paris, &v1alpha1.Tunnel{ServiceAccountName: paris})
	if open, err := r.tunnel(paris); open != old {
		t.Fatalf("changes that revoke nothing have closed the tunnel: %v", err)
	}
	r.revoke(firstToken)
	r.awaitTunnel(old)

	r.revoke("paris.second")
	if _, err := r.tunnel(paris); !errors.Is(err, ErrNoToken) {
		t.Errorf("with no token left, asking for the tunnel gives %v", err)
	}
}

func TestASecondAgentStandsByAndTakesOver(t *testing.T) {
	r := newRig(t)
	first := r.startAgent(paris)
	old := r.awaitTunnel(nil)
	second := r.startAgent(paris)
	second.awaitLog("another agent of this member is connected")
	if open, _ := r.tunnel(paris); open != old || !second.ready.Load() {
		t.Errorf("the tunnel is kept: %t; the standby is ready: %t", open == old, second.ready.Load())
	}
	first.stop()
	r.awaitTunnel(old)
}

func TestAHungAgentIsReplaced(t *testing.T) {
	r := newRig(t)
	hung := r.newAgent(paris)
	core, err := corev1client.NewForConfig(hung.Member)
	r.must(err)
	socket, err := hung.attach(t.Context(), &hubSecret{secrets: core.Secrets(v1alpha1.SystemNamespace), name: hung.Secret})
	r.must(err)
	defer func() { _ = socket.CloseNow() }()
	old := r.awaitTunnel(nil)

	r.startAgent(paris)
	if got := r.get(r.awaitTunnel(old), "/who", nil); !strings.Contains(got, memberToken) {
		t.Errorf("the answer is %q", got)
	}
}

func TestTheAgentIsReadyOnceItHasReachedAManager(t *testing.T) {
	r := newRig(t)
	r.token.Store(nil)
	agent := r.startAgent(paris)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	r.must(err)
	go func() { _ = agent.ServeHealth(t.Context(), listener) }()
	passes := func(check string) bool {
		probe, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listener.Addr().String()+check, nil)
		r.must(err)
		response, err := http.DefaultClient.Do(probe)
		r.must(err)
		r.must(response.Body.Close())
		return response.StatusCode == http.StatusOK
	}

	agent.awaitLog("Secret atoll-system/hub")
	if !passes("/healthz") || passes("/readyz") {
		t.Error("without its Secret, the agent should be alive and not ready")
	}
	r.token.Store(new(firstToken))
	r.eventually("the agent is ready", func() bool { return passes("/readyz") })
}

func TestOnlyAServerAndATokenAreTakenFromTheSecret(t *testing.T) {
	secure, token := clientcmdapi.Cluster{Server: "https://127.0.0.1:6443"}, clientcmdapi.AuthInfo{Token: firstToken}
	plugin := &clientcmdapi.ExecConfig{Command: "true", APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode}
	for name, c := range map[string]struct {
		cluster clientcmdapi.Cluster
		user    clientcmdapi.AuthInfo
		refusal string
	}{
		"a token and more":  {secure, clientcmdapi.AuthInfo{Token: firstToken, TokenFile: "token", Exec: plugin}, ""},
		"a plugin":          {secure, clientcmdapi.AuthInfo{Exec: plugin}, "a token"},
		"plain HTTP":        {clientcmdapi.Cluster{Server: "http://127.0.0.1:8080"}, token, "https"},
		"a local authority": {clientcmdapi.Cluster{Server: secure.Server, CertificateAuthority: "ca.crt"}, token, "local file"},
	} {
		kubeconfig, err := kubeconfigOf(c.cluster, c.user)
		if err != nil {
			t.Fatal(err)
		}
		switch config, err := tokenConfig(kubeconfig); {
		case c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)):
			t.Errorf("%s: the error is %v, want %q", name, err, c.refusal)
		case c.refusal == "" && (err != nil || config.BearerToken != firstToken || config.BearerTokenFile != "" || config.ExecProvider != nil):
			t.Errorf("%s: got %v: %v", name, config, err)
		}
	}
	if _, err := tokenConfig([]byte("{" + firstToken)); err == nil || strings.Contains(err.Error(), firstToken) {
		t.Errorf("a garbled kubeconfig gives the error %v", err)
	}
}
