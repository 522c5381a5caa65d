package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// The Makefile sets these; a plain go build leaves them to the build information.
var version, commit string

func versionText() string {
	var moduleVersion, revision, modified string
	if info, ok := debug.ReadBuildInfo(); ok {
		if info.Main.Version != "(devel)" {
			moduleVersion = info.Main.Version
		}
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = setting.Value
			} else if setting.Key == "vcs.modified" && setting.Value == "true" {
				modified = "-dirty"
			}
		}
	}
	return fmt.Sprintf("g1refine %s, commit %s, %s %s/%s", cmp.Or(version, moduleVersion, "devel"),
		cmp.Or(commit, revision+modified, "unknown"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
