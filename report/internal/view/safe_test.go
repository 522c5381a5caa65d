package view

import "testing"

func TestSafeSpellsOutWhatATerminalWouldActOn(t *testing.T) {
	if got, want := Safe("a\x1b[0m\u202e\xff日"), `a\x1b[0m\u202e\xff日`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
