package input

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

type files map[string]string

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func packed[W io.WriteCloser](tb testing.TB, open func(io.Writer) (W, error), text string) string {
	tb.Helper()
	var b bytes.Buffer
	w, err := open(&b)
	must(tb, err)
	_, err = io.WriteString(w, text)
	must(tb, errors.Join(err, w.Close()))
	return b.String()
}

func gzipped(tb testing.TB, text string) string {
	tb.Helper()
	return packed(tb, func(w io.Writer) (*gzip.Writer, error) { return gzip.NewWriter(w), nil }, text)
}

func zstded(tb testing.TB, text string) string {
	tb.Helper()
	return packed(tb, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) }, text)
}

func zipped(tb testing.TB, members files) string {
	tb.Helper()
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		w, err := archive.Create(name)
		must(tb, err)
		_, err = io.WriteString(w, members[name])
		must(tb, err)
	}
	must(tb, archive.Close())
	return b.String()
}

func tarred(tb testing.TB, members files) string {
	tb.Helper()
	var b bytes.Buffer
	archive := tar.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		must(tb, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(members[name])), Mode: 0o600}))
		_, err := io.WriteString(archive, members[name])
		must(tb, err)
	}
	must(tb, archive.Close())
	return b.String()
}

// inTree writes files, and makes their directory the current one.
func inTree(t *testing.T, tree files) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range tree {
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

// readAll returns each file's text by path, and the errors.
func readAll(tb testing.TB, opts Options, paths ...string) (files, error) {
	tb.Helper()
	listing, err := List(tb.Context(), paths, opts)
	must(tb, err)
	defer listing.Close()
	found := files{}
	for _, set := range listing.Sets {
		for _, part := range set.Files {
			err = errors.Join(err, part.Read(func(r io.Reader) error {
				text, err := io.ReadAll(io.LimitReader(r, 64<<20))
				found[filepath.ToSlash(part.Path)] += string(text)
				return err
			}))
		}
	}
	return found, err
}

const hello = "hello\n"

// bzipped is hello, from the bzip2 program: Go has no writer for it.
func bzipped(tb testing.TB) string {
	tb.Helper()
	data, err := hex.DecodeString(
		"425a6839314159265359c1c080e2000001410000100244a00030cd00c3462997177245385090c1c080e2",
	)
	must(tb, err)
	return string(data)
}

func TestContainersAreFoundByContentInFilesAndOnStdin(t *testing.T) {
	members := files{
		"a/gc.log":     hello,
		"b.gz":         gzipped(t, hello),
		"__MACOSX/a/x": "x\n",
		"a/._gc.log":   "x\n",
		"../../up":     hello,
	}
	inArchive := files{"@!/a/gc.log": hello, "@!/b.gz": hello, "@!/up": hello}
	for name, c := range map[string]struct {
		data string
		want files
	}{
		"plain":        {hello, files{"@": hello}},
		"gzip":         {gzipped(t, "hel") + gzipped(t, "lo\n"), files{"@": hello}},
		"zstd":         {zstded(t, hello), files{"@": hello}},
		"xz":           {packed(t, xz.NewWriter, hello), files{"@": hello}},
		"bzip2":        {bzipped(t), files{"@": hello}},
		"gzip in zstd": {zstded(t, gzipped(t, hello)), files{"@": hello}},
		"zip":          {zipped(t, members), inArchive},
		"tar":          {tarred(t, members), inArchive},
		"tar.gz":       {gzipped(t, tarred(t, members)), inArchive},
		"zip.gz":       {gzipped(t, zipped(t, members)), inArchive},
		"nested": {tarred(t,
			files{"in.zip": zipped(t, files{"t.tgz": gzipped(t, tarred(t, files{"x": hello}))})}),
			files{"@!/in.zip!/t.tgz!/x": hello}},
	} {
		t.Run(name, func(t *testing.T) {
			inTree(t, files{"data": c.data})
			for _, path := range []string{"data", "-"} {
				want := files{}
				for name, text := range c.want {
					want[strings.Replace(name, "@", path, 1)] = text
				}
				got, err := readAll(t, Options{Stdin: strings.NewReader(c.data)}, path)
				if diff := cmp.Diff(want, got); diff != "" || err != nil {
					t.Errorf("%s: %v\n%s", path, err, diff)
				}
			}
		})
	}
}

func noise(lines int) string {
	random := rand.New(rand.NewPCG(5, 6))
	var b strings.Builder
	for range lines {
		fmt.Fprintln(&b, random.Uint64())
	}
	return b.String()
}

func TestWhatPrecedesDamageIsKept(t *testing.T) {
	text := noise(40_000)
	for name, data := range map[string]string{
		"gzip": gzipped(t, text), "zstd": zstded(t, text), "xz": packed(t, xz.NewWriter, text),
		"zip": zipped(t, files{"a": hello, "b": text}), "tar": tarred(t, files{"a": hello, "b": text}),
		"tar.gz": gzipped(t, tarred(t, files{"a": hello, "b": text})),
	} {
		t.Run(name, func(t *testing.T) {
			inTree(t, files{"cut": data[:len(data)*3/4]})
			got, err := readAll(t, Options{}, "cut")
			kept := got["cut"] + got["cut!/b"]
			if !errors.Is(err, ErrDamaged) || len(kept) < len(text)/2 || !strings.HasPrefix(text, kept) {
				t.Errorf("kept %d of %d bytes: %v", len(kept), len(text), err)
			}
			if first, isArchive := got["cut!/a"]; isArchive && first != hello {
				t.Errorf("the whole member is %q", first)
			}
		})
	}
}

func TestAShortXZThatIsCutKeepsItsStart(t *testing.T) {
	text := noise(2000) // less than one chunk of LZMA2
	data := packed(t, xz.NewWriter, text)
	got, err := readAll(t, Options{Stdin: strings.NewReader(data[:len(data)*3/4])}, "-")
	if kept := got["-"]; !errors.Is(err, ErrDamaged) || len(kept) < len(text)/2 || !strings.HasPrefix(text, kept) {
		t.Errorf("kept %d of %d bytes: %v", len(kept), len(text), err)
	}
}

func TestLargeTarMembersCanBeReadInAnyOrder(t *testing.T) {
	members := files{
		"a": strings.Repeat("a\n", maxCachedMemberBytes),
		"b": hello,
		"c": strings.Repeat("c\n", maxCachedMemberBytes),
	}
	listing, err := List(t.Context(), []string{"-"}, Options{Stdin: strings.NewReader(tarred(t, members))})
	must(t, err)
	defer listing.Close()
	for _, i := range []int{2, 0, 1, 2, 1} {
		f := listing.Sets[i].Files[0]
		must(t, f.Read(func(r io.Reader) error {
			text, err := io.ReadAll(r)
			if string(text) != members[f.Name] {
				t.Errorf("%s has %d bytes", f.Name, len(text))
			}
			return err
		}))
	}
}

func TestLimits(t *testing.T) {
	deepGzip, deepZip := hello, hello
	for range maxLayers + 1 {
		deepGzip, deepZip = gzipped(t, deepGzip), zipped(t, files{"z": deepZip})
	}
	hugeXZ := []byte(packed(t, xz.NewWriter, hello))
	hugeXZ[bytes.Index(hugeXZ, []byte{0x21, 0x01})+2] = 39
	binary.LittleEndian.PutUint32(hugeXZ[20:], crc32.ChecksumIEEE(hugeXZ[12:20])) // of the block's header
	for name, c := range map[string]struct {
		data string
		want error
	}{
		"gzip": {deepGzip, errTooDeep}, "zip": {deepZip, errTooDeep}, "xz": {string(hugeXZ), errWindowTooLarge},
		"xz, further on": {packed(t, xz.NewWriter, hello) + string(hugeXZ), errWindowTooLarge},
		"zstd":           {"\x28\xb5\x2f\xfd\x00\xa8\x31\x00\x00" + hello, errWindowTooLarge}, // a window of 2 GiB
	} {
		if _, err := readAll(t, Options{Stdin: strings.NewReader(c.data)}, "-"); !errors.Is(err, c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWalking(t *testing.T) {
	inTree(t, files{
		"t/a.log":          hello,
		"t/sub/b.jtr":      hello,
		"t/skip/c.log":     hello,
		"t/out/index.html": hello,
		"t/lib.jar":        zipped(t, files{"m": hello}),
		"t/core":           "\x7fELF\x02\x01\x01\x00\x00\x03\x00>\x00\x01\x00",
		"t/r.zip":          zipped(t, files{"d.jtr": hello, "e.txt": hello}),
	})
	must(
		t,
		errors.Join(
			os.Symlink("..", "t/sub/loop"),
			os.Symlink("a.log", "t/0-again.log"),
			os.Symlink("nowhere", "t/broken"),
		),
	)
	for _, c := range []struct {
		opts  Options
		paths []string
		want  string
	}{
		{Options{SkipDir: "t/out"}, []string{"t"}, "t/a.log t/r.zip!/d.jtr t/r.zip!/e.txt t/skip/c.log t/sub/b.jtr"},
		{Options{Include: []string{"*.jtr"}}, []string{"t"}, "t/r.zip!/d.jtr t/sub/b.jtr"},
		{Options{Include: []string{"**/*.log"}, Exclude: []string{"skip"}}, []string{"t"}, "t/a.log"},
		{Options{}, []string{"t/a.log", "./t/sub/../a.log", "t/0-again.log"}, "t/a.log"},
		{Options{}, []string{"t/s*/*.{log,jtr}"}, "t/skip/c.log t/sub/b.jtr"},
	} {
		found, err := readAll(t, c.opts, c.paths...)
		if got := strings.Join(
			slices.Sorted(maps.Keys(found)),
			" ",
		); got != c.want || err != nil ||
			found["t/a.log"] == hello+hello {
			t.Errorf("%v %+v: got %s, %v", c.paths, c.opts, got, err)
		}
	}
	if found, err := readAll(
		t,
		Options{},
		"missing",
		"none*",
		"t/a.log",
	); !errors.Is(err, os.ErrNotExist) ||
		found["t/a.log"] != hello {
		t.Errorf("beside missing files: %v, %v", found, err)
	}
}

func FuzzContainers(f *testing.F) {
	members := files{
		"gc.log":          "[1.000s] Stopping 0\n",
		"gc.log.0":        gzipped(f, "[0.001s] Using G1\n"),
		"gc.log-20260101": hello,
	}
	for _, seed := range []string{
		gzipped(f, hello), zstded(f, hello), packed(f, xz.NewWriter, hello), bzipped(f), zipped(f, members),
		tarred(f, members),
		zipped(f, members)[:200],
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		found, _ := readAll(t, Options{Stdin: bytes.NewReader(data)}, "-")
		for path := range found {
			if path != "-" && !strings.HasPrefix(path, "-!/") || strings.Contains(path, "/../") {
				t.Errorf("the path %q leaves its archive", path)
			}
		}
	})
}

func TestSiblingsAreNamedButNotRead(t *testing.T) {
	inTree(t, files{"gc.log": hello, "gc.log.0": hello, "gc.log.1.gz": hello, "other.log.0": hello})
	listing, err := List(t.Context(), []string{"gc.log"}, Options{})
	must(t, err)
	if set := listing.Sets[0]; len(set.Files) != 1 || !slices.Equal(set.Siblings, []string{"gc.log.0", "gc.log.1.gz"}) {
		t.Errorf("%+v", set)
	}
}

func TestOnlyControlBytesMakeAFileBinary(t *testing.T) {
	if !looksBinary([]byte("\x7fELF\x02\x01\x01\x00\x00\x00\x00\x03\x00>\x00\x01\x00\x00\x00")) {
		t.Error("an executable looks like text")
	}
	if looksBinary(append(bytes.Repeat([]byte{0}, 400), hello...)) {
		t.Error("a log with a hole looks binary")
	}
	if looksBinary([]byte("\xff\xfe\x01\x04\x02\x04\x03\x04\x04\x04")) {
		t.Error("Cyrillic in UTF-16 is binary")
	}
}
