package main

import (
	"compress/gzip"
	"io"
	"strings"
	"testing"
)

func TestTheBriefPlanNamesRecordedStores(t *testing.T) {
	log, err := gzip.NewReader(strings.NewReader(read(t, testdata("apps/jgrapht-jdk21.log.gz")))) // its plan has three flags first
	must(t, err)
	store := strings.NewReader(`Recorded by g1refine: store={"class":"a.Node","field":"next","share":0.8}` + "\n")
	g1refineWith(t, io.MultiReader(log, store), "diagnose").unwrapped().want(t, exitDone, "MaxTenuringThreshold", "into a.Node.next.")
}

func TestATitleWithoutAClockGivesNoTime(t *testing.T) {
	g1refine(t, "diagnose", testdata("one-run/decorators/none.log")).want(t, exitDone, "Application threads do 75% of the refining")
}
