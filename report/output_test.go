package report

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func TestASpoolGivesBackWhatWasWritten(t *testing.T) {
	// Random bytes do not compress, so that this many outgrow the memory.
	text := make([]byte, spoolMemoryBytes+3*spoolBlockBytes+100)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	directory := t.TempDir()
	for _, temporary := range []string{directory, filepath.Join(directory, "missing")} {
		t.Setenv("TMPDIR", temporary)
		var s spool
		for chunk := range slices.Chunk(text, 70_001) {
			_, _ = s.Write(chunk)
		}
		wantsFile := temporary == directory && runtime.GOOS != "windows"
		if (s.bytesInFile > 0) != wantsFile {
			t.Errorf("in %s, %d bytes went to a file", temporary, s.bytesInFile)
		}
		if left, _ := filepath.Glob(filepath.Join(directory, "*")); len(left) > 0 {
			t.Errorf("the file has a name: %v", left)
		}
		var got bytes.Buffer
		if err := s.copyTo(&got); err != nil || !bytes.Equal(got.Bytes(), text) {
			t.Errorf("in %s, %d of %d bytes came back: %v", temporary, got.Len(), len(text), err)
		}
	}
}

func FuzzIndentingIsThatOfEncodingJSON(f *testing.F) {
	f.Add(`{"a":[],"b":{},"c":[1,{"d":"x\",[y]:{\\"},null],"":"\\\\"}`)
	f.Add(`[[[]],[{}]]`)
	f.Fuzz(func(t *testing.T, text string) {
		var compact, want bytes.Buffer
		if json.Compact(&compact, []byte(text)) != nil {
			t.Skip()
		}
		if err := json.Indent(&want, compact.Bytes(), jsonIndent, jsonIndent); err != nil {
			t.Fatal(err)
		}
		if got := appendIndented(nil, compact.Bytes(), 1); !bytes.Equal(got, want.Bytes()) {
			t.Errorf("got\n%s\nwant\n%s", got, &want)
		}
	})
}
