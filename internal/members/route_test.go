package members

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/capacity"
	"github.com/atoll-fleet/atoll/internal/hub"
	"github.com/atoll-fleet/atoll/internal/tunnel"
)

// absentHub answers nothing until it is back.
type absentHub struct {
	client.Client
	back time.Time
}

func (h absentHub) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	if time.Now().Before(h.back) {
		return errors.New("connection refused")
	}
	return nil
}

func TestWhenAMemberWithoutAnAgentIsJudged(t *testing.T) {
	for name, c := range map[string]struct {
		age, hubAway     time.Duration
		unpublished      time.Duration
		noAPI, noToken   bool
		reason           string
		outage, judgedBy time.Duration
	}{
		"a new member":        {reason: v1alpha1.ReasonAgentDisconnected, judgedBy: redialGrace},
		"under a new leader":  {age: time.Hour, reason: v1alpha1.ReasonAgentDisconnected, outage: agentGrace, judgedBy: agentGrace + redialGrace},
		"after the hub's own": {hubAway: time.Minute + confirmAfter, reason: v1alpha1.ReasonAgentDisconnected, outage: time.Minute + agentGrace, judgedBy: time.Minute + agentGrace + redialGrace},
		"after a slow start":  {unpublished: time.Minute + time.Millisecond, reason: v1alpha1.ReasonAgentDisconnected, outage: time.Minute + agentGrace, judgedBy: time.Minute + agentGrace + redialGrace},
		"a revoked token":     {noToken: true, reason: v1alpha1.ReasonUnauthorized, judgedBy: redialGrace},
		"no aggregated API":   {noAPI: true, reason: v1alpha1.ReasonTunnelsDisabled, judgedBy: confirmAfter},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				h := &hub.Hub{
					Client: absentHub{back: began.Add(c.hubAway)}, Events: &events.FakeRecorder{},
					Registrations: hub.NewStore[*v1alpha1.ClusterRegistration](), Kubeconfigs: hub.NewStore[*corev1.Secret](),
				}
				var tunnels *tunnel.Server
				if !c.noAPI {
					tunnels = tunnel.NewServer(t.Context(), h)
					time.AfterFunc(c.unpublished, tunnels.Open)
					synctest.Wait()
				}
				fleet := NewFleet(t.Context(), h, capacity.NewLedger(), tunnels, nil, prometheus.NewRegistry())
				t.Cleanup(fleet.Wait)
				if !c.noToken {
					h.Kubeconfigs.Wrote(&corev1.Secret{
						ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Annotations: map[string]string{corev1.ServiceAccountNameKey: "agent"}},
						Type:       corev1.SecretTypeServiceAccountToken, Data: map[string][]byte{corev1.ServiceAccountTokenKey: []byte("token")},
					})
				}
				h.Registrations.Wrote(&v1alpha1.ClusterRegistration{
					ObjectMeta: metav1.ObjectMeta{Name: "paris", CreationTimestamp: metav1.NewTime(began.Add(-c.age))},
					Spec:       v1alpha1.ClusterRegistrationSpec{Tunnel: &v1alpha1.Tunnel{ServiceAccountName: "agent"}},
				})

				time.Sleep(c.judgedBy - time.Millisecond)
				if state := fleet.State("paris"); state.Judged {
					t.Fatalf("judged too early: %s", state.Message)
				}
				time.Sleep(2 * time.Millisecond)
				if state := fleet.State("paris"); state.Reason != c.reason || state.Since.Sub(began) != c.outage {
					t.Errorf("it is %q since %s, want %s since %s", state.Reason, state.Since.Sub(began), c.reason, c.outage)
				}
			})
		})
	}
}

func TestPlacementWaitsLongestForAnAgentThatWasWell(t *testing.T) {
	now := time.Now()
	for want, registration := range map[time.Duration]v1alpha1.ClusterRegistration{
		0:                     {Status: v1alpha1.ClusterRegistrationStatus{Healthy: true}},
		tunnel.MaxRedialPause: {Spec: v1alpha1.ClusterRegistrationSpec{Tunnel: &v1alpha1.Tunnel{}}},
		agentReturn:           {Spec: v1alpha1.ClusterRegistrationSpec{Tunnel: &v1alpha1.Tunnel{}}, Status: v1alpha1.ClusterRegistrationStatus{Healthy: true}},
	} {
		if got := newState(&registration, now).Appeared.Sub(now); got != want {
			t.Errorf("it is expected after %s, want %s", got, want)
		}
	}
}
