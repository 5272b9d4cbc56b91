// Backtest sizes a request on the first seven days of each usage series by the rebalancer's
// rules, and scores it on the rest. docs/prometheus.md describes the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/atoll-fleet/atoll/internal/rebalance"
)

func main() {
	log.SetFlags(0)
	baseline := flag.Float64("baseline", 1, "the request before sizing, as a multiple of the seven days' peak")
	if flag.Parse(); flag.NArg() == 0 {
		log.Fatal("Usage: backtest [-baseline N] PATH..., where each PATH is a CSV file with the columns ts and value, or a folder of them")
	}
	if err := run(os.Stdout, flag.Args(), *baseline); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, paths []string, baseline float64) error {
	if !(baseline > 0) || math.IsInf(baseline, 0) {
		return fmt.Errorf("-baseline must be a positive number, not %v", baseline)
	}
	files, err := findFiles(paths)
	if err != nil {
		return err
	}
	var report strings.Builder
	fmt.Fprintf(&report, "Sized on seven days. The baseline request is %g times their peak.\n\n", baseline)
	report.WriteString("SERIES\tRULE\tBASELINE\tREQUEST\tFREED\tLATER SAMPLES\tABOVE REQUEST\n")
	var totals [len(rebalance.Resources)]struct {
		freed        float64
		later, above int
	}
	for _, file := range files {
		known, later, err := readSeries(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		before := baseline * known.peak()
		for _, r := range rebalance.Resources {
			request := known.sized(r)
			freed, above := 1-request/before, later.above(request)
			fmt.Fprintf(&report, "%s\t%s\t%.6g\t%.6g\t%s\n", file, r.Name(), before, request, score(freed, len(later), above))
			totals[r].freed += freed / float64(len(files))
			totals[r].later += len(later)
			totals[r].above += above
		}
	}
	for _, r := range rebalance.Resources {
		fmt.Fprintf(&report, "all\t%s\t-\t-\t%s\n", r.Name(), score(totals[r].freed, totals[r].later, totals[r].above))
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, err = io.WriteString(table, report.String())
	return errors.Join(err, table.Flush())
}

func score(freed float64, later, above int) string {
	return fmt.Sprintf("%.1f%%\t%d\t%d (%.2f%%)", 100*freed, later, above, 100*float64(above)/float64(later))
}
