package logs

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log"
	"math"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/atoll-fleet/atoll/internal/cli/pods"
	"github.com/atoll-fleet/atoll/internal/client/terminal"
)

// maxLine bounds the memory that one pod can take. A longer line is shown in pieces.
const maxLine = 256 << 10

// A stream is one pod's log. It knows where it stopped, so that after a break it
// neither repeats a line nor loses one.
type stream struct {
	client     corev1client.PodInterface
	pod, label string
	lines      *log.Logger
	timestamps bool
	// start says where to begin, while no line has been shown.
	start corev1.PodLogOptions
	// last is the time of the last line shown, and atLast counts those of that time.
	last   time.Time
	atLast int
}

// newStream applies --tail only to a pod that is older than the command.
func (r *Reader) newStream(set *pods.Set, pod *corev1.Pod, old bool) *stream {
	s := &stream{client: set.Client, pod: pod.Name, label: terminal.Safe(set.Member.Name + "/" + pod.Name), lines: r.Lines, timestamps: r.Timestamps}
	if old && r.Tail >= 0 {
		s.start.TailLines = new(r.Tail)
	}
	if r.Since > 0 {
		s.start.SinceSeconds = new(int64(math.Ceil(r.Since.Seconds())))
	}
	return s
}

// copy shows the lines that have not been shown, until the log ends or breaks.
func (s *stream) copy(ctx context.Context, container string, follow bool) error {
	options := s.start
	if !s.last.IsZero() {
		options = corev1.PodLogOptions{SinceTime: new(metav1.NewTime(s.last))}
	}
	options.Container, options.Follow, options.Timestamps = container, follow, true
	opened := metav1.Now()
	body, err := s.client.GetLogs(s.pod, &options).Stream(ctx)
	if err != nil {
		return err
	}
	err = errors.Join(s.show(body), body.Close())
	s.skipHistory(opened, err)
	return err
}

// skipHistory has the next try begin where this one did, if there is known to be
// nothing earlier to show. A second tail would leave out what comes in between.
func (s *stream) skipHistory(opened metav1.Time, broke error) {
	if broke == nil || s.start.TailLines != nil && *s.start.TailLines == 0 {
		s.start = corev1.PodLogOptions{SinceTime: &opened}
	}
}

func (s *stream) show(body io.Reader) error {
	reader := bufio.NewReaderSize(body, maxLine)
	// A server takes whole seconds, so it begins again with lines that were shown.
	replaying, resume, shown := !s.last.IsZero(), s.last, s.atLast
	for begins := true; ; {
		piece, err := reader.ReadSlice('\n')
		cut := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !cut && !errors.Is(err, io.EOF) {
			return err // The start of a line is dropped, since the next try brings all of it.
		}
		text := string(piece)
		if stamp, rest, _ := strings.Cut(text, " "); begins {
			if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
				if !s.timestamps {
					text = rest
				}
				if at.Equal(resume) {
					shown--
				}
				if replaying = replaying && !at.After(resume) && shown >= 0; !replaying {
					s.advance(at)
				}
			}
		}
		if len(piece) > 0 && !replaying {
			if err := s.lines.Output(0, s.label+" "+strings.TrimRight(text, "\r\n")); err != nil {
				return err
			}
		}
		if begins = !cut; errors.Is(err, io.EOF) {
			return nil
		}
	}
}

func (s *stream) advance(at time.Time) {
	switch {
	case at.After(s.last):
		s.last, s.atLast = at, 1
	case at.Equal(s.last):
		s.atLast++
	}
}
