// Package history_test reads usage from one real Prometheus. Each test writes a past of its
// own into it, under its own label "cluster", so that none waits for time to pass.
package history_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/atoll-fleet/atoll/internal/sandbox/process"
	"github.com/atoll-fleet/atoll/internal/sandbox/programs"
)

var prometheusURL string

func TestMain(m *testing.M) {
	if err := withPrometheus(context.Background(), func() { m.Run() }); err != nil {
		log.Fatal(err)
	}
}

func withPrometheus(ctx context.Context, run func()) (err error) {
	path, err := programs.LocatePrometheus(ctx, "", os.Stderr)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "atoll-history-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	lifeline := process.Lifeline(filepath.Join(dir, "owner.fifo"))
	letGo, err := lifeline.Hold()
	if err != nil {
		return err
	}
	server := process.Process(filepath.Join(dir, programs.Prometheus))
	defer func() { err = errors.Join(err, server.Kill(ctx), letGo()) }()
	err = server.Start(process.Command{Path: path, Dir: dir, Lifeline: lifeline, Args: []string{
		"--config.file=" + os.DevNull,
		"--web.listen-address=127.0.0.1:0",
		"--web.enable-remote-write-receiver",
		"--storage.tsdb.min-block-duration=30d", // It takes samples up to half a block old.
		"--storage.tsdb.max-block-duration=30d",
		"--query.max-samples=30000", // Low enough for a test to reach.
	}})
	if err != nil {
		return err
	}
	if prometheusURL, err = awaitReady(ctx, server); err == nil {
		run()
	}
	return err
}

func awaitReady(ctx context.Context, server process.Process) (url string, err error) {
	listening := regexp.MustCompile(`Listening on.* address=(127\.0\.0\.1:\d+)`)
	err = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		output, err := os.ReadFile(server.LogFile())
		if !server.Running() {
			return false, fmt.Errorf("the server exited:\n%s", output)
		}
		address := listening.FindSubmatch(output)
		if address == nil {
			return false, err
		}
		url = "http://" + string(address[1])
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/-/ready", nil)
		if err != nil {
			return false, err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false, err
		}
		return response.StatusCode == http.StatusOK, response.Body.Close()
	})
	return url, err
}
