// Package seeded makes property tests repeatable.
package seeded

import (
	"cmp"
	"flag"
	"log"
	"os"
	"strconv"
	"testing"
)

// Run runs a package's tests with a fixed seed. RAPID_SEED names another, or
// with 0 draws one, and RAPID_CHECKS replaces the number of cases.
func Run(m *testing.M, checks int) {
	for name, value := range map[string]string{
		"rapid.seed":       cmp.Or(os.Getenv("RAPID_SEED"), "1"),
		"rapid.checks":     cmp.Or(os.Getenv("RAPID_CHECKS"), strconv.Itoa(checks)),
		"rapid.nofailfile": "true",
	} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
