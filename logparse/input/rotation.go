package input

// This file groups files into rotated sets by their names. Package refine decides from their
// contents in which order a set's files were written.

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// Set is the files that are named as one rotated log, such as gc.log, gc.log.0 and gc.log.1.gz, or
// else one file that stands alone. A set may hold several runs.
type Set struct {
	Files []*File
	// Siblings are the paths of files on disk that belong to the set, but were not asked for.
	Siblings []string
}

// These are the values of [File.Position] for files without a number.
const (
	// Dated is a file that logrotate has given a date.
	Dated = math.MaxInt - 1
	// Current is the file that the JVM writes to.
	Current = math.MaxInt
)

// These are the parts of a log's name that vary. HotSpot expands %p and %t once, as it starts, and
// appends the number of each rotated file to the result.
const (
	// ringPattern is a rotated file's number. HotSpot keeps at most 1,000 files, so a longer number
	// is a pid, unless it is padded with zeros.
	ringPattern        = `\d{1,3}|0\d{3,5}`
	pidPattern         = `[1-9]\d{3,6}`
	startTimePattern   = `\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d`
	anyDatePattern     = `\d{4}-?\d\d-?\d\d(?:[\d_T-]*\d)?`
	compressionPattern = `\.(?:gz|zst|zstd|xz|bz2)`
)

var (
	// rotatedName splits a name into its stem, and the number and date that the JVM, logrotate or
	// the kubelet append.
	rotatedName = regexp.MustCompile(
		`(?s)^(.+?)(?:\.(` + ringPattern + `))?([._-]` + anyDatePattern + `)?(?:` + compressionPattern + `)?$`)
	// startTime splits what looks like logrotate's date into HotSpot's %t, and any date after that.
	startTime = regexp.MustCompile(
		`^([._-](?:\d+[_-])?` + startTimePattern + `(?:[_-]\d{1,7})?)([_-]` + anyDatePattern + `)?$`)
	// launchID is a pid or a date that stands as a word in a name.
	launchID = regexp.MustCompile(`(?:[._-]|[._-]?pid)(?:(?:\d+[_-])?` + anyDatePattern + `|` + pidPattern + `)\b`)
	// ambiguousDate may be logrotate's or a JVM's: a time at the end of a name, or a day before its extension.
	ambiguousDate     = regexp.MustCompile(`[._-](?:` + startTimePattern + `|\d{4}-?\d\d-?\d\d(\.\pL+))$`)
	compressionSuffix = regexp.MustCompile(compressionPattern + `$`)
)

// SetName returns the path of the rotated set that a file belongs to. That is the file's own path
// without its number in the set, logrotate's date and a compression's extension. What the JVM put
// for %p or %t stays, since it tells JVMs apart: gc.log.17331.0 is in the set gc.log.17331.
func SetName(path string) string { return placeOf(path).set }

// LogName is like [SetName], but also leaves out the pids, dates and times in the file's name. So it
// is the same each time that a service is started: gc-17331.log.2 gives gc.log.
func LogName(path string) string {
	dir, base := filepath.Split(SetName(path))
	return dir + launchID.ReplaceAllString(base, "")
}

// place is a file's set and its position in that, as far as names tell.
type place struct {
	set      string
	position int
}

// placeOf returns a file's place, going by its own name alone.
func placeOf(path string) place {
	dir, base := filepath.Split(path)
	parts := rotatedName.FindStringSubmatch(base)
	if parts == nil {
		return place{set: path, position: Current}
	}
	stem, number, date := parts[1], parts[2], parts[3]
	if started := startTime.FindStringSubmatch(date); started != nil {
		// The JVM's start time is part of the set's name, and so is any number before it.
		if number != "" {
			stem += "." + number
		}
		stem += started[1]
		number = ""
		date = started[2]
	}
	switch {
	case date != "":
		return place{set: dir + stem, position: Dated}
	case number != "":
		position, _ := strconv.Atoi(number) // The pattern allows only a few digits.
		return place{set: dir + stem, position: position}
	default:
		return place{set: dir + stem, position: Current}
	}
}

// placeAll returns the places of files that lie together. Their names settle what one alone cannot:
//
//   - gc.log.7 is the current file of a JVM with pid 7, if gc.log.7.0 is there.
//   - The date in gc.log-2026-01-01_10-00-00 is logrotate's and not %t, if gc.log is there and the
//     file has no numbered files of its own.
//   - The same holds for gc-20260101.log, which logrotate's "extension" directive gives.
func placeAll(paths []string) []place {
	places := make([]place, len(paths))
	hasRotatedFiles := map[string]bool{}
	hasCurrentFile := map[string]bool{}
	for i, path := range paths {
		places[i] = placeOf(filepath.Clean(path))
		if places[i].position == Current {
			hasCurrentFile[places[i].set] = true
		} else {
			hasRotatedFiles[places[i].set] = true
		}
	}
	for i, path := range paths {
		name := compressionSuffix.ReplaceAllString(filepath.Clean(path), "")
		undated := ambiguousDate.ReplaceAllString(name, "$1")
		switch {
		case hasRotatedFiles[name]:
			places[i] = place{set: name, position: Current}
		case undated != name && hasCurrentFile[undated]:
			places[i] = place{set: undated, position: Dated}
		}
	}
	return places
}

// groupRotated groups files into sets, in the order of each set's first file.
func groupRotated(files []*File) []Set {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	var sets []Set
	indexOfSet := map[string]int{}
	for i, place := range placeAll(paths) {
		f := files[i]
		f.Position = place.position
		if f.isPipe || f.err != nil {
			sets = append(sets, Set{Files: []*File{f}})
			continue
		}
		index, exists := indexOfSet[place.set]
		if !exists {
			index = len(sets)
			indexOfSet[place.set] = index
			sets = append(sets, Set{})
		}
		sets[index].Files = append(sets[index].Files, f)
	}
	return sets
}

// noteSiblings finds the rest of the set for each file that the user named alone.
func noteSiblings(sets []Set) {
	listed := map[string]directory{}
	for i := range sets {
		f := sets[i].Files[0]
		if len(sets[i].Files) > 1 || !f.isNamed || f.isPipe || f.err != nil {
			continue
		}
		dir := filepath.Dir(f.Path)
		if _, isListed := listed[dir]; !isListed {
			listed[dir] = listDirectory(dir)
		}
		sets[i].Siblings = listed[dir].siblingsOf(filepath.Clean(f.Path))
	}
}

// directory is the rotated sets in one directory on disk.
type directory struct {
	placeOfPath map[string]place
	pathsOfSet  map[string][]string
}

func listDirectory(dir string) directory {
	// Siblings serve only a hint, so a directory that cannot be listed is no error.
	entries, _ := os.ReadDir(dir)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(dir, entry.Name())
	}
	d := directory{placeOfPath: map[string]place{}, pathsOfSet: map[string][]string{}}
	for i, place := range placeAll(paths) {
		d.placeOfPath[paths[i]] = place
		d.pathsOfSet[place.set] = append(d.pathsOfSet[place.set], paths[i])
	}
	return d
}

// siblingsOf returns the other files of a file's set. Of gc.log and gc.log.gz, one is only a copy of
// the other, so that is left out.
func (d directory) siblingsOf(path string) []string {
	own := d.placeOfPath[path]
	var siblings []string
	for _, other := range d.pathsOfSet[own.set] {
		isCurrent := d.placeOfPath[other].position == Current
		isCopy := isCurrent && (own.position == Current || other != own.set)
		if other != path && !isCopy {
			siblings = append(siblings, other)
		}
	}
	return siblings
}
