package input

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

func TestZipEntriesThatOverlapAreRefused(t *testing.T) {
	const sizeAt, offsetAt = 20, 42 // in a record of the directory
	for name, damage := range map[string]func(first, second []byte){
		"at one offset":      func(_, second []byte) { binary.LittleEndian.PutUint32(second[offsetAt:], 0) },
		"one into the other": func(first, _ []byte) { first[sizeAt] += 30 },
	} {
		data := []byte(zipped(t, files{"a": hello, "b": hello, "c": noise(100)}))
		records := bytes.Split(data, []byte("PK\x01\x02"))
		first := data[len(records[0]):]
		damage(first, first[4+len(records[1]):])
		if found, err := readAll(
			t,
			Options{Stdin: bytes.NewReader(data)},
			"-",
		); !errors.Is(err, errOverlapping) ||
			len(found) > 0 {
			t.Errorf("%s: %v, %v", name, found, err)
		}
	}
}

// refusalOf returns the error for an archive on stdin, and how many bytes were allocated on the way.
func refusalOf(t *testing.T, stdin io.Reader) (allocated uint64, err error) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	found, err := readAll(t, Options{Stdin: stdin}, "-")
	runtime.ReadMemStats(&after)
	if len(found) > 0 {
		t.Errorf("%d files of it were read", len(found))
	}
	return after.TotalAlloc - before.TotalAlloc, err
}

func TestRefusingAnEndlessZipTakesNoMoreThanTheLimit(t *testing.T) {
	allocated, err := refusalOf(t, io.MultiReader(strings.NewReader(localHeaderMagic), rand.NewChaCha8([32]byte{})))
	if !errors.Is(err, errTooLargeToHold) || allocated > maxHeldInMemory+4*chunkLength {
		t.Errorf("%d MiB: %v", allocated>>20, err)
	}
}

func TestAZipOfTooManyFilesIsRefusedByItsCount(t *testing.T) {
	end := make([]byte, 56+20+22)
	copy(end, "PK\x06\x06")
	binary.LittleEndian.PutUint64(end[32:], maxMembers+1)
	copy(end[56:], "PK\x06\x07")
	copy(end[56+20:], "PK\x05\x06")
	if _, err := refusalOf(t, strings.NewReader(localHeaderMagic+string(end))); !errors.Is(err, errTooManyMembers) {
		t.Error(err)
	}
}

func TestATarOfTooManyFilesIsRefusedBeforeTheyAreListed(t *testing.T) {
	const left = manyMembers + 1000
	entry := tarred(t, files{"empty": ""})[:readers.HeadLength]
	for count, want := range map[int]error{left: nil, left + 1: errTooManyMembers} {
		var e expander
		e.members.Store(maxMembers - left)
		data := []byte(strings.Repeat(entry, count))
		tar := archive{
			file: &File{},
			open: func() (io.Reader, func(), error) { return sectionOf(data), func() {}, nil },
		}
		members, err := e.expandTar(t.Context(), tar)
		if listed := e.members.Load() - (maxMembers - left); !errors.Is(err, want) ||
			want == nil && len(members) != count ||
			want != nil && listed > manyMembers {
			t.Errorf("%d files: listed %d, kept %d: %v", count, listed, len(members), err)
		}
	}
}
