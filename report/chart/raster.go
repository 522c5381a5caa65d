package chart

import (
	"image"
	"image/color"
	imagedraw "image/draw"
	"io"
	"math"
	"runtime"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// dotsPerInch is the resolution of a PNG.
const dotsPerInch = 120

// rasterizer draws pictures as PNG files. It keeps its buffers and its glyphs from one picture to the next,
// because a batch draws thousands of pictures, and making those anew takes longer than the drawing itself.
type rasterizer struct {
	pixels  []byte
	glyphs  map[glyphKey]glyph
	encoder pngEncoder
}

func newRasterizer() *rasterizer { return &rasterizer{glyphs: map[glyphKey]glyph{}} }

// idleRasterizers holds those that are not in use. A sync.Pool would not do, because a batch collects garbage every
// few pictures, and that empties a pool.
var idleRasterizers = make(chan *rasterizer, runtime.GOMAXPROCS(0))

func (p *picture) writePNG(w io.Writer) error {
	var r *rasterizer
	select {
	case r = <-idleRasterizers:
	default:
		r = newRasterizer()
	}
	err := r.encoder.encode(w, r.draw(p))

	// The buffers of a very tall picture are not worth keeping for ever.
	const mostKeptBytes = 8 << 20
	if len(r.pixels) <= mostKeptBytes {
		select {
		case idleRasterizers <- r:
		default:
		}
	}
	return err
}

// draw returns the picture's pixels, which are valid until the next call.
func (r *rasterizer) draw(p *picture) *image.RGBA {
	width := int(math.Round(pictureWidth.Dots(dotsPerInch)))
	height := int(math.Round(p.height().Dots(dotsPerInch)))
	size := width * height * bytesPerPixel
	if len(r.pixels) < size {
		r.pixels = make([]byte, size)
	}
	pixels := &image.RGBA{Pix: r.pixels[:size], Stride: width * bytesPerPixel, Rect: image.Rect(0, 0, width, height)}

	// Given no context, vgimg would copy the image. This one is set up as vgimg sets up its own.
	context := gg.NewContextForRGBA(pixels)
	context.SetLineCapButt()
	context.InvertY()
	canvas := vgimg.NewWith(vgimg.UseImageWithContext(pixels, context), vgimg.UseDPI(dotsPerInch))
	p.draw(draw.New(&rasterCanvas{Canvas: canvas, rasterizer: r, pixels: pixels}))
	return pixels
}

// rasterCanvas is a vgimg canvas with quicker ways to draw upright text and dots. By itself, vgimg outlines and
// resamples every character each time that it is drawn, and goes through all the image's rows for each dot.
type rasterCanvas struct {
	*vgimg.Canvas
	rasterizer *rasterizer
	pixels     *image.RGBA
	// ink is the current colour.
	ink image.Uniform
	// isRotated is set while turned text is drawn, which is the only transformation that a picture uses.
	isRotated bool
}

func (c *rasterCanvas) SetColor(colour color.Color) {
	c.ink.C = colour
	c.Canvas.SetColor(colour)
}

func (c *rasterCanvas) Rotate(radians float64) {
	c.isRotated = true
	c.Canvas.Rotate(radians)
}

func (c *rasterCanvas) Pop() {
	c.isRotated = false
	c.Canvas.Pop()
}

func (c *rasterCanvas) FillString(face font.Face, start vg.Point, text string) {
	if c.isRotated {
		c.Canvas.FillString(face, start, text)
		return
	}
	x := start.X.Dots(dotsPerInch)
	baseline := c.pixels.Rect.Dy() - int(math.Round(start.Y.Dots(dotsPerInch)))
	for _, char := range text {
		pixel, fraction := math.Modf(x)
		g := c.rasterizer.glyph(face, char, int(fraction*glyphShifts))
		c.stamp(g.mask, image.Pt(int(pixel), baseline))
		x += g.advance
	}
}

func (c *rasterCanvas) fillDot(centre vg.Point, radius vg.Length) {
	x := centre.X.Dots(dotsPerInch)
	y := float64(c.pixels.Rect.Dy()) - centre.Y.Dots(dotsPerInch)
	r := radius.Dots(dotsPerInch)
	mask := image.NewAlpha(image.Rect(int(x-r-1), int(y-r-1), int(x+r+2), int(y+r+2)))
	for row := mask.Rect.Min.Y; row < mask.Rect.Max.Y; row++ {
		for column := mask.Rect.Min.X; column < mask.Rect.Max.X; column++ {
			// A pixel whose centre lies on the circle is half covered.
			dx, dy := float64(column)+0.5-x, float64(row)+0.5-y
			coverage := min(max(r+0.5-math.Sqrt(dx*dx+dy*dy), 0), 1)
			mask.Pix[mask.PixOffset(column, row)] = uint8(0xFF * coverage)
		}
	}
	c.stamp(mask, image.Point{})
}

// stamp paints the current colour through a mask that is moved by an offset.
func (c *rasterCanvas) stamp(mask *image.Alpha, offset image.Point) {
	imagedraw.DrawMask(c.pixels, mask.Rect.Add(offset), &c.ink, image.Point{}, mask, mask.Rect.Min, imagedraw.Over)
}

// glyphShifts is the number of positions within a pixel that a glyph is drawn for, so that letters are spaced evenly.
const glyphShifts = 2

type glyphKey struct {
	size  vg.Length
	char  rune
	shift int
}

// glyph is the image of one character, whose origin is at the left end of its baseline.
type glyph struct {
	mask *image.Alpha
	// advance is the distance to the next character, in pixels.
	advance float64
}

// glyph returns a character's image, moved right by shift/glyphShifts of a pixel. Pictures use one typeface, so
// only the size tells faces apart.
func (r *rasterizer) glyph(face font.Face, char rune, shift int) glyph {
	key := glyphKey{size: face.Font.Size, char: char, shift: shift}
	if cached, ok := r.glyphs[key]; ok {
		return cached
	}
	origin := fixed.Point26_6{X: fixed.I(shift) / glyphShifts}
	bounds, mask, maskOrigin, _, _ := face.FontFace(dotsPerInch).Glyph(origin, char)
	g := glyph{mask: image.NewAlpha(bounds), advance: face.Width(string(char)).Dots(dotsPerInch)}
	if mask != nil {
		imagedraw.Draw(g.mask, bounds, mask, maskOrigin, imagedraw.Src)
	}
	r.glyphs[key] = g
	return g
}
