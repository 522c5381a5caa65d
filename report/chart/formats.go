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

// writers has the function that writes each format.
var writers = map[string]func(*picture, io.Writer) error{
	"png": (*picture).writePNG,
	"svg": (*picture).writeSVG,
	"pdf": (*picture).writePDF,
}

func (p *picture) writeSVG(w io.Writer) error {
	canvas := vgsvg.New(pictureWidth, p.height())
	// An SVG is transparent unless it paints its own background.
	canvas.SetColor(color.White)
	canvas.Fill(draw.New(canvas).Path())
	p.draw(draw.New(canvas))
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// Most machines lack Liberation Sans, and have Arial, whose characters are as wide.
	const ownFont, withFallbacks = `"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,sans-serif;`
	_, err := w.Write(bytes.ReplaceAll(svg.Bytes(), []byte(ownFont), []byte(withFallbacks)))
	return err
}

// pdfCanvas corrects translucent colours. Go multiplies a colour's channels by its alpha, which vgpdf does not
// expect, so a faint colour would turn grey.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) SetColor(colour color.Color) {
	unmultiplied := color.NRGBAModel.Convert(colour).(color.NRGBA)
	c.Canvas.SetColor(color.RGBA(unmultiplied))
}

// writePDF returns an error where vgpdf would panic. That package converts its font in a temporary directory, and
// panics with a string if it cannot.
func (p *picture) writePDF(w io.Writer) (err error) {
	defer func() {
		cause := recover()
		if _, isText := cause.(string); isText {
			err = fmt.Errorf("cannot draw a PDF, because its font needs room in a temporary directory; "+
				"set TMPDIR, or draw an SVG or a PNG: %s", cause)
		} else if cause != nil {
			panic(cause)
		}
	}()
	canvas := pdfCanvas{vgpdf.New(pictureWidth, p.height())}
	p.draw(draw.New(canvas))
	_, err = canvas.WriteTo(w)
	return err
}
