//go:build e2e

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/report/html"
)

func TestE2EComparePageLeadsWithTheSidesAndTheFiguresThatDecide(t *testing.T) {
	page := filepath.Join(t.TempDir(), "compare.html")
	t.Chdir(testdata("apps/experiment"))
	g1refine(t, "compare", "--from", "8s", "-o", page, "before=base-*", "after=new-size-*").want(t, 0)
	b := newBrowser(t)
	b.do(chromedp.EmulateViewport(1280, 900))
	b.open(page)
	b.wantText(".verdict", "Keep ")
	b.want(`texts(".sides tbody td:nth-child(-n+3)")`, "before,4,base-*,after,4,new-size-*")
	b.wantText(".command", "g1refine record -o gc.log -- COMMAND", "Copy")
	b.wantInSight(".deciding")

	const rows = `shown(".side tbody tr").length`
	b.want(rows+" >= 3 && "+rows+" <= 8", "true")
	b.keep("compare.png", chromedp.CaptureScreenshot())
	b.click(".side summary")
	b.want(rows+" > 15", "true")
}

func TestE2ETunePageHasTheCommandAndTheFlags(t *testing.T) {
	sideOf := func(label, logs string, flags ...string) compare.Side {
		runs := load(t, g1refine(t, "--format", "json", testdata("apps/experiment/"+logs)).want(t, 0).stdout).Runs
		return compare.Side{Label: label, Runs: runs, Flags: flags, Rounds: []int{1, 2, 3, 4}}
	}
	sides := []compare.Side{sideOf("base", "base-*"), sideOf("-Xmn1g", "new-size-*", "-Xmn1g")}
	comparisons := compare.Compare(sides)
	comparisons[0].Command = []string{"java", "-jar", "my app.jar"}
	page, err := os.Create(filepath.Join(t.TempDir(), "index.html"))
	must(t, err)
	must(t, html.Comparisons(page, comparisons, sides))
	must(t, page.Close())

	b := newBrowser(t)
	b.open(page.Name())
	b.want(`text(".tuned code")`, "java -jar 'my app.jar'")
	b.wantText(".sides", "base", "-Xmn1g")
	b.want(`text(".side code")`, "-Xmn1g")
	b.keep("tune.png", chromedp.CaptureScreenshot())
}
