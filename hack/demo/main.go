// Demo shows placement, failover, failback and clean-up on a sandbox. It runs
// the commands that it prints, and fails if their output is not what it has
// announced. Run it from the repository's root, with `make demo`. With the
// argument "rebalance" it shows the rebalancer instead.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

const exitInterrupted = 130

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	scenes := script()
	if slices.Equal(os.Args[1:], []string{"rebalance"}) {
		scenes = rebalancing()
	}
	err := run(ctx, os.Stdout, scenes)
	interrupted := ctx.Err() != nil
	stop()
	switch {
	case err == nil:
	case interrupted:
		fmt.Fprintln(os.Stderr, "\nThe demo was interrupted:", err)
		os.Exit(exitInterrupted)
	default:
		fmt.Fprintln(os.Stderr, "\nThe demo FAILED:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, scenes []scene) (err error) {
	if _, err := os.Stat("bin/atoll"); err != nil {
		return fmt.Errorf("run `make demo` in the repository's root: %w", err)
	}
	dir, err := os.MkdirTemp("", "atoll-demo-")
	if err != nil {
		return err
	}
	cleanUp, err := startJanitor(ctx, dir)
	if err != nil {
		return errors.Join(err, os.Remove(dir))
	}
	defer func() { err = errors.Join(err, cleanUp()) }()

	t := &terminal{out: out, dir: dir}
	for _, s := range scenes {
		if err := t.play(ctx, s); err != nil {
			return err
		}
	}
	return nil
}
