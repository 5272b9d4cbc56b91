package main

import (
	"os"
	"strings"
	"testing"
)

func TestREADMEHasEveryCommandInOrder(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	rest := string(readme)
	for _, scene := range script() {
		for _, step := range scene.steps {
			var found bool
			if _, rest, found = strings.Cut(rest, "\n"+step.command); !found {
				t.Fatalf("the README lacks `%s`, of the scene %q", step.command, scene.narration)
			}
		}
	}
}
