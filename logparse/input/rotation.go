package input

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// Set is the files that are named as one rotated log, such as gc.log, gc.log.0
// and gc.log.1.gz, or one file that stands alone. It may hold several runs.
type Set struct {
	Files []*File
	// Siblings are files of the same set on disk that were not asked for.
	Siblings []string
}

// rotatedName splits off what the JVM, logrotate or the kubelet append: a number
// or a date, then perhaps a compression's extension.
var rotatedName = regexp.MustCompile(
	`(?s)^(.+?)(?:\.(\d{1,6})|[.-](\d{4}-?\d\d-?\d\d[\d_T-]*))?(?:\.(?:gz|zst|zstd|xz|bz2))?$`)

// Ring positions of files without a number.
const (
	positionDated   = math.MaxInt - 1
	positionCurrent = math.MaxInt
)

// splitRotated returns the name that a file's set goes by, and its number in it.
func splitRotated(path string) (family string, position int) {
	dir, base := filepath.Split(path)
	parts := rotatedName.FindStringSubmatch(base)
	if parts == nil {
		return path, positionCurrent
	}
	family = filepath.Join(dir, parts[1])
	if number, err := strconv.Atoi(parts[2]); err == nil {
		return family, number
	}
	if parts[3] != "" {
		return family, positionDated
	}
	return family, positionCurrent
}

func groupRotated(files []*File) []Set {
	var sets []Set
	byFamily := map[string]int{}
	for _, f := range files {
		if f.oneShot || f.err != nil {
			sets = append(sets, Set{Files: []*File{f}})
			continue
		}
		family, _ := splitRotated(f.Path)
		if i, ok := byFamily[family]; ok {
			sets[i].Files = append(sets[i].Files, f)
			continue
		}
		byFamily[family] = len(sets)
		sets = append(sets, Set{Files: []*File{f}})
	}
	return sets
}

// noteSiblings finds the rest of the set for each file that was named alone.
func noteSiblings(sets []Set) {
	families := map[string][]string{}
	listed := map[string]bool{}
	for i := range sets {
		f := sets[i].Files[0]
		if len(sets[i].Files) > 1 || !f.explicit || f.oneShot || f.err != nil {
			continue
		}
		if dir := filepath.Dir(f.Path); !listed[dir] {
			listed[dir] = true
			entries, _ := os.ReadDir(dir) // a courtesy: an unlistable directory is no fault
			for _, entry := range entries {
				path := filepath.Join(dir, entry.Name())
				if family, position := splitRotated(path); position != positionCurrent || path == family {
					families[family] = append(families[family], path)
				}
			}
		}
		family, position := splitRotated(f.Path)
		for _, path := range families[family] {
			if path != filepath.Clean(f.Path) && (position != positionCurrent || path != family) {
				sets[i].Siblings = append(sets[i].Siblings, path)
			}
		}
	}
}
