//go:build e2e

package main

import (
	"debug/elf"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// The release is made from the last commit, not from the working tree.
func TestE2EReleaseRunsWithTheCheckoutGone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it checks the Linux archive")
	}
	dir := t.TempDir()
	write(t, dir+"/gc.log", read(t, jdk21))
	sh(t, "git", "clone", "--quiet", "file://"+root, dir+"/clone")
	t.Chdir(dir + "/clone")
	head := sh(t, "git", "rev-parse", "HEAD")[:12]
	t.Setenv("GOBIN", dir+"/installed")
	sh(t, "go", "install", "-trimpath", "-buildvcs=true", "./cmd/g1refine")
	sh(t, "make", "dist", "PLATFORMS=linux/"+runtime.GOARCH)
	t.Chdir("dist")
	sh(t, "sha256sum", "--check", "SHA256SUMS")
	sh(t, "tar", "-xzf", filesIn(t, "*.tar.gz")[0], "-C", dir, "--strip-components=1")
	t.Chdir(dir)
	must(t, os.RemoveAll("clone"))

	for _, binary := range []string{"./g1refine", "installed/g1refine"} {
		output := sh(
			t,
			binary,
			"gc.log",
		) + sh(
			t,
			binary,
			"--version",
		) + sh(
			t,
			binary,
			"plot",
			"-o",
			"rates.png",
			"gc.log",
		)
		if !strings.Contains(output, "819,195") || !strings.Contains(output, "commit "+head) ||
			!strings.HasPrefix(read(t, "rates.png"), "\x89PNG") {
			t.Errorf("%s: %s", binary, output)
		}
	}
	file, err := elf.Open("g1refine")
	must(t, err)
	if file.Section(".interp") != nil {
		t.Error("the binary is not static")
	}
	must(t, file.Close())
}

func TestE2ETheLibraryExamplesRunAsAModuleOfTheirOwn(t *testing.T) {
	programs := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, root+"/docs/library.md"), -1)
	prints := []string{"worker 3: 384 cards/ms", "worker 3: mean 384", " concurrent_stats "}
	if len(programs) != len(prints) {
		t.Fatalf("%d examples", len(programs))
	}
	t.Chdir(t.TempDir())
	write(
		t,
		"go.mod",
		"module example\n\ngo 1.26.0\n\nrequire github.com/g1refine/g1refine v0.0.0\n\n"+
			"replace github.com/g1refine/g1refine => "+root+"\n",
	)
	write(t, "go.sum", read(t, root+"/go.sum"))
	for i, program := range programs {
		write(t, "main.go", program[1])
		if output := sh(t, "sh", "-c", `go run -mod=mod . "$0" <"$0"`, jdk21); !strings.Contains(output, prints[i]) {
			t.Errorf("example %d: no %q in %.500s", i+1, prints[i], output)
		}
	}
}

func TestE2ECompletion(t *testing.T) {
	dir := t.TempDir()
	sh(t, "go", "build", "-o", dir, ".")
	t.Chdir(dir)
	for shell, ask := range map[string]string{
		"bash": `COMP_LINE='./g1refine plot --kind ba'; COMP_POINT=25; _g1refine ./g1refine; echo "${COMPREPLY[@]}"`,
		"zsh":  `compset() { :; }; compadd() { echo "$@"; }; words=(./g1refine plot --kind ba); CURRENT=4; _g1refine`,
		"fish": `complete -C './g1refine plot --kind ba'`,
	} {
		write(t, "script", g1refine(t, "completion", shell).want(t, 0).stdout)
		prepare := map[string]string{"zsh": "compdef() { :; }; "}[shell]
		output := sh(t, shell, "-c", prepare+"source ./script; "+ask)
		if !strings.Contains(output, "backlog") || !strings.Contains(output, "balance") ||
			strings.Contains(output, "rate") {
			t.Errorf("%s offers %q", shell, output)
		}
	}
}
