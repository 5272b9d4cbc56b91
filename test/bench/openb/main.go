// Openb replays Alibaba's trace of a GPU cluster through the ledger and the planner, and
// beside that through cluster totals. It exits with 1 if Atoll places a pod that fits
// on no node, or holds back one that fits. docs/capacity.md describes the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/atoll-fleet/atoll/api/v1alpha1"
	"github.com/atoll-fleet/atoll/internal/placement"
)

const (
	nodeFile = "openb_node_list_all_node.csv"
	podFile  = "openb_pod_list_default.csv"
)

func main() {
	log.SetFlags(0)
	clusters := flag.Int("clusters", 10, "how many clusters the nodes are split into")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatalf("Usage: openb [-clusters N] FOLDER, where FOLDER holds %s and %s", nodeFile, podFile)
	}
	if err := run(os.Stdout, flag.Arg(0), *clusters); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, dir string, clusters int) (failure error) {
	nodes, nodesErr := readSizes(filepath.Join(dir, nodeFile), podSlots, "cpu_milli", "memory_mib", "gpu")
	pods, podsErr := readSizes(filepath.Join(dir, podFile), 1, "cpu_milli", "memory_mib", "num_gpu")
	if err := errors.Join(nodesErr, podsErr); err != nil {
		return err
	}
	if clusters < 1 || clusters > len(nodes) {
		return fmt.Errorf("%d nodes cannot be split into %d clusters", len(nodes), clusters)
	}

	var report strings.Builder
	fmt.Fprintf(&report, "%d pods on %d nodes in %d clusters\n\nSTRATEGY\tROOM COUNTED BY\tPLACED\tFIT ON NO NODE\tWAITING\tWAITING BESIDE ROOM\n", len(pods), len(nodes), clusters)
	for _, strategy := range []v1alpha1.PlacementStrategy{v1alpha1.Spread, v1alpha1.BinPack} {
		rules, err := placement.Compile(v1alpha1.Placement{PlacementStrategy: strategy})
		if err != nil {
			return err
		}
		for i, m := range methods {
			o := replay(nodes, pods, clusters, m, rules)
			fmt.Fprintf(&report, "%s\t%s\t%d\t%d (%.1f%%)\t%d\t%d\n", strategy, m.name, o.placed, o.stuck, 100*float64(o.stuck)/float64(max(1, o.placed)), o.waiting, o.overlooked)
			if i == 0 && o.stuck+o.overlooked > 0 {
				failure = errors.New("the ledger's count of room was wrong")
			}
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, err := io.WriteString(table, report.String())
	return errors.Join(err, table.Flush(), failure)
}
