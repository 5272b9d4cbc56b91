// Soak has users create, edit, scale and delete work on a sandbox while its parts
// fail, and then checks the design's rules on what the members recorded. It exits
// with 1 if one was broken. docs/soak.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

func main() {
	s := soak{progress: log.New(os.Stderr, "", log.Ltime)}
	flag.StringVar(&s.atoll, "atoll", "bin/atoll", "the atoll binary to test")
	flag.Uint64Var(&s.seed, "seed", 0, "what the faults and the users' acts are drawn from; 0 for a new one")
	flag.IntVar(&s.faults, "faults", 100, "how many faults to cause")
	flag.DurationVar(&s.rest, "rest", 35*time.Second, "how long nothing may be written at the end")
	flag.BoolVar(&s.sabotage, "sabotage", false, "break rules on purpose, to see the check fail")
	flag.Parse()
	if flag.NArg() > 0 || s.faults < 1 || s.rest <= 0 {
		fmt.Fprintln(os.Stderr, "soak: there are no arguments, and -faults and -rest must be positive")
		os.Exit(2)
	}
	if s.seed == 0 {
		s.seed = 1 + rand.Uint64N(1e9)
	}
	ctrllog.SetLogger(logr.Discard())
	if err := s.main(); err != nil {
		fmt.Fprintf(os.Stderr, "soak: %v\nTo draw the same again: make soak SOAK='-seed %d -faults %d'\n", err, s.seed, s.faults)
		os.Exit(1)
	}
}

func (s soak) main() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	dir, err := os.MkdirTemp("", "atoll-soak-")
	if err != nil {
		return err
	}
	outcome, err := s.run(ctx, dir)
	fmt.Print(outcome)
	if err = errors.Join(err, outcome.err()); err != nil {
		return fmt.Errorf("%w\nThe logs and the history are in %s", err, dir)
	}
	return os.RemoveAll(dir)
}
