package main

import (
	"compress/gzip"
	"io"
	"strings"
	"testing"
)

func TestTheShortDiagnosisNamesRecordedStores(t *testing.T) {
	log, err := gzip.NewReader(strings.NewReader(read(t, testdata("apps/jgrapht-jdk21.log.gz"))))
	must(t, err)
	store := strings.NewReader(`Recorded by g1refine: store={"class":"a.Node","field":"next","share":0.8}` + "\n")
	o := g1refineWith(t, io.MultiReader(log, store), "diagnose").want(t, exitDone, "MaxTenuringThreshold")
	o.inOrder(t, "80%", "a.Node.next", "What to try", "a.Node.next")
}

func TestATitleWithoutAClockGivesNoTime(t *testing.T) {
	o := g1refine(t, "diagnose", testdata("one-run/decorators/none.log"))
	o.want(t, exitDone, "Application threads refine 75% of the cards").without(t, "CPUs refining")
}
