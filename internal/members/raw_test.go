package members

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
)

const (
	itemFields = `"spec":{"large":9007199254740993,"text":"<é>\n","metadata":{"managedFields":[]}},"Spec":[null],` +
		`"metadata":{"name":"web","namespace":"shop","resourceVersion":"7","labels":{"atoll.io/hub":"h"}`
	item = `{` + itemFields + `,"managedFields":[{"manager":"atoll","fieldsV1":{"f:spec":{}}},{"manager":"kubelet","subresource":"status"}]}}`
	gone = `{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure","reason":"Expired","code":410}`
)

// serving returns the client of a member that answers one request, which is given as its path and query.
func serving(t *testing.T, kind schema.GroupVersionKind, request string, code int, body string) rawClient {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.RequestURI(), "/behind/a/proxy"+request) {
			t.Errorf("it asks for %s, want %s", r.URL.RequestURI(), request)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	s, err := newSession(t.Context(), &rest.Config{Host: server.URL + "/behind/a/proxy"}, hooks{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.close)
	return rawClient{s.objects, kind, "things"}
}

func mirrorOf(client rawClient, seen *[]*Copy) *mirror[*metav1.List, *rawObject, *Copy] {
	add := func(c *Copy, _ string) { *seen = append(*seen, c) }
	return &mirror[*metav1.List, *rawObject, *Copy]{
		mirrorState: newMirrorState("things", func() {}), source: client, selector: metav1.ListOptions{LabelSelector: "a=b"},
		trim: newCopy, set: add, remove: add, replace: func(all []*Copy, _ string) { *seen = all },
	}
}

func copiesOf(c rawClient) *Copies {
	return &Copies{Objects: dynamic.New(c.client).Resource(c.kind.GroupVersion().WithResource(c.resource))}
}

var thing = schema.GroupVersionKind{Group: "example.com", Version: "v2", Kind: "Thing"}

func TestACopyIsTheSameHoweverItIsRead(t *testing.T) {
	for kind, prefix := range map[schema.GroupVersionKind]string{thing: "/apis/example.com/v2", {Version: "v1", Kind: "Thing"}: "/api/v1"} {
		ref := v1alpha1.ObjectReference{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: "shop", Name: "web"}
		want := &unstructured.Unstructured{}
		typed := `{"apiVersion":"` + ref.APIVersion + `","kind":"Thing",`
		if err := want.UnmarshalJSON([]byte(typed + itemFields + `}}`)); err != nil {
			t.Fatal(err)
		}

		var seen []*Copy
		list := serving(t, kind, prefix+"/things?labelSelector=a%3Db&limit=500", http.StatusOK, `{"kind":"ThingList","metadata":{"resourceVersion":"8"},"items":[`+item+`]}`)
		if version, err := mirrorOf(list, &seen).list(t.Context()); version != "8" || err != nil {
			t.Fatalf("the list ends at %q with %v", version, err)
		}
		events := `{"type":"MODIFIED","object":` + item + "}\n" + `{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"9"}}}{"type":"ERROR","object":` + gone + `}`
		watch := serving(t, kind, prefix+"/things?allowWatchBookmarks=true&labelSelector=a%3Db&resourceVersion=6&timeoutSeconds=300&watch=true", http.StatusOK, events)
		if version, err := mirrorOf(watch, &seen).watch(t.Context(), "6"); version != "9" || !apierrors.IsResourceExpired(err) {
			t.Fatalf("the watch ends at %q with %v", version, err)
		}
		fetched, err := copiesOf(serving(t, kind, prefix+"/namespaces/shop/things/web", http.StatusOK, typed+item[1:])).Fetch(t.Context(), ref)
		if err != nil || len(seen) != 2 {
			t.Fatalf("got %v, and %d copies before", err, len(seen))
		}

		for _, c := range append(seen, fetched) {
			got, err := c.Object()
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%v (-want +got):\n%s", err, diff)
			}
			if c.Ref != ref || c.Version != "7" || c.Stamp.Hub != "h" || len(c.Managers) != 1 || string(c.Managers[0].FieldsV1.GetRawBytes()) != `{"f:spec":{}}` {
				t.Errorf("got %+v", c)
			}
		}
	}
}

func TestWhatIsNoListDoesNotPassForAnEmptyOne(t *testing.T) {
	for _, body := range []string{``, `null`, `{}`, `<html>`, gone, item, `{"kind":"ThingList","items":[null]}`, `{"kind":"ThingList","items":[{"metadata":7}]}`} {
		if list, err := serving(t, thing, "", http.StatusOK, body).List(t.Context(), metav1.ListOptions{}); err == nil {
			t.Errorf("%q is read as %+v", body, list)
		}
	}
}

func TestAMembersRefusalKeepsItsReason(t *testing.T) {
	client := serving(t, thing, "", http.StatusGone, gone)
	_, listErr := client.List(t.Context(), metav1.ListOptions{})
	_, watchErr := client.Watch(t.Context(), metav1.ListOptions{})
	if !apierrors.IsResourceExpired(listErr) || !apierrors.IsResourceExpired(watchErr) {
		t.Errorf("got %v", errors.Join(listErr, watchErr))
	}
	absent := copiesOf(serving(t, thing, "/apis/example.com/v2/things/web", http.StatusNotFound, ""))
	if found, err := absent.Fetch(t.Context(), v1alpha1.ObjectReference{Name: "web"}); found != nil || err != nil {
		t.Errorf("what is absent is fetched as %+v, with %v", found, err)
	}
}
