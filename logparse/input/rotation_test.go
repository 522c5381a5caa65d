package input

import "testing"

func TestNamesOfRotatedFiles(t *testing.T) {
	const started = "2026-01-01_10-00-00" // as HotSpot expands %t
	for _, c := range []struct{ path, set, log string }{
		{"gc.log", "gc.log", "gc.log"},
		{"a.1/gc.log.0", "a.1/gc.log", "a.1/gc.log"},
		{"20260101/gc.log.007.gz", "20260101/gc.log", "20260101/gc.log"},
		{"gc.log.0001", "gc.log", "gc.log"},
		{"gc.log-20260101", "gc.log", "gc.log"},
		{"gc.log.2026-01-01.zst", "gc.log", "gc.log"},
		{"gc.log-1767225600", "gc.log", "gc.log"},
		{"gc.log.3-20260101.gz", "gc.log", "gc.log"},
		{"0.log.20260101-120000.gz", "0.log", "0.log"},
		{"gc.log.17331", "gc.log.17331", "gc.log"},
		{"gc.log.4194303.0", "gc.log.4194303", "gc.log"},
		{"gc.log.17331-20260101", "gc.log.17331", "gc.log"},
		{"gc-17331.log.2", "gc-17331.log", "gc.log"},
		{"gc_pid17331.log", "gc_pid17331.log", "gc.log"},
		{"gc.log." + started, "gc.log." + started, "gc.log"},
		{"gc.log." + started + ".04", "gc.log." + started, "gc.log"},
		{"gc.log." + started + "-20260102.gz", "gc.log." + started, "gc.log"},
		{"gc.log.7." + started, "gc.log.7." + started, "gc.log.7"},
		{"gc.log-17331-" + started, "gc.log-17331-" + started, "gc.log"},
		{"gc.log-" + started + "-7", "gc.log-" + started + "-7", "gc.log"},
		{"gc-7-" + started + ".log.1", "gc-7-" + started + ".log", "gc.log"},
		{"jdk21-percent-60.log", "jdk21-percent-60.log", "jdk21-percent-60.log"},
		{"Test8277814.jtr", "Test8277814.jtr", "Test8277814.jtr"},
		{"-", "-", "-"},
	} {
		if set, log := SetName(c.path), LogName(c.path); set != c.set || log != c.log {
			t.Errorf("%s: got %s and %s, want %s and %s", c.path, set, log, c.set, c.log)
		}
	}
}
