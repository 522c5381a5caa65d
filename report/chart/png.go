package chart

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/zlib"
)

const (
	bytesPerPixel = 4
	paletteSize   = 256
)

// pngEncoder writes a chart as a PNG with a palette. Such a file has a third of the bytes of a full-colour one and
// is written several times as fast. It looks the same, because a chart has a few pens on a white background, and
// all its other colours are blends of those.
//
// The palette is chosen in four steps:
//
//  1. Sort the pixels that are not white into cells of similar colours: 16 levels of each of red, green and blue.
//  2. Give each cell the mean colour of its pixels.
//  3. Fill the palette with cells, as [choosePalette] describes. Many charts have so few cells that all fit.
//  4. Draw each cell with the nearest colour of the palette.
//
// The file is put together here because image/png can only use the standard library's compressor, which is slower on
// the long runs of one colour that a chart has.
type pngEncoder struct {
	// cellNumbers has, for each possible cell, 1 + its index in cells, or 0 if the picture has no such colour.
	cellNumbers [16 * 16 * 16]uint16
	cells       []colourCell
	// inked lists where the image is not white, so that the white need be passed only once.
	inked []pixelRun
	// rows is the image as PNG stores it: each row is a filter type, 0 for none, and a palette index for each pixel.
	rows       []byte
	compressed bytes.Buffer
	compressor *zlib.Writer
}

// colourCell sums up the pixels of similar colours.
type colourCell struct {
	pixels           int
	red, green, blue int
	mean             color.RGBA
	// nearest is the index of the palette's nearest colour, and distance is the square of how far that is from mean.
	nearest  uint8
	distance int
}

// pixelRun is the pixels of row y from one x up to another.
type pixelRun struct{ y, from, to int32 }

// encode writes an opaque image.
func (e *pngEncoder) encode(w io.Writer, img *image.RGBA) error {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	e.countColours(img)
	palette := choosePalette(e.cells)

	size := (1 + width) * height
	e.rows = slices.Grow(e.rows[:0], size)[:size]
	clear(e.rows)
	for _, run := range e.inked {
		pixels := img.Pix[int(run.y)*img.Stride:]
		indexes := e.rows[int(run.y)*(1+width)+1:]
		for x := run.from; x < run.to; x++ {
			cellNumber := e.cellNumbers[cellOf(pixels[x*bytesPerPixel:])]
			indexes[x] = e.cells[cellNumber-1].nearest
		}
	}
	e.compressRows()

	const bitsPerPixel, colourTypePalette = 8, 3
	header := binary.BigEndian.AppendUint32(nil, uint32(width))
	header = binary.BigEndian.AppendUint32(header, uint32(height))
	header = append(header, bitsPerPixel, colourTypePalette, 0, 0, 0) // The standard methods, and no interlacing.
	var colours []byte
	for _, c := range palette {
		colours = append(colours, c.R, c.G, c.B)
	}
	file := []byte("\x89PNG\r\n\x1a\n")
	file = appendChunk(file, "IHDR", header)
	file = appendChunk(file, "PLTE", colours)
	file = appendChunk(file, "IDAT", e.compressed.Bytes())
	file = appendChunk(file, "IEND", nil)
	_, err := w.Write(file)
	return err
}

// countColours fills cells and inked from an image.
func (e *pngEncoder) countColours(img *image.RGBA) {
	clear(e.cellNumbers[:])
	e.cells = e.cells[:0]
	e.inked = e.inked[:0]
	width := img.Rect.Dx()
	for y := range img.Rect.Dy() {
		row := img.Pix[y*img.Stride:][:width*bytesPerPixel]
		for x := nextInked(row, 0); x < width; x = nextInked(row, x) {
			from := x
			for ; x < width && !isWhite(row[x*bytesPerPixel:]); x++ {
				e.count(row[x*bytesPerPixel:])
			}
			e.inked = append(e.inked, pixelRun{y: int32(y), from: int32(from), to: int32(x)})
		}
	}
}

