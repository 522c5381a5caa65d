package record

// Place is a line in a file.
type Place struct {
	Path string
	Line int64
}

// Cursor is at the last line of one JVM. The stream and the run move it, and later stages read it.
type Cursor struct {
	Place
	Clock
}
