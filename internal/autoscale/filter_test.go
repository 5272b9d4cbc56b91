package autoscale

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	ours     = `"atoll.io/centralized-hpa-enabled":"true"`
	theirs   = `"kubeadmiral.io/centralized-hpa-enabled":"true"`
	declined = `"atoll.io/centralized-hpa-enabled":"false"`
)

// autoscaler is in the order in which keys are encoded. A float64 cannot hold its generation.
func autoscaler(uid, label string) string {
	return fmt.Sprintf(`{"apiVersion":"example.com/v1","kind":"Scaler","metadata":{"generation":9007199254740993,"labels":{%s},"uid":%q}}`, label, uid)
}

func TestAListKeepsItsPlaceAndLosesTheUnlabelled(t *testing.T) {
	list := func(count string, items ...string) string {
		return `{"apiVersion":"example.com/v1","items":[` + strings.Join(items, ",") + `],"kind":"ScalerList","metadata":{"continue":"more",` + count + `"resourceVersion":"7"}}` + "\n"
	}
	for given, want := range map[string]string{
		list(`"remainingItemCount":3,`, autoscaler("a", ours), autoscaler("b", ""), autoscaler("c", declined), autoscaler("d", theirs)): list("", autoscaler("a", ours), autoscaler("d", theirs)),
		list("", autoscaler("b", "")): list(""),
	} {
		response := &http.Response{Body: io.NopCloser(strings.NewReader(given))}
		wantError(t, filterList(response), "")
		got, _ := io.ReadAll(response.Body)
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAWatchSeesTheLabelAsBeingThere(t *testing.T) {
	var given, want strings.Builder
	for _, step := range []struct{ event, object, shownAs string }{
		{"MODIFIED", autoscaler("known", ours), "MODIFIED"},
		{"ADDED", autoscaler("a", ""), ""},
		{"MODIFIED", autoscaler("a", declined), ""},
		{"MODIFIED", autoscaler("a", ours), "ADDED"},
		{"MODIFIED", autoscaler("a", theirs), "MODIFIED"},
		{"BOOKMARK", autoscaler("", ""), "BOOKMARK"},
		{"MODIFIED", autoscaler("a", ""), "DELETED"},
		{"DELETED", autoscaler("a", ""), ""},
		{"ADDED", autoscaler("b", theirs), "ADDED"},
		{"DELETED", autoscaler("b", theirs), "DELETED"},
		{"DELETED", autoscaler("known", ""), "DELETED"},
		{"ERROR", `{"kind":"Status","code":410}`, "ERROR"},
	} {
		const format = `{"type":%q,"object":%s}` + "\n"
		if fmt.Fprintf(&given, format, step.event, step.object); step.shownAs != "" {
			fmt.Fprintf(&want, format, step.shownAs, step.object)
		}
	}
	given.WriteString(`{"type":"ADD`)
	got, err := io.ReadAll(iotest.OneByteReader(&eventFilter{events: json.NewDecoder(strings.NewReader(given.String())), shown: sets.New[types.UID]("known")}))
	if diff := cmp.Diff(want.String(), string(got)); diff != "" || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a stream that breaks ends with %v\n%s", err, diff)
	}
}