// nextInked returns the first pixel of a row, from x on, that is not white, or the row's width if there is none.
func nextInked(row []byte, x int) int {
	// Nine pixels in ten are white, so they are passed eight at a time.
	const stride = 8 * bytesPerPixel
	rest := row[x*bytesPerPixel:]
	for len(rest) >= stride && areEightWhite(rest) {
		rest = rest[stride:]
	}
	for len(rest) > 0 && isWhite(rest) {
		rest = rest[bytesPerPixel:]
	}
	return (len(row) - len(rest)) / bytesPerPixel
}

// isWhite reports whether the first of some pixels has the background colour, which is entry 0 of every palette.
func isWhite(pixels []byte) bool { return binary.LittleEndian.Uint32(pixels) == math.MaxUint32 }

// areEightWhite reports whether all the bits of the first eight pixels are set.
func areEightWhite(pixels []byte) bool {
	order := binary.LittleEndian
	bits := order.Uint64(pixels[24:]) & order.Uint64(pixels[16:]) & order.Uint64(pixels[8:]) & order.Uint64(pixels)
	return bits == math.MaxUint64
}

// cellOf returns the place in cellNumbers of the first of some pixels: the upper four bits of its red, green and blue.
func cellOf(pixels []byte) int {
	return int(pixels[2]>>4) | int(pixels[1]>>4)<<4 | int(pixels[0]>>4)<<8
}

// count adds the first of some pixels to its cell.
func (e *pngEncoder) count(pixels []byte) {
	number := &e.cellNumbers[cellOf(pixels)]
	if *number == 0 {
		e.cells = append(e.cells, colourCell{})
		*number = uint16(len(e.cells))
	}
	cell := &e.cells[*number-1]
	cell.pixels++
	cell.red += int(pixels[0])
	cell.green += int(pixels[1])
	cell.blue += int(pixels[2])
}

// choosePalette returns a palette, and sets each cell's nearest entry.
//
// It starts with white, and keeps adding the cell that is drawn worst so far: the one whose number of pixels, times
// the square of its distance from the palette, is largest. Large areas therefore get their exact colour, and so does
// a small patch of a colour that is unlike any other, such as a sample in the legend.
func choosePalette(cells []colourCell) []color.RGBA {
	palette := []color.RGBA{{R: 0xFF, G: 0xFF, B: 0xFF, A: 0xFF}}
	for i := range cells {
		c := &cells[i]
		c.mean = color.RGBA{R: uint8(c.red / c.pixels), G: uint8(c.green / c.pixels), B: uint8(c.blue / c.pixels)}
		c.distance = squaredDistance(c.mean, palette[0])
	}
	for len(palette) < min(paletteSize, 1+len(cells)) {
		var added color.RGBA
		largestError := -1
		for i := range cells {
			if c := &cells[i]; c.pixels*c.distance > largestError {
				added, largestError = c.mean, c.pixels*c.distance
			}
		}
		for i := range cells {
			c := &cells[i]
			if distance := squaredDistance(c.mean, added); distance < c.distance {
				c.nearest, c.distance = uint8(len(palette)), distance
			}
		}
		palette = append(palette, added)
	}
	return palette
}

func squaredDistance(a, b color.RGBA) int {
	red, green, blue := int(a.R)-int(b.R), int(a.G)-int(b.G), int(a.B)-int(b.B)
	return red*red + green*green + blue*blue
}

// compressRows fills compressed from rows. Neither the level, which is valid, nor a buffer can cause an error.
func (e *pngEncoder) compressRows() {
	const level = 2 // Level 5 would save a twentieth of the bytes, and make a batch a tenth slower.
	e.compressed.Reset()
	if e.compressor == nil {
		e.compressor, _ = zlib.NewWriterLevel(&e.compressed, level)
	}
	e.compressor.Reset(&e.compressed)
	_, _ = e.compressor.Write(e.rows)
	_ = e.compressor.Close()
}

// appendChunk appends one chunk of a PNG file: its length, its type, its data, and a checksum of the last two.
func appendChunk(file []byte, chunkType string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(file, chunkType...)
	file = append(file, data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
