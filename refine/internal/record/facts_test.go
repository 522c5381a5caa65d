package record

import (
	"math"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
)

// kindsFor returns the kinds of line that pass a test, in the order of their declaration.
func kindsFor(test func(logparse.Kind) bool) []logparse.Kind {
	var kinds []logparse.Kind
	for kind := range logparse.Kind(math.MaxUint8) {
		if test(kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func TestTheHeaderIsWhatAJVMLogsOnceAsItStarts(t *testing.T) {
	checkEqual(t, "kinds", kindsFor(IsHeader), []logparse.Kind{
		logparse.KindInitialZones, logparse.KindCollector, logparse.KindCardSize, logparse.KindRegionSize,
		logparse.KindVersion, logparse.KindCPUs, logparse.KindParallelWorkers, logparse.KindRefinementWorkers,
	})
}

func TestOccurrencesKeepTheFirstPlaceAndTheFirstAndLastTimes(t *testing.T) {
	var got Occurrences
	for _, second := range []int64{2, 3, 5} {
		got.Add(&Cursor{Place{"gc.log", 10 * second}, Clock{Now: time.Duration(second) * time.Second}})
	}
	checkEqual(t, "occurrences", got,
		Occurrences{Count: 3, From: 2 * time.Second, To: 5 * time.Second, First: Place{"gc.log", 20}})
}
