package source

import (
	"cmp"
	"flag"
	"log"
	"os"
	"testing"
)

// TestMain makes the property tests repeatable. RAPID_SEED=0 draws a new seed.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"rapid.seed":       cmp.Or(os.Getenv("RAPID_SEED"), "1"),
		"rapid.checks":     cmp.Or(os.Getenv("RAPID_CHECKS"), "1000"),
		"rapid.nofailfile": "true",
	} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
