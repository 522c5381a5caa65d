// Package jvm switches refinement logging on: in a running JVM, or in those that a command starts.
package jvm

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Process is a running JVM that uses G1.
type Process struct {
	pid  int
	jcmd string
	// facts are "name=value": what the log would have in its header.
	facts []string
}

const jcmdTimeout = 60 * time.Second

// Attach makes sure that pid is a JVM with G1, and fetches its version, CPUs and flags.
func Attach(ctx context.Context, pid int) (*Process, error) {
	if !isAlive(pid) {
		return nil, fmt.Errorf("no such process: %d", pid)
	}
	jcmd, err := findJcmd(pid)
	if err != nil {
		return nil, err
	}
	p := &Process{pid: pid, jcmd: jcmd}
	// jcmd attaches by sending SIGQUIT, which would kill anything but a JVM.
	if !takesAttach(pid) && !p.isListed(ctx) {
		return nil, fmt.Errorf("process %d is not a JVM, or not one that this user may attach to", pid)
	}
	flags, err := p.run(ctx, "VM.flags", "-all")
	if err != nil {
		return nil, err
	}
	if err := p.readFlags(flags); err != nil {
		return nil, err
	}
	return p, p.readVersion(ctx)
}

// findJcmd tries PATH, then JAVA_HOME.
func findJcmd(pid int) (string, error) {
	candidates := []string{"jcmd"}
	if home := os.Getenv("JAVA_HOME"); home != "" {
		candidates = append(candidates, filepath.Join(home, "bin", "jcmd"))
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot attach to %d: jcmd is not on PATH or in JAVA_HOME; it comes with a JDK, not a JRE", pid)
}

func (p *Process) execute(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, jcmdTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, p.jcmd, args...)
	shieldFromTerminal(cmd)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (p *Process) isListed(ctx context.Context) bool {
	output, err := p.execute(ctx, "-l")
	return err == nil && strings.Contains("\n"+output, "\n"+strconv.Itoa(p.pid)+" ")
}

// jcmdNoise is what jcmd and its own JVM print around the answer.
var jcmdNoise = regexp.MustCompile(`(?m)^(\d+:|(NOTE: )?Picked up .*|\s+at .*|Command executed successfully)\r?\n`)

// run returns a command's answer. jcmd exits with 0 even if that is an error, so callers must read it.
func (p *Process) run(ctx context.Context, command ...string) (string, error) {
	output, err := p.execute(ctx, append([]string{strconv.Itoa(p.pid)}, command...)...)
	answer := strings.TrimSpace(jcmdNoise.ReplaceAllString(output, ""))
	if err != nil {
		return "", fmt.Errorf("jcmd %d %s failed (%w): %s", p.pid, command[0], err, oneLine(answer))
	}
	return answer, nil
}

func oneLine(text string) string {
	const most = 400
	text = strings.Join(strings.Fields(text), " ")
	return text[:min(len(text), most)]
}

var (
	flagLine     = regexp.MustCompile(`(?m)^\s*\w+\s+(\w+)\s+:?= (\S+)`)
	keptFlag     = regexp.MustCompile(`^(G1\w*Refinement\w*|G1RSetUpdatingPauseTimePercent|G1UpdateBufferSize|MaxGCPauseMillis|ParallelGCThreads|GCCardSizeInBytes)$`)
	collectorUse = regexp.MustCompile(`^Use(G1|Serial|Parallel|ConcMarkSweep|Z|Shenandoah|Epsilon)GC$`)
	versionLine  = regexp.MustCompile(`VM version (\S+)`)
	cpusLine     = regexp.MustCompile(`CPUs: \d+ total, (\d+) available|initial active (\d+)`)
	buildWord    = regexp.MustCompile(`vm_info:.*(fastdebug|slowdebug)`)
)

func (p *Process) readFlags(answer string) error {
	collector := ""
	for _, flag := range flagLine.FindAllStringSubmatch(answer, -1) {
		if keptFlag.MatchString(flag[1]) {
			p.facts = append(p.facts, flag[1]+"="+flag[2])
		} else if collectorUse.MatchString(flag[1]) && flag[2] == "true" {
			collector = flag[1]
		}
	}
	switch {
	case collector == "UseG1GC":
		return nil
	case collector != "":
		return fmt.Errorf("JVM %d does not use G1 but -XX:+%s; only G1 has concurrent refinement", p.pid, collector)
	case strings.Contains(answer, "UseG1GC"):
		return fmt.Errorf("JVM %d does not use G1; only G1 has concurrent refinement", p.pid)
	}
	return fmt.Errorf("jcmd %d VM.flags gave no flags: %s", p.pid, oneLine(answer))
}

func (p *Process) readVersion(ctx context.Context) error {
	answer, err := p.run(ctx, "VM.version")
	if err != nil {
		return err
	}
	if strings.Contains(answer, "JDK 8") || strings.Contains(answer, "JDK 1.") {
		return fmt.Errorf("JVM %d is JDK 8 or older, which has no unified logging; it takes JDK 9 or later", p.pid)
	}
	info, _ := p.run(ctx, "VM.info") // without it, the CPUs are merely unknown
	if cpus := cpusLine.FindStringSubmatch(info); cpus != nil {
		p.facts = append(p.facts, "cpus="+cpus[1]+cpus[2])
	}
	if version := versionLine.FindStringSubmatch(answer); version != nil {
		fact := "version=" + version[1]
		if build := buildWord.FindStringSubmatch(info); build != nil {
			fact += " (" + build[1] + ")"
		} else if strings.Contains(info, "vm_info:") {
			fact += " (release)"
		}
		p.facts = append(p.facts, fact)
	}
	return nil
}

// Wait returns when ctx is done, or with true when the JVM has ended.
func (p *Process) Wait(ctx context.Context) (ended bool) {
	for isAlive(p.pid) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(200 * time.Millisecond):
		}
	}
	return true
}
