package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"io"

	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

var writers = map[string]func(*picture, io.Writer) error{"png": (*picture).writePNG, "svg": (*picture).writeSVG, "pdf": (*picture).writePDF}

func (f *picture) writeSVG(w io.Writer) error {
	canvas := vgsvg.New(pictureWidth, f.height())
	canvas.SetColor(color.White) // or it is transparent
	canvas.Fill(draw.New(canvas).Path())
	f.draw(draw.New(canvas))
	var out bytes.Buffer
	_, _ = canvas.WriteTo(&out) // a buffer cannot fail
	// Arial has the same metrics, and is what most machines have.
	_, err := w.Write(bytes.ReplaceAll(out.Bytes(), []byte(`"font-family:Liberation Sans;`), []byte(`"font-family:Liberation Sans,Arial,sans-serif;`)))
	return err
}

// pdfCanvas undoes a colour's multiplication by its alpha, which vgpdf does not expect: a faint colour would turn grey.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) SetColor(colour color.Color) {
	c.Canvas.SetColor(color.RGBA(color.NRGBAModel.Convert(colour).(color.NRGBA)))
}

// writePDF guards against vgpdf, which converts its font in a temporary directory, and panics with a string if it cannot.
func (f *picture) writePDF(w io.Writer) (err error) {
	defer func() {
		cause := recover()
		if _, isText := cause.(string); isText {
			err = fmt.Errorf("cannot draw a PDF: its font needs room in a temporary directory (set TMPDIR, or draw an SVG or PNG): %s", cause)
		} else if cause != nil {
			panic(cause)
		}
	}()
	canvas := pdfCanvas{vgpdf.New(pictureWidth, f.height())}
	f.draw(draw.New(canvas))
	_, err = canvas.WriteTo(w)
	return err
}
