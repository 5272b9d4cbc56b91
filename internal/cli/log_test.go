package cli

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestOnlyALeaseThatIsGivenUpGoesUnreported(t *testing.T) {
	var out strings.Builder
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	log, err := newLogger(ctx, &out, "text", 0)
	if err != nil {
		t.Fatal(err)
	}
	lost := errors.New("leader election lost")

	log.Error(lost, "while running")
	stop()
	log.Error(lost, "while stopping")
	log.Error(errors.New("the disk is full"), "while stopping")
	if said := out.String(); strings.Count(said, "\n") != 2 || !strings.Contains(said, "while running") || !strings.Contains(said, "the disk is full") {
		t.Errorf("it logged:\n%s", said)
	}
}
