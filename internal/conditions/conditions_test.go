package conditions

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyAChangeOfStatusIsATransition(t *testing.T) {
	previous := Succeed(nil, Reconciling("Progressing", ""), 1, metav1.Unix(10, 0))
	next := Succeed(previous, Stalled("Conflict", ""), 2, metav1.Unix(20, 5))
	if len(next) != 2 {
		t.Fatalf("got %+v, want Ready and Stalled", next)
	}
	for i, want := range []metav1.Time{metav1.Unix(10, 0), metav1.Unix(20, 0)} {
		if c := next[i]; !c.LastTransitionTime.Equal(&want) || c.ObservedGeneration != 2 || c.Reason != "Conflict" {
			t.Errorf("got %+v, want a transition at %s", c, want)
		}
	}
}

func TestClipCutsBetweenCharacters(t *testing.T) {
	got := Clip("spec: " + strings.Repeat("é", maxMessage) + " is immutable")
	if len([]rune(got)) != maxMessage || !strings.HasPrefix(got, "spec: é") || !strings.HasSuffix(got, "é is immutable") || Clip(got) != got {
		t.Errorf("got %d bytes", len(got))
	}
}
