package manager

import (
	"context"

	"github.com/go-logr/logr"
)

// resigning returns a log for controller-runtime's manager, which at times
// reports the lease that it gives up at the end of ctx as one that it has lost.
func resigning(ctx context.Context, log logr.Logger) logr.Logger {
	if log.IsZero() {
		return log
	}
	return log.WithSink(resigningSink{log.GetSink(), ctx.Err})
}

type resigningSink struct {
	logr.LogSink
	ended func() error
}

func (s resigningSink) Error(err error, message string, keysAndValues ...any) {
	if s.ended() == nil || err == nil || err.Error() != "leader election lost" {
		s.LogSink.Error(err, message, keysAndValues...)
	}
}
