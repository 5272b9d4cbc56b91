package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
)

// newLogger returns the log of a server that runs until ctx ends.
func newLogger(ctx context.Context, out io.Writer, format string, verbosity int) (logr.Logger, error) {
	var handler slog.Handler
	switch options := (&slog.HandlerOptions{Level: slog.Level(-verbosity)}); format {
	case "json":
		handler = slog.NewJSONHandler(out, options)
	case "text":
		handler = slog.NewTextHandler(out, options)
	default:
		return logr.Logger{}, fmt.Errorf("--log-format must be json or text, not %q", format)
	}
	log := logr.FromSlogHandler(handler)
	return log.WithSink(resigning{log.GetSink(), ctx.Err}), nil
}

// resigning corrects controller-runtime, which at times reports a lease that it was asked to give up as lost.
type resigning struct {
	logr.LogSink
	ended func() error
}

func (r resigning) Error(err error, message string, keysAndValues ...any) {
	if r.ended() == nil || err == nil || err.Error() != "leader election lost" {
		r.LogSink.Error(err, message, keysAndValues...)
	}
}
