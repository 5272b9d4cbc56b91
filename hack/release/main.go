// Command release makes all that is published of a version: an archive for each
// platform, the packaged chart, the image, and their checksums. The same commit
// and release of Go give the same bytes. Run it at the root of a clone.
//
// Usage:
//
//	release -version VERSION [-platforms OS/ARCH,...] [-out DIR]
//	release manifests
//
// The second form only writes manifests/ from the chart.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatalf("release: %v", err)
	}
}

func run() error {
	version := flag.String("version", "", "the release's name, such as v1.2.3")
	targets := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64", "what to build for")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	if slices.Equal(flag.Args(), []string{"manifests"}) {
		return writeManifests(ctx, ".")
	} else if flag.NArg() > 0 {
		return fmt.Errorf("the only argument is \"manifests\", not %q", flag.Args())
	}
	platforms, err := parsePlatforms(*targets)
	if err != nil {
		return err
	}
	from, err := readSource(ctx, ".", *version)
	if err != nil {
		return err
	}
	return release{source: from, platforms: platforms, compile: from.compile, out: *out}.write(ctx)
}
