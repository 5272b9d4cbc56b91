package hub

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
)

// Each step is "verb UID@version" on one key. Changes are what listeners hear
// the key become, and the last of them is what the store then holds.
func TestStoreReadsItsOwnWrites(t *testing.T) {
	for name, e := range map[string]struct{ steps, changes string }{
		"a write shows at once, and its event is no news": {"wrote x@5, saw x@5", "x@5"},
		"nor is a write that its event overtook":          {"saw x@5, wrote x@5", "x@5"},
		"a late event does not undo a write":              {"saw x@8, wrote x@10, saw x@9", "x@8 x@10"},
		"a late answer does not undo an event":            {"saw x@7, wrote x@6", "x@7"},
		"answers come out of order":                       {"wrote x@7, wrote x@6", "x@7"},
		"a later event replaces a write":                  {"wrote x@5, saw x@6", "x@5 x@6"},
		"a late answer does not revive the deleted":       {"saw x@5, deleted x@7, wrote x@6", "x@5 none"},
		"a predecessor's end spares its successor":        {"saw x@5, wrote y@9, saw x@6, deleted x@7, gone x@5", "x@5 y@9"},
		"a deletion that a relist found":                  {"saw x@5, wrote x@6, missed x@5", "x@5 x@6 none"},
		"a deletion that a write found":                   {"saw x@5, gone x@5, deleted x@6", "x@5 none"},
		"a restored hub goes back":                        {"wrote x@9, saw x@9, saw x@3", "x@9 x@3"},
	} {
		t.Run(name, func(t *testing.T) {
			s := NewStore[*corev1.ConfigMap]()
			var changes []string
			s.OnChange(func(_, after *corev1.ConfigMap) { changes = append(changes, identify(after)) })
			verbs := map[string]func(*corev1.ConfigMap){
				"wrote":   s.Wrote,
				"gone":    s.Gone,
				"saw":     func(o *corev1.ConfigMap) { s.observe(o, false) },
				"deleted": func(o *corev1.ConfigMap) { s.observe(o, true) },
				"missed":  func(o *corev1.ConfigMap) { s.observe(toolscache.DeletedFinalStateUnknown{Obj: o}, true) },
			}
			for step := range strings.SplitSeq(e.steps, ", ") {
				verb, id, _ := strings.Cut(step, " ")
				uid, version, _ := strings.Cut(id, "@")
				verbs[verb](&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "web", UID: types.UID(uid), ResourceVersion: version}})
			}
			want := strings.Fields(e.changes)
			if !slices.Equal(changes, want) {
				t.Errorf("listeners heard %v, want %v", changes, want)
			}
			if got := identify(s.Get(types.NamespacedName{Name: "web"})); got != want[len(want)-1] {
				t.Errorf("the store holds %s", got)
			}
		})
	}
}

func identify(o *corev1.ConfigMap) string {
	if o == nil {
		return "none"
	}
	return string(o.UID) + "@" + o.ResourceVersion
}
