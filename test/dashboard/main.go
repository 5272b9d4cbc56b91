// Command dashboard says which of the tests beside it cannot run on this machine. It exists
// because `go test ./...` hides the output of a package that passes.
package main

import (
	"fmt"
	"os"
	"os/exec"
)

const leftOut = "LEFT OUT: the dashboard's tests in a browser (TestBrowser* in test/dashboard).\n" +
	"To run them, install Chromium or Chrome, or name its program in ATOLL_TEST_BROWSER."

func main() {
	if findBrowser() == "" {
		fmt.Println(leftOut)
	}
}

// findBrowser returns "" if there is none. One that is named is not looked for, so that a wrong name fails the tests.
func findBrowser() string {
	if named := os.Getenv("ATOLL_TEST_BROWSER"); named != "" {
		return named
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}
