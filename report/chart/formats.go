package chart

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

func (f *figure) write(w io.Writer, format string) error {
	switch format {
	case "png":
		return f.writePNG(w)
	case "pdf":
		return f.writePDF(w)
	case "svg":
		_, err := w.Write(f.svg())
		return err
	default:
		return fmt.Errorf("%q is not a format for charts", format)
	}
}

func (f *figure) svg() []byte {
	canvas := vgsvg.New(pictureWidth, f.height())
	f.drawOnWhite(draw.New(canvas))
	var out bytes.Buffer
	_, _ = canvas.WriteTo(&out) // a buffer cannot fail
	// Arial has the same metrics, and is what most machines have.
	return bytes.ReplaceAll(out.Bytes(), []byte(`"font-family:Liberation Sans;`), []byte(`"font-family:Liberation Sans,Arial,sans-serif;`))
}

// writePDF guards against vgpdf, which converts its font in a temporary directory, and logs and panics if it cannot.
func (f *figure) writePDF(w io.Writer) (err error) {
	const failure = "cannot draw a PDF: its font needs room in a temporary directory (set TMPDIR, or draw an SVG or PNG): %v"
	probe, err := os.MkdirTemp("", "g1refine-")
	if err != nil {
		return fmt.Errorf(failure, err)
	}
	_ = os.Remove(probe) // it is empty, so nothing is lost if it stays
	defer func() {
		// The directory may still be full.
		switch cause := recover().(type) {
		case nil:
		case string:
			err = fmt.Errorf(failure, cause)
		default:
			panic(cause)
		}
	}()
	canvas := vgpdf.New(pictureWidth, f.height())
	f.drawOnWhite(draw.New(canvas))
	_, err = canvas.WriteTo(w)
	return err
}
