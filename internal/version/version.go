// Package version tells which build of Atoll is running.
package version

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// release is set by the linker.
var release string

// Info describes a build.
type Info struct {
	// Version is the release, or else the module version that Go recorded.
	Version string `json:"version"`
	// Commit is empty for a build outside a clone.
	Commit    string `json:"commit,omitempty"`
	GoVersion string `json:"goVersion"`
	Platform  string `json:"platform"`
}

// Get describes the running build.
func Get() Info {
	info := Info{Version: release, GoVersion: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if build, ok := debug.ReadBuildInfo(); ok {
		info.Version = cmp.Or(info.Version, build.Main.Version)
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				info.Commit = setting.Value
			}
		}
	}
	info.Version = cmp.Or(info.Version, "(devel)")
	return info
}
