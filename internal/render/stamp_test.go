package render

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func exampleStamp() Stamp {
	created := metav1.Date(2030, 1, 1, 2, 0, 0, 0, time.FixedZone("", 3600))
	s := StampFor("hub-1", &metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "uid-1", CreationTimestamp: created, Generation: 7})
	s.Digest = "abc"
	return s
}

// Members store the stamp. If it changes, an upgrade no longer knows its own copies.
func TestTheStampIsPinned(t *testing.T) {
	object := &metav1.ObjectMeta{Labels: map[string]string{"app": "web", "atoll.io/hub": "stale"}}
	exampleStamp().Put(object)
	want := &metav1.ObjectMeta{
		Labels: map[string]string{"app": "web", "atoll.io/hub": "hub-1"},
		Annotations: map[string]string{
			"atoll.io/binding":         "shop/web",
			"atoll.io/binding-uid":     "uid-1",
			"atoll.io/binding-created": "2030-01-01T01:00:00Z",
			"atoll.io/generation":      "7",
			"atoll.io/digest":          "abc",
		},
	}
	if diff := cmp.Diff(want, object); diff != "" {
		t.Errorf("written (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(exampleStamp(), StampOn(want)); diff != "" {
		t.Errorf("read (-want +got):\n%s", diff)
	}
	if got := exampleStamp().ID(); got != "uid-1/7" {
		t.Errorf("the ID is %s", got)
	}
}

func TestComparingStamps(t *testing.T) {
	for name, e := range map[string]struct {
		edit         func(*Stamp)
		owned, newer bool
	}{
		"the same":               {func(*Stamp) {}, true, false},
		"an earlier generation":  {func(s *Stamp) { s.Generation-- }, true, false},
		"a later generation":     {func(s *Stamp) { s.Generation++ }, true, true},
		"an earlier binding":     {func(s *Stamp) { s.UID, s.Generation, s.Created = "uid-0", 99, s.Created.Add(-time.Second) }, true, false},
		"a later binding":        {func(s *Stamp) { s.UID, s.Generation, s.Created = "uid-2", 1, s.Created.Add(time.Second) }, true, true},
		"a later one, cut short": {func(s *Stamp) { s.UID, s.Generation, s.Created = "uid-2", 0, s.Created.Add(time.Second) }, true, false},
		"one that is claimed":    {func(s *Stamp) { s.Generation, s.RecoveredFrom = 0, "hub-0" }, true, true},
		"another hub":            {func(s *Stamp) { s.Hub = "hub-2" }, false, false},
		"another binding":        {func(s *Stamp) { s.Binding.Name = "db" }, false, false},
		"no label":               {func(s *Stamp) { s.Hub = "" }, true, false},
		"no label, another UID":  {func(s *Stamp) { s.Hub, s.UID = "", "uid-0" }, false, false},
		"no stamp":               {func(s *Stamp) { *s = StampOn(&metav1.ObjectMeta{}) }, false, false},
	} {
		ours, found := exampleStamp(), exampleStamp()
		e.edit(&found)
		if owned, newer := ours.Owns(found), ours.Before(found); owned != e.owned || newer != e.newer {
			t.Errorf("%s: owned %t, newer %t", name, owned, newer)
		}
	}
}
