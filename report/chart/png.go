package chart

import (
	"image"
	"image/png"
	"io"

	"git.sr.ht/~sbinet/gg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

const dotsPerInch = 120

func (f *figure) writePNG(w io.Writer) error {
	width, height := pictureWidth, f.height()
	pixels := image.NewRGBA(image.Rect(0, 0, int(width.Dots(dotsPerInch)+0.5), int(height.Dots(dotsPerInch)+0.5)))
	context := gg.NewContextForRGBA(pixels) // left to itself, vgimg would hold the pixels twice
	context.SetLineCapButt()
	context.InvertY()
	canvas := vgimg.NewWith(vgimg.UseImageWithContext(pixels, context), vgimg.UseDPI(dotsPerInch))
	f.draw(draw.NewCanvas(canvas, width, height))
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, pixels)
}
