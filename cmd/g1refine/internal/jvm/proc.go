package jvm

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
)

// These read Linux's /proc. Elsewhere they find nothing, and "jcmd -l" decides.

func readProc(pid int, name string) []byte {
	data, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name)) // unreadable counts as empty
	return data
}

var caughtSignals = regexp.MustCompile(`SigCgt:\s*([0-9a-f]+)`)

// takesAttach reports whether pid has loaded HotSpot, and handles the signal that jcmd sends.
func takesAttach(pid int) bool {
	status := readProc(pid, "status")
	caught := caughtSignals.FindSubmatch(status)
	isThread := !bytes.Contains(status, []byte("Tgid:\t"+strconv.Itoa(pid)+"\n"))
	if caught == nil || isThread || !bytes.Contains(readProc(pid, "maps"), []byte("/libjvm.so")) {
		return false
	}
	mask, err := strconv.ParseUint(string(caught[1]), 16, 64)
	return err == nil && mask&(1<<(syscall.SIGQUIT-1)) != 0
}

func isZombie(pid int) bool { return bytes.Contains(readProc(pid, "status"), []byte("State:\tZ")) }

// hasOpen finds a log that the JVM knows by another name, such as a relative one.
func hasOpen(pid int, path string) bool {
	target, err := os.Stat(path)
	if err != nil {
		return false
	}
	descriptors, _ := filepath.Glob(filepath.Join("/proc", strconv.Itoa(pid), "fd", "*"))
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		info, err := os.Stat(descriptor)
		return err == nil && os.SameFile(info, target)
	})
}
