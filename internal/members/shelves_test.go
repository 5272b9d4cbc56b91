package members

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/internal/capacity"
)

func TestAMemberThatHidesItsBudgetsStaysInUse(t *testing.T) {
	lists := map[string]string{
		"resourcequotas": `{"metadata": {"namespace": "shop", "name": "team"}, "spec": {"hard": {"pods": "2"}}}`,
		"limitranges":    `{"metadata": {"namespace": "shop", "name": "bounds"}}`,
		"runtimeclasses": `{"metadata": {"name": "kata"}}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch item, shown := lists[path.Base(r.URL.Path)]; {
		case !shown:
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Query().Has("watch"):
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		default:
			_, _ = fmt.Fprintf(w, `{"metadata": {"resourceVersion": "1"}, "items": [%s]}`, item)
		}
	}))
	defer server.Close()

	refusals := make(chan error, len(lists)+1)
	s, err := newSession(t.Context(), &rest.Config{Host: server.URL}, hooks{suspect: func() {}, refused: func(err error) { refusals <- err }})
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	for _, m := range s.mirrorShelves() {
		<-m.tried
	}
	if err := <-refusals; !strings.Contains(err.Error(), "watching poddisruptionbudgets") {
		t.Errorf("it reports %v", err)
	}
	if err := s.watchErr(); err != nil {
		t.Errorf("the member is unhealthy: %v", err)
	}

	ledger := capacity.NewLedger()
	ledger.Attach("m", s.Table)
	if inv, _ := ledger.Inventory("m"); len(inv.Quotas) != 1 || len(inv.LimitRanges) != 1 || len(inv.RuntimeClasses) != 1 {
		t.Errorf("it has seen %+v", inv)
	}
	if budgets := ledger.Budgets("m", "shop"); len(budgets) != 1 || budgets[0].Allowed != 0 || !budgets[0].Selector.Matches(labels.Set{"app": "any"}) {
		t.Errorf("its pods are protected by %v", budgets)
	}
}
