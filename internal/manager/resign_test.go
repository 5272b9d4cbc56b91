package manager

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
)

func TestOnlyALeaseThatIsGivenUpGoesUnreported(t *testing.T) {
	var said []string
	ctx, stop := context.WithCancel(t.Context())
	log := resigning(ctx, funcr.New(func(_, line string) { said = append(said, line) }, funcr.Options{}))
	lost := errors.New("leader election lost")

	log.Error(lost, "while running")
	stop()
	log.Error(lost, "while stopping")
	log.Error(errors.New("the disk is full"), "while stopping")
	if len(said) != 2 || !strings.Contains(said[0], "while running") || !strings.Contains(said[1], "the disk is full") {
		t.Errorf("it logged %q", said)
	}
}
