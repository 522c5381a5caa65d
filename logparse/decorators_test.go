package logparse

import (
	"strings"
	"testing"
	"time"
)

const activated = "Activated worker 2, current: 1175"

// Each line is read three times with other digits, so that it is read both in full and by a template.
func TestEverySubsetOfDecorators(t *testing.T) {
	const (
		timeBit = 1 << iota
		utcBit
		uptimeBit
		timeMillisBit
		uptimeMillisBit
		timeNanosBit
		uptimeNanosBit
		hostBit
		pidBit
		tidBit
	)
	groups := []string{
		"2026-12-25T16:03:26.46#+0530", "2026-12-25T10:33:26.46#+0000", "0.13#s", "179819480646#ms", "13#ms",
		"91386174105#ns", "13#335585ns", "db-7", "21439", "21444", "trace", "gc,refine      ",
	}
	for subset := range 1 << len(groups) {
		has := func(bits int) bool { return subset&bits != 0 }
		var line string
		for i, group := range groups {
			if has(1 << i) {
				line += "[" + group + "]"
			}
		}
		line = strings.TrimLeft(line+" "+activated+"\n", " ")
		events := eventsOf(
			t,
			"\n"+strings.ReplaceAll(
				line,
				"#",
				"1",
			)+strings.ReplaceAll(
				line,
				"#",
				"2",
			)+strings.ReplaceAll(
				line,
				"#",
				"3",
			),
		)
		if len(events) != 3 {
			t.Fatalf("%sgave %d events", line, len(events))
		}
		for i, e := range events {
			digit := time.Duration(i + 1)
			wall := time.UnixMilli(1798194806460 + int64(digit))
			var want time.Duration
			switch {
			case has(uptimeNanosBit):
				want = (130+digit)*time.Millisecond + 335585
			case has(uptimeBit | uptimeMillisBit):
				want = (130 + digit) * time.Millisecond
			case has(timeNanosBit):
				want = 913861741050 + digit
			case has(timeBit | utcBit | timeMillisBit):
				want = time.Duration(wall.UnixNano())
			}
			at, _ := e.Time()
			gotWall, hasWall := e.Wall()
			pid, hasPID := e.PID()
			_, isLone := e.Origin().PIDOrTID()
			if at != want || hasWall != has(timeBit|utcBit|timeMillisBit) || hasWall && !gotWall.Equal(wall) ||
				hasPID != (has(pidBit) && has(tidBit)) || hasPID && pid != 21439 ||
				isLone != (has(pidBit) != has(tidBit)) ||
				(e.Source() == "db-7") != has(hostBit) || meaning(e) != "activated worker=2 pending=1175" {
				t.Fatalf("%sgave %s, want the time %d", line, describe(e), want)
			}
		}
	}
}

func TestAwkwardDecorators(t *testing.T) {
	for lead, want := range map[string]time.Duration{
		"[1,356s][debug][gc,refine] ":                                1356 * time.Millisecond,
		"[9.999s ][812   ][debug  ][gc,refine    ] ":                 9999 * time.Millisecond,
		"[1.000s][10.0.0.7][1][7][debug] ":                           time.Second,
		"[1.000s][3fa9c2d1e0ab][debug][gc,refine] ":                  time.Second,
		"[2026-03-05T09:00:00.000Z] [2.000s][debug][gc,refine] ":     2 * time.Second,
		"[2026-03-05T09:00:00.000+0000] [2.000s][debug][gc,refine] ": 2 * time.Second,
		"[12:00:01]i: [Step 1/2] [2.000s] ":                          2 * time.Second,
		"[2026-12-25T00:00:00.000-0800] ":                            1_798_185_600 * time.Second, // This is 08:00 UTC.
	} {
		events := eventsOf(t, lead+activated+"\n")
		if len(events) != 1 {
			t.Fatalf("%q gave %q", lead, meanings(events))
		}
		if at, _ := events[0].Time(); at != want || events[0].Kind != KindActivated {
			t.Errorf("%q gave %s", lead, describe(events[0]))
		}
	}
}

func TestAnotherSubsystemsLineIsNotOurs(t *testing.T) {
	if events := eventsOf(t, "[1.000s][info][os,thread] Stopping 3\n"); len(events) != 0 {
		t.Errorf("got %q", meanings(events))
	}
}
