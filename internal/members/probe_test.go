package members

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
)

func TestAProbeOutlastsPassingFaults(t *testing.T) {
	throttle := func(w http.ResponseWriter) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	}
	for name, c := range map[string]struct {
		faults int32
		fault  func(http.ResponseWriter)
		closed bool
		// pause is that before it is tried again, if it fails.
		pause time.Duration
	}{
		"a broken connection": {faults: 1, fault: func(http.ResponseWriter) { panic(http.ErrAbortHandler) }},
		"being throttled":     {faults: 3, fault: throttle},
		"but not errors":      {faults: 2, fault: func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) }, pause: confirmAfter},
		"or a closed port":    {closed: true, pause: confirmRefusal},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if requests.Add(1) <= c.faults {
					c.fault(w)
				}
			}))
			defer server.Close()
			s, err := newSession(t.Context(), &rest.Config{Host: server.URL}, hooks{})
			if err != nil {
				t.Fatal(err)
			}
			defer s.close()
			if c.closed {
				server.Close()
			}

			var pause time.Duration
			if err = s.listNode(t.Context()); err != nil {
				pause = untilConfirmation(err)
			}
			if pause != c.pause {
				t.Errorf("it ends with %v and a pause of %s, want one of %s", err, pause, c.pause)
			}
		})
	}
}
