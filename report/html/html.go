// Package html writes pages: one for some runs, one for a comparison, and an index of many runs.
//
// A page is one file that asks the network for nothing. It is put together in three layers:
//
//  1. The templates in assets/ write all the text and tables, and each chart as a static SVG. So a page reads and
//     prints without JavaScript.
//  2. The numbers behind the charts are added as JSON, and the modules in script/ are joined into one script. They
//     are stored compressed, as is the style of what the script adds.
//  3. The few lines of script/loader.js unpack those. The script then adds zooming, sorting and the like.
//
// The Go code prepares every value that a template shows, so that the templates only lay those values out. It also
// writes the parts that repeat hundreds of times on a page, such as a table's cells and an axis' labels, because a
// template takes several times as long, and a batch writes thousands of pages.
package html

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

//go:embed assets script/*.js script/*.css
var embedded embed.FS

// render writes one of the pages' templates.
func render(w io.Writer, name string, data any) error {
	return templates().ExecuteTemplate(w, name, data)
}

// templates are parsed on first use, because most commands write no page.
var templates = sync.OnceValue(func() *template.Template {
	style := template.CSS(bundledStyle("assets/*.css"))
	loader := stripScript(readEmbedded(loaderPath))
	script := bundledScript()
	compressor := newCompressor(gzip.BestCompression)
	packedScript := pack([]byte(script), compressor)
	packedStyle := pack([]byte(bundledStyle("script/*.css")), compressor)
	// The browser refuses to load anything, and to run any script but these two.
	policy := "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src " +
		scriptHash(loader) + " " + scriptHash(script)

	functions := template.FuncMap{
		"style":        func() template.CSS { return style },
		"loader":       func() template.JS { return template.JS(loader) },
		"packedScript": func() template.HTML { return packedScript },
		"packedStyle":  func() template.HTML { return packedStyle },
		"policy":       func() string { return policy },
		"whatIsACard":  func() string { return view.WhatIsACard },
		"verdictName":  view.VerdictName,
		"safe":         view.Safe,
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(embedded, "assets/*.html"))
})

// loaderPath is the one module that is stored as plain text, and is no part of the bundle.
const loaderPath = "script/loader.js"

// readEmbedded joins the embedded files that match a pattern, in order of name, apart from some. It cannot fail,
// because the patterns are constants and the files are in memory.
func readEmbedded(pattern string, except ...string) string {
	paths, _ := fs.Glob(embedded, pattern)
	var all strings.Builder
	for _, path := range paths {
		if !slices.Contains(except, path) {
			text, _ := embedded.ReadFile(path)
			all.Write(text)
		}
	}
	return strings.ReplaceAll(all.String(), "\r", "") // A checkout on Windows may have changed the line ends.
}

// bundledStyle joins the style sheets that match a pattern, without their comments and layout.
func bundledStyle(pattern string) string {
	const comment, lineBreak = `/\*(?s:.*?)\*/`, `\n *`
	css := regexp.MustCompile(comment).ReplaceAllString(readEmbedded(pattern), "")
	css = regexp.MustCompile(lineBreak).ReplaceAllString(css, " ")
	css = regexp.MustCompile(` *([{};]) *|([:,]) `).ReplaceAllString(css, "$1$2")
	return strings.ReplaceAll(css, ";}", "}")
}

// bundledScript joins the modules into one script, so that building g1refine needs no JavaScript tools. The modules
// then share one scope: their top-level names must differ, and none may use another before main runs.
func bundledScript() string {
	return stripScript(readEmbedded("script/*.js", loaderPath)) + "main();\n"
}

// stripScript removes a module's imports, exports, comments, indentation and blank lines.
func stripScript(source string) string {
	unneeded := regexp.MustCompile("(?m)" + strings.Join([]string{
		`^import [^;]*;\n`,
		`^export (\{\};)?`,
		`^ *//.*\n`,
		`/\*\*(?s:.*?)\*/\n?`,
		`^ +|^\n`,
		` // .*`,
	}, "|"))
	return unneeded.ReplaceAllString(source, "")
}

// scriptHash names a script as a content security policy does.
func scriptHash(script string) string {
	sum := sha256.Sum256([]byte(script))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// compressors keeps gzip writers for the charts' data, because making one takes longer than using it.
var compressors = sync.Pool{New: func() any { return newCompressor(5) }}

func newCompressor(level int) *gzip.Writer {
	compressor, _ := gzip.NewWriterLevel(nil, level) // The levels are constants, and valid.
	return compressor
}

// pack returns text as script/loader.js unpacks it: compressed with gzip, and in base 64, which is safe in HTML.
func pack(text []byte, compressor *gzip.Writer) template.HTML {
	var compressed bytes.Buffer
	compressor.Reset(&compressed)
	_, _ = compressor.Write(text) // Writing to a buffer cannot fail.
	_ = compressor.Close()
	return template.HTML(base64.StdEncoding.EncodeToString(compressed.Bytes()))
}

// command is something for the reader to copy, with a sentence that leads to it.
type command struct{ Lead, Text string }

// link leads to an element of the page. With the script, following it also puts State into the page's address.
type link struct{ Anchor, State string }

// Attributes returns the link's attributes for an a element.
func (l *link) Attributes() template.HTMLAttr {
	return template.HTMLAttr(`href="#` + escape(l.Anchor) + `" data-state="` + escape(l.State) + `"`)
}

// escape makes any text safe to stand in an element, or in a quoted attribute. Every text that Go code writes as HTML
// must pass through it.
func escape(text string) string { return template.HTMLEscapeString(view.Safe(text)) }

// warningTexts returns the first of a result's warnings.
func warningTexts(warnings []result.Warning) []string {
	const most = 100
	var texts []string
	for i := range warnings[:min(len(warnings), most)] {
		texts = append(texts, view.WarningText(&warnings[i]))
	}
	if more := len(warnings) - most; more > 0 {
		texts = append(texts, fmt.Sprintf("There are %d more warnings, which the JSON output lists.", more))
	}
	return texts
}
