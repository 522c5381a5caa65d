// Package html writes self-contained pages: one for some runs, and an index of many.
//
// A page asks the network for nothing, and reads without JavaScript.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"sync"

	"github.com/g1refine/g1refine/report/internal/view"
)

//go:embed assets
var assets embed.FS

func asset(name string) string {
	data, err := assets.ReadFile("assets/" + name)
	if err != nil {
		panic(err) // it is embedded, so this is a typing error
	}
	return string(data)
}

// templates are parsed on first use, since most commands write no page.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"safe": view.Safe}).ParseFS(assets, "assets/*.html"))
})

// frame is what every page has around its content.
type frame struct {
	Title  string
	Style  template.CSS
	Script template.JS
	// Policy lets our own script run, and nothing else run or load.
	Policy string
}

func newFrame(title string) frame {
	script := asset("page.js")
	sum := sha256.Sum256([]byte(script))
	return frame{
		Title: title, Style: template.CSS(asset("page.css")), Script: template.JS(script),
		Policy: "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-" +
			base64.StdEncoding.EncodeToString(sum[:]) + "'",
	}
}
