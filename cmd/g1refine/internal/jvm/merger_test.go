package jvm

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// The JVM logs at even milliseconds, and its lines are read up to 100 ms late. Notes come at odd ones.
func TestNotesLandAmongTheJVMsLinesByTime(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var got, want, unread strings.Builder
	log := merger{out: &got}
	read := func() {
		if _, err := log.Write([]byte(unread.String())); err != nil {
			t.Fatal(err)
		}
		unread.Reset()
	}
	for ms := 1; ms < 20_000; ms++ {
		at := time.Duration(ms) * time.Millisecond
		line := fmt.Sprintf("[%dns][info][gc]\n", at)
		switch isIdle := ms/2000%2 == 1; {
		case ms%2 == 0 && !isIdle && random.IntN(10) == 0:
			want.WriteString(line)
			unread.WriteString(line)
		case ms%2 == 1 && random.IntN(100) == 0:
			want.WriteString(line)
			if err := log.addNote(at, []byte(line)); err != nil {
				t.Fatal(err)
			}
		}
		if ms%100 == 0 {
			read()
		}
	}
	read()
	log.writeAllNotes()
	if got.String() != want.String() {
		t.Error("the lines are out of order")
	}
}
