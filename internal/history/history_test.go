package history

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

func TestAStepIsNeverLongerThanItsWindow(t *testing.T) {
	for _, c := range []struct{ history, scrape, step, window time.Duration }{
		{168 * time.Hour, time.Minute, 5 * time.Minute, 5 * time.Minute},
		{168 * time.Hour, 15 * time.Second, 5 * time.Minute, 5 * time.Minute},
		{2160 * time.Hour, time.Minute, 3858 * time.Second, 3858 * time.Second},
		{24 * time.Hour, time.Minute, time.Minute, 5 * time.Minute},
		{20 * time.Second, 2 * time.Second, 2 * time.Second, 10 * time.Second},
		{1500 * time.Millisecond, 5 * time.Minute, 2 * time.Second, 25 * time.Minute},
	} {
		if step, window := Resolution(c.history, c.scrape); step != c.step || window != c.window {
			t.Errorf("%+v: got a step of %s and a window of %s", c, step, window)
		}
	}
}

func TestMomentsThatAFrontendMovedBackKeepTheirPlaces(t *testing.T) {
	g := newGrid(time.Unix(6045, 0), 10*time.Minute, time.Minute, recentSteps)
	for at, want := range map[int64]int{5445: 0, 6045: 10, 5400: 0, 6000: 10, 5385: -1, 6046: -1} {
		if i, ok := g.index(model.TimeFromUnix(at)); ok != (want >= 0) || ok && i != want {
			t.Errorf("%d is at %d (%t), want %d", at, i, ok, want)
		}
	}
}

func TestAHistoryThatIsNoLongerAskedForIsForgotten(t *testing.T) {
	s, q := open(t, v1alpha1.Prometheus{URL: serve(t, answer("1", ""))}, nil), query()
	for i := range 5 {
		q.Now, q.Namespaces = q.Now.Add(time.Hour), []string{fmt.Sprint("team-", i)}
		must(s.Read(t.Context(), q))
	}
	if len(s.pasts) != 2 {
		t.Errorf("%d are kept, want those of the last two hours", len(s.pasts))
	}
}

func TestAReadThatIsShortOfTimeUsesAHistoryThatIsMerelyDue(t *testing.T) {
	s, q := open(t, v1alpha1.Prometheus{URL: serve(t, answer("1", ""))}, nil), query()
	scopes := []scope{{namespaces: q.Namespaces}}
	first := must(s.readPasts(t.Context(), q, scopes, time.Time{}))["shop"]
	q.Now = q.Now.Add(90 * time.Minute)
	if must(s.readPasts(t.Context(), q, scopes, time.Time{}))["shop"] != first {
		t.Error("it was read again in a hurry")
	}
	if must(s.readPasts(t.Context(), q, scopes, time.Now().Add(time.Hour)))["shop"] == first {
		t.Error("it was not read again at leisure")
	}
}

func TestManyNamespacesAreAskedForInPartsThatTheServerTakes(t *testing.T) {
	q := query()
	q.Namespaces = nil
	for i := range 70 {
		q.Namespaces = append(q.Namespaces, fmt.Sprintf("%063d", i))
	}
	var answered atomic.Int64
	s := open(t, v1alpha1.Prometheus{URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		text := r.FormValue("query")
		if len(text) > 16<<10 {
			t.Errorf("a query has %d bytes", len(text))
		}
		if strings.Contains(text, q.Namespaces[0]) && strings.Contains(text, q.Namespaces[3]) {
			refuse(422, `{"status":"error","errorType":"execution","error":"too many samples"}`)(w, r)
			return
		}
		if selector, _, _ := strings.Cut(text, "}"); strings.Contains(selector, "throttled") {
			answered.Add(int64(strings.Count(selector, "|") + 1))
		}
		answer("1", "")(w, r)
	})}, nil)
	must(s.readRecent(t.Context(), q, []scope{{namespaces: q.Namespaces}}))
	if got := answered.Load(); got != 70 {
		t.Errorf("%d namespaces were read", got)
	}
}
