package sandbox

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/atoll-fleet/atoll/internal/sandbox/process"
)

const (
	// startTimeout allows for a small machine that starts many clusters at once.
	startTimeout  = 5 * time.Minute
	checkTimeout  = 10 * time.Second
	checkInterval = 100 * time.Millisecond
	logTailLines  = 10
)

// A check returns nil once something is ready, and until then the reason why not.
type check func(context.Context) error

// await polls ready until it passes, and gives up at once if p, on which it depends, ends.
func await(ctx context.Context, what string, p process.Process, ready check) error {
	deadline := time.Now().Add(startTimeout)
	for {
		attempt, cancel := context.WithTimeout(ctx, checkTimeout)
		err := ready(attempt)
		cancel()
		switch {
		case err == nil:
			return nil
		case !p.Running():
			return fmt.Errorf("wait for %s: the process exited; %s", what, logTail(p))
		case time.Now().After(deadline):
			return fmt.Errorf("wait for %s: not ready after %s: %w; %s", what, startTimeout, err, logTail(p))
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w (last seen: %w)", what, context.Cause(ctx), err)
		case <-time.After(checkInterval):
		}
	}
}

func answers(client *http.Client, url string) check {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		request.Close = true // The server may be killed before the next check.
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		_ = response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answers %s", url, response.Status)
		}
		return nil
	}
}

func logTail(p process.Process) string {
	log, err := os.ReadFile(p.LogFile())
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return p.LogFile() + " ends:\n  " + strings.Join(lines[max(0, len(lines)-logTailLines):], "\n  ")
}
