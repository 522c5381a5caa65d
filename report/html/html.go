// Package html writes self-contained pages: one for some runs, one for a comparison, and an index of many runs.
//
// A page asks the network for nothing, and reads and prints without JavaScript.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/g1refine/g1refine/report/internal/view"
)

//go:embed assets script/*.js
var embedded embed.FS

// concatenated joins the embedded files that match, in order of name.
func concatenated(pattern string) string {
	names, _ := fs.Glob(embedded, pattern) // the patterns are constants
	var all strings.Builder
	for _, name := range names {
		data, _ := embedded.ReadFile(name) // it was just listed
		all.Write(data)
	}
	return all.String()
}

// templates are parsed on first use, since most commands write no page.
var templates = sync.OnceValue(func() *template.Template {
	script := bundledScript()
	sum := sha256.Sum256([]byte(script))
	functions := template.FuncMap{
		"style":      func() template.CSS { return template.CSS(concatenated("assets/*.css")) },
		"script":     func() template.JS { return template.JS(script) },
		"scriptHash": func() string { return base64.StdEncoding.EncodeToString(sum[:]) },
		"penClass":   penClass, "penStyle": penStyle, "percent": percent, "commandsFor": commandsFor,
		"safe": view.Safe, "join": strings.Join, "description": view.Description, "facts": view.Facts, "pauseFacts": view.PauseFacts,
		"account": view.Account, "accountRemarks": view.AccountRemarks, "inBrief": view.FindingInBrief, "inFull": view.FindingInFull,
		"isExperiment": view.IsExperiment, "keptFlags": view.KeptFlags, "offers": view.Offers, "candidates": view.Candidates,
		"candidateFacts": view.CandidateFacts, "comparedHeading": view.ComparedHeading, "comparedTable": view.ComparedTable,
		"comparedFacts": view.ComparedFacts, "comparedNotes": view.ComparedNotes, "table": func(t *view.Table) table { return table{Table: t} },
		"heading": view.Heading, "pauseName": view.PauseName, "pauseHeading": view.PauseHeading, "pauseStory": view.PauseStory,
		"pausePhases": view.PausePhases,
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(embedded, "assets/*.html"))
})

// bundledScript makes one script of the modules, so that building needs no JavaScript tools. It drops
// their imports, exports, comments and indentation. So top-level names must differ between modules,
// and nothing may use another module before main runs.
func bundledScript() string {
	unneeded := regexp.MustCompile(`(?m)^import [^;]*;\n|^export |^ *//.*\n|/\*\*(?s:.*?)\*/\n?|^ +|\r`)
	return unneeded.ReplaceAllString(concatenated("script/*.js"), "") + "main();\n"
}
