package members

import (
	"errors"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestHistoryOfHealth(t *testing.T) {
	recorded := func(healthy bool) v1alpha1.ClusterRegistrationStatus {
		return v1alpha1.ClusterRegistrationStatus{
			Healthy:       healthy,
			Conditions:    []metav1.Condition{{Type: v1alpha1.ConditionReady, LastTransitionTime: metav1.Unix(-10, 0)}},
			RecentOutages: []metav1.Time{metav1.Unix(-20, 0)},
		}
	}
	for name, e := range map[string]struct {
		status v1alpha1.ClusterRegistrationStatus
		// probes has a + or a - for each second from 0.
		probes  string
		since   int64
		outages []int64
	}{
		"always healthy":                   {probes: "+++"},
		"never reached is no flap":         {probes: "--+", since: 2},
		"an outage dates from its start":   {probes: "+---", since: 1, outages: []int64{1}},
		"flaps":                            {probes: "+-+-+", since: 4, outages: []int64{1, 3}},
		"only the latest are kept":         {probes: "+-+-+-+-+-+-+-+-+-", since: 17, outages: []int64{3, 5, 7, 9, 11, 13, 15, 17}},
		"a restart goes on with health":    {status: recorded(true), probes: "++", since: -10, outages: []int64{-20}},
		"a restart goes on with an outage": {status: recorded(false), probes: "--", since: -10, outages: []int64{-20}},
		"an outage began while away":       {status: recorded(true), probes: "-", outages: []int64{-20, 0}},
		"an outage ended while away":       {status: recorded(false), probes: "+", outages: []int64{-20}},
	} {
		s := newState(&v1alpha1.ClusterRegistration{Status: e.status}, time.Unix(0, 0))
		if s.Judged || s.Healthy {
			t.Errorf("%s: judged before any probe", name)
		}
		for second, probe := range e.probes {
			v, reason := verdict{since: time.Unix(int64(second), 0)}, v1alpha1.ReasonHealthy
			if probe == '-' {
				v.err, reason = errors.New("connection refused"), v1alpha1.ReasonUnreachable
			}
			if s = s.after(v); !s.Judged || s.Healthy != (v.err == nil) || s.Reason != reason {
				t.Errorf("%s: after %d s: %+v", name, second, s)
			}
		}
		var outages []int64
		for _, start := range s.Outages {
			outages = append(outages, start.Unix())
		}
		if s.Since.Unix() != e.since || !slices.Equal(outages, e.outages) {
			t.Errorf("%s: since %d with outages %v, want %d and %v", name, s.Since.Unix(), outages, e.since, e.outages)
		}
	}
}
