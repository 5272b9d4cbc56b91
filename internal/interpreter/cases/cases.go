// Package cases runs the test cases that lie beside interpreter scripts, in
// Atoll's library or in Karmada's.
package cases

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/atoll-fleet/atoll/internal/interpreter/script"
	"github.com/atoll-fleet/atoll/internal/manifest"
)

// The names in a kind's folder.
const (
	scriptsFile = "customizations.yaml"
	casesFolder = "testdata"
	casesSuffix = "-test.yaml"
)

// Result is the outcome of one case. A file that cannot be used has one result, a failure without a name.
type Result struct {
	File string
	// Line is where the case starts, or where the file is at fault. It is 0 for a file that cannot be read.
	Line      int
	Name      string
	Operation script.Operation
	// Failure says what went wrong, with a diff if there is one. It is empty for a case that passed.
	Failure string
}

// Run runs the cases of every kind's folder in or below dir, in the order of
// their paths. Hidden folders are left out.
func Run(dir string) ([]Result, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	var results []Result
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case path != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		results = append(results, runFolder(filepath.Join(dir, filepath.FromSlash(path)))...)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", dir, err)
	}
	return results, nil
}

// runFolder runs the cases of one folder, which need not have any.
func runFolder(dir string) []Result {
	files, err := caseFiles(filepath.Join(dir, casesFolder))
	if err != nil {
		return []Result{unusable(filepath.Join(dir, casesFolder), err)}
	}
	path := filepath.Join(dir, scriptsFile)
	scripts, err := load(path)
	if errors.Is(err, fs.ErrNotExist) && len(files) == 0 {
		return nil
	}
	if err != nil {
		return []Result{unusable(path, err)}
	}
	var results []Result
	for _, file := range files {
		documents, err := manifest.ReadFile(file)
		if err != nil {
			results = append(results, unusable(file, err))
		}
		for _, document := range documents {
			results = append(results, runCase(scripts, document))
		}
	}
	return results
}

func caseFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, casesSuffix) && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files, err
}

func unusable(file string, err error) Result {
	if e, ok := errors.AsType[*manifest.Error](err); ok {
		return Result{File: e.File, Line: e.Line, Failure: e.Err.Error()}
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return Result{File: file, Failure: err.Error()}
}
