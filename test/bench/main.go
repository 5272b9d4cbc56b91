// Bench measures Atoll on a sandbox, beside the floor: the same client doing the
// same work straight in the members. It exits with 1 if a figure misses its
// budget. docs/performance.md describes the method.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// settings are the sizes of a run.
type settings struct {
	Nodes       int           `json:"nodes"`
	Samples     int           `json:"samples"`
	Burst       int           `json:"burst"`
	Live        int           `json:"live"`
	Pods        int           `json:"pods"`
	Concurrency int           `json:"concurrency"`
	Crowd       int           `json:"crowd"`
	Rounds      int           `json:"rounds"`
	Rest        time.Duration `json:"restNanoseconds"`
}

// A bench measures one source. Each has sandboxes of its own, so that none
// inherits the objects, the caches or the peak memory of another.
type bench struct {
	settings
	atoll string
	// peer is the folder of Karmada, and profiles the one for profiles. Either may be empty.
	peer, profiles string
	// pprof is where the manager serves those.
	pprof    string
	sources  []source
	source   source
	progress *log.Logger
}

func main() {
	b := bench{progress: log.New(os.Stderr, "", log.Ltime)}
	flag.StringVar(&b.atoll, "atoll", "bin/atoll", "the atoll binary to measure")
	flag.IntVar(&b.Nodes, "nodes", 20, "nodes in each member")
	flag.IntVar(&b.Samples, "samples", 200, "workloads, or requests, whose latency is measured one at a time")
	flag.IntVar(&b.Burst, "burst", 1000, "workloads in the burst")
	flag.IntVar(&b.Live, "live", 100, "workloads that become ready, and fail over, on live members")
	flag.IntVar(&b.Pods, "pods", 10000, "pods over all members, to be listed through the HPA front")
	flag.IntVar(&b.Concurrency, "concurrency", 16, "workloads that the client submits at once")
	flag.IntVar(&b.Crowd, "crowd", 100, "simulated members, each of 100 nodes and 2,000 pods")
	flag.IntVar(&b.Rounds, "rounds", 3, "turns that Atoll, the peer and the floor each take")
	flag.StringVar(&b.peer, "peer", "", "a folder with Karmada's programs and manifests, to measure it beside Atoll")
	flag.StringVar(&b.profiles, "profiles", "", "a folder for profiles of the manager, the hub and a member in each burst, which they slow")
	flag.DurationVar(&b.Rest, "rest", 35*time.Second, "how long to count writes at rest")
	list := flag.String("sources", "GlobalWorkload,Deployment", "what to ask the hub for; a Deployment is placed by a policy")
	only := flag.String("suites", "", "what to measure, of "+suiteNames()+" (default "+usualSuites+", or with -peer only that)")
	asJSON := flag.Bool("json", false, "print JSON in place of a table")
	flag.Parse()
	usual := usualSuites
	if b.peer != "" {
		usual = "peer"
	}
	chosen, unknown := parseSuites(cmp.Or(*only, usual))
	if b.peer == "" && slices.ContainsFunc(chosen, func(s suite) bool { return s.name == "peer" }) {
		unknown = errors.New("the suite peer needs -peer")
	}
	var err error
	b.sources, err = parseSources(*list)
	if err = errors.Join(err, unknown, b.validate(flag.Args())); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	ctrllog.SetLogger(logr.Discard())
	if err := b.run(chosen, *asJSON); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// nodesFor keeps a member within 80% of its pods. Past that, its share would depend on the others'.
func nodesFor(pods int) int {
	const podsPerNode = 110 * 80 / 100
	return (pods + podsPerNode - 1) / podsPerNode
}

func (s settings) validate(args []string) error {
	switch pods := warmUps + max(s.Samples+s.Burst, 3*s.Live); {
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q", args[0])
	case min(s.Nodes, s.Samples, s.Burst, s.Live, s.Pods, s.Concurrency, s.Crowd, s.Rounds) < 1 || s.Rest <= 0:
		return errors.New("-nodes, -samples, -burst, -live, -pods, -concurrency, -crowd, -rounds and -rest must be positive")
	case nodesFor(pods) > s.Nodes:
		return fmt.Errorf("these sizes need -nodes %d or more", nodesFor(pods))
	case runtime.GOOS != "linux":
		return errors.New("the manager's peak memory is read from /proc, which needs Linux")
	}
	return nil
}

func (b bench) run(chosen []suite, asJSON bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ports, err := freePorts(ctx, 1)
	if err != nil {
		return err
	}
	b.pprof = "127.0.0.1:" + ports[0]
	r := report{Settings: b.settings, CPUs: runtime.NumCPU()}
	for _, s := range chosen {
		if err := s.run(b, ctx, &r); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	write := r.writeTable
	if asJSON {
		write = r.writeJSON
	}
	return errors.Join(write(os.Stdout), r.misses())
}

func (b bench) runDelivery(ctx context.Context, r *report) error {
	for _, b.source = range b.sources {
		figures, err := b.measure(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", b.source.name(), err)
		}
		r.add(b.source.name(), figures)
	}
	return nil
}

func (b bench) measure(ctx context.Context) ([]figure, error) {
	b.progress.Printf("Measuring the source %s", b.source.name())
	bare, err := b.measureBare(ctx)
	if err != nil {
		return nil, fmt.Errorf("on bare members: %w", err)
	}
	live, err := b.measureLive(ctx)
	if err != nil {
		return nil, fmt.Errorf("on live members: %w", err)
	}
	return append(bare, live...), nil
}
