// Package docs_test holds the manual to the tree that it describes.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

var (
	fenced    = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	link      = regexp.MustCompile(`\]\(([^)\s[]+)\)`) // With a bracket, it is part of a pattern.
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInSlug = regexp.MustCompile(`[^\w\- ]`)
	reason    = regexp.MustCompile(`(?m)^\t(?:Reason\w+ +|Copy\w+ CopyState )= "(\w+)"`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func prose(t *testing.T, path string) string { return fenced.ReplaceAllString(read(t, path), "") }

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(root, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("%s matches %v: %v", pattern, paths, err)
	}
	return paths
}

// anchors are as GitHub makes them.
func anchors(t *testing.T, page string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		all = append(all, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range append(glob(t, "*.md"), glob(t, "docs/*.md")...) {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, match[1])
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	_, table, _ := strings.Cut(read(t, root+"/README.md"), "## Documentation")
	for _, page := range glob(t, "docs/*.md") {
		if !strings.Contains(table, "(docs/"+filepath.Base(page)+")") {
			t.Errorf("%s is not listed", page)
		}
	}
}

func TestEveryReasonIsExplained(t *testing.T) {
	// Troubleshooting leaves the reasons for moves, and a ControlPlane's, to pages that it links to.
	text := read(t, root+"/docs/troubleshooting.md")
	for _, page := range []string{"globalworkload.md", "controlplane.md"} {
		if strings.Contains(text, "]("+page) {
			text += read(t, root+"/docs/"+page)
		}
	}
	// These states of a copy are never a condition's reason.
	passing := []string{"Pending", "Removing", "Removed"}
	var found int
	for _, file := range glob(t, "api/v1alpha1/*.go") {
		for _, match := range reason.FindAllStringSubmatch(read(t, file), -1) {
			if found++; !strings.Contains(text, "`"+match[1]+"`") && !slices.Contains(passing, match[1]) {
				t.Errorf("%s has the reason %s, which docs/troubleshooting.md does not explain", file, match[1])
			}
		}
	}
	if found == 0 {
		t.Error("no reason was found")
	}
}
