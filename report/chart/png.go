package chart

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"io"
	"slices"

	"git.sr.ht/~sbinet/gg"
	"github.com/klauspost/compress/zlib"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

const dotsPerInch = 120

func (f *figure) writePNG(w io.Writer) error {
	width, height := f.width, f.height()
	pixels := image.NewRGBA(image.Rect(0, 0, int(width.Dots(dotsPerInch)+0.5), int(height.Dots(dotsPerInch)+0.5)))
	context := gg.NewContextForRGBA(pixels) // left to itself, vgimg would hold the pixels twice
	context.SetLineCapButt()
	context.InvertY()
	canvas := vgimg.NewWith(vgimg.UseImageWithContext(pixels, context), vgimg.UseDPI(dotsPerInch))
	f.draw(draw.NewCanvas(canvas, width, height))
	return encodePNG(w, pixels)
}

// encodePNG writes the pixels unfiltered. Package png tries five filters on every row,
// which takes longer than drawing the chart, and gains little on flat colours.
func encodePNG(w io.Writer, pixels *image.RGBA) error {
	const noFilter, bitDepth, withAlpha = 0, 8, 6
	var data bytes.Buffer // which cannot fail
	compressor, _ := zlib.NewWriterLevel(&data, 2)
	for row := range slices.Chunk(pixels.Pix, pixels.Stride) {
		_, _ = compressor.Write([]byte{noFilter})
		_, _ = compressor.Write(row)
	}
	_ = compressor.Close()

	out := []byte("\x89PNG\r\n\x1a\n")
	addChunk := func(name string, content []byte) {
		out = binary.BigEndian.AppendUint32(out, uint32(len(content)))
		start := len(out)
		out = append(append(out, name...), content...)
		out = binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start:]))
	}
	size := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(pixels.Rect.Dx())), uint32(pixels.Rect.Dy()))
	addChunk("IHDR", append(size, bitDepth, withAlpha, 0, 0, 0))
	addChunk("IDAT", data.Bytes())
	addChunk("IEND", nil)
	_, err := w.Write(out)
	return err
}
