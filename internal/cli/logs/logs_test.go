package logs

import (
	"errors"
	"io"
	"log"
	"strings"
	"testing"
	"testing/iotest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func TestAResumedLogNeitherRepeatsNorLosesALine(t *testing.T) {
	const whole = "2026-01-01T12:00:00.1Z one\n2026-01-01T12:00:00.2Z two\n2026-01-01T12:00:00.2Z two\n2026-01-01T12:00:00.3Z three\n"
	const want = "a/web one\na/web two\na/web two\na/web three\n"
	broken := errors.New("broken")
	for cut := range len(whole) + 1 {
		var shown strings.Builder
		s := &stream{label: "a/web", lines: log.New(&shown, "", 0)}
		if err := s.show(io.MultiReader(strings.NewReader(whole[:cut]), iotest.ErrReader(broken))); !errors.Is(err, broken) {
			t.Fatalf("cut at %d: got the error %v", cut, err)
		}
		if err := s.show(strings.NewReader(whole)); err != nil || shown.String() != want {
			t.Errorf("cut at %d: got %q, %v", cut, &shown, err)
		}
	}
}

func TestABreakBeforeTheFirstLineLosesNoHistory(t *testing.T) {
	for tail, skipped := range map[int64]bool{0: true, 10: false} {
		s := &stream{start: corev1.PodLogOptions{TailLines: &tail}}
		if s.skipHistory(metav1.Now(), errors.New("broken")); (s.start.SinceTime != nil) != skipped {
			t.Errorf("with a tail of %d, the next try begins at %+v", tail, s.start)
		}
	}
}

func TestALongLineIsShownWholeInPieces(t *testing.T) {
	var shown strings.Builder
	s := &stream{label: "a/web", lines: log.New(&shown, "", 0)}
	err := s.show(strings.NewReader("2026-01-01T12:00:00Z " + strings.Repeat("x", 2*maxLine) + "\n"))
	if letters, pieces := strings.Count(shown.String(), "x"), strings.Count(shown.String(), "a/web "); err != nil || letters != 2*maxLine || pieces != 3 {
		t.Errorf("got %d letters in %d pieces, %v", letters, pieces, err)
	}
}

func TestTheContainerAndItsState(t *testing.T) {
	const spec = "spec: {initContainers: [{name: setup}], containers: [{name: proxy}, {name: app}]}\n"
	const prefers = "metadata: {annotations: {kubectl.kubernetes.io/default-container: "
	for _, c := range []struct {
		flag, pod string
		want      container
	}{
		{"", "", container{name: "proxy", waiting: "Pending"}},
		{"", prefers + "app}}", container{name: "app", waiting: "Pending"}},
		{"", prefers + "gone}}", container{name: "proxy", waiting: "Pending"}},
		{"app", "status: {containerStatuses: [{name: app, state: {waiting: {reason: ErrImagePull}}}]}", container{name: "app", waiting: "ErrImagePull"}},
		{"app", "status: {containerStatuses: [{name: app, restartCount: 2, state: {running: {}}}]}", container{name: "app", run: 2}},
		{"app", "status: {containerStatuses: [{name: app, state: {waiting: {}}, lastState: {terminated: {}}}]}", container{name: "app", ended: true}},
		{"setup", "status: {initContainerStatuses: [{name: setup, state: {terminated: {}}}]}", container{name: "setup", ended: true}},
	} {
		var pod corev1.Pod
		if err := yaml.UnmarshalStrict([]byte(spec+c.pod), &pod); err != nil {
			t.Fatal(err)
		}
		if got, err := (&Reader{Container: c.flag}).container(&pod); got != c.want || err != nil {
			t.Errorf("%s: got %+v, %v; want %+v", c.pod, got, err, c.want)
		}
	}
}
