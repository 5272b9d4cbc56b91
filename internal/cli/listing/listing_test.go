package listing

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/atoll-fleet/atoll/internal/client/proxied"
)

func TestParseTargets(t *testing.T) {
	for line, want := range map[string][]Target{
		"pods":           {{"pods", ""}},
		"pods,svc":       {{"pods", ""}, {"svc", ""}},
		"pods,svc a":     {{"pods", "a"}, {"svc", "a"}},
		"pods a b":       {{"pods", "a"}, {"pods", "b"}},
		"pod/a deploy/b": {{"pod", "a"}, {"deploy", "b"}},
		"":               nil,
		"pods,":          nil,
		"pod/":           nil,
		"pod/a b":        nil,
		"pods deploy/b":  nil,
		"pod,svc/a":      nil,
		"pods ..":        nil,
	} {
		got, err := ParseTargets(strings.Fields(line))
		if !cmp.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %v, %v; want %v", line, got, err, want)
		}
	}
}

// answer returns a member's answer of one page, of a kind that was asked for by its own name.
func answer(t *testing.T, cluster, kind, page string) proxied.Answer[Part] {
	t.Helper()
	items, _, err := decodePage([]byte(page), time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC))
	if err != nil {
		t.Fatal(err)
	}
	for i := range items {
		items[i].kind = schema.GroupKind{Kind: kind}
	}
	return proxied.Answer[Part]{Cluster: cluster, Value: Part{items: items, served: map[string]bool{kind: true}}}
}

func table(columns, cells string) string {
	return fmt.Sprintf(`{"apiVersion": "meta.k8s.io/v1", "kind": "Table", "columnDefinitions": [{"name": "Name", "format": "name"}, %s],
		"rows": [{"cells": ["web", %s], "object": {"metadata": {"namespace": "shop", "name": "web"}}}]}`, columns, cells)
}

const plainList = `{"apiVersion": "v1", "kind": "GadgetList", "items": [{"metadata": {"name": "one", "creationTimestamp": "2026-01-01T11:00:00Z"}}]}`

func TestTables(t *testing.T) {
	older := answer(t, "a", "Pod", table(`{"name": "Age"}, {"name": "Node", "priority": 1}`, `"1d", null`))
	newer := answer(t, "b", "Pod", table(`{"name": "Size"}, {"name": "Age"}`, `12000000, "2d\nb  forged"`))
	for name, c := range map[string]struct {
		listing Listing
		wide    bool
		want    string
	}{
		"members whose columns differ": {Listing{Query{Namespace: "shop"}, []proxied.Answer[Part]{older, newer}}, false, `
CLUSTER   NAME   SIZE       AGE
a         web    -          1d
b         web    12000000   2d\nb  forged
`},
		"wide, of all namespaces": {Listing{Query{}, []proxied.Answer[Part]{older}}, true, `
CLUSTER   NAMESPACE   NAME   AGE   NODE
a         shop        web    1d    <none>
`},
		"two kinds, of which one has no table": {Listing{Query{}, []proxied.Answer[Part]{older, answer(t, "b", "Gadget", plainList)}}, false, `
CLUSTER   NAMESPACE   NAME      AGE
a         shop        pod/web   1d

CLUSTER   NAME         AGE
b         gadget/one   60m
`},
	} {
		if diff := cmp.Diff(c.want[1:], c.listing.Tables(c.wide)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestNothingIsCalledAbsentWhileAMemberIsSilent(t *testing.T) {
	empty := answer(t, "a", "Pod", `{"apiVersion": "v1", "kind": "PodList", "items": []}`)
	lacking, silent := proxied.Answer[Part]{Cluster: "b"}, proxied.Answer[Part]{Cluster: "c", Err: errors.New("refused")}
	for _, c := range []struct {
		name    string
		answers []proxied.Answer[Part]
		want    string
	}{
		{"", []proxied.Answer[Part]{empty}, "[Nothing found in a] <nil>"},
		{"", []proxied.Answer[Part]{empty, silent}, "[] <nil>"},
		{"web", []proxied.Answer[Part]{empty}, "[] Pod/web is not in a"},
		{"web", []proxied.Answer[Part]{empty, silent}, "[] <nil>"},
		{"", []proxied.Answer[Part]{lacking}, `[] there is no kind "Pod" in b`},
		{"", []proxied.Answer[Part]{lacking, silent}, `[There is no kind "Pod" in b] <nil>`},
	} {
		remarks, err := Listing{Query{Targets: []Target{{"Pod", c.name}}}, c.answers}.Absences()
		if got := fmt.Sprint(remarks, err); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
