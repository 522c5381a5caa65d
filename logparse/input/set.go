package input

import (
	"os"
	"path/filepath"
	"slices"
)

// Set is the files that are named as one rotated log, such as gc.log, gc.log.0
// and gc.log.1.gz, or one file that stands alone. It may hold several runs.
type Set struct {
	Files []*File
	// Siblings are files of the same set on disk that were not asked for.
	Siblings []string
}

func pathsOf(files []*File) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}

func groupRotated(files []*File) []Set {
	var sets []Set
	byName := map[string]int{}
	for i, place := range placeAll(pathsOf(files)) {
		f := files[i]
		f.Position = place.position
		if f.oneShot || f.err != nil {
			sets = append(sets, Set{Files: []*File{f}})
			continue
		}
		if _, ok := byName[place.set]; !ok {
			byName[place.set] = len(sets)
			sets = append(sets, Set{})
		}
		set := &sets[byName[place.set]]
		set.Files = append(set.Files, f)
	}
	return sets
}

// noteSiblings finds the rest of the set for each file that was named alone.
func noteSiblings(sets []Set) {
	listed := map[string]directory{}
	for i := range sets {
		f := sets[i].Files[0]
		if len(sets[i].Files) > 1 || !f.explicit || f.oneShot || f.err != nil {
			continue
		}
		dir := filepath.Dir(f.Path)
		if _, ok := listed[dir]; !ok {
			listed[dir] = listDirectory(dir)
		}
		sets[i].Siblings = listed[dir].siblingsOf(filepath.Clean(f.Path))
	}
}

// directory is the rotated sets in one directory on disk.
type directory struct {
	places  map[string]rotated  // by path
	members map[string][]string // by set
}

func listDirectory(dir string) directory {
	entries, _ := os.ReadDir(dir) // a courtesy: an unlistable directory is no fault
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(dir, entry.Name())
	}
	d := directory{map[string]rotated{}, map[string][]string{}}
	for i, place := range placeAll(paths) {
		d.places[paths[i]] = place
		d.members[place.set] = append(d.members[place.set], paths[i])
	}
	return d
}

// siblingsOf leaves out the file itself, and a compressed copy of the current file.
func (d directory) siblingsOf(path string) []string {
	own := d.places[path]
	return slices.DeleteFunc(slices.Clone(d.members[own.set]), func(other string) bool {
		return other == path || d.places[other].position == Current && (own.position == Current || other != own.set)
	})
}
