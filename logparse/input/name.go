package input

import (
	"math"
	"path/filepath"
	"regexp"
	"strconv"
)

// The parts of a log's name that change. HotSpot expands %p and %t once, as it
// starts, and appends its ring's number to the result.
const (
	// A ring has at most 1,000 files, so a longer number is a pid, unless it is padded.
	ringPattern        = `\d{1,3}|0\d{3,5}`
	pidPattern         = `[1-9]\d{3,6}`
	startTimePattern   = `\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d`
	datePattern        = `\d{4}-?\d\d-?\d\d(?:[\d_T-]*\d)?`
	compressionPattern = `\.(?:gz|zst|zstd|xz|bz2)`
)

var (
	// rotatedName splits off what the JVM, logrotate or the kubelet append.
	rotatedName = regexp.MustCompile(`(?s)^(.+?)(?:\.(` + ringPattern + `))?([._-]` + datePattern + `)?(?:` + compressionPattern + `)?$`)
	// startTime finds %t in what looks like logrotate's date, and a date that follows it.
	startTime = regexp.MustCompile(`^([._-](?:\d+[_-])?` + startTimePattern + `(?:[_-]\d{1,7})?)([_-]` + datePattern + `)?$`)
	// launchID is a pid or a date that stands as a word in a name.
	launchID = regexp.MustCompile(`(?:[._-]|[._-]?pid)(?:(?:\d+[_-])?` + datePattern + `|` + pidPattern + `)\b`)
)

// SetName returns the path of the rotated set that a file belongs to: its own,
// less the ring's number, logrotate's date and a compression's extension. What
// the JVM put for %p or %t stays, since it tells JVMs apart: gc.log.17331.0 is
// of the set gc.log.17331.
func SetName(path string) string { return splitRotated(path).set }

// LogName is [SetName] without the pids, dates and times in the file's name, and
// so is the same each time that a service is started: gc-17331.log.2 gives gc.log.
func LogName(path string) string {
	dir, base := filepath.Split(SetName(path))
	return dir + launchID.ReplaceAllString(base, "")
}

// rotated is a file's place in its set, as far as its name tells.
type rotated struct {
	set      string
	position int
}

// Values of [File.Position] for files without a number: those that logrotate has dated, and the one that is written to.
const (
	Dated   = math.MaxInt - 1
	Current = math.MaxInt
)

func splitRotated(path string) rotated {
	dir, base := filepath.Split(path)
	parts := rotatedName.FindStringSubmatch(base)
	if parts == nil {
		return rotated{path, Current}
	}
	stem, number, date := parts[1], parts[2], parts[3]
	if started := startTime.FindStringSubmatch(date); started != nil {
		stem, number, date = base[:len(stem)+min(1, len(number))+len(number)]+started[1], "", started[2]
	}
	switch {
	case date != "":
		return rotated{dir + stem, Dated}
	case number != "":
		position, _ := strconv.Atoi(number) // the pattern allows only a few digits
		return rotated{dir + stem, position}
	default:
		return rotated{dir + stem, Current}
	}
}

var (
	compressionSuffix = regexp.MustCompile(compressionPattern + `$`)
	// doubtfulDate may be logrotate's or a launch's: a time at the end of a name, or a day before its extension.
	doubtfulDate = regexp.MustCompile(`[._-](?:` + startTimePattern + `|\d{4}-?\d\d-?\d\d(\.\pL+))$`)
)

// placeAll is splitRotated for files that lie together, whose names settle what
// one alone cannot:
//   - gc.log.7 is a JVM's current file, with pid 7, if gc.log.7.0 is there;
//   - gc.log-2026-01-01_10-00-00 is logrotate's, not %t's, if gc.log is there and it has no ring;
//   - so is gc-20260101.log, from its "extension" directive.
func placeAll(paths []string) []rotated {
	places := make([]rotated, len(paths))
	hasRing, hasCurrent := map[string]bool{}, map[string]bool{}
	for i, path := range paths {
		places[i] = splitRotated(filepath.Clean(path))
		if places[i].position == Current {
			hasCurrent[places[i].set] = true
		} else {
			hasRing[places[i].set] = true
		}
	}
	for i, path := range paths {
		name := compressionSuffix.ReplaceAllString(filepath.Clean(path), "")
		undated := doubtfulDate.ReplaceAllString(name, "$1")
		switch {
		case hasRing[name]:
			places[i] = rotated{name, Current}
		case undated != name && hasCurrent[undated]:
			places[i] = rotated{undated, Dated}
		}
	}
	return places
}
